"""What a cell's code does with names. A student's may not be Python, so theirs is read line by line."""

import ast
import functools
import re
import symtable
from collections.abc import Iterable, Iterator

from regression_marking.cells import parse
from regression_tutor.variables import defined_names

_ASSIGNED = re.compile(
    r"^(?:(?:def|class)[ \t]+(\w+)|[ \t]{0,3}(\w[\w, \t]{0,200})[-+*/]?[=≈](?!=))", re.MULTILINE
)
# A loop or a condition, whose names are the notebook's, unlike a function's.
_BLOCK = re.compile(r"^(?:for|while|if|elif|else|with|try|except)\b.*(?:\n(?![^ \t\n]).*)*", re.MULTILINE)


def statements(source: str) -> list[ast.stmt]:
    """None if the cell is not Python."""
    try:
        return parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _globals_in(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced())
    for inner in scope.get_children():
        yield from _globals_in(inner)


def globals_read(code: Iterable[ast.stmt]) -> set[str]:
    """By the compiler's own rules, so that none is missed. The code must be known to compile."""
    scopes = (symtable.symtable(ast.unparse(statement), "<cell>", "exec") for statement in code)
    return {name for scope in scopes for name in _globals_in(scope)}


@functools.lru_cache(maxsize=1024)
def names_bound_in(source: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for statement in statements(source) for name in defined_names(statement)))


@functools.lru_cache(maxsize=4096)
def assigned(source: str) -> frozenset[str]:
    """The names that a student's cell seems to give a value to."""
    flat = _BLOCK.sub(lambda block: re.sub(r"\n[ \t]+", "\n", block[0]), source)
    return frozenset(name.strip() for match in _ASSIGNED.findall(flat) for name in "".join(match).split(","))


def imported_modules(source: str) -> set[str]:
    modules: set[str] = set()
    for node in (node for statement in statements(source) for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules.add(node.module)
    return modules


@functools.lru_cache(maxsize=1024)
def only_displays(source: str) -> bool:
    """A cell of the tutor's tables and figures, which the student's process has no use for."""
    lines = statements(source) if "tutor" in source else []
    return bool(lines) and all(
        isinstance(line, ast.Expr) and ast.unparse(line).startswith("tutor.") and "tutor.expect" not in source
        for line in lines
    )
