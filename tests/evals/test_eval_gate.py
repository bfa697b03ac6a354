"""`evals` checks in a gate."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from evals.rows import ELSEWHERE, HERE, at, trials, usage, verify_here
from harness import Sandbox, ago, codes, states
from hypothesis import given, settings
from hypothesis import strategies as st

from qagate.api import InputError
from qagate.commands.prune import prune
from qagate.model.options import Options
from qagate.project.opening import open_project

HALF = {"min": {"pass@1": 0.5}}
MARGIN = {"baseline": "old", "min_difference": -0.1}
GOOD = trials("new", "ppf")
POSITIVE = trials("new", "p", control="positive", origin="oracle")
NEGATIVE = trials("new", "f", control="negative", origin="manual")
HUNDRED = {"input": 90, "output": 10}


def gate_of(check):
    return {"evals": [{"name": "e", "arm": "new", "tasks": "tasks.txt"} | check]}


def lists(tasks=3):
    return {"tasks.txt": "".join(f"t{n}\n" for n in range(tasks)), "tuning.txt": "t1\nother\n"}


def judged(folder, check, rows, tasks=3, gate=None, **policy):
    return verify_here(folder.put(lists(tasks)), gate_of(check) | (gate or {}), rows, **policy)


def assert_blocks(decision, code, words):
    assert codes(decision) == ({code} if code else set())
    assert words in " ".join(f"{finding.message} {finding.fix}" for finding in decision.findings)


def case(name, check, rows, code=None, words=""):
    return pytest.param(check, rows, code and f"eval-{code}", words, id=name)


def paired(new, old, **fields):
    return trials("new", new, **fields) + trials("old", old, commit=ELSEWHERE, **fields)


COST = {"baseline": "old", "max_token_increase": "10%"}
SPENT = paired("ppf", "ppf", tokens=HUNDRED)
SAME = HALF | {"baseline": "old", "same_config": "heat"}
CONTROLS = HALF | {"controls": True}


@pytest.mark.parametrize(
    ("check", "rows", "code", "words"),
    [
        case("holds", HALF, GOOD),
        case(
            "other evals and arms are not its business",
            HALF,
            GOOD + trials("x", "eeee") + trials("new", "f", eval="y"),
        ),
        case("below", HALF, trials("new", "pff"), "below-minimum", "0.3333"),
        case("no successes", {"min": {"successes": 1}}, trials("new", "fff"), "below-minimum", "is 0"),
        case("a pilot may try often", {"trials": "any", "min": {"successes": 1}}, trials("new", "ffp f ff")),
        case("pass@2", {"trials": 2, "min": {"pass@2": 1}}, trials("new", "pf fp pp")),
        case(
            "pass^2",
            {"trials": 2, "min": {"pass^2": 0.5}},
            trials("new", "pf fp pp"),
            "below-minimum",
            "pass^2",
        ),
        case("no trials", HALF, [], "incomplete", "no trial of `e`"),
        case("a mistyped arm", HALF, trials("neww", "ppp"), "incomplete", "did you mean `neww`"),
        case("a task dropped", HALF, trials("new", "pp-"), "incomplete", "1 of 3 listed tasks: t2"),
        case("a trial dropped", HALF | {"trials": 2}, trials("new", "pp -p pp"), "incomplete", "t1"),
        case(
            "a baseline's task dropped",
            HALF | {"baseline": "old"},
            paired("ppp", "p-p"),
            "incomplete",
            "`old`",
        ),
        case(
            "an oracle",
            HALF,
            trials("new", "pp") + trials("new", "--p", origin="oracle"),
            "incomplete",
            "real",
        ),
        case(
            "other code", HALF, trials("new", "ppp", commit=ELSEWHERE), "incomplete", "3 trials did not count"
        ),
        case("stale failures are dropped", HALF, GOOD + trials("new", "fffe", commit=ELSEWHERE)),
        case("no provenance", HALF, trials("new", "ppp", commit=None), "incomplete", "which commit"),
        case("a task added", HALF, trials("new", "ppfp"), "invalid", "t3"),
        case("a trial added", HALF, trials("new", "p p fp"), "invalid", "beyond"),
        case("retried until it passed", HALF, GOOD + trials("new", "--p"), "invalid", "t2 (trial 1)"),
        case("the same run twice", HALF, GOOD + GOOD, "invalid", "twice"),
        case("an anonymous first try", HALF, GOOD + trials("new", "--p", commit=None), "invalid", "t2"),
        case("an error", HALF, trials("new", "ppe"), "invalid", "max_errors"),
        case("an error retried", HALF | {"max_errors": 1}, trials("new", "p") + trials("new", "epf")),
        case("an error is a failure", HALF | {"max_errors": 1}, trials("new", "epf"), "below-minimum"),
        case(
            "a baseline's errors", HALF | {"baseline": "old"}, paired("ppp", "ppe"), "invalid", "`old` has 1"
        ),
        case("tuned on it", HALF | {"disjoint_from": "tuning.txt"}, GOOD, "invalid", "tuning.txt: t1"),
        case(
            "same config",
            SAME,
            trials("new", "ppf", config={"heat": 1}) + trials("old", "ppf", config={"heat": 1.0}),
        ),
        case(
            "other config",
            SAME,
            trials("new", "ppf", config={"heat": 1}) + trials("old", "ppf", config={"heat": 0}),
            "invalid",
            "0 in `old`, 1 in `new`",
        ),
        case(
            "config that differs by a fraction",
            SAME,
            trials("new", "ppf", config={"heat": 0.2}) + trials("old", "ppf", config={"heat": 0.7}),
            "invalid",
        ),
        case(
            "same nested config",
            SAME,
            trials("new", "ppf", config={"heat": {"a": [1]}})
            + trials("old", "ppf", config={"heat": {"a": [1.0]}}),
        ),
        case(
            "only the baseline has controls",
            CONTROLS | {"baseline": "old"},
            paired("ppf", "ppf") + [row | {"arm": "old"} for row in POSITIVE + NEGATIVE],
            "invalid",
            "`new` has no positive",
        ),
        case("no config", SAME, paired("ppf", "ppf"), "invalid", "missing from 6 trials"),
        case("controls", CONTROLS, GOOD + POSITIVE + NEGATIVE),
        case("no negative control", CONTROLS, GOOD + POSITIVE, "invalid", "no negative"),
        case(
            "a stale control", CONTROLS, GOOD + NEGATIVE + at(ELSEWHERE, POSITIVE), "invalid", "no positive"
        ),
        case(
            "an anonymous control", CONTROLS, GOOD + NEGATIVE + at(None, POSITIVE), "invalid", "no positive"
        ),
        case(
            "a grader that accepts a wrong answer",
            CONTROLS,
            GOOD + POSITIVE + NEGATIVE + trials("new", "p", control="negative"),
            "invalid",
            "a negative control passed",
        ),
        case("by slice with no slices", HALF | {"by_slice": True}, GOOD, "invalid", "no trial names a slice"),
        case(
            "a weak slice",
            HALF | {"by_slice": True},
            trials("new", "pp", slice="a") + trials("new", "--f"),
            "below-minimum",
            "(no slice)",
        ),
        case(
            "a task in two slices",
            HALF | {"by_slice": True, "baseline": "old"},
            trials("new", "ppp", slice="a") + trials("old", "ppp", slice="b"),
            "invalid",
            "two slices",
        ),
        case("tokens at the limit", COST, SPENT + usage("new", tokens={"input": 29, "output": 1})),
        case(
            "background tokens",
            COST,
            SPENT + usage("new", tokens={"input": 30, "output": 1}),
            "cost",
            "+10.3%",
        ),
        case("stale usage", COST, SPENT + usage("new", tokens=HUNDRED, commit=ELSEWHERE)),
        case("anonymous usage", COST, SPENT + usage("new", tokens=HUNDRED, commit=None), "cost"),
        case("zeros", COST, SPENT + usage("new", tokens={"input": 0, "output": 0}), "cost", "unknown"),
        case(
            "output left out", COST, trials("new", "ppf", tokens={"input": 90}) + SPENT[3:], "cost", "unknown"
        ),
        case(
            "input left out", COST, trials("new", "ppf", tokens={"output": 10}) + SPENT[3:], "cost", "unknown"
        ),
        case("neither arm reports input", COST, paired("ppf", "ppf", tokens={"output": 10})),
        case("neither arm reports output", COST, paired("ppf", "ppf", tokens={"input": 10})),
        case("no usage at all", COST, paired("ppf", "ppf"), "cost", "unknown"),
        case(
            "the baseline's are unknown",
            COST,
            SPENT[:3] + trials("old", "ppf"),
            "cost",
            "of `old` are unknown",
        ),
        case("enough of the baseline's are known", COST, SPENT + usage("old")),
        case(
            "a retried error was paid for",
            COST | {"max_errors": 1},
            SPENT + trials("new", "e", tokens=HUNDRED),
            "cost",
        ),
    ],
)
def test_rules(folder, check, rows, code, words):
    assert_blocks(judged(folder, check, rows), code, words)


@pytest.mark.parametrize(
    ("check", "rows", "code", "words"),
    [
        case("enough tasks", MARGIN, paired("p" * 35, "p" * 35)),
        case("one too few", MARGIN, paired("p" * 34, "p" * 34), "inconclusive", "about 35 tasks"),
        case("one task", MARGIN, paired("p", "f"), "inconclusive"),
        case("less confidence", MARGIN | {"confidence": 0.8}, paired("p" * 20, "p" * 20)),
        case(
            "repeats are not tasks",
            MARGIN | {"trials": 5},
            paired("ppppp " * 10, "ppppp " * 10),
            "inconclusive",
        ),
        case("regressed", MARGIN, paired("fp" * 20, "p" * 40), "regressed", "tasks lost: t0"),
        case("on the margin", MARGIN, paired("f" + "p" * 9, "p" * 10), "inconclusive", "no number of tasks"),
        case("bare, on the margin", MARGIN | {"confidence": "none"}, paired("f" + "p" * 9, "p" * 10)),
        case("bare, past it", MARGIN | {"confidence": "none"}, paired("f" + "p" * 8, "p" * 9), "regressed"),
        case("a required gain", MARGIN | {"min_difference": "5%"}, paired("p" * 20, "fp" * 10)),
        case("exactly the minimum", {"min": {"pass@1": 0.3}}, trials("new", "ppp" + "f" * 7)),
    ],
)
def test_margins(folder, check, rows, code, words):
    assert_blocks(judged(folder, check, rows, tasks=len({row["task"] for row in rows})), code, words)


@pytest.mark.parametrize(("by_slice", "code"), [(False, None), (True, "eval-regressed")])
def test_a_gain_in_one_slice_can_hide_a_loss_in_another(folder, by_slice, code):
    rows = paired("f" * 8, "p" * 8, slice="go") + paired("-" * 8 + "p" * 40, "-" * 8 + "f" * 40, slice="py")
    decision = judged(folder, MARGIN | {"by_slice": by_slice}, rows, tasks=48)
    assert_blocks(decision, code, "slice `go`" if code else "")


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        pytest.param(
            trials("new", "ppp", time=ago(days=9)), "eval-incomplete", id="old passes prove nothing"
        ),
        pytest.param(
            trials("new", "ppp", time=ago(days=9)) + trials("new", "ppf", time=ago()), None, id="renewed"
        ),
        pytest.param(
            trials("new", "ppf", time=ago(days=9)) + trials("new", "ppp", time=ago()),
            "eval-invalid",
            id="a failure cannot be waited out",
        ),
        *(
            pytest.param(
                trials("new", "---p", time=ago(days=9))
                + trials("new", "ppp", time=ago())
                + trials("new", "---p", time=ago(), **staged),
                "eval-invalid",
                id=f"an unlisted task is not replaced by {staged}",
            )
            for staged in ({"origin": "oracle"}, {"control": "positive"})
        ),
    ],
)
def test_max_age(folder, rows, code):
    unit = {"test": "dated", "status": "passed", "time": ago()}
    assert codes(judged(folder, HALF, [unit, *rows], gate={"max_age": "7d"})) - {"provenance-missing"} == {
        code
    } - {None}


def test_a_list_pruned_after_the_run_makes_it_stale_even_if_freshness_ignores_it(repo):
    commit = repo.policy(None, gate_of(HALF), files=lists(), freshness={"ignore": ["tasks.txt"]})
    repo.commit({"tasks.txt": "t0\nt1\n"})
    decision = repo.put({"run.jsonl": at(commit, trials("new", "pp"))}).verify()
    assert codes(decision) == {"eval-incomplete"}
    assert "tasks.txt has changed" in decision.findings[0].message


def test_other_changes_and_stale_runs_say_nothing_about_the_list(repo):
    before = repo.policy(None, gate_of(HALF), files=lists(4), freshness={"ignore": ["notes.md"]})
    after = repo.commit(lists(3))
    repo.commit({"notes.md": "Ran it."})
    assert repo.put({"run.jsonl": at(before, GOOD) + at(after, GOOD)}).verify().passed


def waiving(folder, code):
    expires = f"{datetime.now(UTC) + timedelta(days=2):%F}"
    waiver = {"code": code, "subject": "e", "reason": "outage", "owner": "qa", "expires": expires}
    return folder.put({"waivers.yaml": [waiver]})


def test_waiving_missing_trials_does_not_waive_the_minimum(folder):
    decision = judged(waiving(folder, "eval-incomplete"), HALF, trials("new", "ff-"), waivers="waivers.yaml")
    assert (codes(decision, "waived"), codes(decision)) == ({"eval-incomplete"}, {"eval-below-minimum"})


def interrupted_and_retried(first, second):
    run = {"type": "run", "suite": "eval", "command": "eval"}
    return [
        run | {"id": "a"},
        *trials("new", first, run="a"),
        {"type": "end", "run": "a", "error": "it was interrupted by SIGINT"},
        run | {"id": "b", "retries": "a"},
        *trials("new", second, run="b"),
        {"type": "end", "run": "b", "exit_code": 0},
    ]


@pytest.mark.parametrize(("first", "left"), [("pp", set()), ("pf", {"eval-invalid"})])
def test_pruning_clears_an_interrupted_run_unless_a_trial_failed(repo, first, left):
    commit = repo.policy(None, gate_of(HALF), files=lists())
    decision = repo.put({"run.jsonl": at(commit, interrupted_and_retried(first, "ppp"))}).verify()
    assert "`qagate prune --damaged`" in decision.findings[0].fix
    prune(open_project(Options(), repo.path), "run.jsonl", damaged=True)
    assert codes(repo.verify()) == left


@pytest.mark.parametrize(
    ("check", "rows", "code", "words"),
    [
        case("still good enough", HALF, interrupted_and_retried("pf", "ppp")),
        case("the failures stand", HALF, interrupted_and_retried("ff", "ppp"), "below-minimum"),
        case("a later failure too", HALF, interrupted_and_retried("pp", "ffp"), "below-minimum"),
        case(
            "a baseline's passes stand",
            MARGIN | {"confidence": "none"},
            paired("ppf", "ppp") + trials("old", "fff"),
            "regressed",
        ),
    ],
)
def test_a_waived_repeat_gains_nothing(folder, check, rows, code, words):
    decision = judged(waiving(folder, "eval-invalid"), check, rows, waivers="waivers.yaml")
    assert_blocks(decision, code, words)


@pytest.mark.parametrize(
    ("status", "words"), [("failed", "has no negative control"), ("passed", "a negative control passed")]
)
def test_an_old_control_can_only_count_against(folder, status, words):
    old = NEGATIVE[0] | {"time": ago(days=9), "status": status}
    rows = [*(row | {"time": ago()} for row in GOOD + POSITIVE), old]
    decision = judged(folder, CONTROLS, rows, gate={"max_age": "7d"})
    assert words in " ".join(finding.message for finding in decision.findings)


@pytest.mark.parametrize(("build", "code"), [(7, None), (6, "eval-incomplete")])
def test_each_trial_must_be_of_the_build_asked_for(folder, build, code):
    rows = trials("new", "pp", facts={"build": 7}) + trials("new", "--p", facts={"build": build})
    assert codes(judged(folder, HALF, rows, facts={"build": "7"})) == {code} - {None}


@pytest.mark.parametrize(("days", "state"), [(0, "passed"), (0.5, "failed")])
def test_trials_must_come_after_their_scenarios_signal(folder, days, state):
    signal = {"type": "signal", "id": "INC-1", "kind": "incident", "scenario": "AGT-1", "time": ago(hours=1)}
    rows = [signal, *trials("new", "ppp", time=ago(days=days))]
    decision = judged(folder, HALF | {"scenario": "AGT-1"}, rows, scenarios={"AGT-1": {}})
    assert states(decision) == {"AGT-1": state}


@pytest.mark.parametrize(
    ("others", "state"),
    [
        pytest.param({}, "passed", id="all alike"),
        pytest.param({"level": "L2"}, "missing", id="at two levels"),
        pytest.param({"env": {"os": "mac"}}, "missing", id="on two systems"),
    ],
)
def test_a_check_proves_only_what_all_its_trials_share(folder, others, state):
    where = {"level": "L7", "env": {"os": "linux"}}
    rows = trials("new", "pp", **where) + trials("new", "--p", **where | others)
    scenarios = {"AGT-1": {"levels": ["L7"], "matrix": {"os": ["linux"]}}}
    decision = judged(folder, HALF | {"scenario": "AGT-1"}, rows, scenarios=scenarios)
    assert states(decision) == {"AGT-1@L7[os=linux]": state}


def test_one_anonymous_trial_among_others_is_pointed_out(folder):
    rows = trials("new", "pp") + trials("new", "--p", commit=None)
    decision = judged(folder, HALF, rows, gate={"provenance": "optional"})
    assert codes(decision, "warn") == {"provenance-missing"}


@pytest.mark.parametrize(("outcomes", "state"), [("ppf", "passed"), ("pff", "failed")])
def test_a_check_proves_its_scenario_where_its_trials_ran(folder, outcomes, state):
    scenarios = {"AGT-1": {"levels": ["L7"], "matrix": {"os": ["linux", "mac"]}}}
    rows = trials("new", outcomes, env={"os": "linux"})
    decision = judged(folder, HALF | {"scenario": "agt-1", "level": "L7"}, rows, scenarios=scenarios)
    assert states(decision) == {"AGT-1@L7[os=linux]": state, "AGT-1@L7[os=mac]": "missing"}


def test_a_finding_points_at_both_attempts_and_at_the_check(folder):
    (finding,) = judged(folder, HALF, GOOD + trials("new", "--p")).findings
    assert [*map(str, finding.sources[:2]), finding.sources[2].path] == [
        "run.jsonl:4",
        "run.jsonl:5",
        "qagate.yaml",
    ]


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ({}, "no threshold"),
        ({"min": {}}, "no threshold"),
        ({"min": {"pass@1": 40}}, "not a rate"),
        ({"min": {"accuracy": 0.4}}, "not a figure"),
        ({"min": {"pass^3": 0.4}}, "needs `trials: 3`"),
        ({"min_difference": -0.1}, "needs a `baseline`"),
        (MARGIN | {"min_difference": -10}, "between -1 and 1"),
        (MARGIN | {"confidence": 95}, "not a confidence"),
        (MARGIN | {"baseline": "new"}, "the same"),
        (COST | {"max_token_increase": 20}, "20% or 2000%"),
        (HALF | {"trials": "any"}, "pilot"),
    ],
)
def test_a_check_that_makes_no_sense_is_refused(folder, check, words):
    with pytest.raises(InputError, match=words):
        judged(folder, check, GOOD)


NOISE = st.fixed_dictionaries(
    {"type": st.just("trial"), "eval": st.just("e")}
    | {
        name: st.sampled_from(values)
        for name, values in {
            "arm": ["new", "new", "old"],
            "task": ["t0", "t1", "t2", "t9"],
            "trial": [1, 1, 2],
            "status": ["passed", "failed", "error"],
            "slice": [None, "a", "b"],
            "origin": ["real", "real", "oracle"],
            "commit": [ELSEWHERE, HERE, None],
            "tokens": [None, HUNDRED],
            "cost_usd": [None, 0.1, 0.7],
        }.items()
    }
)


@pytest.fixture(scope="module")
def no_git(tmp_path_factory):
    check = (
        {"name": "e", "arm": "new", "tasks": "tasks.txt", "max_errors": 1, "confidence": "none"}
        | HALF
        | MARGIN
    )
    policy = {"version": 1, "gates": {"release": {"evals": [check]}}}
    sandbox = Sandbox(tmp_path_factory.mktemp("evals")).put(
        {"qagate.yaml": policy, "tasks.txt": "t0\nt1\nt2\n"}
    )
    return lambda rows: sandbox.put({"run.jsonl": rows}).verify(no_git=True, commit=HERE)


@settings(max_examples=60)
@given(st.lists(NOISE, min_size=1, max_size=8), st.randoms(use_true_random=False))
def test_order_changes_nothing(no_git, noise, chance):
    def said(decision):
        return json.dumps(decision.evals, allow_nan=False), [(f.code, f.message) for f in decision.findings]

    rows = at(HERE, paired("ppf", "pfp")) + noise
    assert said(no_git(rows)) == said(no_git(chance.sample(rows, len(rows))))


@settings(max_examples=60)
@given(st.sampled_from(["pff", "ffp", "pp-", "ppf"]), st.lists(NOISE, max_size=6))
def test_no_further_trial_rescues_an_arm_unless_it_is_a_real_one_that_was_missing(no_git, outcomes, noise):
    fills = {"arm": "new", "task": "t2", "trial": 1, "origin": "real", "commit": HERE}
    others = [row for row in noise if outcomes[2] != "-" or not fills.items() <= row.items()]
    assert not no_git(at(HERE, paired(outcomes, "ppp")) + others).passed
