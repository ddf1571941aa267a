"""Numbers as the students' language writes them, and `<<expression>>` templates."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from types import CodeType
from typing import Any

import numpy as np

from regression_language import phrases, students

LONGEST_ROW_SHOWN = 12
_IN_MATHS = str.maketrans(
    {",": "{,}", "−": "-", phrases.POINT: phrases.POINT_IN_MATHS, phrases.COMMA: phrases.COMMA_IN_MATHS}
)


@functools.lru_cache
def simplified(text: str) -> str:
    """Text without letter case, accents, spaces or punctuation, for comparing what people type."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if char.isalnum())


def decimal_mark() -> str:
    return phrases.decimal_mark(students.language)


def written(value: Any, decimals: int = 4) -> str:
    """`french` as a phrase, for a text that may be kept."""
    if isinstance(value, str):
        return value
    if not isinstance(value, float | int) and np.ndim(value):
        items = np.ravel(value)
        shown = [written(item, decimals) for item in items[:LONGEST_ROW_SHOWN]]
        if len(items) > LONGEST_ROW_SHOWN:
            shown.append("…")
        return phrases.joined(phrases.COMMA, shown)
    return phrases.Phrase(_digits(float(value), decimals))


def french(value: Any, decimals: int = 4) -> str:
    """A number or a row of numbers as the students write it: `0,5 ; 2` in French, `0.5, 2` in English."""
    return phrases.worded(phrases.stored(written(value, decimals)))


@functools.lru_cache(maxsize=4096)  # A class gives the same few numbers.
def _digits(number: float, decimals: int) -> str:
    if math.isnan(number):
        return "…"
    if abs(number) >= 1e12:
        text = f"{number:.3g}"
    else:
        text = f"{round(number, decimals) + 0.0:.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if decimals else text
    return text.replace(".", phrases.POINT).replace("-", "−")


def _term(value: float) -> str:
    text = written(value)
    return phrases.joined("", ["(", text, ")"]) if text.startswith("−") else text


def _plus(values: Iterable[float]) -> str:
    return phrases.joined(" + ", map(_term, values))


def _squares(values: Iterable[float]) -> str:
    return phrases.joined(" + ", (phrases.joined("", [_term(value), "^2"]) for value in values))


@functools.lru_cache(maxsize=1024)
def _compiled(expression: str) -> CodeType:
    return compile(expression.strip(), "<string>", "eval")


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Replace each `<<expression>>` of the teacher's Markdown by its value, in or out of `$…$`."""
    scope = {"term": _term, "plus": _plus, "squares": _squares, "french": written, **values}
    if scope["french"] is french:  # The notebook imported it.
        scope["french"] = written

    def replace(match: re.Match[str]) -> str:
        text = phrases.stored(written(eval(_compiled(match[1]), scope)))
        in_maths = len(re.findall(r"\$+", template[: match.start()])) % 2
        return text.replace(" ; ", r"\ ;\ ").translate(_IN_MATHS) if in_maths else text

    return phrases.restored(re.sub(r"<<(.+?)>>", replace, template))
