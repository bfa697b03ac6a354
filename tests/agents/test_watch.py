import json
import sys

import pytest
from agents.suites import assert_logs_pass, configure, ran, started, suite, until
from harness import junit_xml

from qagate.agents.watching import Watcher
from qagate.model.options import Options
from qagate.text.lines import plain

UNIT = {"unit": suite("unit", "L1")}
FAILURE = {"test": "late", "status": "failed"}


def watcher(repo, said=None, auto=True):
    return Watcher(Options(), repo.path, (said if said is not None else []).append, auto=auto)


def verdicts(watching):
    return [change.decision.verdict for change in watching.look()]


@pytest.mark.parametrize(
    ("files", "paths", "runs"),
    [
        pytest.param({}, None, 1, id="its own ledger and report"),
        pytest.param({"build/out.o": "x"}, None, 1, id="an untracked file"),
        pytest.param({"app/cart.py": "v1"}, None, 1, id="a save that changes nothing"),
        pytest.param({"app/cart.py": "v2"}, ("app/cart.py",), 2, id="source"),
        pytest.param({"qa/ci.jsonl": [FAILURE]}, ("qa/ci.jsonl",), 1, id="someone else's ledger"),
    ],
)
def test_what_wakes_it(repo, files, paths, runs):
    configure(repo, UNIT, evidence=["qa"])
    watching = watcher(repo)
    assert verdicts(watching) == ["PASS"]
    repo.put(files)
    assert [change.paths for change in watching.look()] == ([paths] if paths else [])
    assert (verdicts(watching), len(ran(repo))) == ([], runs)


def test_it_tells_what_changed_and_outlives_a_broken_policy(repo):
    configure(repo, UNIT)
    said, policy = [], repo.text("qagate.yaml")
    watching = watcher(repo, said, auto=False)
    assert verdicts(watching) == ["BLOCK"]
    repo.put({"qagate.yaml": "version: ["})
    assert verdicts(watching) == verdicts(watching) == []
    assert [text.startswith("error: qagate.yaml") for text in said] == [True]
    row = FAILURE | {"scenario": "A-1", "level": "L1"}
    repo.put({"qagate.yaml": policy, "run.jsonl": [row]})
    (change,) = watching.look()
    assert "✗ A-1@L1  late failed" in plain(change.lines())
    assert "✓ run.jsonl  no longer  evidence-missing" in plain(change.lines())
    assert ran(repo) == []


def test_each_change_has_its_own_bounds(repo):
    configure(repo, UNIT, auto={"max_steps": 1})
    watching = watcher(repo)
    for version in "abc":
        repo.put({"app/cart.py": version})
        assert verdicts(watching) == ["PASS"]


def test_a_suite_that_edits_the_source_does_not_keep_it_going(repo):
    configure(repo, {"unit": suite("unit", "L1", "edit")}, auto={"max_retries": 0})
    watching = watcher(repo)
    assert (verdicts(watching), verdicts(watching), len(ran(repo))) == (["BLOCK", "BLOCK"], [], 2)


def test_two_watchers_do_not_wake_each_other_for_ever(repo):
    configure(repo, UNIT, reports={"unit": None}, auto={"max_retries": 0})
    one, other = watcher(repo), watcher(repo)
    for watching in (one, other, one, other):
        verdicts(watching)
    assert len(ran(repo)) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="one process cannot send another SIGTERM")
def test_the_command_follows_the_disk_and_stops_cleanly(repo):
    configure(repo, {"live": suite("live", "L1", approval=True)})
    with started(repo, "watch", "--auto", "--format", "json") as process:
        changes = map(json.loads, process.stdout)
        assert next(changes)["auto"]["status"] == "approval_required"
        repo.cli("approve", "live", expect=0)
        assert next(changes)["verdict"] == "PASS"
        with (repo.path / "run.jsonl").open("a") as ledger:
            ledger.write(json.dumps(FAILURE) + "\n")
        change = next(changes)
        assert (change["changed"], change["opened"][0]["code"]) == (["run.jsonl"], "test-failed")
        process.terminate()
        assert (process.wait(), list(changes)) == (0, [])
    assert_logs_pass(repo)


def test_a_save_during_a_run_is_tested_too(repo):
    configure(repo, {"unit": suite("unit", "L1", "wait")}, auto={"max_retries": 0})
    with started(repo, "watch", "--auto", "--format", "json") as process:
        until(lambda: ran(repo))
        repo.put({"unit.txt": junit_xml(test_a_1="", test_new=""), "go": ""})
        changes = map(json.loads, process.stdout)
        assert [next(changes)["verdict"], next(changes)["verdict"]] == ["BLOCK", "PASS"]


def test_one_edit_is_one_line_however_many_findings_it_opens(repo):
    configure(repo, UNIT)
    repo.cli("run", "unit", expect=0)
    watching = watcher(repo, auto=False)
    assert verdicts(watching) == ["PASS"]
    repo.put({"app/cart.py": "v2"})
    (change,) = watching.look()
    assert len(change.opened) > 1
    assert plain(change.lines()).count("✗") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="one process cannot send another SIGTERM")
def test_a_canary_in_a_changed_files_name_is_hidden(repo):
    repo.put({"app/tulip.py": "1"}).git("add", "--all")
    configure(repo, UNIT, gate={"logs": [{"name": "l", "files": "a.log", "canaries": "tulip"}]})
    with started(repo, "watch", "--format", "json") as process:
        changes = map(json.loads, process.stdout)
        next(changes)
        repo.put({"app/tulip.py": "2"})
        assert next(changes)["changed"] == ["app/[redacted].py"]
