"""Everything that the rules may look at, worked out once."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from qagate.engine import change, demand
from qagate.engine.checks import CheckCase, JudgeOf, as_group, run_checks
from qagate.engine.conditions import leaves_out
from qagate.engine.freshness import Freshness
from qagate.engine.group import Group, Place
from qagate.engine.histories import Histories, OnSource
from qagate.engine.obligations import JudgedObligation, is_proven, judge_obligations
from qagate.engine.obsolete import obsolete_runs
from qagate.engine.outcomes import Outcomes, state_of_group
from qagate.engine.past import Past
from qagate.engine.quarantine import Quarantine
from qagate.engine.request import Request
from qagate.engine.results import Results
from qagate.engine.run_tally import RunTally
from qagate.engine.specs import SpecIndex
from qagate.engine.tally import Tally, tally_of
from qagate.engine.validity import ValidityRules
from qagate.engine.waivers import Waivers
from qagate.engine.world import World, remembering
from qagate.model.limits import LIKE_FINDINGS
from qagate.text.redaction import excerpt


class Case:
    def __init__(self, request: Request, world: World, judge_of: JudgeOf) -> None:
        self.request, self.setup, self.gate = request, request.setup, request.gate
        self.catalog = self.setup.catalog
        self.world = remembering(world)
        self.canaries = self.setup.policy.canaries
        options = request.basis.options
        # The steps are numbered as in `engine/__init__.py`. 1: sort the records.
        self.tally = tally_of(request)
        self.waivers = Waivers(request, self.world, self.tally.former_ids)
        # 2: how far each counts. Only then is it known which runs of a long ledger need reading at all.
        self.freshness, lenient = self._freshness()
        signals = change.latest_signals(self.tally.signals)
        self.validity_rules = ValidityRules(
            request, self.world, self.freshness, lenient, signals, self.tally.runs
        )
        self.tally.unfold_all_but(self._obsolete_runs(lenient))
        self.past = Past(request, self.world, self.tally, self.freshness)
        self.histories = Histories(self.past, request.candidate.commit)
        # 3: checks.
        runs, records = self.tally.runs.values(), self.tally.check_records
        self.checked = run_checks(
            CheckCase("", request, records, runs, self.validity_rules, self.world, self.past), judge_of
        )
        self.check_results = [check for checked in self.checked.values() for check in checked.results]
        checks = {as_group(check): check.validity for check in self.check_results}
        self.changes = change.changes(request, self.world, self.freshness, self.tally.signals)
        self.required = demand.required(
            self.setup, request.gate_name, options.slice, self.changes, self.waivers.accepts
        )
        # 4 to 6: runs, tests and obligations. A test's outcome waits in `tests` until it is asked for.
        self.results = Results(request, self.tally, self.validity_rules, checks, self.required)
        self._reruns = self.results.runs if self.gate.reruns == "allow" else None
        self.quarantine = Quarantine(
            request, self.waivers, self.results, self.tally.former_ids, lambda: self.tests
        )
        self.obligations = judge_obligations(
            request, self.results, self.required, self._reruns, self.quarantine
        )
        self._specs = cache(lambda key: SpecIndex([obligation.spec for obligation in self.obligations[key]]))

    @cached_property
    def tests(self) -> dict[Place, Outcomes]:
        """Each test's outcome whatever it is linked to, from its failures and the passes that count."""
        results = self.results

        def decides(group: Group) -> bool:
            status = group.common.status
            is_no_test = group in results.checks and not group.counted
            if is_no_test or results.is_stale(group) or status == "skipped":
                return False
            return status == "failed" or results.proves(group)

        return {
            place: Outcomes(
                [state_of_group(g, results.overall(g)) for g in groups if decides(g)], self._reruns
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

    def has_explained_exit(self, tally: RunTally) -> bool:
        """Whether a check has judged what would make the run exit with 1."""
        return any(tally.run in checked.explains_exit_of for checked in self.checked.values())

    def ids(self, group: Group) -> tuple[str, ...]:
        """Its scenarios, as the catalog spells them."""
        return tuple(self.catalog.scenarios[key].id for key in group.scenarios)

    def verified(self, scenarios: tuple[str, ...]) -> bool:
        return bool(scenarios) and all(is_proven(self.obligations[name.casefold()]) for name in scenarios)

    def message(self, group: Group, index: int) -> str | None:
        """What a result said about itself."""
        detail = group.details.get(index)
        text = detail and (detail.message or detail.reason)
        if not text and group.common.by:
            text = group.common.actual
        return excerpt(text, self.canaries) if text else None

    @cached_property
    def flaky_histories(self) -> dict[tuple[str, str], list[OnSource]]:
        """Of the tests that fail or flake now and have flaked before, by suite and test id."""
        by_suite: dict[str, list[str]] = defaultdict(list)
        for group in self.results.groups:
            is_wanted = group.common.run and group.common.status in ("failed", "flaky")
            if is_wanted and self.request.rules >= 2 and not self.results.is_stale(group):
                by_suite[group.suite or ""] += group.names or ()
        return {
            (suite, test): history
            for suite, tests in by_suite.items()
            for test, history in self.histories.of_flaky(suite, set(tests[:LIKE_FINDINGS])).items()
        }

    def _obsolete_runs(self, lenient: Freshness) -> list[RunTally]:
        if self.request.rules < 2 or not self.request.candidate.commit:
            return []
        return obsolete_runs(self.tally.runs.values(), self.world, lenient, self.validity_rules)

    def _freshness(self) -> tuple[Freshness, Freshness]:
        """With the `source-changed` waivers in force, and then with the expired ones too."""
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
