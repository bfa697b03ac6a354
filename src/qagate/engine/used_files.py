"""Whether the built files that a run used are still those that are here."""

from collections.abc import Iterable, Mapping
from functools import cache

from qagate.engine.freshness import Shortfall
from qagate.engine.run_tally import RunTally
from qagate.engine.world import World
from qagate.model.policy import Policy
from qagate.model.records import Run
from qagate.model.values import some_of
from qagate.text.command_line import any_filling


class UsedFiles:
    """Only what the policy's `uses` match is read, so that a ledger cannot point qagate at any other file."""

    def __init__(self, policy: Policy, world: World, runs: Mapping[Run, RunTally]) -> None:
        self._suites, self._world, self._runs = policy.suites, world, runs
        self.shortfall, self._here = cache(self._find_shortfall), cache(self._find_here)

    def replaced(self, suite: str | None, run: Run) -> list[str]:
        """The paths that it used, and that now hold other content."""
        here = self._here(suite) if run.used else {}
        return [file.path for file in run.used if here.get(file.path, file.sha256) != file.sha256]

    def _find_shortfall(self, run: Run) -> Shortfall | None:
        tally = self._runs.get(run)
        if tally is None:
            return None
        if paths := self.replaced(tally.suite, run):
            return Shortfall(f"it used another build of {some_of(paths)}")
        # A job that only judges has no built files, so absence alone makes nothing stale. But a build
        # whose name has a version in it is replaced under another name.
        paths = self._gone(tally)
        if paths and any(one.job == tally.job and self._is_current(one) for one in self._runs.values()):
            return Shortfall(f"it used {some_of(paths)}, and another build has taken its place")
        return None

    def _gone(self, tally: RunTally) -> list[str]:
        hashes = set(self._here(tally.suite).values())
        return [file.path for file in tally.run.used if file.sha256 not in hashes]

    def _is_current(self, tally: RunTally) -> bool:
        return bool(tally.run.used) and not self._gone(tally)

    def _find_here(self, suite: str | None) -> dict[str, str | None]:
        uses = self._suites[suite].uses if suite in self._suites else ()
        return hashes_at(self._world, map(any_filling, uses))


def hashes_at(world: World, patterns: Iterable[str]) -> dict[str, str | None]:
    return {file.path: file.sha256 for pattern in patterns for file in world.built(pattern)}
