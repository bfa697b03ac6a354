"""qagate record"""

from typing import Annotated

from typer import Argument, Context, Option

from qagate.cli import console, flags, record_signal
from qagate.commands import record as command
from qagate.commands.record import Recorded
from qagate.commands.written_rows import checking_schemas
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.model.values import parse_status, some_of, state_text
from qagate.project.opening import open_project
from qagate.text.lines import aside, line

app = flags.new_app()


@app.command(no_args_is_help=True)
def record(
    context: Context,
    scenarios: Annotated[
        list[str] | None, Argument(metavar="SCENARIO", help="One id from the catalog.")
    ] = None,
    status: Annotated[
        str | None, Option(metavar="S", help="passed, failed, flaky, skipped or not_applicable.")
    ] = None,
    commit: Annotated[
        str | None, Option(metavar="REF", help="The build that was tested, in place of the files on disk.")
    ] = None,
    level: Annotated[str | None, Option("--level", metavar="L", help="The level that was tested.")] = None,
    env: Annotated[
        list[str] | None, Option(metavar="K=V", help="The matrix cell that was tested. Repeatable.")
    ] = None,
    fact: Annotated[
        list[str] | None, Option(metavar="K=V", help="Something measured or noted. Repeatable.")
    ] = None,
    by: flags.By = None,
    reviewer: Annotated[str | None, Option(metavar="NAME", help="Who checked the result.")] = None,
    reason: Annotated[
        str | None,
        Option(metavar="TEXT", help="Why it does not apply, or why it corrects an earlier result."),
    ] = None,
    expected: Annotated[str | None, Option(metavar="TEXT", help="What should have happened.")] = None,
    actual: Annotated[str | None, Option(metavar="TEXT", help="What happened.")] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="Any remark. It corrects nothing.")] = None,
    artifact: Annotated[
        list[str] | None, Option(metavar="FILE", help="A screenshot or trace to keep with it. Repeatable.")
    ] = None,
    defect: Annotated[list[str] | None, Option(metavar="ID", help="A defect it found. Repeatable.")] = None,
    signal: record_signal.SignalId = None,
    kind: record_signal.Kind = None,
    ledger: flags.Ledger = None,
    policy: flags.Policy = None,
    shown_as: flags.Format = "text",
) -> None:
    """Record the result of one manual test, or a signal."""

    if signal is not None or kind is not None:
        record_signal.record_from(context)
        return
    if not scenarios or status is None:
        lacking = "--status" if scenarios else "SCENARIO"
        raise InputError(f"{lacking} is missing", fix="write `qagate record SCENARIO --status S`")
    if len(scenarios) > 1:
        raise InputError(f"`{' '.join(scenarios)}` is a list of ids", fix="record each scenario by itself")
    entry = command.ManualResult(
        scenario=scenarios[0],
        status=flags.parsed(status, parse_status, "--status"),
        commit=commit,
        level=level,
        env=flags.assignments(env, "--env"),
        facts=flags.assignments(fact, "--fact"),
        by=by,
        reviewer=reviewer,
        reason=reason,
        expected=expected,
        actual=actual,
        note=note,
        artifacts=tuple(artifact or ()),
        defects=tuple(defect or ()),
        ledger=ledger,
    )
    project = open_project(Options(policy=policy, commit=commit))
    with checking_schemas(project, ledger, console.warn):
        announce(command.record(project, entry), shown_as)


def announce(done: Recorded, shown_as: str = "text") -> None:
    if shown_as == "json":
        console.emit_json(done)
        return
    build = f" for {done.commit[:7]}" if done.commit else " for no particular commit"
    build += f" with uncommitted edits to {some_of(done.edits)}" if done.edits else ""
    what = f" {state_text(done.status)}{build}, by {done.by}"
    console.show([line("Recorded ", (done.obligation, "bold"), what, aside(done.ledger))])
    for warning in done.warnings:
        console.warn(warning)
