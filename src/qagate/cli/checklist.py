"""qagate checklist"""

import sys
from typing import Annotated, Literal

from typer import Argument, Option

from qagate.cli import console, flags, progress
from qagate.cli.checklist_walk import Walk
from qagate.commands.checklist import blank_sheet
from qagate.commands.verify import verify
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.render import checklist as render
from qagate.render.workbook import as_workbook
from qagate.views import checklist as lists

app = flags.new_app()


@app.command()
def checklist(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT...", help="The evidence so far; by default the policy's."),
    ] = None,
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    commit: flags.Commit = None,
    since: flags.Since = None,
    base: flags.Base = None,
    slice_name: flags.Slice = None,
    everything: Annotated[bool, Option("--all", help="List every obligation, open or not.")] = False,
    interactive: Annotated[
        bool, Option("--interactive", help="Ask for the result of each manual one, and record it.")
    ] = False,
    by: flags.By = None,
    ledger: flags.Ledger = None,
    shown_as: Annotated[
        Literal["text", "markdown", "csv", "xlsx", "json"],
        Option("--format", help="How to print the list; csv and xlsx are sheets for testers to fill in."),
    ] = "text",
) -> None:
    """List what the catalog's scenarios still need, and how to supply it."""

    if interactive and shown_as != "text":
        raise InputError(f"--interactive prints no {shown_as}", fix="leave out --format")
    if not interactive and (by or ledger):
        raise InputError("--by and --ledger are for recording results", fix="add --interactive")
    if shown_as == "xlsx" and sys.stdout.isatty():
        raise InputError("a workbook cannot be shown in a terminal", fix="add `> qa.xlsx` to the command")
    options = Options(
        inputs=tuple(inputs or ()),
        policy=policy,
        gate=gate,
        commit=commit,
        since=since,
        base=base,
        slice=slice_name,
    )
    project = open_project(options, opener=progress.open_with_bar)
    decision = verify(project)
    if not decision.scenarios:
        fix = "name one under `catalog` in qagate.yaml; `qagate init` starts both"
        raise InputError("there is no catalog, so there is nothing to list", fix=fix)
    items = lists.checklist(decision, everything=everything)
    if interactive:
        Walk(project, commit, by, ledger).through([item for item in items if item.manual])
    elif shown_as in ("csv", "xlsx"):
        if decision.candidate.dirty:
            console.warn("each row counts for the last commit, without the edits that are on disk")
        sheet = blank_sheet(project, decision, items)
        console.emit(render.as_sheet(sheet) if shown_as == "csv" else as_workbook(sheet))
    elif shown_as == "markdown":
        console.emit(render.as_markdown(decision, items))
    elif shown_as == "json":
        console.emit_json({"verdict": decision.verdict, "candidate": decision.candidate, "items": items})
    else:
        console.show(render.report(decision, items))
