"""Each way out of a slip, and beside it an attempt to get a real failure through the same way."""

import pytest
from engine.memory import NOW, FakeWorld, blob, judge, run
from gate.rows import OLD, bad, found, ok, skip

UNIT = {"suites": {"unit": {"command": "pytest"}, "e2e": {"command": "make e2e"}}}
ALLOW = {"gate": {"reruns": "allow"}}
RED, FAILED = {"exit_code": 1}, "block test-failed"
NOTHING = {"exit_code": 4, "tested_nothing": True}
UNLOADED = {"exit_code": 2, "error": "pytest says that it was interrupted"}
SCRATCH = {"untracked": {"tests/test_tmp.py": blob("1")}}
GREEN = run("green", ok("t::a"), ok("t::b"))
VOID = [{"type": "void", "run": "r", "reason": "a broken venv", "by": "tester", "time": NOW}]
FLAKY, VOIDED = ["warn run-failed", "warn test-flaky"], "warn run-voided"


def case(name, *runs, gives=(), **setting):
    return pytest.param([row for one in runs for row in one], UNIT | setting, list(gives), id=name)


def retry(*results, **fields):
    return run("s", *results, **{"retries": "r", "command": "pytest --lf"} | fields)


SLIPS = [
    case("a usage error", run("r", command="pytest --oops", end=NOTHING), GREEN, gives=["warn run-failed"]),
    case("a mistyped command", run("r", suite="pytset", end=NOTHING), GREEN, gives=["warn run-failed"]),
    case("but another suite's", run("r", suite="e2e", end=NOTHING), GREEN, gives=["block run-failed"]),
    case(
        "but with only a partial run",
        run("r", end=NOTHING),
        run("s", ok("t::a"), command="pytest -k a"),
        gives=["block run-failed"],
    ),
    case("but it holds a failure", run("r", bad("t::c"), end=NOTHING), GREEN, gives=[FAILED]),
]
RETRIES = [
    case(
        "a file loads",
        run("r", bad("t.py"), end=UNLOADED),
        retry(ok("t::a"), command="pytest"),
        **ALLOW,
        gives=["warn run-failed", "warn run-incomplete", "warn test-flaky"],
    ),
    case(
        "but reruns block",
        run("r", bad("t.py"), end=RED),
        retry(ok("t::a"), command="pytest"),
        gives=[FAILED],
    ),
    case(
        "but only another file",
        run("r", bad("t.py"), end=RED),
        retry(ok("u::a"), command="pytest"),
        **ALLOW,
        gives=[FAILED],
    ),
    case(
        "only the failures",
        run("r", ok("t::a"), bad("t::b"), end=RED),
        retry(ok("t::b")),
        **ALLOW,
        gives=FLAKY,
    ),
    case(
        "but not all of them",
        run("r", bad("t::a"), bad("t::b"), end=RED),
        retry(ok("t::b")),
        **ALLOW,
        gives=[FAILED, "warn test-flaky"],
    ),
    case(
        "but it stopped early",
        run("r", bad("t::a"), skip("t::b"), end=RED | {"stopped_early": True}),
        retry(ok("t::a")),
        [ok("u")],
        **ALLOW,
        gives=[FAILED],
    ),
    case(
        "but it was incomplete",
        run("r", ok("t::a"), end=UNLOADED),
        retry(ok("t::b")),
        **ALLOW,
        gives=["block run-failed", "block run-incomplete"],
    ),
    case(
        "but its exit code had no failure",
        run("r", ok("t::a"), end=RED),
        retry(ok("t::a")),
        **ALLOW,
        gives=["block run-failed"],
    ),
    case(
        "but with any command at all",
        run("r", bad("e2e"), suite="e2e", command="make e2e", end=RED),
        retry(ok("e2e"), suite="e2e", command="true"),
        GREEN,
        **ALLOW,
        gives=[FAILED],
    ),
]
SCRATCH_FILES = [
    case("a scratch test", run("r", bad("tests.test_tmp::x"), **SCRATCH, end=RED), GREEN),
    case(
        "one that did not load",
        run("r", bad("tests/test_tmp.py"), **SCRATCH, command="pytest tests/test_tmp.py", end=UNLOADED),
        GREEN,
    ),
    case(
        "one that was run by name",
        run("r", bad("tests.test_tmp::x"), **SCRATCH, suite="pytest tests/test_tmp.py", end=RED),
        GREEN,
    ),
    case(
        "but the whole run came first",
        GREEN,
        run("r", bad("tests.test_tmp::x"), **SCRATCH, end=RED),
        gives=[FAILED, "warn source-untracked"],
    ),
    case(
        "but a real failure beside it",
        run("r", bad("tests.test_tmp::x"), bad("t::a"), **SCRATCH, end=RED),
        GREEN,
        gives=[FAILED],
    ),
    case(
        "but a tracked test with its name",
        run("r", bad("t::a"), untracked={"tmp/t.py": blob("1")}, end=RED),
        GREEN,
        gives=[FAILED],
    ),
    case(
        "but an exit code that it did not cause",
        run("r", ok("tests.test_tmp::x"), **SCRATCH, end=RED),
        GREEN,
        gives=["block run-failed"],
    ),
    case(
        "but a file that a command loaded, with no test of its own",
        run("r", ok("t::c"), **SCRATCH, suite="make check", end={"loaded": ["tests/test_tmp.py"]}),
        GREEN,
        options={"commit": "HEAD"},
        gives=["block source-untracked"],
    ),
    case(
        "its pass goes with it",
        run("r", ok("tests.test_tmp::test_a_1"), **SCRATCH),
        GREEN,
        scenarios={"A-1": {}},
        gives=["block obligation-missing"],
    ),
]
VOIDS = [
    case("voided, and then a pass", run("r", bad("t::a"), end=RED), VOID, GREEN, gives=[VOIDED]),
    case(
        "voided, and a whole run lacks it", run("r", bad("t.py"), end=UNLOADED), VOID, GREEN, gives=[VOIDED]
    ),
    case("a void in another ledger", VOID, run("r", bad("t::a"), end=RED), GREEN, gives=[VOIDED]),
    case("but no pass", run("r", bad("t::a"), end=RED), VOID, [ok("u")], gives=[FAILED, VOIDED]),
    case(
        "but a skip",
        run("r", bad("t::a"), end=RED),
        VOID,
        run("s", skip("t::a"), ok("t::b")),
        gives=[FAILED, VOIDED],
    ),
    case(
        "but another env",
        run("r", bad("t::a"), env={"db": "pg"}, end=RED),
        VOID,
        GREEN,
        gives=[FAILED, VOIDED],
    ),
    case(
        "but another shard lacks it",
        run("r", bad("t::c"), end=RED),
        VOID,
        run("s", ok("t::a"), shard="1/2"),
        gives=["block run-incomplete", FAILED, VOIDED],
    ),
    case(
        "but a command that runs nothing lacks it",
        run("r", bad("t::a"), end=RED),
        VOID,
        run("s", ok("unit"), command="true"),
        gives=[FAILED, VOIDED, "warn suite-command"],
    ),
    case("its passes prove nothing", run("r", ok("t::a")), VOID, gives=["block no-results", VOIDED]),
    case(
        "it replaces nothing",
        run("old", bad("t::c"), commit=OLD),
        run("r", ok("t::c")),
        VOID,
        [ok("u")],
        world=FakeWorld({OLD: {"a": "0"}}),
        gives=["block evidence-stale", VOIDED],
    ),
    case(
        "nor a person's failure",
        run("r", bad(scenario="A-1", by="tester"), ok("test_a_1")),
        VOID,
        GREEN,
        scenarios={"A-1": {"manual": True}},
        gives=["block obligation-failed", VOIDED],
    ),
]


@pytest.mark.parametrize(("rows", "setting", "findings"), [*SLIPS, *RETRIES, *SCRATCH_FILES, *VOIDS])
def test_findings(rows, setting, findings):
    assert found(judge(rows, **setting)) == findings


def test_a_blocker_names_the_run_only_once_voiding_would_clear_it():
    red = run("r", bad("t::a"), ok("t::b"), end=RED)
    fixes = [judge(rows, **UNIT).having("block")[0].fix for rows in (red, [*red, *GREEN])]
    assert ["qagate void r" in fix for fix in fixes] == [False, True]


def test_a_graded_trial_outlives_the_voiding_of_its_run():
    def trial(status):
        return {"type": "trial", "eval": "e", "arm": "a", "task": "1", "status": status}

    gate = {"evals": [{"name": "e", "arm": "a", "tasks": "tasks.txt", "min": {"pass@1": 1}, "max_errors": 0}]}
    verdicts = [
        judge(
            [*run("r", trial(first)), *VOID, *run("s", trial("passed"))], gate=gate, files={"tasks.txt": 1}
        ).verdict
        for first in ("failed", "error")
    ]
    assert verdicts == ["BLOCK", "PASS"]


@pytest.mark.parametrize(("passed_at", "state"), [("2026-11-01", "stale"), ("2026-11-03", "passed")])
def test_a_manual_failure_on_an_unknown_commit_stands_until_a_later_pass(passed_at, state):
    rows = [
        bad(scenario="A-1", by="b", time="2026-11-02", commit=OLD),
        ok(scenario="A-1", by="a", time=passed_at),
    ]
    assert judge(rows, scenarios={"A-1": {"manual": True}}).obligations[0].state == state


@pytest.mark.parametrize(("cause", "passed"), [(None, True), ("coverage is below its floor", False)])
def test_a_partial_retry_answers_no_other_cause_of_an_exit_code(cause, passed):
    first = run("r1", ok("a::x"), bad("a::y"), end={"exit_code": 1, "other_cause": cause})
    retry = run("r2", ok("a::y"), command="pytest --lf", retries="r1")
    decision = judge([*first, *retry], gate={"reruns": "allow"}, suites={"unit": {"command": "pytest"}})
    assert decision.passed == passed
