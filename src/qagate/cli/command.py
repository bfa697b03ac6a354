"""What every command does beyond typer's own: plain usage and errors, examples, and no empty flag."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from qagate.cli.examples import write_examples
from qagate.model.errors import InputError, nearest

_Function = TypeVar("_Function", bound=Callable[..., Any])
# Notes on a manual result, where an empty one plainly means none.
_MAY_BE_EMPTY = frozenset({"--reason", "--reviewer", "--defect"})


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for word in args:
            refuse_nul(word, "an argument")
        with _usage_errors(ctx):
            rest = super().parse_args(ctx, args)
        if not ctx.resilient_parsing:
            for param in self.params:
                if isinstance(param, TyperOption) and param.opts[0] not in _MAY_BE_EMPTY:
                    refuse_empty(ctx.params.get(param.name), param.opts[0])
        return rest

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """typer would write a required argument as {NAME}, which reads as a choice."""
        return ["[OPTIONS]", *(_usage(param) for param in self.params if isinstance(param, TyperArgument))]

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        super().format_epilog(ctx, formatter)
        write_examples(self.name, formatter)


class CommandGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _usage_errors(ctx):
            return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise InputError(f"there is no command `{args[0]}`", fix=nearest(args[0], names))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _usage_errors(ctx):
            return super().invoke(ctx)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        super().format_epilog(ctx, formatter)
        write_examples(self.name, formatter)


class App(typer.Typer):
    def command(self, name: str | None = None, **options: Any) -> Callable[[_Function], _Function]:
        return super().command(name, **{"cls": Command, **options})


@contextmanager
def _usage_errors(ctx: Any) -> Iterator[None]:
    """typer would print its own errors in another style than qagate's, and with no secret redacted."""
    try:
        yield
    except typer.TyperException as error:
        # A bare `qagate` prints its help by way of an error. typer does not export the class.
        if type(error).__name__ == "NoArgsIsHelpError":
            raise
        close = getattr(error, "possibilities", None)
        cause = (error.message if close else error.format_message()).rstrip(".")
        fix = f"did you mean `{close[0]}`?" if close else f"see `{ctx.command_path} --help`"
        raise InputError(cause[:1].lower() + cause[1:], fix=fix) from None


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
