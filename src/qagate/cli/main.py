"""The `qagate` command: finds the subcommand, and turns whatever goes wrong into an exit status."""

import gc
import os
import sys
import traceback
from importlib import import_module
from itertools import takewhile
from typing import Annotated, Any

import typer

from qagate import __version__
from qagate.adapters.memory import is_out_of_memory, last_read
from qagate.cli.command import CommandGroup, refuse_nul
from qagate.cli.console import say
from qagate.model.errors import InputError
from qagate.project import canaries
from qagate.world.workspace import Workspace

# Each is the module of its name in this package, which is imported only if that command is run.
GROUPS = {
    "Every day": ("run", "verify", "explain"),
    "Set up": ("init", "validate", "hook", "adapters", "schema"),
    "Collect": ("import", "record", "checklist", "void", "prune"),
    "Examine": ("tests", "evals", "audit", "impact", "confirm", "graph", "history"),
    "Keep": ("sync", "seal", "replay"),
    "Automate": ("auto", "approve", "watch", "mcp"),
}
COMMANDS = [name for names in GROUPS.values() for name in names]
CANNOT_JUDGE, BUG = 2, 3


class LazyGroup(CommandGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"qagate.cli.{'import_' if cmd_name == 'import' else cmd_name}")
        command = typer.main.get_command(module.app)
        command.name = cmd_name
        return command

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come first, since they are what a newcomer is looking for."""
        self.format_commands(ctx, formatter)
        with formatter.section("Options"):
            formatter.write_dl([row for one in self.get_params(ctx) if (row := one.get_help_record(ctx))])

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in GROUPS.items():
            with formatter.section(title):
                helps = [self.get_command(ctx, name).get_short_help_str(100) for name in names]
                formatter.write_dl([(f"{name:<9}", text) for name, text in zip(names, helps, strict=True)])


app = typer.Typer(
    cls=LazyGroup, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"qagate {__version__}")
        raise typer.Exit


@app.callback(
    no_args_is_help=True, epilog="Exit status: 0 PASS or done, 1 BLOCK, 2 could not judge, 3 a bug in qagate."
)
def root(
    folders: Annotated[
        list[str] | None, typer.Option("-C", metavar="DIR", help="Run as if started in DIR.")
    ] = None,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback if something goes wrong.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A release gate: is there evidence that this exact code may ship?"""
    for folder in folders or ():
        refuse_nul(folder, "-C")
        try:
            os.chdir(folder)
        except OSError as error:
            raise InputError(f"-C: {folder}: {error.strerror}", fix="name a folder that exists") from None


def main() -> None:
    try:
        typer.main.get_command(app).main(prog_name="qagate", windows_expand_args=False)
    except Exception as error:  # noqa: BLE001 - uncaught, it would exit with 1, which reads as BLOCK.
        sys.exit(_report(error))
    finally:
        # The interpreter would otherwise search every object for cycles on its way out.
        gc.freeze()


def _report(error: Exception) -> int:
    # After `--` it would be a flag of the command that `qagate run` starts.
    is_debugging = "--debug" in takewhile("--".__ne__, sys.argv)
    if is_out_of_memory(error):
        # The frames hold on to whatever filled the memory, and saying so takes a little.
        _release_frames(error)
    canaries.known_or_nearest()
    if is_debugging:
        say("".join(traceback.format_exception(error)).rstrip())
    if is_out_of_memory(error):
        on = f" on {Workspace().shown(path)}" if (path := last_read()) else ""
        say(f"error: memory ran out{on}, so nothing was judged\n  fix: allow more memory, or split the file")
    elif isinstance(error, InputError):
        say("\n".join(f"error: {problem}" for problem in error.problems))
    elif isinstance(error, OSError):
        say(f"error: {error}")
    else:
        say(f"qagate has a bug, and judged nothing: {error!r}\n  `qagate --debug …` shows where")
        return BUG
    return CANNOT_JUDGE


def _release_frames(error: BaseException | None) -> None:
    while error is not None:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
    gc.collect()
