"""Which files a source notebook's code takes in, and which it makes: those hold results."""

import ast
import contextlib
import re
from pathlib import PurePosixPath

_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%time |[%!].*)")
_WRITERS = re.compile(r"(im)?save\w*|to_(csv|excel|json|parquet|pickle)|write_(text|bytes)|tofile|dump")
_READERS = re.compile(r"(im)?read\w*|load\w*|\w*from(txt|file)|open|Image|SVG")


class FileTraffic(ast.NodeVisitor):
    """Follows one notebook's calls in the order in which they would run."""

    def __init__(self) -> None:
        self.inputs: set[str] = set()  # read before anything writes them
        self.written: set[str] = set()
        self._strings: dict[str, str] = {}  # by variable
        self._uncalled: dict[str, ast.FunctionDef] = {}
        self._is_test = False

    def follow(self, source: str, is_test: bool) -> None:
        """What a test reads is no input: it is there to look at what was written."""
        self._is_test = is_test
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):  # The build names the cell.
            self.visit(ast.parse(_MAGIC.sub(r"\1pass;", source)))

    def finish(self) -> None:
        self._is_test = False
        while self._uncalled:
            self._enter(next(iter(self._uncalled)))

    def _enter(self, function: str) -> None:
        was_test, self._is_test = self._is_test, False
        self.generic_visit(self._uncalled.pop(function))
        self._is_test = was_test

    def _string(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name(variable):
                return self._strings.get(variable, "")
            case ast.Call(ast.Name("Path") | ast.Attribute(attr="Path" | "join"), parts):
                return self._joined(parts)
            case ast.BinOp(folder, ast.Div(), name):
                return self._joined([folder, name])
        return ""

    def _joined(self, nodes: list[ast.expr]) -> str:
        parts = [self._string(node) for node in nodes]
        return "/".join(parts) if all(parts) else ""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        if self._is_test or node.name in self._uncalled:
            self.generic_visit(node)
        else:
            self._uncalled[node.name] = node

    def visit_Assign(self, node: ast.Assign) -> None:
        self.generic_visit(node)
        for target in node.targets:
            if isinstance(target, ast.Name):
                self._strings[target.id] = self._string(node.value)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        function, operands = "", [*node.args, *(keyword.value for keyword in node.keywords)]
        if isinstance(node.func, ast.Attribute):
            function, operands = node.func.attr, [node.func.value, *operands]
        elif isinstance(node.func, ast.Name):
            function = node.func.id
        if function in self._uncalled:
            self._enter(function)
        if not (strings := list(filter(None, map(self._string, operands)))):
            return
        name = PurePosixPath(strings[0]).as_posix()
        empties = function == "open" and any(re.fullmatch(r"[wx][bt+]*", mode) for mode in strings[1:])
        if empties or _WRITERS.fullmatch(function):
            self.written.add(name)
        elif _READERS.fullmatch(function) and name not in self.written and not self._is_test:
            self.inputs.add(name)
