"""Reads from a decision what its change touches: scenarios, what they serve, and what is left to prove."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from qagate.model.catalog import Catalog
from qagate.model.codes import is_about
from qagate.model.decision import ChangeRecord, Decision
from qagate.model.impact import Change, Impact, OpenObligation, TouchedConcern, TouchedScenario, Unmapped
from qagate.model.values import PASSES
from qagate.text.patterns import PatternIndex
from qagate.views.guesses import Guesser


def unmapped_paths(decision: Decision) -> list[str]:
    return [change.name for change in decision.changes if change.kind == "file" and not change.scenarios]


def covered_files(catalog: Catalog, paths: Iterable[str]) -> tuple[Change, ...]:
    """Those of some files that a scenario covers, as the changes that they would be."""
    coverage = PatternIndex({scenario.id: scenario.covers for scenario in catalog.scenarios.values()})
    owned = ((path, coverage.owners(path)) for path in sorted(paths))
    return tuple(Change("file", path, None, tuple(sorted(owners))) for path, owners in owned if owners)


def impact_of(decision: Decision, guesser: Guesser) -> Impact:
    """Only the decision's own links touch a scenario. Guesses go under `needs_review`, and nowhere else."""
    because: dict[str, list[str]] = defaultdict(list)
    for change in decision.changes:
        for name in change.scenarios:
            because[name].append(change.name)
    touched = {name.casefold(): name for name in because}
    requirements = (
        (one.id, one.title, [name for part in one.criteria for name in part.scenarios], one.verified)
        for one in decision.requirements
    )
    risks = ((one.id, one.title, one.scenarios, one.verified) for one in decision.risks)
    obligations = tuple(_open(decision, because))
    return Impact(
        gate=decision.gate,
        since=decision.since or "",
        candidate=decision.candidate,
        changes=tuple(map(_change, decision.changes)),
        scenarios=tuple(
            TouchedScenario(s.id, s.title, s.priority, tuple(because[s.id]), bool(s.required_by), s.proven)
            for s in decision.scenarios
            if s.id in because
        ),
        requirements=tuple(_concerns(requirements, touched)),
        risks=tuple(_concerns(risks, touched)),
        obligations=obligations,
        suites=tuple(sorted({suite for one in obligations if not one.manual for suite in one.suites})),
        needs_review=tuple(_unmapped(path, guesser) for path in unmapped_paths(decision)),
    )


def _change(change: ChangeRecord) -> Change:
    if change.source is None:
        return Change(change.kind, change.name, None, change.scenarios)
    return Change(change.kind, change.source.path, change.name, change.scenarios)


def _concerns(
    everything: Iterable[tuple[str, str, Iterable[str], bool]], touched: Mapping[str, str]
) -> Iterator[TouchedConcern]:
    for name, title, scenarios, verified in everything:
        if own := sorted({touched[key] for key in map(str.casefold, scenarios) if key in touched}):
            yield TouchedConcern(name, title, tuple(own), verified)


def _open(decision: Decision, touched: Mapping[str, object]) -> Iterator[OpenObligation]:
    # A flaky or not applicable obligation is open only where the gate refuses it.
    blocked = {f.subject for f in decision.findings if f.effect == "block" and is_about(f, "obligation")}
    for one in decision.obligations:
        if one.scenario in touched and (one.state not in PASSES or one.id in blocked):
            yield OpenObligation(one.id, one.scenario, one.state, one.required, one.manual, one.suites)


def _unmapped(path: str, guesser: Guesser) -> Unmapped:
    guesses = guesser.guesses(path)
    return Unmapped(path, path in guesser.deleted, tuple(guess.scenario for guess in guesses), guesses)
