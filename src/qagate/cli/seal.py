"""qagate seal"""

from typing import Annotated

from typer import Argument, Option

from qagate.cli import console, flags
from qagate.commands import seal as command
from qagate.commands.explain import load_decision
from qagate.model.values import plural
from qagate.render.text import headline
from qagate.text.lines import labelled

app = flags.new_app()


@app.command()
def seal(
    bundle: Annotated[str, Argument(metavar="BUNDLE.zip", help="The file to write.")],
    decision_file: flags.DecisionFile = None,
    key: Annotated[str | None, Option(metavar="PRIVATE.pem", help="Sign with this private key.")] = None,
    shown_as: flags.Format = "text",
) -> None:
    """Pack a decision with all that it was made from, for audit."""

    decision = load_decision(decision_file)
    done = command.seal(decision, bundle, key)
    if shown_as == "json":
        console.emit_json(done)
    else:
        about = f"{done.path} · {plural(done.files, 'file')} · {'signed' if done.signed else 'not signed'}"
        manifest = labelled("manifest", f"sha256:{done.manifest_sha256}")
        console.show([headline(decision), labelled("sealed", about), manifest])
    console.warn("a bundle holds its evidence unredacted, with any secrets in it; share it with care")
