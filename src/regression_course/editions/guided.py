"""All that the build does to a guided notebook, and not to an ordinary one.

Both are first read as nbgrader reads them. A guided one then has its given code locked, its teacher's
cells set apart, its `<<values>>` found, and stubs that name its answers.
"""

import textwrap
from collections.abc import Mapping

from msgspec.structs import asdict

from regression_language import N_, students
from regression_tutor.forms import Form
from regression_tutor.forms.base import LONGEST_STUB_LINE
from regression_tutor.unread import WRITTEN_STUB

from ..model import comments
from ..model.cells import (
    AnswerCell,
    AnyCell,
    Cell,
    Editable,
    Provided,
    Task,
    TestCell,
    TextCell,
    WrittenAnswer,
    is_folded,
)
from ..model.errors import CellError
from ..model.notebook import PYTHON_KERNEL, Notebook, folded
from ..running.syntax import names_bound_in
from . import statement_values
from .clearing import Clearing
from .placement import place_tests
from .source import Source

INSTRUCTIONS_ID = "mode-emploi"
INSTRUCTIONS = N_(
    "> **Instructions.** Run the cells in order with **Shift + Enter**, the folded ones too. Replace each "
    "`...` by a result or a calculation, written as on paper (`12.5`) or in Python. The `{check}` cell "
    "shows what it has read, without saying whether it is right: run it after each correction."
)


def instructions_for(notebook: Notebook, message: str = INSTRUCTIONS) -> str:
    """They name the check as the notebook does, in any language."""
    in_french = any("verifier(" in test.released for test in notebook.every(TestCell))
    return students.gettext(message, check="verifier" if in_french else "check")


def _locked() -> dict[str, object]:
    return {"nbgrader": {"locked": True}}


def _guided_cell(cell: AnyCell, clearing: Clearing) -> AnyCell:
    kept = {key: value for key, value in cell.metadata.items() if key in ("tags", "jupyter")}
    cell.metadata = kept | _locked()
    if type(cell) is Editable:
        cell = Provided(**asdict(cell))
    match cell:
        case Provided():
            cell.is_data = "parameters" in cell.metadata.get("tags", [])
            if is_folded(cell.metadata):
                cell.released = folded(cell.source)
        case WrittenAnswer():
            around, regions = clearing.solution.subn("", cell.source)
            if cell.hints or not regions or not comments.removed(around).strip():
                cell.released, cell.attachments = clearing.written_stub, {}
        case TextCell() | Task():
            cell.template = statement_values.template_of(cell.released)
    return cell


def guide(source: Source, clearing: Clearing) -> None:
    notebook = source.notebook
    read, notebook.cells, notebook.guided, notebook.metadata = notebook.cells, [], True, PYTHON_KERNEL
    for each in read:
        try:
            cell = _guided_cell(each, clearing)
        except ValueError as error:
            raise CellError(notebook.name, each.id, str(error)) from error
        tags = cell.metadata.get("tags", [])
        if "draw" in tags:
            source.draw_rule = cell.source
        elif "practice" in tags and notebook.cells:
            source.practice_cells.setdefault(notebook.cells[-1].id, []).append(cell)
        elif cell.source.strip() or cell.graded or cell.is_work:
            notebook.cells.append(cell)
    place_tests(notebook)


def _blank_lines(code: str, forms: Mapping[str, Form]) -> list[str]:
    said, lines = set[str](), []
    for name in (name for name in names_bound_in(code) if name in forms or not forms):
        line, prompt = f"{name} = ...", forms[name].prompt() if forms else ""
        if len(f"{line}  # {prompt}") > LONGEST_STUB_LINE:
            lines += [] if prompt in said else forms[name].prompt_above()
            said.add(prompt)
        elif prompt:
            line += f"  # {prompt}"
        lines.append(line)
    return lines


def _stub(cell: Cell, forms: Mapping[str, Form], clearing: Clearing) -> str:
    def blanks(indent: str, code: str) -> str:
        if indent:
            return textwrap.indent(clearing.code_stub or "return ...", indent)
        lines = filter(None, [*_blank_lines(code, forms), clearing.code_stub])
        return "\n".join(lines) or "# " + students.gettext("Your code")

    stub, regions = clearing.solution.subn(lambda region: blanks(*region.groups()), cell.source)
    return stub if regions else blanks("", cell.source)


def _in_other_languages(notebook: Notebook, forms: Mapping[str, Form], clearing: Clearing) -> list[str]:
    """Our own lines, as a handout had them if it went out before the language was changed."""

    def our_lines() -> set[str]:
        stubs = [_stub(answer, forms, clearing) for answer in notebook.every(AnswerCell)]
        texts = [*stubs, instructions_for(notebook), students.gettext(WRITTEN_STUB), folded("")]
        return {line for text in texts for line in text.splitlines() if line.strip()}

    return sorted(set[str]().union(*students.in_every_language(our_lines)) - our_lines())


def write_stubs(notebook: Notebook, forms: Mapping[str, Form], clearing: Clearing) -> None:
    """A rehearsal has shown which `forms` the notebook declares."""
    for answer in notebook.every(AnswerCell):
        answer.released = _stub(answer, forms, clearing)
    notebook.earlier_text = _in_other_languages(notebook, forms, clearing)


def add_instructions(notebook: Notebook) -> None:
    text, metadata = instructions_for(notebook), {"tags": ["screen"], **_locked()}
    cell = TextCell(
        id=INSTRUCTIONS_ID,
        cell_type="markdown",
        source=text,
        released=text,
        metadata=metadata,
        screen_only=True,
    )
    notebook.cells.insert(1, cell)
