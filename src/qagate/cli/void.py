"""qagate void"""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from qagate.cli import console, flags
from qagate.commands import void as command
from qagate.commands.void import Voided
from qagate.model.options import Options
from qagate.model.values import some_of
from qagate.project.opening import open_project
from qagate.text.lines import Line, line

app = flags.new_app()


@app.command()
def void(
    run: Annotated[str, Argument(metavar="RUN", help="A run's id, the start of one, or `last`.")],
    reason: Annotated[str, Option(metavar="TEXT", help="Why the run is not to be believed.")],
    by: Annotated[str | None, Option(metavar="NAME", help="Who says so; by default git's user.name.")] = None,
    ledger: Annotated[
        str | None, Option(metavar="FILE", help="The run's ledger, if it is not among the policy's evidence.")
    ] = None,
    policy: flags.Policy = None,
    shown_as: flags.Format = "text",
) -> None:
    """Set aside a run that says nothing about the code, as one in a broken environment."""
    voided = command.void(open_project(Options(policy=policy)), run, reason, by, ledger)
    if shown_as == "json":
        console.emit_json(voided)
    else:
        console.show(list(_lines(voided)))


def _lines(voided: Voided) -> Iterator[Line]:
    run = f"run {voided.run}" + (f" of {voided.suite}" if voided.suite else "")
    yield line(
        f"voided {run} in {voided.ledger}" if voided.ledger else f"{voided.by} has already voided {run}"
    )
    if voided.failures:
        yield line(f"  voiding is not passing, so a fresh pass is needed for {some_of(voided.failures)}")
    if voided.holds_more:
        yield line("  a manual result, or what a check holds against the code, still stands")
