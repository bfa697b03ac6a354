"""Chooses among jobs that could close the same gaps."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from qagate.agents.jobs import PlannedJob

# The search is exponential. Past this many jobs, the one that closes most is taken without it.
_SEARCHED = 14
_Choices = frozenset[frozenset[PlannedJob]]


def fewest(choices: Iterable[Iterable[PlannedJob]], cost: Callable[[PlannedJob], float]) -> list[PlannedJob]:
    """The fewest jobs that hold one of each choice, and of those the cheapest."""
    left = frozenset(map(frozenset, choices))
    taken = {job for choice in left if len(choice) == 1 for job in choice}
    left = _without(left, taken)
    while len(counts := Counter(job for choice in left for job in choice)) > _SEARCHED:
        taken.add(min(counts, key=lambda job: (-counts[job], cost(job), job)))
        left = _without(left, taken)

    @cache
    def search(rest: _Choices) -> tuple[PlannedJob, ...]:
        if not rest:
            return ()
        ways = (tuple(sorted((job, *search(_without(rest, {job}))))) for job in min(rest, key=len))
        return min(ways, key=lambda jobs: (len(jobs), sum(map(cost, jobs)), jobs))

    return [*taken, *search(left)]


def _without(choices: _Choices, jobs: set[PlannedJob]) -> _Choices:
    return frozenset(choice for choice in choices if choice.isdisjoint(jobs))
