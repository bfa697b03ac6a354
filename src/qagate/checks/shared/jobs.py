"""A suite's runs in one place: those on the candidate, and those at the base that they compare with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qagate.engine.base_runs import BaseRuns, find_base_runs, full_sets
from qagate.engine.checks import CheckCase
from qagate.engine.request import Base
from qagate.engine.wording import command_in, is_sharded
from qagate.engine.world import PastRun
from qagate.model.values import Pairs, some_of


class Job(NamedTuple):
    suite: str
    level: str | None
    env: Pairs


def job_of(run: PastRun) -> Job:
    return Job(run.suite, run.level, run.env)


def current_runs(case: CheckCase) -> dict[Job, list[PastRun]]:
    """The fresh runs that are whole, or would be if they had not skipped every test.

    Shards count only as a whole set, or the tests of a lost one would seem removed.
    """
    by_job = defaultdict(list)
    left_out = case.request.suites_left_out
    for tally in case.runs:
        if (
            (tally.is_whole or tally.is_idle)
            and tally.suite not in left_out
            and case.validity_rules.vouches(tally.input, tally.run, None)
        ):
            run = tally.as_past()
            by_job[job_of(run)].append(run)
    found = {}
    for job, runs in by_job.items():
        splits = {own[0].shard and own[0].shard[1] for own in full_sets(runs)}
        if whole := [run for run in runs if (run.shard and run.shard[1]) in splits]:
            found[job] = whole
    return found


def base_runs_of(case: CheckCase, base: str, job: Job, runs: Sequence[PastRun]) -> Iterator[BaseRuns]:
    """The best first. `runs` are the job's on the candidate."""
    return find_base_runs(case.past, case.world, base, _comparable(case, job, runs))


def _comparable(case: CheckCase, job: Job, runs: Sequence[PastRun]) -> list[PastRun]:
    earlier = [run for run in case.past.runs_of(job.suite) if job_of(run) == job]
    if not all(run.is_exit_only for run in runs):
        earlier = [run for run in earlier if not run.is_exit_only]
    suite = case.request.setup.policy.suites.get(job.suite)
    if suite and suite.command:
        return earlier
    # With no command in the policy, nothing says which of two commands is the whole suite.
    commands = {run.other_command for run in runs}
    return [run for run in earlier if run.shard or run.other_command in commands]


def how_to_get_base_run(case: CheckCase, base: Base | None, jobs: Iterable[Job]) -> str:
    if base is None:
        return "name a base with --base or --since, or tag the last release"
    if base.commit is None:
        return "fetch the history with `git fetch --unshallow`, or clone with `fetch-depth: 0`"
    commit = case.request.candidate.commit
    # A release from before the gate has no policy, so each command brings the candidate's along.
    suites = case.request.setup.policy.suites
    steps = [
        f"`{command}`" + (" (and each other shard)" if is_sharded(suites[job.suite]) else "")
        for job in jobs
        if commit and (command := command_in(case, job.suite, job.env, policy_from=commit[:7]))
    ]
    step = some_of(list(dict.fromkeys(steps))) or "the suite"
    return f"fetch earlier runs with `qagate sync`, or check out {base.name} and run {step} there once"
