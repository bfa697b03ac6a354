"""qagate validate"""

from typing import Annotated

import typer

from qagate.cli import console, flags
from qagate.commands import validate as command
from qagate.model.options import Options
from qagate.model.values import plural, some_of
from qagate.render.text import one_line
from qagate.text.lines import line

app = flags.new_app()


@app.command()
def validate(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Evidence; by default any that exists.")
    ] = None,
    policy: flags.Policy = None,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Also check that scenario ids mean what they did there.")
    ] = None,
    base: flags.Base = None,
    input_format: flags.InputFormat = None,
    shown_as: flags.Format = "text",
) -> None:
    """Check the policy, its files and the evidence, without judging."""
    options = Options(
        inputs=tuple(files or ()), policy=policy, since=since, base=base, input_format=input_format
    )
    found = command.validate(options)
    if shown_as == "json":
        console.emit_json({"valid": found.valid, "checked": found.checked, "findings": found.findings})
    else:
        word = ("Valid", "bold green") if found.valid else ("Invalid", "bold red")
        scenarios = f" · {plural(found.scenarios, 'scenario')}" if found.scenarios else ""
        console.show(
            [line(word, f"  {some_of(found.checked, 6)}{scenarios}"), *map(one_line, found.findings)]
        )
    raise typer.Exit(0 if found.valid else 1)
