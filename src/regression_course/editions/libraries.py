"""Which libraries a notebook needs. In a browser, Python has only those that a cell has imported."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator

from regression_tutor.variables import bound_names

from ..running.syntax import globals_read, imported_modules, statements
from .toolbox_start import PREFIX

# scikit-learn imports pandas by itself, and so does the tutor.
_NEEDS_PANDAS = re.compile(r"as_frame\s*=\s*True|transform\s*=\s*.pandas|\btutor\.Frame\(")
_ASKS = re.compile(r"\b(mark|expect)\(")


def top_modules(sources: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for source in sources for module in imported_modules(source)}


def imported_by(sources: Iterable[str]) -> set[str]:
    """Neither Python's own modules nor ours."""
    return {name for name in top_modules(sources) - sys.stdlib_module_names if not name.startswith(PREFIX)}


def implied_by(sources: Iterable[str]) -> set[str]:
    return {"pandas"} if any(map(_NEEDS_PANDAS.search, sources)) else set()


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _without_repeated_imports(cells: list[str]) -> Iterator[tuple[str, list[ast.stmt]]]:
    """An example may import NumPy again, and is no more needed for that."""
    seen: set[str] = set()
    for cell in cells:
        lines = [line for line in statements(cell) if not (_is_import(line) and ast.unparse(line) in seen)]
        seen.update(ast.unparse(line) for line in lines if _is_import(line))
        yield cell, lines


def needed_by_tests(cells: list[str]) -> list[str]:
    """The cells that ask or mark a question, and those whose variables they read. An example is neither."""
    needed: list[str] = []
    wanted: set[str] = set()
    for cell, lines in reversed(list(_without_repeated_imports(cells))):
        if _ASKS.search(cell) or any(wanted.intersection(bound_names(line)) for line in lines):
            needed.insert(0, cell)
            for line in reversed(lines):
                if _is_import(line) or isinstance(line, ast.Assign | ast.FunctionDef):
                    wanted.difference_update(bound_names(line))
                wanted |= globals_read([line])
    return needed
