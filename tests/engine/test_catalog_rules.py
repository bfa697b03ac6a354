"""What the policy's `rules` ask of passes and give to scenarios, and a gate's `each`."""

import pytest
from engine.memory import NOW, FakeWorld, judge, run, setup_of
from gate.rows import OLD, bad, found, ok
from harness import codes, states

from qagate.api import InputError
from qagate.engine.specs import specs
from qagate.model.policy import Gate
from qagate.render.explain import explanation

DIGEST = "ab" * 32


def passed(scenario="A-1", test=None, *, level=None, env=None, **facts):
    return ok(test, scenario=scenario, level=level, env=env, facts=facts)


def absent(scenario="A-1", **fields):
    return ok(scenario=scenario, status="n/a", reason="offline", **fields)


@pytest.mark.parametrize("owner", ["rule", "scenario"])
@pytest.mark.parametrize(
    ("asks", "rows", "state"),
    [
        pytest.param({"expect": {"mocks": 0}}, [passed(mocks=0)], "passed", id="expect is met"),
        pytest.param({"expect": {"mocks": 0}}, [passed(mocks=3)], "failed", id="expect is broken"),
        pytest.param({"expect": {"mocks": 0}}, [passed()], "unverified", id="expect lacks its fact"),
        pytest.param({"facts": ["n"]}, [passed(n=0)], "passed", id="zero is a fact"),
        pytest.param({"facts": ["n"]}, [passed(env={"n": "1"})], "unverified", id="an env key is no fact"),
        pytest.param({"equal": ["a", "b"]}, [passed(a=1, b="1")], "passed", id="a number equals its text"),
        pytest.param(
            {"equal": ["a", "b"]}, [passed(a=1, b=1.0)], "passed", id="one number, written two ways"
        ),
        pytest.param({"equal": ["a", "b"]}, [passed(a=1, b=True)], "failed", id="true is no number"),
        pytest.param({"equal": ["a", "b"]}, [passed(a="1.1", b="1.10")], "failed", id="text stays text"),
        pytest.param({"equal": ["a", "b"]}, [passed(a=1, b=2)], "failed", id="unequal"),
        pytest.param({"equal": ["a", "b", "c"]}, [passed(a=1, b=2)], "failed", id="unequal, and one lacking"),
        pytest.param({"equal": ["a", "b"]}, [passed(a=1)], "unverified", id="nothing to compare with"),
        pytest.param({"per": ["task"]}, [passed(env={"task": "go"})], "passed", id="per takes an env key"),
        pytest.param({"per": ["task"]}, [passed()], "unverified", id="per lacks its key"),
        *(
            pytest.param(asks, [passed(test="one", a=1, b=1), passed(test="two", **facts)], state, id=name)
            for name, asks, facts, state in [
                ("one pass does not answer for the next: expect", {"expect": {"a": 1}}, {"a": 2}, "failed"),
                ("nor for facts", {"facts": ["a"]}, {"b": 1}, "unverified"),
                ("nor for equal", {"equal": ["a", "b"]}, {"a": 1, "b": 2}, "failed"),
                ("nor for same", {"same": ["a"]}, {"a": 2}, "unverified"),
                ("each pass has its own equal value", {"equal": ["a", "b"]}, {"a": 2, "b": 2}, "passed"),
                ("per parts the passes", {"same": ["a"], "per": ["b"]}, {"a": 2, "b": 2}, "passed"),
            ]
        ),
        pytest.param(
            {"expect": {"a": 1}, "facts": ["b"], "artifacts": ["*"], "same": ["c"], "per": ["d"]},
            [absent()],
            "not_applicable",
            id="nothing is asked of what does not apply",
        ),
    ],
)
def test_what_is_asked_of_a_pass(owner, asks, rows, state):
    keys = (
        {"scenarios": {"A-1": {}}, "catalog_rules": [asks]}
        if owner == "rule"
        else {"scenarios": {"A-1": asks}}
    )
    assert states(judge(rows, **keys)) == {"A-1": state}


def test_the_first_revision_asked_facts_of_what_does_not_apply():
    assert states(judge([absent()], rules=1, scenarios={"A-1": {"same": ["a"]}})) == {"A-1": "unverified"}


@pytest.mark.parametrize(
    ("glob", "path", "state"),
    [
        pytest.param("*transcript*", "out/chat-transcript.txt", "passed", id="a name"),
        pytest.param("*transcript*", "transcripts/notes.txt", "unverified", id="a folder is no name"),
        pytest.param("stop.png", f"artifacts/{DIGEST[:12]}-stop.png", "passed", id="a copy"),
        pytest.param("stop (1).png", f"artifacts/{DIGEST[:12]}-stop_1_.png", "passed", id="a renamed copy"),
        pytest.param("stop.png", "artifacts/0123456789ab-stop.png", "unverified", id="not its own hash"),
        pytest.param("ab*", f"artifacts/{DIGEST[:12]}-stop.png", "unverified", id="the hash is no name"),
        pytest.param("*.png", "out\\SHOT.PNG", "passed", id="from Windows"),
    ],
)
def test_an_artifact_is_known_by_its_name(glob, path, state):
    rows = [passed() | {"artifacts": [{"path": path, "sha256": DIGEST}]}]
    world = FakeWorld(artifacts={path: DIGEST})
    assert states(judge(rows, world, scenarios={"A-1": {"artifacts": [glob]}})) == {"A-1": state}


def test_one_pass_does_not_lend_its_artifact_to_another():
    rows = [passed(test="one") | {"artifacts": [{"path": "a.log", "sha256": DIGEST}]}, passed(test="two")]
    decision = judge(
        rows, FakeWorld(artifacts={"a.log": DIGEST}), scenarios={"A-1": {"artifacts": ["*.log"]}}
    )
    assert [finding.message for finding in decision.findings] == [
        "two cannot count: it lacks an artifact named like `*.log`"
    ]


@pytest.mark.parametrize(
    ("other", "state"),
    [
        pytest.param(passed("B-1", level="L6", patch="aa"), "passed", id="they agree"),
        pytest.param(passed("B-1", level="L6", patch="bb"), "unverified", id="even one that is not required"),
        pytest.param(passed("B-1", level="L2", patch="bb"), "passed", id="another level"),
        pytest.param(passed("C-1", level="L6", patch="bb"), "passed", id="outside its matrix"),
        pytest.param(passed("B-1", level="L6", patch="bb") | {"commit": OLD}, "passed", id="stale"),
        pytest.param(bad(scenario="B-1", level="L6", facts={"patch": "bb"}), "passed", id="a failure"),
        pytest.param(absent("B-1", level="L6", facts={"patch": "bb"}), "passed", id="not applicable"),
    ],
)
def test_same_spans_the_passes_that_a_rule_selects(other, state):
    scenarios = {
        "A-1": {"levels": ["L6"]},
        "B-1": {"levels": ["L2", "L6"], "priority": "P2"},
        "C-1": {"levels": ["L6"], "matrix": {"os": ["macos"]}},
    }
    rules = [{"where": {"level": "L6"}, "same": ["patch"]}]
    world = FakeWorld({OLD: {"app/cart.py": "0"}})
    decision = judge([passed(level="L6", patch="aa"), other], world, scenarios=scenarios, catalog_rules=rules)
    assert states(decision)["A-1@L6"] == state


def test_voiding_a_run_ends_a_disagreement():
    rows = [*run("r1", passed(patch="aa", task="go")), *run("r2", passed(patch="bb", task="go"))]
    keys = {"scenarios": {"A-1": {"same": ["patch"], "per": ["task"]}}}
    assert judge(rows, **keys).findings[0].fix.endswith("void the runs on the others")
    void = {"type": "void", "run": "r1", "reason": "an old patch", "by": "tester", "time": NOW}
    assert judge([*rows, void], **keys).passed


CATALOG = {
    "PAY-1": {"levels": ["L2", "L6"], "slices": ["smoke"]},
    "PAY-2": {"priority": "P1", "levels": ["L2", "L6"], "any_level": True},
    "REPAY-1": {"priority": "P1"},
    "OLD-1": {"retired": True},
}
PAY = ["PAY-1@L2", "PAY-1@L6", "PAY-2@L2|L6"]


@pytest.mark.parametrize(
    ("where", "selected"),
    [
        pytest.param({}, [*PAY, "REPAY-1"], id="everything"),
        pytest.param({"id": "pay-*"}, PAY, id="a glob is of the whole id, in any case"),
        pytest.param({"id": ["REPAY-1", "*-2"]}, [PAY[2], "REPAY-1"], id="any of a list"),
        pytest.param({"id": "*", "priority": "p1", "level": "l6"}, PAY[2:], id="all keys hold"),
        pytest.param({"level": "L6"}, PAY[1:], id="a level selects obligations"),
        pytest.param({"slice": "SMOKE"}, PAY[:2], id="a slice"),
        pytest.param({"slice": "late"}, ["REPAY-1"], id="a slice that a later rule gives"),
    ],
)
def test_where(where, selected):
    rules = [{"where": where, "facts": ["a"]}, {"where": {"id": "REPAY-1"}, "slices": ["late"]}]
    decision = judge([ok("any")], scenarios=CATALOG, catalog_rules=rules)
    assert [one.id for one in decision.obligations if 0 in one.rules] == selected


@pytest.mark.parametrize(("level", "state"), [("L2", "passed"), ("L6", "failed")])
def test_where_any_level_will_do_a_rule_bears_on_the_passes_at_its_own(level, state):
    rules = [{"where": {"level": "L6"}, "expect": {"mocks": 0}}]
    decision = judge([passed("PAY-2", level=level, mocks=1)], scenarios=CATALOG, catalog_rules=rules)
    assert states(decision)["PAY-2@L2|L6"] == state


@pytest.mark.parametrize(
    ("own", "given", "cells"),
    [
        pytest.param({"os": ["mac"]}, {"py": [2, 3]}, ["os=mac,py=2", "os=mac,py=3"], id="crossed"),
        pytest.param({"py": [2, 3]}, {"py": [3, 2]}, ["py=2", "py=3"], id="the same list twice"),
        pytest.param(
            [{"os": "mac", "py": 2}, {"os": "win", "py": 3}],
            {"py": [2, 3], "db": "pg"},
            ["db=pg,os=mac,py=2", "db=pg,os=win,py=3"],
            id="listed cells stay as listed",
        ),
    ],
)
def test_matrices_are_joined(own, given, cells):
    decision = judge([ok("any")], scenarios={"A-1": {"matrix": own}}, catalog_rules=[{"matrix": given}])
    assert list(states(decision)) == [f"A-1[{cell}]" for cell in cells]
    assert decision.findings[0].message.endswith("as the rule at qagate.yaml:1 asks")


def test_manual_under_a_level_leaves_the_other_levels_automated():
    decision = judge(
        [ok("any")], scenarios=CATALOG, catalog_rules=[{"where": {"level": "L6"}, "manual": True}]
    )
    assert [one.id for one in decision.obligations if one.manual] == PAY[1:]


def test_a_spec_says_what_a_result_must_have():
    rules = [{"where": {"level": "L6"}, "equal": ["a", "b"], "per": ["os", "task"], "artifacts": ["*.log"]}]
    scenario = {"levels": ["L2", "L6"], "matrix": {"os": ["mac"]}, "facts": ["own"]}
    low, high = specs(setup_of({"A-1": scenario}, catalog_rules=rules).catalog.scenarios["a-1"], Gate(), True)
    assert (low.facts_for(), high.facts_for()) == (("own",), ("own", "a", "b", "task"))
    assert (list(low.asked_of().artifacts), list(high.asked_of().artifacts)) == ([], ["*.log"])
    assert not high.facts_for("not_applicable")


def test_explain_shows_each_rule_with_its_line():
    decision = judge([passed(mocks=0)], scenarios={"A-1": {}}, catalog_rules=[{"expect": {"mocks": "< 1"}}])
    (shown,) = [text for text in map(str, explanation(decision, "A-1")) if "expect: mocks < 1" in text]
    assert "qagate.yaml:1" in shown


@pytest.mark.parametrize(
    ("rules", "keys", "told"),
    [
        ([{"where": {"id": ["PAY-1", "PAY-3x"]}, "facts": "a"}], {}, "did you mean `PAY-"),
        ([{"where": {"id": "OLD-1"}, "facts": "a"}], {}, "is retired"),
        ([{"where": {"id": "PYA-*"}, "facts": "a"}], {}, "no id matches `PYA-*`"),
        ([{"where": {"id": ["PAY-*", "RPEAY-*"]}, "facts": "a"}], {}, "no id matches `RPEAY-*`"),
        ([{"where": {"id": []}, "facts": "a"}], {}, "selects nothing"),
        ([{"where": {"id": "REPAY-1", "priority": "P0"}, "facts": "a"}], {}, "selects nothing"),
        ([{"where": {"priority": ["P0", "P11"]}, "facts": "a"}], {}, "did you mean `P1`?"),
        ([{"where": {"slice": "smok"}, "facts": "a"}], {}, "did you mean `smoke`?"),
        ([{"where": {"level": "L66"}, "facts": "a"}], {}, "did you mean `L6`?"),
        ([{"where": {"levels": "L6"}, "facts": "a"}], {}, "did you mean `level`?"),
        ([{"fact": "a"}], {}, "did you mean `facts`?"),
        ([{"where": {"id": "PAY-1"}}], {}, "asks for nothing"),
        ([{"facts": "a, b"}], {}, "write a list: [a, b]"),
        ([{"equal": ["a"]}], {}, "list two facts or more"),
        ([{"artifacts": ["out/*.log"]}], {}, "only names are matched"),
        ([{"manual": False}], {}, "can only add"),
        ([{"manual": ["L9"]}], {}, "has such a level"),
        ([{"where": {"level": "L6"}, "covers": ["app"]}], {}, "`covers` belongs to a whole scenario"),
        ([{"matrix": {"os": "mac"}}, {"matrix": {"os": "win"}}], {}, "`os` is [mac] there, and [win] here"),
        ([{"matrix": {key: list(range(1000))}} for key in "ab"], {}, "more cells than the limit"),
        (None, {"levels": ["L2", "L60"]}, "did you mean `L60`?"),
        ([{"tests": {"L22": "*x"}}], {"levels": ["L2", "L6"]}, "did you mean `L2`?"),
        (None, {"levels": ["L2", "L6"], "suites": {"unit": {"level": "L1"}}}, "`L1` is not one of"),
        (None, {"gate": {"each": {"network": []}}}, "has no values"),
        (None, {"gate": {"each": {"network": "on, off"}}}, "write a list"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_slip_in_a_rule_is_an_error(rules, keys, told):
    with pytest.raises(InputError) as raised:
        setup_of(CATALOG, catalog_rules=rules, **keys)
    assert told in str(raised.value)


@pytest.mark.parametrize(
    ("row", "is_met"),
    [
        pytest.param(passed(), True, id="a pass"),
        pytest.param(passed() | {"status": "flaky"}, True, id="a flaky pass"),
        pytest.param(passed("B-1"), False, id="not required"),
        pytest.param(absent(), False, id="not applicable"),
        pytest.param(passed() | {"status": "failed"}, False, id="a failure"),
        pytest.param(passed() | {"commit": OLD}, False, id="stale"),
        pytest.param(passed() | {"by": "tester", "time": NOW}, False, id="unverified"),
    ],
)
def test_each(row, is_met):
    rows = [passed(env={"network": "on"}), row | {"env": {"network": "cut"}}]
    gate, scenarios = {"each": {"network": ["on", "cut"]}}, {"A-1": {}, "B-1": {"priority": "P2"}}
    decision = judge(rows, FakeWorld({OLD: {"app/cart.py": "0"}}), scenarios=scenarios, gate=gate)
    missing = [one.subject for one in decision.findings if one.code == "dimension-missing"]
    assert missing == ([] if is_met else ["network=cut"])


@pytest.mark.parametrize("own", [{"kind": "incident"}, {"kind": "observability", "scenario": "A-1"}])
def test_the_first_revision_knew_fewer_signals(own):
    rows = [passed() | {"time": NOW}, {"type": "signal", "id": "S-1", "time": "2026-01-01T00:00:00Z"} | own]
    assert found(judge(rows, scenarios={"A-1": {}})) == (
        [] if "scenario" in own else ["warn change-unmapped"]
    )
    assert codes(judge(rows, rules=1, scenarios={"A-1": {}})) == {"evidence-invalid"}
