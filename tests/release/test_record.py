import json

import pytest
from harness import codes, states

from qagate.commands.record import ManualResult, record
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project

CATALOG = {
    "QA-1": {"manual": True},
    "QA-2": {"manual": True, "matrix": {"host": ["wasm", "sidecar"], "db": ["new"]}},
    "QA-3": {"levels": ["L2", "L6"], "manual": ["L6"]},
    "QA-4": {"levels": ["L2", "L6"], "manual": ["L6"], "any_level": True},
    "QA-5": {"manual": True, "retired": True},
    "AUTO-1": {},
}


def put(repo, scenario="QA-1", status="passed", **fields):
    project = open_project(Options(commit=fields.get("commit")), repo.path)
    return record(project, ManualResult(scenario=scenario, status=status, **fields))


@pytest.mark.parametrize(
    ("entry", "obligation", "state"),
    [
        pytest.param({"scenario": "qa-1"}, "QA-1", "passed", id="any letter case"),
        pytest.param(
            {"scenario": "QA-2", "env": {"host": "wasm"}}, "QA-2[db=new,host=wasm]", "passed", id="sole value"
        ),
        pytest.param({"scenario": "QA-3", "level": "l6"}, "QA-3@L6", "passed", id="the manual level"),
        pytest.param({"scenario": "QA-4"}, "QA-4@L2|L6", "passed", id="any level picks the manual one"),
        pytest.param(
            {"scenario": "AUTO-1", "status": "failed"}, "AUTO-1", "failed", id="anyone sees a failure"
        ),
    ],
)
def test_a_result_lands_on_one_obligation(repo, entry, obligation, state):
    repo.policy(CATALOG)
    put(repo, **entry)
    assert {name: own for name, own in states(repo.verify()).items() if own != "missing"} == {
        obligation: state
    }


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        pytest.param({"scenario": "QA-9"}, "no scenario `QA-9`", id="unknown id"),
        pytest.param({"scenario": "QA-5"}, "retired", id="retired id"),
        pytest.param({"scenario": "QA-1–QA-3"}, "range or list", id="range"),
        pytest.param({"scenario": "QA-1,QA-2"}, "range or list", id="list"),
        pytest.param({"scenario": "QA-3@L6"}, "--level and --env", id="obligation id"),
        pytest.param({"scenario": "QA-2"}, "with --env host=VALUE$", id="no cell"),
        pytest.param({"scenario": "QA-2", "env": {"host": "wsam"}}, "did you mean `wasm`", id="wrong value"),
        pytest.param({"scenario": "QA-2", "env": {"hots": "wasm"}}, "did you mean `host`", id="wrong key"),
        pytest.param({"env": {"host": "wasm"}}, "has no `host`", id="no matrix"),
        pytest.param({"scenario": "QA-3"}, "with --level L", id="no level"),
        pytest.param({"scenario": "QA-3", "level": "L9"}, "no level `L9`", id="wrong level"),
        pytest.param({"scenario": "QA-3", "level": "L2"}, "not manual", id="automated level"),
        pytest.param({"scenario": "QA-4", "level": "L2"}, "not manual", id="automated level of any"),
        pytest.param({"scenario": "AUTO-1"}, "not manual", id="automated scenario"),
        pytest.param({"status": "not_applicable", "reason": " "}, "needs a reason", id="no reason"),
        pytest.param({"by": " "}, "who tested", id="nobody"),
        pytest.param({"commit": "nowhere"}, "no commit `nowhere`", id="unknown commit"),
        pytest.param({"artifacts": ("app/cart.py", "gone.png")}, "gone.png is not there", id="lost artifact"),
        pytest.param(
            {"artifacts": ("app/cart.py",), "ledger": "docs/manual.md"}, "not a ledger", id="bad ledger"
        ),
    ],
)
def test_bad_input_writes_nothing_and_names_its_cause(repo, entry, cause):
    repo.policy(CATALOG)
    with pytest.raises(InputError, match=cause):
        put(repo, **entry)
    assert repo.git("status", "--porcelain") == ""


def test_the_cell_may_come_from_any_gate_that_requires_it(repo):
    gates = {"release": {}, "nightly": {"require": ["P1"], "matrix": {"os": ["linux", "macos"]}}}
    repo.policy({"QA-1": {"manual": True}, "QA-2": {"manual": True, "priority": "P1"}}, gates=gates)
    assert put(repo, "QA-2", env={"os": "macos"}).obligation == "QA-2[os=macos]"
    with pytest.raises(InputError, match="--env os=VALUE"):
        put(repo, "QA-2")


def test_a_result_is_for_the_build_that_was_tested(repo):
    old = repo.policy({"QA-1": {"manual": True}})
    repo.put({"app/cart.py": "v2"})
    assert put(repo).edits == ("app/cart.py",)
    assert not repo.verify(commit=old).passed
    repo.commit({"app/cart.py": "v2"})
    assert repo.verify().passed
    assert put(repo, commit="HEAD~").commit == old
    assert repo.verify(commit=old).passed


def test_signing_one_scenario_does_not_forget_anothers_stale_failure(repo):
    repo.policy({"QA-1": {"manual": True}, "QA-2": {"manual": True}})
    put(repo.put({"app/cart.py": "v2"}), "QA-1", "failed")
    put(repo.put({"app/cart.py": "v3"}), "QA-2")
    assert states(repo.verify()) == {"QA-1": "stale", "QA-2": "passed"}


def test_only_a_reason_corrects_a_failure(repo):
    repo.policy({"QA-1": {"manual": True}})
    put(repo, status="failed")
    put(repo)
    assert states(repo.verify()) == {"QA-1": "failed"}
    put(repo, reason="I opened the wrong build")
    decision = repo.verify()
    assert (decision.verdict, codes(decision, "warn")) == ("PASS", {"result-corrected"})


def test_artifacts_are_copied_and_hashed(repo):
    repo.policy({"QA-1": {"manual": True}})
    repo.put({"a/shot 1.png": b"one", "b/shot 1.png": b"two"})
    copies = put(repo, artifacts=("a/shot 1.png", "b/shot 1.png")).artifacts
    assert [repo.text(name) for name in copies] == ["one", "two"]
    assert repo.put({"a/shot 1.png": b"gone"}).verify().passed
    assert codes(repo.put({copies[0]: b"altered"}).verify()) == {"artifact-invalid"}


def test_a_committed_ledger_keeps_its_sign_offs(repo):
    repo.policy({"QA-1": {"manual": True}}, evidence=["qa/manual.jsonl"])
    put(repo, artifacts=("docs/manual.md",))
    repo.git("add", "qa")
    repo.commit()
    assert repo.verify().passed


def test_the_command_warns_of_what_the_gate_will_miss_and_hides_secrets(repo):
    scenarios = {"QA-1": {"manual": True, "expect": {"seconds": "<= 5"}}}
    head = repo.policy(scenarios, {"signoff": {"reviewer": True, "artifact": True}})
    token = "ghp_" + "aB3dE5fG7hJ9" * 3
    done = repo.cli("record", "QA-1", "--status", "OK", "--reason", token, "--format", "json", expect=0)
    answer = json.loads(done.stdout)
    assert (answer["status"], answer["by"], answer["commit"]) == ("passed", "tester", head)
    flags = [warning.split()[-2] for warning in answer["warnings"]]
    assert flags == ["--reviewer", "--artifact", "--fact"]
    assert token not in repo.text("run.jsonl")
    assert states(repo.verify()) == {"QA-1": "unverified"}
