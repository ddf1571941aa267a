"""From a source notebook to a checked one, with the cells that students get."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbgrader.utils import compute_checksum

from regression_language import N_, students
from regression_tutor.forms import Form
from regression_tutor.forms.base import LONGEST_STUB_LINE
from regression_tutor.unread import WRITTEN_STUB

from ..model.cells import AnswerCell, Cell, HandMarked, Task, TestCell, TextCell
from ..model.notebook import Notebook, folded
from ..running.syntax import names_bound_in
from . import audit, source, statement_values
from .clearing import Clearing
from .rehearsal import Rehearsal, Rehearser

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


def stamp(cell: Cell, text: str) -> None:
    """Give the cell nbgrader's checksum of `text`, if it has nbgrader's metadata."""
    if "nbgrader" in cell.metadata:
        checksum = compute_checksum(nbformat.from_dict(cell.as_json(text)))
        cell.metadata = {**cell.metadata, "nbgrader": {**cell.metadata["nbgrader"], "checksum": checksum}}


def label_for(role: type[Cell], name: str, points: float) -> dict[str, object]:
    """nbgrader's metadata for such a cell."""
    is_task = role is Task
    solution = issubclass(role, AnswerCell | HandMarked) and not is_task
    flags = {
        "grade": role.graded and not is_task,
        "solution": solution,
        "task": is_task,
        "locked": not solution,
    }
    return {**flags, "grade_id": name, "schema_version": 3, **({"points": points} if role.graded else {})}


def _describe_to_nbgrader(cell: Cell, clearing: Clearing, guided: bool) -> None:
    was_locked = cell.metadata.pop("nbgrader", {}).get("locked", False)
    if guided or was_locked or cell.takes_comment or cell.graded:
        cell.metadata["nbgrader"] = label_for(type(cell), cell.id, cell.points) | {
            "cell_type": cell.cell_type
        }
    node = nbformat.from_dict(cell.as_json(cell.released))
    clearing.lock(node)
    cell.metadata |= {key: node.metadata[key] for key in ("deletable", "editable") if key in node.metadata}
    stamp(cell, cell.stored_source)


def prepare(path: Path, clearing: Clearing, rehearser: Rehearser) -> tuple[source.Source, Rehearsal]:
    read = source.read(path, clearing)
    notebook = read.notebook
    solved = rehearser.rehearse(notebook)
    audit.check_solutions(read, solved)
    audit.check_no_raw_value(read, solved)
    audit.check_slips(solved)
    forms = solved.session.forms
    notebook.labels = {name: form.label for name, form in forms.items()}
    for answer in notebook.every(AnswerCell):
        answer.names = [name for name in names_bound_in(answer.source) if name in forms or not forms]
        if notebook.guided:
            answer.released = _stub(answer, forms, clearing)
    for test in notebook.every(TestCell):
        test.names = list(solved.results[test.id].checked)
    audit.check_release(notebook)
    audit.check_options(read, forms)
    untouched = rehearser.rehearse(notebook, solved=False)
    audit.check_untouched(read, untouched, rehearser.extras)
    statement_values.check_free_of_answers(untouched, solved)
    statement_values.set_prompts(notebook)
    if notebook.guided:
        notebook.earlier_text = _in_other_languages(notebook, forms, clearing)
    if forms:
        instructions = TextCell(
            id=INSTRUCTIONS_ID,
            cell_type="markdown",
            source=instructions_for(notebook),
            released=instructions_for(notebook),
            metadata={"tags": ["screen"]},
            screen_only=True,
        )
        notebook.cells.insert(1, instructions)
    for cell in notebook.cells:
        _describe_to_nbgrader(cell, clearing, notebook.guided)
    return read, solved
