"""qagate hook"""

import sys
from typing import Annotated

import typer

from qagate.cli import console, flags, output
from qagate.commands import hook as command
from qagate.project import canaries
from qagate.render import text
from qagate.text.lines import BLANK, line
from qagate.text.secrets import redact

app = flags.new_app()

Refs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GLOB",
        help="Judge only these refs, such as 'refs/tags/v*', not every branch and tag. Repeatable.",
    ),
]


@app.callback()
def hook() -> None:
    """Manage a git hook that refuses to push what the gate blocks."""


@app.command()
def install(gate: flags.Gate = None, refs: Refs = None) -> None:
    """Write the pre-push hook."""

    path = command.install(gate, refs or ())
    guarded = ", ".join(refs) if refs else "any branch or tag"
    console.show([line("Installed ", (path, "bold"), f". A push to {guarded} now needs a PASS.")])


@app.command()
def uninstall() -> None:
    """Remove the pre-push hook, if qagate wrote it."""

    path = command.uninstall()
    console.show([line(f"Removed {path}." if path else "There is no hook to remove.")])


# A hook of the user's own may pass on git's arguments, the remote's name and address.
@app.command("pre-push", context_settings={"allow_extra_args": True})
def pre_push(gate: flags.Gate = None, refs: Refs = None) -> None:
    """Judge the commits of a push; the hook runs this."""

    pushed = sys.stdin.buffer.read().decode(errors="replace").split("\n")
    # A block is saved last, so that it is the one that `qagate explain` opens.
    judged = sorted(command.judge_push(pushed, gate, refs or ()), key=lambda one: not one.decision.passed)
    for names, decision in judged:
        output.keep(decision)
        shown = text.brief(decision) if decision.passed else [*text.report(decision), BLANK]
        console.show(
            [line((f"qagate: {redact(', '.join(names), canaries.known())}", "dim")), *shown], is_redacted=True
        )
    if refused := [name for names, decision in judged if not decision.passed for name in names]:
        console.say(f"qagate refuses the push because of {', '.join(refused)}.")
        raise typer.Exit(1)
