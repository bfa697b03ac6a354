"""A decision, with what `auto` must know of each suite's runs in order to choose what to run."""

import glob
from collections.abc import Callable, Iterator, Mapping

from qagate.commands.verify import examine
from qagate.engine.decide import decision_of
from qagate.engine.run_tally import RunTally
from qagate.engine.used_files import hashes_at
from qagate.model.codes import CODES
from qagate.model.matrix import includes
from qagate.model.values import Pairs, pairs
from qagate.project.opening import Project
from qagate.text.command_line import any_filling, filled

# Whether evidence with this suite and env is a job's.
IsOwn = Callable[[str | None, Mapping[str, str]], bool]


class SuiteRuns:
    def __init__(self, project: Project) -> None:
        self._case = examine(project)
        self._results = self._case.results
        self.decision = decision_of(self._case)

    def is_fresh(self, is_own: IsOwn, labels: Pairs, scenario: str | None) -> bool:
        """Whether the last such run on this source is whole, and still counts for the scenario."""
        key, rules = scenario and scenario.casefold(), self._case.validity_rules
        runs = [
            (tally, validity)
            for tally in self._runs(is_own)
            if includes(pairs(tally.run.env), labels)
            and not (tally.narrowed or tally.has_other_command)
            and not (validity := rules.validity_of(tally.input, tally.run, key)).stale
        ]
        if not runs:
            return False
        last, validity = max(runs, key=lambda run: run[0].order)
        return validity.counts and last.is_complete and self._has_its_files(last)

    def _has_its_files(self, tally: RunTally) -> bool:
        """Whether all that it produced is still here, and it used all that is here for it to use."""
        world, suite = self._case.world, self._case.setup.policy.suites[tally.suite or ""]
        built = hashes_at(world, map(any_filling, suite.produces))
        if any(built.get(file.path) != file.sha256 for file in tally.produced):
            return False
        env = {name: glob.escape(value) for name, value in {**suite.env, **tally.run.env}.items()}
        to_use = hashes_at(world, filled(suite.uses, env, tally.run.shard))
        return set(to_use.values()) <= {file.sha256 for file in tally.run.used}

    def has_failure(self, is_own: IsOwn) -> bool:
        """Whether such a run failed on this source, even if it was cut short."""
        return any(
            group.common.status == "failed"
            and is_own(group.suite, group.common.env)
            and not (self._results.is_stale(group) or self._results.is_voided(group))
            for group in self._results.groups
        ) or any(map(self._shows_failure, self._runs(is_own)))

    def stale_failures(self) -> Iterator[tuple[str, Mapping[str, str]]]:
        """The suite and env of each failure on other code that no run has replaced."""
        for group in self._results.groups:
            failed = group.common.status == "failed" and self._results.is_stale(group)
            if failed and group.suite and self._results.remaining(group, None):
                yield group.suite, group.common.env

    def has_pass(self, suite: str) -> bool:
        """Whether it has a pass that counts, from any machine."""
        return any(group.suite == suite and self._results.proves(group) for group in self._results.groups)

    def _runs(self, is_own: IsOwn) -> list[RunTally]:
        return [one for one in self._results.runs.judged if is_own(one.suite, one.run.env)]

    def _shows_failure(self, tally: RunTally) -> bool:
        """In its checks' records or its exit status. The status of a run that was cut short tells nothing."""
        if any(record.is_failure for record in tally.check_records):
            return True
        codes = {end.exit_code for end in tally.ends if end.exit_code}
        if codes == {1} and self._case.has_explained_exit(tally):
            # A scanner exits with 1 even for findings that the gate lets through.
            blockers = self.decision.having("block")
            return any(
                tally.suite in one.suites and not CODES[one.code].closed_by_running for one in blockers
            )
        return tally.is_complete and not tally.tested_nothing and bool(codes)
