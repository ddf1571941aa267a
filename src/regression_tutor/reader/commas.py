"""`1,234` is a decimal in a French handout, and a thousand in an English one.

It goes by the handout that the student has, and not by the course's setting, which may have changed since.
"""

import re
from collections.abc import Sequence

from regression_language import Audience, phrases, students

from .tokens import Token

handout = Audience("")  # The grader gives it each copy's language. In a kernel it is the students'.

_FIRST_GROUP, _GROUP = r"[1-9][0-9]{0,2}", r"[0-9]{3}"
# Some students also mark thousands with a point, as in 12.480.
_EITHER_WAY = re.compile(rf"(?<![\w.]){_FIRST_GROUP}(?:(?:,{_GROUP})+|(?:\.{_GROUP})+)(?![0-9])")


def handout_language() -> str:
    return handout.language or students.language


def comma_marks_thousands() -> bool:
    return phrases.decimal_mark(handout_language()) == "."


def has_thousands_comma(tokens: Sequence[Token], position: int) -> bool:
    """Whether a group of digits stands here, with a comma and another group stuck to it."""
    if not (comma_marks_thousands() and 0 <= position < len(tokens) - 2):
        return False
    first, comma, group = tokens[position : position + 3]
    goes_on = position > 1 and tokens[position - 1].text == "," and not first.spaced
    return bool(
        re.fullmatch(f"{_FIRST_GROUP}|{_GROUP}" if goes_on else _FIRST_GROUP, first.text)
        and comma.text == ","
        and re.fullmatch(rf"{_GROUP}(\.[0-9]*)?", group.text)
        and not (comma.spaced or group.spaced)
    )


def ambiguous_numbers(text: str) -> list[str]:
    return _EITHER_WAY.findall(text)


def as_thousands(text: str) -> str:
    return _EITHER_WAY.sub(lambda number: re.sub("[,.]", "", number[0]), text)


def as_decimals(text: str) -> str:
    return _EITHER_WAY.sub(lambda number: number[0].replace(",", "."), text)
