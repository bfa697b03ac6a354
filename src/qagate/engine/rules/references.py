"""Names that lead nowhere, which are usually typing mistakes."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from qagate.engine.case import Case
from qagate.engine.group import Group
from qagate.engine.wording import run_gate
from qagate.model.catalog import Scenario
from qagate.model.errors import nearest
from qagate.model.finding import Finding
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.location import Location
from qagate.text.globs import id_matcher
from qagate.text.test_ids import spellings

# Finding the nearest name costs a pass over the catalog.
_SUGGESTIONS = 20
_TEST_SUGGESTIONS = 5


def unknown_scenarios(case: Case) -> Iterator[Finding]:
    catalog, unknown = case.catalog, dict[str, Location]()
    for (name, _), at in case.tally.unknown.items():
        unknown.setdefault(name, at)
    named = [(signal.scenarios, at) for signal, at in case.tally.signals]
    named += [(defect.scenarios, at) for defect, at in case.setup.defects if not defect.closed]
    if case.setup.policy.catalog:
        for names, at in named:
            for name in names:
                if name.casefold() not in catalog.scenarios:
                    unknown.setdefault(name, at)
    for number, (name, at) in enumerate(sorted(unknown.items(), key=lambda item: item[0])):
        retired = name.casefold() in catalog.retired
        fix = "name a scenario that the catalog has"
        if not retired and number < _SUGGESTIONS:
            fix = nearest(name, (scenario.id for scenario in catalog.scenarios.values()))
        yield Finding(
            code="scenario-unknown",
            effect="warn",
            subject=name,
            message=f"{name} is {'retired' if retired else 'not in the catalog'}, so the link is dropped",
            fix=fix,
            sources=(at,),
        )


def unknown_defects(case: Case) -> Iterator[Finding]:
    """A defect that was found and never filed can block nothing."""
    if not case.setup.policy.defects:
        return
    known = {defect.id.casefold() for defect, _ in case.setup.defects}
    for group in case.results.groups:
        for index, result in group.details.items():
            # The first revision of the rules looked no further.
            if case.request.rules < 2 and index >= LIKE_FINDINGS and not result.artifacts:
                continue
            for name in result.defects:
                if name.casefold() not in known and not case.results.is_stale(group):
                    known.add(name.casefold())
                    yield Finding(
                        code="defect-unknown",
                        effect="warn",
                        subject=name,
                        message=f"a result names {name}, which is not in {case.setup.policy.defects}",
                        fix="add it to that list, or correct the id",
                        sources=(group.at(index),),
                        scenarios=case.ids(group),
                    )


def unmatched_patterns(case: Case) -> Iterator[Finding]:
    for scenario in case.catalog.scenarios.values():
        for pattern in scenario.covers:
            if pattern in case.freshness.unmatched:
                yield Finding(
                    code="pattern-unmatched",
                    effect="warn",
                    subject=scenario.id,
                    message=f"it covers `{pattern}`, which matches no tracked file",
                    fix="correct the pattern; it starts at the repository's root, and uses `/`",
                    sources=(case.catalog.place("scenario", scenario.id),),
                    scenarios=(scenario.id,),
                )


def unmatched_paths(case: Case) -> Iterator[Finding]:
    for name, suite in case.setup.policy.suites.items():
        for index, pattern in enumerate(suite.paths):
            if pattern in case.freshness.unmatched_paths:
                yield Finding(
                    code="pattern-unmatched",
                    effect="warn",
                    subject=name,
                    message=f"`{pattern}` matches no tracked file, so every file matters to this suite",
                    fix="correct the pattern; it starts at the repository's root, and uses `/`",
                    sources=case.setup.places("suites", name, "paths", index),
                )


def unmatched_tests(case: Case) -> Iterator[Finding]:
    """A renamed test drops out of its scenario in silence if another test still proves that."""
    not_run = tuple(name for name in case.setup.policy.suites if name not in case.fresh_suites)
    for number, (scenario, glob) in enumerate(_idle_globs(case)):
        close = _nearest_tests(glob, case.tally.test_ids) if number < _TEST_SUGGESTIONS else []
        yield Finding(
            code="tests-unmatched",
            effect="warn",
            subject=scenario.id,
            message=f"`{glob}` matches no result"
            + (f"; the nearest ids are {', '.join(close)}" if close else ""),
            fix="correct the glob, or run the tests that it names; `qagate tests` lists the ids",
            sources=(case.catalog.place("scenario", scenario.id),),
            scenarios=(scenario.id,),
            suites=not_run,
        )


def unknown_facts(case: Case) -> Iterator[Finding]:
    """A mistyped --fact would pick every build."""
    asked = case.request.basis.options.facts
    if not asked:
        return
    validity_of = case.validity_rules.validity_of
    records = [group.common for group in case.results.groups if not case.results.is_stale(group)]
    with_facts = [held for held in case.tally.check_records if held.record.facts]
    known = {name for record in records for name in record.facts}
    known.update(name for held in with_facts if not validity_of(*held).stale for name in held.record.facts)
    for name in asked:
        if name not in known:
            yield Finding(
                code="fact-unknown",
                effect="warn",
                subject=name,
                message=f"no fresh result has the fact `{name}`, "
                f"so --fact {name}={asked[name]} picks nothing",
                fix=nearest(name, sorted(known))
                if known
                else f"record it, as with `{_run_with_fact(case, name, asked[name])}`",
            )


def _run_with_fact(case: Case, name: str, value: str) -> str:
    flag = f"--fact {shlex.quote(f'{name}={value}')}"
    command = run_gate(case)
    return f"{command} {flag}" if command else f"qagate run {flag} -- COMMAND"


def _idle_globs(case: Case) -> Iterator[tuple[Scenario, str]]:
    scenarios = [one for key, one in case.catalog.scenarios.items() if one.tests and key in case.required]
    linked: dict[str, list[Group]] = defaultdict(list)
    if scenarios:
        # A test of a suite that this gate leaves out has not been renamed.
        left_out = (group for group in case.tally.groups if group.suite in case.request.suites_left_out)
        for group in (*case.results.groups, *left_out):
            for key in group.scenarios:
                linked[key].append(group)
    for scenario in scenarios:
        for glob in dict.fromkeys(glob for glob, _ in scenario.tests):
            if not any(_holds_match(case, group, scenario.key, glob) for group in linked[scenario.key]):
                yield scenario, glob


def _holds_match(case: Case, group: Group, key: str, glob: str) -> bool:
    is_stale = case.results.validity(group, key).stale
    indexes = case.results.remaining(group, key) if is_stale else range(len(group))
    # A module that did not run is there for the tests that it hides.
    is_module = not group.counted and group not in case.results.checks
    return any(is_module or id_matcher(glob)(group.name(index)) for index in indexes)


def _nearest_tests(glob: str, ids: Iterable[str]) -> list[str]:
    return get_close_matches(spellings(glob)[:2][-1], sorted(ids), n=3, cutoff=0.5)
