"""From a request to a decision. The same request and the same answers give the same bytes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from qagate.engine.case import Case
from qagate.engine.checks import JudgeOf
from qagate.engine.counts import counts_of_tests, is_exit_status, result_counts
from qagate.engine.findings import Findings
from qagate.engine.manual_records import manual_records
from qagate.engine.request import Request
from qagate.engine.retained import Retained
from qagate.engine.rules import RULES, RULES_SINCE_2
from qagate.engine.rules.runs import untrusted_runs
from qagate.engine.rules.waivers import idle_waivers
from qagate.engine.world import World
from qagate.model.decision import (
    CriterionRecord,
    Decision,
    DefectRecord,
    InputRecord,
    RequirementRecord,
    RiskRecord,
    RuleRecord,
    ScenarioRecord,
)
from qagate.model.finding import Finding
from qagate.model.values import time_text
from qagate.text.redaction import redacted


def decide(request: Request, world: World, judge_of: JudgeOf) -> Decision:
    return decision_of(Case(request, world, judge_of))


def decision_of(case: Case) -> Decision:
    request = case.request
    findings, retained = _findings(case), Retained(case)
    decision = Decision(
        verdict=findings.verdict,
        gate=request.gate_name,
        slice=request.basis.options.slice,
        evaluated_at=time_text(request.now),
        candidate=request.candidate,
        since=request.since.name if request.since else None,
        policy=request.basis.files[0] if request.basis.files else None,
        inputs=tuple(_inputs(request)),
        passed_over=request.passed_over,
        counts=result_counts(case, case.results.everything),
        test_counts=counts_of_tests(case),
        commands=result_counts(case, (one for one in case.results.everything if is_exit_status(case, one))),
        suites_left_out=tuple(sorted(case.results.suites_left_out)),
        findings=findings.kept(),
        left_out=findings.left_out(),
        left_out_briefs=findings.briefs(),
        priorities=case.setup.policy.priorities,
        scenarios=tuple(_scenarios(case)),
        obligations=tuple(retained.obligations),
        rules=tuple(_rules(case)),
        executions=tuple(retained.executions),
        manual_results=tuple(manual_records(case)),
        requirements=tuple(_requirements(case)),
        risks=tuple(_risks(case)),
        changes=tuple(case.changes),
        defects=tuple(
            DefectRecord(d.id, d.severity, d.status, d.closed, d.title, d.scenarios, at)
            for d, at in case.setup.defects
        ),
        waivers=case.waivers.records(),
        basis=request.basis,
        **{key: checked.figures for key, checked in case.checked.items()},
    )
    return redacted(decision, case.canaries)


def _findings(case: Case) -> Findings:
    findings = Findings()

    def raised(found: Iterable[Finding]) -> Iterator[Finding]:
        """The warnings that the gate lists under `block` become blockers."""
        for finding in found:
            is_raised = finding.effect == "warn" and finding.code in case.gate.block
            yield replace(finding, effect="block") if is_raised else finding

    rules = (*RULES, *RULES_SINCE_2) if case.request.rules >= 2 else RULES
    for rule in rules:
        findings.add(map(case.waivers.apply, raised(rule(case))))
    findings.add(raised(untrusted_runs(case, findings.kept())))
    findings.add(raised(idle_waivers(case)))
    for code, number in case.tally.notices_left_out.items():
        findings.count_only(code, number)
    return findings


def _inputs(request: Request) -> list[InputRecord]:
    read = (*request.check_inputs, *request.inputs)
    found = {one.path: InputRecord(one.path, one.format, one.sha256) for one in read}
    return [found[path] for path in sorted(found)]


def _scenarios(case: Case) -> Iterator[ScenarioRecord]:
    for key, scenario in case.catalog.scenarios.items():
        yield ScenarioRecord(
            id=scenario.id,
            priority=scenario.priority,
            title=scenario.title,
            assertion=scenario.assertion,
            owner=scenario.owner,
            source=case.catalog.place("scenario", key),
            required_by=tuple(case.required.get(key, ())),
            proven=case.verified((key,)),
            tests=tuple(glob for glob, _ in scenario.tests),
            steps=scenario.steps,
            related=scenario.related,
        )


def _rules(case: Case) -> Iterator[RuleRecord]:
    for index, rule in enumerate(case.setup.policy.rules or ()):
        yield RuleRecord(case.setup.places("rules", index)[0], rule.as_text())


def _requirements(case: Case) -> Iterator[RequirementRecord]:
    place = case.catalog.place
    for requirement in case.catalog.requirements:
        criteria = tuple(
            CriterionRecord(c.id, c.text, place("criterion", c.id), c.scenarios, case.verified(c.scenarios))
            for c in requirement.criteria
        )
        verified = bool(criteria) and all(criterion.verified for criterion in criteria)
        at = place("requirement", requirement.id)
        yield RequirementRecord(requirement.id, requirement.title, at, criteria, verified)


def _risks(case: Case) -> Iterator[RiskRecord]:
    for risk in case.catalog.risks:
        at = case.catalog.place("risk", risk.id)
        yield RiskRecord(risk.id, risk.level, risk.title, at, risk.scenarios, case.verified(risk.scenarios))
