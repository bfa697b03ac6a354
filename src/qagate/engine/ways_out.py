"""The results that no longer count though the code is unchanged: a voided run's, and a scratch file's."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from qagate.engine.group import Group, Place, digests_of
from qagate.engine.request import Request
from qagate.engine.run_tally import RunTally
from qagate.engine.runs import Runs
from qagate.engine.validity import ValidityRules
from qagate.model.records import Run
from qagate.text.command_line import words_of
from qagate.text.selection import is_known_runner
from qagate.text.test_ids import is_in_file


class WaysOut:
    """`passes` gives the digests of the tests that have a pass which counts, in one place."""

    def __init__(
        self, request: Request, runs: Runs, validity_rules: ValidityRules, passes: Callable[[Place], set[int]]
    ) -> None:
        self._runs, self._validity_rules, self._passes = runs, validity_rules, passes
        self._suites, self._rules = request.setup.policy.suites, request.rules
        self._tests = cache(lambda tally: digests_of(runs.groups[tally.run]))
        self.gone, self._peers = cache(self._find_gone), cache(self._find_peers)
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
            return any(not any(end.exit_code for end in one.ends) for one in self._runs.replacements(tally))
        return digest in self._passes(group.place) or any(
            digest not in self._tests(one) for one in self._peers(tally)
        )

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
            and (not other.has_other_command or other.is_same_command(own) or _is_known(other))
        ]


def _lacked_later(own: RunTally, paths: Sequence[str], others: Iterable[RunTally]) -> dict[str, RunTally]:
    later = [other for other in others if _order(other) > _order(own)]
    return {path: other for other in later for path in paths if path not in other.run.untracked}


def _order(tally: RunTally) -> tuple[float, int]:
    return tally.run.time or 0, tally.run.line or 0


def _is_known(tally: RunTally) -> bool:
    """Whether qagate would have seen it if its runner had been narrowed."""
    return is_known_runner(words_of(tally.run.command or ""))
