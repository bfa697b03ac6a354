"""Each of the engine's rules, on a case in memory: where it speaks, and where it stays quiet."""

import pytest
from engine.memory import FakeWorld, blob, judge, judge_lines, lines_of, run, setup_of
from gate.rows import NEW, OLD, bad, found, job, ok, skip, waiver

from qagate.engine.world import EntryChanges

CART_CHANGED = FakeWorld({OLD: {"app/cart.py": "0"}})
PAY = {"PAY-1": {}}
DIGEST = "c" * 64
SHOT = [{"path": "shot.png", "sha256": DIGEST}]


def case(name, rows, findings, **setting):
    return pytest.param(rows, setting, findings, id=name)


@pytest.mark.parametrize(
    ("rows", "setting", "findings"),
    [
        case("a pass", [ok("a")], []),
        case("only a skip", [skip("a")], ["block no-results"]),
        case("a failure beside a pass", [ok("a"), bad("b")], ["block test-failed"]),
        case("a pass does not undo a failure", [ok("b"), bad("a"), ok("a")], ["block test-failed"]),
        case("a flaky test", [ok("a", status="flaky")], ["warn test-flaky"]),
        case(
            "flaky where that blocks",
            [ok("a", status="flaky")],
            ["block test-flaky"],
            gate={"flaky": "block"},
        ),
        case("a bad line", [ok("a"), {"status": "great"}], ["block evidence-invalid"]),
        case("no commit", [ok("a"), ok("b", commit=None)], ["block provenance-missing"]),
        case(
            "no commit where that is optional",
            [ok("a", commit=None)],
            ["warn provenance-missing"],
            gate={"provenance": "optional"},
        ),
        case(
            "a stale pass",
            [ok("a", commit=OLD)],
            ["block evidence-stale", "block no-results"],
            world=CART_CHANGED,
        ),
        case(
            "the change is ignored",
            [ok("a", commit=OLD)],
            [],
            world=CART_CHANGED,
            freshness={"ignore": "app/cart.py"},
        ),
        case(
            "a stale failure", [ok("a"), bad("b", commit=OLD)], ["block evidence-stale"], world=CART_CHANGED
        ),
        case("a stale failure, run again", [ok("b"), bad("b", commit=OLD)], [], world=CART_CHANGED),
        case("an unknown commit", [ok("a"), bad("b", commit=OLD)], ["block evidence-stale"]),
        case(
            "a pass past max_age",
            [ok("a", time="2026-11-01")],
            ["block evidence-stale", "block no-results"],
            gate={"max_age": "7d"},
        ),
        case(
            "a waived change",
            [ok("a", commit=OLD)],
            ["waived source-changed"],
            world=CART_CHANGED,
            waivers=[waiver("source-changed", f"{OLD}..{NEW}")],
        ),
        case("a whole run", job("r", ok("a")), []),
        case("a run with no end", job("r", ok("a"), end=None), ["block run-incomplete"]),
        case("a run that lost a record", job("r", ok("a"), end={"records": 2}), ["block run-incomplete"]),
        case(
            "an exit code that nothing explains",
            job("r", ok("a"), end={"exit_code": 3}),
            ["block run-failed"],
        ),
        case(
            "a retry, where reruns are allowed",
            [*job("r", bad("a"), end={"exit_code": 1}), *job("s", ok("a"), retries="r")],
            ["warn run-failed", "warn test-flaky"],
            gate={"reruns": "allow"},
        ),
        case("one shard of two", job("r", ok("a"), shard="1/2"), ["block run-incomplete"]),
        case("both shards", [*job("r", ok("a"), shard="1/2"), *job("s", ok("b"), shard="2/2")], []),
        case(
            "a file that was never added",
            job("r", ok("a"), untracked={"app/new.py": blob("1")}),
            ["warn source-untracked"],
        ),
        case(
            "too few tests in a suite",
            job("r", ok("a")),
            ["block suite-missing"],
            gate={"suites": "unit"},
            suites={"unit": {"min_tests": 2}},
        ),
        case("a proven scenario", [ok("test_pay_1")], [], scenarios=PAY),
        case("a scenario with no test", [ok("a")], ["block obligation-missing"], scenarios=PAY),
        case(
            "a scenario's failure", [ok("a"), bad("test_pay_1")], ["block obligation-failed"], scenarios=PAY
        ),
        case("a scenario's skip", [ok("a"), skip("test_pay_1")], ["block obligation-skipped"], scenarios=PAY),
        case(
            "a pass at another level",
            [ok("test_pay_1", level="L1")],
            ["block obligation-missing"],
            scenarios={"PAY-1": {"levels": "L2"}},
        ),
        case(
            "a pass that lacks a fact",
            [ok("test_pay_1")],
            ["block obligation-unverified"],
            scenarios={"PAY-1": {"expect": {"calls": "1"}}},
        ),
        case(
            "a scenario whose entry changed",
            [ok("a"), ok("test_pay_1", commit=OLD)],
            ["block obligation-stale"],
            scenarios=PAY,
            world=FakeWorld({OLD: {"catalog.yaml": "0"}}, entries=EntryChanges((("pay-1", ()),))),
        ),
        case(
            "a change that it does not cover",
            [ok("test_pay_1", commit=OLD), ok("test_pay_2")],
            [],
            world=CART_CHANGED,
            freshness={"scope": "covers"},
            scenarios={"PAY-1": {"covers": "app/login.py"}, "PAY-2": {"covers": "app/cart.py"}},
        ),
        case(
            "a pattern that matches nothing",
            [ok("test_pay_1")],
            ["warn pattern-unmatched"],
            scenarios={"PAY-1": {"covers": "ap/*"}},
        ),
        case(
            "a mistyped scenario",
            [ok("test_pay_1"), ok(scenario="PAY-7")],
            ["warn scenario-unknown"],
            scenarios=PAY,
        ),
        case("an artifact that is gone", [ok("a", artifacts=SHOT)], ["block artifact-invalid"]),
        case(
            "an artifact that is there",
            [ok("a", artifacts=SHOT)],
            [],
            world=FakeWorld(artifacts={"shot.png": DIGEST}),
        ),
        case(
            "an open defect",
            [ok("a")],
            ["block defect-open"],
            defects=[{"id": "D-1", "severity": "major", "status": "open"}],
        ),
        case(
            "a waived failure",
            [ok("a"), bad("b")],
            ["waived test-failed"],
            waivers=[waiver("test-failed", "b")],
        ),
        case(
            "an expired waiver",
            [ok("a"), bad("b")],
            ["block test-failed", "warn waiver-expired"],
            waivers=[waiver("test-failed", "b", expires="2026-01-01")],
        ),
        case(
            "a waiver of what cannot be waived",
            [skip("a")],
            ["block no-results", "warn waiver-refused"],
            waivers=[waiver("no-results", "results")],
        ),
        case(
            "a waiver that matches nothing",
            [ok("a")],
            ["warn waiver-unused"],
            waivers=[waiver("test-failed", "b")],
        ),
    ],
)
def test_findings(rows, setting, findings):
    assert found(judge(rows, **setting)) == findings


def test_a_canary_of_one_gate_is_hidden_by_every_gate():
    gates = {"release": {}, "audit": {"logs": [{"name": "l", "files": "a.log", "canaries": "tulip"}]}}
    decision = judge([bad("a", message="the password tulip was refused")], gates=gates)
    assert b"the password [redacted] was refused" in decision.to_json()


def test_a_defect_that_is_named_late_in_a_long_ledger_is_checked():
    rows = [*(ok(f"t{number}") for number in range(1500)), ok("last", defects="BUG-9")]
    known = [{"id": "BUG-1", "severity": "minor", "status": "closed"}]
    assert found(judge(rows, defects=known)) == ["warn defect-unknown"]
    assert found(judge(rows, defects=known, rules=1)) == []


@pytest.mark.parametrize("rules", [1, 2])
def test_a_ledgers_own_field_under_a_later_name_leaves_its_row_valid(rules):
    rows = run("r", ok("a", tree="oak", former_id=7), folder=["x"], end={"cached": True, "loaded": 3})
    assert found(judge(rows, rules=rules)) == []


@pytest.mark.parametrize(("patch", "expected"), [("aa", []), ("", ["block obligation-unverified"])])
def test_to_a_rule_an_empty_fact_is_none(patch, expected):
    rows = [ok("a", scenario="A-1", facts={"patch": patch})]
    decision = judge_lines(
        lines_of(rows), setup_of({"A-1": {}}, rules=[{"where": {"id": "A-1"}, "same": "patch"}]), FakeWorld()
    )
    assert found(decision) == expected
