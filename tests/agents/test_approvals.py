import json

import pytest
from agents.suites import assert_logs_pass, auto, configure, ran, runner, started, step, suite, until, why

from qagate import api
from qagate.agents import approvals
from qagate.model.options import Options
from qagate.project.opening import open_project

LIVE = {"live": suite("live", "L1", approval=True)}


def approve(repo, name="live", **env):
    return approvals.approve(open_project(Options(), repo.path), name, env)


def untracked_edit(name, edit):
    def change(repo):
        repo.git("rm", "--cached", "--quiet", name)
        approve(repo)
        repo.put({name: edit(repo.text(name))})

    return change


@pytest.mark.parametrize(
    ("change", "holds"),
    [
        pytest.param(lambda repo: None, True, id="nothing"),
        pytest.param(lambda repo: repo.commit(), True, id="another commit of the same files"),
        pytest.param(lambda repo: repo.put({"out.log": "x"}), True, id="an untracked output"),
        pytest.param(lambda repo: repo.commit({"app/cart.py": "v2"}), False, id="a commit"),
        pytest.param(lambda repo: repo.put({"app/cart.py": "v2"}), False, id="an uncommitted edit"),
        pytest.param(
            untracked_edit("qagate.yaml", lambda text: text.replace('"-S"', '"-s"')), False, id="the command"
        ),
        pytest.param(untracked_edit("suite.py", lambda text: text + "#"), False, id="an untracked script"),
        pytest.param(
            lambda repo: next(repo.path.glob(".qagate/approvals/*")).write_text("{"), False, id="a torn file"
        ),
    ],
)
def test_what_voids_an_approval(repo, change, holds):
    configure(repo, LIVE)
    approve(repo)
    change(repo)
    assert (auto(repo).status, ran(repo)) == (("satisfied", ["live"]) if holds else ("approval_required", []))


def test_it_outlasts_the_needs_that_write_a_tracked_ledger(repo):
    configure(repo, {"build": step("build"), "live": LIVE["live"] | {"needs": ["build"]}})
    repo.commit({"run.jsonl": [{"test": "old", "status": "skipped"}]})
    approve(repo)
    assert (auto(repo).status, ran(repo)) == ("satisfied", ["build", "live"])


def test_it_is_good_for_one_run_and_not_for_its_retry(repo):
    configure(repo, {"live": suite("live", "L1", "crash-once", approval=True)})
    approve(repo)
    approve(repo)
    assert (auto(repo).status, ran(repo)) == ("approval_required", ["live"])
    approve(repo)
    assert auto(repo).status == "satisfied"


def test_it_is_not_spent_by_a_preview_or_a_run_that_is_not_started(repo):
    configure(repo, LIVE, auto={"budget": 0})
    approve(repo)
    assert runner(repo).preview().status == auto(repo).status == "budget_exceeded"
    assert approvals.pending(open_project(Options(), repo.path))


def test_each_cell_is_approved_apart(repo):
    live = suite("live", "L1", "{env.region}", approval=True, matrix={"region": ["eu", "us"]})
    configure(repo, {"live": live}, gate={"suites": ["live"]})
    with pytest.raises(api.InputError, match="qagate approve live --env region=eu"):
        approve(repo)
    approve(repo, region="us")
    outcome = auto(repo)
    assert [one.env for one in outcome.steps] == [{"region": "us"}]
    assert "qagate approve live --env region=eu" in why(outcome)["live"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        pytest.param("liv", "did you mean `live`", id="unknown"),
        pytest.param("unit", "needs no approval", id="unguarded"),
        pytest.param("remote", "cannot be run", id="no command"),
    ],
)
def test_refusals(repo, name, message):
    configure(repo, LIVE | {"unit": suite("unit"), "remote": {"approval": True}})
    with pytest.raises(api.InputError, match=message):
        approve(repo, name)


def test_there_is_no_tree_to_approve_without_git(folder):
    with pytest.raises(api.InputError, match="no commit"):
        approve(folder.put({"qagate.yaml": {"version": 1, "suites": LIVE}}))


@pytest.mark.parametrize(
    ("reports", "status"),
    [
        pytest.param({}, "satisfied", id="the second finds the gap closed"),
        pytest.param({"live": None}, "approval_required", id="the second finds the approval spent"),
    ],
)
def test_two_runners_at_once(repo, reports, status):
    configure(repo, {"live": suite("live", "L1", "wait", approval=True)}, reports=reports)
    assert "suite.py live" in repo.cli("approve", "live", expect=0).stdout
    with started(repo, "auto", "--format=json") as one, started(repo, "auto", "--format=json") as other:
        until(lambda: "waiting for another runner" in one.errors() + other.errors())
        repo.put({"go": ""})
        replies = [json.loads(process.communicate()[0]) for process in (one, other)]
    assert ([reply["status"] for reply in replies], ran(repo)) == ([status, status], ["live"])
    events = [json.loads(row) for reply in replies for row in repo.text(reply["log"]).splitlines()]
    assert [event["content"]["by"] for event in events if event["kind"] == "approval"] == ["tester"]
    assert_logs_pass(repo)
