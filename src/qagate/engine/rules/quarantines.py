"""Quarantines that excuse too much, that hide a test which is simply broken, or that are no longer needed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from qagate.engine.case import Case
from qagate.engine.histories import OnSource
from qagate.model.finding import Finding
from qagate.model.values import plural, some_of
from qagate.text.globs import id_matcher

_BROKEN_SOURCES = 5
_RECOVERED_SOURCES = 30


def exceeded_quarantine(case: Case) -> Iterator[Finding]:
    quarantine = case.quarantine
    if quarantine.globs and quarantine.is_exceeded:
        yield Finding(
            code="quarantine-exceeded",
            subject=case.request.gate_name,
            message=f"{plural(len(quarantine.failed), 'quarantined test')} failed, "
            "and this gate excuses at most "
            f"{case.gate.max_quarantined}, so none is excused",
            fix="mend them, since so many at once is seldom flakiness; or raise the gate's `max_quarantined`",
            sources=case.setup.places("gates", case.request.gate_name, "max_quarantined"),
        )


def quarantined_tests(case: Case) -> Iterator[Finding]:
    for index, glob in case.quarantine.globs.items():
        by_suite = _matching(case, glob)
        if not by_suite:
            continue
        case.waivers.note_used(index)
        histories: dict[tuple[str, str], list[OnSource]] = {}
        for suite, tests in by_suite.items():
            found = case.histories.of(suite, [glob])
            histories |= {(suite, test): found.get(test, []) for test in sorted(tests)}
        at = (case.setup.waivers[index][1],)
        if broken := [test for (_, test), history in histories.items() if _is_broken(history)]:
            yield Finding(
                code="quarantine-broken",
                effect="warn",
                subject=glob,
                message=f"{some_of(broken)} failed, and never passed, "
                f"on each of the last {_BROKEN_SOURCES} sources",
                fix="that is a fault and not a flake: mend it, or delete the test",
                sources=at,
            )
        if all(map(_has_recovered, histories.values())):
            yield Finding(
                code="quarantine-recovered",
                effect="warn",
                subject=glob,
                message=f"all that it matches passed on each of the last {_RECOVERED_SOURCES} sources",
                fix="remove the quarantine",
                sources=at,
            )


def _matching(case: Case, glob: str) -> dict[str, set[str]]:
    """By suite. Tests that only old runs had are left out where the suite has a fresh result."""
    matches, former_ids, found = id_matcher(glob), case.tally.former_ids, defaultdict(set)
    for group in case.results.groups:
        if group.suite not in case.fresh_suites or not case.results.is_stale(group):
            for test in group.names or ():
                if matches(test) or (test in former_ids and matches(former_ids[test])):
                    found[group.suite or ""].add(test)
    return found


def _is_broken(history: Sequence[OnSource]) -> bool:
    return len(history) >= _BROKEN_SOURCES and not any(one.passed for one in history[:_BROKEN_SOURCES])


def _has_recovered(history: Sequence[OnSource]) -> bool:
    last = history[:_RECOVERED_SOURCES]
    return len(last) == _RECOVERED_SOURCES and not any(one.failed or one.flaked for one in last)
