"""Whether a copy was worked on other numbers than those that it is marked on."""

import ast
import re

from regression_tutor.variables import defined_names

from ...disk.files import NotebookJson
from ...model.cells import Provided
from ...model.notebook import Notebook
from ...running.steps import squeezed
from ...running.syntax import only_displays, statements
from ..recognise.inventory import FoundCopy


def _values(source: str) -> dict[str, list[object]]:
    """The constants and minus signs given to each name: `[1, 2]` and `np.array([1.0, 2])` are the same."""
    return {
        name: [
            node.value if isinstance(node, ast.Constant) else "-"
            for node in _in_reading_order(statement)
            if isinstance(node, ast.Constant | ast.USub)
        ]
        for statement in reversed(statements(source))
        for name in defined_names(statement)
    }


def _in_reading_order(node: ast.AST) -> list[ast.AST]:
    return [node, *(each for child in ast.iter_child_nodes(node) for each in _in_reading_order(child))]


def holds_other_data(seen: str, known: str) -> bool:
    """Comments, added lines and deleted ones change no number."""
    if seen == known:
        return False
    if not statements(seen):
        return not all(squeezed(line) in squeezed(seen) for line in known.splitlines()) and bool(
            re.search(r"(?m)^[^#\n]*\d", seen)
        )
    theirs = _values(seen)
    return any(theirs.get(name, values) != values for name, values in _values(known).items())


def only_lost_names(earlier: str, now: str) -> bool:
    """Whether the data cell is the earlier one, less some statements. What is left has the same values."""
    kept = [ast.dump(statement) for statement in statements(now)]
    return bool(kept) and [ast.dump(statement) for statement in statements(earlier)][: len(kept)] == kept


def retypes_data(code: str, known: str) -> bool:
    """Whether a statement only gives some of the data their own values again."""
    theirs, ours = _values(code), _values(known)
    return bool(theirs) and all(values and ours.get(name) == values for name, values in theirs.items())


def shows_other_data(copy: FoundCopy, graded: list[NotebookJson], notebook: Notebook) -> bool:
    """Whether a table that was saved in the copy has other numbers than the same table now."""

    def numbers(outputs: list[dict[str, object]]) -> list[str]:
        shown = (
            data.get("text/markdown") for output in outputs if isinstance(data := output.get("data"), dict)
        )
        text = "".join(
            part for each in shown if isinstance(each, str | list) for part in each if isinstance(part, str)
        )
        return re.findall(r"\d+", text)

    tables = {
        cell.id
        for cell in notebook.every(Provided)
        if only_displays(cell.source) and cell.source.startswith("tutor.table(")
    }
    now = {cell["id"]: numbers(cell.get("outputs", [])) for cell in graded if cell["id"] in tables}
    sources = {cell.id: squeezed(cell.released) for cell in notebook.cells}
    saved = (
        (now[cell.label], numbers(cell.outputs))
        for cell in copy.cells
        if now.get(cell.label) and squeezed(cell.source) == sources[cell.label]
    )
    return any(then and then != fresh for fresh, then in saved)
