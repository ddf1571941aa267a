"""The value of one answer line: Python's if it has the right form, or else what the line means on paper."""

import ast
import functools
import re
import warnings
from typing import TYPE_CHECKING, Any

from regression_language import N_, phrases

from ..values import Doubt, Refused, decode, encode
from ..variables import read_names
from .arithmetic import FUNCTIONS, bounded_power, is_no_answer, lacking
from .commas import has_thousands_comma
from .rewriting import HOOK
from .sentences import gives_up
from .statements import parsed
from .tokens import bare, has_decimal_comma, tokenize

if TYPE_CHECKING:
    from ..forms import Form

CARET_NOTE = N_("Here, ^ is read as a power; in Python, a power is written **.")
# What Python raises on `sqrt(2)`, `2(4 + 1)`, `y - (1,5)`, `[1, 2].sum()` and `1/0,5`.
_PAPER_ERRORS = (NameError, TypeError, ValueError, AttributeError, ZeroDivisionError)
_WRAPPERS = ("array", "asarray", "Series", "list", "sqrt", "abs")  # Calling them twice does no harm.
_SIGN_OF_A_ROW = re.compile(r"\+ ?-|- ?\+|\d [-+]\d")  # `a +- 0,3` and `[1,5 -2]` are pairs in Python too.


class _BoundedPowers(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow):
            return node
        function = ast.Attribute(ast.Name(HOOK, ast.Load()), bounded_power.__name__, ast.Load())
        return ast.Call(function, [node.left, node.right], [])


def _joiners(expression: ast.expr) -> set[type[ast.AST]]:
    """The `or`, `and` and `not` that are English. Python would make 2 of `2 or 3`."""
    values = expression.elts if isinstance(expression, ast.Tuple | ast.List | ast.Set) else [expression]
    joined = (value for value in values if isinstance(value, ast.BoolOp | ast.UnaryOp))
    return {ast.Or, ast.And, ast.Not} & {
        type(value.op)
        for value in joined
        if not any(isinstance(node, ast.Compare) for node in ast.walk(value))
    }


@functools.lru_cache
def says_nothing(text: str) -> bool:
    return not bare(text).strip(".…?; ") or gives_up(bare(text))


class TypedLine:
    def __init__(self, form: "Form", text: str, namespace: dict[str, Any]) -> None:
        self.form, self.text, self.namespace = form, text, namespace
        self.tokens = tokenize(text)

    def _expression(self) -> ast.expr | None:
        tokens, code = self.tokens, self.text
        if tokens[0].text == "≈" and [token.kind for token in tokens[1:3]].count("number"):  # ~5 is not −6.
            return None
        if tokens[-1].text == ";":
            code = code[: tokens[-1].start]
        for token in reversed(tokens):
            if token.text == "^":
                code = f"{code[: token.start]}**{code[token.end :]}"
        module = parsed(f"_ = {code}")
        if not isinstance(module, ast.Module) or len(module.body) != 1:
            return None
        (statement,) = module.body
        return statement.value if isinstance(statement, ast.Assign) and len(statement.targets) == 1 else None

    def _run(self, expression: ast.expr) -> Any:
        for name in read_names(expression):
            if is_no_answer(self.namespace.get(name)):
                raise lacking(name)
        tree = ast.Expression(expression)
        if any(token.text in ("^", "**") for token in self.tokens):
            tree = ast.fix_missing_locations(_BoundedPowers().visit(tree))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SyntaxWarning)
            code = compile(tree, "<answer>", "eval")
        return eval(code, self.namespace)

    def _may_mean_more(self, expression: ast.expr, value: Any) -> bool:
        """Whether a value that Python gave may be a misreading. Other code is left alone, and runs once."""
        if isinstance(value, str) and isinstance(expression, ast.Constant):
            return self.form.converts_text
        has_comma = any(
            has(self.tokens, place)
            for has in (has_decimal_comma, has_thousands_comma)
            for place in range(len(self.tokens))
        )
        may_be_by_chance = has_comma and self.form.is_list and _SIGN_OF_A_ROW.search(self.text)
        if not may_be_by_chance and self.form.read(decode(encode(value))).state != "unreadable":
            return False
        if isinstance(expression, ast.List) and not self.form.is_list:
            return False
        if isinstance(value, tuple) and not isinstance(expression, ast.Call):
            return has_comma or len(self.tokens) == 3
        called = [node.func for node in ast.walk(expression) if isinstance(node, ast.Call)]
        return all(getattr(function, "attr", getattr(function, "id", "")) in _WRAPPERS for function in called)

    def _refuse_split_number(self) -> None:
        """Outside an answer line, `total = 12,5` is Python for two numbers."""
        for name in (token.text for token in self.tokens if token.kind == "name"):
            value = self.namespace.get(name)
            if type(value) is tuple and [type(each) for each in value] == [int, int] and value[1] >= 0:
                line = f"{name} = {value[0]}.{value[1]}"
                raise Doubt(
                    phrases.gettext(
                        "{name} is not an answer line, and Python reads two numbers there because of the "
                        "comma: write {line} with a point, or with no comma between thousands",
                        name=name,
                        line=line,
                    )
                )

    def _on_paper(self) -> tuple[Any, str]:
        try:
            return self.form.read_line(self.text, self.namespace)
        except Refused:
            self._refuse_split_number()
            raise

    def read(self) -> tuple[Any, str]:
        """The value and a note on its reading. Raises `Refused`, or Python's own error."""
        if says_nothing(self.text):
            return ..., ""
        expression = self._expression()
        joiners = _joiners(expression) if expression else set()
        has_both_signs = {token.text for token in self.tokens[:2]} == {"+", "-"}  # `+- 2` is ±2, and not −2.
        if ast.Or in joiners or (has_both_signs and not self.form.is_list):
            raise Doubt(phrases.gettext("the line gives several answers"))
        if expression is None or joiners:
            return self._on_paper()
        try:
            value = self._run(expression)
        except _PAPER_ERRORS as error:
            try:
                return self.form.read_line(self.text, self.namespace)
            except Refused as refusal:
                is_ours = isinstance(error, NameError) and error.name in (
                    *FUNCTIONS,
                    *self.form.blank().options,
                )
                if is_ours or isinstance(error, ZeroDivisionError) or not isinstance(refusal, Doubt):
                    raise refusal from None
            self._refuse_split_number()
            raise
        if self._may_mean_more(expression, value):
            try:
                return self.form.read_line(self.text, self.namespace)
            except Refused:  # Unless a comma is to blame, the form says what is wrong with Python's value.
                self._refuse_split_number()
        return value, phrases.gettext(CARET_NOTE) if any(token.text == "^" for token in self.tokens) else ""
