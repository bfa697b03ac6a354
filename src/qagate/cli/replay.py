"""qagate replay"""

from typing import Annotated

import typer

from qagate.cli import console, flags, progress
from qagate.commands import replay as command
from qagate.render.text import report
from qagate.text.lines import BLANK, labelled, line

app = flags.new_app()
_SIGNATURES = {
    "verified": ("valid for the key that was given", "green"),
    "unchecked": ("present but not checked; pass --key PUBLIC.pem", "yellow"),
    "none": ("none, so nothing shows who sealed it", "yellow"),
}


@app.command()
def replay(
    bundle: Annotated[str, typer.Argument(metavar="BUNDLE.zip", help="A file from `qagate seal`.")],
    key: Annotated[
        str | None, typer.Option(metavar="PUBLIC.pem", help="Require a signature by this key.")
    ] = None,
    commit: Annotated[
        str | None, typer.Option(metavar="ID", help="Require that it is for this commit.")
    ] = None,
    file: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Require that it covers a file with this content. Repeatable."),
    ] = None,
    shown_as: flags.Format = "text",
) -> None:
    """Check a sealed bundle, and make its decision again."""

    with progress.working():
        done = command.replay(bundle, key, commit, files=file or ())
    if shown_as == "json":
        console.emit_json(done)
    else:
        about = [
            line(("Intact", "bold"), ", and deciding again gives the same decision"),
            labelled("decided", f"{done.decision.evaluated_at}; sealed by qagate {done.sealed_by}"),
            labelled("signature", _SIGNATURES[done.signature]),
            labelled("manifest", f"sha256:{done.manifest_sha256}"),
            *(labelled("covers", name) for name in file or ()),
        ]
        console.show([*report(done.decision), BLANK, *about])
    raise typer.Exit(0 if done.decision.passed else 1)
