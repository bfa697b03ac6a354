"""qagate run"""

from difflib import get_close_matches
from typing import Annotated, Any

import typer
from typer import Argument, Option

from qagate.cli import console, flags
from qagate.cli.command import Command, refuse_empty
from qagate.commands import run as command
from qagate.commands.run_advice import advice
from qagate.commands.written_rows import checking_schemas
from qagate.model.errors import InputError, nearest
from qagate.model.options import Options
from qagate.model.values import parse_duration, parse_shard
from qagate.project.opening import open_project

app = flags.new_app()


class _WithCommand(Command):
    """The parser drops `--`, and could then not tell a suite's name from a command's first word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


@app.command(cls=_WithCommand, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    suite: Annotated[
        str | None, Argument(metavar="SUITE", help="A suite of the policy, which supplies the defaults.")
    ] = None,
    report: Annotated[
        list[str] | None,
        Option(
            metavar="GLOB",
            help="A report that the command writes. Repeatable. "
            "Not needed for pytest, Playwright, Jest, Vitest or go test.",
        ),
    ] = None,
    log: Annotated[
        list[str] | None, Option(metavar="GLOB", help="An audit log that the command writes. Repeatable.")
    ] = None,
    coverage: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="A coverage report that the command writes. Repeatable."),
    ] = None,
    level: flags.Level = None,
    env: flags.Env = None,
    fact: Annotated[
        list[str] | None, Option(metavar="K=V", help="A fact for every result to carry. Repeatable.")
    ] = None,
    shard: flags.Shard = None,
    timeout: Annotated[
        str | None, Option(metavar="T", help="End the command after this long, such as 90s or 20m.")
    ] = None,
    retry: Annotated[
        bool, Option("--retry", help="Retry the suite's last run on this source, whatever its command was.")
    ] = False,
    ledger: flags.Ledger = None,
    policy: flags.Policy = None,
    policy_from: Annotated[
        str | None, Option(metavar="REF", help="Take the suite from the policy of this trusted revision.")
    ] = None,
    shown_as: flags.Format = "text",
) -> None:
    """Run a suite or a command, and record it as evidence."""

    _refuse_stray(suite, context)
    options = command.RunOptions(
        suite=suite,
        command=context.meta["command"],
        reports=report or (),
        logs=log or (),
        coverage=coverage or (),
        level=level,
        env=flags.assignments(env, "--env"),
        facts=flags.assignments(fact, "--fact"),
        shard=flags.parsed(shard, parse_shard, "--shard"),
        timeout=flags.parsed(timeout, parse_duration, "--timeout"),
        ledger=ledger,
        is_retry=retry,
        output_to_stderr=shown_as == "json",
    )
    project = open_project(Options(policy=policy, policy_from=policy_from))
    suites = project.setup.policy.suites
    if suite and options.command and suites and suite not in suites:
        console.warn(f"the policy has no suite `{suite}`; {nearest(suite, suites)}")
    with checking_schemas(project, ledger, console.warn):
        outcome = command.run(project, options)
    if shown_as == "json":
        console.emit_json(outcome)
    else:
        for text in (*outcome.summary, *advice(project, options, outcome)):
            console.say(f"qagate: {text}")
    raise typer.Exit(outcome.status)


def _refuse_stray(suite: str | None, context: typer.Context) -> None:
    """The usual slip is a command with no `--` before it."""
    refuse_empty(suite, "SUITE")
    fix = "put the command and its own options after `--`, as in `qagate run -- pytest -x`"
    if option := next((word for word in (suite or "", *context.args) if word.startswith("-")), None):
        known = [name for param in context.command.params for name in param.opts if name.startswith("--")]
        close = get_close_matches(option.partition("=")[0], known, n=1, cutoff=0.75)
        raise InputError(
            f"there is no option `{option}`", fix=f"did you mean `{close[0]}`?" if close else fix
        )
    if context.args:
        raise InputError(f"`{context.args[0]}` is one word too many", fix=fix)
