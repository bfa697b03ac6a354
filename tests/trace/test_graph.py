"""The graph of a decision, and `explain` for each of its nodes."""

import json
import re
from typing import get_args

import jsonschema
import orjson
import pytest
from harness import Sandbox

from qagate import api
from qagate.model.graph import EdgeType, NodeType
from qagate.render.graph import dot, mermaid
from qagate.views.graph import graph_of

ODD = 'odd"];\\ <script>`&#1;\n\x1b[2J'
CATALOG = {
    "scenarios": [
        {"id": "PAY-1", "priority": "P0", "levels": "L2", "covers": "pay.py"},
        {"id": "FIND-1", "priority": "P1"},
        {"id": "MANY-1", "priority": "P2"},
    ],
    "requirements": [{"id": "REQ-1", "criteria": [{"id": "AC-1", "scenarios": "pay-1"}, {"id": "TWIN"}]}],
    "risks": [{"id": "RISK-1", "level": "high", "scenarios": "FIND-1"}, {"id": "TWIN", "level": "low"}],
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    repo = Sandbox(tmp_path_factory.mktemp("graph"))
    repo.git("init", "--quiet")
    waiver = {"code": "defect-open", "subject": "BUG-1", "reason": "r", "owner": "o", "expires": "2999-01-01"}
    defect = {"id": "BUG-1", "severity": "minor", "status": "open", "scenarios": "FIND-1"}
    files = {"c.yaml": CATALOG, "w.yaml": [waiver, waiver | {"subject": "BUG-2"}], "d.yaml": [defect]}
    gate = {"requirements": True, "risks": "high"}
    base = repo.policy(None, gate, files=files, catalog="c.yaml", waivers="w.yaml", defects="d.yaml")
    common = {"status": "passed", "level": "L2", "commit": repo.commit({"pay.py": "1"})}
    rows = [
        {"scenario": "PAY-1", "test": "test_refund"},
        {"scenario": "FIND-1", "test": "test_find", "status": "failed"},
        {"scenario": "FIND-1", "test": ODD},
        {"test": "test_unlinked"},
        *({"scenario": "MANY-1", "test": f"test_{number}"} for number in range(60)),
    ]
    return repo, repo.put({"run.jsonl": [common | row for row in rows]}).verify(since=base, save=True)


@pytest.fixture(scope="module")
def graph(judged):
    return graph_of(judged[1])


def test_it_has_every_kind_and_fits_its_schema(graph):
    exported = orjson.loads(orjson.dumps(graph))
    jsonschema.validate(exported, api.schema("graph"))
    assert set(exported) == {"version", "partial", "nodes", "edges"}
    assert {node.type for node in graph.nodes} == set(get_args(NodeType))
    assert {edge["type"] for edge in graph.edges} == set(get_args(EdgeType))
    assert {edge[end] for edge in graph.edges for end in ("from", "to")} <= {node.id for node in graph.nodes}
    assert all(node.id.startswith(f"{node.type.lower()}:") and node.source for node in graph.nodes)


@pytest.mark.parametrize(
    ("start", "end", "through"),
    [
        pytest.param("REQ-1", "test_refund", "AC-1 PAY-1 PAY-1@L2", id="requirement to test"),
        pytest.param(
            "pay.py",
            "decision",
            "PAY-1 PAY-1@L2 test_refund test_refund@run.jsonl:1 run.jsonl",
            id="change to verdict",
        ),
        pytest.param("risk:risk-1", "release", "risk-unverified:RISK-1", id="through its finding"),
        pytest.param("waiver:defect-open:BUG-1", "decision:release", "defect-open:BUG-1", id="waiver"),
    ],
)
def test_paths(graph, start, end, through):
    route = graph.path(start, end)
    assert [node.name for node in route.nodes[1:-1]] == through.split()
    assert [edge["to"] for edge in route.edges] == [node.id for node in route.nodes[1:]]


@pytest.mark.parametrize(
    ("start", "end", "outcome"),
    [
        pytest.param("FIND-1", "test_refund", "no path", id="another scenario's test"),
        pytest.param("test_refund", "REQ-1", "no path", id="against the edges"),
        pytest.param("PAY-1", "execution:test_find@run.jsonl:2", "no path", id="the same ledger is no link"),
        pytest.param("PAY-1", "finding:obligation-failed:FIND-1", "no path", id="another's finding"),
        pytest.param("PAY-1", "test:test_unlinked", "not retained", id="only counted"),
        pytest.param("MANY-1", "test_refund", "not retained", id="some of its tests were left out"),
    ],
)
def test_it_never_guesses_a_path(graph, start, end, outcome):
    assert graph.path(start, end).outcome == outcome


@pytest.mark.parametrize(
    ("name", "found"),
    [
        pytest.param("find-1", "scenario:FIND-1", id="a scenario before its own obligation"),
        pytest.param("Obligation:find-1", "obligation:FIND-1", id="typed"),
        pytest.param("criterion:TWIN", "acceptancecriterion:TWIN", id="short for a criterion"),
    ],
)
def test_names(graph, name, found):
    assert graph.node(name).id == found


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("TWIN", "acceptancecriterion:TWIN, risk:TWIN"),
        ("REQ-2", "did you mean `REQ-1`"),
        ("risk:X", "nothing named"),
    ],
)
def test_a_name_that_is_not_one_node(graph, name, cause):
    with pytest.raises(api.InputError, match=cause):
        graph.node(name)


def test_every_node_can_be_explained(judged, graph):
    assert all(len(api.explain(judged[1], node.id).splitlines()) > 2 for node in graph.nodes)


@pytest.mark.parametrize(
    ("subject", "shown", "hidden"),
    [
        pytest.param("REQ-1", ["AC-1", "run.jsonl:1", "requirement-gap"], "test_find", id="requirement"),
        pytest.param(
            "RISK-1", ["risk-unverified", "obligation-failed", "run.jsonl:2"], "test_refund", id="risk"
        ),
        pytest.param("change:pay.py", ["PAY-1@L2"], "FIND-1", id="change"),
        pytest.param("BUG-1", ["waived by", "FIND-1"], "PAY-1", id="defect"),
        pytest.param("waiver:defect-open:BUG-2", ["waiver-unused"], "BUG-1", id="idle waiver"),
        pytest.param("test:test_refund", ["PAY-1@L2"], "FIND-1", id="test"),
        pytest.param("scenario:FIND-1", ["obligation-failed"], "PAY-1", id="typed scenario"),
    ],
)
def test_explain_follows_the_graph(judged, subject, shown, hidden):
    text = api.explain(judged[1], subject)
    assert [word for word in (*shown, hidden) if word in text] == shown


def test_a_name_cannot_break_out_of_its_label(graph):
    (in_dot,) = (text for text in dot(graph).splitlines() if "test:odd" in text)
    assert re.fullmatch(r'  n\d+ \[label="(?:[^"\\\x1b]|\\.)*"\];', in_dot)
    (in_mermaid,) = (text for text in mermaid(graph).splitlines() if "test:odd" in text)
    assert re.fullmatch(r'  n\d+\["(?:[\w :]|#\d+;)*"\]', in_mermaid)


def test_the_commands(judged):
    repo = judged[0]
    assert "HAS_AC" in repo.cli("graph", "node", "REQ-1", expect=0).stdout
    assert repo.cli("graph", "path", "FIND-1", "REQ-1", expect=1).stdout.startswith("no path")
    route = json.loads(repo.cli("graph", "path", "REQ-1", "AC-1", "--format", "json", expect=0).stdout)
    assert route["edges"] == [
        {"from": "requirement:REQ-1", "type": "HAS_AC", "to": "acceptancecriterion:AC-1"}
    ]
    assert repo.cli("graph", "export", "--format", "mermaid", expect=0).stdout.startswith("flowchart")
