"""The coverage of the base runs, which `max_drop` compares with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from qagate.checks.coverage.merging import FileCoverage
from qagate.checks.coverage.resolving import resolved
from qagate.checks.shared.arms import RecordSet
from qagate.checks.shared.jobs import Job, current_runs, job_of
from qagate.engine.base_runs import BaseRuns, find_base_runs
from qagate.engine.checks import CheckCase
from qagate.engine.world import PastRun
from qagate.model.coverage import Coverage
from qagate.model.values import pairs
from qagate.text.report_paths import ReportPlace

# So many of a job's base runs are opened, the best first.
_RUNS_OPENED = 10


class AtBase(NamedTuple):
    # By the names that the files have now.
    files: dict[str, FileCoverage]
    # The base, or the ancestor that stands in for it; None if no run has coverage.
    commit: str | None
    # The jobs that have coverage now, and had none then.
    lacking: Sequence[Job]


def coverage_at(case: CheckCase, base: str, reports: Iterable[RecordSet]) -> AtBase:
    """Only the jobs that ran on the candidate are asked, so a gate that runs fewer suites sees no drop."""
    measuring = dict.fromkeys(_jobs_of(case, reports))
    versions: dict[str, dict[str, list[Coverage]]] = defaultdict(lambda: defaultdict(list))
    lacking = []
    for job in dict.fromkeys([*measuring, *current_runs(case)]):
        found = find_base_runs(case.past, case.world, base, _earlier_runs(case, job))
        opened = islice(found, _RUNS_OPENED if job in measuring else 1)
        commit, records = _first_with_coverage(case, opened)
        if job in measuring and not records:
            lacking.append(job)
        moved = dict(case.world.renames(commit)) if records else {}
        for record in records:
            versions[commit][moved.get(record.path, record.path)].append(record)
    commits = sorted(versions, key=lambda commit: (commit != base, commit))
    by_path: dict[str, list[Coverage]] = {}
    for commit in commits:
        # Jobs may have had their last runs at different commits, and two texts' lines do not merge.
        differing = {one.path for one in case.world.between(commit, commits[0]).changes} if by_path else ()
        for path, records in versions[commit].items():
            if path not in by_path or path not in differing:
                by_path.setdefault(path, []).extend(records)
    files = {path: FileCoverage(records) for path, records in by_path.items()}
    return AtBase(files, next(iter(commits), None), lacking)


def _jobs_of(case: CheckCase, reports: Iterable[RecordSet]) -> Iterator[Job]:
    tallies = {tally.run: tally for tally in case.runs}
    for source, (record, *_), _ in reports:
        if record.run:
            yield job_of(tallies[record.run].as_past())
        else:
            yield Job(source.suite or "", record.level and record.level.casefold(), pairs(record.env))


def _earlier_runs(case: CheckCase, job: Job) -> list[PastRun]:
    """Coverage that was imported by itself will do, though a run with no tests is not whole."""
    return [
        run._replace(is_whole=run.is_whole or (run.is_complete and run.other_command is None))
        for run in case.past.runs_of(job.suite)
        if job_of(run) == job
    ]


def _first_with_coverage(case: CheckCase, bases: Iterable[BaseRuns]) -> tuple[str, list[Coverage]]:
    """All that was measured at one commit, which may have been imported in parts."""
    commit, records = "", list[Coverage]()
    for base in bases:
        if records and base.commit != commit:
            break
        commit, found = base.commit, case.past.records(base.runs, "coverage")
        if len(found) == len(base.runs):
            own = (Coverage.from_past(record) for run in found.values() for record in run)
            place = ReportPlace(folder=case.request.setup.folder or ".")
            matched = (one for one in resolved(own, place, case.world.resolve) if one.match == "one")
            records += [one for one in matched if one.path not in base.scratch]
    return commit, records
