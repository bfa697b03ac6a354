"""The totals of a decision: of results, and of the tests that they are results of."""

from array import array
from collections import Counter
from collections.abc import Iterable

from qagate.engine.case import Case
from qagate.engine.group import Group, digests_of
from qagate.model.decision import Counts

# More digests are told apart in several lots, since one set of a million would double the peak memory.
_MOST_IN_ONE_LOT = 1 << 17
_LOTS = 32


def result_counts(case: Case, groups: Iterable[Group]) -> Counts:
    counts: Counter[str] = Counter()
    for group in groups:
        if group.counted and case.results.is_current(group):
            counts[group.common.status.replace("not_applicable", "skipped")] += len(group)
    return Counts(**counts)


def is_exit_status(case: Case, group: Group) -> bool:
    """Whether it stands for a command in which no tests were seen."""
    run = case.results.run_of(group)
    return run is not None and run.is_exit_only


def counts_of_tests(case: Case) -> Counts:
    """Each test once, by its outcome, however often it ran. A check or an exit status is no test."""
    counts: Counter[str] = Counter()
    for place, groups in case.results.by_place.items():
        own = [group for group in groups if _holds_tests(case, group)]
        unpassed = digests_of(group for group in own if group.common.status != "passed")
        passed, also_passed = _passes([g for g in own if g.common.status == "passed"], unpassed)
        counts["passed"] += passed
        retried = digests_of(group for group in own if group.common.status == "flaky")
        notable = case.tests[place].notable
        for digest in unpassed:
            if digest in notable and notable[digest].state in ("failed", "flaky"):
                counts[notable[digest].state] += 1
            else:
                counts[
                    "flaky" if digest in retried else "passed" if digest in also_passed else "skipped"
                ] += 1
    return Counts(**counts)


def _holds_tests(case: Case, group: Group) -> bool:
    results = case.results
    is_test = group.counted and group not in results.checks and not is_exit_status(case, group)
    return is_test and results.is_current(group)


def _passes(groups: list[Group], others: set[int]) -> tuple[int, set[int]]:
    """How many of these tests are not among `others`, and those that are."""
    number, shared = 0, set[int]()
    for lot in _lots(groups):
        number += len(lot)
        shared |= lot & others
    return number - len(shared), shared


def _lots(groups: list[Group]) -> Iterable[set[int]]:
    """Their digests, each in just one of the sets."""
    if sum(len(group.digests) for group in groups) <= _MOST_IN_ONE_LOT:
        return [digests_of(groups)]
    lots = [array("q") for _ in range(_LOTS)]
    appends, mask = [lot.append for lot in lots], _LOTS - 1
    for group in groups:
        for digest in group.digests:
            appends[digest & mask](digest)
    return map(set, lots)
