"""The sheet that testers fill in, and what each of its results will be asked for."""

from collections.abc import Iterable

from qagate.adapters.checklist import can_be_column, tree_cell
from qagate.engine.signoff import SignoffNeeds, needs_of
from qagate.engine.specs import ObligationSpec
from qagate.model.checklist import BlankSheet, ChecklistItem
from qagate.model.decision import Decision
from qagate.model.values import Status, pairs
from qagate.project.opening import Project
from qagate.text.redaction import redacted_data
from qagate.text.secrets import redact
from qagate.world.candidate import CandidateFiles


def spec_of(project: Project, item: ChecklistItem) -> ObligationSpec:
    """The item's obligation. A canary in its scenario's id was redacted in the decision that it came from."""
    scenarios, canaries = project.setup.catalog.scenarios, project.setup.policy.canaries
    scenario = scenarios.get(item.scenario.casefold()) or next(
        one for one in scenarios.values() if redact(one.id, canaries) == item.scenario
    )
    return ObligationSpec(scenario, item.levels, pairs(item.env), item.required).at_one_level()


def needs(project: Project, item: ChecklistItem, status: Status = "passed") -> SignoffNeeds:
    return needs_of(spec_of(project, item), project.gate.signoff, status)


def blank_sheet(project: Project, decision: Decision, items: Iterable[ChecklistItem]) -> BlankSheet:
    """The manual items. A fact that the gate asks of all is a column, and any other is named in `facts`."""
    canaries, commit = project.setup.policy.canaries, decision.candidate.commit or ""
    tested = CandidateFiles(project.workspace, commit).commit if commit else None
    columns = tuple(dict.fromkeys(filter(can_be_column, project.gate.signoff.facts)))
    rows = []
    for item in items:
        if item.manual:
            asked = needs(project, item)
            row = {
                "obligation": spec_of(project, item).id,
                "title": item.title,
                "commit": commit,
                "facts": "; ".join(f"{name}=" for name in asked.facts if name not in columns),
                "steps": "\n".join(item.numbered_steps),
                "related": "\n".join(item.related),
                "pass_needs": "\n".join(_phrases(asked)),
                "expected": item.assertion,
                "tree": tree_cell(tested.tree, commit) if tested else "",
            }
            rows.append(redacted_data(row, canaries))
    return BlankSheet(tuple(redact(name, canaries) for name in columns), rows)


def _phrases(asked: SignoffNeeds) -> list[str]:
    """What a pass needs beyond the facts, which have empty cells to fill in."""
    artifacts = ("an artifact" + ("" if glob == "*" else f" named like {glob}") for glob in asked.artifacts)
    return [*(["a reviewer"] if asked.reviewer else []), *artifacts, *asked.expectations]
