"""qagate audit"""

from typing import Annotated

from typer import Argument, Option

from qagate.cli import flags, output, progress
from qagate.commands.audit import audit as audit_logs
from qagate.model.options import Options
from qagate.project.opening import open_project

app = flags.new_app()


@app.command()
def audit(
    logs: Annotated[
        list[str] | None,
        Argument(metavar="LOG...", help="Files, folders, globs or -; with --check, by default its own."),
    ] = None,
    check: Annotated[
        str | None, Option(metavar="NAME", help="Apply the settings of this log check from the policy.")
    ] = None,
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    input_format: flags.InputFormat = None,
    shown_as: output.DecisionFormat = "text",
    out: output.Out = None,
) -> None:
    """Check what a system did, from its audit logs."""

    options = Options(inputs=tuple(logs or ()), policy=policy, gate=gate, input_format=input_format)
    files = output.outputs(out)
    with progress.working():
        decision = audit_logs(open_project(options, opener=progress.open_with_bar), check)
    # Not saved: the last saved decision is the one about the release.
    output.conclude(decision, shown_as, files, save=False)
