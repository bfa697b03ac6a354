"""Names that lead nowhere, which are usually typing mistakes."""

from collections.abc import Iterator

from qagate.engine.case import Case
from qagate.model.errors import nearest
from qagate.model.finding import Finding

# Finding the nearest name costs a pass over the catalog.
_SUGGESTIONS = 20


def unknown_scenarios(case: Case) -> Iterator[Finding]:
    catalog, unknown = case.catalog, dict(case.tally.unknown)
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
