"""A function that the student writes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from regression_language import phrases

from ..reader.arithmetic import Scope, operate
from ..reader.calculation import calculate
from ..values import Doubt, Noted, Refused, Unreadable
from .base import Form, Reading
from .numeric import Number


class Function(Form):
    """A function whose result has the form `returns`. The check tries it on `trial`.

    One that is `on_paper` is an equation, which may be typed as it is written: `return 2,5x + 12`.
    """

    is_code = True

    def __init__(self, label: str, trial: Sequence[Any], returns: Form | None = None, on_paper: bool = False):
        super().__init__(label)
        self.trial, self.returns, self.on_paper = trial, returns or Number(""), on_paper
        self.reads_equation = on_paper and not self.returns.is_list

    def read_line(self, text: str, names: Mapping[str, Any] | None) -> tuple[Any, str]:
        scope = Scope(names, unit="", is_equation=True)
        return calculate(text, lambda value: operate("*", 1, value), scope, self.returns.decimals_for, False)

    def read(self, given: Any) -> Reading:
        if not callable(given):
            return super().read(given)
        reading = self.read_result(given(*self.trial))
        if reading.state != "recorded":
            return reading
        note = given.note if isinstance(given, Noted) else ""
        return Reading(
            "recorded",
            given,
            phrases.gettext("a function, which returns {value} on its trial", value=reading.text),
            note,
        )

    def read_result(self, result: Any) -> Reading:
        if result is None:
            return Reading(
                "unreadable", note=phrases.gettext("the function returns nothing: it lacks a return")
            )
        reading = self.returns.read(result)
        # A result of the wrong form is the function's own fault, unless decimal commas made a tuple of it.
        excused = isinstance(result, Unreadable) or (isinstance(result, tuple) and not self.returns.is_list)
        return replace(reading, doubtful=reading.doubtful and excused)

    def parse(self, given: Any) -> Any:
        refusal = (
            Doubt if isinstance(given, str | tuple) or hasattr(given, "shape") else Refused
        )  # An equation.
        raise refusal(phrases.gettext("a function is expected: keep the line that starts with def"))

    def write(self, value: Any) -> str:
        return ""
