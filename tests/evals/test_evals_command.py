"""`qagate evals`, and the example project."""

import json
import runpy
import shutil

import pytest
from evals.rows import trials, usage
from harness import ROOT, codes

from qagate.api import InputError
from qagate.checks.evals.lines import report_lines
from qagate.commands.evals import eval_report
from qagate.text.lines import plain

HUNDRED = {"input": 90, "output": 10, "cached": 50}


@pytest.fixture
def reported(folder):
    def report(rows, **options):
        return eval_report([str(folder.put({"run.jsonl": rows}).path / "run.jsonl")], **options).evals

    return report


def test_spending_states_its_coverage(reported):
    rows = trials("a", "pf", tokens=HUNDRED, cost_usd=0.25) + trials(
        "a", "--f", tokens={"input": 0}, cost_usd=0
    )
    rows += usage("a", tokens={"input": 100}) + trials("a", "p", origin="oracle", tokens=HUNDRED)
    evals = reported(rows)
    arm = evals["e"]["arms"]["a"]
    expected = {"total": 300, "trials": 200, "usage": 100, "cached": 100, "reasoning": None}
    assert (
        arm["tokens"].items()
        >= (expected | {"unknown_trials": 1, "per_task": 100, "per_success": 300}).items()
    )
    assert arm["cost_usd"].items() >= {"total": 0.5, "unknown_trials": 1, "unknown_usage": 1}.items()
    assert "known for 2 of 3 trials" in plain(report_lines(evals))


def test_with_no_success_there_is_no_cost_per_success(reported):
    evals = reported(trials("a", "f", tokens=HUNDRED))
    assert evals["e"]["arms"]["a"]["tokens"]["per_success"] is None
    assert "n/a" in plain(report_lines(evals))


def test_unequal_trial_counts_weigh_each_task_alike(reported):
    arm = reported(trials("a", "pppp ff"))["e"]["arms"]["a"]
    assert arm["pass_at"] == arm["pass_hat"] == {"1": 0.5, "2": 0.5}


def test_an_arm_with_only_controls_has_no_rates(reported):
    evals = reported(trials("a", "p", control="positive"))
    assert (evals["e"]["arms"]["a"]["pass_at"], evals["e"]["arms"]["a"]["interval"]) == ({}, None)
    assert "1 trial left out" in plain(report_lines(evals))


def test_a_pair_names_its_tasks_and_leaves_out_those_of_one_arm(reported):
    paired = reported(trials("a", "pfpp") + trials("b", "fpp"), baseline="b")["e"]["paired"]
    assert (paired["gained_tasks"], paired["lost_tasks"], paired["unpaired"]) == (["t0"], ["t1"], 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "ee"}, "did you mean `e`"),
        ({"arm": "newer"}, "did you mean `new`"),
        ({"baseline": "old"}, "add `--arm` with one of new, other"),
        ({"arm": "old", "baseline": "old"}, "the same"),
        ({"arm": "other", "baseline": "old"}, "no task of `e` in common"),
    ],
)
def test_a_choice_that_fits_nothing_is_refused(reported, options, words):
    with pytest.raises(InputError, match=words):
        reported(trials("new", "p") + trials("old", "p") + trials("other", "-p"), **options)


def test_a_damaged_input_is_reported_beside_the_rest(folder):
    secret = "ghp_" + "a1B2" * 9
    folder.put({"a.jsonl": trials(f"\x1b[2J {secret}", "pf"), "b.jsonl": '{"type": "trial", "task": 1}\n'})
    done = folder.cli("evals", "a.jsonl", "b.jsonl", expect=1)
    assert "0.500" in done.stdout
    assert "b.jsonl:1" in done.stderr
    assert "\x1b" not in done.stdout
    assert secret not in done.stdout


def test_the_example_passes_and_then_catches_a_regression(repo):
    shutil.copytree(ROOT / "examples" / "agent-eval", repo.path, dirs_exist_ok=True)
    repo.git("add", ".")
    repo.commit()
    repo.cli("run", "eval", expect=0)
    decision = repo.verify()
    assert (decision.verdict, decision.findings) == ("PASS", ())

    inputs = "run.jsonl", "evals/synthetic-v1.3.jsonl"
    report = json.loads(repo.cli("evals", *inputs, "--baseline", "v1.3", "--format", "json", expect=0).stdout)
    assert report["evals"]["support"]["arms"] == decision.evals["support"]["arms"]

    repo.commit(
        {"qagate.yaml": repo.text("qagate.yaml").replace("simulate.py", "simulate.py --forgets refund")}
    )
    repo.cli("run", "eval", expect=0)
    assert "eval-regressed" in codes(repo.verify())


def test_the_benchmark_input_passes(folder):
    runpy.run_path(str(ROOT / "benchmarks" / "trial_inputs.py"))["write_trials"](folder.path, 5000)
    decision = folder.verify(no_git=True)
    assert decision.passed
    assert sum(arm["trials"] for arm in decision.evals["bench"]["arms"].values()) == 5000
