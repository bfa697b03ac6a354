"""The tools of the MCP server. A method's docstring and parameters are what an agent is shown."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from qagate.agents.gaps import gaps_of_suite
from qagate.agents.journal import Journal
from qagate.agents.replies import reply
from qagate.agents.runner import AutoRunner
from qagate.commands import drafts
from qagate.commands.impact import impact
from qagate.commands.verify import verify
from qagate.model.decision import Decision
from qagate.model.draft import Draft, Proposal, ProposedLink, ProposedRisk, ProposedScenario, ProposedWaiver
from qagate.model.errors import InputError, nearest
from qagate.model.graph import is_node_id
from qagate.model.options import Options
from qagate.project.opening import Folder, Project, open_project
from qagate.render.explain import explanation
from qagate.text.lines import plain
from qagate.views import graph
from qagate.views.checklist import checklist, other_blockers
from qagate.world.state import state_folder

_READS = ("verify", "explain", "checklist", "impact", "graph")
ROLES = {"reader": _READS, "planner": (*_READS, "propose"), "runner": (*_READS, "run_suite")}


class Tools:
    """Each call judges afresh, so the files are all that several servers share."""

    def __init__(self, options: Options, cwd: Folder, journal: Journal, say: Callable[[str], None]) -> None:
        self._options, self._cwd, self._journal = options, cwd, journal
        self._runner = AutoRunner(options, cwd, say)

    def verify(self) -> str:
        """Ask the release gate whether the code, as it is on disk, has the evidence to ship: PASS or BLOCK,
        with each finding and its fix. Call it before saying that work is done."""
        # Taken first: a revision newer than the findings would let an outdated proposal through.
        revision = drafts.basis(self._project())
        decision = self._judge()
        facts = {**_facts(decision), "revision": revision}
        return reply(facts, {"gate": decision.gate, "findings": decision.findings})

    def explain(self, subject: str | None = None) -> str:
        """Show the path from the verdict back to its evidence. `subject` narrows it to a scenario, an
        obligation, a test or a finding code."""
        decision = self._judge()
        return reply(_facts(decision), {"explanation": plain(explanation(decision, subject)).splitlines()})

    def checklist(self) -> str:
        """List the required obligations that are still open, with why and what closes each, and whatever
        else blocks. Only a person can close a manual one."""
        decision = self._judge()
        others = other_blockers(decision)
        return reply(_facts(decision), {"obligations": checklist(decision), "other_blockers": others})

    def impact(self, since: str | None = None) -> str:
        """Show which scenarios, requirements and risks a change touches, and which files no scenario
        covers. `since` is a git revision; by default, the last release tag."""
        revision = drafts.basis(self._project())
        found = impact(open_project(replace(self._options, since=since or self._options.since), self._cwd))
        return reply({"revision": revision}, {"impact": found})

    def graph(self, node: str | None = None, to: str | None = None) -> str:
        """Read the graph from changes, requirements and risks to the verdict: all of it, one `node` with
        its edges, or the path from `node` `to` another. Name a node as `scenario:PAY-01` or `PAY-01`."""
        decision = self._judge()
        whole = graph.graph_of(decision)
        if to is not None:
            if node is None:
                raise InputError("a path needs a start", fix="give `node` as well as `to`")
            return reply(_facts(decision), {"path": whole.path(node, to)})
        if node is None:
            return reply(_facts(decision), {"nodes": whole.nodes, "edges": whole.edges})
        one = whole.node(node)
        return reply(_facts(decision), {"node": one, "edges": whole.edges_to(one) + whole.edges_from(one)})

    def propose(
        self,
        revision: str,
        scenarios: tuple[ProposedScenario, ...] = (),
        links: tuple[ProposedLink, ...] = (),
        risks: tuple[ProposedRisk, ...] = (),
        waivers: tuple[ProposedWaiver, ...] = (),
    ) -> str:
        """Write a draft of scenarios, links from scenarios to files, risks or waivers. It has no effect
        until a person confirms it. `revision` is the one that `verify` or `impact` gave; if the project
        has changed since, the draft is refused. `confidence`, from 0 to 1, only orders the entries.
        A reference that is written as a node, such as `scenario:PAY-01`, must be one that `graph` has."""
        project = self._project()
        if revision != drafts.basis(project):
            raise InputError(
                "the proposal is out of date: the code, the policy or the catalog is not at that revision",
                fix="call `verify` again, check that the proposal still holds, and give the new `revision`",
            )
        if not (scenarios or links or risks or waivers):
            raise InputError("the proposal is empty", fix="give `scenarios`, `links`, `risks` or `waivers`")
        draft = Draft(basis=revision, links=links, scenarios=scenarios, risks=risks, waivers=waivers)
        self._check_references((*scenarios, *links, *risks, *waivers))
        path = state_folder(project.workspace.root, "drafts") / f"{os.urandom(4).hex()}.yaml"
        drafts.write_draft(project, path, draft)
        shown = project.workspace.shown(path)
        return reply(
            {"draft": shown, "next": f"ask a person to read it and run `qagate confirm {shown}`"}, {}
        )

    def run_suite(self, name: str) -> str:
        """Run one of the policy's suites by name, after those it needs, and judge again. It is held, with
        the reason, if it has already run or failed on this code, waits for a person's approval, or would
        pass the policy's bounds. qagate sees only files that git tracks, so `git add` new ones first."""
        suites = self._project().setup.policy.suites
        if name not in suites:
            raise InputError(f"there is no suite `{name}`", fix=nearest(name, suites))
        outcome, _ = self._runner.close(self._journal, partial(gaps_of_suite, name))
        facts = {"status": outcome.status, "runs": len(outcome.steps), **_facts(outcome.decision)}
        findings = outcome.decision.having("block")
        return reply(facts, {"steps": outcome.steps, "held": outcome.held, "findings": findings})

    def _check_references(self, proposals: Iterable[Proposal]) -> None:
        """A made-up node would lend a proposal support that it lacks. Paths and links are left alone."""
        if names := [name for one in proposals for name in one.references if is_node_id(name)]:
            whole = graph.graph_of(self._judge())
            for name in names:
                whole.node(name)

    def _project(self) -> Project:
        return open_project(self._options, self._cwd)

    def _judge(self) -> Decision:
        return verify(self._project())


def _facts(decision: Decision) -> dict[str, object]:
    return {
        "verdict": decision.verdict,
        "blockers": decision.count("block"),
        "warnings": decision.count("warn"),
        "waived": decision.count("waived"),
        "commit": decision.candidate.commit,
        "dirty": decision.candidate.dirty,
    }
