"""Each assignment's ledger is in the gradebook, so that one transaction writes it with its students."""

import datetime
from collections.abc import Mapping

import msgspec

from ...model import formats
from ...model.errors import CourseError
from ...model.received import LONG_AGO, Collection, Ledger
from ..final import lateness
from ..gradebook import Transaction
from ..tables import DECISIONS, EXTENSIONS, LEDGERS
from . import people

_MOODLE = "moodle"  # The origin of the extensions that worksheets grant.


def _first_ledger(participants: dict[int, str]) -> Ledger:
    """Version 1 kept only participant numbers. A student's second is that of a second activity."""
    collections: list[Collection] = []
    counts: dict[str, int] = {}
    for number, student in sorted(participants.items()):
        rank = counts[student] = counts.get(student, -1) + 1
        if rank == len(collections):
            collections.append(Collection("the gradebook", LONG_AGO, has_worksheet=rank > 0, is_found=True))
        collections[rank].seats[number] = student
    return Ledger(collections)


def load(transaction: Transaction, assignment: str) -> Ledger:
    rows = transaction.rows("SELECT ledger FROM regcourse_ledger WHERE assignment = :name", name=assignment)
    if not rows:
        return _first_ledger(people.participants(transaction, assignment))
    ledger = msgspec.json.decode(rows[0].ledger, type=Ledger)
    formats.refuse_later(ledger.version, "The gradebook")
    return ledger


def save(transaction: Transaction, assignment: str, ledger: Ledger) -> None:
    stored = msgspec.json.encode(ledger).decode()
    transaction.put(LEDGERS, assignment=assignment, is_filed=ledger.is_filed, ledger=stored)
    seats = {number: student for each in ledger.in_force for number, student in each.seats.items()}
    people.save_participants(transaction, assignment, seats)


def shared_work(transaction: Transaction, assignment: str) -> dict[str, set[str]]:
    """By group, the students in whose folder stands a file that was handed in for that group."""
    ledger, members = load(transaction, assignment), dict[str, set[str]]()
    for version in (version for each in ledger.in_force for version in each.versions if version.group):
        if set(version.files.values()) & set(ledger.filed.get(version.student, {}).values()):
            members.setdefault(version.group, set()).add(version.student)
    return {group: students for group, students in members.items() if len(students) > 1}


def last_arrivals(transaction: Transaction, assignment: str) -> dict[str, datetime.datetime]:
    """By student, in UTC: when a file that we did not yet have was last downloaded or collected."""
    versions = (version for each in load(transaction, assignment).in_force for version in each.versions)
    known, arrivals = set[tuple[str, str]](), {}
    for version in sorted(versions, key=lambda each: each.seen):
        own = {(version.student, digest) for digest in version.files.values()}
        if version.kind == "received" and not own <= known:
            arrivals[version.student] = version.seen.replace(tzinfo=None)
        known |= own
    return arrivals


def refuse_if_cut_short(transaction: Transaction, assignment: str) -> None:
    query = "SELECT 1 FROM regcourse_ledger WHERE assignment = :name AND NOT is_filed"
    if transaction.rows(query, name=assignment):
        raise CourseError(
            f"The last collection of {assignment} was cut short, or is still running, so submitted/ is not "
            f"whole. Finish it with `regcourse collect {assignment}`."
        )


def set_deadlines(
    transaction: Transaction,
    assignment: str,
    due: Mapping[str, datetime.datetime | None],
    extended: Mapping[str, datetime.datetime],
) -> None:
    """Moodle's due dates and extensions are exactly these. Extensions granted here are left alone."""
    moodles = EXTENSIONS.c.origin.in_([_MOODLE, lateness.OVERRIDE])
    transaction.connection.execute(EXTENSIONS.delete().where(EXTENSIONS.c.assignment == assignment, moodles))
    for student, own in due.items():
        lateness.override(transaction, assignment, student, own)
    for student, until in extended.items():
        lateness.extend(transaction, assignment, student, until, origin=_MOODLE)


def copy_decision(transaction: Transaction, assignment: str, notebook: str, of: str, to: str) -> None:
    """Give one student another's decision on the same work, or their lack of one."""
    on_notebook = (DECISIONS.c.assignment == assignment) & (DECISIONS.c.notebook == notebook)
    transaction.connection.execute(DECISIONS.delete().where(on_notebook, DECISIONS.c.student_id == to))
    query = DECISIONS.select().where(on_notebook, DECISIONS.c.student_id == of)
    for row in transaction.connection.execute(query).all():
        transaction.put(DECISIONS, **{**row._asdict(), "student_id": to})
