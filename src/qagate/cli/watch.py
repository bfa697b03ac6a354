"""qagate watch"""

from contextlib import suppress
from typing import Annotated

import orjson
from typer import Option

from qagate.agents.watching import Watcher
from qagate.cli import console, flags, output
from qagate.cli.console import stop_as_on_ctrl_c
from qagate.model.options import Options

app = flags.new_app()


@app.command()
def watch(
    auto: Annotated[
        bool, Option("--auto", help="Also run the suites that close findings, as `qagate auto` does.")
    ] = False,
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    since: flags.Since = None,
    base: flags.Base = None,
    slice_name: flags.Slice = None,
    shown_as: flags.Format = "text",
) -> None:
    """Judge again whenever source, policy or evidence changes."""

    stop_as_on_ctrl_c()
    options = Options(policy=policy, gate=gate, since=since, base=base, slice=slice_name)
    with suppress(KeyboardInterrupt):
        for change in Watcher(options, None, console.say, auto=auto).changes():
            output.keep(change.decision)
            if shown_as == "json":
                console.emit_json(change.data(), lambda data: orjson.dumps(data).decode() + "\n")
            else:
                console.show(change.lines())
