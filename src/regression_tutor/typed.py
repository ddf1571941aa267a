"""Makes IPython read answer lines as students type them, and go on after a faulty statement."""

import ast
import contextlib
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from regression_language import N_, phrases, students

from .forms import Form
from .identifier import identifier_in, with_quotes
from .reader.arithmetic import as_array, bounded_power
from .reader.line import TypedLine
from .reader.rewriting import HOOK, Rewriter
from .values import CARET_IS_NO_POWER, LOST_NAMES, Doubt, Refused, Unreadable, failure
from .variables import bound_names

_SHOWS_DATA = ("tutor.figures.", "tutor.table", "tutor.show", "explore.")
_DATA_CHANGED = N_(
    "This cannot be shown: one of the question's variables has probably been given "
    "another value. Run the data cell again, then this one."
)


def _hook_call(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load()), list(arguments), [])


def _on_line(reason: object, line: int) -> str:
    return phrases.gettext("{reason} (line {line} of the cell)", reason=reason, line=line)


def _within(context: ast.Call, statement: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.With([ast.withitem(context)], [statement]), statement)


def _calls(statement: ast.stmt, prefix: str) -> bool:
    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)):
        return False
    function = statement.value.func
    return isinstance(function, ast.Attribute) and ast.unparse(function).startswith(prefix)


class _ListsAsArrays(ast.NodeTransformer):
    """The course's figures expect arrays, but a student may have typed the data again as lists."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return _hook_call("as_array", node) if isinstance(node.ctx, ast.Load) else node


class AnswerLines:
    """Both a text and a syntax-tree transformer. Rewritten code finds it under the name `HOOK`."""

    as_array, bounded_power = staticmethod(as_array), staticmethod(bounded_power)

    def __init__(self, forms: Mapping[str, Form], shell: Any, has_a_reader: Callable[[], bool]) -> None:
        self.forms, self.shell, self.namespace = forms, shell, shell.user_ns
        self._notes: dict[str, tuple[Any, str]] = {}
        self._rewriter, self._has_a_reader = Rewriter(forms, self.namespace), has_a_reader
        self.cells: list[str] = []  # Those that were run and speak of an answer, the latest last.

    def install(self) -> None:
        # Among the clean-up steps, it sees a line before IPython takes `74 %` or `oui ?` for its own syntax.
        for transformers in (self.shell.input_transformers_cleanup, self.shell.ast_transformers):
            transformers[:] = [*(old for old in transformers if not isinstance(old, AnswerLines)), self]

    def note(self, name: str) -> str:
        """How the line was read that gave this answer its present value."""
        value, note = self._notes.get(name, (None, ""))
        return note if value is self.namespace.get(name) else ""

    def __call__(self, lines: list[str]) -> list[str]:
        if all(line[:1] in "#\n" or identifier_in(line) is not None for line in lines):
            return list(map(with_quotes, lines))
        rewritten = self._rewriter.rewrite(lines)
        if rewritten is not lines:
            self.cells.append("".join(lines))
        return rewritten

    def visit(self, module: ast.AST) -> ast.AST:
        self.namespace[HOOK] = self
        if not isinstance(module, ast.Module):
            return module
        bound = [list(bound_names(statement)) for statement in module.body]
        holds_answers = any(name in self.forms for names in bound for name in names) or any(
            _calls(statement, f"{HOOK}.") for statement in module.body
        )
        for place, (statement, names) in enumerate(zip(list(module.body), bound, strict=True)):
            shows_data = any(_calls(statement, prefix) for prefix in _SHOWS_DATA)
            if _calls(statement, "tutor.figures."):
                _ListsAsArrays().visit(statement)
            # IPython shows the value of a last expression, and nothing comes after it to protect.
            shown = place == len(bound) - 1 and isinstance(statement, ast.Expr)
            if self._has_a_reader() and shows_data:
                module.body[place] = _within(_hook_call("showing"), statement)
            elif holds_answers and not shown and getattr(statement, "module", "") != "__future__":
                caret = isinstance(statement, ast.FunctionDef) and any(
                    isinstance(node, ast.BitXor) for node in ast.walk(statement)
                )
                guard = _hook_call("guard", ast.Constant(" ".join(names)), ast.Constant(caret))
                module.body[place] = _within(guard, statement)
        return module

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        """After `x = 3`, a figure of the data must not stop *Run All*."""
        try:
            yield
        except Exception as error:
            print(f"{students.gettext(_DATA_CHANGED)} ({type(error).__name__})")

    @contextlib.contextmanager
    def guard(self, bound: str, has_caret: bool) -> Iterator[None]:
        """Shows a statement's error, and lets the cell go on."""
        try:
            yield
        except Exception as error:
            cause = failure(error, self.namespace)
            for name in bound.split():
                if name in self.forms:
                    self.namespace[name] = Unreadable(cause.reason, not isinstance(error, ArithmeticError))
                elif cause.doubtful:
                    self.namespace.setdefault(LOST_NAMES, {})[name] = cause
            if sys.platform == "emscripten":  # In JupyterLite, a traceback stops *Run All*.
                print("".join(traceback.format_exception_only(error)), end="", file=sys.stderr)
            else:
                self.shell.showtraceback(exception_only=True)
        else:
            if has_caret:
                name = bound.split()[0]
                self._notes[name] = (
                    self.namespace[name],
                    phrases.gettext("Careful: {warning}.", warning=phrases.gettext(CARET_IS_NO_POWER)),
                )

    def read(self, name: str, text: str, line: int) -> Any:
        try:
            value, note = TypedLine(self.forms[name], text, self.namespace).read()
        except Refused as refusal:
            return Unreadable(_on_line(refusal, line), isinstance(refusal, Doubt))
        self._notes[name] = value, note
        return value

    def equation(self, name: str, text: str, variables: Mapping[str, Any]) -> Any:
        return TypedLine(self.forms[name], text, {**self.namespace, **variables}).read()[0]

    def compared(self, line: int) -> Unreadable:
        return Unreadable(
            _on_line(phrases.gettext("== compares two values: write a single = sign"), line), True
        )

    def faulty(self, names: list[str], code: str, line: int) -> None:
        """Stands for a statement that is not Python, and raises its error."""
        error = SyntaxError("invalid syntax", ("<cell>", line, 1, code))
        try:
            compile("\n" * (line - 1) + code, "<cell>", "exec")
        except SyntaxError as found:
            error = found
        except (ValueError, RecursionError, MemoryError):
            pass
        reason = phrases.gettext(
            "Python does not understand line {line} of the cell (syntax error)", line=error.lineno or line
        )
        self.namespace.update(dict.fromkeys(names, Unreadable(reason, True)))
        raise error
