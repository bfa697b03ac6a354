"""Faults in evaluations and measurements."""

import json

from engine.memory import FILES, NOW, run
from engine.must_block.story import DOCS, LONG_AGO, UNKNOWN, fault, void
from evals.rows import at, samples, trials, usage
from gate.rows import OLD, ok

UNIT = [ok("t::a", time=NOW)]
HALF = {"min": {"pass@1": 0.5}}
TOKENS = {"input": 90, "output": 10}


def faults(random):
    for family in (_protocol, _comparisons, _loosened, _measures):
        yield from family(random)


def _check(keys, tasks=3, **gate):
    files = {"tasks.txt": "".join(f"t{n}\n" for n in range(tasks)), "tuning.txt": "x\n", "first.txt": "w\n"}
    return {
        "gate": {"evals": [{"name": "e", "arm": "new", "tasks": "tasks.txt"} | keys]} | gate,
        "files": files,
    }


def _eval(name, code, keys, green, faulty, tasks=3, **gate):
    return fault(
        f"an eval {name}", f"eval-{code}", UNIT + green, UNIT + faulty, **_check(keys, tasks, **gate)
    )


def _protocol(random):
    def new(outcomes, **fields):
        return trials("new", outcomes, **fields)

    def shuffled(outcomes):
        return new("".join(random.sample(outcomes, len(outcomes))))

    good = new("ppf")
    for name, code, rows in (
        ("is below its minimum", "below-minimum", shuffled("pff")),
        ("never ran", "incomplete", []),
        ("is of another arm", "incomplete", trials("neww", "ppp")),
        ("is of another name", "incomplete", new("ppp", eval="f")),
        ("drops a task", "incomplete", shuffled("pp-")),
        ("has an oracle's trial", "incomplete", new("pp") + new("--p", origin="oracle")),
        ("has a control for a trial", "incomplete", new("pp") + new("--p", control="positive")),
        ("is stale", "incomplete", new("ppp", commit=OLD)),
        ("has no commit", "incomplete", new("ppp", commit=None)),
        ("is voided", "incomplete", run("r", *good) + void("r")),
        ("adds a task", "invalid", new("ppfp")),
        ("adds a trial", "invalid", new("p p fp")),
        ("is retried", "invalid", good + new("--p")),
        ("is retried after a void", "invalid", run("r", *good) + void("r") + run("s", *new("ppp"))),
        ("hides a first try", "invalid", new("ppp") + new("--f", commit=None)),
        ("has an error", "invalid", shuffled("ppe")),
    ):
        yield _eval(name, code, HALF, good, rows)
    dated = new("ppp", time=NOW)
    yield _eval("is aged", "incomplete", HALF, dated, new("ppp", time=LONG_AGO), max_age="7d")
    yield _eval(
        "waits out a failure", "invalid", HALF, dated, new("ppf", time=LONG_AGO) + dated, max_age="7d"
    )
    controls = new("p", control="positive", origin="oracle"), new("f", control="negative", origin="manual")
    controlled = good + controls[0] + controls[1]
    slices = new("pf", slice="a") + new("--p", slice="b")
    go, py = {"labels": {"lang": "go"}}, {"labels": {"lang": "py"}}
    labelled, classed = new("pf", **go) + new("--p", **py), {"failure": "wrong", "owner": "agent"}
    hot, cold = {"config": {"heat": 1}}, {"config": {"heat": 0}}
    first = new("p", task="w")
    for name, code, keys, green, rows in (
        ("counts an error", "below-minimum", {"max_errors": 1}, new("epp"), new("epf")),
        ("has an error too many", "invalid", {"max_errors": 1}, new("e") + good, new("ee") + good),
        ("drops a repeat", "incomplete", {"trials": 2}, new("pp pp pp"), new("pp -p pp")),
        (
            "misses pass^2",
            "below-minimum",
            {"trials": 2, "min": {"pass^2": 0.5}},
            new("pp pp pf"),
            new("pf fp pp"),
        ),
        (
            "misses pass@2",
            "below-minimum",
            {"trials": 2, "min": {"pass@2": 1}},
            new("pf fp pp"),
            new("pp pp ff"),
        ),
        (
            "never succeeds",
            "below-minimum",
            {"trials": "any", "min": {"successes": 1}},
            new("fp f f"),
            new("ff f f"),
        ),
        ("lacks a positive control", "invalid", {"controls": True}, controlled, good + controls[1]),
        ("lacks a negative control", "invalid", {"controls": True}, controlled, good + controls[0]),
        (
            "has a stale control",
            "invalid",
            {"controls": True},
            controlled,
            good + at(OLD, controls[0]) + controls[1],
        ),
        (
            "has an anonymous control",
            "invalid",
            {"controls": True},
            controlled,
            good + at(None, controls[0]) + controls[1],
        ),
        (
            "has a lax grader",
            "invalid",
            {"controls": True},
            controlled,
            controlled + new("p", control="negative"),
        ),
        (
            "has a harsh grader",
            "invalid",
            {"controls": True},
            controlled,
            controlled + new("f", control="positive"),
        ),
        (
            "has a weak slice",
            "below-minimum",
            {"by_slice": True},
            slices,
            new("pp", slice="a") + new("--f", slice="b"),
        ),
        ("has no slices", "invalid", {"by_slice": True}, slices, good),
        ("has a weak label", "below-minimum", {"by": "lang"}, labelled, new("pp", **go) + new("--f", **py)),
        ("has no labels", "invalid", {"by": "lang"}, labelled, good),
        (
            "misses a quota",
            "incomplete",
            {"quota": {"lang": {"go": 2}}},
            labelled,
            new("p", **go) + new("-pf", **py),
        ),
        (
            "names no owner",
            "incomplete",
            {"classify": True},
            new("ppf", **classed),
            new("ppf", failure="wrong"),
        ),
        (
            "names no failure",
            "incomplete",
            {"classify": True},
            new("ppf", **classed),
            new("ppf", owner="agent"),
        ),
        (
            "changes a constant",
            "invalid",
            {"constant": ["heat"]},
            new("ppf", **hot),
            new("pp", **hot) + new("--f", **cold),
        ),
        (
            "has another setting",
            "invalid",
            {"expect_config": {"new": {"heat": 1}}},
            new("ppf", **hot),
            new("ppf", **cold),
        ),
        ("lacks a setting", "invalid", {"expect_config": {"new": {"heat": 1}}}, new("ppf", **hot), good),
        ("skips its prefix", "incomplete", {"prefix": "first.txt"}, first + good, good),
        ("scores its prefix", "below-minimum", {"prefix": "first.txt"}, first + good, first + new("pff")),
    ):
        yield _eval(name, code, HALF | keys, green, rows)
    tuned = _check(HALF | {"disjoint_from": "tuning.txt"})
    then = {"files": tuned["files"] | {"tuning.txt": f"t{random.randrange(3)}\n"}}
    yield fault("an eval was tuned on its tasks", "eval-invalid", UNIT + good, **tuned, then=then)


def _comparisons(random):
    def paired(new, old, **fields):
        return trials("new", new, **fields) + trials("old", old, commit=UNKNOWN, **fields)

    old, same = {"baseline": "old"}, paired("ppf", "ppf")
    bare = old | {"confidence": "none"}
    yield _eval("drops a baseline's task", "incomplete", HALF | old, same, paired("ppp", "p-p"))
    yield _eval("has a baseline's error", "invalid", HALF | old, same, paired("ppp", "ppe"))
    yield _eval("regresses", "regressed", bare | {"min_difference": 0}, same, paired("pff", "ppf"))
    yield _eval("loses a task", "regressed", bare | {"max_lost": 0}, same, paired("pfp", "ppf"))
    margin, won = old | {"min_difference": 0}, paired("p" * 8, "f" * 8)
    yield _eval("surely regresses", "regressed", margin, won, paired("f" * 8, "p" * 8), 8)
    yield _eval("is inconclusive", "inconclusive", margin, won, paired("p" * 8, "f" + "p" * 7), 8)
    sliced = [
        paired("p", "p", slice="a") + paired("-pp", "-ff", slice="b"),
        paired("f", "p", slice="a") + paired("-pp", "-ff", slice="b"),
    ]
    yield _eval(
        "hides a loss in a gain", "regressed", bare | {"min_difference": 0, "by_slice": True}, *sliced
    )
    either = bare | {"any_of": [{"min": {"pass@1": 1}}, {"min_difference": 0.3}]}
    yield _eval("meets none of its sets", "below-minimum", either, paired("ppf", "pff"), same)
    alike, heat = paired("ppf", "ppf", config={"heat": 1}), HALF | old | {"same_config": "heat"}
    yield _eval(
        "has arms that differ", "invalid", heat, alike, alike[:3] + trials("old", "ppf", config={"heat": 0.5})
    )
    yield _eval("has arms with no config", "invalid", heat, alike, same)
    percent = random.randint(1, 30)
    spent = paired("ppf", "ppf", tokens=TOKENS)
    limit, over = (usage("new", tokens={"input": 3 * percent - 1, "output": n}) for n in (1, 2))
    for name, rows in {
        "spends a token too many": spent + over,
        "spends it anonymously": spent + at(None, over),
        "spends what an ungraded task allows": spent + over + usage("old", task="t9", tokens=TOKENS),
        "spends it on an error": spent + trials("new", "e", tokens=TOKENS),
        "reports zeros": spent + usage("new", tokens={"input": 0, "output": 0}),
        "has unknown usage": spent + usage("new"),
        "leaves out its output": trials("new", "ppf", tokens={"input": 90}) + spent[3:],
        "leaves out its input": trials("new", "ppf", tokens={"output": 10}) + spent[3:],
        "has no tokens": same,
        "has a baseline with no tokens": spent[:3] + same[3:],
    }.items():
        yield _eval(
            name, "cost", old | {"max_token_increase": f"{percent}%", "max_errors": 1}, spent + limit, rows
        )


def _loosened(random):
    known = {"tokens": TOKENS, "slice": "s", "labels": {"lang": "go"}}
    rows = UNIT + at(DOCS, trials("new", "ppp", **known) + trials("old", "fff", **known))
    now = HALF | {"baseline": "old", "confidence": "none", "max_errors": 1, "max_lost": 1}

    def world(keys):
        checks = json.dumps({"evals": {"release": _check(keys)["gate"]["evals"]}})
        return {
            "files": FILES | {"qagate.yaml": "1"},
            "commits": {DOCS: {"qagate.yaml": "0"}},
            "checks": checks,
        }

    for name, keys in {
        "min": {"min": {"pass@1": random.choice([0.51, 0.9])}},
        "min_difference": {"min_difference": 0.5},
        "max_lost": {"max_lost": 0},
        "max_errors": {"max_errors": 0},
        "max_token_increase": {"max_token_increase": "10%"},
        "confidence": {"confidence": 0.9},
        "by_slice": {"by_slice": True},
        "by": {"by": "lang"},
        "baseline": {"baseline": "older"},
        "any_of": {"any_of": [{"max_lost": 0}, {"min_difference": 0.5}]},
    }.items():
        then = {"world": world(now | keys)}
        yield fault(
            f"an eval loosens {name}", "eval-loosened", rows, world=world(now), **_check(now), then=then
        )


def _measures(random):
    def ten(value, **fields):
        return samples([value] * 10, **fields)

    def summary(*values, stat="p95", **fields):
        return samples(values, **{"stat": stat, "count": 500} | fields)

    n = random.randint(5, 50)
    top, floor = {"stat": "p95", "max": n}, {"stat": "min", "min": n}
    arms = {"stat": "median", "arm": "new", "baseline": "old"}
    slower, old = arms | {"max_increase": "10%"}, ten(100, arm="old", commit=UNKNOWN)
    level, split = ten(110, arm="new") + old, ten(n, env={"os": "a"}) + ten(n, env={"os": "b"})
    for name, code, keys, green, rows in (
        ("is past its max", "exceeded", top, samples([n] * 19 + [99]), samples([n] * 18 + [99] * 2)),
        ("is under its min", "exceeded", floor, ten(n), ten(n) + samples([n - 1])),
        ("has a high mean", "exceeded", top | {"stat": "mean"}, ten(n), ten(n) + samples([n + 1])),
        ("has a high peak", "exceeded", top | {"stat": "max"}, ten(n), ten(1) + samples([n + 1])),
        ("has too few samples", "missing", top, ten(n), ten(n)[1:]),
        ("has another name", "missing", top, ten(n), ten(n, name="n")),
        ("has another arm", "missing", top | {"arm": "a"}, ten(n, arm="a"), ten(n, arm="b")),
        ("is stale", "missing", top, ten(n), ten(n, commit=OLD)),
        ("is voided", "missing", top, ten(n), run("r", *ten(n)) + void("r")),
        ("is anonymous", "missing", top, ten(n), ten(n, commit=None)),
        ("is diluted", "exceeded", top | {"stat": "median"}, ten(n), ten(99) + ten(1, commit=None) * 2),
        ("has an anonymous outlier", "exceeded", top, ten(n), ten(n) + samples([99], commit=None)),
        ("has two units", "missing", top, ten(n, unit="s"), ten(n, unit="s") + samples([1], unit="ms")),
        ("is not finite", "missing", floor, ten(n), ten(n) + samples([1e100])),
        ("rises", "exceeded", slower, level, ten(111, arm="new") + old),
        (
            "falls",
            "exceeded",
            arms | {"max_decrease": "10%"},
            ten(90, arm="new") + old,
            ten(89, arm="new") + old,
        ),
        ("has no baseline", "missing", slower, level, level[:10]),
        ("has a short baseline", "missing", slower, level, level[:-1]),
        ("has a baseline of zero", "missing", slower, level, ten(0, arm="new") + ten(0, arm="old")),
        ("has a baseline in another unit", "missing", slower, level, ten(1, arm="new", unit="s") + old),
        ("has one high summary", "exceeded", top, summary(n), summary(1, n + 1, 1)),
        ("has one low summary", "exceeded", floor, summary(n, stat="min"), summary(99, n - 1, stat="min")),
        ("has a high summary beside samples", "exceeded", top, ten(n), ten(n) + summary(n + 1)),
        ("has a summary of another statistic", "missing", top, summary(n), summary(n, stat="median")),
        ("has a summary of too few", "missing", top, summary(n), summary(n, count=9)),
        ("has a summary of unknown size", "missing", top, summary(n), summary(n, count=None)),
        (
            "rises from the best summary",
            "exceeded",
            slower,
            level,
            level[:10] + summary(99, 200, stat="median", arm="old"),
        ),
        (
            "is high for one value",
            "exceeded",
            top | {"stat": "mean", "by": "os"},
            split,
            ten(1, env={"os": "a"}) + ten(n + 1, env={"os": "b"}),
        ),
        ("has too few for one value", "missing", top | {"by": "os"}, split, split[1:]),
        ("lacks its key", "missing", top | {"by": "os"}, split, ten(n)),
    ):
        gate = {"measures": [{"name": "m"} | keys]}
        yield fault(f"a measure {name}", f"measure-{code}", UNIT + green, UNIT + rows, gate=gate)
