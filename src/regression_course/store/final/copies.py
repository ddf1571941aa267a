"""One student's notebook, with its marks as they count."""

import functools
import re
from dataclasses import dataclass, field

from ..findings.records import SAME_MARK, Answer, Record

# What becomes of a cancelled question.
POINTS_FOR_ALL, DROPPED = "points for all", "dropped"


def kept(score: float | None) -> float | None:
    """A mark without the noise that rescaling leaves in a binary float."""
    return score and round(score, 6)


def parse_mark(text: str, maximum: float) -> float | None:
    """`1,5` is 1.5, and an empty box is no mark. Raises ValueError for what is no mark in range."""
    typed = text.strip().replace(",", ".")
    if not typed:
        return None
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", typed) or float(typed) > maximum + SAME_MARK:
        raise ValueError(f"{text[:40]!r} is not a mark from 0 to {maximum:g}")
    return kept(float(typed))


@dataclass(slots=True)
class Mark:
    worth: float
    automatic: float | None
    by_hand: float | None
    extra_credit: float | None
    cancelled: str = ""

    @property
    def points(self) -> float | None:
        if self.cancelled == DROPPED:
            return 0.0
        base = self.automatic if self.by_hand is None else self.by_hand
        if self.cancelled:
            base = self.worth
        return None if base is None else base + (self.extra_credit or 0)

    @property
    def is_touched(self) -> bool:
        """By a person."""
        return self.by_hand is not None or bool(self.extra_credit)


@dataclass
class MarkedCopy:
    id: str
    inputs: str
    engine: str
    stored: str
    recorded_penalty: float
    penalty: float = 0
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # nbgrader's own

    @functools.cached_property
    def record(self) -> Record:
        return Record.from_json(self.stored)

    @property
    def points(self) -> float:
        return sum(mark.points or 0 for mark in self.marks.values())

    @functools.cached_property
    def complete(self) -> bool:
        return all(mark.points is not None for mark in self.marks.values())

    @property
    def is_touched(self) -> bool:
        return any(mark.is_touched for mark in self.marks.values())

    @property
    def is_marked_whole(self) -> bool:
        """A copy that could not be graded got one mark, which its questions share evenly."""
        counted = [mark for mark in self.marks.values() if mark.worth and not mark.cancelled]
        shares = [(mark.points or 0) / mark.worth for mark in counted] or [0]
        return bool(self.record.problem) and self.complete and max(shares) - min(shares) < SAME_MARK

    def comment(self, cell: str) -> str:
        return self.comments.get(cell) or self.record.remarks.get(cell, "")

    def earned(self, answer: Answer) -> float | None:
        """An automatic answer's part of its cell's mark.

        Points added by hand go to what the cell's answers missed, and points removed come from what they won.
        """
        mark, own = self.marks[answer.cell], self.record.points(answer)
        if mark.points is None or not (mark.is_touched or mark.cancelled):
            return own
        answers = [other for other in self.record.answers if other.cell == answer.cell]
        won, own = sum(self.record.points(other) or 0 for other in answers), own or 0
        if mark.points < won:
            return own * mark.points / (won or 1)
        missed = sum(other.out_of for other in answers) - won
        return own + (answer.out_of - own) * min(1, (mark.points - won) / (missed or 1))
