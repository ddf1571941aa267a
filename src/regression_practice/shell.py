"""Follows the student through IPython: which answers a cell is about, and the names that they reused."""

import ast
import inspect
import re
from collections.abc import Callable, Mapping

from IPython.core.interactiveshell import InteractiveShell

from regression_language import students
from regression_tutor.keeping import copied
from regression_tutor.reader.statements import parsed
from regression_tutor.variables import bound_names

from .exercise import Exercise

_HOOK = "_entrainement"
_ANSWER_LINE = re.compile(r"(?:^|;) *(?:def +(\w+)|for +([\w, ()]+) in\b|(\w[\w, ]*)[=≈])", re.MULTILINE)
_FUNCTION_BODY = re.compile(r"^(def .*)(?:\n(?:[ \t#].*)?$)+", re.MULTILINE)
# The course's cells that the key does not hold as they are released.
_START = re.compile(r"\b(entrainement|practice)\.start\(")
_PRACTICE_CELL = re.compile(
    r"\b(entrainement|practice)\.(start|current_data)\(|regression_practice import explore"
)
_DRAWS = re.compile(r"tutor\.(figures|table|show)|with_sliders\(|@Drawing|explore\.")


def _is_folded(cell: str) -> bool:
    """By the first words of its title, since it may have been edited."""
    title = students.gettext("Provided cell: run it.")
    return cell.startswith(f"# {title.partition(':')[0].rstrip()}")


def _accepts(function: object, arguments: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*arguments)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return False
    return True


class Companion(ast.NodeTransformer):
    """After `for indice in range(3)`, the student keeps their variable and `indice()` still gives a hint."""

    def __init__(
        self, shell: InteractiveShell, exercise: Exercise, commands: Mapping[str, Callable[..., None]]
    ) -> None:
        self.shell, self.exercise, self.commands = shell, exercise, commands
        self.provided = {cell["source"].strip() for cell in exercise.key["cells"]}
        self.reused: set[str] = set()  # The words of the student's cells.
        self.set_aside: dict[str, object] = {}  # Their variables, while a figure has the course's.

    def install(self) -> None:
        for old in [each for each in self.shell.ast_transformers if isinstance(each, Companion)]:
            self.shell.ast_transformers.remove(old)
            self.shell.events.unregister("pre_run_cell", old.before_cell)
            self.shell.events.unregister("post_run_cell", old.after_cell)
        self.shell.ast_transformers.append(self)
        self.shell.events.register("pre_run_cell", self.before_cell)
        self.shell.events.register("post_run_cell", self.after_cell)

    def _is_provided(self, cell: str) -> bool:
        return _is_folded(cell) or cell.strip() in self.provided or bool(_PRACTICE_CELL.search(cell))

    def before_cell(self, info: object) -> None:
        if self not in self.shell.ast_transformers:  # Another notebook's toolbox has taken over the kernel.
            return
        cell, names, given = getattr(info, "raw_cell", ""), self.shell.user_ns, self.exercise.given
        if not self._is_provided(cell):
            self.reused.update(re.findall(r"\w+", cell))
            targets = " ".join(map("".join, _ANSWER_LINE.findall(_FUNCTION_BODY.sub(r"\1", cell))))
            self.exercise.enter(set(re.findall(r"\w+", targets)), set(re.findall(r"(\w+) *= *\.\.\.", cell)))
        elif (_is_folded(cell) or _DRAWS.search(cell)) and not _START.search(cell):
            self.set_aside = {name: names[name] for name in self.reused & given.keys() & names.keys()}
            names.update({name: copied(given[name]) for name in self.set_aside})

    def after_cell(self, result: object) -> None:
        cell, names = getattr(getattr(result, "info", None), "raw_cell", ""), self.shell.user_ns
        module = parsed(cell) if self._is_provided(cell) else None
        bound = set(bound_names(module)) & names.keys() - self.exercise.questions.keys() if module else set()
        self.exercise.given |= {name: copied(names[name]) for name in bound}
        self.reused -= bound
        names.update({name: value for name, value in self.set_aside.items() if name not in bound})
        self.set_aside = {}

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            return node  # Names may be local there.
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            name = getattr(call.func, "id", "")
            if name in self.commands and not call.keywords:
                self.shell.user_ns[_HOOK] = self
                hook = ast.Attribute(ast.Name(_HOOK, ast.Load()), "call", ast.Load())
                node.value = ast.copy_location(ast.Call(hook, [ast.Constant(name), *call.args], []), call)
            return node
        return self.generic_visit(node)

    def call(self, name: str, *arguments: str) -> object:
        """A function of the student's own keeps the calls that suit it, unless they name an answer."""
        theirs = self.shell.user_ns.get(name)
        names_an_answer = any(isinstance(each, str) and each in self.exercise.questions for each in arguments)
        is_theirs = _accepts(theirs, arguments) and not names_an_answer
        function: Callable[..., object] = theirs if is_theirs and theirs else self.commands[name]
        return function(*arguments)
