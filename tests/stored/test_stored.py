"""What an earlier version wrote still opens, and still means the same. Never edit these folders."""

from pathlib import Path

import pytest
from harness import codes

from qagate import api
from qagate.commands.replay import replay

VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/decision.json"))
each_version = pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)


def test_there_are_fixtures():
    assert VERSIONS


@each_version
def test_a_signed_bundle_replays(stored):
    commit = api.load_decision(stored / "decision.json").candidate.commit
    done = replay(stored / "bundle.zip", str(stored / "key.pub"), commit)
    assert (done.verdict, done.signature, done.sealed_by) == ("PASS", "verified", stored.name)


@each_version
def test_a_decision_opens_and_explains_itself(stored):
    decision = api.load_decision(stored / "decision.json")
    assert (list(decision.evals), len(decision.measures), len(decision.logs)) == (["agent"], 1, 1)
    assert "run.jsonl:3" in api.explain(decision, "REQ-1")


@each_version
def test_a_ledger_is_read_as_it_was(stored, folder):
    commit = api.load_decision(stored / "decision.json").candidate.commit
    folder.put({name: (stored / name).read_bytes() for name in ("run.jsonl", "ui.png")})
    decision = folder.verify(commit=commit, no_git=True)
    assert (decision.verdict, decision.counts.passed, decision.counts.flaky) == ("PASS", 2, 1)


@pytest.mark.parametrize(
    "stored", [one for one in VERSIONS if (one / "project.zip").exists()], ids=lambda path: path.name
)
def test_a_project_with_shared_runs_is_judged_as_it_was(stored, folder):
    then = replay(stored / "project.zip").decision
    folder.git("clone", "--quiet", "--mirror", stored / "repository.bundle", "../origin.git")
    folder.git("clone", "--quiet", "--branch=main", "../origin.git", ".")
    folder.put({"run.jsonl": (stored / "project.jsonl").read_bytes(), "out/pay.zip": folder.text("pay.py")})
    folder.cli("sync", "--pull-only", expect=0)
    now = folder.verify()
    assert (now.verdict, now.comparison) == ("PASS", then.comparison)
    assert codes(now, "waived") == codes(then, "waived") == {"test-failed", "tests-removed"}
