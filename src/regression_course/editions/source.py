"""Reads a source notebook into the model as nbgrader would, and refuses one that is malformed."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import msgspec
from nbformat import NotebookNode
from nbgrader import utils

from regression_language import students

from ..model import cells, comments, conflicts
from ..model.cells import AnyCell, Part
from ..model.errors import CellError, CourseError
from ..model.notebook import PYTHON_KERNEL, Notebook
from . import rubric
from .clearing import Clearing
from .text_sources import MADE_FROM_TEXT

_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")


@dataclass
class Source:
    """The notebook's graded cells, and its teacher-only ones."""

    notebook: Notebook
    draw_rule: str | None = None
    practice_cells: dict[str, list[AnyCell]] = field(default_factory=dict)  # by the id of the cell above
    warnings: list[str] = field(default_factory=list)

    def complain(self, cell: str, problem: str) -> None:
        """What is a fault in a notebook of ours is only worth a word in an ordinary one."""
        error = CellError(self.notebook.name, cell, problem)
        if self.notebook.guided:
            raise error
        self.warnings.append(str(error))


def role_of(stored: NotebookNode) -> type[AnyCell]:
    is_code = stored.cell_type == "code"
    if utils.is_task(stored):
        if is_code:
            raise ValueError("a task goes in a Markdown cell.")
        return cells.Task
    if utils.is_solution(stored) and utils.is_grade(stored):
        return cells.CodeAnswer if is_code else cells.WrittenAnswer
    if utils.is_solution(stored) or utils.is_grade(stored):
        if not is_code:
            raise ValueError("automatic answers and tests go in code cells.")
        return cells.AnswerCell if utils.is_solution(stored) else cells.TestCell
    if not is_code:
        return cells.TextCell
    return cells.Provided if utils.is_locked(stored) else cells.Editable


def refuse_helpers(role: type[AnyCell], code: str) -> None:
    """Before any run, where the import would fail without saying why."""
    if role in (cells.AnswerCell, cells.CodeAnswer) and "regression_helpers" in code:
        raise ValueError(
            "a solution must not use regression_helpers, which checks it and which students lack. "
            "Import it in the hidden test, and work the answer out here as a student would."
        )


def _complete(cell: AnyCell, clearing: Clearing) -> None:
    """Fill in what is particular to the cell's role."""
    match cell:
        case cells.WrittenAnswer():
            rubric.read_into(cell, clearing.for_the_marker(cell.source, is_task=False))
            if cell.rubric:
                cell.released = clearing.written_stub
        case cells.CodeAnswer():
            cell.model = f"````python\n{clearing.without_markers(cell.source)}\n````"
        case cells.Task():
            rubric.read_into(cell, clearing.for_the_marker(cell.source, is_task=True))
        case cells.AnswerCell():
            cell.solution = clearing.without_markers(cell.source)
        case cells.TestCell():
            cell.is_hidden, cell.released = cell.released != cell.source, cell.released.strip()
        case cells.Provided():
            cell.is_data = "parameters" in cell.metadata.get("tags", [])


def _read_cell(stored: NotebookNode, name: str, part: Part, clearing: Clearing) -> AnyCell:
    if not _ID.fullmatch(name):
        raise ValueError("an id takes letters without accents, digits, - and _.")
    role = role_of(stored)
    refuse_helpers(role, stored.source)
    kept = stored.metadata.keys() - {"execution", "ExecuteTime"}
    cell = role(
        id=name,
        cell_type=stored.cell_type,
        source=stored.source,
        released=clearing.released(stored),
        metadata=msgspec.to_builtins({key: value for key, value in stored.metadata.items() if key in kept}),
        part=part,
        points=float(stored.metadata.nbgrader.get("points") or 0) if role.graded else 0,
        screen_only="screen" in stored.metadata.get("tags", []),
    )
    _complete(cell, clearing)
    # A picture that only the solution shows must not go out.
    shown = set(map(unquote, re.findall(r"""attachment:([^)"'>\n]+?)(?: +".*?")?[)"'>]""", cell.released)))
    cell.attachments = {
        key: dict(data) for key, data in stored.get("attachments", {}).items() if key in shown
    }
    return cell


def find_credits(notebook: Notebook) -> None:
    for cell in reversed(notebook.cells):
        if not isinstance(cell, cells.TextCell):
            break
        cell.is_footer = cell.released.startswith("---")


def _names(stored: NotebookNode) -> list[str]:
    """nbgrader's id for each cell, or else Jupyter's, or else its place."""
    names = [cell.metadata.get("nbgrader", {}).get("grade_id") or "" for cell in stored.cells]
    for position, cell in enumerate(stored.cells):
        if not names[position]:
            names[position] = cell["id"] if cell.get("id") not in (None, *names) else f"cell-{position + 1}"
    return names


def refuse_conflicts(path: Path, stored: NotebookNode) -> None:
    for cell, name in zip(stored.cells, _names(stored), strict=True):
        if problem := conflicts.conflict_in_cell(cell):
            raise CellError(path.stem, name, problem)


def part_from(cell: NotebookNode, above: Part, clearing: Clearing) -> Part:
    """That of the cell's last heading, or else that of the cell above."""
    public = clearing.mark_scheme.sub("", cell.source) if cell.cell_type == "markdown" else ""
    headings = re.findall(r"^## (.+)", comments.removed(public), flags=re.MULTILINE)
    return Part.under(headings[-1]) if headings else above


def _empty_notebook(path: Path, stored: NotebookNode) -> Notebook:
    language = stored.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise CourseError(f"{path} is in {language}: regcourse marks only Python notebooks.")
    private = ("celltoolbar", "widgets", "jupytext", MADE_FROM_TEXT, conflicts.NBDIME_RECORD)
    own = {key: value for key, value in stored.metadata.items() if key not in private}
    metadata = PYTHON_KERNEL | msgspec.to_builtins(own)
    return Notebook(name=path.stem, title="", cells=[], metadata=metadata, language=students.language)


def read(path: Path, stored: NotebookNode, clearing: Clearing) -> Source:
    refuse_conflicts(path, stored)
    notebook, part = _empty_notebook(path, stored), Part()
    for item, name in zip(stored.cells, _names(stored), strict=True):
        if item.cell_type == "markdown" and not utils.is_solution(item):
            if title := re.match(r"# (.+)", comments.removed(item.source)):
                notebook.title = notebook.title or title[1].rstrip()
            part = part_from(item, part, clearing)
        try:
            cell = _read_cell(item, name, part, clearing)
        except (ValueError, TypeError) as error:
            advice = "" if "nbgrader" in item.metadata else f" Run `regcourse label {path.parent.name}`."
            if "BEGIN" in item.source and not any("nbgrader" in each.metadata for each in stored.cells):
                raise CourseError(f"{path.name} has no labels yet.{advice}") from error
            raise CellError(path.stem, name, f"{error}{advice}") from error
        if any(other.id == name for other in notebook.cells):
            raise CellError(path.stem, name, "two cells have this id.")
        if cell.released.strip() or cell.graded or cell.is_work:
            notebook.cells.append(cell)
    notebook.title = notebook.title or notebook.name
    return Source(notebook)
