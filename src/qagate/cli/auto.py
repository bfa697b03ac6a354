"""qagate auto"""

from typing import Annotated

import typer

from qagate.agents.journal import Journal
from qagate.agents.outcome import report
from qagate.agents.runner import AutoRunner
from qagate.cli import console, flags, output
from qagate.cli.console import stop_as_on_ctrl_c
from qagate.model.options import Options
from qagate.world.workspace import Workspace

app = flags.new_app()


@app.command()
def auto(
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    since: flags.Since = None,
    base: flags.Base = None,
    slice_name: flags.Slice = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan, and run nothing.")] = False,
    shown_as: flags.Format = "text",
) -> None:
    """Run the suites that close open findings, within the policy's bounds."""

    stop_as_on_ctrl_c()
    runner = AutoRunner(
        Options(policy=policy, gate=gate, since=since, base=base, slice=slice_name), None, console.say
    )
    if dry_run:
        outcome = runner.preview()
    else:
        outcome, _ = runner.close(Journal(Workspace().root, "auto"))
        output.keep(outcome.decision)
    if shown_as == "json":
        console.emit_json(outcome.data())
    else:
        console.show(report(outcome))
    raise typer.Exit(0 if dry_run or outcome.status == "satisfied" else 1)
