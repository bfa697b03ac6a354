"""qagate verify"""

import os
from typing import Annotated

from typer import Argument, Option

from qagate.cli import flags, output, progress
from qagate.commands import verify as command
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.model.values import parse_time
from qagate.project.opening import open_project

app = flags.new_app()


@app.command()
def verify(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT...", help="Files, folders, globs or -; by default the policy's evidence."),
    ] = None,
    policy: flags.Policy = None,
    policy_from: Annotated[
        str | None, Option(metavar="REF", help="Take the policy and its files from this trusted revision.")
    ] = None,
    gate: flags.Gate = None,
    commit: flags.Commit = None,
    produced_at: Annotated[
        str | None,
        Option(metavar="REF", help="The commit that was tested, for inputs that do not state one."),
    ] = None,
    since: flags.Since = None,
    base: flags.Base = None,
    level: flags.Level = None,
    env: flags.Env = None,
    fact: Annotated[
        list[str] | None, Option(metavar="K=V", help="Results whose fact differs are stale. Repeatable.")
    ] = None,
    slice_name: flags.Slice = None,
    input_format: flags.InputFormat = None,
    now: Annotated[str | None, Option(metavar="TIME", help="Judge as at this ISO 8601 time.")] = None,
    no_git: Annotated[bool, Option("--no-git", help="Ask git nothing.")] = False,
    no_past: flags.NoPast = False,
    no_save: output.NoSave = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print only the verdict's line.")] = False,
    shown_as: output.DecisionFormat = "text",
    out: output.Out = None,
) -> None:
    """Judge evidence against the policy, and say PASS or BLOCK."""
    options = Options(
        inputs=tuple(inputs or ()),
        policy=policy,
        policy_from=policy_from,
        gate=gate,
        commit=commit,
        produced_at=produced_at,
        since=since,
        base=base,
        level=level,
        env=flags.assignments(env, "--env"),
        facts=flags.assignments(fact, "--fact"),
        slice=slice_name,
        input_format=input_format,
        no_git=no_git,
        no_past=no_past,
    )
    if quiet and shown_as != "text":
        raise InputError(
            f"--quiet prints one line of text, and --format asks for {shown_as}",
            fix=f"leave one out, or write the decision to a file with --out {shown_as}=PATH",
        )
    files = output.outputs(out)
    clock = flags.parsed(now, parse_time, "--now")
    # The search for pydantic's plugins is slow, and `verify` starts no user's command to inherit this.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    with progress.working():
        decision = command.verify(open_project(options, opener=progress.open_with_bar), clock)
    output.conclude(decision, shown_as, files, save=not no_save, quiet=quiet)
