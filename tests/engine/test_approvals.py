"""What a gate asks of a waiver, and which defects one may cover. The day is 2026-12-01."""

import pytest
from engine.memory import judge
from harness import codes

from qagate.render import html, markdown, sarif

RULES = {"waiver_rules": {"approver": True, "max_days": 30}}
ROWS = [{"test": "good", "status": "passed"}, {"test": "bad", "status": "failed"}]


def waiver(code, subject, **fields):
    return {
        "code": code,
        "subject": subject,
        "reason": "r",
        "owner": "Pay Team",
        "expires": "2026-12-31",
    } | fields


@pytest.mark.parametrize("code", ["test-failed", "quarantine"])
@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        pytest.param({"approver": "lead"}, None, id="approved, and on the last day"),
        pytest.param({}, "it has no approver", id="not approved"),
        pytest.param({"approver": "pay  team"}, "its own owner approved it", id="by its owner"),
        pytest.param({"approver": "lead", "expires": "2027-01-01"}, "it expires in 31 days", id="too long"),
    ],
)
def test_a_waiver_is_held_to_the_gates_rules(code, fields, refusal):
    waivers = [waiver(code, "bad", **fields)]
    decision = judge(ROWS, gate=RULES, waivers=waivers)
    refusals = [one.message for one in decision.findings if one.code == "waiver-refused"]
    assert [refusal in message for message in refusals] == ([True] if refusal else [])
    assert decision.passed == (refusal is None)
    assert judge(ROWS, waivers=waivers).passed


@pytest.mark.parametrize("report", [html, markdown, sarif])
def test_a_report_says_who_approved(report):
    decision = judge(ROWS, waivers=[waiver("test-failed", "bad", approver="lead")])
    assert "Pay Team, approved by lead" in report.render(decision)


@pytest.mark.parametrize(
    ("severity", "status", "fields", "blockers"),
    [
        pytest.param("major", "passed", {"follow_up": "T-1"}, set(), id="followed up"),
        pytest.param("major", "passed", {}, {"defect-open"}, id="no follow-up"),
        pytest.param("严重", "passed", {"follow_up": "T-1"}, {"defect-open"}, id="critical"),
        pytest.param("major", "failed", {"follow_up": "T-1"}, {"obligation-failed"}, id="its scenario fails"),
    ],
)
def test_a_defect_of_a_scenario_that_nobody_may_waive(severity, status, fields, blockers):
    defects = [{"id": "B-1", "severity": severity, "status": "open", "scenarios": "A-1"}]
    rows, waivers = [ROWS[0], {"scenario": "A-1", "status": status}], [waiver("defect-open", "B-1", **fields)]
    configuration = {"scenarios": {"A-1": {}}, "defects": defects, "waivers": waivers}
    assert codes(judge(rows, **configuration)) == blockers
    assert "defect-open" in codes(judge(rows, rules=1, **configuration))
