"""All results with their validity: which are stale, which are replaced, and which were corrected."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache

from qagate.engine.group import Group, Place, digests_of
from qagate.engine.request import Request
from qagate.engine.run_tally import RunTally
from qagate.engine.runs import Runs
from qagate.engine.tally import Tally
from qagate.engine.validity import Validity, ValidityRules
from qagate.engine.ways_out import WaysOut
from qagate.model.values import PASSES, TESTED_PASSES


class Results:
    """`checks` are the results of checks, whose validity is already known."""

    def __init__(
        self,
        request: Request,
        tally: Tally,
        validity_rules: ValidityRules,
        checks: Mapping[Group, Validity],
        required: Container[str],
    ) -> None:
        self._validity_rules, self.checks, self._rules = validity_rules, checks, request.rules
        self._asks, self._scenarios = tally.asks, request.setup.catalog.scenarios
        self.validity: Callable[[Group, str | None], Validity] = cache(self._validity)
        self.overall: Callable[[Group], Validity] = cache(self._overall)
        # A group is split wherever its results' times give them different validities.
        dated = [part for g in tally.groups for part in g.split(validity_rules.cuts(g.input, g.common))]
        check_scenarios = {key for group in checks for key in group.scenarios}
        self.runs = Runs(request, tally.runs, dated, validity_rules, self.is_stale, check_scenarios)
        passes = cache(lambda place: digests_of(g for g in dated if g.place == place and self.proves(g)))
        self.ways_out = WaysOut(request, self.runs, validity_rules, passes)
        remaining = [*(part for group in dated for part in self.ways_out.left_of(group)), *checks]
        left_out = request.suites_left_out
        self.suites_left_out = left_out & {
            *(g.suite for g in dated),
            *(run.suite for run in tally.runs.values()),
        }
        self.everything = [
            group
            for group in remaining
            if group.suite not in left_out
            or (group.common.status == "failed" and any(key in required for key in group.scenarios))
        ]
        # Each corrected manual result, with the one that corrects it.
        self.corrected = self._corrections()
        self.groups = [group for group in self.everything if group not in self.corrected]
        self.by_place = _by_place(self.groups)
        # A suite that is left out proves nothing, but it still replaces its own stale failures.
        self._renewing = _by_place(g for g in remaining if g not in self.corrected and not self.is_voided(g))
        self._renewed = cache(self._find_renewed)

    def run_of(self, group: Group) -> RunTally | None:
        return self.runs.tallies[group.common.run] if group.common.run else None

    def is_voided(self, group: Group) -> bool:
        return (run := self.run_of(group)) is not None and run.void is not None and not group.common.by

    def is_stale(self, group: Group) -> bool:
        """Stale for all of its scenarios, age aside."""
        return self.overall(group).stale is not None

    def is_current(self, group: Group) -> bool:
        """Not stale, by age either."""
        return _current(group, self.overall(group))

    def proves(self, group: Group) -> bool:
        """Whether it holds passes that count."""
        return group.common.status in PASSES and self.overall(group).counts

    def remaining(self, group: Group, scenario: str | None) -> Sequence[int]:
        """The indexes of a stale group's results that nothing has replaced, as one scenario sees it."""
        if self._awaits_later_pass(group):
            return range(len(group))
        if self.runs.replaced(group, [scenario] if scenario else group.scenarios):
            return ()
        renewed, partly = self._renewed(group.place)
        if renewed.isdisjoint(group.digests) and not partly:
            return range(len(group))
        return [
            index
            for index, digest in enumerate(group.digests)
            if digest not in renewed and all(scenario in stale_for for stale_for in partly.get(digest, ()))
        ]

    def _awaits_later_pass(self, group: Group) -> bool:
        """A person's failure on a commit that this clone lacks, as after a squash, may be about this code."""
        failure = group.common
        if self._rules < 2 or not failure.by or failure.status != "failed":
            return False
        comparison = self._validity_rules.comparison(failure)
        return bool(comparison and comparison.problem) and not any(
            other.common.status in ("passed", "flaky", "failed")
            and not self.is_stale(other)
            and group.digests[0] in other.digests
            and max(other.times, default=0) > group.times[0]
            for other in self._renewing[group.place]
        )

    def _find_renewed(self, place: Place) -> tuple[set[int], dict[int, list[set[str | None]]]]:
        """The digests of the tests that have a result which is fresh for every scenario.

        Then, for each other test that has a fresh result, the scenarios for which each such result is stale.
        """
        wholly: set[int] = set()
        partly: dict[int, list[set[str | None]]] = defaultdict(list)
        for group in self._renewing[place]:
            if self.is_stale(group) or self.overall(group).no_provenance:
                continue
            # Once a pass has aged, it replaces nothing for its own scenarios, which then show as stale. For
            # other scenarios it still does, or a waiver for the old result could hide a worse state.
            views: Sequence[str | None] = (
                group.scenarios if self.is_current(group) else [None, *group.scenarios]
            )
            stale_for = {key for key in views if not _current(group, self.validity(group, key))}
            if not stale_for:
                wholly.update(group.digests)
            else:
                for digest in group.digests:
                    partly[digest].append(stale_for)
        return wholly, partly

    def _validity(self, group: Group, scenario: str | None) -> Validity:
        if group in self.checks:
            return self.checks[group]
        return self._validity_rules.validity_of(group.input, group.common, scenario)

    def _overall(self, group: Group) -> Validity:
        """Its best validity among its scenarios."""
        if not group.links:
            return self._validity(group, None)
        validities = [self.validity(group, key) for key in group.scenarios]
        return min(validities, key=lambda validity: (bool(validity.stale), bool(validity.aged)))

    def _corrections(self) -> dict[Group, Group]:
        by_test = defaultdict(list)
        for group in self.everything:
            if group.common.by and group.common.time is not None and not self.is_stale(group):
                by_test[group.digests[0], group.place, group.links].append(group)
        corrected: dict[Group, Group] = {}
        for groups in by_test.values():
            reasoned = [group for group in groups if (group.common.reason or "").strip()]
            tested = [group for group in reasoned if group.common.status in ("passed", "flaky", "failed")]
            last, last_tested = (max(own, key=_time, default=None) for own in (reasoned, tested))
            for group in groups:
                # Someone who did not test it cannot say that a failure was wrong.
                later = last_tested if self._rules >= 2 and self._is_failure(group) else last
                if later is not None and _time(group) < _time(later):
                    corrected[group] = later
        return corrected

    def _is_failure(self, group: Group) -> bool:
        """A pass whose facts are not as expected is one too."""
        result = group.common
        asked = (self._asks.of(self._scenarios[key], level) for key, level in group.links)
        is_broken = result.status in TESTED_PASSES and any(one.broken(result) for one in asked)
        return result.status == "failed" or is_broken


def _time(group: Group) -> float:
    return group.times[0]


def _by_place(groups: Iterable[Group]) -> dict[Place, list[Group]]:
    found = defaultdict(list)
    for group in groups:
        found[group.place].append(group)
    return found


def _current(group: Group, validity: Validity) -> bool:
    return not validity.stale and not (validity.aged and group.common.status in PASSES)
