"""Passes that do not show that they are about the candidate."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from qagate.engine.case import Case
from qagate.engine.freshness import Shortfall
from qagate.engine.group import Group, Place, digests_of
from qagate.engine.wording import runnable, suite_command, void_command
from qagate.model.finding import Finding
from qagate.model.values import PASSES, plural


def missing_provenance(case: Case) -> Iterator[Finding]:
    results = case.results

    @cache
    def proven(place: Place) -> set[int]:
        return digests_of(filter(results.proves, results.by_place[place]))

    unverified: dict[tuple[str, Shortfall], list[Group]] = defaultdict(list)
    no_provenance = []
    for group in results.groups:
        validity = results.overall(group)
        # Age is left aside: a pass that blocks does not stop blocking by growing old.
        if group.common.status not in PASSES or validity.stale:
            continue
        if (
            validity.unverified
            and case.is_outside_required(group)
            and not proven(group.place).issuperset(group.digests)
        ):
            unverified[group.input.path, validity.unverified].append(group)
        elif validity.no_provenance and case.gate.provenance == "optional":
            no_provenance.append(group)
    for (path, shortfall), groups in unverified.items():
        yield Finding(
            code="provenance-missing",
            subject=path,
            message=f"{_passes(groups)} cannot count: {shortfall.why}",
            fix=_fix(case, groups[0], shortfall),
            sources=(groups[0].at(),),
            suites=runnable(case, [group.suite for group in groups]),
        )
    if no_provenance:
        yield _warning(case, no_provenance)


def _fix(case: Case, group: Group, shortfall: Shortfall) -> str:
    fix = shortfall.fix or "capture it with `qagate run`"
    is_only_to_run = fix == "run it again" or fix.startswith("capture it")
    if not is_only_to_run:
        return fix
    results, run = case.results, case.results.run_of(group)
    has_run_since = any(one.suite == group.suite and results.proves(one) for one in results.groups)
    if run and not run.void and group.suite and has_run_since:
        # Its tests have other ids or another env than the suite's own, so no further run would replace them.
        return f"if the suite's own run has made this one needless, {void_command(run)}; or else {fix}"
    return suite_command(case, group) or fix


def _warning(case: Case, groups: list[Group]) -> Finding:
    firsts = list({group.input.path: group for group in reversed(groups)}.values())[::-1]
    has_candidate = case.request.candidate.commit is not None
    return Finding(
        code="provenance-missing",
        effect="warn",
        subject=firsts[0].input.path,
        message=f"nothing ties {_passes(groups)} to the code that is being judged",
        fix="capture runs with `qagate run`, or name the commit with --produced-at"
        if has_candidate
        else "verify inside the git repository, or name the commit with --commit and --produced-at",
        sources=tuple(group.at() for group in firsts[:10]),
    )


def _passes(groups: list[Group]) -> str:
    return plural(sum(map(len, groups)), "pass", "passes")
