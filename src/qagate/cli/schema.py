"""qagate schema"""

from typing import Annotated

from typer import Argument

from qagate.cli import console, flags
from qagate.commands import schema as command

app = flags.new_app()


@app.command()
def schema(
    name: Annotated[str, Argument(metavar="NAME", help=f"One of {', '.join(command.SCHEMAS)}.")],
) -> None:
    """Print the JSON Schema of one of qagate's files."""
    console.emit_json(command.schema(name))
