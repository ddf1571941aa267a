"""Data that stand only in the `parameters` cell. An edition that shows no code must still give them."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType

import numpy as np

from regression_language import phrases
from regression_tutor.text import french
from regression_tutor.variables import defined_names, needed_names

from ..model.cells import AnyCell, HandMarked, Provided, Task, TextCell
from ..running.syntax import statements
from .rehearsal import Rehearsal
from .statement_values import VALUE

MOST_BY_HAND = 30  # Of more values than that, a figure or a summary is all that a student can use.
DECIMALS = 10  # A datum is never rounded.


def names_read(code: str) -> set[str]:
    return needed_names(statements(code))


def names_in_values(text: str) -> set[str]:
    return set().union(*(names_read(expression.strip()) for expression in VALUE.findall(text)))


def shown_by(cell: AnyCell) -> set[str]:
    """The variables that its text or its outputs are made from."""
    if not isinstance(cell, Provided):
        return names_in_values("".join(cell.template))
    calls = (each for each in statements(cell.source) if isinstance(each, ast.Expr))
    return names_in_values(cell.source).union(*(names_read(ast.unparse(call)) for call in calls))


def _used_by(cell: AnyCell) -> set[str]:
    """By a question: in its solution, its test or its model answer, or by name in its text."""
    if isinstance(cell, Provided):
        return set()
    if cell.is_code:
        return names_read(cell.source)
    model = cell.model if isinstance(cell, HandMarked) else ""
    return names_in_values(model) | set(re.findall(r"`(\w+)`", cell.released))


def _with_their_inputs(names: Iterable[set[str]], run: Rehearsal) -> set[str]:
    found = set[str]().union(*names)
    provided = [line for cell in run.notebook.every(Provided) for line in statements(cell.source)]
    for line in reversed(provided):
        if found.intersection(defined_names(line)):
            found |= needed_names([line])
    return found


def _rows(value: object) -> list[list[str]]:
    """Empty unless it is a number, a word, a row or a matrix."""
    if hasattr(value, "columns"):  # A data frame needs its headings.
        return []
    try:
        rows = np.atleast_2d(np.array(value, dtype=object))
    except ValueError:  # Such as matrices of several shapes.
        return []
    if rows.ndim > 2 or not all(isinstance(each, str | int | float | np.number) for each in rows.flat):
        return []
    return [[french(each, DECIMALS) for each in row] for row in rows]


def _texts(cells: Sequence[AnyCell], run: Rehearsal) -> Iterator[str]:
    for cell in cells:
        if isinstance(cell, TextCell | Task):
            yield cell.released
        for output in run.shown(cell) if isinstance(cell, Provided) else ():
            data = output.get("data", {})
            yield output.get("text") or data.get("text/markdown") or data.get("text/plain", "")


def _numbers(text: str) -> set[float]:
    """Without their signs, which a formula may write apart."""
    written = re.findall(r"\d+(?:[.,]\d+)?", text.replace("{,}", ","))
    return {round(float(each.replace(",", ".")), 2) for each in written}


def _can_be_read(value: object, text: str) -> bool:
    """`<<len(y)>>` is made from `y`, and so is a figure, but neither gives its values."""
    entries = [entry for row in _rows(value) for entry in row]
    return len(entries) > MOST_BY_HAND or _numbers(" ".join(entries)) <= _numbers(text)


def _written(name: str, value: object) -> str:
    if rows := _rows(value):
        return f"`{name}` = " + "  \n".join(phrases.worded(phrases.COMMA).join(row) for row in rows)
    return f"`{name}` =\n\n```\n{value.to_string() if hasattr(value, 'to_string') else value}\n```"


def as_markdown(run: Rehearsal, cells: Sequence[AnyCell]) -> str:
    """Those that the questions need and that nothing shows. `cells` are all that the edition keeps."""
    values = run.data.items()
    data = {name: value for name, value in values if not (callable(value) or isinstance(value, ModuleType))}
    if not data:  # An ordinary notebook keeps its values in the student's process.
        cell = run.notebook.data_cell
        return f"```\n{cell.source}\n```" if cell and not run.notebook.guided else ""
    shown = _with_their_inputs(map(shown_by, cells), run)
    needed = _with_their_inputs(map(_used_by, cells), run)
    if not (shown | needed) & data.keys():  # A written question may use them without naming any.
        needed = set(data)
    text = "\n".join(_texts(cells, run))
    return "\n\n".join(
        _written(name, value)
        for name, value in data.items()
        if name in needed and not (name in shown and _can_be_read(value, text))
    )
