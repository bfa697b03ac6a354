"""`measures` checks in a gate."""

import pytest
from evals.rows import ELSEWHERE, samples, verify_here
from harness import codes, states

from qagate.api import InputError
from qagate.render.text import render

P95 = {"stat": "p95", "max": 5}
SLOWER = {"stat": "median", "arm": "new", "baseline": "old", "max_increase": "10%"}
OLD = samples([100] * 10, arm="old", commit=ELSEWHERE)


def judged(folder, check, rows, scenarios=None):
    return verify_here(folder, {"measures": [{"name": "m"} | check]}, rows, scenarios)


def case(name, check, rows, code=None, words=""):
    return pytest.param(check, rows, code and f"measure-{code}", words, id=name)


@pytest.mark.parametrize(
    ("check", "rows", "code", "words"),
    [
        case("one slow in twenty", P95, samples([1] * 19 + [9])),
        case("two slow in twenty", P95, samples([1] * 18 + [9, 9], unit="s"), "exceeded", "is 9 s"),
        case("at the limit", {"stat": "mean", "max": 0.15}, samples([0.1, 0.2] * 5)),
        case("below a minimum", {"stat": "min", "min": 2}, samples([3] * 9 + [1]), "exceeded", "below"),
        case("at a minimum", {"stat": "min", "min": 2}, samples([2] * 10)),
        case("too few to exceed", P95, samples([9] * 9), "missing"),
        case("too few", P95, samples([1] * 9), "missing", "9 of the 10"),
        case("another name", P95, samples([1] * 10, name="n"), "missing", "names on record are n"),
        case("every arm", P95, samples([1] * 5, arm="a") + samples([1] * 5)),
        case("one arm", P95 | {"arm": "a"}, samples([1] * 10, arm="a") + samples([9] * 10, arm="b")),
        case("stale samples are dropped", P95, samples([1] * 10) + samples([9] * 10, commit=ELSEWHERE)),
        case("anonymous ones are not enough", P95, samples([1] * 10, commit=None), "missing", "which commit"),
        case(
            "anonymous ones dilute nothing",
            P95,
            samples([9] * 10) + samples([1] * 500, commit=None),
            "exceeded",
        ),
        case(
            "anonymous ones still count against",
            P95,
            samples([1] * 10) + samples([9], commit=None),
            "exceeded",
        ),
        case("two units", P95, samples([1] * 10, unit="s") + samples([900], unit="ms"), "missing", "ms, s"),
        case("as good as infinite", P95, samples([1] * 30 + [1e100]), "missing", "finite"),
        case(
            "a baseline below zero",
            SLOWER,
            samples([-20] * 10, arm="new") + samples([-10] * 10, arm="old"),
            "missing",
            "no percentage",
        ),
        case(
            "a baseline only to look at",
            P95 | {"arm": "a", "baseline": "old"},
            samples([1] * 10, arm="a") + OLD,
        ),
        case(
            "a report's p50 beside samples",
            {"stat": "median", "max": 5},
            samples([1] * 10) + samples([6], stat="p50"),
            "exceeded",
        ),
        case("just the increase allowed", SLOWER, samples([110] * 10, arm="new") + OLD),
        case("more", SLOWER, samples([111] * 10, arm="new") + OLD, "exceeded", "+11.0%"),
        case("no baseline", SLOWER, samples([1] * 10, arm="new"), "missing", "the baseline `old` has 0"),
        case("a baseline in another unit", SLOWER, samples([1] * 10, arm="new", unit="s") + OLD, "missing"),
        case(
            "a baseline of zero",
            SLOWER,
            samples([0] * 10, arm="new") + samples([0] * 10, arm="old"),
            "missing",
            "no percentage",
        ),
        case("a summary", P95, samples([4], stat="p95", count=500)),
        case("the worst summary", P95, samples([4, 6, 4], stat="p95", count=500), "exceeded"),
        case("p50 is the median", {"stat": "p50", "max": 5}, samples([4], stat="median", count=10)),
        case(
            "the best summary, against a minimum",
            {"stat": "mean", "min": 5},
            samples([6, 4], stat="mean", count=10),
            "exceeded",
            "is 4",
        ),
        case(
            "the baseline's best summary",
            SLOWER,
            samples([150], stat="median", count=10, arm="new")
            + samples([100, 200], stat="median", count=10, arm="old"),
            "exceeded",
        ),
        case("a summary beside samples", P95, samples([1] * 50) + samples([6], stat="p95"), "exceeded"),
        case(
            "a summary is no sample",
            P95,
            samples([1] * 10, stat="median", count=9),
            "missing",
            "only the median",
        ),
        case("a summary of unknown size", P95, samples([4], stat="p95"), "missing", "min_samples: 1"),
        case("accepted as it is", P95 | {"min_samples": 1}, samples([4], stat="p95")),
        case("a summary of nothing", P95 | {"min_samples": 1}, samples([0], stat="p95", count=0), "missing"),
    ],
)
def test_rules(folder, check, rows, code, words):
    decision = judged(folder, check, rows)
    assert codes(decision) == {code} - {None}
    assert decision.measures[0]["passed"] == (code is None)
    assert words in render(decision)


@pytest.mark.parametrize(
    ("limits", "shown"),
    [({"max": 9}, 6), ({"min": 1}, 4), ({"min": 4, "max": 9}, 6), ({"min": 5, "max": 9}, 4)],
    ids=str,
)
def test_of_several_summaries_the_worst_is_shown(folder, limits, shown):
    decision = judged(folder, {"stat": "mean"} | limits, samples([4, 6], stat="mean", count=10))
    assert decision.measures[0]["value"] == shown


def test_figures(folder):
    rows = samples([100] * 9 + [104, 104, 140], arm="new") + OLD
    decision = judged(folder, SLOWER | {"stat": "mean", "scenario": "PERF-1"}, rows, {"PERF-1": {}})
    (figures,) = decision.measures
    assert (figures["value"], figures["baseline"]["value"], figures["increase"]) == (104, 100, 0.04)
    assert figures["histogram"] == {"low": 100, "high": 140, "counts": [9, 2, *[0] * 9, 1]}
    assert states(decision) == {"PERF-1": "passed"}


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ({"stat": "p95"}, "no threshold"),
        (P95 | {"stat": "p101"}, "not a statistic"),
        (P95 | {"min": 6}, "nothing could pass"),
        (P95 | {"baseline": "old"}, "needs an `arm`"),
        ({"stat": "p95", "max_increase": "5%"}, "needs a `baseline`"),
    ],
)
def test_a_check_that_makes_no_sense_is_refused(folder, check, words):
    with pytest.raises(InputError, match=words):
        judged(folder, check, [])


def kind(name, values, **fields):
    return samples(values, env={"kind": name} if name else {}, **fields)


BY_KIND, READS = {"stat": "median", "max": 5, "by": "kind"}, kind("read", [1] * 30, arm="new")
FALL = {"stat": "median", "arm": "new", "baseline": "old", "max_decrease": "10%"}


@pytest.mark.parametrize(
    ("check", "rows", "code", "words"),
    [
        case("each value holds", BY_KIND, READS + kind("write", [5] * 10)),
        case(
            "one is slow", BY_KIND, READS + kind("write", [9] * 10), "exceeded", "with kind=write, the median"
        ),
        case("one is short", BY_KIND, READS + kind("write", [1] * 9), "missing", "kind=write, there are 9"),
        case("without the key", BY_KIND, READS + kind(None, [9] * 10), "exceeded", "with no kind"),
        case("none has the key", BY_KIND, samples([1] * 10), "missing", "no sample has it"),
        case(
            "a unit for each", BY_KIND, READS + kind("write", [1] * 10, unit="s"), "missing", "several units"
        ),
        case(
            "only the baseline has a value",
            SLOWER | {"by": "kind"},
            READS + kind("read", [1] * 10, arm="old") + kind("write", [1] * 10, arm="old"),
            "missing",
            "kind=write, `new` has 0",
        ),
        case("a fall at the limit", FALL, OLD + samples([90] * 10, arm="new")),
        case("a rise is no fall", FALL, OLD + samples([900] * 10, arm="new")),
        case("a fall", FALL, OLD + samples([89] * 10, arm="new"), "exceeded", "-11.0% on the 100"),
        case(
            "a fall from the best of several baselines",
            FALL,
            OLD + samples([200], arm="old", stat="median", count=10) + samples([100] * 10, arm="new"),
            "exceeded",
            "-50.0% on the 200",
        ),
    ],
)
def test_by_and_max_decrease(folder, check, rows, code, words):
    decision = judged(folder, check, rows)
    assert codes(decision) == ({code} if code else set())
    assert words in " ".join(finding.message for finding in decision.findings)
