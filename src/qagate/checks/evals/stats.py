"""The statistics. The task is the unit throughout, because repeats of one task are not independent."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

# How many tasks had each (passes, trials).
Scores = Mapping[tuple[int, int], int]
Interval = tuple[float, float]

MOST_TASKS = 10_000_000


def rate(scores: Scores, sign: str, k: int) -> Fraction | None:
    """pass@k or pass^k, exactly, over the tasks that have k trials."""
    total, tasks = Fraction(), 0
    for (passes, trials), count in scores.items():
        if trials >= k:
            alike = Fraction(math.comb(passes if sign == "^" else trials - passes, k), math.comb(trials, k))
            total += count * (alike if sign == "^" else 1 - alike)
            tasks += count
    return total / tasks if tasks else None


def rate_curves(scores: Scores, most: int) -> tuple[list[float], list[float]]:
    """pass@k and pass^k for k from 1 to the fewest trials of any task, or to `most`."""
    ks = min(most, min((trials for _, trials in scores), default=0))
    all_failed = _all_drawn({(trials - passes, trials): n for (passes, trials), n in scores.items()}, ks)
    return [1 - chance for chance in all_failed], _all_drawn(scores, ks)


def _all_drawn(scores: Scores, ks: int) -> list[float]:
    """The mean of C(hits, k) / C(trials, k), as a running product: the binomials themselves are huge."""
    sums = [0.0] * ks
    # Sorted, since a sum of floats depends on their order.
    for (hits, trials), count in sorted(scores.items()):
        chance = float(count)
        for drawn in range(min(ks, hits)):
            chance *= (hits - drawn) / (trials - drawn)
            sums[drawn] += chance
    tasks = sum(scores.values())
    return [total / tasks for total in sums]


def _z(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(observed: float, tasks: int, confidence: float) -> Interval:
    """With several trials a task this errs on the wide side: no rate varies more than a 0 or 1 does."""
    spread = _z(confidence) ** 2 / tasks
    centre = observed + spread / 2
    half = math.sqrt(spread * observed * (1 - observed) + spread**2 / 4)
    return max((centre - half) / (1 + spread), 0.0), min((centre + half) / (1 + spread), 1.0)


class Changes(NamedTuple):
    """Two arms on the same tasks. With several trials a task, `gained` and `lost` are fractional."""

    gained: Fraction
    lost: Fraction
    tasks: int

    @classmethod
    def of(cls, differences: Mapping[Fraction, int]) -> "Changes":
        """From how many tasks had each difference in pass rate. Keeps their mean and their spread."""
        net = sum((change * count for change, count in differences.items()), Fraction())
        moved = max(sum((change**2 * count for change, count in differences.items()), Fraction()), abs(net))
        return cls((moved + net) / 2, (moved - net) / 2, sum(differences.values()))

    @property
    def difference(self) -> Fraction:
        return (self.gained - self.lost) / self.tasks

    def interval(self, confidence: float) -> Interval:
        return tango(float(self.gained), float(self.lost), self.tasks, confidence)

    def tasks_to_settle(self, threshold: float, confidence: float) -> int | None:
        """The fewest tasks whose interval leaves out `threshold`, if they gain and lose at the same rates."""

        def settled(tasks: int) -> bool:
            gained, lost = (float(count * tasks / self.tasks) for count in (self.gained, self.lost))
            return not _plausible(threshold, gained, lost, tasks, _z(confidence))

        sizes = range(self.tasks + 1, MOST_TASKS + 1)
        index = bisect_left(sizes, True, key=settled)
        return sizes[index] if index < len(sizes) else None


@lru_cache(maxsize=4096)
def tango(gained: float, lost: float, tasks: int, confidence: float) -> Interval:
    """Tango's score interval for a difference of paired proportions."""
    z = _z(confidence)

    def limit(outside: float) -> float:
        inside = (gained - lost) / tasks
        for _ in range(50):
            middle = (inside + outside) / 2
            if _plausible(middle, gained, lost, tasks, z):
                inside = middle
            else:
                outside = middle
        return outside

    return limit(-1.0), limit(1.0)


def _plausible(delta: float, gained: float, lost: float, tasks: int, z: float) -> bool:
    """Whether the score test accepts `delta`. Multiplied out, as its variance is 0 where nothing changed."""
    b = (2 * tasks - gained + lost) * delta - gained - lost
    c = -lost * delta * (1 - delta)
    loss_rate = (math.sqrt(max(b * b - 8 * tasks * c, 0.0)) - b) / (4 * tasks)
    variance = tasks * (2 * loss_rate + delta * (1 - delta))
    return (gained - lost - tasks * delta) ** 2 <= z * z * variance


def mcnemar(gained: int, lost: int) -> float:
    """McNemar's exact two-sided p: twice the smaller tail of a fair coin's binomial."""
    changed, fewer = gained + lost, min(gained, lost)
    ways = math.lgamma(changed + 1) - math.lgamma(fewer + 1) - math.lgamma(changed - fewer + 1)
    term, tail = math.exp(ways - changed * math.log(2)), 0.0
    for count in range(fewer, -1, -1):
        tail += term
        term *= count / (changed - count + 1)
    return min(2 * tail, 1.0)
