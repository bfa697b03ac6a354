"""From results to the state of an obligation."""

import pytest
from gate.rows import NEW, OLD, bad, configure, found, job, judge, ok, skip
from harness import ago, codes, states

from qagate.model.limits import BRIEF_FINDINGS, LIKE_FINDINGS, TESTS_PER_OBLIGATION

NA = {"status": "not_applicable", "reason": "no screen"}
LINUX, MAC = {"env": {"os": "linux"}}, {"env": {"os": "mac"}}
SIGNED = {"by": "first", "time": ago(hours=5)}
LATER = {"by": "first", "time": ago(hours=1)}


def state_of(folder, results, scenario=None, gate=None):
    configure(folder, {"S-1": scenario or {}}, gate)
    rows = [row if row.get("type") else row | {"scenario": "S-1"} for row in results]
    return states(judge(folder, rows))["S-1"]


@pytest.mark.parametrize(
    ("results", "state"),
    [
        pytest.param([], "missing", id="no tests"),
        pytest.param([ok("a"), bad("a")], "failed", id="a pass does not outvote a failure"),
        pytest.param([bad("a"), ok("b", commit=OLD)], "failed", id="failed before stale"),
        pytest.param([ok("a", commit=OLD), ok("b", commit=None)], "stale", id="stale before unverified"),
        pytest.param([ok("a", commit=None), skip("b")], "unverified", id="unverified before skipped"),
        pytest.param([skip("a"), ok("b", status="flaky")], "skipped", id="skipped before flaky"),
        pytest.param([ok("a", status="flaky"), ok("b")], "flaky", id="flaky before passed"),
        pytest.param([ok("a"), ok("b", **NA)], "passed", id="passed before not applicable"),
        pytest.param([ok("a"), ok("a", status="flaky")], "flaky", id="a clean pass does not hide a flake"),
        pytest.param([ok("a", **NA), ok("a")], "passed", id="one test that passed and did not apply"),
        pytest.param([ok("a", **NA), skip("a")], "not_applicable", id="not applicable outranks a skip"),
        pytest.param([ok("a", commit=None), ok("a")], "passed", id="one pass that counts is enough"),
        pytest.param([ok("a", commit=None), skip("a")], "unverified", id="unverified outranks a skip"),
        pytest.param([ok("a", commit=None, **NA)], "unverified", id="not applicable needs provenance too"),
        pytest.param([bad("a", commit=None), ok("a")], "failed", id="a failure needs no provenance"),
        pytest.param([bad("a", commit=OLD), ok("a")], "passed", id="a fresh result replaces a stale one"),
        pytest.param([bad("a", commit=OLD), skip("a")], "skipped", id="so does a fresh skip"),
        pytest.param([bad("a", commit=OLD), ok("b")], "stale", id="another test does not"),
        pytest.param([bad("a", commit=OLD, **MAC), ok("a", **LINUX)], "stale", id="nor another env"),
        pytest.param(
            [bad("a", commit=OLD, level="L1"), ok("a", level="L2")], "stale", id="nor another level"
        ),
        pytest.param(
            [bad("a", commit=OLD, level="l1"), ok("a", level="L1")], "passed", id="levels ignore case"
        ),
        pytest.param([skip("a", **MAC), ok("a", **LINUX)], "passed", id="a skip that passed elsewhere"),
        pytest.param([skip("a", **MAC), ok("b", **LINUX)], "skipped", id="a skip that passed nowhere"),
        pytest.param([skip("a", level="L1"), ok("a", level="L2")], "skipped", id="a level is not an env"),
        pytest.param([skip("a", **MAC), ok("a", **LINUX, **NA), ok("b")], "skipped", id="elsewhere n/a"),
        pytest.param([skip("a", **MAC), ok("a", status="flaky", **LINUX)], "flaky", id="elsewhere flaky"),
        pytest.param([ok("a", time=ago(hours=-23))], "passed", id="a clock that is a little ahead"),
        pytest.param([ok("a", time=ago(hours=-25))], "unverified", id="a pass from the future"),
        pytest.param([ok("a", commit=NEW[:7].upper())], "passed", id="an abbreviated commit"),
    ],
)
def test_states(folder, results, state):
    assert state_of(folder, results) == state


def test_a_fresh_result_replaces_only_its_own_test(folder):
    stale = [ok(name, commit=OLD) for name in "ab"]
    assert state_of(folder, [*stale, ok("a")]) == "stale"
    assert state_of(folder, [*stale, ok("a"), ok("b")]) == "passed"


def test_a_stale_result_is_replaced_by_one_that_is_no_longer_linked(folder):
    rows = [*(bad(name, scenario="S-1", commit=OLD) for name in "ab"), ok("a")]
    assert judge(configure(folder, {"S-1": {}}), rows).obligations[0].tests == ("b",)


def test_each_cell_needs_its_own_evidence(folder):
    configure(folder, {"S-1": {"matrix": {"os": ["linux", "mac"]}}})
    rows = [ok("a", scenario="S-1", **LINUX), skip("a", scenario="S-1", **MAC)]
    assert list(states(judge(folder, rows[:1])).values()) == ["passed", "missing"]
    assert list(states(judge(folder, rows)).values()) == ["passed", "skipped"]


@pytest.mark.parametrize(("level", "state"), [("L1", "passed"), ("L2", "passed"), ("L3", "missing")])
def test_any_level(folder, level, state):
    configure(folder, {"S-1": {"levels": ["L1", "L2"], "any_level": True}})
    assert states(judge(folder, [ok(scenario="S-1", level=level)])) == {"S-1@L1|L2": state}


@pytest.mark.parametrize(
    ("second", "proven"), [(ok(), True), (ok(status="flaky"), True), (ok(**NA), True), (skip(), False)]
)
def test_a_scenario_is_proven_by_a_pass_in_every_obligation(folder, second, proven):
    configure(folder, {"S-1": {"levels": ["L1", "L2"]}, "S-2": {}})
    rows = [
        ok(scenario="S-1", level="L1"),
        second | {"scenario": "S-1", "level": "L2"},
        ok(scenario="S-2", **NA),
    ]
    assert [scenario.proven for scenario in judge(folder, rows).scenarios] == [proven, False]


def test_conditions_on_a_pass_never_soften_a_failure(folder):
    assert state_of(folder, [bad("a")], {"expect": {"f": 1}}) == "failed"
    assert state_of(folder, [bad(**SIGNED)]) == "failed"
    assert state_of(folder, [ok("a")], {"expect": {"f": 1}}) == "unverified"


def test_a_pass_with_no_provenance_does_not_replace_a_stale_failure(folder):
    results = [bad("a", commit=OLD), ok("a", commit=None)]
    assert state_of(folder, results, gate={"provenance": "optional"}) == "stale"


@pytest.mark.parametrize(
    ("expect", "fact", "state"),
    [
        ("0", 0, "passed"),
        ("0", 0.0, "passed"),
        ("0", "0", "passed"),
        ("0", 1, "failed"),
        ("0", False, "failed"),
        ("true", "True", "passed"),
        ("1.10", "1.1", "failed"),
        ("<= 5", 5, "passed"),
        ("< 5", 5, "failed"),
        (">= 5", "5", "passed"),
        ("> 5", 5, "failed"),
        ("<= 5", "nan", "failed"),
        ("<= 5", "quick", "failed"),
        ("!= 0", 0.0, "failed"),
        ("!= mock", "real", "passed"),
        ("!= mock", "mock", "failed"),
        ("== real", "mock", "failed"),
    ],
)
def test_expected_facts(folder, expect, fact, state):
    assert state_of(folder, [ok("a", facts={"f": fact})], {"expect": {"f": expect}}) == state


@pytest.mark.parametrize(
    ("facts", "state"),
    [
        pytest.param([{"b": 1}, {"b": "1"}], "passed", id="agree"),
        pytest.param([{"b": 1}, {"b": 2}], "unverified", id="disagree"),
        pytest.param([{"b": 1}, {}], "unverified", id="one lacks it"),
    ],
)
def test_facts_that_must_be_the_same(folder, facts, state):
    results = [ok(f"t{number}", facts=own) for number, own in enumerate(facts)]
    assert state_of(folder, results, {"same": "b"}) == state


def test_a_fact_flag_picks_one_build(folder):
    configure(folder, {"S-1": {"same": "build"}})
    rows = [ok("a", scenario="S-1", facts={"build": build}) for build in ("x", "y")]
    assert states(judge(folder, rows, facts={"build": "y"})) == {"S-1": "passed"}
    assert states(judge(folder, rows, facts={"build": "z"})) == {"S-1": "stale"}


@pytest.mark.parametrize(
    ("results", "signoff", "state"),
    [
        pytest.param([ok(**SIGNED)], {}, "passed", id="a person passed it"),
        pytest.param([ok("auto"), skip("auto2")], {}, "missing", id="automated passes are left out"),
        pytest.param([ok(**SIGNED), bad("auto")], {}, "failed", id="automated failures are not"),
        pytest.param([ok(**SIGNED)], {"reviewer": True}, "unverified", id="no reviewer"),
        pytest.param([ok(**SIGNED, reviewer=" First")], {"reviewer": True}, "unverified", id="own reviewer"),
        pytest.param([ok(**SIGNED, reviewer="second")], {"reviewer": True}, "passed", id="reviewed"),
        pytest.param([ok(**SIGNED)], {"artifact": True}, "unverified", id="no artifact"),
        pytest.param([bad(**SIGNED), ok(**LATER)], {}, "failed", id="a later pass with no reason"),
        pytest.param([bad(**SIGNED), ok(**LATER, reason=" ")], {}, "failed", id="a blank reason"),
        pytest.param([bad(**SIGNED), ok(**LATER, reason="slip")], {}, "passed", id="a correction"),
        pytest.param([bad(**LATER), ok(**SIGNED, reason="slip")], {}, "failed", id="an earlier correction"),
        pytest.param([bad(**LATER), ok(**LATER, reason="slip")], {}, "failed", id="at the same time"),
        pytest.param([bad(**SIGNED), ok(**LATER, reason="x", commit=OLD)], {}, "failed", id="a stale one"),
        pytest.param([bad(**SIGNED), ok(**LATER, reason="x", **MAC)], {}, "failed", id="in another env"),
        pytest.param([bad(time=ago(hours=5)), ok(**LATER, reason="x")], {}, "failed", id="of a program"),
        pytest.param([bad(**SIGNED, reason="bug"), ok(**LATER, reason="slip")], {}, "passed", id="the last"),
        pytest.param([ok(**SIGNED), skip(**LATER, reason="x")], {}, "skipped", id="a pass taken back"),
    ],
)
def test_manual_results(folder, results, signoff, state):
    assert state_of(folder, results, {"manual": True}, {"signoff": signoff}) == state


def test_only_some_levels_may_be_manual(folder):
    configure(folder, {"S-1": {"levels": ["L1", "L7"], "manual": ["l7"]}})
    by_program = [ok("a", scenario="S-1", level=level) for level in ("L1", "L7")]
    by_person = [ok(scenario="S-1", level=level, **SIGNED) for level in ("L1", "L7")]
    assert states(judge(folder, by_program)) == {"S-1@L1": "passed", "S-1@L7": "missing"}
    assert states(judge(folder, by_person)) == {"S-1@L1": "unverified", "S-1@L7": "passed"}


def test_a_program_s_flake_still_blocks_where_people_check(folder):
    rows = [ok(scenario="S-1", **SIGNED), ok("auto", scenario="S-1", status="flaky")]
    assert codes(judge(configure(folder, {"S-1": {"manual": True}}, {"flaky": "block"}), rows)) == {
        "test-flaky"
    }


def test_a_manual_result_is_about_its_one_scenario(folder):
    configure(folder, {"S-1": {"manual": True}, "S-2": {"manual": True}})
    decision = judge(folder, [ok("as in S-2", scenario="S-1", **SIGNED)])
    assert states(decision) == {"S-1": "passed", "S-2": "missing"}


def test_a_stale_failure_is_not_replaced_by_another_unknown_scenario(folder):
    assert "evidence-stale" in codes(
        judge(configure(folder), [bad(scenario="A", commit=OLD), ok(scenario="B")])
    )


def test_each_manual_pass_needs_its_own_reviewer(folder):
    results = [ok("a", **SIGNED, reviewer="second"), ok("b", **SIGNED)]
    assert state_of(folder, results, {"manual": True}, {"signoff": {"reviewer": True}}) == "unverified"


def test_a_manual_pass_needs_no_observed_run(folder):
    assert state_of(folder, [ok(**SIGNED)], {"manual": True}, {"provenance": "observed"}) == "passed"
    assert state_of(folder, [ok("a")], {}, {"provenance": "observed"}) == "unverified"


@pytest.mark.parametrize(
    ("own", "gates", "ids"),
    [
        pytest.param(None, {"os": ["a", "b"]}, ["S[os=a]", "S[os=b]"], id="the gate's"),
        pytest.param({"db": "x"}, {"os": ["a", "b"]}, ["S[db=x,os=a]", "S[db=x,os=b]"], id="crossed"),
        pytest.param({"os": "c"}, {"os": ["a", "b"]}, ["S[os=c]"], id="its own key wins"),
        pytest.param([{"db": "x"}], {"os": ["a", "b"]}, ["S[db=x]"], id="its own list wins"),
        pytest.param(
            {"os": "c"}, [{"os": "a", "py": "3"}, {"os": "b", "py": "3"}], ["S[os=c,py=3]"], id="listed"
        ),
    ],
)
def test_matrices(folder, own, gates, ids):
    configure(folder, {"S": {"matrix": own}, "LOW": {"priority": "P3"}}, {"matrix": gates})
    assert list(states(judge(folder, [ok("a")]))) == [*ids, "LOW"]


@pytest.mark.parametrize(
    ("rows", "gate", "findings"),
    [
        pytest.param([bad("x")], {}, ["block test-failed"], id="unlinked failure"),
        pytest.param(
            [bad("x", scenario="S-1", level="L9")], {}, ["block test-failed"], id="at no needed level"
        ),
        pytest.param([bad("x", scenario="LOW", level="L9")], {}, ["warn test-failed"], id="not required"),
        pytest.param(
            [bad("x", scenario="LOW", level="L1")], {}, ["warn obligation-failed"], id="its obligation"
        ),
        pytest.param(
            [bad("x", scenario="LOW", level="L1"), bad("x", level="L1")],
            {},
            ["block test-failed", "warn obligation-failed"],
            id="a namesake that is unlinked",
        ),
        pytest.param([bad("x", scenario="LOW"), bad("x")], {}, ["block test-failed"], id="low, and unlinked"),
        pytest.param(
            [bad("x", scenario="LOW"), ok("x", status="flaky")],
            {"flaky": "block"},
            ["block test-flaky", "warn test-failed"],
            id="a failure that is let through hides no flake",
        ),
        pytest.param(
            [bad("x", scenario="S-1", level="L1"), ok("x", status="flaky", level="L1")],
            {"flaky": "block"},
            ["block obligation-failed", "block test-flaky"],
            id="nor does one that may be waived",
        ),
        pytest.param(
            [bad("x", commit=OLD), ok("x", commit=None)],
            {"provenance": "optional"},
            ["block evidence-stale", "warn provenance-missing"],
            id="no provenance replaces nothing",
        ),
        pytest.param([ok("x", commit=OLD, scenario="S-1")], {}, [], id="a stale pass at no level"),
        pytest.param(
            [skip("x", commit=None)], {"provenance": "optional"}, [], id="a skip needs no provenance"
        ),
        pytest.param([bad("x", scenario=["LOW", "S-1"])], {}, ["block test-failed"], id="low, and required"),
        pytest.param(
            [bad(scenario="TYPO")], {}, ["block test-failed", "warn scenario-unknown"], id="mistyped"
        ),
        pytest.param([ok("x", status="flaky")], {}, ["warn test-flaky"], id="flaky"),
        pytest.param([ok("x", status="flaky")], {"flaky": "block"}, ["block test-flaky"], id="flaky blocks"),
        pytest.param(
            [ok("x", status="flaky", scenario="LOW")],
            {"flaky": "block"},
            ["warn test-flaky"],
            id="flaky, low",
        ),
        pytest.param(
            [ok("x", status="flaky", scenario="S-1", level="L1")],
            {"flaky": "block"},
            ["block obligation-flaky"],
            id="flaky, required",
        ),
        pytest.param([ok("x", status="flaky"), bad("x")], {}, ["block test-failed"], id="flaky and failed"),
        pytest.param([skip("x"), skip("y", scenario="LOW", level="L1")], {}, [], id="skips nobody needs"),
        pytest.param([ok("x", commit=OLD)], {}, ["warn evidence-stale"], id="a stale pass"),
        pytest.param([bad("x", commit=OLD)], {}, ["block evidence-stale"], id="a stale failure"),
        pytest.param([bad("x", commit=OLD, scenario="S-1")], {}, ["block evidence-stale"], id="at no level"),
        pytest.param([bad("x", commit=OLD, scenario="LOW")], {}, [], id="stale, and not required"),
        pytest.param([ok("x", commit=None)], {}, ["block provenance-missing"], id="no provenance"),
        pytest.param([ok("x", commit=None), ok("x")], {}, [], id="and also a pass with it"),
        pytest.param(
            [ok("x", commit=None)], {"provenance": "optional"}, ["warn provenance-missing"], id="optional"
        ),
        pytest.param([ok("x", scenario="GONE")], {}, ["warn scenario-unknown"], id="a retired scenario"),
    ],
)
def test_results_that_no_obligation_needs(folder, rows, gate, findings):
    scenarios = {
        "S-1": {"levels": "L1"},
        "LOW": {"priority": "P3", "levels": "L1"},
        "GONE": {"retired": True},
    }
    configure(folder, scenarios, gate)
    assert found(judge(folder, [ok("base", scenario="S-1", level="L1"), *rows])) == findings


@pytest.mark.parametrize(
    "rows",
    [[skip("a")], [ok("a", **NA)], [ok("a"), bad("a")], [ok("a", commit=OLD)], job("r")],
    ids=["skipped", "not applicable", "also failed", "stale", "an empty run"],
)
def test_absence_of_failure_is_not_evidence(folder, rows):
    assert "no-results" in codes(judge(configure(folder), rows))


def test_a_scenario_that_never_applies_blocks(folder):
    configure(folder, {"S-1": {"levels": ["L1", "L2"]}})
    rows = [ok("other"), ok("a", scenario="S-1", level="L1", **NA), ok("a", scenario="S-1", level="L2", **NA)]
    assert found(judge(folder, rows)) == ["block obligation-not-applicable"]
    assert found(judge(folder, [*rows[:2], rows[2] | ok("a")])) == ["warn obligation-not-applicable"]


def test_one_result_for_several_scenarios_is_counted_once(folder):
    decision = judge(configure(folder, {"S-1": {}, "S-2": {}}), [ok(scenario=["s-1", "S-2"])])
    assert (states(decision), decision.counts.passed) == ({"S-1": "passed", "S-2": "passed"}, 1)


def test_a_decision_stays_small_and_says_what_it_left_out(folder):
    many = LIKE_FINDINGS + 20
    rows = [*(ok(f"p{n}", scenario="S-1") for n in range(80)), skip("worst", scenario="S-1")]
    decision = judge(configure(folder, {"S-1": {}}), [*rows, *(bad(f"f{n}") for n in range(many))])
    (obligation,) = decision.obligations
    assert (obligation.tests[0], len(obligation.tests)) == ("worst", TESTS_PER_OBLIGATION)
    assert obligation.tests_left_out == 81 - TESTS_PER_OBLIGATION
    assert (decision.left_out, decision.count("block")) == ({"block": {"test-failed": 20}}, many + 1)


def test_findings_past_the_limit_are_kept_in_brief_up_to_a_second_limit(folder):
    many = LIKE_FINDINGS + BRIEF_FINDINGS + 3
    decision = judge(folder, [ok("p"), *(bad(f"f{n}", message=f"no {n}\nsecond") for n in range(many))])
    assert (len(decision.findings), decision.count("block")) == (LIKE_FINDINGS, many)
    assert len({one.subject for one in decision.findings + decision.left_out_briefs}) == many - 3
    assert decision.findings[0].test_message == "no 0\nsecond"
    last = decision.left_out_briefs[-1]
    assert (last.message, last.test_message) == (f"failed: no {many - 4}", None)


TRACEBACK = "Traceback (most recent call last):\n  File a.py\n    f()\n"


@pytest.mark.parametrize(
    ("message", "heading"),
    [
        pytest.param("expected 1\n  at a.js\nError: other", "expected 1", id="the first line"),
        pytest.param(f"{TRACEBACK}a.Bad: no\nmore: words", "a.Bad: no", id="a traceback's exception"),
        pytest.param(f"{TRACEBACK}KeyError: 1\n\nThen:\n\n{TRACEBACK}Stop", "Stop", id="the last of a chain"),
        pytest.param(TRACEBACK, "Traceback (most recent call last):", id="no exception"),
    ],
)
def test_a_failure_is_headed_by_its_error(folder, message, heading):
    (finding,) = judge(folder, [ok("p"), bad("f", message=message)]).findings
    assert (finding.message, finding.test_message) == (f"failed: {heading}", message.strip())
