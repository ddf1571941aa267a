"""One notebook as the content of a page, on each of its sets of numbers."""

import ast
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ...disk import files
from ...model.cells import AnyCell, HandMarked, Provided, Task, TextCell, is_folded
from ...model.errors import CellError
from ...model.notebook import DataSet, Notebook
from .. import pool, unshown_data
from ..clearing import Clearing
from ..guided import INSTRUCTIONS_ID
from ..picture_store import PictureStore
from ..prepare import prepare
from ..rehearsal import Rehearsal, Rehearser
from ..source import Source
from . import markup
from .answers import PageAnswer, WorkCell, on_screen, work_in
from .figures import drawing_for_pages
from .statement import NAME_LENGTH, StatementWriter, draws_answers
from .tables import Table, tables

NEW_NUMBERS = 6  # The first sets of the practice notebook's, which has many more. Each takes its tables.


@dataclass(frozen=True)
class Edition:
    folder: str  # on the site
    lessons: tuple[str, ...]  # the folders that hold some
    is_graded: bool
    is_practice: bool


class PageWork(msgspec.Struct):
    """What it takes to keep a student's answers, and to write them into the notebook."""

    answers: list[PageAnswer]
    cells: list[WorkCell]
    data: str  # It changes when the answers may have to.
    is_personal: bool


class OtherNumbers(msgspec.Struct):
    blocks: dict[int, str]  # those that differ from the page's, by their place
    tables: dict[str, Table]


@dataclass
class Page:
    title: str
    blocks: list[str]  # HTML
    work: PageWork
    tables: dict[str, Table]
    versions: list[str]  # addresses, from the second set of numbers on
    files: dict[str, bytes]  # by path from the page


def _is_worked_by_hand(notebook: Notebook) -> bool:
    elsewhere = on_screen(notebook)
    points_elsewhere = sum(cell.points for cell in notebook.cells if cell.id in elsewhere)
    return notebook.guided and points_elsewhere <= notebook.points / 2


def _data_digest(notebook: Notebook) -> str:
    """Of the code that gives the numbers, whatever its comments and spacing."""
    cells = [cell for cell in notebook.every(Provided) if cell.is_data]
    cells = cells or [cell for cell in notebook.every(Provided) if not is_folded(cell.metadata)]
    sources = [cell.source for cell in cells]
    with contextlib.suppress(SyntaxError):  # It may be IPython's.
        sources = [ast.unparse(ast.parse(source)) for source in sources]
    return files.digest(sources)[:NAME_LENGTH]


class _ContentWriter:
    def __init__(self, edition: Edition, source: Source, sheet: Rehearsal, rehearser: Rehearser) -> None:
        self.edition, self.source, self.rehearser = edition, source, rehearser
        store = PictureStore(rehearser.course, rehearser.folder.name)
        self.statement = StatementWriter(edition.folder, source.notebook.name, edition.lessons, store)
        self.work = work_in(source.notebook, sheet.session.forms)
        self.answers = [answer for answers, _ in self.work.values() for answer in answers]

    def _cells(self, notebook: Notebook) -> list[AnyCell]:
        extras = {} if self.edition.is_graded else self.source.practice_cells
        cells = (cell for cell in notebook.cells if cell.id != INSTRUCTIONS_ID)
        return [each for cell in cells for each in (cell, *extras.get(cell.id, []))]

    def _block(self, cell: AnyCell, untouched: Rehearsal) -> str:
        html = self.statement.text(cell.released, cell) if isinstance(cell, TextCell | Task) else ""
        if isinstance(cell, TextCell) and cell.is_footer:
            return f'<div class="credits">{html}</div>'
        if isinstance(cell, Provided):
            if not draws_answers(cell) and any("evalue" in output for output in untouched.shown(cell)):
                problem = f"it fails when it is run for a page: {untouched.error(cell)}"
                raise CellError(self.statement.name, cell.id, problem)
            is_exercise = self.edition.is_graded or self.edition.is_practice
            html = self.statement.provided(cell, untouched, folds_code=is_exercise)
            if is_exercise and cell.is_data:
                data = unshown_data.as_markdown(untouched, untouched.notebook.cells)
                return html + self.statement.text(data, cell) if data else html
        return html

    def _fields(self, cell: AnyCell) -> str:
        hints = cell.hints if isinstance(cell, HandMarked) and not self.edition.is_graded else []
        answers = self.work[cell.id][0] if cell.id in self.work else []
        shown = {"is_graded": self.edition.is_graded, "inline": markup.inline}
        return markup.render("fields.html", answers=answers, hints=hints, **shown) if answers else ""

    def blocks(self, notebook: Notebook, is_sheet: bool) -> list[str]:
        """From a run with no answer in it. Frames are slow to draw, so only the sheet has the sliders."""
        cells, own = self._cells(notebook), {cell.id for cell in notebook.cells}
        shown = [cell for cell in cells if is_sheet or cell.id in own]
        to_run = replace(notebook, cells=[cell for cell in shown if not draws_answers(cell)])
        with drawing_for_pages():
            untouched = self.rehearser.rehearse(to_run, solved=False, draws=True)
        blocks = []
        for cell in cells:
            blocks.append(self._block(cell, untouched) if is_sheet or cell.id in own else "")
            blocks.append(self._fields(cell) if is_sheet else "")
        return blocks

    def tables(self, solved: Rehearsal | None) -> dict[str, Table]:
        return {} if self.edition.is_graded or solved is None else tables(solved, self.answers)

    def version(self, sheet: list[str], notebook: Notebook, solved: Rehearsal | None) -> str:
        statement = list(enumerate(self.blocks(notebook, is_sheet=False)))[::2]
        version = OtherNumbers({at: html for at, html in statement if html != sheet[at]}, self.tables(solved))
        return self.statement.keep(msgspec.json.encode(version), ".json")


def page_of(
    edition: Edition, personal: Sequence[DataSet], path: Path, clearing: Clearing, rehearser: Rehearser
) -> Page | None:
    """`personal` are the data sets that were handed out. None for an exercise that needs a notebook."""
    source, sheet = prepare(path, clearing, rehearser)
    notebook = source.notebook
    if (edition.is_graded or edition.is_practice) and not _is_worked_by_hand(notebook):
        return None
    writer = _ContentWriter(edition, source, sheet, rehearser)
    blocks = writer.blocks(notebook, is_sheet=True)
    versions = [writer.version(blocks, notebook.with_data(data), None) for data in personal[1:]]
    drawn = pool.draw(source, rehearser, sheet, "practice", NEW_NUMBERS) if edition.is_practice else []
    versions += (writer.version(blocks, solved.notebook, solved) for _, solved in drawn[1:])
    if edition.is_graded:
        data = files.digest(personal)[:NAME_LENGTH] if personal else _data_digest(notebook)
    else:
        questions = (run.marked[name].question for _, run in drawn or [({}, sheet)] for name in run.marked)
        data = files.digest([each.kind.write_expected(each) for each in questions])[:NAME_LENGTH]
    work = PageWork(writer.answers, [cell for _, cell in writer.work.values()], data, bool(personal))
    return Page(notebook.title, blocks, work, writer.tables(sheet), versions, writer.statement.files)
