"""The grammar of a calculation, by recursive descent.

    list    = chain { (";" | "," | "et" | space) chain }
    chain   = sum { ("=" | "≈" | "soit") sum }
    sum     = product { ("+" | "-" | "±") product }
    product = signed { ("×" | "x" | "/" | ":" | nothing) signed }
    signed  = { "+" | "-" } postfix [ "^" signed ]
    postfix = atom { "²" | "%" | unit | "(" arguments ")" | "." name | "[" index "]" }
    atom    = number | name | "√" postfix | "|" sum "|" | bracket list bracket

Where the text can be taken in two ways, the parser asks `either`, and its caller tries both.
"""

import ast
import contextlib
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regression_language import phrases

from ..values import Doubt
from . import words
from .arithmetic import FUNCTIONS, ROOTS, Scope, Unknown, agree, call, contradiction, gather, operate
from .commas import has_thousands_comma
from .cursor import Cursor
from .sentences import words_in
from .tokens import CLOSING, OPENING, Token, has_decimal_comma

DEEPEST_BRACKETS = 40  # Each level takes about ten of Python's thousand stack frames.
Precision = Callable[[Any], int]  # The decimals asked of a result.
RELATIONS = ("=", "==", "≈", "→")
EULER = "np.e"
ALIKE = 0.1  # A number in brackets this near the calculation before it was meant as its result.


@dataclass(frozen=True)
class Piece:
    """Part of a line: how Python would write it, and how to work it out."""

    python: str
    value: Callable[[], Any]
    decimals: int | None = None  # Of a number that stands alone.
    working: Callable[[], Any] = lambda: None  # What the calculation before a result gives.


@dataclass(frozen=True)
class _Bracket:
    """How the inside of one pair of brackets is punctuated."""

    commas_may_separate: bool = False
    spaces_separate: bool = False
    in_call: bool = False
    in_bars: bool = False


def _constant(value: Any, python: str, decimals: int | None = None) -> Piece:
    return Piece(python, lambda: value, decimals)


def _operation(sign: str, left: Piece, right: Piece) -> Piece:
    return Piece(f"{left.python} {sign} {right.python}", lambda: operate(sign, left.value(), right.value()))


def _certain(factor: Piece) -> Piece:
    """An unknown word after a number is no symbol to pass over: `2 semaines = 14`."""

    def value() -> Any:
        try:
            return factor.value()
        except Unknown as unknown:
            raise Doubt(str(unknown)) from None

    return Piece(factor.python, value)


def _applied(function: str, argument: Piece) -> Piece:
    return Piece(f"{function}({argument.python})", lambda: FUNCTIONS[function](argument.value()))


def _listed(items: Sequence[Piece]) -> Piece:
    if len(items) == 1:
        return items[0]
    python = f"[{', '.join(item.python for item in items)}]"
    return Piece(python, lambda: gather([item.value() for item in items]))


class Parser(Cursor):
    """One reading of a line. `several` says that a list is expected."""

    def __init__(
        self, tokens: Sequence[Token], choices: list[bool], scope: Scope, decimals: Precision, several: bool
    ) -> None:
        super().__init__(tokens, choices)
        self.scope, self.decimals, self.several = scope, decimals, several
        self.brackets = [_Bracket()]

    def line(self) -> Piece:
        if self.several and self.next.text.lower() in words.RANGE_OPENERS:
            self.take()
        with self._inside(self._punctuation(self.several)):
            piece = self._list()
        if not self.at_end:
            raise self.unexpected()
        return piece

    @contextlib.contextmanager
    def _inside(self, bracket: _Bracket) -> Iterator[None]:
        if len(self.brackets) > DEEPEST_BRACKETS:
            raise Doubt(phrases.gettext("the line has too many brackets"))
        self.brackets.append(bracket)
        yield
        self.brackets.pop()

    def _punctuation(self, may_be_list: bool, arguments: bool = False) -> _Bracket:
        """Whoever separates values with `;`, `, ` or spaces keeps the bare comma for decimals."""
        in_call = arguments or self.brackets[-1].in_call
        if not may_be_list:
            return _Bracket(in_call=in_call)
        places = self.same_level()[1:]
        spaced = [place for place in places if self.tokens[place].spaced]
        punctuated = any(self.tokens[place].text == ";" for place in places) or any(
            self.tokens[place - 1].text == "," for place in spaced
        )
        if arguments:
            return _Bracket(commas_may_separate=not punctuated, in_call=True)
        gaps = any(self.is_gap(place) for place in spaced)
        return _Bracket(not punctuated and not spaced, gaps and self.either(), in_call)

    @property
    def _at_gap(self) -> bool:
        return self.brackets[-1].spaces_separate and self.is_gap(self.position)

    @property
    def _at_close(self) -> bool:
        return self.at_end or self.next.text in CLOSING

    def _list(self) -> Piece:
        rows = [[self._chain()]]
        while not self._at_close:
            if self.accept(";"):
                rows.append([])
            elif self._at_gap:
                self.accept("|", "/")
            elif not (self.accept(",") or self.next.text in words.LIST_JOINERS):
                break
            joined = self.accept(*words.LIST_JOINERS)
            if joined or not self._at_close:
                rows[-1].append(self._chain())
        rows = [row for row in rows if row]
        if any(len(row) == 1 for row in rows):  # `1 ; 2 et 3` is a row, and `1 2 ; 3 4` a table.
            return _listed([item for row in rows for item in row])
        return _listed([_listed(row) for row in rows])

    def _relation(self) -> bool:
        if self.next.text == "," and (self.word(1) in words.THEREFORE or self.peek(1).text in RELATIONS):
            self.take()
        return self.next.text in RELATIONS or self.word() in words.THEREFORE

    def _member(self) -> Piece:
        while self.next.text in RELATIONS or self.word() in words.LEADING:
            self.take()
        self.accept_words("a", "peu", "pres")
        member = self._sum()
        if self.word() in words.ROUGHLY:
            self.take()
        return member

    def _chain(self) -> Piece:
        """Working, then its result. They must agree, as far as the working can be worked out."""
        members = [self._member()]
        while self._relation():
            members.append(self._member())
        *steps, last = members

        worked_out: list[Any] = []

        def value() -> Any:
            result = last.value()
            for step in steps:
                asked = self.decimals(result)
                decimals = max(asked, last.decimals or asked)
                with contextlib.suppress(Unknown):
                    working = step.value()
                    # One decimal short, it must be the working rounded, and not merely near it.
                    is_short = last.decimals == asked - 1 > 0 and agree(2 * working, 2 * result, asked - 1)
                    if is_short or agree(working, result, decimals):
                        worked_out.append(working)
                    elif EULER not in step.python:  # In `Σe^2 = 12,5`, e was a residual after all.
                        raise contradiction(working, result)
            return result

        return Piece(last.python, value, last.decimals, lambda: next(iter(worked_out), None))

    def _sum(self) -> Piece:
        piece = self._product()
        while not self._at_gap and (sign := self.accept("+", "-", "±")):
            piece = _operation(sign, piece, self._product())
        return piece

    def _product(self) -> Piece:
        piece, after_division = self._signed(), False
        while not self._at_gap:
            if sign := self.accept("*", "/", ":", "@", ".") or self._letter_times():
                sign = {":": "/", ".": "*"}.get(sign, sign)
                if sign == "*" and self.are_stuck("10", "-") and self.peek(2).is_whole_number:
                    raise Doubt(phrases.gettext("the ^ sign of a power of 10 may be missing"))
                # Nobody doubts 1/4 (a + b), but a/b(c + d) has two readings.
                fraction = self.peek(-2).is_whole_number and self.next.is_whole_number
                fraction &= not has_decimal_comma(self.tokens, self.position)
                piece, after_division = _operation(sign, piece, self._signed()), sign == "/" and not fraction
            elif not self._starts_factor():
                break
            elif self.next.text == "(" and self.next.spaced and self.closes_line():
                piece = self._aside(piece, self._signed(), after_division)
            elif after_division:
                raise Doubt(phrases.gettext("it is unclear where the denominator ends: add brackets"))
            elif piece.decimals is not None:
                piece = _operation("*", piece, _certain(self._signed()))
            else:
                piece = _operation("*", piece, self._signed())
        return piece

    def _aside(self, left: Piece, aside: Piece, after_division: bool) -> Piece:
        """Final brackets may hold a factor, or say the same again: `0,12 (12 %)`."""

        def value() -> Any:
            first, second = left.value(), aside.value()
            if agree(second, first, self.decimals(first)):
                return first
            says_it_again = left.decimals is not None or np.allclose(abs(second), abs(first), rtol=ALIKE)
            if (aside.decimals is not None and says_it_again) or after_division:
                raise contradiction(first, second)
            return operate("*", first, second)

        return Piece(f"{left.python} {aside.python}", value)

    def _letter_times(self) -> str:
        """`x` multiplies when a factor follows it. Before a sign or a bracket, it may be the variable."""
        if self.next.text not in ("x", "X") and self.word() != "fois":
            return ""
        after = self.peek(1)
        if after.text in ("+", "-") and self.scope.is_equation:
            times = self.word() == "fois"
        elif after.text in ("+", "-", *OPENING):
            times = self.word() == "fois" or not self.either()
        else:
            times = after.kind in ("number", "fraction") or self._starts_factor(1)
        if times:
            self.take()
        return "*" if times else ""

    def _starts_factor(self, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        if token.kind == "name":
            reserved = words.HEDGES | words.LEADING
            return token.text not in words.LIST_JOINERS and (
                len(token.text) == 1 or self.word(ahead) not in reserved
            )
        return token.text in ("√", *OPENING) or (token.text == "|" and not self.brackets[-1].in_bars)

    def _signed(self) -> Piece:
        negative = False
        while sign := self.accept("+", "-", "moins"):
            negative ^= sign != "+"
        piece = self._postfix()
        if self.accept("^", "**"):
            if self.are_stuck("1", "/"):
                raise Doubt(phrases.gettext("an exponent that is a fraction goes in brackets"))
            with self._inside(self.brackets[-1]):
                piece = _operation("**", piece, self._signed())
        if not negative:
            return piece
        return Piece(f"-{piece.python}", lambda: operate("*", -1, piece.value()), piece.decimals)

    def _postfix(self) -> Piece:
        named = self.next.kind == "name"
        piece = self._atom()
        while True:
            if self.next.kind == "exponent":
                exponent = self.take().text
                piece = _operation("**", piece, _constant(int(exponent), exponent))
            elif not self._declared_length() and self.accept("%"):
                piece = self._percent(piece)
            elif self.next.text == "." and self.peek(1).kind == "name" and self._is_python(named):
                piece, named = self._attribute(piece), True
            elif named and self.next.text == "(" and not self.next.spaced:
                piece = self._call(piece)
            elif named and self.next.text == "[" and not self.next.spaced:
                piece = self._index(piece)
            else:
                if not named:
                    self._skip_unit()
                return piece

    def _is_python(self, named: bool) -> bool:
        return not self.next.spaced and (named or self.peek(-1).text in CLOSING)

    @staticmethod
    def _percent(piece: Piece) -> Piece:
        decimals = None if piece.decimals is None else piece.decimals + 2
        return Piece(f"({piece.python} / 100)", lambda: operate("/", piece.value(), 100), decimals)

    def _attribute(self, owner: Piece) -> Piece:
        self.take()
        name = self.take().text
        attribute = Piece(f"{owner.python}.{name}", lambda: self.scope.attribute(owner.value(), name))
        return self._call(attribute) if name in FUNCTIONS and self.next.text == "(" else attribute

    def _call(self, function: Piece) -> Piece:
        takes_one = self.word(-1) in (*ROOTS, "abs")
        self.take()
        arguments: list[Piece] = []
        keywords: dict[str, Piece] = {}
        with self._inside(self._punctuation(not takes_one, arguments=True)):
            while not self._at_close:
                if self.next.kind == "name" and self.peek(1).text == "=":
                    keyword = self.take().text
                    self.take()
                    keywords[keyword] = self._sum()
                else:
                    arguments.append(self._sum())
                if not self.accept(",", ";"):
                    break
        self._close("(")
        written = [piece.python for piece in arguments]
        written += [f"{keyword}={piece.python}" for keyword, piece in keywords.items()]
        return Piece(
            f"{function.python}({', '.join(written)})",
            lambda: call(
                function.value(),
                [piece.value() for piece in arguments],
                {keyword: piece.value() for keyword, piece in keywords.items()},
            ),
        )

    def _index(self, owner: Piece) -> Piece:
        """An index is Python, where a comma or a colon has its own meaning."""
        self.take()
        inside = self.same_level()
        end = inside[-1] + 1 if inside else self.position
        index = "".join(" " * token.spaced + token.text for token in self.tokens[self.position : end])
        self.position = end
        self._close("[")
        if self.scope.names is None:
            raise Doubt(phrases.gettext("an index in square brackets cannot be read in a text"))
        names = self.scope.names
        return Piece(
            f"{owner.python}[{index}]", lambda: eval(f"_owner[{index}]", {**names, "_owner": owner.value()})
        )

    def _close(self, opening: str) -> None:
        if self.at_end:
            raise Doubt(phrases.gettext("“{bracket}” is opened and never closed", bracket=opening))
        if not self.accept(CLOSING[OPENING.index(opening)]):
            raise self.unexpected()

    def _is_unit(self, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.text in words.UNIT_SIGNS or (token.kind == "name" and self.scope.is_unit(token.text))

    def _declared_length(self) -> int:
        return self.scope.declared_length(self.tokens[self.position :])

    def _is_a_variable(self) -> bool:
        """In `2 + 0,5 heures`, the unit may be one of the notebook's variables."""
        name = self.next.text
        may_multiply = len(name) == 1 or any(token.text in "+-*" for token in self.tokens[1:])
        return name in (self.scope.names or ()) and name not in "jq" and may_multiply and self.either()

    def _skip_unit(self) -> None:
        """`jours`, `(en jours)`, `q/kg`, `jour de plus par mmol/L`. It never changes the number."""
        start = self.position
        bracketed = self.accept("(")
        self.accept("en", "in", *words.MORE)
        declared = self._declared_length()
        if not (declared or self._is_unit()) or self._is_a_variable():
            self.position = start
            return
        rest = self.position + declared
        self.position += declared or 1
        while True:
            if self.next.text == "(" and self.peek(1).text == "s" and self.peek(2).text == ")":
                self.position += 3
            elif self.next.kind == "exponent" and self.next.text in ("2", "-1"):
                self.take()
            elif (
                self.next.text in ("^", "**")
                and self.peek(1).text == "2"
                or self.next.text in ("/", ".", "*")
                and self._is_unit(1)
            ):
                self.position += 2
            elif self.word() in words.UNIT_LINKS and self._is_complement(1 + (self.peek(1).text == "'")):
                self.take()
                self.accept("'")
                self.take()
            elif self.word() in words.UNIT_COMPLEMENTS - {"plus", "mais"} or self.peek(-1).text == "°":
                if not self.word():
                    break
                self.take()
            elif words.MULTIPLIER.match(self.word(-1)) and self._is_unit():
                self.take()
            else:
                break
        typed = [token.text for token in self.tokens[start : self.position]]
        squared = any(text == "2" or text.startswith("carr") for text in typed[rest - start :])
        if (
            self.next.kind == "exponent"
            or self.next.text in ("^", "**")
            or (squared and not self.scope.may_square(typed))
        ):
            raise Doubt(phrases.gettext("the unit carries a power: write the number without its unit"))
        if self.position > rest:
            self.scope.check_unit(typed)
        if bracketed:
            self._close("(")

    def _is_complement(self, ahead: int) -> bool:
        of_label = {word for word in words_in(self.scope.label) if word[3:]} - words.HEDGES - words.OPERATIONS
        return self._is_unit(ahead) or self.word(ahead) in words.UNIT_COMPLEMENTS | of_label

    def _atom(self) -> Piece:
        token = self.next
        if token.kind == "number":
            return self._number()
        if token.text in words.CURRENCIES and self.peek(1).kind == "number":
            self.scope.check_unit([self.take().text])
            return self._number()
        if token.text in OPENING:
            return self._bracketed()
        if self.word() in ROOTS and self.peek(1).text != "(" or token.text == "√":
            return self._root()
        if token.kind == "name" and self._starts_factor():
            return self._name()
        if self.accept("|"):
            with self._inside(_Bracket(in_bars=True)):
                inner = self._sum()
            if not self.accept("|"):
                raise self.unexpected()
            return _applied("abs", inner)
        if token.kind == "fraction":
            return self._fraction(0)
        if token.kind == "dots":
            self.take()
            return _constant(np.nan, "...")
        if token.kind == "string":
            self.take()
            return Piece(token.text, lambda: ast.literal_eval(token.text))
        raise self.unexpected()

    def _name(self) -> Piece:
        word, name = self.word(), self.take().text
        if word in words.ZERO:
            return _constant(0, "0", 0)
        if name == "e" and self._is_euler():
            return _constant(np.e, EULER)
        if name == "Σ" and self.next.text != "(":
            with self._inside(self.brackets[-1]):
                return _applied("sum", self._signed())
        function = Piece(name, lambda: self.scope.value(name))
        return self._call(function) if word in FUNCTIONS and self.next.text == "(" else function

    def _is_euler(self) -> bool:
        """Under a power, or among numbers. Beside other names, it is rather a variable that is missing."""
        names = {token.text for token in self.tokens if token.kind == "name"} - {"e", "ln", "exp"}
        is_apart = self.peek(-2).kind != "number" and self.next.text != "2"  # Unlike in `5 e-4` and `e²`.
        is_likely = self.next.text == "^" or (not names and len(self.tokens) > 1 and is_apart)
        return is_likely and "e" not in (self.scope.names or ())

    def _root(self) -> Piece:
        self.take()
        for word in ("carree", "de"):
            self.accept_words(word)
        with self._inside(self.brackets[-1]):
            if self.next.text in OPENING:
                return _applied("sqrt", self._bracketed())
            # Typed on one line, √50/2 does not show how far its bar goes.
            return _applied("sqrt", self._product() if self._factor_follows() else self._signed())

    def _factor_follows(self) -> bool:
        length = 3 if has_decimal_comma(self.tokens, self.position) else 1
        while has_thousands_comma(self.tokens, self.position + length - 1):
            length += 2
        return (
            self.peek(length).text in ("*", "/", ":", "x")
            and self.peek(length + 1).text != "√"
            and self.either()
        )

    def _bracketed(self) -> Piece:
        opening = self.take().text
        may_be_list = self.several or (opening == "[" and self.brackets[-1].in_call)
        with self._inside(self._punctuation(may_be_list)):
            inner = self._list()
        self._close(opening)
        if inner.python.startswith("[") and inner.python.endswith("]"):
            return inner
        return Piece(f"({inner.python})", inner.value, inner.decimals)

    def _fraction(self, whole: int) -> Piece:
        value = whole + unicodedata.numeric(self.take().text)
        return _constant(value, f"{value:g}")

    def _digit_group(self, shortest: int) -> bool:
        token = self.next
        length = len(token.text.partition(".")[0])
        return token.kind == "number" and token.spaced and shortest <= length <= 3 and not self._at_gap

    def _decimal_comma(self) -> bool:
        place = self.position - 1
        if not has_decimal_comma(self.tokens, place) or has_thousands_comma(self.tokens, place):
            return False
        fraction = self.peek(1).text
        if len(fraction) > 1 and fraction.startswith("0"):  # No value is written 05.
            return True
        chained = has_decimal_comma(self.tokens, place + 2) or has_decimal_comma(self.tokens, place - 2)
        return not ((chained or self.brackets[-1].commas_may_separate) and self.either())

    def _thousands_comma(self) -> bool:
        if not has_thousands_comma(self.tokens, self.position - 1):
            return False
        may_separate = self.brackets[-1].commas_may_separate and not self.peek(1).text.startswith("0")
        return not (may_separate and self.either())

    def _number(self) -> Piece:
        digits = first_group = self.take().text
        while not digits.startswith("0") and self._thousands_comma():
            self.take()
            digits += self.take().text
        has_commas = digits != first_group
        if len(digits) <= 3 and not digits.startswith("0"):
            while digits.isdigit() and self._digit_group(3):
                digits += self.take().text
        if digits.isdigit() and self.next.kind == "fraction":
            return self._fraction(int(digits))
        if digits.isdigit() and not has_commas and self._decimal_comma():
            self.take()
            digits += f".{self.take().text}"
        group = digits.partition(".")[2]
        while len(group) == 3 and group.isdigit() and self._digit_group(1):  # 3,141 592 6
            group = self.take().text
            digits += group
        if self.next.kind == "dots" and not self.next.spaced:
            self.take()
        if digits.isdigit():
            return _constant(int(digits), digits, 0)
        mantissa, _, exponent = digits.lower().partition("e")
        return _constant(float(digits), digits, len(mantissa.partition(".")[2]) - int(exponent or 0))
