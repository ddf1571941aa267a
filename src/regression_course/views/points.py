"""A number of points, in words."""

import math

from regression_language import students
from regression_tutor.text import french


def points(value: float) -> str:
    if value % 1:  # French says « 1,5 point », and English "1.5 points".
        shown = french(value, 2)
        if value < 2:
            return students.gettext("{fraction} points", fraction=shown)
        return students.ngettext("{number} point", "{number} points", math.ceil(value), number=shown)
    return students.ngettext("{number} point", "{number} points", int(value), number=french(value, 2))
