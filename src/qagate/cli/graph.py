"""qagate graph"""

from typing import Annotated, Literal

import typer

from qagate.cli import console, flags
from qagate.commands.explain import load_decision
from qagate.render import graph as render
from qagate.views.graph import graph_of

app = flags.new_app()
_NODE = "A node, as type:name, or its bare name."


@app.callback()
def graph() -> None:
    """Query or export the graph of a saved decision."""


@app.command()
def node(
    name: Annotated[str, typer.Argument(metavar="ID", help=_NODE)],
    decision_file: flags.DecisionFile = None,
    shown_as: flags.Format = "text",
) -> None:
    """Show a node, its source and its edges."""
    whole = graph_of(load_decision(decision_file))
    found = whole.node(name)
    if shown_as == "json":
        console.emit_json({"node": found, "edges": [*whole.edges_to(found), *whole.edges_from(found)]})
    else:
        console.show(render.node_lines(whole, found))


@app.command()
def path(
    start: Annotated[str, typer.Argument(metavar="FROM", help=_NODE)],
    end: Annotated[str, typer.Argument(metavar="TO", help=_NODE)],
    decision_file: flags.DecisionFile = None,
    shown_as: flags.Format = "text",
) -> None:
    """Show the shortest path along the edges."""
    route = graph_of(load_decision(decision_file)).path(start, end)
    if shown_as == "json":
        console.emit_json(route)
    else:
        console.show(render.route_lines(route))
    raise typer.Exit(0 if route.nodes else 1)


@app.command()
def export(
    decision_file: flags.DecisionFile = None,
    shown_as: Annotated[
        Literal["json", "dot", "mermaid"], typer.Option("--format", help="How to print the graph.")
    ] = "json",
) -> None:
    """Print the whole graph."""
    whole = graph_of(load_decision(decision_file))
    if shown_as == "json":
        console.emit_json(whole)
    else:
        console.emit(render.dot(whole) if shown_as == "dot" else render.mermaid(whole))
