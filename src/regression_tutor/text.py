"""Numbers as the students' language writes them, and `<<expression>>` templates."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from types import CodeType
from typing import Any

import numpy as np

from regression_language import students

LONGEST_ROW_SHOWN = 12


def simplified(text: str) -> str:
    """Text without letter case, accents, spaces or punctuation, for comparing what people type."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if char.isalnum())


def decimal_mark() -> str:
    return students.gettext("0.5")[1]


def row_separator() -> str:
    return " ; " if decimal_mark() == "," else ", "


def french(value: Any, decimals: int = 4) -> str:
    """A number or a row of numbers as the students write it: `0,5 ; 2` in French, `0.5, 2` in English."""
    if isinstance(value, str):
        return value
    if not isinstance(value, float | int) and np.ndim(value):
        items = np.ravel(value)
        shown = [french(item, decimals) for item in items[:LONGEST_ROW_SHOWN]]
        if len(items) > LONGEST_ROW_SHOWN:
            shown.append("…")
        return row_separator().join(shown)
    return _with_a_point(float(value), decimals).replace(".", decimal_mark())


@functools.lru_cache(maxsize=4096)  # A class gives the same few numbers.
def _with_a_point(number: float, decimals: int) -> str:
    if math.isnan(number):
        return "…"
    if abs(number) >= 1e12:
        text = f"{number:.3g}"
    else:
        text = f"{round(number, decimals) + 0.0:.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if decimals else text
    return text.replace("-", "−")


def points(value: float) -> str:
    if value % 1:  # French says « 1,5 point », and English "1.5 points".
        shown = french(value, 2)
        if value < 2:
            return students.gettext("{fraction} points", fraction=shown)
        return students.ngettext("{number} point", "{number} points", math.ceil(value), number=shown)
    return students.ngettext("{number} point", "{number} points", int(value), number=french(value, 2))


def _term(value: float) -> str:
    text = french(value)
    return f"({text})" if text.startswith("−") else text


def _plus(values: Iterable[float]) -> str:
    return " + ".join(_term(value) for value in values)


def _squares(values: Iterable[float]) -> str:
    return " + ".join(f"{_term(value)}^2" for value in values)


@functools.lru_cache(maxsize=1024)
def _compiled(expression: str) -> CodeType:
    return compile(expression.strip(), "<string>", "eval")


def _as_maths(text: str) -> str:
    if decimal_mark() == ",":
        return text.replace(",", "{,}").replace("−", "-").replace(" ; ", r"\ ;\ ")
    return text.replace("−", "-").replace(", ", r",\ ")


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Replace each `<<expression>>` of the teacher's Markdown by its value, in or out of `$…$`."""
    scope = {"term": _term, "plus": _plus, "squares": _squares, "french": french, **values}

    def replace(match: re.Match[str]) -> str:
        text = french(eval(_compiled(match[1]), scope))
        in_maths = len(re.findall(r"\$+", template[: match.start()])) % 2
        return _as_maths(text) if in_maths else text

    return re.sub(r"<<(.+?)>>", replace, template)
