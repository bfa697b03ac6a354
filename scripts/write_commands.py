"""Writes docs/commands.md again from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from qagate.cli.main import GROUPS, app

PAGE = Path(__file__).resolve().parents[1] / "docs/commands.md"
OPENING = """\
<!-- Written by scripts/write_commands.py. To change it, edit a command's help and run that script. -->
# Commands

This is what `qagate COMMAND --help` prints, for every command."""


def page() -> str:
    root = _context(typer.main.get_command(app), "qagate", None)
    index = ["| Job | Commands |", "| --- | --- |"]
    for title, names in GROUPS.items():
        index.append(f"| {title} | {', '.join(f'[`{name}`](#qagate-{name})' for name in names)} |")
    return "\n\n".join([OPENING, "\n".join(index), *_sections(root)]) + "\n"


def _context(command: Any, name: str, parent: typer.Context | None) -> typer.Context:
    # A fixed width, so that the page does not depend on the terminal that wrote it.
    return typer.Context(command, parent, name, terminal_width=100, **command.context_settings)


def _sections(context: typer.Context) -> Iterator[str]:
    yield f"## `{context.command_path}`\n\n```text\n{context.get_help()}\n```"
    command = context.command
    if isinstance(command, typer.core.TyperGroup):
        for name in command.list_commands(context):
            yield from _sections(_context(command.get_command(context, name), name, context))


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
