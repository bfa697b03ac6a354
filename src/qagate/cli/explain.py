"""qagate explain"""

from typing import Annotated

from typer import Argument

from qagate.cli import console, flags
from qagate.commands.explain import listed_as, load_decision
from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.render.explain import explanation
from qagate.render.listing import listing_lines
from qagate.render.text import headline
from qagate.text.lines import BLANK
from qagate.views.explain import Explained, select

app = flags.new_app()


@app.command()
def explain(
    subject: Annotated[
        str | None,
        Argument(
            metavar="SUBJECT",
            help="A scenario, test, finding code or any node of the graph; by default the verdict.",
        ),
    ] = None,
    decision_file: flags.DecisionFile = None,
    shown_as: flags.Format = "text",
) -> None:
    """Show the path from a saved decision back to its evidence."""
    decision = load_decision(decision_file)
    try:
        explained = select(decision, subject)
    except InputError:
        # A decision only counts most passes, so such a test is looked up in the evidence.
        if not (tests := listed_as(decision, subject) if subject and decision_file is None else []):
            raise
        if shown_as == "text":
            console.show([headline(decision), BLANK, *listing_lines(tests)])
        else:
            console.emit_json({**_selected(decision, subject, Explained([], [])), "tests": tests})
        return
    if shown_as == "text":
        console.show(list(explanation(decision, subject, explained)))
    else:
        console.emit_json(_selected(decision, subject, explained))


def _selected(decision: Decision, subject: str | None, explained: Explained) -> dict[str, object]:
    return {
        "verdict": decision.verdict,
        "subject": subject,
        "nodes": explained.nodes,
        "obligations": explained.obligations,
        "findings": explained.findings,
        "executions": decision.executions,
    }
