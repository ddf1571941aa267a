"""Every change made by hand, with its time, its old value and its reason."""

import datetime
import itertools
from dataclasses import dataclass
from typing import Literal

import msgspec
import sqlalchemy as sa

from ..final.copies import kept
from ..findings.records import Ticks
from ..gradebook import Transaction
from ..tables import HISTORY

Origin = Literal["review", "command", "import", "Formgrader"]


class Slot(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something that a person can set."""

    kind: Literal["mark", "ruling", "decision", "cancellation", "extension"]
    student: str = ""
    notebook: str = ""
    cell: str = ""
    answer: str = ""  # of a ruling
    basis: str = ""  # what it holds for: the fingerprint of an answer, or the evidence for a decision

    @property
    def is_on_a_copy(self) -> bool:
        return self.kind in ("mark", "ruling")

    @property
    def question(self) -> str:
        return "/".join(filter(None, [self.notebook, self.answer or self.cell]))


class Given(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a slot holds."""

    score: float | None = None
    comment: str = ""
    ticks: Ticks = ()
    extra_credit: float | None = None
    choice: str = ""  # the option decided on, the outcome of a cancellation, or the end of an extension

    def times(self, factor: float) -> "Given":
        score, extra = (kept(points and points * factor) for points in (self.score, self.extra_credit))
        return msgspec.structs.replace(self, score=score, extra_credit=extra)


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
