"""An exercise often ends with a function, tried on cases of its own. Other data change nothing there."""

import ast
from collections.abc import Iterator, Sequence

from regression_tutor.variables import bound_names

from ..model.cells import AnswerCell, AnyCell, TestCell
from ..running.runner import Run
from ..running.syntax import globals_read, only_displays, statements


def _code(cells: Sequence[AnyCell]) -> list[ast.stmt]:
    return [statement for cell in cells if cell.is_code for statement in statements(cell.source)]


def _names_set(code: Sequence[ast.stmt]) -> set[str]:
    return {name for statement in code for name in bound_names(statement)}


def _objects_changed(statement: ast.stmt) -> Iterator[str]:
    """As in `slips[message] = y`, or in `cases.append(y)`."""
    for node in ast.walk(statement):
        is_stored_in = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        target = node if is_stored_in else node.value if isinstance(node, ast.Expr) else None
        while isinstance(target, ast.Call | ast.Subscript | ast.Attribute):
            target = target.func if isinstance(target, ast.Call) else target.value
        if isinstance(target, ast.Name):
            yield target.id


def _varying_names(cells: Sequence[AnyCell]) -> set[str]:
    """All that these cells set, but for imports and for what the tests make without data or answers."""
    code = [each for each in _code(cells) if not isinstance(each, ast.Import | ast.ImportFrom)]
    own = _names_set(code)
    varying = own & _names_set(_code([cell for cell in cells if not isinstance(cell, TestCell)]))
    flows = [(globals_read([each]), own & {*bound_names(each), *_objects_changed(each)}) for each in code]
    while reached := {name for read, changed in flows if read & varying for name in changed} - varying:
        varying |= reached
    return varying


def _stands_alone(ending: Sequence[AnyCell], others: Sequence[AnyCell], sheet: Run) -> bool:
    results = (sheet.results[cell.id] for cell in ending if cell.id in sheet.results)
    questions = [answer.question for result in results for answer in result.answers]
    if any(not each.kind.needs_cases or each.follows or each.from_rounded for each in questions):
        return False
    if any("<<" in cell.source or cell is sheet.notebook.data_cell for cell in ending):
        return False
    needed = globals_read(_code(ending)) | {name for cell in ending for name in cell.names}
    missed = (_names_set(_code(ending)) - _names_set(_code(others))) & globals_read(_code(others))
    return not missed and needed.isdisjoint(_varying_names(others))


def last_cells(sheet: Run) -> list[AnyCell]:
    """The cells from the first answer on that owes nothing to the data. Tables and figures are left out."""
    cells = sheet.notebook.cells
    for start in (rank for rank, cell in enumerate(cells) if isinstance(cell, AnswerCell)):
        ending = [cell for cell in cells[start:] if not (cell.is_code and only_displays(cell.source))]
        ids = {cell.id for cell in ending}
        if _stands_alone(ending, [cell for cell in cells if cell.id not in ids], sheet):
            return [cell for cell in ending if cell.is_code]
    return []
