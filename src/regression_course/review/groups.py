"""What the review page is sent: questions, and their answers in groups that earn one mark."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

import msgspec

from ..disk.files import fenced
from ..model.cells import Cell, HandMarked, RubricPoint
from ..model.findings import NO_WORK, Answer
from ..model.master import Master
from ..model.notebook import Notebook
from ..store.final.copies import MarkedCopy
from ..store.final.standing import Standing
from ..store.judgements.slots import Given, points_met
from ..views.markup import inline, markdown
from .wording import verdict_in_words

MOST_RELATED = 5  # Of a group's other answers, the commonest sets are shown.
KEY_LENGTH = 12  # Enough of a digest to tell one question's answers apart.

StudentCopies = list[tuple[Standing, MarkedCopy]]


class Member(msgspec.Struct):
    """One student's answer and its mark. The page sends it back with a save, to say what it had seen."""

    name: str
    student: str
    copy: str
    fingerprint: str
    score: float | None = None
    comment: str = ""
    ticks: list[bool] | None = None

    def holding(self, given: Given, rubric: list[RubricPoint]) -> "Member":
        ticks = points_met(rubric, given.ticks, given.score)
        return msgspec.structs.replace(self, score=given.score, comment=given.comment, ticks=ticks)


class Related(msgspec.Struct):
    answers: tuple[tuple[str, str, str, str], ...]  # name, value, status and its wording
    count: int


class OpenStep(msgspec.Struct):
    """Where a question has several things to mark, the one that a group is for."""

    key: str
    notebook: str
    cell: str
    answer: str
    prompt: str
    points: float
    rubric: list[RubricPoint]
    found: float = 0  # the grader's points
    given: str = ""  # what it read
    right: str = ""


class Group(msgspec.Struct):
    key: str
    html: str
    model: str
    members: list[Member]
    note: str = ""
    pictures: list[str] = []  # addresses, relative to the page's own
    related: list[Related] = []
    earlier: list[float] = []  # marks set aside when the answer changed
    part: str = ""  # shared by the groups that are one look at a part
    asked: OpenStep | None = None
    own_values: str = ""  # with personal numbers, this student's right ones
    is_alone: bool = False  # Something was decided for this student, and not for their answer.


class ReviewQuestion(msgspec.Struct, kw_only=True):
    key: str
    notebook: str
    cell: str
    title: str
    prompt: str
    pictures: list[str]  # of the statement
    points: float
    rubric: list[RubricPoint] = []  # with HTML for text
    count: int  # of different answers
    is_optional: bool = False  # It holds up no mark.
    groups: list[Group] = []


@dataclass
class LazyQuestion:
    """A question, whose answers are sorted and typeset only when they are asked for."""

    question: ReviewQuestion
    groups: Callable[[], Iterator[Group]]
    is_to_mark: bool = False  # Some of its answers wait for a person.

    def with_answers(self) -> ReviewQuestion:
        return msgspec.structs.replace(self.question, groups=list(self.groups()))


def question_key(notebook: str, cell: str, answer: str = "") -> str:
    """By this the page finds the answers that a colleague's save is about."""
    return "/".join(filter(None, [notebook, cell, answer]))


def rubric_of(cell: Cell) -> list[RubricPoint]:
    return cell.rubric if isinstance(cell, HandMarked) else []


def rubrics_in(master: Master) -> dict[tuple[str, str], list[RubricPoint]]:
    """By notebook and cell."""
    return {(each.name, cell.id): cell.rubric for each in master.notebooks for cell in each.every(HandMarked)}


def member_of(standing: Standing, copy: MarkedCopy | None, cell: Cell, answer: str = "") -> Member:
    if copy is None:
        return Member(standing.name, standing.person.id, "", NO_WORK)
    member = Member(standing.name, standing.person.id, copy.id, copy.slot(cell.id, answer).basis)
    return member.holding(copy.given(cell.id, answer), rubric_of(cell))


def picture_addresses(standing: Standing, names: list[str]) -> list[str]:
    return [f"picture/{quote(standing.person.id)}/{name}" for name in names]


def set_aside(marked: StudentCopies, cell: str, answer: str = "") -> list[float]:
    return [round(score, 4) for _, copy in marked if (score := copy.set_aside(cell, answer)) is not None]


def rubric_lines(cell: Cell) -> list[RubricPoint]:
    return [RubricPoint(point.points, str(inline(point.text))) for point in rubric_of(cell)]


def right_answer(notebook: Notebook, answer: Answer) -> str:
    """As HTML."""
    text = (
        f"**{answer.right}**\n\n{answer.worked}" if answer.right else fenced(notebook.solution(answer.name))
    )
    return str(markdown(text))


def related(names: set[str], marked: StudentCopies) -> list[Related]:
    counts = Counter(
        tuple(
            (answer.name, answer.given, answer.status, verdict_in_words(answer.status))
            for answer in copy.record.answers
            if answer.name in names
        )
        for _, copy in marked
    )
    return [Related(answers, count) for answers, count in counts.most_common(MOST_RELATED) if answers]
