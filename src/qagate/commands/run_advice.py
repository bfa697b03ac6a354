"""What `qagate run` tells a person about a run, before the gate does."""

from collections.abc import Iterator, Sequence

from qagate.capture import runs
from qagate.capture.destination import RunOutcome, chosen_ledger
from qagate.capture.ledger import Row
from qagate.commands.run import RunOptions, command_to_run, stated_line, suite_command
from qagate.model.errors import InputError
from qagate.project.opening import Project
from qagate.text.secrets import redact
from qagate.text.selection import is_known_runner, narrowing

_REASON = '--reason "…"'


def advice(project: Project, options: RunOptions, outcome: RunOutcome) -> Iterator[str]:
    suites = project.setup.policy.suites
    yield from _ways_out(project, options, outcome)
    if options.suite in suites and not outcome.error:
        yield from _if_partial(project, options)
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


def _ways_out(project: Project, options: RunOptions, outcome: RunOutcome) -> Iterator[str]:
    if not (outcome.status or outcome.retries):
        return
    ends = runs.ends_in(chosen_ledger(project, options.ledger), project.setup.policy.canaries)
    own, earlier = ends.get(outcome.run_id, {}), ends.get(outcome.retries or "", {})
    if own.get("tested_nothing"):
        which = f"`{options.suite}`" if options.suite in project.setup.policy.suites else "any command"
        yield f"it tested nothing, and will only warn once {which} has had a whole run"
    elif "failed" in outcome.counts or (outcome.error and "flaky" in outcome.counts):
        yield (
            "fix the fault or the test, and run it again on the new code; "
            f"if the machine was at fault, `qagate void last {_REASON}`"
        )
    elif outcome.error:
        yield f"run the same command again, or `qagate void last {_REASON}`"
    elif not outcome.status and project.gate.reruns == "block" and _has_failed(earlier):
        if not {*earlier.get("loaded", ())} <= {*own.get("loaded", ())}:
            # What failed may have been a scratch file that is gone, and the gate forgets that.
            return
        yield (
            f"run {outcome.retries} failed on the same source, and a pass does not undo that; "
            f"if the machine was at fault, `qagate void {outcome.retries} {_REASON}`"
        )


def _has_failed(end: Row) -> bool:
    return bool(end.get("exit_code")) and not (end.get("error") or end.get("tested_nothing"))


def _if_partial(project: Project, options: RunOptions) -> Iterator[str]:
    command, own = command_to_run(project, options), stated_line(project, options)
    words = own and narrowing(command.line, command.env_flags, own, is_shard=options.shard is not None)
    words = redact(words or "", project.setup.policy.canaries)
    if words and options.is_retry:
        yield f"this retry is narrowed by `{words}`, and answers only the failures that it passed"
    elif words:
        origin = " (see the environment)" if command.env_flags else ""
        yield (
            f"this run is partial, narrowed by `{words}`{origin}: "
            f"its results count, but it does not stand for the suite `{options.suite}`"
        )


def _is_like(project: Project, suite: str, words: Sequence[str]) -> bool:
    """Whether one command is the start of the other."""
    try:
        return all(a == b for a, b in zip(suite_command(project, suite), words, strict=False))
    except InputError:
        return False
