"""qagate impact"""

from typing import Annotated

from typer import Argument, Option

from qagate.cli import console, flags, progress
from qagate.commands import impact as command
from qagate.commands.drafts import write_guesses
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.model.values import plural
from qagate.project.opening import open_project
from qagate.render.impact import impact_lines

app = flags.new_app()


@app.command()
def impact(
    inputs: Annotated[
        list[str] | None, Argument(metavar="INPUT...", help="Evidence; by default the policy's.")
    ] = None,
    since: flags.Since = None,
    base: flags.Base = None,
    draft: Annotated[
        str | None, Option(metavar="FILE", help="Write the guesses to a draft, for `qagate confirm`.")
    ] = None,
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    commit: flags.Commit = None,
    shown_as: flags.Format = "text",
) -> None:
    """Show what a change touches, and what it leaves to prove."""

    if draft is not None and commit is not None:
        raise InputError("a draft is about the files on disk", fix="check the commit out, and drop --commit")
    options = Options(
        inputs=tuple(inputs or ()), policy=policy, gate=gate, commit=commit, since=since, base=base
    )
    with progress.working():
        found = command.impact(open_project(options))
    if draft is not None:
        guesses = plural(len(write_guesses(found, draft, policy).links), "guess", "guesses")
    if shown_as == "json":
        console.emit_json(found)
    else:
        console.show(impact_lines(found))
    if draft is not None:
        console.say(f"Wrote {guesses} to {draft}. Edit it, then run `qagate confirm {draft}`.")
