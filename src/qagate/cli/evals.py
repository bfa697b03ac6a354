"""qagate evals"""

import sys
from typing import Annotated, Literal

import typer

from qagate.cli import console, flags, progress
from qagate.commands.evals import eval_report, gate_report
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.render.text import one_line

app = flags.new_app()


@app.command()
def evals(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT...",
            help="Ledgers, or logs of Inspect AI, promptfoo, SWE-bench or Harbor. "
            "With none, or with --gate, the figures are those of the policy's checks.",
        ),
    ] = None,
    name: Annotated[str | None, typer.Option("--eval", metavar="NAME", help="Only this eval.")] = None,
    arm: Annotated[str | None, typer.Option(metavar="NAME", help="Only this arm.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare the arm with this one, task by task.")
    ] = None,
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    input_format: flags.InputFormat = None,
    shown_as: Annotated[
        Literal["text", "json", "markdown"], typer.Option("--format", help="How to print the result.")
    ] = "text",
) -> None:
    """Report pass rates, intervals and spending of evaluations, and measurements."""
    opener = progress.open_with_bar
    if inputs and not (gate or policy):
        found = eval_report(
            inputs, name=name, arm=arm, baseline=baseline, input_format=input_format, opener=opener
        )
    elif arm or baseline:
        cause = "a gate's checks name their own arm and baseline"
        raise InputError(cause, fix="leave out --arm and --baseline, or give inputs and no gate")
    else:
        options = Options(inputs=tuple(inputs or ()), policy=policy, gate=gate, input_format=input_format)
        found = gate_report(open_project(options, opener=opener), name)
    if shown_as == "json":
        console.emit_json(found._asdict())
    elif shown_as == "markdown":
        console.emit(found.markdown(baseline))
    else:
        console.show(found.lines(baseline))
        if not found.gate:
            console.show(map(one_line, found.findings), sys.stderr)
    raise typer.Exit(0 if found.all_read else 1)
