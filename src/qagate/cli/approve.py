"""qagate approve"""

import shlex
from typing import Annotated

from typer import Argument, Option

from qagate.agents import approvals
from qagate.cli import console, flags
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.text.lines import labelled, line

app = flags.new_app()


@app.command()
def approve(
    suite: Annotated[str, Argument(metavar="SUITE", help="A suite with `approval: true`.")],
    env: Annotated[
        list[str] | None, Option(metavar="K=V", help="The cell, if its command takes {env.K}. Repeatable.")
    ] = None,
    policy: flags.Policy = None,
    shown_as: flags.Format = "text",
) -> None:
    """Let an agent run a suite once, on the files as they are now."""

    approval = approvals.approve(open_project(Options(policy=policy)), suite, flags.assignments(env, "--env"))
    if shown_as == "json":
        console.emit_json(approval)
        return
    console.show(
        [
            line("Approved one run of ", (suite, "bold")),
            labelled("command", shlex.join(approval.command)),
            labelled("source", f"{approval.commit[:7]} and the edits now on disk; any further edit voids it"),
        ]
    )
