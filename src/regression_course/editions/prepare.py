"""From a source notebook to a checked one, with the cells that students get."""

from pathlib import Path

import nbformat
from nbgrader.utils import compute_checksum

from ..model.cells import AnswerCell, Cell, HandMarked, Task, TestCell
from ..model.packages import code_of, imports_ours
from ..running.syntax import names_bound_in
from . import audit, guided, result_files, shared_data, source, statement_values, text_sources
from .clearing import Clearing
from .rehearsal import Rehearsal, Rehearser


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


def _describe_to_nbgrader(cell: Cell, clearing: Clearing) -> None:
    was_locked = cell.metadata.pop("nbgrader", {}).get("locked", False)
    if was_locked or cell.takes_comment or cell.graded:
        cell.metadata["nbgrader"] = label_for(type(cell), cell.id, cell.points) | {
            "cell_type": cell.cell_type
        }
    node = nbformat.from_dict(cell.as_json(cell.released))
    clearing.lock(node)
    cell.metadata |= {key: node.metadata[key] for key in ("deletable", "editable") if key in node.metadata}
    stamp(cell, cell.stored_source)


def parse(path: Path, stored: nbformat.NotebookNode, clearing: Clearing) -> source.Source:
    if is_guided := imports_ours(code_of(stored)):
        shared_data.write_out(stored, path.parent)
    read = source.read(path, stored, clearing)
    if is_guided:
        guided.guide(read, clearing)
    source.find_credits(read.notebook)
    return read


def prepare(path: Path, clearing: Clearing, rehearser: Rehearser) -> tuple[source.Source, Rehearsal]:
    text_sources.refuse_if_behind(rehearser.course, path)
    read = parse(path, clearing.open(path), clearing)
    audit.check_headings(read)
    notebook = read.notebook
    solved = rehearser.rehearse(notebook)
    audit.check_solutions(read, solved)
    result_files.check_none_goes_out(solved, rehearser)
    audit.check_no_raw_value(read, solved)
    audit.check_slips(solved)
    forms = solved.session.forms
    notebook.labels = {name: form.label for name, form in forms.items()}
    for answer in notebook.every(AnswerCell):
        answer.names = [name for name in names_bound_in(answer.source) if name in forms or not forms]
    if notebook.guided:
        guided.write_stubs(notebook, forms, clearing)
    for test in notebook.every(TestCell):
        test.names = list(solved.results[test.id].checked)
    audit.check_release(notebook)
    audit.check_options(read, forms)
    untouched = rehearser.rehearse(notebook, solved=False)
    audit.check_untouched(read, untouched, rehearser.extras)
    statement_values.check_free_of_answers(untouched, solved)
    statement_values.set_prompts(notebook)
    if forms:
        guided.add_instructions(notebook)
    for cell in notebook.cells:
        _describe_to_nbgrader(cell, clearing)
    return read, solved
