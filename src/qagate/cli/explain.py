"""qagate explain"""

from typing import Annotated

from typer import Argument

from qagate.cli import console, flags
from qagate.commands.explain import load_decision
from qagate.render.explain import explanation, select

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
    if shown_as == "text":
        console.show(list(explanation(decision, subject)))
        return
    obligations, findings, nodes = select(decision, subject)
    console.emit_json(
        {
            "verdict": decision.verdict,
            "subject": subject,
            "nodes": nodes,
            "obligations": obligations,
            "findings": findings,
            "executions": decision.executions,
        }
    )
