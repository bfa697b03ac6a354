"""Sorts the tests of two sets of results by what became of them. Tidying is not removal."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import NamedTuple

from qagate.engine.world import Alike
from qagate.model.values import Pairs, Status
from qagate.text.test_ids import is_inside

# Of a test with several results, the last of these that it has.
_RANKS: dict[Status, int] = {"skipped": 0, "not_applicable": 0, "passed": 1, "flaky": 1, "failed": 2}
_SKIPPED, _PASSED, _FAILED = range(3)
_PARAMETERS = re.compile(r"\[.*\]$", re.DOTALL)
# What a parameter's id may hold that differs from run to run: an address, a path, a UUID, a date or a time.
_VOLATILE = re.compile(
    r"0x[0-9a-fA-F]{6,}|(?<![\w/])(?:/|[A-Z]:\\+)(?:[\w.-]+[/\\]+)+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d(?:\.\d+)?|\d{10,}(?:\.\d+)?"
)
# pytest names a value that it cannot print by its argument and its position, as in `test_parse[value3]`.
_POSITION = re.compile(r"(?<=[\[-])([A-Za-z_]+)\d+(?=[\]-])")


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
    def lasting_name(self) -> str:
        """Without what may change though the test does not."""
        return _POSITION.sub(r"\1", _VOLATILE.sub("*", self.name))

    @property
    def _parts(self) -> tuple[str, str]:
        # A title may have brackets of its own in the middle, and parameters may have `::`.
        bare = _PARAMETERS.sub("", self.id)
        if "::" not in bare and "::" in self.id.rpartition("[")[0]:
            bare = self.id.rpartition("[")[0]
        group, separator, _ = bare.rpartition("::")
        return group, self.id[len(group) + len(separator) :]


# A suite, and a group in it.
_Group = tuple[str, str]


def _group_of(test: SuiteTest) -> _Group:
    return test.suite, test.group


def _is_same_class(one: _Group, other: _Group) -> bool:
    name, other_name = (re.split(r"::|\.", group)[-1] for _, group in (one, other))
    return name == other_name and name[:1].isupper()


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
    # The groups that have tests on both sides.
    kept: set[_Group] = field(default_factory=set)

    def add(self, suite: str, before: Sequence[Alike], after: Sequence[Alike]) -> None:
        """Every test that is missing counts as removed, until `take_moves`."""
        then, now = _ranks(before), _ranks(after)
        # A test that was told apart from its namesakes is still the one that had that id.
        for env, ranks in _ranks(
            _as_formerly(after, {test for own in then.values() for test in own})
        ).items():
            now[env] = ranks | now[env]
        everywhere, earlier = _merged(now), _merged(then)
        if earlier.keys() != everywhere.keys():
            old, new = ({_group_of(SuiteTest(suite, test)) for test in own} for own in (earlier, everywhere))
            self.kept |= old & new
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
        missing -= {test for test in missing - stuck if test.id in elsewhere}
        heirs = self._heirs()

        def home(test: SuiteTest) -> _Group:
            return heirs.get(_group_of(test), _group_of(test))

        # The likeliest pairs come first, so that a test which is really gone is the one that is left.
        for key in (lambda test: (home(test), test.lasting_name), attrgetter("lasting_name")):
            waiting = defaultdict(list)
            for test in sorted(gained, reverse=True):
                waiting[key(test)].append(test)
            for test in sorted(missing - stuck):
                if waiting[key(test)]:
                    missing.remove(test)
                    gained.remove(waiting[key(test)].pop())
        gains, losses = Counter(map(home, gained)), Counter(map(home, missing))
        renamed = {test for test in missing - stuck if gains[home(test)] >= losses[home(test)]}
        self.moved, self.removed = self.removed - (missing - renamed), missing - renamed

    def _heirs(self) -> dict[_Group, _Group]:
        """For a group that is gone, the new one that has most of its tests, or some and its class name."""
        lost, homes = defaultdict(set), defaultdict(set)
        for test in self.removed:
            if _group_of(test) not in self.kept:
                lost[_group_of(test)].add(test.lasting_name)
        for test in self.gained:
            if _group_of(test) not in self.kept:
                homes[test.lasting_name].add(_group_of(test))
        shared = Counter((old, new) for old, names in lost.items() for name in names for new in homes[name])
        heirs: dict[_Group, _Group] = {}
        taken = set()
        for (old, new), count in sorted(shared.items(), key=lambda one: (-one[1], one[0])):
            is_like = count * 2 > len(lost[old]) or _is_same_class(old, new)
            if is_like and old not in heirs and new not in taken:
                heirs[old] = new
                taken.add(new)
        return heirs

    def _add_earlier(self, suite: str, then: dict[str, int], now: dict[str, int]) -> None:
        # A case that is put into a list gives those after it, skipped ones too, the ids of their neighbours.
        vacated = Counter(
            _POSITION.sub(r"\1", test)
            for test, rank in then.items()
            if rank == _SKIPPED and now.get(test, _SKIPPED) != _SKIPPED and _POSITION.search(test)
        )
        modules = {test: rank for test, rank in now.items() if rank != _PASSED and "::" not in test}
        for test, rank in then.items():
            if rank == _SKIPPED:
                continue
            found = now[test] if test in now else _without_a_result(test, rank, now, modules)
            if found is None:
                self.removed.add(SuiteTest(suite, test))
            elif found == _SKIPPED and rank == _PASSED and vacated[_POSITION.sub(r"\1", test)]:
                vacated[_POSITION.sub(r"\1", test)] -= 1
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
