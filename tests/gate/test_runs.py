"""Runs, retries, shards and required suites."""

import pytest
from gate.rows import OLD, bad, configure, found, job, judge, ok, skip, waiver
from harness import codes, states

EXIT_1, ERROR = {"exit_code": 1}, {"error": "timed out"}
MAC = {"env": {"os": "mac"}}


@pytest.mark.parametrize(
    ("rows", "findings"),
    [
        pytest.param(job("r", ok("a")), [], id="whole"),
        pytest.param(job("r", ok("a"), end={"records": None, "exit_code": None}), [], id="a bare end"),
        pytest.param(job("r", ok("a"), end=None), ["block run-incomplete"], id="no end"),
        pytest.param(job("r", ok("a"), end=ERROR), ["block run-incomplete"], id="an error"),
        pytest.param(job("r", ok("a"), end={"records": 2}), ["block run-incomplete"], id="a line lost"),
        pytest.param(job("r", ok("a"), end={"records": 0}), ["block run-incomplete"], id="a line added"),
        pytest.param(job("r", ok("a"), end={"exit_code": -9}), ["block run-failed"], id="a signal"),
        pytest.param(job("r", bad("a"), end=EXIT_1), ["block test-failed"], id="a failure explains the exit"),
        pytest.param(
            [*job("r", ok("a")), {"type": "end", "run": "r", "exit_code": 1}],
            ["block run-failed"],
            id="two ends",
        ),
        pytest.param(
            [*job("r", ok("a"), end=None), *job("r", ok("b"))],
            ["block run-incomplete"],
            id="an id used twice",
        ),
        pytest.param(
            [*job("r1", bad("a"), end=EXIT_1), *job("r2", ok("b"), end=EXIT_1, suite="lint")],
            ["block run-failed", "block test-failed"],
            id="another run's failure explains nothing",
        ),
        pytest.param(job("r", end=None, commit=OLD), [], id="a stale run"),
        pytest.param(job("r", end=None, commit=None), ["block run-incomplete"], id="a run with no commit"),
        pytest.param(
            job("r", ok("a", commit="a1" * 20), end=None, commit=OLD),
            ["block run-incomplete"],
            id="a stale run with a fresh result",
        ),
        pytest.param([*job("1", shard="1/2"), *job("2", shard="2/2")], [], id="all shards"),
        pytest.param(job("2", shard="2/2"), ["block run-incomplete"], id="the first shard lost"),
        pytest.param(job("1", shard="1/2"), ["block run-incomplete"], id="the last shard lost"),
        pytest.param(
            [*job("1", shard="1/2"), *job("2", shard="2/2", commit=OLD)],
            ["block run-incomplete"],
            id="stale shard",
        ),
        *(
            pytest.param(
                [*job("1", shard="1/2"), *job("2", **{"shard": "2/2"} | other)],
                ["block run-incomplete"],
                id=str(other),
            )
            for other in ({"suite": "e2e"}, {"level": "L2"}, MAC, {"shard": "2/3"})
        ),
    ],
)
def test_runs(folder, rows, findings):
    assert found(judge(configure(folder), [ok("base"), *rows])) == findings


@pytest.mark.parametrize(
    ("first", "retry", "verdict"),
    [
        pytest.param({"end": None}, {}, "PASS", id="interrupted"),
        pytest.param({"end": ERROR | {"exit_code": 130}}, {}, "PASS", id="its exit code too"),
        pytest.param({"end": {"records": 9}}, {}, "BLOCK", id="but not a lost line"),
        pytest.param({"end": EXIT_1}, {}, "BLOCK", id="nor a whole run that failed"),
        pytest.param({"end": None}, {"end": EXIT_1}, "BLOCK", id="the retry failed"),
        pytest.param({"end": None}, {"retries": None}, "BLOCK", id="not declared"),
        pytest.param({"end": None}, {"commit": OLD}, "BLOCK", id="the retry is stale"),
        pytest.param({"end": None}, {"level": "L2"}, "BLOCK", id="another level"),
        pytest.param({"end": None}, {"shard": "1/1"}, "BLOCK", id="another shard"),
        pytest.param({"end": None}, MAC, "BLOCK", id="another env"),
    ],
)
def test_what_a_retry_heals(folder, first, retry, verdict):
    rows = [*job("r1", ok("a"), **first), *job("r2", ok("a"), **{"retries": "r1"} | retry)]
    assert judge(configure(folder), rows).verdict == verdict


def test_retries_chain_but_do_not_circle(folder):
    chain = [*job("r1", end=None), *job("r2", end=None, retries="r1"), *job("r3", ok("a"), retries="r2")]
    assert found(judge(configure(folder), chain)) == ["warn run-incomplete"]
    circle = [ok("a"), *job("r1", end=None, retries="r2"), *job("r2", end=None, retries="r1")]
    assert found(judge(folder, circle)) == ["block run-incomplete"]


@pytest.mark.parametrize(
    ("again", "state"),
    [
        pytest.param(job("r2", ok("test_s_1"), retries="r1"), "flaky", id="passed on the retry"),
        pytest.param(job("r2", skip("test_s_1"), retries="r1"), "failed", id="skipped on the retry"),
        pytest.param(job("r2", ok("test_s_1"), retries="r1", commit=None), "failed", id="with no provenance"),
        pytest.param(job("r2", ok("test_s_1"), bad("test_s_1"), retries="r1"), "failed", id="failed again"),
        pytest.param(job("r0", ok("test_s_1")), "failed", id="another job"),
        pytest.param([ok("test_s_1")], "failed", id="outside any run"),
    ],
)
def test_reruns_where_they_are_allowed(folder, again, state):
    configure(folder, {"S-1": {}}, {"reruns": "allow"})
    decision = judge(folder, [*job("r1", bad("test_s_1"), end=EXIT_1), *again])
    assert (states(decision)["S-1"], decision.passed) == (state, state == "flaky")


def test_a_run_does_not_retry_itself(folder):
    rows = [ok("base"), *job("r", bad("a"), ok("a"), retries="r")]
    assert codes(judge(configure(folder, gate={"reruns": "allow"}), rows)) == {"test-failed"}


@pytest.mark.parametrize(
    ("fresh", "replaced"),
    [
        pytest.param({}, True, id="the same job"),
        pytest.param({"end": EXIT_1}, True, id="even if it failed"),
        pytest.param({"end": None}, False, id="no end"),
        pytest.param({"end": ERROR}, False, id="an error"),
        pytest.param({"command": "pytest -k one"}, False, id="another command"),
        pytest.param({"suite": "e2e"}, False, id="another suite"),
        pytest.param({"shard": "1/1"}, False, id="another shard"),
        pytest.param({"level": "L2"}, False, id="another level"),
        pytest.param(MAC, False, id="another env"),
        pytest.param({"commit": None}, False, id="no provenance"),
        pytest.param({"commit": "c3" * 20}, False, id="stale itself"),
        pytest.param({"dirty": True}, False, id="dirty"),
    ],
)
def test_a_fresh_run_replaces_a_stale_one(folder, fresh, replaced):
    rows = [ok("base"), *job("old", bad("gone"), commit=OLD), *job("new", ok("other"), **fresh)]
    assert ("evidence-stale" not in codes(judge(configure(folder), rows))) == replaced


def test_runs_at_two_levels_do_not_replace_each_other(folder):
    rows = [ok("base"), *job("old", bad("gone"), commit=OLD, level="L1")]
    assert judge(configure(folder), [*rows, *job("new", ok("other"), level="l1")]).passed
    assert not judge(folder, [*rows, *job("new", ok("other"), level="L2")]).passed


def test_a_run_for_another_build_replaces_nothing(folder):
    rows = [ok("base"), *job("old", bad("gone"), commit=OLD), *job("new", ok("other"), facts={"build": "a"})]
    assert codes(judge(configure(folder), rows, facts={"build": "b"})) == {"evidence-stale"}


def test_a_dirty_result_is_stale_though_its_commit_is_the_candidate(folder):
    assert states(judge(configure(folder, {"S-1": {}}), [ok("s_1", dirty=True)])) == {"S-1": "stale"}


def test_a_retry_undoes_nothing_unless_reruns_are_allowed(folder):
    rows = [*job("r1", bad("a")), *job("r2", ok("a"), retries="r1")]
    assert "test-failed" in codes(judge(configure(folder), rows))
    assert found(judge(configure(folder, gate={"reruns": "allow"}), rows)) == ["warn test-flaky"]
    assert "test-failed" in codes(judge(folder, [bad("a"), *rows]))


def test_the_fix_names_the_suite_that_can_close_an_obligation(folder):
    suites = {
        name: {"command": "make", "level": level}
        for name, level in (("unit", "L1"), ("api", "L3"), ("e2e", "L3"))
    }
    configure(
        folder, {"S-1": {"levels": "L3"}, "S-2": {"levels": "L3"}, "S-3": {"manual": True}}, suites=suites
    )
    decision = judge(folder, job("r", ok("s_2"), suite="e2e", level="L3", commit=OLD))
    assert [one.suites for one in decision.obligations] == [("api", "e2e"), ("e2e",), ()]
    fixes = [finding.fix for finding in decision.findings if finding.code.startswith("obligation-")]
    assert fixes == ["qagate run api", "qagate record S-3 --status passed", "qagate run e2e"]


@pytest.mark.parametrize(
    ("provenance", "verdict"), [("observed", "PASS"), ("declared", "BLOCK"), (None, "BLOCK")]
)
def test_a_gate_may_ask_for_observed_runs(folder, provenance, verdict):
    configure(folder, gate={"provenance": "observed"})
    assert judge(folder, job("r", ok("a"), provenance=provenance)).verdict == verdict


def test_a_result_without_the_fact_is_not_for_another_build(folder):
    assert judge(configure(folder), [ok("a")], facts={"build": "b"}).passed


def test_allowing_reruns_excuses_no_exit_code_until_there_is_one(folder):
    assert codes(judge(configure(folder, gate={"reruns": "allow"}), job("r", ok("a"), end=EXIT_1))) == {
        "run-failed"
    }


def test_an_obligation_s_failure_explains_the_exit_code(folder):
    rows = job("r", ok("a"), bad("s_1"), end=EXIT_1)
    assert codes(judge(configure(folder, {"S-1": {}}), rows)) == {"obligation-failed"}


@pytest.mark.parametrize(("status", "verdict"), [("failed", "PASS"), ("passed", "BLOCK")])
def test_a_failed_trial_lets_a_listed_exit_code_through(folder, status, verdict):
    trial = {"type": "trial", "eval": "e", "arm": "a", "task": "t", "status": status}
    configure(folder, suites={"unit": {"tolerate_exit": 1}})
    assert judge(folder, job("r", ok("a"), trial, end=EXIT_1)).verdict == verdict


def test_a_run_does_not_replace_its_own_stale_failure(folder):
    rows = job("r", ok("a"), bad("b", dirty=True))
    assert codes(judge(configure(folder), rows)) == {"evidence-stale"}


@pytest.mark.parametrize(
    ("result", "code", "verdict"),
    [
        pytest.param(bad("known"), 1, "PASS", id="a waived failure and a listed code"),
        pytest.param(bad("known"), 2, "BLOCK", id="another code"),
        pytest.param(ok("known"), 1, "BLOCK", id="no failure"),
    ],
)
def test_tolerated_exit_codes(folder, result, code, verdict):
    configure(folder, waivers=[waiver("test-failed", "known")], suites={"unit": {"tolerate_exit": 1}})
    assert judge(folder, job("r", ok("a"), result, end={"exit_code": code})).verdict == verdict


@pytest.mark.parametrize(
    ("rows", "enough"),
    [
        pytest.param(job("r", ok("a"), ok("b")), True, id="two passes"),
        pytest.param(job("r", ok("a"), bad("b")), True, id="a failure ran too"),
        pytest.param(job("r", ok("a"), ok("a")), False, id="one test twice"),
        pytest.param(job("r", ok("a"), skip("b")), False, id="a skip"),
        pytest.param(job("r", ok("a"), ok("b", commit=OLD)), False, id="a stale pass"),
        pytest.param(job("r", ok("a"), bad("b", commit=OLD)), False, id="a stale failure"),
        pytest.param(job("r", ok("a"), ok("b"), commit=None), False, id="unverified"),
        pytest.param(job("r", ok("a"), ok("b"), suite="e2e"), False, id="another suite"),
    ],
)
def test_required_suites(folder, rows, enough):
    configure(folder, gate={"suites": "unit"}, suites={"unit": {"min_tests": 2}})
    assert ("suite-missing" not in codes(judge(folder, rows))) == enough


def test_each_cell_of_a_suite_is_needed_and_the_fix_names_it(folder):
    suites = {"unit": {"command": "pytest", "matrix": {"os": ["linux", "mac"], "py": "3.12"}}}
    configure(folder, gate={"suites": "unit"}, suites=suites)
    (finding,) = judge(folder, job("r", ok("a"), env={"os": "linux", "py": "3.12", "db": "x"})).findings
    assert (finding.subject, finding.fix) == (
        "unit[os=mac,py=3.12]",
        "qagate run unit --env py=3.12 (where os=mac)",
    )
