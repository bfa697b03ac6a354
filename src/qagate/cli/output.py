"""Prints, writes and saves a decision, and exits with its verdict."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, NoReturn

import typer

from qagate.cli import console
from qagate.cli.github_step import tell_github
from qagate.model.decision import Decision
from qagate.model.errors import InputError, nearest
from qagate.render import formats, text
from qagate.store import decisions
from qagate.world.workspace import Workspace, real_path
from qagate.world.writing import write_whole

DecisionFormat = Annotated[
    Literal["text", "json", "markdown"], typer.Option("--format", help="How to print the decision.")
]
Out = Annotated[
    list[str] | None,
    typer.Option(metavar="FORMAT=PATH", help=f"Also write a file: {', '.join(formats.FORMATS)}. Repeatable."),
]
NoSave = Annotated[bool, typer.Option("--no-save", help="Do not keep the decision under .qagate/.")]


def outputs(items: Iterable[str] | None) -> list[tuple[str, Path]]:
    """The `--out` flags, checked before any work is done."""
    found = []
    for item in items or ():
        name, _, path = item.partition("=")
        if name not in formats.FORMATS:
            raise InputError(f"--out: there is no format `{name}`", fix=nearest(name, formats.FORMATS))
        if not path:
            raise InputError(f"--out: `{item}` names no file", fix=f"write --out {name}=PATH")
        found.append((name, Path(path)))
    return found


def conclude(
    decision: Decision, shown_as: str, files: list[tuple[str, Path]], *, save: bool, quiet: bool = False
) -> NoReturn:
    if save:
        keep(decision)
    if quiet:
        console.show([text.headline(decision)], is_redacted=True)
    elif shown_as == "text":
        console.show(text.report(decision), is_redacted=True)
        if os.environ.get("GITHUB_ACTIONS") == "true":
            tell_github(decision)
    else:
        console.emit(formats.render(decision, shown_as))
    for name, path in files:
        _write(path, formats.render(decision, name))
    raise typer.Exit(0 if decision.passed else 1)


def _write(path: Path, content: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if _can_be_replaced(path):
            write_whole(path, content.encode())
        else:
            path.write_bytes(content.encode())
    except OSError as error:
        raise InputError(
            f"--out: {path} cannot be written: {error.strerror}", fix="name another path"
        ) from None


def _can_be_replaced(path: Path) -> bool:
    """A pipe or /dev/stdout must be written where it is, as must a file mounted or handed over on its own."""
    if path.absolute().parts[1:2] in (("dev",), ("proc",)):
        return False
    if not path.exists():
        return True
    real = real_path(path)
    is_mounted = real.is_file() and real.stat().st_dev != real.parent.stat().st_dev
    return real.is_file() and not is_mounted and all(os.access(one, os.W_OK) for one in (real, real.parent))


def keep(decision: Decision) -> None:
    """Failing to save it does not change the verdict."""
    try:
        decisions.save(decision, Workspace().root)
    except OSError as error:
        console.warn(f"the decision could not be saved: {error.strerror}")
