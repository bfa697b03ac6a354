"""How runs relate: which are stale, which retry which, and which take the place of older ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from qagate.engine.group import Group
from qagate.engine.tally import RunTally
from qagate.engine.validity import ValidityRules
from qagate.model.records import Run
from qagate.model.values import pairs


def job_of(tally: RunTally) -> tuple[object, ...]:
    """What two runs must share for one to be the other done again."""
    run = tally.run
    return tally.suite, run.shard, run.level and run.level.casefold(), pairs(run.env)


class Runs:
    def __init__(
        self,
        tallies: dict[Run, RunTally],
        groups: Iterable[Group],
        validity_rules: ValidityRules,
        is_stale: Callable[[Group], bool],
        check_scenarios: set[str],
    ) -> None:
        self._tallies, self._validity_rules = tallies, validity_rules
        self._is_stale, self._check_scenarios = is_stale, check_scenarios
        self.groups: dict[Run, list[Group]] = defaultdict(list)
        for group in groups:
            if group.common.run:
                self.groups[group.common.run].append(group)
        self.live = [tally for tally in tallies.values() if not self._run_is_stale(tally)]
        self._retries = self._direct_retries()
        self._whole: dict[object, list[RunTally]] = defaultdict(list)
        for tally in self.live:
            if tally.is_whole and self._vouches(tally, None):
                self._whole[job_of(tally), tally.run.command].append(tally)
        self.retried_by = cache(self._retried_by)

    def replaced(self, group: Group, scenarios: Iterable[str]) -> bool:
        """Whether another run of the same job is whole, and fresh where this group is stale."""
        if group.common.run is None:
            return False
        own = self._tallies[group.common.run]
        return any(
            other is not own and all(self._vouches(other, scenario) for scenario in scenarios)
            for other in self._whole.get((job_of(own), own.run.command), ())
        )

    def _retried_by(self, runs: frozenset[Run]) -> set[Run]:
        """The runs that one of these retries, directly or through others. No run retries itself."""
        reached_from: dict[Run, set[Run]] = defaultdict(set)
        waiting = [(run, run) for run in runs]
        while waiting:
            run, start = waiting.pop()
            for earlier in self._retries.get(run, ()):
                # Of two starts, one is not the run itself, so more would tell nothing.
                if start not in (starts := reached_from[earlier]) and len(starts) < 2:
                    starts.add(start)
                    waiting.append((earlier, start))
        return {run for run, starts in reached_from.items() if starts != {run}}

    def _vouches(self, tally: RunTally, scenario: str | None) -> bool:
        return self._validity_rules.vouches(tally.input, tally.run, scenario)

    def _run_is_stale(self, tally: RunTally) -> bool:
        validity_of = self._validity_rules.validity_of
        if not validity_of(tally.input, tally.run).stale or not all(
            map(self._is_stale, self.groups[tally.run])
        ):
            return False
        # Its records and logs may still prove the scenario of a check.
        records = [*tally.check_records, *(end for end in tally.ends if end.logs)]
        scenarios = [None, *self._check_scenarios]
        return all(validity_of(tally.input, record, key).stale for record in records for key in scenarios)

    def _direct_retries(self) -> dict[Run, list[Run]]:
        by_id = defaultdict(list)
        for tally in self._tallies.values():
            by_id[tally.run.id, job_of(tally)].append(tally.run)
        return {tally.run: by_id.get((tally.run.retries or "", job_of(tally)), []) for tally in self.live}
