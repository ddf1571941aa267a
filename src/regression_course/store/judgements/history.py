"""Every change made by hand, with its time, its old value and its reason."""

import datetime
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import msgspec
import sqlalchemy as sa

from ..gradebook import Transaction
from ..tables import HISTORY
from .slots import Given, Slot

Origin = Literal["review", "command", "import", "Formgrader"]


class Change(msgspec.Struct):
    slot: Slot
    old: Given
    new: Given
    worth: float = 0  # the question's points at the time

    def on_scale_of(self, worth: float) -> "Change":
        """A question's points may have changed since."""
        factor = worth / self.worth if self.worth else 1
        return Change(self.slot, self.old.times(factor), self.new.times(factor), worth)


@dataclass
class Act:
    """One save or command."""

    number: int
    at: datetime.datetime  # in UTC
    origin: Origin
    reason: str
    undoes: int | None
    changes: list[Change]


def not_undone(acts: list[Act]) -> dict[int, set[Slot]]:
    """By act, the slots in which none of these acts has taken it back."""
    slots = {act.number: {change.slot for change in act.changes} for act in acts}
    for act in reversed(acts):
        if act.undoes in slots:
            slots[act.undoes] -= slots[act.number]
    return slots


def decided_since(number: int, later: list[Act]) -> set[tuple[Slot, str]]:
    """The slots and fields that the acts after this one set, and that were not undone."""
    in_force, decided = not_undone(later), set[tuple[Slot, str]]()
    for act in (act for act in later if act.undoes is None or act.undoes < number):
        for change in (change for change in act.changes if change.slot in in_force[act.number]):
            fields = change.new.fields_unlike(change.old)
            if change.slot.kind == "cancellation" and act.undoes is None:
                fields = {"choice"}  # Even if it was cancelled already.
            decided |= {(change.slot, name) for name in fields}
    return decided


def latest(transaction: Transaction) -> int:
    """The number of the last act, in any assignment."""
    return transaction.connection.scalar(sa.select(sa.func.max(HISTORY.c.act))) or 0


def number_of(transaction: Transaction, assignment: str, change: Change) -> int:
    """Of the last act that made this change."""
    wanted = HISTORY.c.assignment == assignment, HISTORY.c.change == msgspec.json.encode(change).decode()
    return transaction.connection.scalar(sa.select(sa.func.max(HISTORY.c.act)).where(*wanted)) or 0


def add(
    transaction: Transaction,
    assignment: str,
    changes: list[Change],
    origin: Origin,
    reason: str = "",
    undoes: int | None = None,
) -> None:
    now = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    act = {"act": latest(transaction) + 1, "at": now, "origin": origin, "reason": reason, "undoes": undoes}
    rows = [
        {
            "position": position,
            "student_id": change.slot.student,
            "change": msgspec.json.encode(change).decode(),
        }
        for position, change in enumerate(changes)
    ]
    if rows:
        transaction.connection.execute(HISTORY.insert().values(assignment=assignment, **act), rows)


def move(
    transaction: Transaction, assignment: str, student: str | None, moved: Callable[[Slot], Slot]
) -> None:
    """So that what was decided under another name or fingerprint can still be undone."""
    own = [HISTORY.c.assignment == assignment, *([HISTORY.c.student_id == student] if student else [])]
    for row in transaction.connection.execute(HISTORY.select().where(*own)).all():
        change = msgspec.json.decode(row.change, type=Change)
        if (slot := moved(change.slot)) != change.slot:
            text = msgspec.json.encode(msgspec.structs.replace(change, slot=slot)).decode()
            transaction.put(HISTORY, **{**row._asdict(), "change": text})


def decided_alone(transaction: Transaction, assignment: str) -> set[Slot]:
    """What was given to one student, and not to all who wrote the same. An imported comment may be either."""
    is_an_appeal = (HISTORY.c.origin == "review") & (HISTORY.c.reason != "")
    query = sa.select(HISTORY.c.origin, HISTORY.c.change).where(
        HISTORY.c.assignment == assignment, is_an_appeal | HISTORY.c.origin.in_(["Formgrader", "import"])
    )
    rows = transaction.connection.execute(query)
    changes = ((origin, msgspec.json.decode(text, type=Change)) for origin, text in rows)
    return {
        each.slot for origin, each in changes if origin != "import" or each.new.comment != each.old.comment
    }


def acts(
    transaction: Transaction,
    assignment: str,
    student: str | None = None,
    after: int = 0,
    last: int | None = None,
) -> list[Act]:
    """Oldest first. For a student, only their own changes and those for the whole class."""
    wanted = [HISTORY.c.assignment == assignment, HISTORY.c.act > after]
    if student is not None:
        wanted.append(HISTORY.c.student_id.in_([student, ""]))
    if last is not None:
        recent = sa.select(HISTORY.c.act).where(*wanted).distinct().order_by(HISTORY.c.act.desc()).limit(last)
        wanted.append(HISTORY.c.act.in_(transaction.connection.scalars(recent).all()))
    query = HISTORY.select().where(*wanted).order_by(HISTORY.c.act, HISTORY.c.position)
    found = []
    for number, group in itertools.groupby(transaction.connection.execute(query), lambda row: row.act):
        rows = list(group)
        changes = [msgspec.json.decode(row.change, type=Change) for row in rows]
        found.append(Act(number, rows[0].at, rows[0].origin, rows[0].reason, rows[0].undoes, changes))
    return found
