"""Arithmetic that keeps a figure the number that was written."""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import mean


def exact(number: float) -> Fraction:
    """The number as it was written, so that 3 of 10 meets 0.3 and 110 is no more than 10% over 100."""
    return Fraction(repr(number))


def statistic(stat: str, ordered: Sequence[float]) -> float:
    """Of samples that are sorted and not empty. A percentile is by nearest rank, so it is a real sample."""
    count = len(ordered)
    if stat in ("mean", "median"):
        average = mean(ordered if stat == "mean" else ordered[(count - 1) // 2 : count // 2 + 1])
        # The mean of 0.1 and 0.2 must not exceed a limit of 0.15 by its last bit.
        return float(f"{average:.15g}")
    if stat in ("min", "max"):
        return ordered[0 if stat == "min" else -1]
    return ordered[math.ceil(Fraction(stat[1:]) * count / 100) - 1]


def rounded(number: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(number, 12) + 0.0
