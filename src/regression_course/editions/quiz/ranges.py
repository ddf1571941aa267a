"""Cuts the number line into ranges that each have one verdict, by asking the field's judge.

No two ranges overlap, so it does not matter that Moodle takes the first that matches.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, TypeVar

from regression_marking.kinds.fields import NumberField
from regression_marking.question import Verdict

EXTRA_DECIMALS = 4  # The ends of a range are found to this many more decimals than the question asks for.
FAR = 1000  # A number this many times the largest candidate stands for all the others.
MOST_TRIALS = 5000  # Past this, the verdict changes with every number, and no list of ranges holds it.
HALVINGS_OF_A_WIDE_RANGE = 3  # Two numbers may both be right, as −7 and 7, and those between them wrong.
SHARE_DECIMALS = 7  # Moodle stores no more.
_NOISE = 1e-3  # Of binary floats, in steps: an end that falls on a step must not miss it.


class Unmarkable(Exception):
    """Moodle's rules cannot give this answer our marks."""


@dataclass(frozen=True)
class Credit:
    """As much of a verdict as Moodle can show. Full marks need no message, as nothing is carried."""

    share: float
    message: str = ""

    @classmethod
    def of(cls, verdict: Verdict) -> "Credit":
        share = round(float(verdict.share), SHARE_DECIMALS)
        return cls(share, verdict.message if share < 1 else "")


Outcome = TypeVar("Outcome", Credit, Verdict)


@dataclass(frozen=True)
class Range(Generic[Outcome]):
    low: Decimal
    high: Decimal
    outcome: Outcome


def ranges(field: NumberField, shown: Callable[[Verdict], Outcome]) -> tuple[list[Range[Outcome]], Outcome]:
    """The ranges, and what becomes of a number that is in none. `shown` keeps what tells verdicts apart."""
    decimals = field.decimals + EXTRA_DECIMALS
    steps_in_one = 10.0**decimals
    tried: dict[int, Outcome] = {}  # by the number, counted in steps

    def number(steps: int) -> Decimal:
        return Decimal(steps).scaleb(-decimals)

    def outcome(steps: int) -> Outcome:
        if steps not in tried:
            if len(tried) > MOST_TRIALS:
                raise Unmarkable
            tried[steps] = shown(field.judge(float(number(steps))))
        return tried[steps]

    def find_ends(low: int, high: int, checks: int = HALVINGS_OF_A_WIDE_RANGE) -> None:
        """Where the candidates foresaw every change of verdict, this has nothing to halve."""
        changes = outcome(low) != outcome(high) and high - low > 1
        pays_widely = outcome(low).share > 0 and high - low > 10**EXTRA_DECIMALS
        if changes or (pays_widely and checks > 0):
            middle = (low + high) // 2
            find_ends(low, middle, checks - 1)
            find_ends(middle, high, checks - 1)

    far = FAR * round(steps_in_one * max(abs(each.value) + each.tolerance for each in field.candidates))
    landmarks = {-far, far}
    for candidate in field.candidates:
        low = math.ceil((candidate.value - candidate.tolerance) * steps_in_one - _NOISE)
        high = math.floor((candidate.value + candidate.tolerance) * steps_in_one + _NOISE)
        landmarks |= {low - 1, low, high, high + 1}
    for low, high in itertools.pairwise(sorted(landmarks)):
        find_ends(low, high)
    otherwise = min(outcome(far), outcome(-far), key=lambda each: each.share)
    runs = ((alike, list(steps)) for alike, steps in itertools.groupby(sorted(tried), outcome))
    found = [Range(number(steps[0]), number(steps[-1]), alike) for alike, steps in runs if alike != otherwise]
    return found, otherwise
