"""How far a record can be believed to be about the candidate: its freshness, age and provenance."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from qagate.engine.freshness import Freshness, Shortfall, SourceChanges, Tested
from qagate.engine.request import Input, Request
from qagate.engine.run_tally import RunTally
from qagate.engine.used_files import UsedFiles
from qagate.engine.world import FileComparison, World, run_of, source_of
from qagate.model.facts import fact_is
from qagate.model.records import Record, Result, Run, Signal
from qagate.model.values import DAY, duration_text, parse_time, scalar_text, some_of, time_text
from qagate.text.folders import with_folders


class Validity(NamedTuple):
    """What, if anything, keeps a record from counting for the candidate."""

    # It is about other code or another build.
    stale: Shortfall | None = None
    # Time has run out on it. That takes away what a pass proves, and nothing else.
    aged: Shortfall | None = None
    # As a pass it would not count.
    unverified: Shortfall | None = None
    # It has no provenance: it names no commit, or there is no candidate to compare with.
    no_provenance: bool = False

    @property
    def counts(self) -> bool:
        """Whether a pass with this validity proves anything."""
        return not (self.stale or self.aged or self.unverified)


class _Origin(NamedTuple):
    comparison: FileComparison
    changes: SourceChanges
    # The same, with the waivers that have expired.
    lenient_changes: SourceChanges


_NO_COMMIT = Shortfall(
    "it does not say which commit it tested",
    "capture it with `qagate run`, or name the commit with --produced-at",
)
_DECLARED = Shortfall(
    "qagate did not observe its run, and this gate asks for that", "capture it with `qagate run`"
)
_UNDATED = Shortfall(
    "it has no time, and this gate has a max_age", "capture it with `qagate run`, which dates it"
)
_AHEAD = Shortfall(
    "it is dated over a day ahead of the clock", "correct the clock that dated it, and run it again"
)
_DIRTY = Shortfall(
    "it tested edits that were not recorded", "commit the edits, in submodules too, and run it again"
)


_VOIDED = Shortfall("its run was voided", "run it again")
_LEFT_OUT = Shortfall("this gate leaves out its suite", "list that suite under the gate's `suites`")


class ValidityRules:
    """`lenient` is `freshness` with expired `source-changed` waivers as well. Their expiry is treated as
    age, or a failure that such a waiver had carried would stop blocking by the mere passing of time."""

    def __init__(
        self,
        request: Request,
        world: World,
        freshness: Freshness,
        lenient: Freshness,
        signals: Mapping[str, Signal],
        runs: Mapping[Run, RunTally],
    ) -> None:
        self._request, self._gate, self._world = request, request.gate, world
        self._freshness, self._lenient = freshness, lenient
        # The latest for each scenario, by key.
        self._signals = signals
        self._origins: dict[tuple[str, Run | None, str | None], _Origin] = {}
        self._runs, self._suites_left_out = runs, request.suites_left_out
        self.used_files = UsedFiles(request.setup.policy, world, runs)
        committed_at = request.candidate.committed_at
        self._candidate_time = parse_time(committed_at) if committed_at else None
        max_age = self._gate.max_age
        self._oldest = -math.inf if max_age is None else request.now - max_age
        self._too_new = math.nextafter(request.now + DAY, math.inf)
        self._cuts = sorted({self._oldest, self._too_new, *(signal.time or 0 for signal in signals.values())})

    def validity_of(self, source: Input, record: Record, scenario: str | None = None) -> Validity:
        """For one scenario, by its key, or else as an unlinked result."""
        origin = self._origin(record)
        stale, aged = self._own_fault(source, record, origin), None
        if origin and not stale:
            tested = self._tested(source, record, scenario)
            aged = self._freshness.shortfall(origin.changes, tested)
            if aged and self._lenient.shortfall(origin.lenient_changes, tested):
                stale, aged = _with_absence(aged, run_of(record)), None
        stale = stale or self._other_build(record)
        aged = aged or self._age(record.time, scenario)
        unverified = self._set_aside(source, record) or self._unverified(record, origin is None)
        return Validity(stale, aged, unverified, origin is None)

    def vouches(self, source: Input, run: Run, scenario: str | None) -> bool:
        """Whether a run tested the candidate as far as this scenario goes, whatever its age."""
        origin = self._origin(run)
        if origin is None or self._own_fault(source, run, origin):
            return False
        tested = self._tested(source, run, scenario)
        return not (self._freshness.shortfall(origin.changes, tested) or self._other_build(run))

    def comparison(self, record: Record) -> FileComparison | None:
        """Every file in which the candidate differs from the record's source; None with no provenance."""
        origin = self._origin(record)
        return origin.comparison if origin else None

    def cuts(self, source: Input, record: Record) -> list[float]:
        """The times, in order, at which the validity of such a record can change."""
        committed = self._committed(source, self._origin(record))
        return self._cuts if committed is None else sorted([*self._cuts, committed - DAY])

    def _origin(self, record: Record) -> _Origin | None:
        if not record.commit or not self._request.candidate.commit:
            return None
        tree = record.tree if isinstance(record, Result) and self._request.rules >= 2 else None
        key = record.commit, run_of(record), tree
        if key not in self._origins:
            source = source_of(*key[:2])
            source = source._replace(tree=tree) if tree else source
            changes = self._freshness.changes(source), self._lenient.changes(source)
            self._origins[key] = _Origin(self._world.compare(source), *changes)
        return self._origins[key]

    def _tested(self, source: Input, record: Record, scenario: str | None) -> Tested:
        tally = self._tally_of(record)
        return Tested(scenario, source.suite_of(record), tally.loaded if tally else (), _is_manual(record))

    def _other_build(self, record: Record) -> Shortfall | None:
        run = run_of(record)
        return self.used_files.shortfall(run) if run and run.used else None

    def _set_aside(self, source: Input, record: Record) -> Shortfall | None:
        tally = self._tally_of(record)
        if tally and tally.void and not _is_manual(record):
            return _VOIDED
        return (
            _LEFT_OUT if self._suites_left_out and source.suite_of(record) in self._suites_left_out else None
        )

    def _tally_of(self, record: Record) -> RunTally | None:
        # A log may hold runs of its own, which are not among the inputs'.
        return self._runs.get(run) if (run := run_of(record)) else None

    def _committed(self, source: Input, origin: _Origin | None) -> float | None:
        if not source.is_report:
            return None
        return origin.comparison.committed_at if origin else self._candidate_time

    def _own_fault(self, source: Input, record: Record, origin: _Origin | None) -> Shortfall | None:
        if record.dirty:
            return _DIRTY
        for name, wanted in self._request.basis.options.facts.items():
            if name in record.facts and not fact_is(record.facts[name], wanted):
                return Shortfall(f"it is for {name}={scalar_text(record.facts[name])}, not {name}={wanted}")
        committed = self._committed(source, origin)
        if committed is not None and record.time is not None and record.time < committed - DAY:
            dates = time_text(record.time)[:10], time_text(committed)[:10]
            return Shortfall("the report is dated {}, but the commit was made on {}".format(*dates))
        return None

    def _age(self, time: float | None, scenario: str | None) -> Shortfall | None:
        if time is not None and time < self._oldest:
            return Shortfall(
                f"it is older than the gate's max_age of {duration_text(self._gate.max_age or 0)}"
            )
        signal = self._signals.get(scenario) if scenario else None
        if signal and (time is None or time < (signal.time or 0)):
            return Shortfall(f"it is not dated after the {signal.kind} signal {signal.id}")
        return None

    def _unverified(self, record: Record, no_provenance: bool) -> Shortfall | None:
        wanted, run = self._gate.provenance, run_of(record)
        if no_provenance and wanted != "optional":
            return _NO_COMMIT
        observed = run is not None and run.provenance == "observed"
        if wanted == "observed" and not observed and not _is_manual(record):
            return _DECLARED
        if record.time is None:
            return None if self._gate.max_age is None else _UNDATED
        return _AHEAD if record.time >= self._too_new else None


def _is_manual(record: Record) -> bool:
    return isinstance(record, Result) and bool(record.by)


def _with_absence(shortfall: Shortfall, run: Run | None) -> Shortfall:
    """Files that a run's checkout lacked have not changed, and to run it there again would not help."""
    reached = {name for path in shortfall.files for name in with_folders(path)}
    absent = [name for name in run.absent if name in reached] if run else []
    if not absent:
        return shortfall
    fix = (
        "check that out (`git sparse-checkout disable`, or `git submodule update --init --recursive`) "
        f"and run it again, or, if no test needs it, add `{absent[0]}` to `freshness.ignore`"
    )
    return shortfall._replace(why=f"it ran in a checkout that lacked {some_of(absent)}", fix=fix)
