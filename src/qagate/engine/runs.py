"""How runs relate: which are stale, which retry which, and which take the place of older ones.

On unchanged code a failure stands, but for three things: a retry answers it where the gate allows reruns
(`answered_by`), its run is voided and the test then passes, or it was in a scratch file that is gone. The
last two are in `ways_out.py`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from qagate.engine.group import Group
from qagate.engine.request import Request
from qagate.engine.run_tally import RunTally
from qagate.engine.validity import Validity, ValidityRules
from qagate.model.records import Run
from qagate.text.test_ids import is_inside

# These run again the whole of a file that failed to load.
_LAST_FAILED = ("--lf", "--last-failed", "--onlyFailures")


class Runs:
    def __init__(
        self,
        request: Request,
        tallies: dict[Run, RunTally],
        groups: Iterable[Group],
        validity_rules: ValidityRules,
        is_stale: Callable[[Group], bool],
        check_scenarios: set[str],
    ) -> None:
        self.tallies, self._validity_rules, self._rules = tallies, validity_rules, request.rules
        self._is_stale, self._check_scenarios = is_stale, check_scenarios
        self.groups: dict[Run, list[Group]] = defaultdict(list)
        for group in groups:
            if group.common.run:
                self.groups[group.common.run].append(group)
        # The runs that still say something about the candidate, and those of them that this gate judges.
        self.live = [tally for tally in tallies.values() if not self._run_is_stale(tally)]
        left_out = request.suites_left_out
        self.judged = [tally for tally in self.live if not tally.void and tally.suite not in left_out]
        self.whole_and_fresh = [tally for tally in self.live if tally.is_whole and self.is_fresh(tally)]
        self._by_job: dict[object, list[RunTally]] = defaultdict(list)
        for tally in self.whole_and_fresh:
            self._by_job[tally.job].append(tally)
        self._retries = self._direct_retries()
        self.answered_by, self._reached = cache(self._answered_by), cache(self._retried_by)

    def is_fresh(self, tally: RunTally, scenario: str | None = None) -> bool:
        """Whether it tested the candidate as far as this scenario goes, or else as a whole. Age aside."""
        return self._validity_rules.vouches(tally.input, tally.run, scenario)

    def validity(self, tally: RunTally) -> Validity:
        return self._validity_rules.validity_of(tally.input, tally.run)

    def replaced(self, group: Group, scenarios: Iterable[str]) -> bool:
        """Whether another run of the same job is whole, and fresh where this group is stale."""
        if group.common.run is None:
            return False
        own = self.tallies[group.common.run]
        return any(
            all(self.is_fresh(other, scenario) for scenario in scenarios)
            for other in self.replacements(own)
            # No run of a suite tests again what a person did.
            if not group.common.by or other.is_same_command(own)
        )

    def replacements(self, own: RunTally) -> Iterator[RunTally]:
        """The whole, fresh runs that did all that this one was for."""
        for other in self._by_job.get(own.job, ()):
            if other is not own and other.does_all_of(own):
                yield other

    def redone_by(self, runs: Iterable[Run], own: RunTally) -> bool:
        """Whether one of these is a retry of `own` that set out to do all that it did."""
        tallies = (self.tallies[run] for run in runs if run.retries)
        full = (one for one in tallies if self._rules < 2 or one.has_suite_command or _repeats(one, own))
        return own.run in self._reached(frozenset(one.run for one in full))

    def loading(self, module: str) -> frozenset[Run]:
        """The retries that ran the tests of a file which once failed to load."""
        if self._rules < 2 or "::" in module:
            return frozenset()
        return frozenset(
            run
            for run in self._retries
            if self.validity(self.tallies[run]).counts
            and any(is_inside(test, module) for group in self.groups[run] for test in group.names or ())
            and self._ran_whole_files(self.tallies[run])
        )

    def _ran_whole_files(self, retry: RunTally) -> bool:
        """A retry that picks tests within a file leaves that file's other tests never run at all."""
        earlier = (self.tallies[run] for run in self._reached(frozenset([retry.run])))
        words = [word for one in earlier for word in (retry.narrowed_from(one) or "").split()]
        return not any("::" in word or (word.startswith("-") and word not in _LAST_FAILED) for word in words)

    def _answered_by(self, runs: frozenset[Run]) -> set[Run]:
        """The runs whose failure of a test is undone by its pass in one of these."""
        earlier = (self.tallies[run] for run in self._reached(runs))
        return {one.run for one in earlier if can_be_retried_in_part(one) or self.redone_by(runs, one)}

    def _retried_by(self, runs: frozenset[Run]) -> set[Run]:
        """The runs that one of these retries, directly or through others. No run retries itself."""
        reached_from: dict[Run, set[Run]] = defaultdict(set)
        waiting = [(run, run) for run in runs]
        while waiting:
            run, start = waiting.pop()
            for earlier in self._retries.get(run, ()):
                # It is enough to know of one start that is not the run itself, and of any two, one is.
                if start not in (starts := reached_from[earlier]) and len(starts) < 2:
                    starts.add(start)
                    waiting.append((earlier, start))
        return {run for run, starts in reached_from.items() if starts != {run}}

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
        for tally in self.tallies.values():
            by_id[tally.run.id, tally.job].append(tally.run)
        return {one.run: by_id.get((one.run.retries, one.job), []) for one in self.live if one.run.retries}


def can_be_retried_in_part(tally: RunTally) -> bool:
    """Only if its failures are all that is wrong with it: it named its tests, and reached every one."""
    return tally.is_complete and tally.saw_tests and not tally.stopped_early


def _repeats(retry: RunTally, own: RunTally) -> bool:
    # A ledger that is written by hand may name no command, and is then taken at its word.
    return retry.run.provenance == "declared" or retry.is_same_command(own)
