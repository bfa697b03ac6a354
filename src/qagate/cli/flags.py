"""Flags that several commands share, so that each is spelled and explained once."""

from collections.abc import Callable, Iterable
from typing import Annotated, Literal, TypeVar, overload

import typer
from typer import Option

from qagate.cli.command import App, CommandGroup
from qagate.model.errors import InputError

T = TypeVar("T")

Policy = Annotated[
    str | None, Option(metavar="FILE", help="The policy, in place of the nearest qagate.yaml.")
]
Gate = Annotated[str | None, Option(metavar="NAME", help="The policy's gate to use, in place of its first.")]
Commit = Annotated[
    str | None, Option(metavar="REF", help="The commit to judge, in place of the files on disk.")
]
Since = Annotated[
    str | None, Option(metavar="REF", help="The last release, from which the change is measured.")
]
Base = Annotated[
    str | None,
    Option(metavar="REF", help="Compare with where this code left this branch, as a pull request does."),
]
NoPast = Annotated[bool, Option("--no-past", help="Leave out the archive, and the runs that `sync` fetched.")]
Slice = Annotated[
    str | None, Option("--slice", metavar="NAME", help="Require only the scenarios in this slice.")
]
Level = Annotated[
    str | None, Option("--level", metavar="L", help="The level of results that do not state one.")
]
Env = Annotated[
    list[str] | None, Option(metavar="K=V", help="The env of results that do not state it. Repeatable.")
]
InputFormat = Annotated[
    str | None, Option(metavar="NAME", help="Read inputs in this format; see `qagate adapters`.")
]
DecisionFile = Annotated[
    str | None, Option("--decision", metavar="FILE", help="A decision, in place of the last saved.")
]
Ledger = Annotated[
    str | None, Option(metavar="FILE", help="The ledger to append to, in place of the policy's or run.jsonl.")
]
Shard = Annotated[str | None, Option(metavar="I/N", help="Which of N parts of the suite this is.")]
By = Annotated[str | None, Option("--by", metavar="NAME", help="Who tested; by default git's user.name.")]
Format = Annotated[Literal["text", "json"], Option("--format", help="How to print the result.")]


def new_app() -> typer.Typer:
    """Each command's module has one of these, named `app`."""
    return App(cls=CommandGroup, add_completion=False, rich_markup_mode=None, no_args_is_help=True)


def assignments(items: Iterable[str] | None, flag: str) -> dict[str, str]:
    """The `K=V` values of a repeated flag."""
    found: dict[str, str] = {}
    for item in items or ():
        key, _, value = (part.strip() for part in item.partition("="))
        if not key or not value:
            raise InputError(f"{flag}: `{item}` is not a name and a value", fix=f"write {flag} NAME=VALUE")
        if found.setdefault(key, value) != value:
            raise InputError(f"{flag}: `{key}` is given two values", fix="give it one")
    return found


@overload
def parsed(text: str, parse: Callable[[str], T], flag: str) -> T: ...
@overload
def parsed(text: None, parse: Callable[[str], T], flag: str) -> None: ...
def parsed(text: str | None, parse: Callable[[str], T], flag: str) -> T | None:
    """A flag's value through one of the parsers in `model.values`."""
    try:
        return None if text is None else parse(text)
    except ValueError as error:
        raise InputError(f"{flag}: {error}", fix="correct the flag's value") from None
