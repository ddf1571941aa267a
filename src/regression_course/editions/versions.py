"""What paper and the quiz share: an exercise's versions, and what is left of it where no code runs."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import cast

from msgspec.structs import replace

from regression_marking.question import Question

from ..model.cells import SAME_POINTS, AnyCell, Cell, Part, Provided, Task, TestCell, TextCell, WrittenAnswer
from ..model.course import Course
from ..model.notebook import Notebook
from ..views.points import points
from . import pool, unshown_data
from .clearing import Clearing
from .prepare import prepare
from .rehearsal import Rehearsal, Rehearser, rehearsing

PRINTED_WIDTH = 110  # characters


@dataclass(frozen=True)
class Section:
    part: Part
    cells: list[AnyCell]  # without those for the screen, and the credits
    worth: float  # what can be earned here
    points_elsewhere: float  # what can only be earned in the notebook
    left_out: bool  # It has questions, and none can be asked.

    def text(self, cell: Cell) -> str:
        """The cell's Markdown, with a heading that shows what can be earned here."""
        if not (self.worth and self.part.heading):
            return cell.released
        return cell.released.replace(self.part.heading, f"{self.part.title} ({points(self.worth)})")


def _whole_tables() -> AbstractContextManager[object]:
    """As text, pandas leaves out the columns that a terminal has no room for."""
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return nullcontext()
    options = pandas.option_context("display.max_columns", None, "display.width", PRINTED_WIDTH)
    return cast(AbstractContextManager[object], options)


def _off_screen(cells: list[AnyCell]) -> list[AnyCell]:
    """The tag `screen` on a part's heading hides the whole part, but never the data that others need."""
    first, kept = cells[0], [cell for cell in cells if not cell.screen_only]
    if not first.screen_only:
        return kept
    headings = list(re.finditer(r"^## ", first.released, re.MULTILINE)) if isinstance(first, TextCell) else []
    holds_data = any(isinstance(cell, Provided) and cell.is_data for cell in cells)
    if any(cell.graded for cell in cells) or not (holds_data or (headings[1:] and kept)):
        return []
    if not headings[1:]:
        return kept
    # The cell opens this part, and the tag is for what stands above that.
    return [replace(first, released=first.released[headings[-1].start() :], screen_only=False), *kept]


@dataclass(frozen=True)
class Variant:
    """One exercise on one set of numbers. Statements come from `untouched`, so they show no answer."""

    number: int  # 0 for the sheet's own numbers
    solved: Rehearsal
    untouched: Rehearsal

    @classmethod
    def of(
        cls, number: int, solved: Rehearsal, rehearser: Rehearser, shown: Notebook | None = None
    ) -> "Variant":
        """`shown` is the notebook with only the cells whose outputs are wanted."""
        with _whole_tables():
            return cls(number, solved, rehearser.rehearse(shown or solved.notebook, solved=False, draws=True))

    def questions(self, cell: Cell) -> list[Question]:
        """Those of the cell that need no computer."""
        marked = self.solved.marked
        names = [name for name in cell.names if name in marked] if isinstance(cell, TestCell) else []
        return [marked[name].question for name in names if marked[name].question.form.on_paper]

    def data_to_add(self, sections: Iterable[Section]) -> tuple[str, str]:
        """For an edition of these sections: the id of the cell that they go before, and their Markdown."""
        notebook = self.solved.notebook
        cells = [cell for section in sections if not section.left_out for cell in section.cells]
        order = [cell.id for cell in notebook.cells]
        from_the_data = order[order.index(notebook.data_cell.id) :] if notebook.data_cell else []
        place = next((cell.id for cell in cells if cell.id in from_the_data), "")
        return place, unshown_data.as_markdown(self.untouched, cells)

    def sections(self, can_ask: Callable[[Question], bool] = lambda question: True) -> Iterator[Section]:
        for part, cells in self.solved.notebook.parts:
            kept = _off_screen(cells)
            worth = sum(cell.points for cell in kept if isinstance(cell, WrittenAnswer | Task))
            worth += sum(each.points for cell in kept for each in filter(can_ask, self.questions(cell)))
            elsewhere = sum(cell.points for cell in cells) - worth
            yield Section(
                part,
                [cell for cell in kept if not (isinstance(cell, TextCell) and cell.is_footer)],
                worth,
                elsewhere if elsewhere > SAME_POINTS else 0,
                left_out=not worth and any(cell.graded for cell in cells),
            )


def rehearse_versions(course: Course, assignment: str, edition: str, count: int) -> list[list[Variant]]:
    """For each notebook, `count` versions on fresh numbers, or else one on the sheet's."""
    exercises, clearing = [], Clearing(course)
    with rehearsing(course, assignment) as rehearser:
        for path in course.source_notebooks(assignment):
            source, sheet = prepare(path, clearing, rehearser)
            drawn = pool.draw(source, rehearser, sheet, edition, count) if count else []
            numbered = [(number, solved) for number, (_, solved) in enumerate(drawn) if number]
            exercises.append([Variant.of(*each, rehearser) for each in numbered or [(0, sheet)]])
    return exercises
