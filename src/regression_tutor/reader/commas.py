"""`1,234` is a decimal in a French handout, and a thousand in an English one.

It goes by the handout that the student has, and not by the course's setting, which may have changed since.
"""

import re
from collections.abc import Sequence

from regression_language import Audience, phrases, students

from .tokens import Token

handout = Audience("")  # The grader gives it each copy's language. In a kernel it is the students'.

FIRST_GROUP, GROUP = r"[1-9][0-9]{0,2}", r"[0-9]{3}"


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
        re.fullmatch(f"{FIRST_GROUP}|{GROUP}" if goes_on else FIRST_GROUP, first.text)
        and comma.text == ","
        and re.fullmatch(rf"{GROUP}(\.[0-9]*)?", group.text)
        and not (comma.spaced or group.spaced)
    )
