"""qagate prune"""

from collections.abc import Iterator
from typing import Annotated

from typer import Option

from qagate.cli import console, flags, progress
from qagate.commands import prune as command
from qagate.commands.prune import Pruned
from qagate.model.options import Options
from qagate.model.values import plural, some_of
from qagate.project.opening import open_project
from qagate.text.lines import Line, line, table

app = flags.new_app()


@app.command()
def prune(
    damaged: Annotated[
        bool, Option("--damaged", help="Also move torn lines, and incomplete runs that hold no failure.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would move, and move nothing.")] = False,
    ledger: Annotated[
        str | None, Option(metavar="FILE", help="The ledger; by default each in the policy's evidence.")
    ] = None,
    policy: flags.Policy = None,
    shown_as: flags.Format = "text",
) -> None:
    """Move stale runs out of a ledger, into an archive."""

    with progress.working():
        pruned = command.prune(open_project(Options(policy=policy)), ledger, damaged=damaged, dry_run=dry_run)
    if shown_as == "json":
        console.emit_json({"ledgers": pruned})
    else:
        console.show(
            [one for each in pruned for one in _lines(each)] or [line("There is no ledger to prune.")]
        )


def _lines(pruned: Pruned) -> Iterator[Line]:
    total = plural(sum(moved.lines for moved in pruned.moved), "line")
    what = f"moved {total} to {pruned.archive}" if pruned.archive else f"would move {total}"
    yield line((pruned.ledger, "bold"), f": {what if pruned.moved else 'nothing to move'}")
    if pruned.moved:
        rows = [(f"line {m.line}", m.reason, f"run {m.run}" if m.run else "", m.text) for m in pruned.moved]
        yield from table(rows, "  ")
    if pruned.kept:
        yield line(
            f"  kept {plural(len(pruned.kept), 'incomplete run')} with a failure or a manual result: "
            f"{some_of(pruned.kept)}; run the same command again. A failure stands until the code changes."
        )
