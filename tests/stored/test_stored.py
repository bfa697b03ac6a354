"""What an earlier version wrote still opens, and still means the same. Never edit these folders."""

from pathlib import Path

import pytest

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
