"""The cells of an exercise, by the role that each plays."""

import re
from typing import ClassVar, Literal

import msgspec

from ..disk.files import NotebookJson

CellType = Literal["code", "markdown", "raw"]

LONGEST_JUPYTER_ID = 64
SAME_POINTS = 1e-9  # Points are sums of binary floats.
NUMBER, UNIT_OF_POINTS = r"\d+(?:[.,]\d+)?", r"(?:point|pt|mark)s?\.?"
FOLDED: NotebookJson = {"jupyter": {"source_hidden": True}}  # the metadata of a folded cell
# As teachers write them, in French or in English: (7 points), [2,5 pts], (1 mark).
_HEADING_POINTS = re.compile(rf"\s*[(\[]\s*({NUMBER})\s*{UNIT_OF_POINTS}\s*[)\]]\s*$", re.IGNORECASE)


def is_folded(metadata: NotebookJson) -> bool:
    return bool(metadata.get("jupyter", {}).get("source_hidden"))


class Part(msgspec.Struct, frozen=True):
    """What stands under one `##` heading."""

    heading: str = ""  # as it is written
    title: str = ""  # without the points
    points_shown: float | None = None

    @classmethod
    def under(cls, heading: str) -> "Part":
        shown = _HEADING_POINTS.search(heading)
        points = float(shown[1].replace(",", ".")) if shown else None
        return cls(heading, _HEADING_POINTS.sub("", heading), points)


class Cell(msgspec.Struct, kw_only=True, tag=True, tag_field="role"):
    is_work: ClassVar[bool] = False  # What runs and counts is the student's version.
    graded: ClassVar[bool] = False
    by_hand: ClassVar[bool] = False
    takes_comment: ClassVar[bool] = False  # In nbgrader's gradebook.

    id: str
    cell_type: CellType = "code"
    source: str  # as the teacher has it
    released: str  # as students get it
    template: list[str] = []  # the paragraphs of a statement that holds `<<values>>`, before they are filled
    filled: list[str] = []  # and after
    metadata: NotebookJson = {}
    attachments: NotebookJson = {}  # those that the released text shows
    part: Part = Part()
    points: float = 0
    names: list[str] = []  # the answers that it assigns, or checks
    screen_only: bool = False

    @property
    def is_code(self) -> bool:
        return self.cell_type == "code"

    @property
    def stored_source(self) -> str:
        """What nbgrader's gradebook keeps of it, to restore it from."""
        return self.released

    def paragraph_id(self, rank: int) -> str:
        return f"{self.id}--{rank + 1}"

    def as_json(self, source: str, outputs: list[NotebookJson] | None = None) -> NotebookJson:
        cell: NotebookJson = {
            "id": self.id[-LONGEST_JUPYTER_ID:],
            "cell_type": self.cell_type,
            "metadata": self.metadata,
            "source": source,
        }
        if self.is_code:
            return {**cell, "outputs": outputs or [], "execution_count": 1 if outputs else None}
        return {**cell, "attachments": self.attachments} if self.attachments else cell


class TextCell(Cell):
    is_footer: bool = False


class Provided(Cell):
    """Locked code, restored whatever the student did to it."""

    is_data: bool = False


class Editable(Cell):
    """Code that the student is given and may change."""

    is_work = True


class Identity(Editable):
    """Where a student of the personal edition says who they are."""


class AnswerCell(Editable):
    takes_comment = True

    solution: str = ""


class TestCell(Cell):
    __test__: ClassVar[bool] = False  # Not one for pytest.
    graded = True

    trusted: bool = False  # It runs in the grader's process, and not beside the student's code.
    is_hidden: bool = False

    @property
    def stored_source(self) -> str:
        return self.source


class RubricPoint(msgspec.Struct, frozen=True):
    points: float
    text: str


class HandMarked(Cell):
    graded = True
    by_hand = True
    takes_comment = True

    prompt: str = ""
    model: str = ""  # Markdown
    rubric: list[RubricPoint] = []
    hints: list[str] = []


class WrittenAnswer(HandMarked):
    is_work = True


class CodeAnswer(HandMarked):
    is_work = True


class Task(HandMarked):
    """A locked statement. The work is in whatever cells the student adds."""


AnyCell = (
    TextCell | Provided | Editable | Identity | AnswerCell | TestCell | WrittenAnswer | CodeAnswer | Task
)
