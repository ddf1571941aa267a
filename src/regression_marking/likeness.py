"""How a wrong number or row stands to the values that it could have been. Each is flat, and may hold NaN."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from .tolerance import Floats, close, half_unit

# As shares of the value that was due.
ORDINARY_MISTAKE = 0.45  # Dividing by 3 for 4, or leaving a term out.
ORDINARY_IN_A_ROW = 0.25
BESIDE_A_SLIP = 0.1
ROUNDED_STEP = 0.005  # What rounding one step to three digits changes;
ROUNDED_STEP_SHOWN = 0.02  # and to two, which is believed if the line shows its working.
LARGEST_SHIFT = 2  # Of the decimal comma.
LARGEST_DENOMINATOR = 12


def is_filler(given: Floats, expected: Floats) -> bool:
    """Zero, or a row of one repeated value, where the right answer is no such thing."""
    if not given.any():
        return not np.allclose(given, expected)
    is_repeated = given.size > 1 and np.ptp(given) == 0
    return bool(is_repeated and not np.allclose(given, expected) and not np.isclose(np.ptp(expected), 0))


def is_mostly_zeros(given: Floats, expected: Floats) -> bool:
    return bool(np.mean((given == 0) & ~np.isclose(expected, 0)) > 0.5)


def is_within(given: Floats, target: Floats, share: float) -> bool:
    return bool(math.hypot(*(given - target)) <= share * math.hypot(*target))


def is_ordinary_mistake(given: Floats, target: Floats, decimals: int) -> bool:
    """Not far off; or right but for the sign, the place of the comma, or half of its entries."""
    if is_within(given, target, ORDINARY_MISTAKE if given.size == 1 else ORDINARY_IN_A_ROW):
        return True
    shifts = 10.0 ** np.arange(-LARGEST_SHIFT, LARGEST_SHIFT + 1)
    is_shifted = any(is_within(np.abs(given), np.abs(target) * shift, ROUNDED_STEP) for shift in shifts)
    return is_shifted or bool(close(np.abs(given), np.abs(target), decimals).mean() >= 0.5)


def is_very_near(given: Floats, target: Floats, decimals: int, shows_working: bool) -> bool:
    share = ROUNDED_STEP_SHOWN if shows_working else ROUNDED_STEP
    is_cut_twice = np.allclose(given, np.trunc(target * 10.0 ** (decimals - 1)) / 10.0 ** (decimals - 1))
    if is_cut_twice and is_within(given, target, BESIDE_A_SLIP):  # 12,5 for 12,571
        return True
    return bool(np.allclose(given, target, rtol=share, atol=half_unit(decimals)))


def is_in_another_unit(given: Floats, target: Floats, ratios: Iterable[float]) -> bool:
    """The tolerance is wide, since a value in a larger unit keeps few digits."""
    return any(
        is_within(given * ratio**power, target, BESIDE_A_SLIP) for ratio in ratios for power in (1, -1)
    )


def simple_fraction(given: float, decimals: int) -> list[float]:
    """6,67 may be 20/3."""
    fraction = float(Fraction(given).limit_denominator(LARGEST_DENOMINATOR))
    return [fraction] if round(fraction, decimals) == given else []
