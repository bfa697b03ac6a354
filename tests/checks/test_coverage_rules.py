"""What a coverage check makes of its records, in memory."""

import pytest
from engine.memory import FILES, FakeWorld, judge, run
from gate.rows import OLD, found, ok, waiver

from qagate.model.errors import InputError

CART, LOGIN = "app/cart.py", "app/login.py"


class World(FakeWorld):
    def __init__(self, commits=None, files=FILES):
        super().__init__(commits, files)
        self._paths = tuple(files)

    def files_ending(self, suffixes):
        return tuple(path for path in self._paths if path.endswith(suffixes))

    def with_code(self, paths):
        return paths


def lines(path, hit="", missed="", **fields):
    return {"type": "coverage", "path": path, "hit": hit, "missed": missed, "match": "one"} | fields


def measuring(name, *rows, **fields):
    return run(name, ok("a"), *rows, **fields)


def judged(rows, check, world=None, gate=(), **configuration):
    return judge(
        rows, world or World(), gate={"coverage": [{"name": "app", **check}], **dict(gate)}, **configuration
    )


WHOLE = [lines(CART, "1-3"), lines(LOGIN, "1")]
TWO_THIRDS = [lines(CART, "1", "2"), lines(LOGIN, "1")]
VOID = {"type": "void", "run": "r1", "reason": "broken", "by": "tester", "time": "2026-12-01T12:00:00Z"}
CASES = {
    "the floor exactly": (measuring("r", lines(CART, "1-801", "802-1000"), lines(LOGIN)), {"min": 80.1}, []),
    "no rounding up": (measuring("r", *TWO_THIRDS), {"min": "66.67%"}, ["block coverage-low"]),
    "suites merge": (
        [*measuring("r1", *TWO_THIRDS), *measuring("r2", lines(CART, "2", "1"), suite="e2e")],
        {"min": 100},
        [],
    ),
    "nothing measured": (measuring("r"), {}, ["block coverage-missing"]),
    "only mentioned": (measuring("r", lines(CART)), {"min": 0}, ["block coverage-missing"]),
    "other files measured": (measuring("r", *WHOLE), {"files": "lib/**"}, ["block coverage-missing"]),
    "only a negation": (measuring("r", *TWO_THIRDS), {"files": f"!{CART}", "min": 100}, []),
    "a file in no report": (measuring("r", lines(CART, "1")), {"min": 0}, ["warn coverage-unmeasured"]),
    "a voided run adds nothing": (
        [*measuring("r1", *WHOLE), *measuring("r2", *TWO_THIRDS), VOID],
        {"min": 100},
        ["block coverage-low", "warn run-voided"],
    ),
    "an ambiguous path": (
        measuring("r", *WHOLE, lines("cart.py", match="several", candidates=[CART, "x/cart.py"])),
        {},
        ["warn coverage-ambiguous"],
    ),
    "an ambiguous path of other files": (
        measuring("r", *WHOLE, lines("u.py", match="several", candidates=["x/u.py", "y/u.py"])),
        {"files": "app/**"},
        [],
    ),
    "a drop with no base": (measuring("r", *WHOLE), {"max_drop": 1}, ["warn base-missing"]),
    "blocks merge by position": (
        [
            *measuring("r1", lines(CART, hit_blocks="1.1,2.1:3", missed_blocks="2.1,3.1:1"), lines(LOGIN)),
            *measuring("r2", lines(CART, hit_blocks="2.1,3.1:1", missed_blocks="1.1,2.1:3"), suite="e2e"),
        ],
        {"min": 100},
        [],
    ),
}


@pytest.mark.parametrize(("rows", "check", "findings"), CASES.values(), ids=CASES)
def test_a_check_judges_what_was_measured(rows, check, findings):
    assert found(judged(rows, check)) == findings


UNUSABLE = {
    "stale": ({"commit": OLD}, {}, "has changed since"),
    "incomplete": ({"end": {"error": "app/cart.py changed while it ran"}}, {}, "incomplete"),
    "too old": ({"time": "2026-01-01T00:00:00Z"}, {"max_age": "1d"}, "max_age"),
    "not observed": ({"provenance": "declared"}, {"provenance": "observed"}, "did not observe"),
}


@pytest.mark.parametrize(("fields", "gate", "why"), UNUSABLE.values(), ids=UNUSABLE)
def test_coverage_counts_only_where_a_pass_would(fields, gate, why):
    decision = judged(measuring("r", *WHOLE, **fields), {}, World({OLD: {CART: "0"}}), gate)
    assert [why in one.message for one in decision.findings if one.code == "coverage-missing"] == [True]


def test_another_version_of_a_file_is_unmentioned():
    world, rows = World({OLD: {CART: "0"}}), measuring("r", *WHOLE, commit=OLD)
    figures = judged(rows, {"min": 0}, world, freshness={"ignore": [CART]}).coverage["app"]
    assert (figures["total"], figures["unmeasured"]) == (1, [CART])


@pytest.mark.parametrize(
    ("suites", "gate", "unmeasured"),
    [
        pytest.param({"unit": {}, "web": {}}, {}, ["web/pay.ts"], id="its suite has not run again"),
        pytest.param({"unit": {}}, {}, [], id="its suite is gone"),
        pytest.param(
            {"unit": {}, "web": {}}, {"suites": ["unit"], "other_suites": "ignore"}, [], id="left out"
        ),
    ],
)
def test_a_language_that_only_a_stale_run_measured_is_not_forgotten(suites, gate, unmeasured):
    world = World({OLD: {CART: "0"}}, FILES | {"web/pay.ts": "1"})
    stale = measuring("w", lines("web/pay.ts", "1", "2-99"), suite="web", commit=OLD)
    decision = judged([*stale, *measuring("r", *WHOLE)], {"min": 90}, world, gate, suites=suites)
    assert decision.coverage["app"]["unmeasured"] == unmeasured
    fixes = [one.fix for one in decision.findings if one.code == "coverage-unmeasured"]
    assert ["`web`" in fix for fix in fixes] == [True] * len(unmeasured)


def test_only_a_name_like_a_tests_is_excused():
    tests = ("test_a.py", "a_test.py", "a.spec.py", "conftest.py", "CartTest.py", "tests/helper.py")
    others = ("contest.py", "latest.py", "testing.py")
    world = World(files=FILES | {f"app/{name}": "1" for name in (*tests, *others)})
    figures = judged(measuring("r", *WHOLE), {"files": "app/**", "min": 0}, world).coverage["app"]
    assert figures["unmeasured"] == [f"app/{name}" for name in others]


def test_a_raised_warning_fails_the_scenario_and_a_waiver_takes_the_checks_name():
    rows, gate = measuring("r", lines(CART, "1", "2")), {"block": ["coverage-unmeasured"]}
    decision = judged(rows, {"min": 0, "scenario": "COV-1"}, gate=gate, scenarios={"COV-1": {}})
    assert [one.state for one in decision.obligations] == ["failed"]
    assert judged(rows, {"min": 90}, waivers=[waiver("coverage-low", "app")]).passed


def test_coverage_is_no_test():
    decision = judged(run("r", *WHOLE), {"min": 100})
    assert found(decision) == ["block no-results"]
    assert decision.counts.passed == 0


def test_with_no_check_fresh_figures_are_shown():
    assert judge(measuring("r", *TWO_THIRDS), World()).coverage["all"]["hit"] == 2
    assert judge(measuring("r", *TWO_THIRDS, commit=OLD), World({OLD: {CART: "0"}})).coverage == {}


@pytest.mark.parametrize("check", [{"min": 101}, {"min": "most"}, {"max_drop": -1}, {"files": "a\\"}])
def test_a_check_that_makes_no_sense_is_refused(check):
    with pytest.raises(InputError):
        judged([], check)


def test_two_checks_of_one_name_both_keep_their_figures():
    checks = [{"name": "app", "files": CART}, {"name": "app", "files": LOGIN}]
    decision = judge(measuring("r", *WHOLE), World(), gate={"coverage": checks})
    assert {name: own["total"] for name, own in decision.coverage.items()} == {"app": 3, "app (2)": 1}
