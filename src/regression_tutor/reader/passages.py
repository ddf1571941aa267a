"""Cuts all that a cell holds into passages, so that the check and the grader can account for each."""

import ast
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..names import CHECKS
from ..variables import bound_names, read_names
from . import words
from .line import says_nothing
from .rewriting import Rewriter, spoilt_names
from .sentences import split_reason, words_in
from .statements import dedented, parsed
from .tokens import bare, tokenize

if TYPE_CHECKING:
    from ..forms import Form

WORDS_OF_A_REMARK = 3  # A shorter text in some code is an option, a label or a column's name.
_WAYS_TO_LOOK = {"print", "display", *CHECKS, "len", "type", "round", "head", "shape", "format", "str"}
_NO_VALUE = ("None", "True", "False", "np.nan")
_A_MAGIC = re.compile(r"\s*[%!?][^=]*(==.*)?", re.DOTALL)
_A_SIGN = re.compile(r"^--|^—|[=+*/^√×÷²_]|\w[(\[]|\w\.\w|\s-\s|\breturn\b")


@dataclass(frozen=True, eq=False)
class Passage:
    """A line that gives an answer, other code, a look at some variables, words, or a picture."""

    kind: Literal["answer", "code", "look", "prose", "picture"]
    text: str
    sets: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()

    @property
    def has_signs(self) -> bool:
        """Those of a calculation, or of code."""
        return bool(_A_SIGN.search(self.text))

    @property
    def describes_a_calculation(self) -> bool:
        """It may give a value that none of its digits shows."""
        said = words_in(self.text)
        has_digits = any(map(str.isdigit, self.text))
        operates = has_digits and any(map(words.ARITHMETIC.match, said)) and not self.is_idle
        return self.has_signs or operates or not words.NUMBER_WORDS.isdisjoint(said)

    @property
    def may_hold_a_number(self) -> bool:
        return self.describes_a_calculation or any(map(str.isdigit, self.text))

    @property
    def is_idle(self) -> bool:
        """Its words say nothing of any answer. Its digits may."""
        return not (self.has_signs or re.search(r"\d sur \d", self.text)) and words.IDLE.issuperset(
            words_in(self.text)
        )

    @property
    def is_python(self) -> bool:
        return parsed(self.text) is not None

    def says(self, fewest_words: int) -> bool:
        return len(words_in(self.text)) >= fewest_words and not self.is_idle


def _prose(texts: Iterable[str]) -> Iterator[Passage]:
    return (Passage("prose", text.strip()) for text in texts if re.search(r"[^\W_]|^[-_—]{2}", text))


def comments_in(code: str) -> list[str]:
    """They stand between tokens."""
    if "#" not in code:
        return []
    edges = [0, *(edge for token in tokenize(code) for edge in (token.start, token.end)), len(code)]
    gaps = (code[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [comment for gap in gaps for comment in re.findall("#.*", gap)]


def _texts(node: ast.AST) -> list[str]:
    nodes = list(ast.walk(node))
    specs = filter(None, (getattr(each, "format_spec", None) for each in nodes))
    formats = {part for spec in specs for part in ast.walk(spec)}
    constants = (each for each in nodes if isinstance(each, ast.Constant) and each not in formats)
    return [each.value for each in constants if isinstance(each.value, str)]


def _altered_names(node: ast.stmt) -> set[str]:
    """As by `row.append(2)` or `row[1] = 2`."""
    altered = set()
    for each in () if isinstance(node, ast.FunctionDef) else ast.walk(node):
        is_stored = isinstance(each, ast.Subscript | ast.Attribute) and isinstance(each.ctx, ast.Store)
        is_method = isinstance(each, ast.Attribute) and each.attr in (
            "append",
            "extend",
            "insert",
            "sort",
            "fit",
        )
        if (is_stored or is_method) and isinstance(owner := getattr(each, "value", None), ast.Name):
            altered.add(owner.id)
    return altered


def _only_looks(node: ast.AST) -> bool:
    """It shows variables and texts, and works nothing out."""
    match node:
        case ast.Name() | ast.Constant(str()):
            return True
        case ast.Attribute(owner, name):
            return name in _WAYS_TO_LOOK and _only_looks(owner)
        case ast.Call(ast.Name("round"), [value, *_]) | ast.FormattedValue(value):
            return _only_looks(value)
        case ast.Call(function, arguments, keywords):
            arguments = [*arguments, *(keyword.value for keyword in keywords)]
            name = getattr(function, "id", getattr(function, "attr", ""))
            return name in _WAYS_TO_LOOK and all(map(_only_looks, [function, *arguments]))
        case ast.Tuple(parts) | ast.JoinedStr(parts):
            return all(map(_only_looks, parts))
    return False


def _is_empty(function: ast.FunctionDef) -> bool:
    def is_nothing(line: ast.stmt) -> bool:
        value = getattr(line, "value", None) or ast.Constant(None)
        is_constant = isinstance(value, ast.Constant) and (
            value.value in (None, ...) or isinstance(line, ast.Expr) and isinstance(value.value, str)
        )
        return isinstance(line, ast.Pass | ast.Return | ast.Expr) and is_constant

    return all(map(is_nothing, function.body))


def _of_python(code: str, node: ast.stmt, forms: Mapping[str, "Form"]) -> Iterator[Passage]:
    if isinstance(node, ast.Import | ast.ImportFrom | ast.Pass):
        return
    texts, uses = _texts(node), frozenset(read_names(node))
    if isinstance(node, ast.Expr) and _only_looks(node.value):
        yield Passage("look", code, uses=uses - _WAYS_TO_LOOK)
        yield from _prose(text for text in texts if text not in forms)
        return
    if not (isinstance(node, ast.FunctionDef) and _is_empty(node)):
        sets = frozenset({*bound_names(node), *_altered_names(node)})
        yield Passage("answer" if sets & forms.keys() else "code", code, sets, uses)
    options = {option for form in forms.values() for option in form.blank().options}
    remarks = _prose(text for text in texts if text not in options)
    yield from (each for each in remarks if each.says(WORDS_OF_A_REMARK) or isinstance(node, ast.FunctionDef))


def _of_statement(code: str, rewriter: Rewriter) -> Iterator[Passage]:
    forms, module = rewriter.answers, parsed(code)
    body = module.body if isinstance(module, ast.Module) else []
    names = frozenset(token.text for token in tokenize(code) if token.kind == "name")
    if line := rewriter.answer_line(code):
        name, rest = line
        is_no_number = bare(rest) in _NO_VALUE or words.INFINITY.fullmatch(bare(rest))
        if says_nothing(rest) or (is_no_number and not forms[name].blank().options):
            return
        sets = frozenset({name, *(each for node in body for each in bound_names(node))})
        yield Passage("answer", code, sets, frozenset(each.text for each in tokenize(rest)) & names)
        yield from _prose([split_reason(bare(rest))[1]])
    elif body:
        for node in body:
            yield from _of_python(code, node, forms)
    elif not _A_MAGIC.fullmatch(code):
        sets = frozenset(filter(str.isidentifier, spoilt_names(code)))
        kind: Literal["answer", "code", "prose"] = (
            "answer" if sets & forms.keys() else "code" if sets else "prose"
        )
        yield Passage(kind, code, sets, names - sets)


def without_prompts(source: str, prompts: Iterable[str]) -> str:
    """Less the handout's comments. One that was cut down to a single option is the student's."""
    for prompt in sorted((each for each in prompts if each in source), key=len, reverse=True):
        source = re.sub(rf"(?m) *{re.escape(prompt)} *$", "", source).replace(prompt, "#")
    return source


def passages(source: str, forms: Mapping[str, "Form"]) -> list[Passage]:
    """Of a code cell. Blanks, imports and magics give none: they can hide no answer."""
    rewriter, lines = Rewriter(forms, {}), io.StringIO(source, newline="").readlines()
    found: list[Passage] = []
    done = 0
    for start, end, is_python in rewriter.statements(lines):
        code = dedented(lines[start:end])
        found += _prose(comments_in("".join(lines[done:end])))
        for piece in rewriter.pieces(code, is_python):
            found += _of_statement(piece.strip(), rewriter)
        done = end
    return [*found, *_prose(comments_in("".join(lines[done:])))]


def feeding(roots: Iterable[Passage], everything: Sequence[Passage]) -> set[Passage]:
    """The roots, and the statements whose results they use. It stops at the lines of other answers."""
    found, pending = set(roots), list(roots)
    places = {passage: place for place, passage in enumerate(everything)}
    own = {name for root in found for name in root.sets}
    while pending:
        user = pending.pop()
        above, below = everything[: places[user]], everything[places[user] + 1 :]
        for name in user.uses:
            # What is not set above may have been run first all the same.
            giver = next((each for each in (*reversed(above), *below) if name in each.sets), None)
            if giver and giver not in found and (giver.kind == "code" or name in own):
                found.add(giver)
                pending.append(giver)
    return found
