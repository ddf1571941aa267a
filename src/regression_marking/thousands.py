"""Numbers such as `1,234`, which marking also tries the other way."""

import re

from regression_tutor.reader.commas import FIRST_GROUP, GROUP

# Some students also mark thousands with a point, as in 12.480.
_EITHER_WAY = re.compile(rf"(?<![\w.]){FIRST_GROUP}(?:(?:,{GROUP})+|(?:\.{GROUP})+)(?![0-9])")


def ambiguous_numbers(text: str) -> list[str]:
    return _EITHER_WAY.findall(text)


def as_thousands(text: str) -> str:
    return _EITHER_WAY.sub(lambda number: re.sub("[,.]", "", number[0]), text)


def as_decimals(text: str) -> str:
    return _EITHER_WAY.sub(lambda number: number[0].replace(",", "."), text)
