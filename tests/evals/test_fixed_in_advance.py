"""Thresholds and task lists are held to what they were when the trials were run."""

import json
import sys

import pytest
from engine.memory import FakeWorld, judge
from evals.rows import at, trials, usage
from evals.test_eval_gate import HALF, gate_of, lists
from harness import codes

THEN = "b" * 40
SPENT = {"tokens": {"input": 90, "output": 10}, "slice": "s", "labels": {"lang": "go"}}
SPENT["config"] = {"model": "m"}
ROWS = trials("new", "ppp", **SPENT) + trials("old", "fff", **SPENT) + trials("older", "fff", **SPENT)
COMMON = {"baseline": "old", "confidence": "none"}
BETTER, CHEAPER, SAFE = {"min_difference": 0.5}, {"max_token_increase": "-10%"}, {"max_lost": 0}
ONCE = {"min": {"successes": 1}, "baseline": None}
STRICT = {"min": {"pass@1": 0.9}}
SAME, CONSTANT = {"same_config": "model"}, {"constant": "model"}


class EarlierPolicy(FakeWorld):
    def __init__(self, gates):
        super().__init__({THEN: {"qagate.yaml": "then"}}, {"qagate.yaml": "now"})
        self._gates = gates

    def fixed_checks(self, source):
        return self._gates and json.dumps({"evals": self._gates})


def checks(*own):
    return [gate_of(COMMON | one)["evals"][0] for one in own]


def after(then, now, rows=ROWS, **options):
    """`then` is the checks by gate."""
    files = lists() | {"same.txt": lists()["tasks.txt"], "other.txt": "x\n"}
    return judge(at(THEN, rows), EarlierPolicy(then), gate={"evals": now}, files=files, **options)


def quota(**least):
    return HALF | {"quota": {"lang": least}}


def expected(**models):
    return HALF | {"expect_config": {arm: {"model": model} for arm, model in models.items()}}


def case(name, then, now, words=None):
    return pytest.param(then, now, words, id=name)


@pytest.mark.parametrize(
    ("then", "now", "words"),
    [
        case("a lower minimum", STRICT, HALF, "`min.pass@1` was 0.9 and is 0.5"),
        case("a higher minimum", HALF, STRICT),
        case("one is added", HALF, HALF | SAFE),
        case("one is gone", HALF | BETTER, HALF, "`min_difference` was +0.5 and is gone"),
        case("more may be lost", SAFE, {"max_lost": 1}, "was 0 and is 1"),
        case("more tokens", CHEAPER, {"max_token_increase": "150%"}, "was -10% and is +150%"),
        case("a set is added", {"any_of": [CHEAPER]}, {"any_of": [CHEAPER, BETTER]}, "or (min_difference"),
        case("a stricter set is added", {"any_of": [SAFE]}, {"any_of": [SAFE, SAFE | HALF]}, "`any_of`"),
        case("a set is dropped", {"any_of": [CHEAPER, BETTER]}, {"any_of": [BETTER]}),
        case("sets change places", {"any_of": [CHEAPER, BETTER]}, {"any_of": [BETTER, CHEAPER]}),
        case("a set is looser", {"any_of": [CHEAPER | SAFE]}, {"any_of": [SAFE]}, "is (max_lost 0)"),
        case("the sets are gone", HALF | {"any_of": [SAFE]}, HALF, "and is gone"),
        case("a set becomes the check's own", {"any_of": [CHEAPER, BETTER]}, BETTER),
        case("its own becomes one of two sets", CHEAPER, {"any_of": [CHEAPER, BETTER]}, "is gone"),
        case("sets are added beside its own", HALF, HALF | {"any_of": [CHEAPER, BETTER]}),
        case("no confidence", HALF | {"confidence": 0.9}, HALF, "was 0.9 and is none"),
        case("more confidence", HALF, HALF | {"confidence": 0.9}),
        case("more errors", HALF, HALF | {"max_errors": 2}, "was 0 and is 2"),
        case("more tries at a success", ONCE, ONCE | {"trials": "any"}, "`trials` was 1 and is any"),
        case("fewer tries at a success", ONCE | {"trials": "any"}, ONCE),
        case("a label is dropped", HALF | {"by": "lang"}, HALF, "was [lang] and is []"),
        case("slices are dropped", HALF | {"by_slice": True}, HALF, "`by_slice`"),
        case("controls are dropped", HALF | {"controls": True}, HALF, "`controls` was true and is false"),
        case("classes are dropped", HALF | {"classify": True}, HALF, "`classify` was true"),
        case("classes are asked for", HALF, HALF | {"classify": True}),
        case("a lower quota", quota(go=9), quota(go=3), "`quota.lang.go` was 9 and is 3"),
        case("a quota is gone", quota(go=3, rust=1), quota(go=3), "`quota.lang.rust` was 1 and is gone"),
        case("a higher quota", quota(go=1), quota(go=3)),
        case("a setting may differ", HALF | SAME, HALF, "`same_config` was [model] and is []"),
        case("it may differ between arms", HALF | SAME, HALF | CONSTANT, "`same_config`"),
        case("a setting may change", HALF | CONSTANT, HALF, "`constant` was [model] and is []"),
        case("a constant must now be the same", HALF | CONSTANT, HALF | SAME),
        case("another setting", expected(new="x"), expected(new="m"), 'new.model` was "x" and is "m"'),
        case("the baseline's setting is gone", expected(old="x"), HALF, 'old.model` was "x" and is gone'),
        case("it goes with an idle baseline", expected(old="x"), HALF | {"baseline": None}),
        case("one more setting", expected(new="m"), expected(new="m", old="m")),
        case("stopping early at a rate", HALF | {"trials": 3}, HALF, "`trials` was 3 and is 1"),
        case("stopping early at a success", ONCE | {"trials": 3}, ONCE),
        case("another baseline", SAFE, SAFE | {"baseline": "older"}, "was `old` and is `older`"),
        case("another arm", STRICT | {"arm": "newer"}, HALF, "was 0.9"),
        case("another eval", STRICT | {"name": "f"}, HALF),
    ],
)
def test_a_check_that_changed_after_the_run(then, now, words):
    decision = after({"release": checks(then)}, checks(now))
    assert codes(decision) == ({"eval-loosened"} if words else set())
    assert not words or words in decision.findings[0].message


@pytest.mark.parametrize(
    ("then", "now", "is_loosened"),
    [
        pytest.param({"before": checks(STRICT)}, checks(HALF), True, id="a gate is renamed"),
        pytest.param({"release": checks(HALF), "x": checks(STRICT)}, checks(HALF), False, id="another gate"),
        pytest.param({"release": checks(HALF, SAFE)}, checks(SAFE, HALF), False, id="two checks swap"),
        pytest.param({"release": checks(HALF, SAFE)}, checks(HALF), True, id="one of two is removed"),
    ],
)
def test_which_check_it_was(then, now, is_loosened):
    assert codes(after(then, now)) == ({"eval-loosened"} if is_loosened else set())


@pytest.mark.parametrize(
    "then", [{"tasks": "same.txt"}, {"prefix": "other.txt"}, {"disjoint_from": "other.txt"}]
)
def test_trials_under_other_lists_are_stale(then):
    decision = after({"release": checks(HALF | then)}, checks(HALF))
    assert codes(decision) == {"eval-incomplete"}
    assert f"`{next(iter(then))}` has changed since" in decision.findings[0].message


def test_a_policy_that_cannot_be_read_is_a_warning():
    decision = after(None, checks(HALF))
    assert (decision.passed, codes(decision, "warn")) == (True, {"eval-loosened"})


def test_the_first_revision_of_the_rules_knows_neither_loosening_nor_accounts():
    rows = ROWS + usage("new", task="t0", tokens={"input": 20})
    decision = after({"release": checks(STRICT)}, checks(HALF), rows, rules=1)
    assert (decision.passed, decision.evals["e"]["arms"]["new"]["tokens"]["total"]) == (True, 320)


def test_a_committed_policy_is_read_from_git_and_a_bundle_keeps_the_answer(repo):
    commit = repo.policy(None, gate_of(STRICT), files=lists())
    repo.policy(None, gate_of(HALF))
    repo.put({"run.jsonl": at(commit, trials("new", "ppf"))})
    assert codes(repo.verify()) == {"eval-loosened"}
    assert repo.cli("verify").returncode == 1
    repo.cli("seal", "bundle.zip", expect=0)
    assert "BLOCK" in repo.cli("replay", "bundle.zip").stdout


def test_a_run_notes_the_checks_of_a_policy_that_is_not_committed(repo):
    repo.policy(
        None, gate_of(HALF), files=lists() | {"rows.txt": "\n".join(map(json.dumps, trials("new", "ppf")))}
    )

    def state(check):
        return repo.put({"qagate.yaml": {"version": 1, "gates": {"release": gate_of(check)}}})

    copy = "import shutil; shutil.copy('rows.txt', 'out.jsonl')"
    state(STRICT).cli("run", "--report", "out.jsonl", "--", sys.executable, "-c", copy)
    assert codes(state(HALF).verify()) == {"eval-loosened"}
    assert codes(state(STRICT | {"max_errors": 0}).verify()) == {"eval-below-minimum"}
