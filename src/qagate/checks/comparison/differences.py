"""Sorts the tests of two sets of results by what became of them. Tidying is not removal."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from qagate.engine.world import Alike
from qagate.model.values import Pairs, Status
from qagate.text.test_ids import is_inside

# Of a test with several results, the last of these that it has.
_RANKS: dict[Status, int] = {"skipped": 0, "not_applicable": 0, "passed": 1, "flaky": 1, "failed": 2}
_SKIPPED, _PASSED, _FAILED = range(3)
_PARAMETERS = re.compile(r"\[.*\]$", re.DOTALL)


class SuiteTest(NamedTuple):
    suite: str
    id: str

    @property
    def group(self) -> str:
        return self._parts[0] or self.suite

    @property
    def name(self) -> str:
        return self._parts[1]

    @property
    def _parts(self) -> tuple[str, str]:
        # A title may have brackets of its own in the middle, and parameters may have `::`.
        bare = _PARAMETERS.sub("", self.id)
        if "::" not in bare and "::" in self.id.rpartition("[")[0]:
            bare = self.id.rpartition("[")[0]
        group, separator, _ = bare.rpartition("::")
        return group, self.id[len(group) + len(separator) :]


@dataclass(slots=True)
class Differences:
    added: set[SuiteTest] = field(default_factory=set)
    removed: set[SuiteTest] = field(default_factory=set)
    moved: set[SuiteTest] = field(default_factory=set)
    skipped: set[SuiteTest] = field(default_factory=set)
    newly_failing: set[SuiteTest] = field(default_factory=set)
    already_failing: set[SuiteTest] = field(default_factory=set)
    fixed: set[SuiteTest] = field(default_factory=set)
    # Those of the added that ran. Only such a test can account for a missing one.
    gained: set[SuiteTest] = field(default_factory=set)

    def add(self, suite: str, before: Sequence[Alike], after: Sequence[Alike]) -> None:
        """Every test that is missing counts as removed, until `take_moves`."""
        then, now = _ranks(before), _ranks(after)
        # A test that was told apart from its namesakes is still the one that had that id.
        for env, ranks in _ranks(
            _as_formerly(after, {test for own in then.values() for test in own})
        ).items():
            now[env] = ranks | now[env]
        everywhere, earlier = _merged(now), _merged(then)
        for env, ranks in then.items():
            # The results of one run may be in several envs, such as browsers, and those come and go.
            self._add_earlier(suite, ranks, now.get(env) or everywhere)
        for test, rank in everywhere.items():
            if test not in earlier:
                self.added.add(SuiteTest(suite, test))
                if rank != _SKIPPED:
                    self.gained.add(SuiteTest(suite, test))
            if rank == _FAILED:
                failing = self.already_failing if earlier.get(test) == _FAILED else self.newly_failing
                failing.add(SuiteTest(suite, test))

    def join(self, other: "Differences") -> None:
        for one in fields(self):
            getattr(self, one.name).update(getattr(other, one.name))

    def take_moves(self, failing: Callable[[set[SuiteTest]], set[SuiteTest]], elsewhere: set[str]) -> None:
        """`failing` gives those of some tests whose latest result is a failure, and `elsewhere` has the ids
        that ran in suites with no base."""
        if not self.removed or not (self.gained or elsewhere):
            return
        stuck = failing(self.removed)
        missing, gained = self.removed.copy(), self.gained.copy()
        by_name = defaultdict(list)
        for test in sorted(gained, reverse=True):
            by_name[test.name].append(test)
        for test in sorted(missing - stuck):
            if test.id in elsewhere or by_name[test.name]:
                missing.remove(test)
                gained.discard(by_name[test.name].pop() if test.id not in elsewhere else test)
        gains, losses = (Counter((test.suite, test.group) for test in own) for own in (gained, missing))
        renamed = {
            test
            for test in missing - stuck
            if gains[test.suite, test.group] >= losses[test.suite, test.group]
        }
        self.moved, self.removed = self.removed - (missing - renamed), missing - renamed

    def _add_earlier(self, suite: str, then: dict[str, int], now: dict[str, int]) -> None:
        modules = {test: rank for test, rank in now.items() if rank != _PASSED and "::" not in test}
        for test, rank in then.items():
            if rank == _SKIPPED:
                continue
            found = now[test] if test in now else _without_a_result(test, rank, now, modules)
            if found is None:
                self.removed.add(SuiteTest(suite, test))
            elif found == _SKIPPED:
                self.skipped.add(SuiteTest(suite, test))
            elif found == _PASSED and rank == _FAILED:
                self.fixed.add(SuiteTest(suite, test))


def _without_a_result(test: str, was: int, now: dict[str, int], modules: dict[str, int]) -> int | None:
    """What a test's module or parent says of it; or, of a file that did not load, what its tests say."""
    if was == _FAILED and "::" not in test and any(is_inside(other, test) for other in now):
        return _PASSED
    parent = test
    # Go does not report the subtests of a test that was skipped, or that failed before them.
    while "/" in parent.partition("::")[2]:
        parent = parent.rpartition("/")[0]
        if now.get(parent, _PASSED) != _PASSED:
            return now[parent]
    return next((rank for module, rank in modules.items() if is_inside(test, module)), None)


def _as_formerly(results: Iterable[Alike], known: set[str]) -> list[Alike]:
    return [
        one._replace(tests=(one.former_id,)) for one in results if one.former_id and one.former_id in known
    ]


def _ranks(results: Iterable[Alike]) -> dict[Pairs, dict[str, int]]:
    found: dict[Pairs, dict[str, int]] = {}
    for alike in sorted(results, key=lambda one: _RANKS[one.status]):
        found.setdefault(alike.env, {}).update(dict.fromkeys(alike.tests, _RANKS[alike.status]))
    return found


def _merged(by_env: dict[Pairs, dict[str, int]]) -> dict[str, int]:
    if len(by_env) == 1:
        return next(iter(by_env.values()))
    return dict(sorted((one for ranks in by_env.values() for one in ranks.items()), key=lambda one: one[1]))
