"""qagate confirm"""

from typing import Annotated

from typer import Argument

from qagate.cli import console, flags
from qagate.commands import confirm as command
from qagate.render.impact import confirmation_lines

app = flags.new_app()


@app.command()
def confirm(
    file: Annotated[str, Argument(metavar="FILE", help="A draft, from `qagate impact --draft` or an agent.")],
    policy: flags.Policy = None,
    shown_as: flags.Format = "text",
) -> None:
    """Add a draft that you have reviewed to the catalog."""

    done = command.confirm(file, policy=policy)
    if shown_as == "json":
        console.emit_json(done)
    else:
        console.show(confirmation_lines(done))
