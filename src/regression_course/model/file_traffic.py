"""Which files a source notebook's code takes in, and which it makes: those hold results."""

import ast
import contextlib
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%time |[%!].*)")
_WRITERS = re.compile(r"(im)?save\w*|to_(csv|excel|json|parquet|pickle)|write_(text|bytes)|tofile|dump")
_READERS = re.compile(r"(im)?read\w*|load\w*|\w*from(txt|file)|open|Image|SVG")


def _parsed(code: str) -> ast.Module:
    try:
        return ast.parse(_MAGIC.sub(r"\1pass;", code))
    except (SyntaxError, ValueError, RecursionError):  # The build names the cell.
        return ast.Module([], [])


class FileTraffic(ast.NodeVisitor):
    """Follows one notebook's calls in the order in which they would run."""

    def __init__(self, modules: Iterable[str]) -> None:
        """`modules` is the code of those beside the notebook, whose functions it may call."""
        self.inputs: set[str] = set()  # read before anything writes them
        self.written: set[str] = set()
        self._strings: dict[str, str] = {}  # by variable
        self._functions = {
            node.name: node
            for code in modules
            for node in _parsed(code).body
            if isinstance(node, ast.FunctionDef)
        }
        self._uncalled: list[ast.FunctionDef] = []  # the notebook's own
        self._calls: list[tuple[ast.FunctionDef, dict[str, str]]] = []  # Each is followed once.
        self._is_test = False

    def follow(self, source: str, is_test: bool) -> None:
        """What a test reads is no input: it is there to look at what was written."""
        self._is_test = is_test
        with contextlib.suppress(RecursionError):
            self.visit(_parsed(source))

    def finish(self) -> None:
        self._is_test = False
        with contextlib.suppress(RecursionError):
            while self._uncalled:
                self._enter(self._uncalled[0], [], [])

    def _enter(self, function: ast.FunctionDef, values: list[ast.expr], keywords: list[ast.keyword]) -> None:
        """Its parameters stand for the names of the files that it is given."""
        parameters = [parameter.arg for parameter in function.args.args if parameter.arg != "self"]
        given = dict(zip(reversed(parameters), reversed(function.args.defaults), strict=False))
        given |= zip(parameters, values, strict=False)
        given |= {keyword.arg: keyword.value for keyword in keywords if keyword.arg}
        strings = {parameter: self._string(value) for parameter, value in given.items()}
        self._uncalled = [other for other in self._uncalled if other is not function]
        if (function, strings) not in self._calls:
            self._calls.append((function, strings))
            outside = self._strings, self._is_test
            self._strings, self._is_test = self._strings | strings, False
            self.generic_visit(function)
            self._strings, self._is_test = outside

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
        if self._is_test:
            self.generic_visit(node)
        else:
            self._functions[node.name] = node
            self._uncalled.append(node)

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
        if function in self._functions:
            self._enter(self._functions[function], node.args, node.keywords)
        if not (strings := list(filter(None, map(self._string, operands)))):
            return
        name = PurePosixPath(strings[0]).as_posix()
        empties = function == "open" and any(re.fullmatch(r"[wx][bt+]*", mode) for mode in strings[1:])
        if empties or _WRITERS.fullmatch(function):
            self.written.add(name)
        elif _READERS.fullmatch(function) and name not in self.written and not self._is_test:
            self.inputs.add(name)
