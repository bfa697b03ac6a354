"""qagate evals"""

import sys
from typing import Annotated

import typer

from qagate.checks.evals.lines import report_lines
from qagate.cli import console, flags
from qagate.commands.evals import eval_report
from qagate.render.text import one_line

app = flags.new_app()


@app.command()
def evals(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Ledgers, or logs of Inspect AI, promptfoo or SWE-bench."),
    ],
    name: Annotated[str | None, typer.Option("--eval", metavar="NAME", help="Only this eval.")] = None,
    arm: Annotated[str | None, typer.Option(metavar="NAME", help="Only this arm.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare the arm with this one, task by task.")
    ] = None,
    input_format: flags.InputFormat = None,
    shown_as: flags.Format = "text",
) -> None:
    """Report pass rates, intervals and spending of evaluations, without judging."""
    opener = console.open_with_progress
    found = eval_report(
        inputs, name=name, arm=arm, baseline=baseline, input_format=input_format, opener=opener
    )
    if shown_as == "json":
        console.emit_json(found._asdict())
    else:
        console.show(report_lines(found.evals))
        console.show(map(one_line, found.findings), sys.stderr)
    raise typer.Exit(0 if found.all_read else 1)
