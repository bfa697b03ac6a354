"""qagate history"""

from typing import Annotated

from typer import Option

from qagate.cli import console, flags
from qagate.commands import history as command
from qagate.render.history import diff_lines, trend_lines
from qagate.views.history import Diff

app = flags.new_app()


@app.command()
def history(
    diff: Annotated[bool, Option("--diff", help="Say what changed between the last two.")] = False,
    gate: Annotated[str | None, Option(metavar="NAME", help="Only the decisions of this gate.")] = None,
    limit: Annotated[int, Option(metavar="N", min=1, help="How many of the latest to look at.")] = 30,
    shown_as: flags.Format = "text",
) -> None:
    """List saved decisions, with coverage, flakiness and waivers over time."""

    found = command.last_change(gate, console.warn) if diff else command.over_time(limit, gate, console.warn)
    if shown_as == "json":
        console.emit_json(found)
    else:
        console.show(diff_lines(found) if isinstance(found, Diff) else trend_lines(found))
