"""The obligations of a decision as a list of things to do."""

import shlex
from collections import defaultdict

from qagate.model.checklist import ChecklistItem
from qagate.model.codes import is_about
from qagate.model.decision import Decision, Obligation, ScenarioRecord
from qagate.model.finding import Finding
from qagate.model.values import PASSES, env_options, pairs
from qagate.views.causes import causes
from qagate.views.phrases import evidence_text


def checklist(decision: Decision, *, everything: bool = False) -> list[ChecklistItem]:
    """The required obligations that are still open, or else every obligation, in the decision's order."""
    scenarios = {scenario.id: scenario for scenario in decision.scenarios}
    findings: dict[str, list[Finding]] = defaultdict(list)
    for finding in decision.findings:
        if is_about(finding, "obligation"):
            findings[finding.subject].append(finding)
    items = (
        _item(decision, one, scenarios[one.scenario], findings[one.id])
        for one in decision.obligations
        if everything or one.required
    )
    return [item for item in items if everything or item.open]


def other_blockers(decision: Decision) -> list[Finding]:
    """Those that no item of the checklist stands for."""
    return [one for one in decision.having("block") if not is_about(one, "obligation")]


def other_causes(decision: Decision) -> list[Finding]:
    """The same for a person, who is told each cause once."""
    return [cause.lead for cause in causes(decision, "block") if not is_about(cause.lead, "obligation")]


def _item(
    decision: Decision, obligation: Obligation, scenario: ScenarioRecord, findings: list[Finding]
) -> ChecklistItem:
    blocker = next((finding for finding in findings if finding.effect == "block"), None)
    # A flood of findings is cut short, so an obligation can be open and have none.
    is_open = obligation.required and (bool(blocker) or (obligation.state not in PASSES and not findings))
    return ChecklistItem(
        obligation=obligation.id,
        scenario=scenario.id,
        title=scenario.title,
        assertion=scenario.assertion,
        steps=scenario.steps,
        related=scenario.related,
        priority=scenario.priority,
        levels=obligation.levels,
        env=obligation.cell,
        manual=obligation.manual,
        required=obligation.required,
        state=obligation.state,
        open=is_open,
        why=_why(decision, obligation, blocker or next(iter(findings), None)),
        command=_command(obligation, blocker) if is_open else "",
    )


def _why(decision: Decision, obligation: Obligation, finding: Finding | None) -> str:
    if finding:
        return ("waived: " if finding.effect == "waived" else "") + finding.message
    if not obligation.evidence:
        return "no result" if obligation.state == "missing" else obligation.state
    first = obligation.evidence[0]
    return evidence_text(decision, first) + (f", but {first.note}" if first.note else "")


def _command(obligation: Obligation, blocker: Finding | None) -> str:
    if blocker:
        return blocker.fix
    if obligation.manual:
        # Where any level is enough, `record` picks the one that is manual.
        flags = ["--level", *obligation.levels] if len(obligation.levels) == 1 else []
        flags += env_options(pairs(obligation.cell))
        return shlex.join(["qagate", "record", obligation.scenario, "--status", "passed", *flags])
    if obligation.suites:
        return shlex.join(["qagate", "run", obligation.suites[0]])
    return f"run the tests of {obligation.scenario} on this code"
