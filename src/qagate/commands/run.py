"""Runs a command and records it as evidence."""

import re
import shlex
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from qagate.capture.cells import this_os
from qagate.capture.destination import RunOutcome, chosen_ledger, command_in
from qagate.capture.observing import RunSpec, observed
from qagate.capture.process import STDERR, Exit, Launch, execute, execute_into
from qagate.capture.runners import ask_for_report, is_known_runner
from qagate.model.errors import InputError, nearest
from qagate.model.policy import Suite
from qagate.project.opening import Project
from qagate.text import command_line
from qagate.text.command_line import filled


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """The arguments of `qagate run`. Each takes the place of the suite's own; `env` is merged with it."""

    suite: str | None = None
    command: Sequence[str] = ()
    reports: Sequence[str] = ()
    logs: Sequence[str] = ()
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    shard: tuple[int, int] | None = None
    timeout: float | None = None
    ledger: str | None = None
    # For a caller whose own standard input and output carry something else.
    output_to_stderr: bool = False


def run_suite(
    project: Project,
    name: str,
    *,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    output_to_stderr: bool = False,
) -> RunOutcome:
    """Runs a suite of the policy for `timeout` seconds at most, or for its own limit if that is shorter.

    A signal is passed to the command, and once the run is recorded it is raised again for the caller.
    """
    own = project.setup.policy.suites.get(name, Suite()).timeout
    limit = min((seconds for seconds in (timeout, own) if seconds is not None), default=None)
    options = RunOptions(suite=name, env=env or {}, timeout=limit, output_to_stderr=output_to_stderr)
    outcome, ending = _run(project, options)
    if ending.signal:
        signal.raise_signal(ending.signal)
    return outcome


def run(project: Project, options: RunOptions) -> RunOutcome:
    return _run(project, options)[0]


def _run(project: Project, options: RunOptions) -> tuple[RunOutcome, Exit]:
    suite = project.setup.policy.suites.get(options.suite or "", Suite())
    words = options.command or filled(
        suite_command(project, options.suite), {"os": this_os(), **suite.env, **options.env}, options.shard
    )
    folder = project.workspace.cwd if options.command else project.folder
    job = _job(project, options, suite, command_in(project, folder, shlex.join(words)))
    launch = Launch(words, folder, timeout=suite.timeout if options.timeout is None else options.timeout)
    if options.output_to_stderr:
        launch = replace(launch, stdin=subprocess.DEVNULL, stdout=STDERR)
    with TemporaryDirectory(prefix="qagate-", ignore_cleanup_errors=True) as scratch:
        asked = None if job.reports else ask_for_report(words, Path(scratch))
        if asked:
            job = replace(job, reports=[(folder, asked.report)], scratch=Path(scratch))
            launch = replace(launch, words=asked.words, env=asked.env)
        with observed(project, job) as observation:
            ending = (
                execute_into(launch, asked.report, asked.shown) if asked and asked.shown else execute(launch)
            )
            return observation.finish(ending.code, ending.error), ending


def _job(project: Project, options: RunOptions, suite: Suite, command: str) -> RunSpec:
    def placed(given: Sequence[str], own: Sequence[str]) -> list[tuple[Path, str]]:
        return [(project.workspace.cwd if given else project.folder, name) for name in given or own]

    return RunSpec(
        ledger=chosen_ledger(project, options.ledger),
        suite=options.suite or _without_shard(command, options.shard),
        command=command,
        level=options.level or suite.level,
        env={**suite.env, **options.env},
        facts=options.facts,
        shard=options.shard,
        reports=placed(options.reports, suite.report),
        logs=placed(options.logs, suite.log),
    )


def _without_shard(command: str, shard: tuple[int, int] | None) -> str:
    """The shards of `jest --shard=1/4` are one suite, or each would find the other three missing."""
    return re.sub(rf"(?<=[ =]){shard[0]}/{shard[1]}(?!\S)", f"I/{shard[1]}", command) if shard else command


def suite_command(project: Project, name: str | None) -> Sequence[str]:
    suites = project.setup.policy.suites
    if name is None:
        known = f", or name a suite: {', '.join(suites)}" if suites else ""
        raise InputError("there is nothing to run", fix=f"write `qagate run -- COMMAND`{known}")
    if name not in suites:
        fix = f"{nearest(name, suites)} A command goes after `--`" if suites else "put a command after `--`"
        raise InputError(f"there is no suite `{name}`", fix=fix, at=project.setup.place("suites"))
    command, at = suites[name].command, project.setup.place("suites", name, "command")
    if command is None:
        fix = f"add one, or write `qagate run {name} -- COMMAND`"
        raise InputError(f"the suite `{name}` has no `command`", fix=fix, at=at)
    try:
        return command_line.split(command) if isinstance(command, str) else command
    except ValueError as error:
        fix = 'write it as a list of words, such as [sh, -c, "make && make check"], or call a script'
        raise InputError(f"the command of `{name}`: {str(error).lower()}", fix=fix, at=at) from None


def advice(project: Project, options: RunOptions, outcome: RunOutcome) -> Iterator[str]:
    """What a person might not expect of the run, before the gate tells them."""
    suites = project.setup.policy.suites
    if outcome.error and outcome.counts.keys() & {"failed", "flaky"}:
        yield "fix the fault or the test, and run it again on the new code"
    elif outcome.error:
        yield "run the same command again, or drop the run with `qagate prune --damaged`"
    if options.suite in suites:
        return
    if not (outcome.error or options.reports or options.logs or is_known_runner(options.command)):
        yield "with no --report, the exit status is the run's one result"
    if options.suite is None:
        for name in project.gate.suites:
            if _is_like(project, name, options.command):
                yield (
                    f"this run does not count for the suite `{name}`, "
                    f"which the gate needs: `qagate run {name}`"
                )


def _is_like(project: Project, suite: str, words: Sequence[str]) -> bool:
    """Whether one command is the start of the other."""
    try:
        return all(a == b for a, b in zip(suite_command(project, suite), words, strict=False))
    except InputError:
        return False
