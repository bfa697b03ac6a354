"""qagate sync"""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from qagate.cli import console, flags
from qagate.commands import sync as command
from qagate.commands.sync import Synced
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.model.values import parse_duration, plural
from qagate.project.opening import open_project
from qagate.text.lines import Line, line, table

app = flags.new_app()


@app.command()
def sync(
    remote: Annotated[str, Argument(metavar="REMOTE", help="A git remote's name, or its URL.")] = "origin",
    pull_only: Annotated[bool, Option("--pull-only", help="Fetch runs, and publish none.")] = False,
    reuse: Annotated[
        bool, Option("--reuse", help="Add to the ledger the runs that CI published of these very files.")
    ] = False,
    keep: Annotated[
        str | None, Option(metavar="AGE", help="Drop older runs from the remote, but for tagged commits'.")
    ] = None,
    policy: flags.Policy = None,
    shown_as: flags.Format = "text",
) -> None:
    """Fetch the runs that a git remote holds, and publish yours."""
    age = flags.parsed(keep, parse_duration, "--keep")
    console.stop_as_on_ctrl_c()
    project = open_project(Options(policy=policy))
    synced = command.sync(project, remote, pull_only=pull_only, reuses=reuse, keep=age)
    if shown_as == "json":
        console.emit_json(synced)
    else:
        console.show(_lines(synced, pull_only=pull_only, reuse=reuse))
    if reuse and synced.damaged:
        raise InputError(
            "no run was reused, since a damaged one might hold a failure",
            fix="sync from a ledger that has that run, or delete all the runs of its day: "
            f"git push {synced.remote} :{synced.damaged[0].ref}",
        )


def _lines(synced: Synced, *, pull_only: bool, reuse: bool) -> Iterator[Line]:
    totals = [f"{plural(synced.fetched, 'run')} there"]
    if not pull_only:
        totals.append(f"{len(synced.sent):,} sent")
    if synced.dropped:
        totals.append(f"{len(synced.dropped):,} dropped as older than --keep")
    if reuse:
        totals.append(f"{len(synced.reused):,} reused")
    yield line((synced.remote, "bold"), f": {', '.join(totals)}")
    sections = {
        "sent": synced.sent,
        "void sent": synced.voids_sent,
        "not sent": synced.not_sent,
        "reused": synced.reused,
        "void reused": synced.voids_reused,
        "not reused": synced.not_reused,
    }
    rows = [
        (what, f"run {run.id}", run.suite or "", (run.commit or "")[:7], run.reason or "")
        for what, runs in sections.items()
        for run in runs
    ]
    if rows:
        yield from table(rows, "  ")
    for damage in synced.damaged:
        what = f"run {damage.run} in {damage.ref}" if damage.run else damage.ref
        yield line("  ", ("damaged", "bold yellow"), f"  {what} is left out: {damage.cause}")
