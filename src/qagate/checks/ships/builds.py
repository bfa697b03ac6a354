"""Holds each file that ships against the runs that produced and used its bytes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from qagate.engine.checks import CheckCase
from qagate.engine.run_tally import RunTally
from qagate.engine.wording import run_command
from qagate.engine.world import BuiltFile
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.ships import ShippedFile
from qagate.model.values import some_of
from qagate.text.command_line import any_filling

_Places = tuple[Location, ...]


class Builds:
    def __init__(self, case: CheckCase) -> None:
        self._case, self._suites = case, case.request.setup.policy.suites
        # By hash, the runs that produced and that used such a file, and by path those that produced one.
        self._made: dict[str, list[RunTally]] = defaultdict(list)
        self._used: dict[str, list[RunTally]] = defaultdict(list)
        self._made_at: dict[str, list[RunTally]] = defaultdict(list)
        for tally in sorted(case.runs, key=lambda one: (one.order, one.run.id)):
            for file in tally.produced:
                self._made[file.sha256].append(tally)
                self._made_at[file.path].append(tally)
            for file in tally.run.used:
                self._used[file.sha256].append(tally)
        left_out = case.request.suites_left_out
        self._produces = {name: one.produces for name, one in self._suites.items() if name not in left_out}
        self._producers = self._by_path(self._produces)
        self._users = self._by_path({name: self._suites[name].uses for name in case.request.gate.suites})
        self._fault = cache(self._find_fault)

    def shipped(self, path: str, sha256: str) -> ShippedFile:
        return ShippedFile(path, sha256, self._built_by(sha256), self._used_by(sha256))

    def missing(self, pattern: str, places: _Places) -> Finding:
        suites = tuple(
            name for name, own in self._produces.items() if any(_may_meet(pattern, p) for p in own)
        )
        return Finding(
            code="build-missing",
            subject=pattern,
            message="no file matches this pattern, and the gate ships it",
            fix=f"bring the built files here, or {self._build(suites)}",
            sources=places,
            suites=suites,
        )

    def objections(self, file: BuiltFile, places: _Places) -> Iterator[Finding]:
        if not (file.sha256 and self._built_by(file.sha256)):
            yield self._unknown(file, places)
        if file.sha256 and (suites := self._untested_by(file.path, file.sha256)):
            yield self._untested(file, suites, places)

    def _unknown(self, file: BuiltFile, places: _Places) -> Finding:
        suites = tuple(self._producers[file.path])
        fix, runs = self._build(suites), self._made[file.sha256 or ""][-1:]
        if file.problem:
            message, fix = f"it {file.problem}", "remove it, or make it a file that can be read"
        elif runs:
            message = f"run {runs[0].run.id} produced it, but {self._fault(runs[0]) or 'that run failed'}"
        elif runs := self._made_at[file.path][-1:]:
            message = (
                f"it is not the file that run {runs[0].run.id} produced: it was altered or rebuilt since"
            )
        else:
            message = "no run produced it: it is left over, or was not built under `qagate run`"
            fix = f"delete it if it is left over; or else {fix}"
        return Finding(
            code="build-unknown",
            subject=file.path,
            message=message,
            fix=fix,
            sources=(*(one.at for one in runs), *places),
            suites=suites,
        )

    def _untested(self, file: BuiltFile, suites: tuple[str, ...], places: _Places) -> Finding:
        runs = [one for one in self._used[file.sha256 or ""] if one.suite in suites][-1:]
        if runs:
            message = f"run {runs[0].run.id} of `{runs[0].suite}` used it, but {self._fault(runs[0])}"
        else:
            message = f"these bytes have not been tested by {some_of([f'`{name}`' for name in suites])}"
        return Finding(
            code="build-untested",
            subject=file.path,
            message=message,
            fix=run_command(self._case, suites) or f"run its tests with `qagate run {suites[0]} -- COMMAND`",
            sources=(*(one.at for one in runs), *places),
            suites=suites,
        )

    def _build(self, suites: tuple[str, ...]) -> str:
        if not suites:
            return "list it under `produces` in the suite that builds it, and run that suite"
        return run_command(self._case, suites) or f"build it with `qagate run {suites[0]} -- COMMAND`"

    def _built_by(self, sha256: str) -> tuple[str, ...]:
        return self._counting(filter(self._has_passed, self._made[sha256]))

    def _used_by(self, sha256: str) -> tuple[str, ...]:
        # A run that failed did test the file, and its failure blocks in its own name.
        return self._counting(self._used[sha256])

    def _untested_by(self, path: str, sha256: str) -> tuple[str, ...]:
        return tuple(name for name in self._users[path] if name not in self._used_by(sha256))

    def _counting(self, runs: Iterable[RunTally]) -> tuple[str, ...]:
        return tuple(sorted({one.suite or one.run.id for one in runs if not self._fault(one)}))

    def _has_passed(self, tally: RunTally) -> bool:
        """A tolerated exit code means only that a test failed, and that failure is judged by itself."""
        suite = self._suites.get(tally.suite or "")
        tolerated = suite.tolerate_exit if suite and tally.saw_tests else ()
        return all(not end.exit_code or end.exit_code in tolerated for end in tally.ends)

    def _find_fault(self, tally: RunTally) -> str | None:
        """Why a run is not whole, or would not count as a pass."""
        validity = self._case.validity_rules.validity_of(tally.input, tally.run)
        if shortfall := validity.stale or validity.unverified or validity.aged:
            return shortfall.why
        if tally.narrowed:
            return f"it was narrowed by `{tally.narrowed}`"
        if not tally.is_complete:
            return "it is incomplete"
        return None if tally.is_whole else "it tested nothing"

    def _by_path(self, patterns: Mapping[str, Iterable[str]]) -> dict[str, dict[str, None]]:
        """For each file that is here, the suites that have a pattern for it."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for suite, own in patterns.items():
            for pattern in own:
                for file in self._case.world.built(any_filling(pattern)):
                    found[file.path][suite] = None
        return found


def _may_meet(one: str, other: str) -> bool:
    """Whether two patterns could match one file, going by what each has before its first wildcard."""
    a, b = (re.split(r"[*?\[{]", posixpath.normpath(text.replace("\\", "/")))[0] for text in (one, other))
    return a.startswith(b) or b.startswith(a)
