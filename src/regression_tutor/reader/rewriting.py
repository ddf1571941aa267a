"""Turns each answer line of a cell into a call to the reader, and each faulty statement into its error."""

import ast
import io
import keyword
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .arithmetic import is_no_answer
from .equations import with_equations_read
from .statements import Statement, dedented, parsed, statements
from .tokens import Token, depths, tokenize

if TYPE_CHECKING:
    from ..forms import Form

HOOK = "_tutor"  # The name under which rewritten code finds the reader.

_SIGN = r"=(?!=)|≈|≃|~=?|:=|<-(?=\s)|:(?=\s*[^\w\s]|\s*\d)"
_HEAD = re.compile(rf"[\s\u200b\ufeff]*(\w+)\s*(==|{_SIGN})")
_MENTION = re.compile(r"(?:^|;|\b[dD]ef\s)[^\w\n#]*(\w+)\s*[=≈≃~:<(,]", re.MULTILINE)
_CHAINED = re.compile(r"\s*(\w+)\s*=(?![=>])")


def spoilt_names(code: str) -> list[str]:
    """A faulty `def` spoils its own name; any other statement, the names that it assigns."""
    if defined := re.match(r"\s*(?:[dD]ef\s+(\w+)|(\w+)\([\w, ]*\)\s*[=:])", code):
        return [defined[1] or defined[2]]
    targets = re.findall(r"(?:^|:)\s*([\w, ]+?)\s*=(?!=)", code, re.MULTILINE)
    return [name.strip() for target in targets for name in target.split(",")]


@dataclass
class Rewriter:
    answers: Mapping[str, "Form"]
    namespace: Mapping[str, Any]
    _assigned: Collection[str] = ()  # The names that the cell at hand gives a value to.

    def __post_init__(self) -> None:
        self.read_as_on_paper = [name for name, form in self.answers.items() if form.reads_lines]
        self.lists = [name for name, form in self.answers.items() if form.is_list]
        self.equations = [name for name, form in self.answers.items() if form.reads_equation]

    def _meant(self, name: str) -> str | None:
        """The answer named. A phone's capital letter is forgiven while the answer has no other value."""
        if name in self.answers:
            return name
        lowered = name[0].lower() + name[1:]
        if len(name) == 1 or lowered not in self.read_as_on_paper:
            return None
        value = self.namespace.get(lowered, ...)
        return lowered if is_no_answer(value) or value is self.namespace.get(name) else None

    def _is_answer(self, code: str) -> bool:
        head = _HEAD.match(code)
        if not head or not (name := self._meant(head[1])):
            return False
        if head[2] == "==":  # A comparison, unless there is nothing to compare yet.
            return is_no_answer(self.namespace.get(name, ...)) and name not in self._assigned
        is_magic = re.match(r"\s*(%[A-Za-z]|![a-z])", code[head.end() :])
        return not is_magic and (head[1] == name or name not in self._assigned)

    def answer_line(self, code: str) -> tuple[str, str] | None:
        """The answer that a statement gives, and what follows its sign."""
        head = _HEAD.match(code)
        name = self._meant(head[1]) if head and self._is_answer(code) else None
        return (name, code[head.end() :]) if head and name else None

    def statements(self, lines: list[str]) -> list[Statement]:
        targets = r"\b([^\W\d]\w*)\s*(?:,[\w, ]{0,200})?=(?!=|\s*\.\.\.)"
        self._assigned = {*re.findall(targets, "".join(lines))}
        return statements(lines, self._is_answer)

    def rewrite(self, cell: list[str]) -> list[str]:
        text = "".join(cell)
        if text.startswith("%%") or not any(self._meant(match[1]) for match in _MENTION.finditer(text)):
            return cell
        lines = with_equations_read(
            io.StringIO(text, newline="").readlines(),
            self.equations,
            lambda name, side: f"{HOOK}.equation({name!r}, {side!r}, locals())",
        )
        found = self.statements(lines)
        for place in {*range(len(lines))}.difference(*(range(start, end) for start, end, _ in found)):
            if not tokenize(lines[place]):  # It may hold a no-break space, which Python refuses.
                lines[place] = "\n"
        for start, end, is_python in found:
            code = dedented(lines[start:end])
            pieces = list(self.pieces(code, is_python))
            if any(map(self._is_answer, pieces)):
                joint = (
                    "; " if is_python else "\n"
                )  # Not all that a faulty line holds can follow a semicolon.
                code = joint.join(self._piece(piece, start + 1, is_python) for piece in pieces)
            elif not is_python:
                code = self._faulty(code, start + 1)
            code = code.rstrip("\r\n")
            padding = "\n" * max(1, end - start - code.count("\n"))  # Tracebacks keep their line numbers.
            lines[start:end] = [code + padding, *[""] * (end - start - 1)]
        return [line for code in lines for line in io.StringIO(code, newline="")]

    def pieces(self, code: str, is_python: bool) -> Iterator[str]:
        """The statements that share a line. A semicolon between two values does not end one."""
        if is_python and ";" not in code:
            yield code
            return
        tokens, start = tokenize(code), 0
        if tokens and keyword.iskeyword(tokens[0].text) and tokens[0].text not in ("import", "from"):
            yield code
            return
        for place, depth in enumerate(depths(tokens[:-1])):
            token, rest = tokens[place], code[tokens[place + 1].start :]
            joins_answers = not is_python and token.text in (",", "et", "and") and self._is_answer(rest)
            if depth == 0 and (
                joins_answers or token.text == ";" and self._ends(code[start:], rest, tokens[place + 1])
            ):
                yield code[start : token.start].strip()
                start = tokens[place + 1].start
        yield code[start:]

    def _ends(self, statement: str, rest: str, following: Token) -> bool:
        head = _HEAD.match(statement)
        if not head or not self._is_answer(statement):
            return True
        if following.kind != "name":
            return False
        if self._meant(head[1]) not in self.lists or _CHAINED.match(rest):
            return True
        module = parsed(rest.partition(";")[0])
        if not isinstance(module, ast.Module):
            return False
        first = module.body[0]
        is_value = isinstance(first, ast.Expr) and isinstance(first.value, ast.BinOp | ast.Name | ast.Tuple)
        return not is_value or following.text == head[1]

    def _piece(self, code: str, line: int, is_python: bool) -> str:
        head = _HEAD.match(code)
        name = self._meant(head[1]) if head and self._is_answer(code) else None
        if not head or name not in self.read_as_on_paper:
            return code if is_python or parsed(code) else self._faulty(code, line)
        targets, rest = [*dict.fromkeys([head[1], name])], code[head.end() :]
        if head[2] == "==":
            return f"{name} = {HOOK}.compared({line})"
        while (
            (chained := _CHAINED.match(rest))
            and parsed(f"{chained[1]} = 0")
            and (is_python or chained[1] in self.answers)
        ):
            targets, rest = [*targets, chained[1]], rest[chained.end() :]
        if is_python and head[2] == "=" and "=" in rest and not parsed(rest.strip().rstrip(";"), "eval"):
            module = parsed(code)
            if isinstance(module, ast.Module) and len(getattr(module.body[0], "targets", ())) > len(targets):
                # `a = t[0] = 1`
                return code
        return f"{' = '.join(map(str, targets))} = {HOOK}.read({name!r}, {rest.strip()!r}, {line})"

    def _faulty(self, code: str, line: int) -> str:
        names = [name for name in spoilt_names(code) if name in self.answers]
        return f"{HOOK}.faulty({names!r}, {code!r}, {line})"
