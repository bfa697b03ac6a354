"""A Harbor job's folder as trials."""

import json
import shutil
from pathlib import Path

import pytest
from harness import codes

from qagate.adapters.document import Document
from qagate.checks.evals.formats import harbor
from qagate.checks.evals.records import Tokens, Trial
from qagate.commands.evals import eval_report
from qagate.model.errors import Unreadable

JOB = Path(__file__).parent / "logs" / "harbor"
ARM, PASSED = "terminus-2 / m1", "sort__zzzzzzz"


@pytest.fixture
def job(tmp_path):
    return Path(shutil.copytree(JOB, tmp_path / "jobs" / "one"))


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def read(job):
    return list(harbor.read(Document(job)))


def told(job):
    return sorted(
        f"{item.task}/{item.trial} {item.status}" if isinstance(item, Trial) else item.code
        for item in read(job)
    )


def first_sort(job):
    return next(one for one in read(job) if (one.task, one.trial) == ("acme/sort", 1))


def test_a_job():
    assert told(JOB) == [
        *("acme/build/1 error", "acme/build/2 error"),
        *("acme/parse/1 passed", "acme/parse/2 failed"),
        *("acme/sort/1 passed", "acme/sort/2 failed"),
    ]
    trial = first_sort(JOB)
    assert (trial.eval, trial.arm, trial.tokens, trial.duration) == ("chores", ARM, Tokens(900, 100, 300), 30)
    assert (trial.config["max_turns"], trial.config["model"], trial.cost_usd) == (40, "m1", 0.25)
    assert [one.task for one in read(JOB) if one.truncated] == ["acme/parse"]


def rewards(**values):
    return {"verifier_result": {"rewards": values}}


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        pytest.param(rewards(reward=0.9), "failed", id="partly"),
        pytest.param(rewards(reward=1, steps=12), "passed", id="other figures beside the reward"),
        pytest.param(rewards(style=1, tests=0), "failed", id="one of several"),
        pytest.param(rewards(reward=None), "error", id="not a number"),
        pytest.param(rewards(), "error", id="no reward"),
        pytest.param({"verifier_result": None}, "error", id="not graded"),
        pytest.param({"reward_valid": False}, "error", id="Harbor disowns the reward"),
        pytest.param({"exception_info": {"exception_type": "KeyError"}}, "error", id="crashed"),
        pytest.param(
            {"step_results": [{"exception_info": {"exception_type": "X"}}]}, "error", id="in a step"
        ),
    ],
)
def test_only_a_graded_trial_that_did_not_crash_passes(job, fields, status):
    edit(job / PASSED / "result.json", **fields)
    assert first_sort(job).status == status


def test_steps_are_summed_and_an_oracle_is_not_real(job):
    steps = [{"agent_result": {"n_input_tokens": 5, "n_output_tokens": 1}}] * 2
    edit(job / PASSED / "result.json", agent_result=None, step_results=steps, agent_info={"name": "oracle"})
    (trial,) = (one for one in read(job) if one.arm == "oracle")
    assert (trial.tokens, trial.origin, trial.control) == (Tokens(10, 2), "oracle", "positive")


def test_a_trial_that_was_killed_is_an_error_under_its_true_name(job):
    result = job / PASSED / "result.json"
    (job / PASSED / "config.json").write_text(json.dumps(json.loads(result.read_text())["config"]))
    result.unlink()
    assert told(job)[-3:] == ["acme/sort/1 failed", "acme/sort/2 error", "run-incomplete"]
    assert {one.arm for one in read(job) if isinstance(one, Trial)} == {ARM}


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda job: shutil.rmtree(job / PASSED), id="a folder is gone"),
        pytest.param(lambda job: edit(job / "result.json", finished_at=None), id="still running"),
        pytest.param(lambda job: edit(job / "result.json", stats={"n_retries": 1}), id="an untraced retry"),
    ],
)
def test_nothing_is_dropped_in_silence(job, damage):
    damage(job)
    assert "run-incomplete" in told(job)


def test_a_retry_is_an_error_of_the_trial_that_the_log_names(job):
    edit(job / "result.json", stats={"n_retries": 1})
    (job / "job.log").write_text(
        f"Trial {PASSED} failed with exception ApiError. Retrying in 1.00 seconds...\n"
    )
    assert told(job)[-3:] == ["acme/sort/1 error", "acme/sort/1 passed", "acme/sort/2 failed"]


@pytest.mark.parametrize(("text", "words"), [("{", f"{PASSED}/result.json"), (None, "the reward 7")])
def test_a_result_that_makes_no_sense_is_refused(job, text, words):
    result = job / PASSED / "result.json"
    edit(result, **rewards(reward=7))
    result.write_text(text or result.read_text())
    with pytest.raises(Unreadable, match=words):
        read(job)


@pytest.mark.parametrize("name", ["..", ".", "result.json", PASSED, f"{PASSED}/result.json", "*/result.json"])
def test_any_part_of_a_job_stands_for_all_of_it(job, name):
    (job / PASSED / "cut.json").write_text("{")
    found = eval_report([f"{job}/{name}"])
    assert (found.evals["chores"]["arms"][ARM]["trials"], found.findings) == (6, [])


def test_a_job_is_gated_sealed_and_replayed_without_its_verifiers_reports(repo):
    check = {
        "name": "chores",
        "arm": ARM,
        "tasks": "t.txt",
        "trials": 2,
        "max_errors": 2,
        "min": {"pass@2": 0.6},
    }
    repo.policy(None, {"evals": [check]}, files={"t.txt": "acme/sort\nacme/parse\nacme/build\n"})
    shutil.copytree(JOB, repo.path / "jobs" / "one")
    failing = '<testsuite><testcase name="a"><failure/></testcase></testsuite>'
    repo.put({f"jobs/one/{PASSED}/verifier/junit.xml": failing})
    assert codes(repo.verify("jobs")) == {"eval-incomplete"}
    commit = repo.git("rev-parse", "HEAD")
    for result in (repo.path / "jobs").glob("*/*/result.json"):
        edit(result, started_at=None)
    assert repo.cli("verify", "jobs", "--produced-at", commit).returncode == 0
    repo.cli("seal", "bundle.zip", expect=0)
    assert "PASS" in repo.cli("replay", "bundle.zip").stdout
