"""What every command does beyond typer's own: a plain usage line, and no flag with an empty value."""

from collections.abc import Callable
from typing import Any, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from qagate.model.errors import InputError
from qagate.project.canaries import known_or_nearest
from qagate.text.secrets import redact

_Function = TypeVar("_Function", bound=Callable[..., Any])
# Notes on a manual result, where an empty one plainly means none.
_MAY_BE_EMPTY = frozenset({"--reason", "--reviewer", "--defect"})


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for word in args:
            refuse_nul(word, "an argument")
        try:
            rest = super().parse_args(ctx, args)
        except typer.TyperException as error:
            # typer prints this one itself, and it may quote what was typed.
            error.message = redact(error.message, known_or_nearest())
            raise
        if not ctx.resilient_parsing:
            for param in self.params:
                if isinstance(param, TyperOption) and param.opts[0] not in _MAY_BE_EMPTY:
                    refuse_empty(ctx.params.get(param.name), param.opts[0])
        return rest

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """typer would write a required argument as {NAME}, which reads as a choice."""
        return ["[OPTIONS]", *(_usage(param) for param in self.params if isinstance(param, TyperArgument))]


class App(typer.Typer):
    def command(self, name: str | None = None, **options: Any) -> Callable[[_Function], _Function]:
        return super().command(name, **{"cls": Command, **options})


def refuse_empty(value: object, name: str) -> None:
    """An unset variable in a CI script, as in `--policy "$POLICY"`, must not read as no flag at all."""
    values = value if isinstance(value, tuple | list) else [value]
    if any(isinstance(one, str) and not one.strip() for one in values):
        raise InputError(f"{name} is empty", fix="give it a value, or leave it out")


def refuse_nul(word: str, name: str) -> None:
    """No shell can pass one, but a program that calls qagate in its own process can."""
    if "\0" in word:
        raise InputError(f"{name} holds a NUL character", fix="take it out")


def _usage(argument: TyperArgument) -> str:
    name = argument.human_readable_name
    return name if argument.required else f"[{name}]"
