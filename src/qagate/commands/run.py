"""Runs a command and records it as evidence."""

import glob
import re
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from qagate.capture.destination import RunOutcome, chosen_ledger, command_in
from qagate.capture.leftovers import clear_own_reports
from qagate.capture.observing import RunSpec, observed
from qagate.capture.process import STDERR, Exit, Launch, execute, execute_into
from qagate.capture.runners import Asked, ask_for_report, env_flags_for
from qagate.capture.runs import this_os
from qagate.capture.slips import Slips
from qagate.model.errors import InputError, nearest
from qagate.model.policy import Suite
from qagate.project.opening import Project
from qagate.text import command_line
from qagate.text.command_line import filled
from qagate.text.runner_calls import find_runner, loose_words
from qagate.text.selection import gives_up, narrowing


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """The arguments of `qagate run`. Each takes the place of the suite's own; `env` is merged with it."""

    suite: str | None = None
    command: Sequence[str] = ()
    reports: Sequence[str] = ()
    logs: Sequence[str] = ()
    coverage: Sequence[str] = ()
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    shard: tuple[int, int] | None = None
    timeout: float | None = None
    ledger: str | None = None
    is_retry: bool = False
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


class RunCommand(NamedTuple):
    """What a run starts, and where."""

    words: Sequence[str]
    folder: Path
    # As the run records it.
    line: str
    # The suite's command, if the words begin with that because they came from the policy.
    from_policy: str | None
    env_flags: Sequence[str]


def _run(project: Project, options: RunOptions) -> tuple[RunOutcome, Exit]:
    suite, command = _suite(project, options), command_to_run(project, options)
    spec = _spec(project, options, command)
    if not options.reports:
        clear_own_reports(spec.reports, project.workspace)
    with TemporaryDirectory(prefix="qagate-", ignore_cleanup_errors=True) as scratch:
        asked = ask_for_report(command.words, command.folder, Path(scratch), has_own=bool(spec.reports))
        slips = _slips(project, options, command, asked)
        spec = replace(spec, scratch=Path(scratch))
        if slips:
            spec = replace(spec, is_slip=slips.is_slip, runner=slips.call.runner)
        if asked.report and not spec.reports:
            spec = replace(spec, reports=[(command.folder, asked.report)])
        timeout = suite.timeout if options.timeout is None else options.timeout
        launch = Launch(asked.words, command.folder, asked.env, timeout)
        if options.output_to_stderr:
            launch = replace(launch, stdin=subprocess.DEVNULL, stdout=STDERR)
        with observed(project, spec) as observation:
            if observation.obstacle:
                ending = Exit(1, observation.obstacle, has_started=False)
            elif asked.report and asked.shown:
                ending = execute_into(launch, asked.report, asked.shown)
            else:
                ending = execute(launch)
            if slips:
                slips.drop_false_failures(Path(scratch))
            return observation.finish(ending.code, ending.error, has_started=ending.has_started), ending


def _suite(project: Project, options: RunOptions) -> Suite:
    return project.setup.policy.suites.get(options.suite or "", Suite())


def _env(project: Project, options: RunOptions) -> dict[str, str]:
    return {"os": this_os(), **_suite(project, options).env, **options.env}


def command_to_run(project: Project, options: RunOptions) -> RunCommand:
    words, folder, from_policy = options.command, project.workspace.cwd, None
    if not words or words[0].startswith("-"):
        if words and options.suite is None:
            fix = "name the suite whose command it is added to, or write the whole command"
            raise InputError(f"`{words[0]}` is a flag, and not a command", fix=fix)
        own = filled(suite_command(project, options.suite), _env(project, options), options.shard)
        words, folder, from_policy = (*own, *words), project.folder, shlex.join(own)
    line = command_in(project, folder, shlex.join(words))
    return RunCommand(words, folder, line, from_policy, env_flags_for(words))


def stated_line(project: Project, options: RunOptions) -> str | None:
    """The suite's command in the policy, as this run would record it."""
    own = _suite(project, options).command
    return None if own is None else command_line.suite_line(own, _env(project, options), options.shard)


def _slips(project: Project, options: RunOptions, command: RunCommand, asked: Asked) -> Slips | None:
    call = find_runner(command.words)
    if call is None:
        return None
    own = stated_line(project, options) or ""
    is_narrowed = narrowing(command.line, command.env_flags, own, is_shard=False) is not None
    return Slips(call, loose_words(own), is_narrowed, command.folder / asked.report if asked.report else None)


def _spec(project: Project, options: RunOptions, command: RunCommand) -> RunSpec:
    suite = _suite(project, options)

    def patterns(own: Sequence[str], key: str) -> Sequence[str]:
        env = {name: glob.escape(value) for name, value in _env(project, options).items()}
        return filled(own, env, options.shard, what=f"the `{key}`")

    def placed(given: Sequence[str], own: Sequence[str], key: str) -> list[tuple[Path, str]]:
        if given:
            return [(project.workspace.cwd, name) for name in given]
        return [(project.folder, name) for name in patterns(own, key)]

    return RunSpec(
        ledger=chosen_ledger(project, options.ledger),
        suite=options.suite or _without_shard(command.line, options.shard),
        command=command.line,
        folder=command.folder,
        level=options.level or suite.level,
        env={**suite.env, **options.env},
        facts=options.facts,
        shard=options.shard,
        reports=placed(options.reports, suite.report, "report"),
        logs=placed(options.logs, suite.log, "log"),
        coverage=placed(options.coverage, suite.coverage, "coverage"),
        produces=patterns(suite.produces, "produces"),
        uses=patterns(suite.uses, "uses"),
        suite_command=command.from_policy,
        env_flags=command.env_flags,
        is_retry=options.is_retry,
        gives_up=gives_up(command.words, command.env_flags),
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
