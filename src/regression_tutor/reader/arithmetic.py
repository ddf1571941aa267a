"""What the pieces of a line are worth, and the names that a line may use."""

import builtins
import functools
import math
import re
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np

from regression_language import phrases

from ..text import simplified, written
from ..values import Doubt, Unreadable
from .spelt_out import with_signs
from .tokens import Token, tokenize
from .words import LENGTHS, MULTIPLIER, PER_ANY, TIMES, UNIT_SIGNS, UNITS

LARGEST_POWER_BITS = 100_000  # Python computes a whole power exactly, however long that takes.


class Unknown(Doubt):
    """A name has no value. In working such as `y − ŷ = 15 − 12,5`, that does no harm."""


def is_no_answer(value: object) -> bool:
    return value is ... or isinstance(value, Unreadable)


def lacking(name: str) -> Unknown:
    return Unknown(
        phrases.gettext(
            "the calculation uses {name}, an earlier answer that is missing or unreadable", name=name
        )
    )


def as_array(value: Any) -> Any:
    """A list of numbers as an array. Anything else stays as it is."""
    if type(value) in (list, tuple) and value and all(isinstance(item, Real) for item in value):
        return np.array(value)
    return value


def gather(items: list[Any]) -> Any:
    if all(isinstance(item, np.ndarray) for item in items):
        return np.array(items)
    return as_array(items)


def bounded_power(base: Any, exponent: Any) -> Any:
    """Python's `**`, except that it gives up at once on 9**9**9."""
    whole = isinstance(base, int) and isinstance(exponent, int)
    if whole and abs(base) > 1 and exponent * base.bit_length() > LARGEST_POWER_BITS:
        raise OverflowError(phrases.gettext("this number is too large"))
    return base**exponent


def _operand(value: Any) -> Any:
    if isinstance(value, str | list | tuple):  # Python would repeat or join them.
        raise Doubt(phrases.gettext("this calculation is on something other than numbers"))
    return value


def _interval(centre: Any, margin: Any) -> Any:
    return np.array([float(centre - margin), float(centre + margin)])


_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": lambda left, right: left + right,
    "-": lambda left, right: left - right,
    "*": lambda left, right: left * right,
    "/": lambda left, right: left / right,
    "@": lambda left, right: left @ right,
    "**": lambda base, exponent: np.power(base * 1.0, exponent * 1.0),
    "±": _interval,
}


def operate(sign: str, left: Any, right: Any) -> Any:
    return _OPERATIONS[sign](_operand(left), _operand(right))


def agree(working: Any, result: Any, decimals: int) -> bool:
    """Whether the result is the working, rounded or cut at this decimal."""
    if np.shape(working) != np.shape(result):
        return False
    gaps = np.abs(np.asarray(working, dtype=float) - np.asarray(result, dtype=float))
    return bool(np.all(np.round(gaps * 10.0**decimals, 6) < 1))


def contradiction(working: Any, result: Any) -> Doubt:
    return Doubt(
        phrases.gettext(
            "the line gives two different results, {first} and {second}",
            first=written(working, 6),
            second=written(result, 6),
        )
    )


def _of_all(summary: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *values: summary(values[0] if len(values) == 1 else values)


def _round(value: Any, decimals: int = 0) -> Any:
    return np.round(value * 1.0, np.clip(decimals, -sys.float_info.dig, sys.float_info.dig))


def _same_for(names: str, function: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return dict.fromkeys(names.split(), function)


ROOTS = ("sqrt", "racine", "rac", "racinecarree", "root")
# They work unimported and in any letter case. Each is safe to call on text that is not trusted.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **_same_for(" ".join(ROOTS), lambda value: np.sqrt(value * 1.0)),
    **_same_for("somme sum σ", _of_all(np.sum)),
    **_same_for("moyenne moy mean average avg", _of_all(np.mean)),
    **_same_for("arrondi round", _round),
    "abs": lambda value: np.abs(value),
    "exp": lambda value: np.exp(value),
    "ln": lambda value: np.log(value),
    "array": lambda values: np.asarray(values),
}
_MODULES = {"np": np, "numpy": np, "math": math}
_UNIT_WORD = re.compile(r"(?!p[ae]r\b)\b[^\W\d²]+|[€$£°]")


def _unit(word: str) -> str:
    """The same for each spelling of it. One that only the teacher knows may take a plural."""
    plain = simplified(word) or word
    return UNITS.get(plain) or re.sub(r"(?<=...)s$", "", plain).replace("millier", "mille")


def _units_in(texts: Iterable[str]) -> set[str]:
    return {_unit(word) for text in texts for word in _UNIT_WORD.findall(text)}


@functools.cache
def _spelt(unit: str) -> list[str]:
    """As it is read after a number, where "per cent" becomes a sign."""
    return [_unit(token.text) for token in with_signs(tokenize(f"1 {unit}"))[1:]]


@dataclass(frozen=True)
class Scope:
    """`names` are the notebook's variables. Without them, a line reaches nothing but `FUNCTIONS`."""

    names: Mapping[str, Any] | None = None
    units: Collection[str] = ()
    squared_unit: bool = False
    unit: str | None = None  # The answer's own, if the teacher gave it.
    is_equation: bool = False  # Then `ax` is a product, and `x` a variable.
    label: str = ""  # Its words may complete a unit, as in "patients per year".

    @property
    def declared(self) -> list[str]:
        return [self.unit or "", *self.units]

    def declared_length(self, tokens: Sequence[Token]) -> int:
        """How many of these tokens spell one of the teacher's units, such as `L/100 km`."""
        spellings = (_spelt(unit.replace("²", square)) for unit in self.declared for square in "²2")
        return max(
            len(each) * (each == [_unit(token.text) for token in tokens[: len(each)]]) for each in spellings
        )

    def may_square(self, typed: Sequence[str]) -> bool:
        is_area = self.unit is None and not LENGTHS.isdisjoint(map(_unit, typed))
        return is_area or self.squared_unit or "²" in "".join(self.declared)

    def check_unit(self, typed: Sequence[str]) -> None:
        """`12,5 mmol/L` is no answer to a question in days, nor `3 francs` to one in thousands of francs."""
        named = [_unit(word) for word in typed if word in UNIT_SIGNS or self._names_a_unit(word)]
        leading = _units_in(re.split(r"/|\bp[ae]r\b", each)[0] for each in self.declared)
        times = _units_in([*self.declared, self.label]) & {*TIMES, "jours"}
        own = _units_in(self.declared) | (times & TIMES) | PER_ANY
        if self.unit is None:  # Any will do, but not hours for minutes, nor "per month" unasked.
            is_another = not TIMES.intersection(named if times else named[1:]) <= own
        else:
            is_another = not ({*named[:1]} <= leading and {*named} <= own)
        if is_another or (
            MULTIPLIER.search(" ".join(self.declared)) and not MULTIPLIER.search(" ".join(typed))
        ):
            raise Doubt(
                phrases.gettext("this unit is not recognised here: check it, or write the number alone")
            )

    def _names_a_unit(self, word: str) -> bool:
        return simplified(word) in UNITS or _unit(word) in _units_in(self.declared)

    def is_unit(self, word: str) -> bool:
        known = self._names_a_unit(word)
        # One letter may be a variable, as in `0,1 g`; but a `j` left over from a loop is not meant.
        return known and "_" not in word and (len(word) > 1 or word in "jq" or word not in (self.names or ()))

    def value(self, name: str) -> Any:
        names, plain = self.names or {}, unicodedata.normalize("NFKC", name)
        spellings = [plain, plain[0].lower() + plain[1:], plain.lower()]
        if len(plain) > 2:  # « âge » is age, but ŷ and x̄ are not y and x.
            spellings.append(simplified(plain))
        for spelling in spellings:
            if spelling in names:
                if is_no_answer(names[spelling]):
                    raise lacking(spelling)
                return as_array(names[spelling])
        if simplified(name) in FUNCTIONS and name != "σ":
            return FUNCTIONS[simplified(name)]
        if name.lower() in _MODULES:
            return SimpleNamespace(**FUNCTIONS) if self.names is None else _MODULES[name.lower()]
        if name in ("pi", "π"):
            return math.pi
        if self.names is not None and hasattr(builtins, name):
            return getattr(builtins, name)
        if self.is_equation and len(plain) == 2 and all(letter in names for letter in plain):
            return operate("*", self.value(plain[0]), self.value(plain[1]))
        raise Unknown(phrases.gettext("the name “{name}” is unknown", name=name[:40]))

    def attribute(self, owner: Any, name: str) -> Any:
        if self.names is None and not (isinstance(owner, SimpleNamespace) and name in FUNCTIONS):
            raise Doubt(phrases.gettext("“{name}” cannot be read in a text", name=name[:40]))
        return getattr(owner, name)


def call(function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """After a number, brackets are a product: `a(x + 1)`."""
    if not callable(function) and len(arguments) == 1 and not keywords:
        return operate("*", function, arguments[0])
    return function(*arguments, **keywords)
