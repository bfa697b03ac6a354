"""The path to the verdict, or to one thing in a decision."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from qagate.checks.kind import figures_in, load_kind
from qagate.checks.registry import COMPARISON, Registration
from qagate.model.codes import CODES
from qagate.model.decision import Decision, Obligation
from qagate.model.errors import InputError, nearest
from qagate.model.finding import Finding
from qagate.model.graph import Graph, Node
from qagate.model.limits import TESTS_PER_OBLIGATION
from qagate.model.values import plural
from qagate.render.graph import node_line
from qagate.render.proven import proven_lines
from qagate.render.text import headline, path_lines
from qagate.text.lines import BLANK, Line, line
from qagate.text.test_ids import spellings
from qagate.views.graph import finding_ids, project
from qagate.views.paths import FindingPath, Paths
from qagate.views.phrases import link_text

# These come after obligations along the edges, so what they explain lies behind them.
_PROOF = ("Test", "Execution", "Evidence")
_CONCERNS = ("Change", "Requirement", "AcceptanceCriterion", "Risk", "Defect", "Waiver")


class Selection(NamedTuple):
    """What a subject leads to. `nodes` are those that no obligation or finding would show."""

    obligations: list[Obligation]
    findings: list[Finding]
    nodes: tuple[Node, ...] = ()


def select(decision: Decision, subject: str | None) -> Selection:
    if subject is None:
        required = [one for one in decision.obligations if one.required and decision.passed]
        return Selection(required, list(decision.findings))
    named = _by_name(decision, subject)
    # The commonest subjects need no graph, which is slow to make for a large decision.
    if named.obligations or subject.casefold() in CODES:
        return named
    if gone := _gone(decision, subject):
        return Selection([], list(dict.fromkeys([*named.findings, *gone.findings])))
    graph = project(decision)
    nodes = graph.matches(subject)
    if not nodes and (checks := _checks_named(decision, subject)):
        return Selection([], list(dict.fromkeys([*named.findings, *_findings_of_sole(decision, checks)])))
    if not nodes and named.findings:
        return named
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


class _Gone(NamedTuple):
    test: str
    what: str
    findings: list[Finding]


def _gone(decision: Decision, subject: str) -> _Gone | None:
    """What became of a test that ran at the base, and has no result under that id now."""
    if not (figures := decision.comparison):
        return None
    names, base = _spellings(subject), figures["base"]["name"]
    if moved := _among(figures["moved"]["tests"], names):
        return _Gone(min(moved), f"ran at {base}, and has since been moved or renamed", [])
    if removed := _among(figures["removed"]["tests"], names):
        test, losses = min(removed), [one for one in decision.findings if one.code == "tests-removed"]
        own = [one for one in losses if test == one.subject or test in one.message]
        return _Gone(test, f"ran at {base}, and has been removed since: it has no result now", own or losses)
    return None


def _among(tests: Sequence[str], names: set[str]) -> set[str]:
    """A finding gives a test's name without its group, so that is what people type."""
    return names.intersection(tests) or {test for test in tests if test.rpartition("::")[2] in names}


def _by_name(decision: Decision, subject: str) -> Selection:
    key, names = subject.casefold(), _spellings(subject)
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
    return Selection(obligations, findings)


def _checks_named(decision: Decision, subject: str | None) -> list[tuple[Registration, Mapping[str, object]]]:
    """Each kind that keeps figures under this name, with all its figures."""
    shown = figures_in(decision)
    return [
        (kind, figures)
        for kind, figures in shown
        if isinstance(figures, Mapping) and subject in figures and not kind.follows_base
    ]


def _findings_of_sole(
    decision: Decision, checks: list[tuple[Registration, Mapping[str, object]]]
) -> list[Finding]:
    """Where a kind has one check, all its findings are that check's, whatever their subjects."""
    codes = {code.name for kind, figures in checks if len(figures) == 1 for code in kind.model().CODES}
    return [one for one in decision.findings if one.code in codes]


def _around(decision: Decision, graph: Graph, nodes: list[Node]) -> Selection:
    reached = [graph[name] for node in nodes for name in graph.reach(node, backwards=node.type in _PROOF)]
    owed = {node.name for node in reached if node.type == "Obligation"}
    ids = {node.id for node in nodes}
    # A test's other obligations, and their findings, are no part of this path.
    near = [node for node in reached if node.id in ids or node.type in ("Obligation", "AcceptanceCriterion")]
    ids |= {edge["to"] for node in near for edge in graph.edges_from(node)}
    shown = (node for node in near if node.type in (*_CONCERNS, *_PROOF))
    return Selection(
        [one for one in decision.obligations if one.id in owed],
        [one for name, one in zip(finding_ids(decision), decision.findings, strict=True) if name in ids],
        tuple(dict.fromkeys(shown)),
    )


def explanation(
    decision: Decision, subject: str | None, selection: Selection | None = None
) -> Iterator[Line]:
    obligations, findings, nodes = selection or select(decision, subject)
    yield headline(decision)
    if nodes:
        yield from (BLANK, *map(node_line, nodes))
    if subject and (gone := _gone(decision, subject)):
        yield from (BLANK, line((gone.test, "bold"), f" {gone.what}"))
    if subject in CODES:
        yield from (BLANK, line((subject, "bold"), f"  {CODES[subject].meaning}"))
        if not findings:
            yield line("The decision has no such finding.")
    if links := list(_link_lines(decision, subject, obligations)):
        yield from (BLANK, *links)
    paths = Paths(decision, most=TESTS_PER_OBLIGATION if subject else 3, whole=subject is not None)
    for path in _paths(paths, obligations, findings):
        yield BLANK
        yield from path_lines(path)
    for kind, figures in _checks_named(decision, subject):
        yield from (BLANK, *load_kind(kind).lines({subject: figures[subject or ""]}))
    if subject is None:
        left_out = sum(number for by_code in decision.left_out.values() for number in by_code.values())
        if left_out:
            yield from (BLANK, line(f"{plural(left_out, 'like finding')} not kept"))
        if decision.comparison:
            yield from (BLANK, *load_kind(COMPARISON).lines(decision.comparison))
        if table := proven_lines(decision):
            yield from (BLANK, *table)


def _link_lines(decision: Decision, subject: str | None, obligations: list[Obligation]) -> Iterator[Line]:
    """How a test that was asked about comes to count for each scenario."""
    names = _spellings(subject or "")
    linked = {one.scenario: test for one in obligations for test in names.intersection(one.tests)}
    for scenario in decision.scenarios:
        if test := linked.get(scenario.id):
            how = link_text(test, scenario.id, scenario.tests)
            yield line((test, "bold"), f" is linked to {scenario.id} by {how}")


def _spellings(subject: str) -> set[str]:
    """A test may be named by pytest's node id."""
    return set(spellings(subject))


def _paths(paths: Paths, obligations: list[Obligation], findings: list[Finding]) -> Iterator[FindingPath]:
    told = set()
    for finding in findings:
        if obligation := paths.obligation_of(finding):
            told.add(obligation.id)
            yield paths.obligation(obligation, finding, only_worst=False)
        elif finding.test_message and finding.test_message in finding.message:
            yield paths.finding(replace(finding, test_message=None))
        else:
            yield paths.finding(finding)
    for obligation in obligations:
        if obligation.id not in told:
            yield paths.obligation(obligation, None, only_worst=False)
