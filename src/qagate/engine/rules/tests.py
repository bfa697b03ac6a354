"""Failed and flaky tests that no obligation answers for, and what checks found."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from qagate.engine.case import Case
from qagate.engine.group import Group, Place
from qagate.engine.outcomes import Outcome, ResultRef, state_of_group
from qagate.engine.wording import failure_fix, from_the_past, place_text, runnable, said, sources
from qagate.model.finding import Effect, Finding


def failed_tests(case: Case) -> Iterator[Finding]:
    has_no_obligation = _has_no_obligation(case)
    for outcomes in case.tests.values():
        for outcome in outcomes.notable.values():
            if outcome.state != "failed":
                continue
            # The results that an obligation answers for are reported as `obligation-failed`.
            if refs := tuple(ref for ref in outcome.refs if has_no_obligation(ref.seen.group)):
                own = outcome._replace(refs=refs)
                yield _finding(case, "test-failed", "block", own, "failed{}", failure_fix(case, own))


def flaky_tests(case: Case) -> Iterator[Finding]:
    for refs in _flaky_results(case).values():
        own = Outcome(refs[0].seen.group.name(refs[0].position), "flaky", tuple(refs))
        what = "passed{} only when tried again"
        yield _finding(case, "test-flaky", case.gate.flaky, own, what, "find why it does not always pass")


def _has_no_obligation(case: Case) -> Callable[[Group], bool]:
    # A check's failure is reported by its own findings.
    return cache(lambda group: group not in case.results.checks and not any(case.obligations_of(group)))


def _flaky_results(case: Case) -> dict[tuple[Place, int], list[ResultRef]]:
    """By test: the runner's own retries, even those that have aged, and failures that a rerun undid."""
    results, has_no_obligation = case.results, _has_no_obligation(case)

    @cache
    def blocks_as_failed(place: Place, digest: int) -> bool:
        # A failure that is let through, or that a scenario answers for, hides no flakiness.
        groups = (ref.seen.group for ref in case.tests[place].notable[digest].refs)
        return any(has_no_obligation(group) and case.matters(group) for group in groups)

    found = defaultdict(list)
    for group in results.groups:
        status = group.common.status
        if status not in ("flaky", "failed") or results.is_stale(group) or not has_no_obligation(group):
            continue
        seen, notable = state_of_group(group, results.overall(group)), case.tests[group.place].notable
        if seen.state == "unverified":
            continue
        for index, digest in enumerate(group.digests):
            outcome = notable.get(digest)
            is_failed = outcome is not None and outcome.state == "failed"
            if not is_failed or (status == "flaky" and not blocks_as_failed(group.place, digest)):
                found[group.place, digest].append(ResultRef(seen, index))
    return found


def _finding(case: Case, code: str, effect: Effect, outcome: Outcome, what: str, fix: str) -> Finding:
    """`what` has a `{}` for the level and env."""
    groups = list(dict.fromkeys(ref.seen.group for ref in outcome.refs))
    waiver = case.quarantine.excusing(outcome)
    if waiver is not None:
        effect = "waived"
    elif not any(map(case.matters, groups)):
        effect = "warn"
    return Finding(
        code=code,
        effect=effect,
        waiver=waiver,
        subject=outcome.test,
        message=what.format(place_text(outcome.group.common.level, outcome.group.place[1]))
        + said(case, outcome)
        + from_the_past(case, outcome),
        fix=fix,
        sources=sources(outcome.refs),
        scenarios=tuple(sorted({name for group in groups for name in case.ids(group)})),
        suites=runnable(case, [group.suite for group in groups]),
        test_message=case.message(outcome.group, outcome.refs[0].position),
    )


def check_findings(case: Case) -> Iterator[Finding]:
    for check in case.check_results:
        scenarios = (case.catalog.scenarios[check.scenario.casefold()].id,) if check.scenario else ()
        yield from (replace(finding, scenarios=scenarios) for finding in check.findings)
    for checked in case.checked.values():
        yield from checked.findings
