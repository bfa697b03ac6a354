"""qagate import"""

import re
from typing import Annotated

import typer
from typer import Argument, Option

from qagate.cli import console, flags
from qagate.commands.import_ import ImportOptions, import_reports
from qagate.commands.written_rows import checking_schemas
from qagate.model.options import Options
from qagate.model.values import parse_shard
from qagate.project.opening import open_project
from qagate.text.lines import line

app = flags.new_app()


@app.command()
def import_(
    reports: Annotated[list[str], Argument(metavar="REPORT...", help="Files, folders, globs or -.")],
    commit: Annotated[
        str | None, Option(metavar="REF", help="The commit that was tested. None is ever assumed.")
    ] = None,
    suite: Annotated[str | None, Option(metavar="NAME", help="The suite that the reports are of.")] = None,
    level: flags.Level = None,
    env: flags.Env = None,
    shard: flags.Shard = None,
    exit_code: Annotated[
        str | None,
        Option(metavar="N", help="The status that the runner exited with."),
    ] = None,
    eval_name: Annotated[
        str | None, Option("--eval", metavar="NAME", help="The eval of every trial.")
    ] = None,
    arm: Annotated[str | None, Option(metavar="NAME", help="The arm of every trial and measure.")] = None,
    input_format: flags.InputFormat = None,
    ledger: flags.Ledger = None,
    policy: flags.Policy = None,
    shown_as: flags.Format = "text",
) -> None:
    """Append reports that already exist to a ledger."""

    options = ImportOptions(
        reports=reports,
        commit=commit,
        suite=suite,
        level=level,
        env=flags.assignments(env, "--env"),
        shard=flags.parsed(shard, parse_shard, "--shard"),
        exit_code=flags.parsed(exit_code, _exit_code, "--exit-code"),
        labels={name: value for name, value in (("eval", eval_name), ("arm", arm)) if value},
        input_format=input_format,
        ledger=ledger,
    )
    project = open_project(Options(policy=policy))
    with checking_schemas(project, ledger, console.warn):
        imported = import_reports(project, options)
    if shown_as == "json":
        console.emit_json({"runs": imported.runs})
    else:
        console.show(line(text) for outcome in imported.runs for text in outcome.summary)
    if any(outcome.error for outcome in imported.runs):
        console.say(
            "The gate blocks until you import the same paths again, or set the run aside with `qagate void`."
        )
    elif imported.is_faulty:
        console.say("A report claims failures that its tests do not show, so the run counts as failed.")
    elif imported.lacks_commit:
        console.warn("a pass that names no commit does not count in this gate; name it with --commit REF")
    raise typer.Exit(int(imported.is_faulty))


def _exit_code(text: str) -> int:
    # Windows gives 32 bits, which some tools print with a sign.
    if not re.fullmatch(r"-?[0-9]{1,10}", text.strip()):
        raise ValueError(f"`{text}` is not an exit status")
    return int(text)
