import json
import signal
import sys
from itertools import combinations

import pytest
from agents.suites import (
    assert_logs_pass,
    assert_stopped,
    auto,
    configure,
    ran,
    runner,
    started,
    step,
    suite,
    until,
    why,
)
from harness import ago, codes, junit_xml, states
from hypothesis import given
from hypothesis import strategies as st

from qagate import api
from qagate.agents.cover import fewest
from qagate.agents.jobs import PlannedJob
from qagate.capture.runs import this_os

FAILING, UNRELATED = junit_xml(test_a_1="<failure/>"), junit_xml(test_other="")
THREE = {"unit": suite("unit", "L1"), "api": suite("api", "L2", cost=2), "e2e": suite("e2e", "L3", cost=3)}
LEVELS = ("L1", "L2", "L3")
ELSEWHERE = "plan9"


@pytest.mark.parametrize(
    ("suites", "keys", "runs"),
    [
        pytest.param(THREE, {"levels": ["L3", "L1"]}, ["unit", "e2e"], id="by level, cheapest first"),
        pytest.param(
            {"slow": suite("slow", "L1", cost=9), "quick": suite("quick", "L1")},
            {},
            ["quick"],
            id="the cheaper of two",
        ),
        pytest.param(
            {"quick": suite("quick", "L1"), "full": suite("full", "L1", cost=9)},
            {"gate": {"suites": ["full"]}},
            ["full"],
            id="a required suite closes the scenario too",
        ),
        pytest.param(
            {"live": suite("live", "L1", approval=True), "fake": suite("fake", "L1", cost=9)},
            {},
            ["fake"],
            id="one that need not wait",
        ),
        pytest.param(
            {name: suite(name, "L1", env=env) for name, env in [("any", {}), ("wasm", {"host": "wasm"})]},
            {"scenario": {"matrix": {"host": ["wasm"]}}},
            ["wasm"],
            id="by env",
        ),
        pytest.param(
            {"unit": suite("unit", "L1", needs=["d"])}
            | {name: step(name, needs=need) for name, need in zip("dcba", ["c", "b", "a", []], strict=True)},
            {},
            ["a", "b", "c", "d", "unit"],
            id="needs come first, and count as progress",
        ),
        pytest.param({"unit": suite("unit", "L1", "crash-once")}, {}, ["unit"] * 2, id="a crash is retried"),
    ],
)
def test_runs_the_fewest_and_then_nothing(repo, suites, keys, runs):
    configure(repo, suites, **keys)
    assert (auto(repo).status, ran(repo)) == ("satisfied", runs)
    assert (auto(repo).status, ran(repo)) == ("satisfied", runs)
    assert repo.verify().passed


def test_earlier_runs_tell_which_suites_hold_a_scenario(repo):
    suites = {"other": suite("other", "L1"), "own": suite("own", "L1", cost=2)}
    configure(repo, suites, reports={"other": UNRELATED})
    assert (auto(repo).status, ran(repo)) == ("satisfied", ["other", "own"])
    repo.put({"app/cart.py": "edited", "ran": ""})
    assert (auto(repo).status, ran(repo)) == ("satisfied", ["own"])


def test_an_old_failure_that_no_scenario_holds_is_replaced(repo):
    configure(repo, THREE, reports={"e2e": junit_xml(test_other="<failure/>")})
    repo.cli("run", "e2e")
    repo.put({"e2e.txt": UNRELATED, "ran": ""})
    assert [one.suite for one in runner(repo).preview().steps] == ["unit", "e2e"]
    assert (auto(repo).status, ran(repo)) == ("satisfied", ["unit", "e2e"])


def test_a_signal_makes_a_fresh_suite_run_again(repo):
    configure(repo, THREE, evidence=["run.jsonl", "signals.jsonl"], gate={"provenance": "observed"})
    signal_row = {"type": "signal", "id": "INC-1", "kind": "incident", "scenario": ["A-1"]}
    repo.put({"signals.jsonl": [signal_row | {"time": ago(days=1)}]})
    auto(repo)
    ended = json.loads(repo.text("run.jsonl").splitlines()[-1])["time"]
    repo.put({"signals.jsonl": [signal_row | {"time": ended}]})
    assert (auto(repo).status, ran(repo)) == ("satisfied", ["unit", "unit"])


def test_a_gate_that_names_nothing_takes_the_cheapest_suite(repo):
    configure(repo, THREE)
    repo.policy(suites=THREE)
    assert (auto(repo).status, ran(repo)) == ("satisfied", ["unit"])


@pytest.mark.parametrize(
    ("unit", "report"),
    [
        pytest.param(suite("unit", "L1", "fail"), FAILING, id="a failed test"),
        pytest.param(suite("unit", "L1", "fail"), junit_xml(test_a_1=""), id="a bad exit status"),
        pytest.param(suite("unit", "L1", "hang", timeout="2s"), FAILING, id="a failure, and then a hang"),
    ],
)
def test_a_failure_is_never_run_again(repo, unit, report):
    gate = {"reruns": "allow", "suites": ["unit"]}
    configure(repo, {"unit": unit | {"min_tests": 2}}, reports={"unit": report}, gate=gate)
    assert auto(repo).status == "blocked"
    assert "never run again" in why(auto(repo))["unit"]
    assert ran(repo) == ["unit"]


def test_a_failure_is_run_again_once_the_code_has_changed(repo):
    configure(repo, THREE, reports={"unit": FAILING})
    assert auto(repo).status == "blocked"
    repo.put({"unit.txt": junit_xml(test_a_1="")})
    assert auto(repo).status == "satisfied"


@pytest.mark.parametrize(
    ("build", "runs", "reason"),
    [
        pytest.param(step("build", "fail"), ["build"], "it failed", id="failed"),
        pytest.param({"report": "build.xml"}, [], "it has no command", id="not runnable"),
    ],
)
def test_a_suite_is_skipped_for_its_need(repo, build, runs, reason):
    configure(repo, {"build": build, "unit": suite("unit", "L1", needs=["build"])})
    for outcome in (auto(repo), auto(repo)):
        assert (outcome.status, ran(repo)) == ("blocked", runs)
        assert f"it needs build ({reason}" in why(outcome)["unit"]


def test_a_cycle_in_needs_runs_nothing(repo):
    configure(repo, {"a": step("a", needs=["unit"]), "unit": suite("unit", "L1", needs=["a"])})
    with pytest.raises(api.InputError, match=r"qagate\.yaml:\d+.*a needs unit needs a"):
        auto(repo)
    assert ran(repo) == []


@pytest.mark.parametrize(
    ("bounds", "status", "runs"),
    [
        pytest.param({"max_steps": 0}, "budget_exceeded", [], id="no steps"),
        pytest.param({"max_steps": 2}, "budget_exceeded", ["unit", "api"], id="max_steps"),
        pytest.param({"budget": 5}, "budget_exceeded", ["unit", "api"], id="budget"),
        pytest.param({"max_steps": 3, "budget": 6}, "satisfied", list(THREE), id="exactly enough"),
    ],
)
def test_steps_and_budget(repo, bounds, status, runs):
    configure(repo, THREE, LEVELS, auto=bounds)
    assert [one.suite for one in runner(repo).preview().steps] == runs
    assert (auto(repo).status, ran(repo)) == (status, runs)


@pytest.mark.parametrize("retries", [0, 2])
def test_max_retries(repo, retries):
    configure(repo, THREE, reports={"unit": None}, auto={"max_retries": retries, "no_progress": 9})
    outcome = auto(repo)
    assert (outcome.status, len(ran(repo))) == ("blocked", retries + 1)
    assert "max_retries" in why(outcome)["unit"]


def test_suites_that_change_nothing_end_the_loop(repo):
    suites = {name: suite(name, "L1") for name in "abc"}
    configure(repo, suites, reports=dict.fromkeys(suites, UNRELATED), auto={"no_progress": 2})
    outcome = auto(repo)
    assert (outcome.status, ran(repo)) == ("blocked", ["a", "b"])
    assert "no_progress" in why(outcome)["c"]
    assert [auto(repo).status, auto(repo).status, ran(repo)] == ["blocked", "blocked", ["a", "b", "c"]]


@pytest.mark.parametrize(
    ("own", "bounds", "status"),
    [
        pytest.param({"timeout": "2s"}, {"max_retries": 0}, "blocked", id="the suite's timeout"),
        pytest.param({"timeout": "1h"}, {"timeout": "4s"}, "budget_exceeded", id="the loop's timeout"),
    ],
)
def test_a_suite_that_hangs(repo, own, bounds, status):
    configure(repo, {"unit": suite("unit", "L1", "hang", **own)}, auto=bounds)
    outcome = auto(repo)
    assert (outcome.status, ran(repo)) == (status, ["unit"])
    assert "timed out" in outcome.steps[0].error
    assert_stopped(repo)


def test_a_cell_reaches_the_command_that_takes_it(repo):
    cells = {"host": ["wasm", "side car"], "os": [this_os(), ELSEWHERE]}
    e2e = suite("{env.host}", "L1", report="*.xml")
    e2e["command"][2:3] = ["-c", "import glob, os; [*map(os.remove, glob.glob('*.xml'))]; import suite"]
    reports = dict.fromkeys(cells["host"], junit_xml(test_a_1=""))
    configure(repo, {"e2e": e2e}, reports=reports, scenario={"matrix": cells})
    outcome = auto(repo)
    assert (outcome.status, repo.text("ran")) == ("blocked", "side car wasm ")
    assert states(outcome.decision) == {
        f"A-1@L1[host={host},os={system}]": "missing" if system == ELSEWHERE else "passed"
        for host in cells["host"]
        for system in cells["os"]
    }


def test_a_run_is_not_labelled_with_a_cell_that_its_command_was_not_told(repo):
    matrix = {"python": ["3.11", "3.12"]}
    configure(repo, {"unit": suite("unit", "L1", matrix=matrix)}, gate={"suites": ["unit"]})
    outcome = auto(repo)
    assert (outcome.status, codes(outcome.decision), ran(repo)) == ("blocked", {"suite-missing"}, ["unit"])
    assert "does not take {env.python}" in why(outcome)["unit"]


@given(st.lists(st.sets(st.sampled_from("abcdef"), min_size=1), max_size=8))
def test_no_smaller_or_cheaper_choice_exists(choices):
    def price(names):
        return len(names), sum(map(ord, names))

    chosen = [
        job.suite for job in fewest([map(PlannedJob, one) for one in choices], lambda job: ord(job.suite))
    ]
    every = (names for size in range(7) for names in combinations("abcdef", size))
    assert all(one & set(chosen) for one in choices)
    assert price(chosen) == min(price(names) for names in every if all(one & set(names) for one in choices))


def test_many_jobs_are_chosen_without_a_search():
    choices = [[PlannedJob("all"), PlannedJob(f"own-{number}")] for number in range(2000)]
    assert fewest(choices, lambda _job: 1) == [PlannedJob("all")]


def test_the_command_reports_and_leaves_a_log_that_passes_an_audit(repo):
    token = "ghp_" + "aB3dE6gH9" * 4
    configure(repo, {"unit": suite("unit", "L1", token)}, ["L1", "L9"], scenario={"manual": ["L9"]})
    assert "→ unit  cost 1  for A-1@L1" in repo.cli("auto", "--dry-run", expect=0).stdout
    assert ran(repo) == []
    done = repo.cli("auto", "--format", "json", expect=1)
    reply = json.loads(done.stdout)
    assert (reply["status"], reply["verdict"], reply["steps"][0]["suite"]) == ("blocked", "BLOCK", "unit")
    assert [item["obligation"] for item in reply["checklist"]] == ["A-1@L9"]
    assert "output of unit" in done.stderr
    assert token not in repo.text(reply["log"]) + done.stdout
    assert "qagate record A-1" in repo.cli("auto", expect=1).stdout
    assert states(api.load_decision(cwd=repo.path))["A-1@L1"] == "passed"
    assert_logs_pass(repo)


def test_it_waits_for_a_run_that_a_person_started(repo):
    configure(repo, {"unit": suite("unit", "L1", "wait")})
    with started(repo, "run", "unit"):
        until(lambda: ran(repo))
        with started(repo, "auto") as loop:
            until(lambda: "waiting" in loop.errors())
            repo.put({"go": ""})
            assert (loop.wait(), ran(repo)) == (0, ["unit"])


@pytest.mark.skipif(sys.platform == "win32", reason="one process cannot send another these signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_interrupting_leaves_no_child_and_a_whole_ledger(repo, name):
    if signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
        pytest.skip("a background job ignores this signal")
    configure(repo, {"unit": suite("unit", "L1", "hang")})
    with started(repo, "auto") as loop:
        until((repo.path / "beats").exists)
        loop.send_signal(getattr(signal, name))
        assert loop.wait() == 130
    assert_stopped(repo)
    assert name in json.loads(repo.text("run.jsonl").splitlines()[-1])["error"]
    assert (codes(repo.verify()), ran(repo)) == ({"run-incomplete", "run-failed"}, ["unit"])
    assert_logs_pass(repo)
