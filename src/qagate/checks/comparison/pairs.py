"""Pairs each suite's runs on the candidate with its runs at the base, env by env."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qagate.checks.shared.jobs import Job, base_runs_of
from qagate.engine.base_runs import BaseRuns
from qagate.engine.checks import CheckCase
from qagate.engine.world import Alike, PastRun
from qagate.text.test_ids import is_in_file


class Pair(NamedTuple):
    job: Job
    runs: Sequence[PastRun]
    base: BaseRuns
    before: Sequence[Alike]
    after: Sequence[Alike]


def pair_of(case: CheckCase, base: str, job: Job, runs: Sequence[PastRun]) -> Pair | None:
    for found in base_runs_of(case, base, job, runs):
        # A Go test's id names no file, so nothing tells a scratch file's tests from the base's own.
        if any(path.endswith("_test.go") for path in found.scratch):
            continue
        before = case.past.results(found.runs)
        if len(before) == len(found.runs):
            return Pair(
                job, runs, found, list(_without(before.values(), found.scratch)), results_of(case, runs)
            )
    return None


def results_of(case: CheckCase, runs: Sequence[PastRun]) -> list[Alike]:
    found = case.past.results([run for run in runs if not run.is_exit_only])
    return [alike for results in found.values() for alike in results]


def _without(results: Iterable[Sequence[Alike]], scratch: Sequence[str]) -> Iterator[Alike]:
    """The tests in files that the base never had are no part of it."""
    scratch = [path for path in scratch if not path.endswith(".go")]
    for alike in (one for own in results for one in own):
        tests = alike.tests
        for path in scratch:
            tests = tuple(test for test in tests if not is_in_file(test, path))
        yield alike._replace(tests=tests)
