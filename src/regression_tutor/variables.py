"""Which of a notebook's variables some Python code sets, and which it reads."""

import ast
from collections.abc import Iterable, Iterator

_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def bound_names(node: ast.AST) -> Iterator[str]:
    """Those that it sets, in any way: by `=`, `def`, an import or a loop."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, _OWN_SCOPE):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.BinOp):  # A long sum is deep, and sets nothing.
                yield from bound_names(child)


def defined_names(statement: ast.stmt) -> list[str]:
    """Those that can be data or answers: a loop's and an import's are not."""
    is_definition = isinstance(statement, ast.Assign | ast.FunctionDef | ast.ClassDef)
    return list(bound_names(statement)) if is_definition else []


def read_names(node: ast.AST) -> list[str]:
    """Those that a statement reads. A function or a loop reads its own variables, and not the notebook's."""
    nodes = list(ast.walk(node))
    own = {each.arg for each in nodes if isinstance(each, ast.arg)}
    scopes: list[ast.AST] = [each.target for each in nodes if isinstance(each, ast.For | ast.comprehension)]
    scopes += (each.target for each in nodes if isinstance(each, ast.NamedExpr))
    scopes += node.body if isinstance(node, ast.FunctionDef) else []
    own.update(name for scope in scopes for name in bound_names(scope))
    read = [each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)]
    updated = (each.target for each in nodes if isinstance(each, ast.AugAssign))
    read = [name for name in read if name not in own]
    return list(dict.fromkeys([*read, *(each.id for each in updated if isinstance(each, ast.Name))]))


def needed_names(statements: Iterable[ast.stmt]) -> set[str]:
    """Those that the statements read and that none of them has set before."""
    needed, known = set[str](), set[str]()
    for statement in statements:
        is_block = isinstance(statement, ast.For | ast.While | ast.If | ast.With | ast.Try)
        known.update(bound_names(statement) if is_block else ())
        needed |= set(read_names(statement)) - known
        known.update(bound_names(statement))
    return needed
