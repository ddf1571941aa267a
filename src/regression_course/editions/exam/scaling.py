"""Scales points to an exam's total, in steps that a marker can add up."""

import math
from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import groupby

STEPS = (Fraction(1, 4), Fraction(1, 10), Fraction(1, 20), Fraction(1, 100))

Item = tuple[Hashable, ...]  # An exercise, then one of its parts, and so on down to what earns the points.


def _share_out(steps: int, exact: dict[Item, Fraction], depth: int) -> dict[Item, int]:
    """By largest remainders at each depth, so that every sum is less than a step from its exact value."""
    if len(exact) == 1:
        return dict.fromkeys(exact, steps)
    groups = [dict(group) for _, group in groupby(exact.items(), lambda pair: pair[0][depth])]
    sums = [sum(group.values()) for group in groups]
    shares = [math.floor(each) for each in sums]
    for rank in sorted(range(len(sums)), key=lambda rank: shares[rank] - sums[rank])[: steps - sum(shares)]:
        shares[rank] += 1
    shared = (_share_out(share, group, depth + 1) for share, group in zip(shares, groups, strict=True))
    return {item: share for each in shared for item, share in each.items()}


def scaled(points: Mapping[Item, float], total: float | None) -> dict[Item, float]:
    """They add up to `total`. Raises ValueError if that would leave one with nothing."""
    own = {item: Fraction(value).limit_denominator(10_000) for item, value in points.items()}
    if total is None or (whole := Fraction(str(total))) == sum(own.values()):
        return dict(points)
    exact = {item: value * whole / sum(own.values()) for item, value in own.items()}
    smallest = min(filter(None, exact.values()))
    for step in STEPS:
        if step <= smallest and not whole % step:
            shares = _share_out(int(whole / step), {item: value / step for item, value in exact.items()}, 0)
            return {item: float(share * step) for item, share in shares.items()}
    raise ValueError(f"a total of {total:g} would leave a question with less than 0.01 point.")
