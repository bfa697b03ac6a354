"""`qagate history`."""

import pytest

from qagate.api import InputError
from qagate.commands.history import last_change, over_time
from qagate.store import decisions

WAIVER = {"code": "obligation-missing", "subject": "B-1", "reason": "r", "owner": "qa"}


def judge(repo, status, run="r1", expires="2999-01-01", gate="release"):
    head = repo.git("rev-parse", "HEAD")
    rows = [
        {"type": "run", "id": run, "commit": head},
        {"run": run, "scenario": "A-1", "test": "test_a", "status": status},
        {"type": "end", "run": run},
    ]
    repo.put({"run.jsonl": rows, "w.yaml": [WAIVER | {"expires": expires}]}).verify(gate=gate, save=True)


@pytest.fixture
def project(repo):
    gates = {"release": {"require": ["P0", "P1"]}, "pr": {}}
    repo.policy({"A-1": {}, "B-1": {"priority": "P1"}}, waivers="w.yaml", gates=gates)
    return repo


def test_coverage_flakes_and_renewals_over_time(project):
    judge(project, "failed")
    judge(project, "flaky")
    # The same run, judged again, is not another flake.
    judge(project, "flaky")
    judge(project, "flaky", run="r2", expires="2999-02-01")
    found = over_time(30, None, pytest.fail, project.path)
    assert [one.verdict for one in found.decisions] == ["BLOCK", "PASS", "PASS", "PASS"]
    assert (found.decisions[0].proven, found.decisions[0].required) == (0, 2)
    assert [(one.scenario, one.times) for one in found.flaky] == [("A-1", 2)]
    assert [(one.subject, one.expires) for one in found.renewed_waivers] == [
        ("B-1", ("2999-01-01", "2999-02-01"))
    ]
    assert over_time(1, None, pytest.fail, project.path).renewed_waivers == ()
    shown = project.cli("history", expect=0).stdout
    assert all(text in shown for text in ("0 of 2 proven", "2 times", "renewed 1 time"))


def test_what_changed_between_the_last_two(project):
    judge(project, "failed")
    with pytest.raises(InputError, match="there is one"):
        last_change(None, pytest.fail, project.path)
    judge(project, "passed", gate="pr")
    judge(project, "passed")
    found = last_change("release", pytest.fail, project.path)
    assert [(one.id, one.before, one.after) for one in found.obligations] == [("A-1", "failed", "passed")]
    assert "obligation-failed" in [one.code for one in found.gone_findings]
    assert (found.new_findings, found.files) == ((), ("run.jsonl",))
    assert "failed → passed" in project.cli("history", "--diff", "--gate", "release", expect=0).stdout


def test_a_damaged_decision_does_not_hide_the_others(project):
    judge(project, "failed")
    judge(project, "passed")
    decisions.saved(project.path)[0].write_text("{")
    warnings = []
    assert [one.verdict for one in over_time(30, None, warnings.append, project.path).decisions] == ["PASS"]
    assert len(warnings) == 1
