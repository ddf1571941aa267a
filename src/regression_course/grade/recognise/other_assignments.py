"""Tells the notebooks of other assignments from ours, however alike their answers' names."""

import contextlib
import functools
from pathlib import Path

from ...model.errors import CourseError
from ...model.master import Master, read_source
from ...model.notebook import Notebook
from ...running.steps import squeezed
from .notebook_file import SubmittedCell

UNKNOWN = "another course"
FEWEST_CELLS = 2  # One cell in common may be chance.
# A notebook with this many long texts that we never wrote has a statement, and it is not ours.
FEWEST_STATEMENTS, SHORTEST_STATEMENT = 5, 80


def texts_of(notebook: Notebook) -> set[str]:
    return {squeezed(cell.released) for cell in notebook.cells} - {""}


class OtherAssignments:
    def __init__(self, master: Master, source: Path) -> None:
        """Other assignments are read from source/, since they need not have been built here."""
        self._ours = [
            texts_of(notebook) | {squeezed(cell.source) for cell in notebook.cells}
            for notebook in master.notebooks
        ]
        self._master = master
        self._work = {cell.id for notebook in master.notebooks for cell in notebook.cells if cell.is_work}
        self._theirs: list[tuple[str, set[str]]] = []
        for path in sorted(source.glob("[!.]*/[!.]*.ipynb")):
            if path.parent.name != master.assignment:
                with contextlib.suppress(CourseError):
                    cells = read_source(path)["cells"]
                    self._theirs.append((path.parent.name, {squeezed(cell["source"]) for cell in cells}))

    def sibling(self, cells: list[SubmittedCell]) -> str:
        """The other assignment of this course that has more of these cells than any notebook of ours."""
        texts = {squeezed(cell.source) for cell in cells} - {""}
        ours = max((texts & own for own in self._ours), key=len)
        name, theirs = max(
            ((name, texts & own) for name, own in self._theirs),
            key=lambda pair: len(pair[1]),
            default=("", set[str]()),
        )
        # An earlier build of ours may have had that wording.
        unheard_of = [
            cell for cell in cells if squeezed(cell.source) in theirs - ours and not self._is_ours(cell)
        ]
        return name if len(theirs) > len(ours) and len(unheard_of) >= FEWEST_CELLS else ""

    @functools.cached_property
    def _our_lines(self) -> set[str]:
        texts = (
            text
            for notebook in self._master.notebooks
            for text in (*notebook.earlier_text, *(cell.released for cell in notebook.cells))
        )
        return {squeezed(line) for text in texts for line in text.splitlines()}

    def _is_ours(self, cell: SubmittedCell) -> bool:
        return all(squeezed(line) in self._our_lines for line in cell.source.splitlines() if line.strip())

    def has_another_statement(self, cells: list[SubmittedCell]) -> bool:
        texts = (cell for cell in cells if not cell.is_code and len(cell.source) >= SHORTEST_STATEMENT)
        return (
            sum(cell.label not in self._work and not self._is_ours(cell) for cell in texts)
            >= FEWEST_STATEMENTS
        )
