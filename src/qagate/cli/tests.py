"""qagate tests"""

from typing import Annotated

from typer import Argument, Option

from qagate.cli import console, flags, progress
from qagate.commands import tests as command
from qagate.commands.drafts import write_quarantines
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.model.values import plural
from qagate.project.opening import open_project
from qagate.render.listing import listing_lines

app = flags.new_app()


@app.command("tests")
def list_tests(
    glob: Annotated[str | None, Argument(metavar="GLOB", help="Only the tests whose ids match.")] = None,
    failed: Annotated[bool, Option("--failed", help="Only those that failed on this code.")] = False,
    skipped: Annotated[bool, Option("--skipped", help="Only those that were skipped.")] = False,
    flaky: Annotated[bool, Option("--flaky", help="Only those that have flaked, the worst first.")] = False,
    unlinked: Annotated[bool, Option("--unlinked", help="Only those that prove no scenario.")] = False,
    draft: Annotated[
        str | None, Option(metavar="FILE", help="With --flaky, propose quarantines for `qagate confirm`.")
    ] = None,
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    commit: flags.Commit = None,
    no_past: flags.NoPast = False,
    shown_as: flags.Format = "text",
) -> None:
    """List the tests, with their outcomes, their scenarios and how flaky they are."""
    if draft and not flaky:
        raise InputError("--draft proposes quarantines for flaky tests", fix="add --flaky")
    asked = {"failed": failed, "skipped": skipped, "flaky": flaky, "unlinked": unlinked}
    project = open_project(Options(policy=policy, gate=gate, commit=commit, no_past=no_past))
    with progress.working():
        found = command.list_tests(project, glob, [name for name in asked if asked[name]])
    if shown_as == "json":
        console.emit_json({"tests": found})
    else:
        console.show(listing_lines(found))
    if draft:
        proposed = plural(len(write_quarantines(project, found, draft).waivers), "quarantine")
        console.say(f"proposed {proposed} in {draft}; read it, and run `qagate confirm` on it")
