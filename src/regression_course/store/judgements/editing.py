"""The one way in which what a person decides is written: unless it overwrites what they have not seen."""

import contextlib
import datetime
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
import sqlalchemy as sa

from regression_language import N_, staff

from ...model.course import Course
from ...model.errors import CourseError
from ...model.findings import NO_WORK, SAME_MARK, WHOLE, Record
from ...model.master import Master
from ..final import lateness
from ..final.copies import MarkedCopy
from ..final.standing import Standing
from ..findings import FindingsWriter
from ..gradebook import Gradebook, Transaction
from ..students import people
from ..tables import CANCELLATIONS, DECISIONS, EXTENSIONS
from . import history
from .history import Change, Origin
from .saving import CopyStore
from .slots import Given, Slot

Value = TypeVar("Value")

_OUR_EXTENSION = "regcourse extend"  # Its origin, among the extensions that a student may have.


class Overtaken(CourseError):
    """Someone else has since saved something different."""

    def __init__(self, message: str = N_("Not saved: it has changed elsewhere.")) -> None:
        super().__init__(staff.gettext(message))


def is_same(one: object, other: object) -> bool:
    if isinstance(one, float | int) and isinstance(other, float | int):
        return abs(one - other) < SAME_MARK
    return one == other


def merged(seen: Value, wanted: Value, now: Value) -> Value:
    """What to keep, when a person who saw one value wants another, and a third may be there by now."""
    if is_same(wanted, now) or is_same(wanted, seen):
        return now
    if is_same(now, seen):
        return wanted
    raise Overtaken


def slot_of(standing: Standing, notebook: str, cell: str) -> Slot:
    """For the mark of a student's answer, as it was last graded."""
    copy = standing.copies.get(notebook)
    return copy.slot(cell) if copy else Slot("mark", standing.person.id, notebook, cell, basis=NO_WORK)


class Editor:
    """Within one transaction: `read` slots, then `write` some of them. The history keeps each change."""

    def __init__(self, course: Course, master: Master, transaction: Transaction) -> None:
        self._course, self._master, self.transaction = course, master, transaction
        self._store = CopyStore(transaction, master.assignment)
        self._copies: dict[tuple[str, str], MarkedCopy] = {}
        self._held: dict[Slot, Given] = {}

    def _row_of(self, slot: Slot) -> tuple[sa.Table, str, dict[str, str]]:
        """For a slot that is not on a copy: its table, the column of its value, and its key."""
        key = {"assignment": self._master.assignment}
        if slot.kind == "cancellation":
            return CANCELLATIONS, "outcome", key | {"notebook": slot.notebook, "cell": slot.cell}
        if slot.kind == "extension":
            return EXTENSIONS, "until", key | {"student_id": slot.student, "origin": _OUR_EXTENSION}
        key |= {"student_id": slot.student, "notebook": slot.notebook, "evidence": slot.basis}
        return DECISIONS, "choice", key

    def _read_choice(self, slot: Slot) -> Given:
        table, column, key = self._row_of(slot)
        value = self.transaction.connection.scalar(sa.select(table.c[column]).filter_by(**key))
        return Given(choice="" if value is None else str(value))

    def _write_choice(self, slot: Slot, choice: str) -> None:
        table, column, key = self._row_of(slot)
        if not choice:
            self.transaction.connection.execute(table.delete().filter_by(**key))
        elif slot.kind == "extension":
            until = datetime.datetime.fromisoformat(choice).replace(tzinfo=datetime.UTC)
            lateness.extend(self.transaction, self._master.assignment, slot.student, until, _OUR_EXTENSION)
        else:
            self.transaction.put(table, **key, **{column: int(choice) if table is DECISIONS else choice})

    def _give_blank_copies(self, students: set[str]) -> None:
        """Marks for work on paper need copies to stand in. They are what grading makes of no file."""
        assignment = self._master.assignment
        known = people.everyone(self.transaction)
        writer = FindingsWriter(self.transaction, assignment, engine="")
        for student in (students & known.keys()) - set(self._course.students_with_work(assignment)):
            standing, records = Standing(known[student], self._master.points), {}
            standing.read_inputs(self._course, self._master)
            for notebook in self._master.notebooks:
                cells = [cell.id for cell in notebook.graded_cells]
                records[notebook.name] = Record(
                    dict.fromkeys(cells, 0.0), dict.fromkeys(cells, NO_WORK), handed_in=False
                )
            writer.write(self.transaction, standing, None, records)

    def _load(self, slots: list[Slot]) -> None:
        students, notebooks = {slot.student for slot in slots}, {slot.notebook for slot in slots}
        self._copies = self._store.load(self.transaction, list(students), list(notebooks)) if slots else {}

    def given(self, slot: Slot) -> Given:
        """What one of the slots that were loaded holds."""
        copy = self._copies.get((slot.student, slot.notebook))
        is_asked = copy and (slot.cell == WHOLE or slot.cell in copy.worths)
        if not slot.is_on_a_copy:
            self._held[slot] = self._read_choice(slot)
        elif copy and is_asked and copy.slot(slot.cell, slot.answer) == slot:
            self._held[slot] = copy.given(slot.cell, slot.answer)
        else:
            raise CourseError(
                staff.gettext(
                    "Not saved: an answer to {question} is no longer the same.", question=slot.question
                )
            )
        return self._held[slot]

    def load(self, slots: list[Slot]) -> None:
        self._load(on_copies := [slot for slot in slots if slot.is_on_a_copy])
        on_paper = (slot for slot in on_copies if slot.basis == NO_WORK)
        if lacking := {
            slot.student for slot in on_paper if (slot.student, slot.notebook) not in self._copies
        }:
            self._give_blank_copies(lacking)
            self._load(on_copies)

    def read(self, slots: Iterable[Slot]) -> dict[Slot, Given]:
        self.load(slots := list(slots))
        return {slot: self.given(slot) for slot in slots}

    def worth(self, slot: Slot) -> float:
        if slot.kind == "ruling":
            return self._copies[slot.student, slot.notebook].worth(slot.cell, slot.answer)
        return self._store.worths[slot.notebook].get(slot.cell, 0)

    def write(
        self, values: dict[Slot, Given], origin: Origin, reason: str = "", undoes: int | None = None
    ) -> list[Change]:
        changed = {slot: given for slot, given in values.items() if given != self._held[slot]}
        if changed:  # A whole exercise is cancelled with all its questions, also those that already were.
            changed |= {slot: given for slot, given in values.items() if slot.kind == "cancellation"}
        if reason and origin == "review" and undoes is None and not changed:  # An appeal that was refused.
            changed = dict(list(values.items())[:1])
        changes = [Change(slot, self._held[slot], given, self.worth(slot)) for slot, given in changed.items()]
        for slot, given in changed.items():
            if slot.is_on_a_copy:
                self._copies[slot.student, slot.notebook].judge(slot, given)
            else:
                self._write_choice(slot, given.choice)
        self._store.save(self.transaction, self._copies.values(), is_regraded=False)
        history.add(self.transaction, self._master.assignment, changes, origin, reason, undoes)
        self._held |= changed
        return changes

    def undo(self, number: int, student: str | None = None, reason: str = "") -> list[Change]:
        """Put back what an act changed, for all whom it concerned or for one student."""
        assignment = self._master.assignment
        later = history.acts(self.transaction, assignment, student, after=number - 1)
        if not later or later[0].number != number:
            raise CourseError(f"There is no such change {number}: see `regcourse history {assignment}`.")
        act, values = later[0], {}
        if student and not act.changes[0].slot.student:
            raise CourseError(
                f"Change {number} holds for the whole class, and cannot be undone for one student."
            )
        now = self.read(change.slot for change in act.changes)
        decided = history.decided_since(number, later[1:])
        for change in (change.on_scale_of(self.worth(change.slot)) for change in act.changes):
            fields = map(msgspec.structs.astuple, (change.new, change.old, now[change.slot]))
            try:
                values[change.slot] = given = Given(*map(merged, *fields))
                # A later act may have come back to the same value, which the merge cannot see.
                if any((change.slot, name) in decided for name in given.fields_unlike(now[change.slot])):
                    raise Overtaken
            except Overtaken:
                what = ", ".join(filter(None, [change.slot.question, change.slot.student]))
                message = N_(
                    "Nothing was undone: {what} has been changed again since. Undo that change first."
                )
                raise CourseError(staff.gettext(message, what=what)) from None
        return self.write(values, act.origin, reason, undoes=number)


@contextlib.contextmanager
def writing(course: Course, master: Master, dry_run: bool = False) -> Iterator[Editor]:
    """All that is written with it, or nothing."""
    with Gradebook(course).transaction(writing=True) as transaction:
        yield Editor(course, master, transaction)
        if dry_run:
            transaction.connection.rollback()
