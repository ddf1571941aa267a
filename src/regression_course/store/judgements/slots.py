"""What a person can decide on, and what they give it."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from ...model.cells import RubricPoint
from ...model.findings import SAME_MARK

Ticks = tuple[tuple[str, bool], ...]  # Each line of the rubric as it then read, and whether it was met.


def kept(score: float | None) -> float | None:
    """A mark without the noise that rescaling leaves in a binary float."""
    return score and round(score, 6)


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


class Given(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a slot holds."""

    score: float | None = None
    comment: str = ""
    ticks: Ticks = ()
    extra_credit: float | None = None
    choice: str = ""  # the option decided on, the outcome of a cancellation, or the end of an extension

    def fields_unlike(self, other: "Given") -> set[str]:
        return {name for name in self.__struct_fields__ if getattr(self, name) != getattr(other, name)}

    def times(self, factor: float) -> "Given":
        score, extra = (kept(points and points * factor) for points in (self.score, self.extra_credit))
        return msgspec.structs.replace(self, score=score, extra_credit=extra)


class Judgement(msgspec.Struct, frozen=True, gc=False):
    """What was given, and out of how many points: it keeps its share if those change."""

    given: Given
    worth: float

    def out_of(self, worth: float) -> Given:
        if worth == self.worth:
            return self.given
        return (
            self.given.times(worth / self.worth)
            if self.worth
            else msgspec.structs.replace(self.given, score=None)
        )


def ticks_on(rubric: Sequence[RubricPoint], met: Sequence[bool]) -> Ticks:
    return tuple((point.text, is_met) for point, is_met in zip(rubric, met, strict=True))


def points_earned(rubric: Sequence[RubricPoint], met: Sequence[bool]) -> float:
    return sum(point.points for point, is_met in zip(rubric, met, strict=True) if is_met)


def points_met(rubric: Sequence[RubricPoint], ticks: Ticks, score: float | None) -> list[bool] | None:
    """Which lines of today's rubric a mark stands for. None if that is not known."""
    if score is None or not rubric:
        return None
    by_text, lines = dict(ticks), {point.text for point in rubric}
    if len(ticks) == len(rubric):  # A line that was reworded is known by its place.
        pairs = zip(rubric, ticks, strict=True)
        by_text = {point.text: met for point, (text, met) in pairs if text not in lines} | by_text
    readings = [[by_text[point.text] for point in rubric]] if lines <= by_text.keys() else []
    for reading in (*readings, [True] * len(rubric), [False] * len(rubric)):
        if abs(points_earned(rubric, reading) - score) < SAME_MARK:
            return reading
    return None
