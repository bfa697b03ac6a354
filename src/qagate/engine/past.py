"""The runs of the past, each counted once, and which of their sources are the same by content.

The past supplies comparisons and each test's history. Nothing in it proves anything about the candidate.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from qagate.engine.freshness import Freshness
from qagate.engine.request import Request
from qagate.engine.run_tally import RunTally
from qagate.engine.tally import Tally
from qagate.engine.world import Alike, FileChange, PastRun, Source, World
from qagate.model.records import PastRecord

EVERY_TEST = ("*",)


class Content(NamedTuple):
    # Equal for two sources that differ in nothing that matters. It means nothing beyond one call.
    fingerprint: object
    # Its untracked files that the first source lacks.
    lacking: tuple[str, ...] = ()


class Past:
    def __init__(self, request: Request, world: World, tally: Tally, freshness: Freshness) -> None:
        self._request, self._world, self._tally, self._freshness = request, world, tally, freshness
        self.runs_of = cache(self._find_runs)

    def results(
        self, runs: Sequence[PastRun], globs: Iterable[str] = EVERY_TEST
    ) -> dict[PastRun, Sequence[Alike]]:
        """Without the runs whose results cannot be read."""
        found = self._world.results(tuple(run.key for run in runs), tuple(sorted(globs))) if runs else ()
        return {run: results for run, results in zip(runs, found, strict=True) if results is not None}

    def records(self, runs: Sequence[PastRun], record_type: str) -> dict[PastRun, Sequence[PastRecord]]:
        """A check's records of one type, without the runs that cannot be read."""
        found = self._world.records(tuple(run.key for run in runs), record_type) if runs else ()
        return {run: records for run, records in zip(runs, found, strict=True) if records is not None}

    def contents(self, sources: Iterable[Source], suite: str) -> dict[Source, Content]:
        """As far as one suite goes. It is quickest when each source is much like the one before it."""
        distinct = tuple(dict.fromkeys(sources))
        matters = cache(lambda path: self._freshness.matters_to(suite, path))
        found, fingerprint = {}, 0
        for source, step in zip(distinct, self._world.steps(distinct), strict=True):
            if step.problem:
                # Even files that git no longer has are the same as themselves.
                found[source] = Content(source._replace(commit=source.tree or source.commit))
                continue
            for change in step.changes:
                fingerprint ^= _difference(change) if matters(change.path) else 0
            found[source] = Content((fingerprint, source.absent, source.modes), step.lacking)
        return found

    def _find_runs(self, suite: str) -> list[PastRun]:
        """Those that nobody has voided, the newest first."""
        runs = [tally.as_past() for tally in self._in_inputs[suite]]
        if not self._request.basis.options.no_past:
            runs = [*self._world.earlier_runs(suite), *runs]
        voided = {_identity(run) for run in runs if run.is_voided}
        elsewhere = {void.run_id for void, _ in self._tally.voids}
        # Of two copies, one may have been cut short.
        once = {_identity(run): run for run in sorted(runs, key=lambda run: run.is_complete)}
        kept = (run for name, run in once.items() if name not in voided and run.id not in elsewhere)
        return sorted(kept, key=lambda run: run.time)[::-1]

    @cached_property
    def _in_inputs(self) -> dict[str, list[RunTally]]:
        found = defaultdict(list)
        tallies = (*self._tally.obsolete, *self._tally.runs.values())
        for tally in sorted(tallies, key=lambda one: (one.input.path, one.run.line or 0)):
            found[tally.suite or ""].append(tally)
        return found


def _identity(run: PastRun) -> tuple[object, ...]:
    """The same for every copy of a run. An id is not enough, since those that are written by hand repeat.

    The source serves only where there is no time, since `sync` publishes a run on edits under a later commit.
    """
    return run.id, run.time or run.source, run.shard


def _difference(change: FileChange) -> int:
    """Exclusive-or undoes itself, so a file that changes and changes back leaves no trace."""
    if change.before == change.after:
        return _digest(change.path, "mode")
    return _digest(change.path, change.before) ^ _digest(change.path, change.after)


def _digest(path: str, content: str | None) -> int:
    return int.from_bytes(hashlib.blake2b(f"{path}\0{content}".encode(), digest_size=16).digest())
