"""The results that no longer count though the code is unchanged: a voided run's, and a scratch file's."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from qagate.engine.group import Group, Place, digests_of
from qagate.engine.request import Request
from qagate.engine.run_tally import RunTally
from qagate.engine.runs import Runs
from qagate.engine.validity import ValidityRules
from qagate.model.records import Run
from qagate.model.values import PASSES
from qagate.text.test_ids import is_in_file, is_inside


class WaysOut:
    """`passes` gives the digests of the tests that have a pass which counts, in one place."""

    def __init__(
        self, request: Request, runs: Runs, validity_rules: ValidityRules, passes: Callable[[Place], set[int]]
    ) -> None:
        self._runs, self._validity_rules, self._passes = runs, validity_rules, passes
        self._suites, self._rules = request.setup.policy.suites, request.rules
        self._tests = cache(lambda tally: digests_of(runs.groups[tally.run]))
        self.gone, self._peers = cache(self._find_gone), cache(self._find_peers)
        self._not_passed = cache(self._find_not_passed)
        # The runs that had a failure in a scratch file.
        self.had_scratch_failure: set[Run] = set()

    def left_of(self, group: Group) -> list[Group]:
        """The part of a group that still counts."""
        run = group.common.run
        # A person's result is corrected, and never voided.
        if run is None or group.common.by or self._rules < 2:
            return [group]
        tally = self._runs.tallies[run]
        if tally.void:
            if group.common.status != "failed":
                return []
            return group.without(lambda index: self.is_lifted(group, index))
        if not run.untracked or group.names is None or not self.gone(tally):
            return [group]
        left = group.without(lambda index: self._was_scratch(tally, group, index))
        if left != [group] and group.common.status == "failed":
            self.had_scratch_failure.add(run)
        return left

    def is_lifted(self, group: Group, index: int) -> bool:
        """Whether a failure would stop blocking if its run were voided. Voiding is not passing."""
        if group.common.run is None or group.common.by:
            return False
        tally, digest = self._runs.tallies[group.common.run], group.digests[index]
        if tally.is_exit_only:
            # Any command at all could give a pass of that name, so only the same work will do.
            return any(not one.has_exit_code for one in self._runs.replacements(tally))
        return digest in self._passes(group.place) or any(
            digest not in self._tests(one) and self._would_have_run(one, tally, group.name(index))
            for one in self._peers(tally)
        )

    def _would_have_run(self, peer: RunTally, own: RunTally, test: str) -> bool:
        """Whether a peer's having no result for a test shows that the test is gone."""
        if peer.stopped_early or (not peer.has_suite_command and peer.narrowed_from(own)):
            return False
        # A module that is skipped or fails to load hides its tests, as a Go test does its subtests.
        return not any(
            is_inside(test, outer) or test.startswith(f"{outer}/") for outer in self._not_passed(peer)
        )

    def _find_not_passed(self, tally: RunTally) -> list[str]:
        groups = (group for group in self._runs.groups[tally.run] if group.common.status not in PASSES)
        return [test for group in groups for test in group.names or ()]

    def _was_scratch(self, tally: RunTally, group: Group, index: int) -> bool:
        # If the later run still has the test, it lives in a tracked file with a like name.
        return any(
            is_in_file(group.name(index), path) and group.digests[index] not in self._tests(later)
            for path, later in self.gone(tally).items()
        )

    def _find_gone(self, tally: RunTally) -> dict[str, RunTally]:
        """The untracked files of a run that a later, whole one did without, each with that run."""
        comparison = self._validity_rules.comparison(tally.run)
        if self._rules < 2 or not comparison or not comparison.lacking:
            return {}
        gone = _lacked_later(tally, comparison.lacking, self._peers(tally))
        if tally.suite not in self._suites:
            # A command that names the scratch file itself can never be run again.
            failures = (group for group in self._runs.groups[tally.run] if group.common.status == "failed")
            failed = [test for group in failures for test in group.names or ()]
            own = [path for path in comparison.lacking if any(is_in_file(test, path) for test in failed)]
            others = [one for one in self._runs.whole_and_fresh if one.saw_tests]
            gone = _lacked_later(tally, own, others) | gone
        return gone

    def _find_peers(self, own: RunTally) -> list[RunTally]:
        """The whole, fresh runs of the same suite that would have each of its tests that still exists."""
        return [
            other
            for other in self._runs.whole_and_fresh
            if other is not own
            and (other.suite, other.place) == (own.suite, own.place)
            and other.run.shard in (None, own.run.shard)
            and (other.saw_tests or not own.saw_tests)
            # With a known runner, qagate would have seen it if the run had been narrowed.
            and (not other.has_other_command or other.is_same_command(own) or other.has_known_runner)
        ]


def without_gone_scratch(runs: Collection[RunTally], validity_rules: ValidityRules) -> list[RunTally]:
    """Without each run that had a file which is gone, once a later run has done its work without that file.

    Such a run is still fresh, but the tests in that file must not stand in for the candidate's.
    """
    by_job = defaultdict(list)
    for one in runs:
        if one.is_whole and validity_rules.vouches(one.input, one.run, None):
            by_job[one.job].append(one)

    def is_redone(own: RunTally) -> bool:
        comparison = validity_rules.comparison(own.run) if own.run.untracked else None
        others = (other for other in by_job[own.job] if other.does_all_of(own))
        return comparison is not None and bool(_lacked_later(own, comparison.lacking, others))

    return [one for one in runs if not is_redone(one)]


def _lacked_later(own: RunTally, paths: Sequence[str], others: Iterable[RunTally]) -> dict[str, RunTally]:
    later = [other for other in others if other.order > own.order]
    return {path: other for other in later for path in paths if path not in other.run.untracked}
