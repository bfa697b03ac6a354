"""A test's history: how it did on each of the last sources, and so whether it is flaky.

It *flaked* on a source if it both failed and passed there in one env, or its runner retried it to a pass.
Sources are equal by content, so that is proof, and not a guess from flips between commits.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from qagate.engine.past import Past
from qagate.engine.world import PastRun, Source
from qagate.model.values import Status

_SOURCES = 100
# Runs that differ only in ignored files share a source, so more than that many are looked at.
_LOOKED_AT = 4 * _SOURCES
# An edit to such a file may be what mended a test, though nobody has added it to git yet.
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|scala|cs|rb|php|swift|c|cc|cpp|h|sh|snap)$")


class OnSource(NamedTuple):
    """How a test did on one source."""

    passed: bool
    failed: bool
    flaked: bool
    time: float


class Histories:
    """`candidate` is its commit, if it has one."""

    def __init__(self, past: Past, candidate: str | None) -> None:
        self._past, self._candidate = past, candidate
        self._sources = cache(self._last_sources)

    def of(self, suite: str, globs: Iterable[str]) -> dict[str, list[OnSource]]:
        """Each matching test of a suite, with the sources on which it ran, the latest first."""
        globs = tuple(globs)
        found = defaultdict(list)
        for runs in self._sources(suite):
            for test, one in self._on_source(runs, globs).items():
                found[test].append(one)
        return found

    def of_flaky(self, suite: str, tests: Iterable[str]) -> dict[str, list[OnSource]]:
        """The same for those of some tests that have flaked.

        Most have not, which few runs need be read to tell.
        """
        if len(self._past.runs_of(suite)) < 2:
            return {}
        tests = tuple(tests)
        suspect = (runs for runs in self._sources(suite) if any(run.has_failure for run in runs))
        flaky = {test for runs in suspect for test, one in self._on_source(runs, tests).items() if one.flaked}
        return self.of(suite, flaky) if flaky else {}

    def latest_tests(self, suite: str) -> set[str]:
        """Those of its last source."""
        return {test for runs in self._sources(suite)[:1] for test in self._on_source(runs, ("*",))}

    def _on_source(self, runs: Sequence[PastRun], globs: Sequence[str]) -> dict[str, OnSource]:
        statuses: dict[tuple[str, object], set[Status]] = defaultdict(set)
        times: dict[str, float] = {}
        for run, results in self._past.results(runs, globs).items():
            for alike in results:
                if alike.status in ("passed", "failed", "flaky"):
                    for test in alike.tests:
                        statuses[test, (run.level, alike.env)].add(alike.status)
                        times.setdefault(test, run.time)
        found: dict[str, OnSource] = {}
        for (test, _), own in statuses.items():
            one = found.get(test) or OnSource(False, False, False, times[test])
            found[test] = one._replace(
                passed=one.passed or own != {"failed"},
                failed=one.failed or own == {"failed"},
                flaked=one.flaked or "flaky" in own or len(own) > 1,
            )
        return found

    def _last_sources(self, suite: str) -> list[list[PastRun]]:
        """The runs on each, ordered by their latest."""
        sources: dict[PastRun, Source] = {}
        distinct: set[Source] = set()
        for run in self._past.runs_of(suite):
            if run.source and run.is_complete and not run.is_exit_only:
                source = _with_its_code(run.source, run.loaded)
                if source in distinct or len(distinct) < _LOOKED_AT:
                    sources[run] = source
                    distinct.add(source)
        if not sources:
            return []
        first = [Source(self._candidate)] if self._candidate else []
        contents = self._past.contents([*first, *sources.values()], suite)
        by_content = defaultdict(list)
        for run, source in sources.items():
            by_content[contents[source].fingerprint].append(run)
        return list(by_content.values())[:_SOURCES]


def _with_its_code(source: Source, loaded: Sequence[str]) -> Source:
    code = [(path, blob) for path, blob in source.untracked if path in loaded or _CODE.search(path)]
    rest = tuple(one for one in source.untracked if one not in code)
    return source._replace(edits=tuple(sorted([*source.edits, *code])), untracked=rest)
