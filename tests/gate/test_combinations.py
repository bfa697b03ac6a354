"""Features of the gate that bear on one another."""

from datetime import UTC, datetime

import pytest
from gate.rows import OLD, bad, configure, found, job, judge, ok, skip, waiver
from harness import codes, states

from qagate import api

TIME = "2030-06-01T00:00:00Z"
NOT_APPLICABLE = {"status": "not_applicable", "reason": "no such host"}


@pytest.mark.parametrize(
    ("rows", "blocker"),
    [
        pytest.param([ok("t", **NOT_APPLICABLE)], "obligation-not-applicable", id="never applies"),
        pytest.param(
            [bad("t", commit=OLD), ok("t", status="flaky")], "obligation-flaky", id="flaky after a fix"
        ),
        pytest.param(
            [bad("t", commit=OLD), ok("t"), skip("u")], "obligation-skipped", id="a skip beside a fix"
        ),
    ],
)
@pytest.mark.parametrize("day", [2, 20])
def test_age_and_a_waiver_for_it_lift_no_block(folder, rows, blocker, day):
    gate = {"max_age": "7d", "flaky": "block", "waivable": "P0"}
    configure(folder, {"A": {}}, gate, waivers=[waiver("obligation-stale", "A")])
    now = datetime(2030, 6, day, tzinfo=UTC)
    rows = [ok("base", time=now.isoformat()), *(row | {"scenario": "A", "time": TIME} for row in rows)]
    assert codes(judge(folder, rows, now=now)) == {blocker}


@pytest.mark.parametrize("canary", ["BLOCK", "block", "failed", "a1a1", "203", "policy", "tokens", "e"])
def test_a_canary_leaves_the_decision_s_own_words_alone(folder, canary):
    configure(folder, {"A": {}}, {"logs": [{"name": "x", "files": "x.log", "canaries": canary}]})
    rows = [bad("t", scenario="A", time=TIME, message=f"<{canary}>", env={canary: canary})]
    decision = judge(folder.put({"x.log": "ok\n"}), rows, now=datetime(2030, 6, 2, tzinfo=UTC))
    assert api.load_decision(folder.put({"d.json": decision.to_json()}).path / "d.json") == decision
    assert (decision.verdict, states(decision)) == ("BLOCK", {"A": "failed"})
    assert "obligation-failed" in codes(decision)
    assert "1 day ago" in api.explain(decision, "A")
    assert canary not in decision.obligations[0].evidence[0].message.replace("[redacted]", "")
    assert canary not in {*decision.executions[0].env, *decision.executions[0].env.values()}


def test_cells_with_different_keys_each_take_their_own_tests(folder):
    configure(folder, {"A": {"matrix": [{"os": "mac"}, {"os": "mac", "py": "3"}, {"py": "2"}]}})
    rows = [ok("t", scenario="A", env={"os": "mac", "py": "3"}), skip("u", scenario="A", env={"os": "mac"})]
    expected = {"A[os=mac]": "skipped", "A[os=mac,py=3]": "passed", "A[py=2]": "missing"}
    assert states(judge(folder, rows)) == expected


def test_two_matrices_together_are_held_to_the_limit(folder):
    many = list(range(101))
    configure(folder, {"A": {"matrix": {"os": many}}}, {"matrix": {"py": many}})
    with pytest.raises(api.InputError, match="more cells than the limit"):
        judge(folder, [])
    configure(folder, {"A": {"matrix": {"py": many}}}, {"matrix": {"py": many}})
    assert len(judge(folder, []).obligations) == len(many)


@pytest.mark.parametrize("order", [1, -1])
def test_a_circle_of_retries_is_healed_from_outside_in_any_order(folder, order):
    configure(folder, gate={"reruns": "allow"})
    runs = [job("a", bad("t"), ok("t"), retries="b"), job("b", retries="a"), job("c", ok("t"), retries="b")]
    assert found(judge(folder, [row for run in runs[::order] for row in run])) == ["warn test-flaky"]


@pytest.mark.parametrize(
    ("rows", "code", "advice", "is_given"),
    [
        pytest.param(
            job("r", ok("t")), "obligation-missing", "no test is linked", True, id="the suite has run"
        ),
        pytest.param([ok("t")], "obligation-missing", "no test is linked", False, id="the suite has not run"),
        pytest.param([bad("t"), ok("t")], "test-failed", "reruns: allow", True, id="a test passed later"),
        pytest.param([bad("A"), ok("A")], "obligation-failed", "reruns: allow", True, id="so did a scenario"),
        pytest.param([bad("t"), ok("u")], "test-failed", "reruns: allow", False, id="it only failed"),
        pytest.param(job("r", end={"exit_code": 1}), "run-failed", "tolerate_exit", True, id="an exit code"),
        pytest.param(
            job("r", end={"exit_code": 130, "error": "interrupted"}),
            "run-failed",
            "tolerate_exit",
            False,
            id="Ctrl-C",
        ),
        pytest.param(job("r", end=None, suite="x"), "run-incomplete", "qagate void r", True, id="no command"),
    ],
)
def test_the_advice_fits_what_happened(folder, rows, code, advice, is_given):
    configure(folder, {"A": {}}, suites={"unit": {"command": "pytest"}})
    [fix] = [finding.fix for finding in judge(folder, rows).findings if finding.code == code]
    assert (advice in fix) == is_given
