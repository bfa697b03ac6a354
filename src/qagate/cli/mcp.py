"""qagate mcp"""

from importlib.util import find_spec
from typing import Annotated, Literal

from typer import Option

from qagate.agents.server import Server
from qagate.cli import console, flags
from qagate.cli.console import stop_as_on_ctrl_c
from qagate.model.errors import InputError
from qagate.model.options import Options

app = flags.new_app()


@app.command()
def mcp(
    role: Annotated[
        Literal["reader", "planner", "runner"],
        Option(help="A reader asks; a planner may also propose, and a runner may also run suites."),
    ] = "reader",
    policy: flags.Policy = None,
    gate: flags.Gate = None,
) -> None:
    """Serve the gate to a coding agent, over the Model Context Protocol."""
    # The second is absent from versions of the SDK before 2.
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        fix = 'install it as you did qagate; in a clone: pip install ".[mcp]"'
        raise InputError("`qagate mcp` needs the extra qagate[mcp]", fix=fix)

    stop_as_on_ctrl_c()
    Server(role, Options(policy=policy, gate=gate), None, console.say).serve()
