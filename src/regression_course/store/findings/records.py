"""What grading found in one student's notebook, beyond the points. The gradebook's version is its own."""

import re
from collections.abc import Sequence

import msgspec

from ...disk import files
from ...model.cells import RubricPoint

PICTURES = "pictures"  # A folder beside each student's graded copies.
NO_WORK = "absent"  # The fingerprint of each cell of a notebook that was not handed in.
WHOLE = ""  # In place of a cell: the notebook as a whole.
SAME_MARK = 1e-5  # Shares of a mark are kept to six decimals, and added up as binary floats.

Ticks = tuple[tuple[str, bool], ...]  # Each line of the rubric as it then read, and whether it was met.

# Notes that grading writes, and that older gradebooks hold.
_SETTLED = re.compile(r"settled by the assistant \((.*)\): (Mark .*|Count it as not handed in)", re.DOTALL)
_PASSED_OVER = re.compile(r"(.*) is blank or the same, and was passed over", re.DOTALL)


class Answer(msgspec.Struct, omit_defaults=True, gc=False):
    name: str
    cell: str
    status: str  # a verdict's
    points: float
    out_of: float
    given: str
    message: str  # the verdict's own, by which the report counts slips; or why a person must read it
    explanation: str
    right: str
    worked: str
    typed: str = ""  # what the person is shown

    @property
    def is_doubtful(self) -> bool:
        return self.status == "doubtful"

    @property
    def fingerprint(self) -> str:
        """Of what a ruling on it holds for."""
        return files.digest(self.name, self.typed, self.right)


class Ruling(msgspec.Struct):
    """A person's word on an automatic answer that could not be read with certainty."""

    share: float | None
    comment: str = ""


class HandMark(msgspec.Struct):
    """Set aside when its answer changed. It comes back if the answer does."""

    fingerprint: str
    score: float | None
    extra_credit: float | None
    comment: str | None
    ticks: Ticks = ()


class Settlement(msgspec.Struct):
    """The assistant's choice for a copy that needed attention, in the grader's words."""

    problem: str
    option: str

    @property
    def is_about_copies(self) -> bool:
        return " differing copies: " in self.problem

    @property
    def file(self) -> str:
        """The one that was marked, if any."""
        marked = re.fullmatch(r"Mark (.+?\.ipynb|.+)(?: on .*)?", self.option, re.DOTALL)
        return marked[1] if marked else ""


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
        earned = sum(point.points for point, met in zip(rubric, reading, strict=True) if met)
        if abs(earned - score) < SAME_MARK:
            return reading
    return None


class Record(msgspec.Struct, omit_defaults=True):
    scores: dict[str, float | None] = {}  # by graded cell; None if a person must decide
    fingerprints: dict[str, str] = {}  # of what each cell's mark was given for
    answers: list[Answer] = []
    texts: dict[str, str] = {}  # the student's Markdown by cell, and their functions' code by name
    pictures: dict[str, list[str]] = {}  # by cell: file names
    texts_alone: dict[str, str] = {}  # for feedback, where the code's output could show a hidden test
    printed: dict[str, str] = {}
    models: dict[str, str] = {}  # model answers, in this student's numbers
    notes: list[str] = []  # repairs and incidents, for the assistant
    handed_in: bool = True
    problem: str = ""  # why the copy needs attention
    options: list[tuple[str, float]] = []  # ways to settle it, with their automatic points
    worth_retrying: bool = False  # the cause may lie with the grader's machine
    evidence: str = ""  # what a decision on it holds for
    set_aside: dict[str, list[HandMark]] = {}
    rulings: dict[str, Ruling] = {}  # by the answer's fingerprint
    ticks: dict[str, Ticks] = {}  # by cell
    remarks: dict[str, str] = {}  # comments that nbgrader has no place for: on a test cell, or the whole

    @property
    def settlement(self) -> Settlement | None:
        found = next(filter(None, map(_SETTLED.fullmatch, self.notes)), None)
        return Settlement(found[1], found[2]) if found else None

    @property
    def is_damaged(self) -> bool:
        """A file came, and could not be opened."""
        return " is unreadable: " in (self.settlement.problem if self.settlement else self.problem)

    @property
    def passed_over(self) -> list[str]:
        """Files that were blank, or the same as the one marked."""
        return [found[1] for found in map(_PASSED_OVER.fullmatch, self.notes) if found]

    def ruling(self, answer: Answer) -> Ruling:
        return self.rulings.get(answer.fingerprint, Ruling(None)) if answer.is_doubtful else Ruling(None)

    def points(self, answer: Answer) -> float | None:
        """None while the answer waits for a person."""
        if not answer.is_doubtful:
            return answer.points
        share = self.ruling(answer).share
        return None if share is None else round(share * answer.out_of, 4)

    def automatic_score(self, cell: str) -> float | None:
        """A cell's score, with the rulings on its answers."""
        answers = [answer for answer in self.answers if answer.cell == cell]
        if not any(answer.is_doubtful for answer in answers):
            return self.scores[cell]
        points = [self.points(answer) for answer in answers]
        return None if None in points else round(sum(filter(None, points)), 4)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def from_json(text: str) -> "Record":
        return msgspec.json.decode(text, type=Record)
