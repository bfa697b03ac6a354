"""Everything that the rules may look at, worked out once."""

import posixpath
from collections.abc import Iterator
from functools import cache, cached_property

from qagate.engine import change, demand
from qagate.engine.checks import JudgeOf, as_group, run_checks
from qagate.engine.conditions import leaves_out
from qagate.engine.freshness import Freshness
from qagate.engine.group import Group, Place
from qagate.engine.obligations import JudgedObligation, is_proven, judge_obligations
from qagate.engine.outcomes import Outcomes, state_of_group
from qagate.engine.request import Request
from qagate.engine.results import Results
from qagate.engine.specs import SpecIndex
from qagate.engine.tally import Tally, fold
from qagate.engine.validity import ValidityRules
from qagate.engine.waivers import Waivers
from qagate.engine.world import World, remembering
from qagate.text.redaction import excerpt


class Case:
    def __init__(self, request: Request, world: World, judge_of: JudgeOf) -> None:
        self.request, self.setup, self.gate = request, request.setup, request.gate
        self.catalog = self.setup.catalog
        self.world = remembering(world)
        self.canaries = self.setup.policy.canaries
        options = request.basis.options
        self.tally = fold(request)
        self.waivers = Waivers(request, self.world)
        self.freshness, lenient = self._freshness()
        signals = change.latest_signals(self.tally.signals)
        self.validity_rules = ValidityRules(
            request, self.world, self.freshness, lenient, signals, self.tally.runs
        )
        self.checked = run_checks(request, self.tally, self.validity_rules, judge_of)
        self.check_results = [check for checked in self.checked.values() for check in checked.results]
        checks = {as_group(check): check.validity for check in self.check_results}
        self.changes = change.changes(request, self.world, self.freshness, self.tally.signals)
        self.required = demand.required(
            self.setup, request.gate_name, options.slice, self.changes, self.waivers.accepts
        )
        self.results = Results(request, self.tally, self.validity_rules, checks, self.required)
        self._reruns = self.results.runs if self.gate.reruns == "allow" else None
        self.obligations = judge_obligations(request, self.results, self.required, self._reruns)
        self._specs = cache(lambda key: SpecIndex([obligation.spec for obligation in self.obligations[key]]))

    @cached_property
    def tests(self) -> dict[Place, Outcomes]:
        """Each test's outcome whatever it is linked to, from its failures and the passes that count."""
        results = self.results

        def matters(group: Group) -> bool:
            status = group.common.status
            if results.is_stale(group) or status == "skipped":
                return False
            return status == "failed" or results.proves(group)

        return {
            place: Outcomes(
                [state_of_group(g, results.overall(g)) for g in groups if matters(g)], self._reruns
            )
            for place, groups in results.by_place.items()
        }

    @cached_property
    def fresh_suites(self) -> set[str | None]:
        return {group.suite for group in self.results.groups if not self.results.is_stale(group)}

    def obligations_of(self, group: Group, *, stale_too: bool = False) -> Iterator[JudgedObligation]:
        """The obligations that a group's results belong to."""
        for key, level in group.links:
            if leaves_out(self.catalog.scenarios[key], level, group.common):
                continue
            if stale_too or not self.results.validity(group, key).stale:
                yield from (
                    self.obligations[key][index] for index in self._specs(key).taking(level, group.place[1])
                )

    def is_outside_required(self, group: Group) -> bool:
        """Whether no required obligation answers for these results, though the gate must."""
        if group in self.results.checks:
            return not any(
                obligation.spec.required for obligation in self.obligations_of(group, stale_too=True)
            )
        return not group.links

    def matters(self, group: Group) -> bool:
        """Whether it is unlinked, or linked to a scenario that is required."""
        return not group.links or any(key in self.required for key in group.scenarios)

    def ids(self, group: Group) -> tuple[str, ...]:
        return tuple(self.catalog.scenarios[key].id for key in group.scenarios)

    def verified(self, scenarios: tuple[str, ...]) -> bool:
        return bool(scenarios) and all(is_proven(self.obligations[name.casefold()]) for name in scenarios)

    def message(self, group: Group, index: int) -> str | None:
        """What a result said about itself."""
        detail = group.details.get(index)
        text = detail and (detail.message or detail.reason)
        return excerpt(text, self.canaries) if text else None

    def _freshness(self) -> tuple[Freshness, Freshness]:
        exempt = frozenset(_evidence_paths(self.request, self.tally))
        now, ever = (self.waivers.allowed_changes(expired_too=flag) for flag in (False, True))
        freshness = Freshness(self.setup, self.world, exempt, now)
        return freshness, freshness if ever == now else Freshness(self.setup, self.world, exempt, ever)


def _evidence_paths(request: Request, tally: Tally) -> Iterator[str]:
    """Files that never matter to freshness, or committing the evidence would make it stale."""
    yield from request.setup.repo_paths("waivers", "defects")
    yield from request.evidence_paths
    for group in tally.groups:
        if group.input.repo_path:
            for result in group.details.values():
                for artifact in result.artifacts:
                    path = posixpath.normpath(artifact.path.replace("\\", "/"))
                    if not path.startswith(("../", "/")):
                        yield posixpath.join(posixpath.dirname(group.input.repo_path or ""), path)
