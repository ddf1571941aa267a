"""Cuts a cell into statements, also when it is not Python, so that a faulty one costs only itself."""

import ast
import keyword
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..text import simplified
from .tokens import CLOSING, depths, tokenize
from .words import HEDGES

LONGEST_STATEMENT = 300  # Lines searched for the end of a bracket or a string, in a cell that has a fault.
MOST_ENDS_TRIED = 30

_MAGIC = re.compile(r"^([ \t]*)(?:[\w, ]+=[ \t]*)?(?:%+[A-Za-z]|![^=]|\?+\w|[\w.]+\?+\s*$).*", re.MULTILINE)
_CLAUSES = ("else", "elif", "except", "finally", *CLOSING)
_CONTINUING = ("=", "≈", "→", "+", "-", "*", "/", ";", ",")


class Statement(NamedTuple):
    start: int
    end: int
    is_python: bool


def parsed(code: str, mode: str = "exec") -> ast.AST | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # `2(4 + 1)` draws a SyntaxWarning.
            return ast.parse(code, mode=mode)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _body(code: str) -> list[ast.stmt] | None:
    module = parsed(code)
    if not isinstance(module, ast.Module):
        return None
    misplaced = any(isinstance(node, ast.Return | ast.Break | ast.Continue) for node in module.body)
    return None if misplaced else module.body


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def dedented(lines: Sequence[str]) -> str:
    """Without the stray spaces before the first line."""
    margin = lines[0][: _indent(lines[0])]
    return "".join(line.removeprefix(margin) for line in lines)


def _is_python(lines: Sequence[str]) -> bool:
    code = dedented(lines)
    if _body(code) is not None:
        return True
    masked, magics = _MAGIC.subn(r"\1pass", code)
    return magics > 0 and _body(masked) is not None


class _Faulty:
    """A cell that does not parse whole. Blank lines and comments belong to no statement."""

    def __init__(self, lines: Sequence[str], is_answer: Callable[[str], bool]) -> None:
        self.lines, self.is_answer = lines, is_answer
        self.tokens = [tokenize(line) for line in lines]

    def _following(self, start: int) -> list[int]:
        last = min(start + LONGEST_STATEMENT, len(self.lines))
        return [place for place in range(start + 1, last) if self.tokens[place]]

    def _depth(self, place: int) -> int:
        return [0, *depths(self.tokens[place])][-1]

    def _block_ends(self, start: int) -> Iterator[int]:
        """Before each line that is not part of an indented block."""
        following, end = self._following(start), start + 1
        margin = _indent(self.lines[start])
        body = _indent(self.lines[following[0]]) if following else 0
        for place in following:
            line = self.lines[place]
            outside = _indent(line) <= margin or (_indent(line) < body and self.is_answer(line))
            if outside and self.tokens[place][0].text not in _CLAUSES:
                yield end
            end = place + 1
        yield end

    def _python_end(self, start: int) -> int | None:
        opens_block = keyword.iskeyword(self.tokens[start][0].text)
        if not opens_block and _is_python(self.lines[start : start + 1]):
            return start + 1
        line = self.lines[start]
        goes_on = self._depth(start) > 0 or line.rstrip().endswith("\\") or '"""' in line or "'''" in line
        if not (goes_on or opens_block or line.rstrip().endswith(":") or line.lstrip().startswith("@")):
            return None
        ends = [end for end, _ in zip(self._block_ends(start), range(MOST_ENDS_TRIED), strict=False)]
        # Failing that, the statement may be whole, and the line after it have a stray space.
        ends += [
            start + 1,
            *(place + 1 for place in self._following(start)[:MOST_ENDS_TRIED] if not opens_block),
        ]
        if line.lstrip().startswith(("import ", "from ")):
            ends.insert(0, start + 1)
        return next((end for end in ends if _is_python(self.lines[start:end])), None)

    def _begins_statement(self, place: int) -> bool:
        first, *others = self.tokens[place]
        if self.is_answer(self.lines[place]) or _MAGIC.match(self.lines[place]):
            return True
        calls_or_assigns = bool(others) and others[0].text in ("=", "(", ".")
        return (
            first.kind == "name" and not first.spaced and (calls_or_assigns or keyword.iskeyword(first.text))
        )

    def _answer_end(self, start: int, end: int) -> int:
        """It goes on while a bracket is open, a sign ends a line or starts the next, or « ou » does."""
        depth = [0, *depths(tokenize("".join(self.lines[start:end])))][-1]
        for place in self._following(end - 1):
            last, first = self.tokens[end - 1][-1:], self.tokens[place][0]
            hanging = (
                any(token.text in _CONTINUING for token in last) or self.lines[end - 1].rstrip()[-1:] == "\\"
            )
            aligned = first.spaced and first.kind == "number"
            hedges = simplified(first.text) in HEDGES and not _is_python(self.lines[place : place + 1])
            if self._begins_statement(place) or not (
                depth > 0 or hanging or aligned or hedges or first.text in _CONTINUING
            ):
                break
            depth, end = depth + self._depth(place), place + 1
        return end

    def statements(self) -> Iterator[Statement]:
        start = 0
        while start < len(self.lines):
            if not self.tokens[start]:
                start += 1
                continue
            python_end = self._python_end(start)
            end = python_end or start + 1
            if self.is_answer(self.lines[start]):
                end = self._answer_end(start, end)
            elif not python_end and (
                keyword.iskeyword(self.tokens[start][0].text.lower()) or self._depth(start) > 0
            ):
                end = next(self._block_ends(start))  # The body of a faulty `def` must not run alone.
            yield Statement(start, end, end == python_end)
            start = end


def statements(lines: Sequence[str], is_answer: Callable[[str], bool]) -> list[Statement]:
    """The top-level statements. Those that share a line count as one."""
    body = _body("".join(lines))
    if body is None:
        return list(_Faulty(lines, is_answer).statements())
    found: list[Statement] = []
    for node in body:
        start = node.lineno - 1
        if found and start < found[-1].end:
            start = found.pop().start
        found.append(Statement(start, node.end_lineno or node.lineno, True))
    return found
