"""Each test with its outcome on the candidate, its scenarios and its history."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from qagate.engine.case import Case
from qagate.engine.group import Group
from qagate.engine.histories import OnSource
from qagate.engine.outcomes import state_of_group
from qagate.model.decision import STATES, State
from qagate.model.listing import LinkedScenario, ListedTest, SourceCounts
from qagate.model.values import time_text
from qagate.text.globs import id_matcher
from qagate.views.phrases import link_text

# A test that ran in one env and was skipped in another is listed by how it ran.
_WORST_FIRST: tuple[State, ...] = (
    "failed",
    "flaky",
    "passed",
    "unverified",
    "skipped",
    "not_applicable",
    "stale",
)
_Key = tuple[str, str]


def listed_tests(case: Case, glob: str) -> list[ListedTest]:
    """The case must have kept the names of all its results."""
    matches = id_matcher(glob)
    states: dict[_Key, set[State]] = defaultdict(set)
    scenarios: dict[_Key, set[str]] = defaultdict(set)
    for group, test, state in _outcomes(case):
        if matches(test):
            states[group.suite or "", test].add(state)
            scenarios[group.suite or "", test].update(group.scenarios)
    seen = {group.suite for group in case.results.groups}
    # A fresh clone has only what `sync` fetched.
    for suite in case.setup.policy.suites.keys() - seen:
        states.update({(suite, test): set() for test in case.histories.latest_tests(suite) if matches(test)})
    histories = {suite: case.histories.of(suite, [glob]) for suite in {suite for suite, _ in states}}
    return [
        ListedTest(
            test,
            suite or None,
            min(states[suite, test], key=_WORST_FIRST.index, default=STATES[-1]),
            tuple(_links(case, test, scenarios[suite, test])),
            _counts(histories[suite].get(test, ())),
        )
        for suite, test in sorted(states)
    ]


def worst_first(tests: Iterable[ListedTest]) -> list[ListedTest]:
    return sorted(tests, key=lambda test: (-test.history.flaked, test.history.sources))


def _outcomes(case: Case) -> Iterator[tuple[Group, str, State]]:
    results = case.results
    for group in results.groups:
        if group in results.checks:
            continue
        if results.is_stale(group):
            yield from ((group, group.name(index), "stale") for index in results.remaining(group, None))
            continue
        own = state_of_group(group, results.overall(group)).state if results.is_current(group) else "stale"
        notable = case.tests[group.place].notable
        for index, digest in enumerate(group.digests):
            yield group, group.name(index), notable[digest].state if digest in notable else own


def _links(case: Case, test: str, keys: set[str]) -> Iterator[LinkedScenario]:
    for key in sorted(keys):
        scenario = case.catalog.scenarios[key]
        yield LinkedScenario(scenario.id, link_text(test, scenario.id, [glob for glob, _ in scenario.tests]))


def _counts(history: Sequence[OnSource]) -> SourceCounts:
    flakes = [one.time for one in history if one.flaked]
    failed = sum(one.failed and not one.flaked for one in history)
    return SourceCounts(len(history), len(flakes), failed, time_text(max(flakes)) if flakes else None)
