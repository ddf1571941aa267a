"""One number."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from regression_language import phrases

from ..reader.arithmetic import Scope
from ..reader.calculation import calculate
from ..text import written
from ..values import Doubt, Refused, Unreadable, decode, encode
from .base import Form

EXACT_DECIMALS = 9  # Only the error of binary floats lies beyond.
SMALLEST_SIZE = 1e-290  # Below it, a value's last digit would be out of a float's range.


class Numeric(Form):
    """`unit` is the answer's own, or "" if it has none: any other is doubtful. Unless it is given, a number
    may have any usual unit. `units` are more words that may follow it.

    A unit with a square, as in `12,5 jours²`, is doubtful unless the answer has a `squared_unit`.
    """

    reads_lines = converts_text = True

    def __init__(
        self,
        label: str,
        decimals: int = 2,
        *,
        unit: str | None = None,
        units: Collection[str] = (),
        squared_unit: bool = False,
    ) -> None:
        super().__init__(label)
        self.decimals, self.unit, self.units, self.squared_unit = decimals, unit, units, squared_unit

    def read_line(self, text: str, names: Mapping[str, Any] | None) -> tuple[Any, str]:
        def fit(value: Any) -> Any:
            if isinstance(value, str):
                raise Doubt(phrases.gettext("a text stands in place of a number"))
            return self.parse(decode(encode(value)))

        scope = Scope(names, self.units, self.squared_unit, self.unit, label=self.label)
        return calculate(text, fit, scope, self.decimals_for, self.is_list)


class Number(Numeric):
    """With `digits`, it is judged to that many significant digits, and not to `decimals`."""

    def __init__(
        self,
        label: str,
        decimals: int = 2,
        *,
        digits: int | None = None,
        unit: str | None = None,
        units: Collection[str] = (),
        squared_unit: bool = False,
    ) -> None:
        super().__init__(label, decimals, unit=unit, units=units, squared_unit=squared_unit)
        if digits is not None and digits < 1:
            raise ValueError("`digits` must be at least 1")
        self.digits = digits

    def decimals_for(self, value: Any) -> int:
        if self.digits is None:
            return self.decimals
        size = float(np.max(np.abs(value)))
        if not SMALLEST_SIZE < size < math.inf:
            return EXACT_DECIMALS
        return self.digits - 1 - math.floor(math.log10(size))

    def precision(self) -> str:
        if self.digits is None:
            return super().precision()
        return phrases.ngettext("{count} significant figure", "{count} significant figures", self.digits)

    def write(self, value: Any) -> str:
        return written(value, max(self.decimals_for(value) + 2, 0))

    def prompt(self) -> str:
        return "" if self.digits is None else self.precision()

    def parse(self, given: Any) -> float:
        if isinstance(given, np.ndarray):
            given = given.tolist()
        while isinstance(given, list | tuple) and len(given) == 1:
            given = given[0]
        if isinstance(given, Unreadable):
            raise given.refusal()
        if isinstance(given, str):
            return self._in_text(given)
        if isinstance(given, tuple):
            raise Doubt(
                phrases.gettext(
                    "Python reads several values here, probably because of a comma: write 12.5 or "
                    "1250, with no comma"
                )
            )
        if isinstance(given, list):
            raise Doubt(phrases.gettext("one number is expected, and not {number}", number=len(given)))
        if given is None or isinstance(given, bool):
            raise Refused(phrases.gettext("{value} is not a number", value=given))
        if not isinstance(given, int | float):
            raise (Doubt if hasattr(given, "columns") else Refused)(phrases.gettext("a number is expected"))
        if not math.isfinite(given):
            raise Refused(phrases.gettext("the result is NaN or infinite: look for a division by zero"))
        return float(given)

    def _in_text(self, text: str) -> float:
        try:
            return float(self.read_line(text, None)[0])
        except Doubt as doubt:
            raise Doubt(
                phrases.gettext("“{text}” is not a number: {reason}", text=text[:40], reason=doubt)
            ) from doubt


class Count(Number):
    """A whole number, which must be exact."""

    def __init__(self, label: str, *, unit: str | None = None, units: Collection[str] = ()) -> None:
        super().__init__(label, unit=unit, units=units)

    def decimals_for(self, value: Any) -> int:
        return EXACT_DECIMALS

    def prompt(self) -> str:
        return phrases.gettext("a whole number")


class Percent(Number):
    """A proportion, such as 0.93 for 93 %. `decimals` are the proportion's: 2 asks for a whole percentage."""

    def __init__(self, label: str, decimals: int = 2) -> None:
        super().__init__(label, decimals, unit="")

    def precision(self) -> str:
        return phrases.gettext("a result to the nearest {step}", step=self.write(10.0**-self.decimals))

    def write(self, value: Any) -> str:
        return phrases.gettext("{number}%", number=written(100 * value, self.decimals))

    def prompt(self) -> str:
        return phrases.gettext("a percentage with its sign (%), or a proportion")
