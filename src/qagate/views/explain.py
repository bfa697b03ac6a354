"""The part of a decision that a subject of `qagate explain` leads to."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from qagate.checks.kind import figures_in, load_kind
from qagate.checks.registry import Registration
from qagate.model.codes import CODES, is_about
from qagate.model.decision import Decision, Obligation
from qagate.model.errors import InputError, nearest
from qagate.model.finding import Finding
from qagate.model.graph import Graph, Node
from qagate.text.test_ids import spellings
from qagate.views.graph import finding_ids, graph_of

# These come after obligations along the edges, so what they explain lies behind them.
_PROOF = ("Test", "Execution", "Evidence")
_CONCERNS = ("Change", "Requirement", "AcceptanceCriterion", "Risk", "Defect", "Waiver")


class Explained(NamedTuple):
    """What a subject leads to. `nodes` are those that no obligation or finding would show."""

    obligations: list[Obligation]
    findings: list[Finding]
    nodes: tuple[Node, ...] = ()


def select(decision: Decision, subject: str | None) -> Explained:
    if subject is None:
        required = [one for one in decision.obligations if one.required and decision.passed]
        return Explained(required, list(decision.findings))
    named = _by_name(decision, subject)
    # The commonest subjects need no graph, which is slow to make for a large decision.
    if named.obligations or subject.casefold() in CODES:
        return named
    if gone := gone_test(decision, subject):
        return Explained([], list(dict.fromkeys([*named.findings, *gone.findings])))
    graph = graph_of(decision)
    nodes = graph.matches(subject)
    if not nodes and (checks := checks_named(decision, subject)):
        return Explained([], list(dict.fromkeys([*named.findings, *_findings_of_sole(decision, checks)])))
    if not nodes and named.findings:
        return named
    if not nodes and len(tests := _among(_tests_in(decision), {subject})) == 1:
        return select(decision, tests.pop())
    if not nodes:
        known = chain(CODES, graph.names_like(subject))
        counted = (
            "; passes that are linked to nothing are only counted (`qagate tests` lists them)"
            if graph.partial
            else ""
        )
        raise InputError(
            f"the decision holds nothing named `{subject}`{counted}", fix=nearest(subject, known)
        )
    if any(node.type == "Decision" for node in nodes):
        return select(decision, None)
    return _around(decision, graph, nodes)


class GoneTest(NamedTuple):
    test: str
    what: str
    findings: list[Finding]


def gone_test(decision: Decision, subject: str) -> GoneTest | None:
    """What became of a test that ran at the base, and has no result under that id now."""
    if not (figures := decision.comparison):
        return None
    names, base = set(spellings(subject)), figures["base"]["name"]
    if moved := _among(figures["moved"]["tests"], names):
        return GoneTest(min(moved), f"ran at {base}, and has since been moved or renamed", [])
    if removed := _among(figures["removed"]["tests"], names):
        test, losses = min(removed), [one for one in decision.findings if one.code == "tests-removed"]
        own = [one for one in losses if test == one.subject or test in one.message]
        return GoneTest(
            test, f"ran at {base}, and has been removed since: it has no result now", own or losses
        )
    return None


def _among(tests: Sequence[str], names: set[str]) -> set[str]:
    """A finding gives a test's name without its group, so that is what people type."""
    return names.intersection(tests) or {test for test in tests if test.rpartition("::")[2] in names}


def _tests_in(decision: Decision) -> list[str]:
    linked = [test for one in decision.obligations for test in one.tests]
    return linked + [one.subject for one in decision.findings if is_about(one, "test")]


def _by_name(decision: Decision, subject: str) -> Explained:
    # A test may be named by pytest's node id.
    key, names = subject.casefold(), set(spellings(subject))
    obligations = [
        one
        for one in decision.obligations
        if key in (one.id.casefold(), one.scenario.casefold()) or not names.isdisjoint(one.tests)
    ]
    subjects = names | {one.id for one in obligations}
    findings = [
        one
        for one in decision.findings
        if key in (one.code, one.subject.casefold(), *map(str.casefold, one.scenarios))
        or one.subject in subjects
    ]
    return Explained(obligations, findings)


def checks_named(decision: Decision, subject: str | None) -> list[tuple[Registration, object]]:
    """Each kind that keeps figures under this name, with those figures."""
    return [
        (kind, own)
        for kind, figures in figures_in(decision)
        if subject and not kind.follows_base and (own := load_kind(kind).figures_named(figures, subject))
    ]


def _findings_of_sole(decision: Decision, checks: list[tuple[Registration, object]]) -> list[Finding]:
    """Where a kind has one check, all its findings are that check's, whatever their subjects."""
    sole = (
        kind for kind, own in checks if isinstance(own, Mapping) and len(getattr(decision, kind.key)) == 1
    )
    codes = {code.name for kind in sole for code in kind.model().CODES}
    return [one for one in decision.findings if one.code in codes]


def _around(decision: Decision, graph: Graph, nodes: list[Node]) -> Explained:
    reached = [graph[name] for node in nodes for name in graph.reach(node, backwards=node.type in _PROOF)]
    owed = {node.name for node in reached if node.type == "Obligation"}
    ids = {node.id for node in nodes}
    # A test's other obligations, and their findings, are no part of this path.
    near = [node for node in reached if node.id in ids or node.type in ("Obligation", "AcceptanceCriterion")]
    ids |= {edge["to"] for node in near for edge in graph.edges_from(node)}
    shown = (node for node in near if node.type in (*_CONCERNS, *_PROOF))
    return Explained(
        [one for one in decision.obligations if one.id in owed],
        [one for name, one in zip(finding_ids(decision), decision.findings, strict=True) if name in ids],
        tuple(dict.fromkeys(shown)),
    )
