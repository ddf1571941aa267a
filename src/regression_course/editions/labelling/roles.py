"""What each unlabelled cell is."""

import ast
import re
from dataclasses import dataclass, field

from nbformat import NotebookNode, from_dict

from regression_tutor.names import names_checked

from ...model import cells, comments
from ...model.cells import AnyCell, Part
from ...model.errors import CellError
from ...running.syntax import names_bound_in, statements
from .. import rubric, source
from ..clearing import Clearing

_ASSERTS = re.compile(r"assert|raises$", re.IGNORECASE)  # assert_equal, AssertionError, pytest.raises
_AUTOTEST = re.compile(r"^### (HASHED )?AUTOTEST", re.MULTILINE)


@dataclass(eq=False)
class CellToLabel:
    """A cell of the notebook being labelled."""

    stored: NotebookNode
    role: type[AnyCell]
    part: Part
    is_new: bool  # It gets its label now.
    id: str = ""
    points: float | None = None
    remarks: list[str] = field(default_factory=list)  # what the teacher is told of it

    @property
    def tags(self) -> list[str]:
        return list(self.stored.metadata.get("tags", []))

    def refusal(self, notebook: str, problem: str) -> CellError:
        """It has no id yet that the teacher could look for."""
        lines = (line for line in self.stored.source.splitlines() if "BEGIN" not in line and line.strip())
        return CellError(notebook, repr(next(lines, "")[:50]), problem)


def has_label(cell: NotebookNode) -> bool:
    return any(map(cell.metadata.get("nbgrader", {}).get, ("grade", "solution", "locked", "task")))


def _cut_text(text: str, clearing: Clearing) -> list[str]:
    """Text typed in one go holds several parts, or a question and its model answer."""
    regions = [region.span() for region in clearing.solution.finditer(text)]
    whole = [*regions, *(found.span() for found in clearing.mark_scheme.finditer(text))]
    whole += (found.span() for found in re.finditer(r"^```.*?^```", text, re.MULTILINE | re.DOTALL))
    whole += comments.spans(text)
    cuts = {start for start, _ in regions}
    cuts |= {end for _, end in regions if not rubric.HEADING.match(text[end:].lstrip())}
    for line in re.finditer(r"^(?:## (.+)|(?<=\n\n)---\s*)$", text, re.MULTILINE):
        if any(start <= line.start() < end for start, end in whole) or rubric.HEADING.match(line[0]):
            continue
        piece = text[max((cut for cut in cuts if cut < line.start()), default=0) : line.start()]
        if Part.under(comments.removed(line[1] or "")).points_shown is not None or _is_a_model_answer(
            piece, clearing
        ):
            cuts.add(line.start())
    ordered = sorted(cuts)
    pieces = (text[start:end] for start, end in zip([0, *ordered], [*ordered, None], strict=True))
    return [piece.strip("\n") for piece in pieces if piece.strip()]


def _is_free_text(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not has_label(cell)


def _goes_on(above: str, below: str, clearing: Clearing) -> bool:
    is_its_rubric = clearing.solution.search(above) and rubric.RUBRIC.match(below)
    return bool(clearing.missing_end(above) or is_its_rubric)


def join_cut_answers(stored: NotebookNode, clearing: Clearing) -> None:
    """Jupytext starts a cell at any two blank lines, even in a model answer or a comment."""
    before, stored.cells = stored.cells, stored.cells[:1]
    for cell in before[1:]:
        above = stored.cells[-1]
        if _is_free_text(above) and _is_free_text(cell) and _goes_on(above.source, cell.source, clearing):
            above.source += f"\n\n{cell.source}"
            if "attachments" in cell:
                above.attachments = above.get("attachments", {}) | cell.attachments
        else:
            stored.cells.append(cell)


def cut_apart(stored: NotebookNode, clearing: Clearing) -> int:
    """Returns how many cells that adds."""
    before, stored.cells = stored.cells, []
    for cell in before:
        pieces = _cut_text(cell.source, clearing) if _is_free_text(cell) else []
        if len(pieces) < 2:
            stored.cells.append(cell)
            continue
        for piece in pieces:
            shown = {
                name: data for name, data in cell.get("attachments", {}).items() if "attachment:" in piece
            }
            stored.cells.append(from_dict(cell | {"source": piece} | {"attachments": shown}))
            if not shown:
                del stored.cells[-1]["attachments"]
    return len(stored.cells) - len(before)


def _is_a_model_answer(text: str, clearing: Clearing) -> bool:
    public = clearing.mark_scheme.sub("", text)
    return bool(clearing.solution.search(public) or rubric.RUBRIC.search(public))


def _asserts(code: str) -> bool:
    """Outside any function, where it would only guard an argument."""
    outside = (each for each in statements(code) if not isinstance(each, ast.FunctionDef | ast.ClassDef))
    return bool(_AUTOTEST.search(code)) or any(
        isinstance(node, ast.Assert)
        or (isinstance(node, ast.Call) and _ASSERTS.search(ast.unparse(node.func)))
        for statement in outside
        for node in ast.walk(statement)
    )


def _role_from_content(cell: NotebookNode, clearing: Clearing, follows_an_answer: bool) -> type[AnyCell]:
    if cell.cell_type != "code":
        if _is_a_model_answer(cell.source, clearing):
            return cells.WrittenAnswer
        return cells.Task if clearing.mark_scheme.search(cell.source) else cells.TextCell
    if clearing.solution.search(cell.source):
        return cells.AnswerCell
    is_test = clearing.hidden_tests.search(cell.source) or names_checked(cell.source)
    return cells.TestCell if is_test or (follows_an_answer and _asserts(cell.source)) else cells.Provided


def _is_marked_by_hand(answer: CellToLabel, below: list[CellToLabel]) -> bool:
    """Code that no test looks at, in a part of its own or after the last test."""
    names = names_bound_in(answer.stored.source)
    for test in (entry for entry in below if entry.role is cells.TestCell):
        if test.part == answer.part or set(names) & set(re.findall(r"\w+", test.stored.source)):
            return False
    return True


def _check_question(name: str, entry: CellToLabel, above: CellToLabel | None) -> None:
    """The whole cell is hidden from students, so a question inside it would be lost."""
    holds_a_heading = re.match(r"##? ", entry.stored.source) and not rubric.HEADING.match(entry.stored.source)
    if holds_a_heading or above is None or above.role.graded:
        problem = (
            "it holds a model answer, and no question stands apart above it. Put the answer between the "
            "lines `### BEGIN SOLUTION` and `### END SOLUTION`, below its question."
        )
        raise entry.refusal(name, problem)


def entries_of(name: str, stored: NotebookNode, clearing: Clearing, labels_all: bool) -> list[CellToLabel]:
    """Unless it `labels_all`, what is neither answered nor marked stays as it is."""
    entries, part = list[CellToLabel](), Part()
    for cell in stored.cells:
        follows_an_answer = any(each.role is cells.AnswerCell for each in entries)
        entry = CellToLabel(
            cell, _role_from_content(cell, clearing, follows_an_answer), part, not has_label(cell)
        )
        if _is_free_text(cell) and (end := clearing.missing_end(cell.source)):
            problem = (
                f"what it hides has no `{end}` before the next code cell or the end. Add one. A ```python "
                "block starts a cell of its own: inside a model answer, write ```text."
            )
            raise entry.refusal(name, problem)
        try:
            entry.role = entry.role if entry.is_new else source.role_of(cell)
            source.refuse_helpers(entry.role, cell.source)
        except ValueError as error:
            raise entry.refusal(name, str(error)) from error
        entry.part = part = (
            part if entry.role is cells.WrittenAnswer else source.part_from(cell, part, clearing)
        )
        if not entry.is_new:
            entry.id = cell.metadata.nbgrader.get("grade_id", "")
            entry.points = cell.metadata.nbgrader.get("points")
        elif {"draw", "practice"} & set(entry.tags) or not cell.source.strip():
            continue
        elif entry.role in (cells.TextCell, cells.Provided):
            entry.is_new = labels_all
        elif entry.role is cells.WrittenAnswer and labels_all:
            _check_question(name, entry, entries[-1] if entries else None)
        entries.append(entry)
    for place, entry in enumerate(entries):
        if entry.is_new and entry.role is cells.AnswerCell and _is_marked_by_hand(entry, entries[place:]):
            entry.role = cells.CodeAnswer
    return entries
