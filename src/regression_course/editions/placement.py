"""Where each test runs: in the trusted process if it needs what only that has, else beside the student."""

from regression_tutor.names import names_checked
from regression_tutor.variables import bound_names, needed_names

from ..model.cells import TestCell
from ..model.notebook import Notebook
from ..model.packages import imports_ours
from ..running.syntax import statements


def _bound(source: str) -> set[str]:
    return {name for statement in statements(source) for name in bound_names(statement)}


def _read(source: str) -> set[str]:
    return needed_names(statements(source))


def _uses_ours(source: str) -> bool:
    return imports_ours(source) or bool(
        _read(source) & {"verifier", "tutor", "ref", "mark"} or names_checked(source)
    )


def place_tests(notebook: Notebook) -> None:
    """Tests that share a name of their own must share a process."""
    tests = notebook.every(TestCell)
    others = [cell for cell in notebook.cells if cell.is_code and not isinstance(cell, TestCell)]
    known_anyway = {name for cell in others for name in _bound(cell.source)}
    for test in tests:
        test.trusted = _uses_ours(test.source)
    if all(test.trusted for test in tests):
        return
    linked = [
        (earlier, later)
        for rank, earlier in enumerate(tests)
        for later in tests[rank + 1 :]
        if (_bound(earlier.source) - known_anyway) & _read(later.source)
    ]
    while mixed := [pair for pair in linked if pair[0].trusted != pair[1].trusted]:
        for earlier, later in mixed:
            earlier.trusted = later.trusted = True
