"""What 0.1.0 read in another way. It sealed the bundles in `sealed_by_0.1.0` itself, so never edit them."""

from pathlib import Path

import pytest
from harness import codes

from qagate.commands.replay import replay

SEALED = Path(__file__).with_name("sealed_by_0.1.0")
OTHER = {"id": "B-1", "priority": "P0"}


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        pytest.param("malformed-comparison", "PASS", id="`> 5s` in a pattern was text"),
        pytest.param("later-rows", "BLOCK", id="a compaction, a void, coverage and scans were invalid rows"),
    ],
)
def test_its_bundle_replays(name, verdict):
    done = replay(SEALED / f"{name}.zip")
    assert (done.verdict, done.sealed_by) == (verdict, "0.1.0")


def test_a_malformed_comparison_in_the_last_releases_policy_is_no_error_now(repo):
    def gate(limit):
        return {"logs": [{"name": "log", "files": "a.log", "patterns": [{"never": {"took_ms": limit}}]}]}

    repo.policy({"A-1": {}}, gate("> 5s"))
    repo.git("tag", "v1")
    repo.policy(None, gate("> 5000"), catalog="catalog.yaml", files={"catalog.yaml": {"scenarios": [OTHER]}})
    assert "scenario-removed" in codes(repo.verify(), "warn")
