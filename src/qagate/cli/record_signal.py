"""qagate record --signal"""

from typing import Annotated

from typer import Context, Option

from qagate.cli import console
from qagate.commands.record_signal import record_signal
from qagate.commands.written_rows import checking_schemas
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.model.records import SIGNAL_KINDS
from qagate.model.values import some_of
from qagate.project.opening import open_project
from qagate.text.lines import aside, line

SignalId = Annotated[
    str | None,
    Option(metavar="ID", help="Record a signal, such as an incident: the scenarios then need new evidence."),
]
Kind = Annotated[
    str | None, Option("--kind", metavar="KIND", help=f"The signal's: {', '.join(SIGNAL_KINDS)}.")
]

# Every other parameter of `record` describes a result.
_OWN = ("scenarios", "signal", "kind", "ledger", "policy", "shown_as")


def record_from(context: Context) -> None:
    given = context.params
    if given["signal"] is None:
        raise InputError("--kind is the kind of a signal", fix="add --signal ID, or leave it out")
    if given["kind"] is None:
        raise InputError("a signal needs --kind", fix=f"give one of {', '.join(SIGNAL_KINDS)}")
    for param in context.command.params:
        if param.name not in _OWN and given.get(param.name or ""):
            raise InputError(
                f"{param.opts[0]} is for a result, and not a signal", fix="record each by itself"
            )
    project = open_project(Options(policy=given["policy"]))
    with checking_schemas(project, given["ledger"], console.warn):
        done = record_signal(
            project, given["signal"], given["kind"], given["scenarios"] or (), given["ledger"]
        )
    if given["shown_as"] == "json":
        console.emit_json(done)
    else:
        effect = f"; earlier passes of {some_of(done.scenarios)} no longer count" if done.scenarios else ""
        console.show(
            [line(f"Recorded the {done.kind} signal ", (done.id, "bold"), effect, aside(done.ledger))]
        )
    if not done.scenarios:
        console.warn("it names no scenario, so every gate warns of it until it is recorded again with one")
