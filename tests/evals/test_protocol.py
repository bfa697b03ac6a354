"""The protocol of an `evals` check: its prefix, settings, groups, sets of thresholds and accounts."""

import pytest
from evals.rows import ELSEWHERE, trials, usage
from evals.test_eval_gate import HALF, assert_blocks, case, judged, waiving
from harness import codes

from qagate.api import InputError

BARE = {"baseline": "old", "confidence": "none"}
PREFIX = HALF | {"prefix": "earlier.txt"}
EITHER = BARE | {"any_of": [{"min_difference": 0.05}, {"min_difference": 0, "max_token_increase": "-10%"}]}
COST = {"baseline": "old", "max_token_increase": "10%"}
NEW, OLD = trials("new", "ppff"), trials("old", "ppff")


def spent(total):
    return {"input": total - 10, "output": 10}


def early(arm, outcomes, **fields):
    return [row | {"task": row["task"].replace("t", "early")} for row in trials(arm, outcomes, **fields)]


def each(rows, field, values):
    return [row | {field: value} for row, value in zip(rows, values, strict=True)]


def labelled(rows, names):
    return each(rows, "labels", [None if name == "-" else {"lang": name} for name in names.split()])


def account(task, total, **fields):
    return usage("new", task=task, tokens=total and spent(total), **fields)


PAID_NEW, PAID_OLD = (trials(arm, "ppff", tokens=spent(100)) for arm in ("new", "old"))
CLASSED = {"failure": "wrong-patch", "owner": "runtime"}
BY = {"by": ["lang"]}
CLEAN = HALF | {"expect_config": {"new": {"heat": 1, "tools": ["shell"]}}}


def judged_four(folder, check, rows, **policy):
    folder.put({"earlier.txt": "early0\nearly1\n", "overlap.txt": "t0\n"})
    return judged(folder, check, rows, tasks=4, **policy)


@pytest.mark.parametrize(
    ("check", "rows", "code", "words"),
    [
        case("a prefix is in no rate", PREFIX, NEW + early("new", "ff")),
        case("a prefix task is missing", PREFIX, NEW + early("new", "p"), "incomplete", "2 prefix tasks"),
        case("a prefix task is retried", PREFIX, NEW + early("new", "pp") * 2, "invalid", "graded attempt"),
        case("a prefix task errs", PREFIX, NEW + early("new", "pe"), "invalid", "max_errors"),
        case("a prefix overlaps", HALF | {"prefix": "overlap.txt"}, NEW, "invalid", "with its prefix: t0"),
        case(
            "a prefix of unknown cost",
            PREFIX | COST,
            PAID_NEW + PAID_OLD + early("new", "pp") + early("old", "pp", tokens=spent(100)),
            "cost",
            "2 records of `new` are unknown",
        ),
        case(
            "a prefix meets no quota",
            PREFIX | {"quota": {"lang": {"go": 2}}},
            labelled(NEW, "go c c c") + labelled(early("new", "pp"), "go go"),
            "incomplete",
            "1 task with `lang` `go`, and the quota is 2",
        ),
        case("a quota is met", HALF | {"quota": {"lang": {"go": 2}}}, labelled(NEW, "go c go -")),
        case("a quota with no labels", HALF | {"quota": {"lang": {"go": 1}}}, NEW, "incomplete", "are none"),
        case(
            "constant where given",
            HALF | {"constant": "s"},
            each(NEW, "config", [{"s": 1}, {}, {"s": 1.0}, {}]),
        ),
        case(
            "not constant",
            HALF | {"constant": "s"},
            each(NEW, "config", [{"s": 1}, {}, {"s": 2}, {}]),
            "invalid",
            "1 in `new`, 2 in `new`",
        ),
        case("as expected", CLEAN, trials("new", "ppff", config={"heat": 1.0, "tools": ["shell"]})),
        case(
            "not as expected",
            CLEAN,
            trials("new", "ppff", config={"heat": 1, "tools": []}),
            "invalid",
            "is []",
        ),
        case("expected and absent", CLEAN, NEW, "invalid", "is missing in 4 trials"),
        case("classified", HALF | {"classify": True}, trials("new", "ppff", **CLASSED)),
        case(
            "no owner", HALF | {"classify": True}, trials("new", "ppff", failure="x"), "incomplete", "t2, t3"
        ),
        case("lost no more than allowed", BARE | {"max_lost": 1}, trials("new", "fppp") + OLD),
        case(
            "lost whatever is gained",
            BARE | {"max_lost": 0},
            trials("new", "fppp") + OLD,
            "regressed",
            ": t0",
        ),
        case("better", EITHER, trials("new", "pppf") + OLD),
        case("cheaper", EITHER, trials("new", "ppff", tokens=spent(90)) + PAID_OLD),
        case("neither", EITHER, PAID_NEW + PAID_OLD, "regressed", "Set 2: `new` used 400 tokens"),
        case("cheaper is unknown", EITHER, NEW + PAID_OLD, "regressed", "are unknown"),
        case(
            "a set uses the confidence",
            EITHER | {"confidence": 0.95},
            trials("new", "pppf") + OLD,
            "inconclusive",
        ),
        case("each value holds", HALF | BY, labelled(NEW, "go c go c")),
        case("one value falls short", HALF | BY, labelled(NEW, "go go go -"), "below-minimum", "(no lang)"),
        case("no trial has the label", HALF | BY, NEW, "invalid", "no trial has the label `lang`"),
        case(
            "labels of another shape", HALF | BY, trials("new", "ppff", labels=["go"]), "invalid", "no trial"
        ),
        case(
            "the arms disagree on a label",
            HALF | BY | BARE,
            labelled(NEW, "go c go c") + labelled(OLD, "go c go d"),
            "invalid",
            "two values of `lang`: t3",
        ),
        case(
            "no set holds for one value",
            EITHER | BY,
            labelled(trials("new", "pppf", tokens=spent(100)), "go c go c") + PAID_OLD,
            "regressed",
            "holds with `lang` `c`",
        ),
        case(
            "one value costs more",
            COST | BY,
            each(labelled(NEW, "go go c c"), "tokens", map(spent, (50, 50, 150, 150))) + PAID_OLD,
            "cost",
            "`c` used 300 tokens against 200",
        ),
        case(
            "a slice may cost more",
            COST | {"by_slice": True},
            each(each(NEW, "slice", "aabb"), "tokens", map(spent, (50, 50, 150, 150))) + PAID_OLD,
        ),
    ],
)
def test_protocol(folder, check, rows, code, words):
    assert_blocks(judged_four(folder, check, rows), code, words)


UNPAID = [PAID_NEW[0] | {"tokens": None}, *PAID_NEW[1:]]


@pytest.mark.parametrize(
    ("rows", "total", "unknown"),
    [
        pytest.param(
            PAID_NEW + account("t0", 30) + account("t0", 40), 370, 0, id="summed, in place of its own"
        ),
        pytest.param(UNPAID + account("t0", 30), 330, 0, id="where it has none"),
        pytest.param(PAID_NEW + trials("new", "e") + account("t0", 30), 330, 0, id="once for all attempts"),
        pytest.param(PAID_NEW + account("t0", 30) + account("t0", None), 330, 1, id="partly known"),
        pytest.param(PAID_NEW + account("t0", None, requests=2), 400, 0, id="only its requests"),
        pytest.param(UNPAID + account("t0", 30, commit=ELSEWHERE), 300, 1, id="stale"),
        pytest.param(UNPAID + account("t0", 30, commit=None), 300, 1, id="anonymous cannot make known"),
        pytest.param(PAID_NEW + account("t0", 30, commit=None), 400, 0, id="anonymous cannot lower"),
        pytest.param(PAID_NEW + account("t0", 130, commit=None), 430, 0, id="anonymous can raise"),
        pytest.param(PAID_NEW + account("t9", 30), 430, 0, id="no such task"),
        pytest.param(PAID_NEW + account("t0", 30, trial="last"), 430, 0, id="no such trial"),
        pytest.param(
            PAID_NEW + early("new", "p", control="positive") + account("early0", 30),
            400,
            0,
            id="of a control",
        ),
    ],
)
def test_usage_that_names_a_trial(folder, rows, total, unknown):
    decision = judged_four(folder, COST | {"max_errors": 1}, rows + PAID_OLD)
    tokens = decision.evals["e"]["arms"]["new"]["tokens"]
    assert (tokens["total"], tokens["unknown_trials"]) == (total, unknown)
    assert codes(decision) == ({"eval-cost"} if unknown else set())


@pytest.mark.parametrize(
    ("own", "others", "blocks"),
    [
        pytest.param(account("t0", 200), {"task": "t9"}, True, id="a task that was not graded"),
        pytest.param(account("t0", 200), {"task": "t0", "trial": 2}, True, id="a trial that was not graded"),
        pytest.param(account("t0", 200), {}, False, id="background work"),
        pytest.param(account("t0", 140), {"task": "t9"}, False, id="within the limit without it"),
        pytest.param(account("t9", 300), {"task": "t9"}, False, id="both arms have it"),
    ],
)
def test_a_baselines_usage_for_no_trial_buys_no_allowance(folder, own, others, blocks):
    rows = PAID_NEW + own + PAID_OLD + usage("old", tokens=spent(300), **others)
    decision = judged_four(folder, COST, rows)
    assert codes(decision) == ({"eval-cost"} if blocks else set())
    assert blocks == any("only by 300 tokens" in one.message for one in decision.findings)


def test_the_figures_of_a_write_up(folder):
    new = each(trials("new", "fppf", slice="s", **CLASSED), "tokens", map(spent, (110, 120, 140, 190)))
    rest = (
        early("new", "pf") + account("early0", 50, requests=2) + account("early1", 50, requests=1, duration=4)
    )
    rest += early("old", "pp", tokens=spent(60)) + usage("new", tokens=spent(80), requests=7, duration=9)
    rows = labelled(new, "go c go c") + PAID_OLD + rest + trials("new", "pp", commit=ELSEWHERE)
    found = judged_four(folder, PREFIX | BARE | BY, rows).evals["e"]
    arm, paired = found["arms"]["new"], found["paired"]
    assert [arm["tokens"][key] for key in ("total", "prefix", "usage_per_task")] == [740, 100, 20]
    assert (arm["requests"]["total"], arm["time"]["total"], arm["time"]["usage"], arm["dropped"]) == (
        10,
        4,
        9,
        2,
    )
    assert [paired["tokens"][key] for key in ("mean", "median", "total")] == [40, 30, 220]
    assert [(one["task"], one["difference"]) for one in paired["tokens"]["by_task"]][:2] == [
        ("t3", 90),
        ("t2", 40),
    ]
    assert [(one["task"], one["change"], one["owners"]) for one in paired["changed"]] == [
        ("t0", "lost", ["runtime"]),
        ("t2", "gained", []),
    ]
    assert arm["failures"] == [
        CLASSED | {"trials": 2, "prefix": 0},
        {"failure": None, "owner": None, "trials": 0, "prefix": 1},
    ]
    assert (paired["slices"]["s"]["gated"], paired["labels"]["lang"]["go"]["gated"]) == (False, True)


def test_a_set_does_not_hold_for_want_of_a_baseline(folder):
    check = BARE | {"any_of": [{"max_lost": 0}, {"min": {"pass@1": 0.9}}]}
    decision = judged_four(waiving(folder, "eval-incomplete"), check, NEW, waivers="waivers.yaml")
    assert codes(decision) == {"eval-below-minimum"}


POLICY = (
    "version: 1\ngates:\n  release:\n    evals:\n      - name: e\n        arm: new\n        tasks: t.txt\n"
)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("max_lost: -1", 8, "whole number"),
        ("max_lost: 1", 5, "`max_lost` needs a `baseline`"),
        ("any_of: []", 5, "at least one set"),
        ("any_of: [{}]", 5, "a threshold in each"),
        ("any_of:\n          - {min: {pass@1: 0.5}}\n          - {max_lots: 1}", 10, "max_lost"),
        ("any_of: [{any_of: []}]", 8, "`any_of` is not a key"),
        ("any_of: [{min_difference: 0}]", 5, "needs a `baseline`"),
        ("any_of: [{min: {pass^2: 0.5}}]", 5, "needs `trials: 2`"),
        ("min: {pass@1: 1}\n        expect_config: {old: {a: b}}", 5, "names `old`"),
        ("min: {pass@1: 1}\n        expect_config:\n          new: {a: }", 10, "`a` has no value"),
        ("min: {pass@1: 1}\n        quota:\n          lang: {go: many}", 10, "whole number"),
        ("min: {pass@1: 1}\n        quota: {lang: {}}", 5, "asks nothing"),
        ("min: {pass@1: 1}\n        prefix: none.txt", 5, "none.txt"),
    ],
)
def test_a_mistake_in_the_protocol_is_told_with_its_line(folder, text, line, words):
    with pytest.raises(InputError) as raised:
        folder.put({"qagate.yaml": f"{POLICY}        {text}\n", "t.txt": "t0\n"}).verify(no_git=True)
    (problem,) = raised.value.problems
    assert problem.at.line == line
    assert words in f"{problem.cause} {problem.fix}"


@pytest.mark.parametrize(("config", "warnings"), [({"snapshot": "a"}, []), ({"snap": "a"}, ["eval-invalid"])])
def test_a_constant_that_no_trial_has_is_told(folder, config, warnings):
    decision = judged_four(folder, HALF | {"constant": "snapshot"}, trials("new", "ppff", config=config))
    assert (decision.passed, [one.code for one in decision.having("warn")]) == (True, warnings)
