"""A decision as nodes and edges, which lead from a change, requirement or risk to the verdict."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, get_args

from typing_extensions import TypedDict

from qagate.model.deferred import dataclass
from qagate.model.errors import InputError, nearest
from qagate.model.location import Location
from qagate.model.values import some_of

NodeType = Literal[
    "Change",
    "Requirement",
    "AcceptanceCriterion",
    "Risk",
    "Scenario",
    "Obligation",
    "Test",
    "Execution",
    "Evidence",
    "Defect",
    "Waiver",
    "Finding",
    "Decision",
]
EdgeType = Literal[
    "IMPACTS",
    "HAS_AC",
    "COVERED_BY",
    "CREATES_OBLIGATION",
    "VERIFIED_BY",
    "EXECUTED_AS",
    "PRODUCES",
    "SUPPORTS",
    "CONTRIBUTES_TO",
    "WAIVES",
]
Edge = TypedDict("Edge", {"from": str, "type": EdgeType, "to": str})

# Paths and test ids do not ignore letter case.
_CASELESS = frozenset({"Requirement", "AcceptanceCriterion", "Risk", "Scenario", "Obligation", "Defect"})
# These take a scenario's id when they have no name of their own, so the bare id means the scenario.
_NAMED_AFTER_SCENARIOS = frozenset({"Obligation", "Test", "Change"})
_STANDING_ALONE = frozenset({("Change", "Requirement"), ("Change", "Risk"), ("Evidence", "Obligation")})
_TYPE_NAMES = {"criterion", *map(str.lower, get_args(NodeType))}
_ALWAYS_KEPT = _TYPE_NAMES - {"test", "execution", "finding"}


@dataclass(frozen=True, slots=True)
class Node:
    """`left_out` counts the tests of an obligation, or the findings of the decision, that were not kept."""

    id: str
    type: NodeType
    title: str = ""
    state: str | None = None
    source: Location | None = None
    left_out: int = 0

    @property
    def name(self) -> str:
        return self.id.partition(":")[2]


@dataclass(frozen=True, slots=True)
class Route:
    """The nodes and edges from one node to another, or why there are none."""

    outcome: Literal["found", "no path", "not retained"]
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    why: str | None = None


@dataclass(frozen=True, kw_only=True)
class Graph:
    """`partial` says that the decision counted tests or findings that have no node."""

    version: Literal[1] = 1
    partial: bool = False
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]

    def __getitem__(self, node_id: str) -> Node:
        return self._by_id[node_id]

    def edges_from(self, node: Node) -> list[Edge]:
        return self._leaving.get(node.id, [])

    def edges_to(self, node: Node) -> list[Edge]:
        return self._arriving.get(node.id, [])

    def matches(self, name: str) -> list[Node]:
        """The nodes that an id, or a bare name, could mean."""
        if name in self._by_id:
            return [self[name]]
        kind, _, rest = name.partition(":")
        kind = "acceptancecriterion" if kind.lower() == "criterion" else kind.lower()
        found = [node for node in self.nodes if node.type.lower() == kind and _is_named(node, rest)]
        found = found or [node for node in self.nodes if _is_named(node, name)]
        own = [node for node in found if node.type not in _NAMED_AFTER_SCENARIOS]
        if any(node.type == "Scenario" for node in own):
            return own
        return found or [
            node for node in self.nodes if node.type == "Decision" and name.lower() == "decision"
        ]

    def node(self, name: str) -> Node:
        """The one node that an id or a bare name means. Raises InputError if there is none, or several."""
        found = self.matches(name)
        if len(found) > 1:
            ids = some_of([node.id for node in found], 6)
            raise InputError(f"`{name}` could mean {ids}", fix="give the whole id, as type:name")
        if not found:
            counted = "; tests that it only counted are not retained" if self._may_be_dropped(name) else ""
            fix = nearest(name, self.names_like(name))
            raise InputError(f"the decision holds nothing named `{name}`{counted}", fix=fix)
        return found[0]

    def names_like(self, name: str) -> Iterator[str]:
        """What a mistyped name may have been meant for: ids if it has a type, and else bare names."""
        return (node.id if ":" in name else node.name for node in self.nodes if node.type != "Execution")

    def path(self, start: str, end: str) -> Route:
        """The shortest way along the edges."""
        for name in (start, end):
            if not self.matches(name) and self._may_be_dropped(name):
                why = f"the decision holds nothing named `{name}`, but it only counted some tests or findings"
                return Route("not retained", why=why)
        first, last = self.node(start), self.node(end)
        reached = self.reach(first)
        if last.id not in reached:
            cut = next((self[name] for name in reached if self[name].left_out), None)
            if cut and cut.type == "Obligation" and last.type in ("Test", "Execution", "Evidence"):
                return Route("not retained", why=f"{cut.id} has more tests than the decision keeps")
            return Route("no path", why=f"no edges lead from {first.id} to {last.id}")
        nodes, edges = [last], []
        while edge := reached[nodes[-1].id]:
            edges.append(edge)
            nodes.append(self[edge["from"]])
        return Route("found", tuple(reversed(nodes)), tuple(reversed(edges)))

    def reach(self, start: Node, *, backwards: bool = False) -> dict[str, Edge | None]:
        """The id of every node that the edges lead to, nearest first, with the edge that got there."""
        edges = self._arriving if backwards else self._leaving
        reached: dict[str, Edge | None] = {start.id: None}
        queue = deque(reached)
        while queue:
            for edge in edges.get(queue.popleft(), ()):
                name = edge["from"] if backwards else edge["to"]
                if name not in reached and not self._stands_alone(edge):
                    reached[name] = edge
                    queue.append(name)
        for edge in edges.get(start.id, ()):
            reached.setdefault(edge["from"] if backwards else edge["to"], edge)
        return reached

    def _stands_alone(self, edge: Edge) -> bool:
        """Such an edge is a whole path. As part of one, it would lead from a scenario to another's tests."""
        return (self[edge["from"]].type, self[edge["to"]].type) in _STANDING_ALONE

    def _may_be_dropped(self, name: str) -> bool:
        kind = name.partition(":")[0].lower()
        return self.partial and not (":" in name and kind in _ALWAYS_KEPT)

    @cached_property
    def _by_id(self) -> dict[str, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def _leaving(self) -> dict[str, list[Edge]]:
        return self._by_end("from")

    @cached_property
    def _arriving(self) -> dict[str, list[Edge]]:
        return self._by_end("to")

    def _by_end(self, end: Literal["from", "to"]) -> dict[str, list[Edge]]:
        grouped = defaultdict(list)
        for edge in self.edges:
            grouped[edge[end]].append(edge)
        return grouped


def is_node_id(text: str) -> bool:
    """Whether it is written as `type:name`, with the type of some node."""
    kind, colon, _ = text.partition(":")
    return bool(colon) and kind.lower() in _TYPE_NAMES


def _is_named(node: Node, name: str) -> bool:
    return node.name.casefold() == name.casefold() if node.type in _CASELESS else node.name == name
