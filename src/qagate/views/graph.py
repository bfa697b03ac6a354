"""Projects a decision onto a graph. Nothing is judged here: every state is the decision's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from qagate.model.codes import code_named, is_about
from qagate.model.decision import Decision, Evidence
from qagate.model.finding import Finding, Subject
from qagate.model.graph import Edge, EdgeType, Graph, Node, NodeType
from qagate.model.location import Location
from qagate.views.phrases import waiver_text

# The nodes that a finding's subject may name. Any other subject is a test's, or an input's, or has no node.
_SUBJECTS: dict[Subject | None, tuple[NodeType, ...]] = {
    "obligation": ("Obligation",),
    "defect": ("Defect",),
    "risk": ("Risk",),
    "requirement": ("AcceptanceCriterion", "Requirement"),
    "change": ("Change",),
    "scenario": ("Scenario",),
}


def graph_of(decision: Decision) -> Graph:
    return _Projection(decision).graph()


def finding_ids(decision: Decision) -> list[str]:
    """The id of each finding's node, in the decision's order."""
    return list(_numbered(f"finding:{one.code}:{one.subject}" for one in decision.findings))


def _numbered(ids: Iterable[str]) -> Iterator[str]:
    seen: dict[str, int] = {}
    for name in ids:
        seen[name] = seen.get(name, 0) + 1
        yield name if seen[name] == 1 else f"{name}#{seen[name]}"


def _id(kind: NodeType, name: str) -> str:
    return f"{kind.lower()}:{name}"


def _verified(is_so: bool) -> str:
    return "verified" if is_so else "unverified"


def _served(decision: Decision) -> dict[str, list[str]]:
    """The nodes of the requirements and risks that each scenario serves, by its key."""
    served = defaultdict(list)
    for need in decision.requirements:
        for name in (name for criterion in need.criteria for name in criterion.scenarios):
            served[name.casefold()].append(_id("Requirement", need.id))
    for risk in decision.risks:
        for name in risk.scenarios:
            served[name.casefold()].append(_id("Risk", risk.id))
    return served


class _Projection:
    def __init__(self, decision: Decision) -> None:
        self._decision = decision
        self._nodes: dict[str, Node] = {}
        self._edges: dict[tuple[str, EdgeType, str], None] = {}
        self._scenarios = {one.id.casefold(): _id("Scenario", one.id) for one in decision.scenarios}
        self._verdict = _id("Decision", decision.gate)

    def graph(self) -> Graph:
        decision = self._decision
        self._add_reasons()
        self._add_obligations()
        self._add_findings()
        dropped = sum(number for by_code in decision.left_out.values() for number in by_code.values())
        at = Location(decision.policy.path) if decision.policy else None
        self._add(Node(self._verdict, "Decision", decision.evaluated_at, decision.verdict, at, dropped))
        edges: tuple[Edge, ...] = tuple({"from": a, "type": kind, "to": b} for a, kind, b in self._edges)
        nodes, counts = tuple(self._nodes.values()), decision.counts
        kept = sum(node.type == "Execution" and node.state != "stale" for node in nodes)
        counted = counts.passed + counts.failed + counts.skipped + counts.flaky
        return Graph(partial=counted > kept or any(one.left_out for one in nodes), nodes=nodes, edges=edges)

    def _add_reasons(self) -> None:
        """All that leads to scenarios."""
        decision = self._decision
        names = _numbered(_id("Change", change.name) for change in decision.changes)
        served = _served(decision)
        for name, change in zip(names, decision.changes, strict=True):
            self._add(Node(name, "Change", change.kind, None, change.source or Location(change.name)))
            self._lead(name, "IMPACTS", change.scenarios)
            for scenario in change.scenarios:
                for concern in served.get(scenario.casefold(), ()):
                    self._link(name, "IMPACTS", concern)
        for need in decision.requirements:
            whole = self._node("Requirement", need.id, need.title, _verified(need.verified), need.source)
            for one in need.criteria:
                part = self._node(
                    "AcceptanceCriterion", one.id, one.text, _verified(one.verified), one.source
                )
                self._link(whole, "HAS_AC", part)
                self._lead(part, "COVERED_BY", one.scenarios)
        for risk in decision.risks:
            title = f"{risk.level}: {risk.title}" if risk.title else risk.level
            name = self._node("Risk", risk.id, title, _verified(risk.verified), risk.source)
            self._lead(name, "COVERED_BY", risk.scenarios)
        for defect in decision.defects:
            title = f"{defect.severity}: {defect.title}" if defect.title else defect.severity
            name = self._node(
                "Defect", defect.id, title, "closed" if defect.closed else "open", defect.source
            )
            self._lead(name, "IMPACTS", defect.scenarios)

    def _add_obligations(self) -> None:
        decision = self._decision
        for one in decision.scenarios:
            self._node("Scenario", one.id, one.title, "proven" if one.proven else "unproven", one.source)
        for source in decision.inputs:
            name = self._node("Evidence", source.path, source.format or "", None, Location(source.path))
            self._link(name, "SUPPORTS", self._verdict)
        for owed in decision.obligations:
            scenario, name = self._nodes[_id("Scenario", owed.scenario)], _id("Obligation", owed.id)
            title = "required" if owed.required else "not required"
            self._add(Node(name, "Obligation", title, owed.state, scenario.source, owed.tests_left_out))
            self._link(scenario.id, "CREATES_OBLIGATION", name)
            for evidence in owed.evidence:
                self._link(name, "VERIFIED_BY", self._test(evidence, name))

    def _test(self, evidence: Evidence, obligation: str) -> str:
        """Each result is an execution of its own. One for a whole run would lead from any test to all."""
        at, run = self._decision.source_of(evidence), self._decision.executions[evidence.execution]
        test = self._node("Test", evidence.test, "", None, at)
        about = [run.suite, run.level, *(f"{key}={value}" for key, value in run.env.items()), run.by]
        title = " ".join(filter(None, [*about, run.commit and run.commit[:7], evidence.time]))
        # With no line to tell them apart, a report may hold one test in several envs.
        place = at if at.line else f"{at.path}#{evidence.execution}"
        execution = self._node("Execution", f"{evidence.test}@{place}", title, evidence.state, at)
        self._link(test, "EXECUTED_AS", execution)
        file = self._node("Evidence", at.path, "", None, Location(at.path))
        self._link(execution, "PRODUCES", file)
        self._link(file, "SUPPORTS", obligation)
        folder, slash, _ = at.path.rpartition("/")
        for artifact in evidence.artifacts:
            name = self._node("Evidence", folder + slash + artifact.path, "artifact", None, at)
            self._link(execution, "PRODUCES", name)
            self._link(name, "SUPPORTS", obligation)
            self._link(name, "SUPPORTS", self._verdict)
        return test

    def _add_findings(self) -> None:
        decision = self._decision
        waivers = list(_numbered(f"waiver:{one.code}:{one.subject}" for one in decision.waivers))
        for name, one in zip(waivers, decision.waivers, strict=True):
            self._add(Node(name, "Waiver", waiver_text(one), one.state, one.source))
        by_place = {one.source: name for name, one in zip(waivers, decision.waivers, strict=True)}
        for name, finding in zip(finding_ids(decision), decision.findings, strict=True):
            at = finding.sources[0] if finding.sources else None
            self._add(Node(name, "Finding", finding.message, finding.effect, at))
            self._link(name, "CONTRIBUTES_TO", self._verdict)
            if finding.waiver is not None:
                self._link(waivers[finding.waiver], "WAIVES", name)
            if is_about(finding, "waiver") and at in by_place:
                self._link(by_place[at], "CONTRIBUTES_TO", name)
            elif subject := self._subject(finding, at):
                self._link(subject, "CONTRIBUTES_TO", name)

    def _subject(self, finding: Finding, at: Location | None) -> str | None:
        if is_about(finding, "test"):
            return self._node("Test", finding.subject, "", None, at)
        kinds = _SUBJECTS.get(code_named(finding.code).about, ("Test", "Evidence"))
        return next((name for kind in kinds if (name := _id(kind, finding.subject)) in self._nodes), None)

    def _node(self, kind: NodeType, name: str, title: str, state: str | None, at: Location | None) -> str:
        if (node_id := _id(kind, name)) not in self._nodes:
            self._add(Node(node_id, kind, title, state, at))
        return node_id

    def _add(self, node: Node) -> None:
        self._nodes[node.id] = node

    def _link(self, start: str, kind: EdgeType, end: str) -> None:
        self._edges[start, kind, end] = None

    def _lead(self, start: str, kind: EdgeType, scenarios: Iterable[str]) -> None:
        for name in scenarios:
            if scenario := self._scenarios.get(name.casefold()):
                self._link(start, kind, scenario)
