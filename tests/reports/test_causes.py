"""One cause is one blocker, and two causes are two."""

import pytest
from engine.memory import FakeWorld, judge, judge_lines, lines_of, run, setup_of
from gate.rows import OLD, bad, ok

from qagate.engine.request import Base
from qagate.render import text
from qagate.views.causes import cause_count, causes

SUITES = {"suites": {"unit": {"command": "pytest"}, "lint": {"command": "ruff check"}}}
UNIT, BOTH = {"gate": {"suites": ["unit"]}} | SUITES, {"gate": {"suites": ["unit", "lint"]}} | SUITES
LINT = {"suite": "lint", "command": "ruff check"}


def bumped(rows, **configuration):
    return judge(rows, FakeWorld({OLD: {"pyproject.toml": "0"}}), **configuration)


@pytest.mark.parametrize(
    ("rows", "configuration", "expected"),
    [
        pytest.param(
            run("r", ok("a"), commit=OLD),
            UNIT,
            [("evidence-stale", ["qagate run unit"])],
            id="a change since the tests ran",
        ),
        pytest.param(
            [*run("r", ok("a"), commit=OLD), *run("l", ok("b"), commit=OLD, **LINT)],
            BOTH,
            [("evidence-stale", ["qagate run unit", "qagate run lint"])],
            id="one change leaves two suites to run",
        ),
        pytest.param(
            run("r", ok("a"), commit=OLD),
            BOTH,
            [("evidence-stale", ["qagate run unit"]), ("suite-missing", ["qagate run lint"])],
            id="a suite that never ran is another cause",
        ),
        pytest.param(
            run("r", ok("a", scenario="A-1"), ok("b", scenario="A-2"), commit=OLD),
            UNIT | {"scenarios": {"A-1": {}, "A-2": {}}},
            [("obligation-stale", ["qagate run unit"])],
            id="a change under a catalog",
        ),
        pytest.param(
            [*run("r", bad("a"), commit=OLD), *run("s", ok("b"), end=None)],
            UNIT,
            [("run-incomplete", ["qagate run unit"])],
            id="a run that died says more than the stale one before it",
        ),
        pytest.param(
            [*run("r", bad("a"), commit=OLD), *run("s", bad("tests/test_cart.py"), end=None)],
            UNIT,
            [("test-failed", ["fix the fault or the test, and then `qagate run unit`"])],
            id="a file that does not load stops the run",
        ),
    ],
)
def test_each_cause_has_its_commands(rows, configuration, expected):
    decision = bumped(rows, **configuration)
    found = causes(decision, "block")
    assert [(cause.lead.code, cause.fixes) for cause in found] == expected
    assert sum(len(cause.findings) for cause in found) == decision.count("block") > len(found)


def test_two_failures_are_two_causes_whatever_they_say():
    decision = judge(run("r", bad("a", message="no"), bad("b", message="no"), end={"exit_code": 1}))
    assert [cause.lead.subject for cause in causes(decision, "block")] == ["a", "b"]


def test_a_flood_with_one_cause_is_one_blocker():
    names = [f"A-{number}" for number in range(1010)]
    rows = run("r", *(ok(f"t{name}", scenario=name) for name in names), commit=OLD)
    decision = bumped(rows, scenarios={name: {} for name in names}, **UNIT)
    assert (bool(decision.left_out), cause_count(decision, "block")) == (True, 1)


def test_a_version_bump_names_the_file_and_the_command():
    shown = text.render(bumped(run("r", ok("a"), commit=OLD), **UNIT))
    assert "· 1 blocker\n" in shown
    assert "pyproject.toml has changed since the tests ran" in shown
    assert "  next         qagate run unit\n" in shown


def test_what_blocks_is_not_shown_as_proven():
    rows = [ok("a", scenario="A-1", status="flaky"), ok("b", scenario="A-2")]
    shown = text.render(judge(rows, scenarios={"A-1": {}, "A-2": {}}, gate={"flaky": "block"}))
    assert "1 of 2 required scenarios proven" in shown
    assert "1/2 ✗" in shown


class NoHistory(FakeWorld):
    def ancestors(self, commit, most):
        return ()


def test_suites_with_no_base_run_are_one_warning_whose_advice_runs_each():
    rows = lines_of([*run("r", ok("a")), *run("l", ok("b"), **LINT)])
    decision = judge_lines(rows, setup_of(**BOTH), NoHistory({OLD: {}}), base=Base("main", OLD))
    (cause,) = causes(decision, "warn")
    (fix,) = cause.fixes
    assert {(one.code, one.subject) for one in cause.findings} == {
        ("base-missing", "unit"),
        ("base-missing", "lint"),
    }
    assert "qagate run unit --policy-from" in fix
    assert "qagate run lint --policy-from" in fix


@pytest.mark.parametrize(
    ("fresh", "is_told"),
    [
        pytest.param(run("l", ok("c"), **LINT), True, id="it alone makes this a blocker"),
        pytest.param([], False, id="with nothing fresh this blocks anyway"),
    ],
)
def test_an_old_failure_is_named_where_it_is_why_stale_results_block(fresh, is_told):
    failed = run("r", bad("cart::total"), commit=OLD, time="2026-12-01T09:00:00Z", end={"exit_code": 1})
    mended = run("s", ok("cart::total"), commit=OLD, time="2026-12-01T10:00:00Z")
    (stale,) = (
        one
        for one in bumped(failed + mended + fresh, **SUITES).having("block")
        if one.code == "evidence-stale"
    )
    assert stale.message.startswith("pyproject.toml")
    assert ("cart::total failed" in stale.message) == is_told


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        pytest.param([], [["measure-exceeded", "obligation-failed"]], id="the check alone fails it"),
        pytest.param(
            [bad("a", scenario="A-2")],
            [["obligation-failed"], ["measure-exceeded", "obligation-failed"]],
            id="a test fails another",
        ),
    ],
)
@pytest.mark.parametrize("unit", ["kB", "k" * 190], ids=["short", "too long to quote whole"])
def test_a_check_and_the_scenario_that_it_fails_are_one_cause(tests, expected, unit):
    rows = [{"type": "measure", "name": "size", "value": 3, "unit": unit}] * 10 + (
        tests or [ok("a", scenario="A-2")]
    )
    gate = {"measures": [{"name": "size", "stat": "max", "max": 2, "scenario": "A-1"}]}
    decision = judge(rows, scenarios={"A-1": {}, "A-2": {}}, gate=gate)
    assert [[one.code for one in cause.findings] for cause in causes(decision, "block")] == expected
