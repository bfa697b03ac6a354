"""The graph for the terminal, for Graphviz and for Mermaid. Whatever evidence says stays text."""

import re
from collections.abc import Iterator

from qagate.model.graph import Graph, Node, Route
from qagate.text.lines import Line, aside, clean, line, section

_COLOURS = {
    "good": ("#dcfce7", ("PASS", "passed", "proven", "verified", "closed")),
    "bad": ("#fee2e2", ("BLOCK", "block", "failed")),
    "doubtful": (
        "#fef3c7",
        ("warn", "flaky", "stale", "unverified", "unproven", "skipped", "missing", "open"),
    ),
}
_CLASSES = {state: name for name, (_, states) in _COLOURS.items() for state in states}
_STYLES = {"good": "green", "bad": "red", "doubtful": "yellow"}
_LABEL_CHARS = 80


def node_line(node: Node) -> Line:
    state = f"  {node.state}" if node.state else "", _STYLES.get(_CLASSES.get(node.state or "", ""), "")
    return line((node.id, "bold"), state, f"  {node.title}" if node.title else "", aside(node.source))


def node_lines(graph: Graph, node: Node) -> Iterator[Line]:
    yield node_line(node)
    arriving = [(edge["from"], (edge["type"], "dim")) for edge in graph.edges_to(node)]
    leaving = [((e["type"], "dim"), e["to"], graph[e["to"]].state or "") for e in graph.edges_from(node)]
    yield from section("From", arriving)
    yield from section("To", leaving)
    if node.left_out:
        yield line((f"  {node.left_out:,} more were not retained", "dim"))


def route_lines(route: Route) -> Iterator[Line]:
    if not route.nodes:
        yield line((route.outcome, "bold red"), f": {route.why}")
        return
    yield node_line(route.nodes[0])
    for edge, node in zip(route.edges, route.nodes[1:], strict=True):
        yield from (line((f"  → {edge['type']}", "dim")), node_line(node))


def dot(graph: Graph) -> str:
    names = _short_names(graph)
    lines = ["digraph qagate {", "  rankdir=LR;", '  node [shape=box, style=filled, fillcolor="#ffffff"];']
    for node in graph.nodes:
        label = "\\n".join(re.sub(r'["\\]', r"\\\g<0>", text).replace("&", "&amp;") for text in _label(node))
        fill = f', fillcolor="{_COLOURS[_CLASSES[node.state]][0]}"' if node.state in _CLASSES else ""
        lines.append(f'  {names[node.id]} [label="{label}"{fill}];')
    lines += [f'  {names[e["from"]]} -> {names[e["to"]]} [label="{e["type"]}"];' for e in graph.edges]
    return "\n".join([*lines, "}", ""])


def mermaid(graph: Graph) -> str:
    names = _short_names(graph)
    lines = ["flowchart LR"]
    for node in graph.nodes:
        label = "<br>".join(re.sub(r"[^\w .,:@/=-]", _entity, text) for text in _label(node))
        style = f":::{_CLASSES[node.state]}" if node.state in _CLASSES else ""
        lines.append(f'  {names[node.id]}["{label}"]{style}')
    lines += [f"  {names[edge['from']]} -->|{edge['type']}| {names[edge['to']]}" for edge in graph.edges]
    lines += [f"  classDef {name} fill:{colour},color:#000000" for name, (colour, _) in _COLOURS.items()]
    return "\n".join([*lines, ""])


def _short_names(graph: Graph) -> dict[str, str]:
    """An id may hold any character, so it appears only inside a label."""
    return {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}


def _label(node: Node) -> list[str]:
    title = node.title if len(node.title) <= _LABEL_CHARS else node.title[: _LABEL_CHARS - 1] + "…"
    return [clean(text) for text in (node.id, title, node.state) if text]


def _entity(match: re.Match[str]) -> str:
    return f"#{ord(match[0])};"
