"""The coverage that counts for the candidate, by file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from qagate.checks.coverage.merging import FileCoverage
from qagate.checks.coverage.resolving import resolved
from qagate.checks.shared.arms import RecordSet
from qagate.engine.checks import CheckCase
from qagate.engine.freshness import Shortfall
from qagate.model.coverage import Coverage
from qagate.model.location import Location
from qagate.text.patterns import Matcher, matcher

_LIKE_A_TEST = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|specs?|testdata|e2e)/"
    r"|(^|/)(test_[^/]*|tests?|conftest)\.\w+$|[._-](tests?|specs?|cy)\.\w+$|[a-z0-9](Tests?|Spec|IT)\.\w+$"
    r"|\.(bench|benchmark|stories|story|test-d|spec-d)\.\w+$"
)
_INCOMPLETE = Shortfall("its run is incomplete")


class Scope(NamedTuple):
    """A check's `files`."""

    patterns: tuple[str, ...]

    @property
    def names_files(self) -> bool:
        """Patterns that only leave files out start from every measured file."""
        return not all(pattern.startswith("!") for pattern in self.patterns)

    @property
    def holds(self) -> Matcher:
        if not self.patterns:
            return lambda _path: True
        return matcher(self.patterns if self.names_files else ("**", *self.patterns))


class Ambiguity(NamedTuple):
    path: str
    candidates: tuple[str, ...]
    at: Location


class Measured:
    """A signal ages the evidence of one scenario, so that is part of what counts."""

    def __init__(self, case: CheckCase, scenario: str | None) -> None:
        self._case = case
        reports = list(_reports(case, scenario and scenario.casefold()))
        self.reports = [report for report in reports if report.validity.counts]
        self.left_out = [report for report in reports if not report.validity.counts]
        self.unmatched: set[str] = set()
        self.ambiguous: list[Ambiguity] = []
        # The files of each of `reports`.
        self.paths: list[set[str]] = []
        by_path = defaultdict(list)
        for report in self.reports:
            own = list(self._usable(report))
            self.paths.append({record.path for record in own})
            for record in own:
                by_path[record.path].append(record)
        self.files = {path: FileCoverage(by_path[path]) for path in sorted(by_path)}

    @cached_property
    def lapsed(self) -> dict[str, set[str]]:
        """The files that each of the gate's suites measured, if none of its reports counts any more."""
        request, found = self._case.request, defaultdict[str, set[str]](set)
        renewed = {report.input.suite_of(report.records[0]) for report in self.reports}
        waiting = request.setup.policy.suites.keys() - request.suites_left_out - renewed
        for report in self.left_out:
            if (suite := report.input.suite_of(report.records[0])) and suite in waiting:
                found[suite].update(record.path for record in report.records if record.match in (None, "one"))
        return found

    def unmentioned(self, scope: Scope) -> list[str]:
        """The source files that look as if some report should have them."""
        known = {*self.files, *(path for paths in self.lapsed.values() for path in paths)}
        suffixes = {posixpath.splitext(path)[1] for path in known} - {""}
        folders, holds = set(map(posixpath.dirname, known)), scope.holds
        return [
            path
            for path in self._case.world.files_ending(tuple(sorted(suffixes)))
            if path not in self.files
            and (scope.names_files or posixpath.dirname(path) in folders)
            and holds(path)
            and not _LIKE_A_TEST.search(path)
        ]

    def _usable(self, report: RecordSet) -> Iterator[Coverage]:
        case, first = self._case, report.records[0]
        comparison = case.validity_rules.comparison(first)
        # A run stays fresh through a change that the policy ignores, but its lines are then another text's.
        altered = {one.path for one in comparison.changes if one.before != one.after} if comparison else ()
        lacking = set(comparison.lacking) if comparison else ()
        for record in resolved(report.records, case.place_of(report.input, first), case.world.resolve):
            if record.match == "several":
                at = Location(report.input.path, record.line)
                self.ambiguous.append(Ambiguity(record.path, record.candidates, at))
            elif record.match == "none" or record.path in lacking:
                self.unmatched.add(record.path)
            elif record.path not in altered:
                yield record


def _reports(case: CheckCase, scenario: str | None) -> Iterator[RecordSet]:
    alike = defaultdict(list)
    for source, record in case.records:
        if isinstance(record, Coverage):
            alike[source, record.run, record.commit, record.dirty, record.time, repr(record.facts)].append(
                record
            )
    # Its files may have changed while it ran, or some of its records be lost.
    incomplete = {tally.run for tally in case.runs if not tally.is_complete}
    for (source, run, *_), records in alike.items():
        validity = case.validity_rules.validity_of(source, records[0], scenario)
        if run in incomplete and validity.counts:
            validity = validity._replace(unverified=_INCOMPLETE)
        yield RecordSet(source, records, validity)
