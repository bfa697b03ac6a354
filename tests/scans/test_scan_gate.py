"""Which scans a check judges, and what follows. All in memory."""

import shlex

import pytest
from engine.memory import NOW, FakeWorld, blob, judge, run
from gate.rows import OLD
from harness import codes, states

HIGH = ["R1", "high", "app/cart.py", 3, "bad", "d1"]
MEDIUM = ["R2", "medium", "app/cart.py", 4, "poor", "d2"]
LONG_AGO = "2026-01-01T00:00:00Z"
PASSED = {"test": "a", "status": "passed"}


def scanned(name, *findings, exit_code=0, scan=None, tests=(), **fields):
    fields = {"suite": "lint", "command": "lint"} | fields
    start, *results, end = run(name, *tests, **fields)
    row = {"type": "scan", "run": name, "tool": "ruff", "findings": findings} | (scan or {})
    return [start, *results, row, end | {"exit_code": exit_code, "records": len(results) + 1}]


def void(name):
    return [{"type": "void", "run": name, "reason": "wrong rules", "by": "tester", "time": NOW}]


def decide(rows, check=None, gate=None, suite=None, **keys):
    checks = {} if check is False else {"scans": [{"name": "lint"} | (check or {})]}
    suites = {"lint": {"command": "lint", "report": "lint.sarif"} | (suite or {}), "unit": {}, "audit": {}}
    world = FakeWorld({OLD: {"app/cart.py": "0"}})
    return judge(rows, world, gate=checks | (gate or {}), suites=suites, **keys)


UNIT = run("u", PASSED)
NEEDED = {"gate": {"suites": ["lint"]}}
SCRATCH = {"untracked": {"try.py": blob("1")}, "time": "2026-12-01T11:00:00Z"}
IN_SCRATCH = ["R1", "high", "try.py", 1, "bad", "d1"]
AUDIT = {"suite": "audit", "scan": {"tool": "bandit"}}


def behind_a_shell(script):
    line = shlex.join(["sh", "-c", script])
    return scanned("a", MEDIUM, exit_code=1, command=line), {"suite": {"command": line}}


BLOCKERS = {
    "a clean scan is all the evidence needed": (scanned("a"), NEEDED, set()),
    "a severe finding": (scanned("a", HIGH, exit_code=1), NEEDED, {"scan-finding"}),
    "a lesser one": (scanned("a", MEDIUM, exit_code=1), {}, set()),
    "a lesser one under `block: medium`": (
        scanned("a", MEDIUM),
        {"check": {"block": "Medium"}},
        {"scan-finding"},
    ),
    "a suppressed one": (scanned("a", scan={"suppressed": [HIGH]}), {}, set()),
    "no scan": (UNIT, {}, {"scan-missing"}),
    "another tool's": (UNIT + scanned("a", HIGH), {"check": {"tool": "sem*"}}, {"scan-missing"}),
    "a tool in another case": (scanned("a"), {"check": {"tool": "R?FF"}}, set()),
    "a stale scan": (UNIT + scanned("a", HIGH, commit=OLD), {}, {"scan-missing"}),
    "a stale finding that is mended": (scanned("a", HIGH, commit=OLD, exit_code=1) + scanned("b"), {}, set()),
    "a stale finding of a suite that has not scanned again": (
        scanned("a", HIGH, commit=OLD, **AUDIT) + scanned("b"),
        {},
        {"scan-missing"},
    ),
    "once it has": (
        scanned("a", HIGH, commit=OLD, **AUDIT) + scanned("b") + scanned("c", **AUDIT),
        {},
        set(),
    ),
    "once it has, with another tool": (
        scanned("a", HIGH, commit=OLD, **AUDIT) + scanned("b", suite="audit"),
        {},
        set(),
    ),
    "a lesser finding of such a suite": (scanned("a", MEDIUM, commit=OLD, **AUDIT) + scanned("b"), {}, set()),
    "a stale finding of a suite that is gone": (
        scanned("a", HIGH, commit=OLD, suite="former") + scanned("b"),
        {},
        set(),
    ),
    "a failed scan": (UNIT + scanned("a", scan={"failed": True}), {}, {"scan-missing"}),
    "an old scan": (UNIT + scanned("a", time=LONG_AGO), {"gate": {"max_age": "1d"}}, {"scan-missing"}),
    "age lifts no finding": (
        scanned("a", HIGH, time=LONG_AGO) + scanned("b"),
        {"gate": {"max_age": "1d"}},
        {"scan-finding"},
    ),
    "an imported scan, where runs must be observed": (
        UNIT + scanned("a", provenance="declared"),
        {"gate": {"provenance": "observed"}},
        {"provenance-missing"},
    ),
    "a clean retry": (
        scanned("a", HIGH) + scanned("b", retries="a"),
        {"gate": {"reruns": "allow"}},
        {"scan-finding"},
    ),
    "a clean scan after a void": (scanned("a", HIGH, exit_code=1) + void("a") + scanned("b"), {}, set()),
    "a void alone": (UNIT + scanned("a") + void("a"), {}, {"scan-missing"}),
    "a finding in an untracked file": (scanned("a", IN_SCRATCH, **SCRATCH), {}, {"scan-finding"}),
    "that file deleted": (scanned("a", IN_SCRATCH, exit_code=1, **SCRATCH) + scanned("b"), {}, set()),
    "that file mended": (
        scanned("a", IN_SCRATCH, **SCRATCH) + scanned("b", untracked={"try.py": blob("2")}),
        {},
        set(),
    ),
    "that file as it was": (
        scanned("a", IN_SCRATCH, **SCRATCH) + scanned("b", untracked=SCRATCH["untracked"]),
        {},
        {"scan-finding"},
    ),
    "exit 1 with no finding": (scanned("a", exit_code=1), {}, {"run-failed"}),
    "exit 1 with only a suppressed one": (
        scanned("a", exit_code=1, scan={"suppressed": [HIGH]}),
        {},
        {"run-failed"},
    ),
    "exit 1 of a scanner behind a shell": (*behind_a_shell("cd web && ruff -f sarif > lint.sarif"), set()),
    "exit 1 with a command that never ran": (*behind_a_shell("ruff -o lint.sarif && mypy"), {"run-failed"}),
    "exit 1 of a later command": (*behind_a_shell("ruff -o lint.sarif; ruff format"), {"run-failed"}),
    "exit 1 of a command on a later line": (*behind_a_shell("ruff -o lint.sarif\nmypy\n"), {"run-failed"}),
    "exit 1 of a continued line": (*behind_a_shell("ruff -o lint.sarif \\\n --select 'A;B';\n"), set()),
    "exit 2": (scanned("a", MEDIUM, exit_code=2), {}, {"run-failed"}),
    "exit 2, tolerated": (scanned("a", MEDIUM, exit_code=2), {"suite": {"tolerate_exit": 2}}, set()),
    "exit 2, tolerated, with no finding": (
        scanned("a", exit_code=2),
        {"suite": {"tolerate_exit": 2}},
        {"run-failed"},
    ),
    "exit 1 with no check": (UNIT + scanned("a", MEDIUM, exit_code=1), {"check": False}, {"run-failed"}),
    "with no check, a scan is its suite's run": (UNIT + scanned("a", HIGH), NEEDED | {"check": False}, set()),
    "but not one that lay in a folder": (
        UNIT + scanned("a", scan={"in_folder": True}),
        NEEDED | {"check": False},
        {"suite-missing"},
    ),
    "and it is no result": (scanned("a"), {"check": False}, {"no-results"}),
    "a scan meets any min_tests": (scanned("a"), NEEDED | {"suite": {"min_tests": 5}}, set()),
    "but not beside too few tests": (
        scanned("a", tests=[PASSED]),
        NEEDED | {"suite": {"min_tests": 5}},
        {"suite-missing"},
    ),
    "nor in another cell": (
        scanned("a", env={"os": "linux"}),
        NEEDED | {"suite": {"matrix": {"os": ["linux", "macos"]}}},
        {"suite-missing"},
    ),
    "a suite that the gate leaves out": (
        UNIT + scanned("a", HIGH),
        {"gate": {"suites": ["unit"], "other_suites": "ignore"}},
        {"scan-missing"},
    ),
}


@pytest.mark.parametrize(("rows", "settings", "expected"), BLOCKERS.values(), ids=BLOCKERS)
def test_blockers(rows, settings, expected):
    assert codes(decide(rows, **settings)) == expected


COUNTS = {
    "two runs": (scanned("a", HIGH) + scanned("b", HIGH), 1),
    "twice on one line": (scanned("a", HIGH, HIGH) + scanned("b", HIGH), 2),
    "two tools": (scanned("a", HIGH) + scanned("b", HIGH, scan={"tool": "other"}), 2),
    "two shards": (
        scanned("a", HIGH, shard="1/2") + scanned("b", [*HIGH[:2], "b.py", *HIGH[3:]], shard="2/2"),
        2,
    ),
}


@pytest.mark.parametrize(("rows", "count"), COUNTS.values(), ids=COUNTS)
def test_a_finding_counts_once(rows, count):
    decision = decide(rows)
    assert decision.scans["lint"]["findings"]["high"] == decision.count("block") == count
    assert (decision.counts.passed, decision.counts.failed) == (0, 0)


def test_the_most_severe_comes_first_and_a_way_out_names_the_run_to_void():
    critical = ["R9", "critical", "z.py", 0, "worst", "d9"]
    first, second = decide(scanned("a", HIGH, critical) + scanned("b", critical)).having("block")
    assert (first.subject, second.subject) == ("R9:z.py", "R1:app/cart.py")
    assert "qagate void a" in second.fix
    assert "void" not in first.fix


def test_a_missing_scan_names_the_suite_to_run_and_the_tools_on_record():
    (finding,) = decide(UNIT + scanned("a"), {"tool": "semgrep"}).having("block")
    assert finding.suites == ("lint",)
    assert finding.message.endswith("the tools on record are ruff")


def test_a_check_is_a_test_of_its_scenario():
    linked = {"check": {"scenario": "SEC-1", "level": "L1"}, "scenarios": {"SEC-1": {"levels": ["L1"]}}}
    assert states(decide(scanned("a"), **linked)) == {"SEC-1@L1": "passed"}
    assert states(decide(scanned("a", HIGH), **linked)) == {"SEC-1@L1": "failed"}


TRIAL = {"type": "trial", "eval": "sums", "arm": "new", "task": "t", "status": "failed"}
UNJUDGED = {
    "a scan with findings": (scanned("a", MEDIUM), {}, True),
    "a clean one": (scanned("a"), {}, False),
    "a stale one": (scanned("a", HIGH, commit=OLD), {}, False),
    "an evaluation": ([TRIAL], {}, True),
    "a stale evaluation": ([TRIAL | {"commit": OLD}], {}, False),
    "an evaluation under the first rules": ([TRIAL], {"rules": 1}, False),
}


@pytest.mark.parametrize(("rows", "settings", "warns"), UNJUDGED.values(), ids=UNJUDGED)
def test_evidence_that_no_check_judges_warns(rows, settings, warns):
    decision = decide(UNIT + rows, False, **settings)
    assert decision.passed
    assert ("input-unjudged" in codes(decision, "warn")) == warns


def test_a_tool_that_no_check_is_for_is_shown_beside_the_checks():
    decision = decide(scanned("a") + scanned("b", HIGH, scan={"tool": "other"}), {"tool": "ruff"})
    assert decision.passed
    assert codes(decision, "warn") == {"input-unjudged"}
    assert {name: one["findings"]["high"] for name, one in decision.scans.items()} == {"lint": 0, "other": 1}
