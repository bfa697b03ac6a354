"""What counts as the suite, and which files matter to it."""

import pytest
from engine.memory import FakeWorld, blob, judge, run
from gate.rows import OLD, bad, found, ok, skip

from qagate.engine.world import EntryChanges

UNIT = {"suites": {"unit": {"command": "pytest"}}, "gate": {"suites": "unit"}}
CART_CHANGED = FakeWorld({OLD: {"app/cart.py": "0"}})
MISSING, RED = "block suite-missing", {"exit_code": 1}
NOTHING = {"exit_code": 4, "tested_nothing": True}


def case(name, *runs, gives=(), **setting):
    return pytest.param([row for one in runs for row in one], UNIT | setting, list(gives), id=name)


@pytest.mark.parametrize(
    ("rows", "setting", "findings"),
    [
        case("the suite's own command", run("r", ok("a"))),
        case("a subset", run("r", ok("a"), command="pytest -k a"), gives=[MISSING]),
        case("narrowed by the environment", run("r", ok("a"), env_flags=["-k", "a"]), gives=[MISSING]),
        case("a subset, and then all", run("r", ok("a"), command="pytest -k a"), run("s", ok("a"), ok("b"))),
        case(
            "a subset's failure",
            run("r", bad("a"), command="pytest -k a"),
            run("s", ok("b")),
            gives=["block test-failed"],
        ),
        case("an import is never partial", run("r", ok("a"), command="pytest -k a", provenance="declared")),
        case("another command", run("r", ok("a"), command="make check"), gives=["warn suite-command"]),
        case("another, and then its own", run("r", ok("a"), command="make check"), run("s", ok("a"))),
        case("flags added to a known runner", run("r", ok("a"), command="pytest -v", suite_command="pytest")),
        case(
            "flags added to any other",
            run("r", ok("a"), command="make -v", suite_command="make"),
            suites={"unit": {"command": "make"}},
            gives=["warn suite-command"],
        ),
        case(
            "a branch's own command",
            run("r", ok("a"), command="true", suite_command="true"),
            options={"policy_from": "main"},
            gives=["block suite-command"],
        ),
        case(
            "a branch's own in one env of two",
            run("r", ok("a"), command="true", suite_command="true", env={"db": "pg"}),
            run("s", ok("a")),
            options={"policy_from": "main"},
            gives=["block suite-command"],
        ),
        case(
            "a raised warning",
            run("r", ok("a"), command="make check"),
            gate={"block": "suite-command"},
            gives=["block suite-command"],
        ),
        case("another package's suite", run("r", ok("a"), folder="web"), gives=[MISSING]),
        case(
            "another package's pass of a test",
            run("r", bad("a"), commit=OLD),
            run("s", ok("a"), folder="web"),
            gate={},
            world=CART_CHANGED,
            gives=["block evidence-stale"],
        ),
        case(
            "a whole run replaces any stale one",
            run("r", bad("gone"), command="pytest -k g", commit=OLD),
            run("s", ok("a")),
            world=CART_CHANGED,
        ),
        case(
            "a partial run replaces none",
            run("r", bad("gone"), command="pytest -k g", commit=OLD),
            run("s", ok("a"), command="pytest -k g"),
            gate={},
            world=CART_CHANGED,
            gives=["block evidence-stale"],
        ),
        case(
            "nor does one of only skips",
            run("r", bad("gone"), commit=OLD),
            run("s", skip("a")),
            [ok("b")],
            gate={},
            world=CART_CHANGED,
            gives=["block evidence-stale"],
        ),
        case(
            "a partial shard",
            run("r", ok("a"), shard="1/2"),
            run("s", ok("b"), shard="2/2", command="pytest -k b"),
            gives=["block run-incomplete"],
        ),
        case(
            "a shard that could not start",
            run("r", ok("a"), shard="1/2"),
            run("s", shard="2/2", end=NOTHING),
            gives=["block run-incomplete", "warn run-failed"],
        ),
        case(
            "a shard past max_age",
            run("r", ok("a"), shard="1/2"),
            run("s", ok("b"), shard="2/2", time="2026-01-01"),
            gate={"max_age": "7d"},
            gives=["block run-incomplete", "warn evidence-stale"],
        ),
        case(
            "one shard, and then the whole suite", run("r", ok("a"), shard="1/2"), run("s", ok("a"), ok("b"))
        ),
        case(
            "a cached result",
            run("r", ok("a"), end={"cached": "shop was cached"}),
            gives=["warn result-cached"],
        ),
        case(
            "an installed copy",
            run("r", ok("a"), end={"installed": {"app/cart.py": "site/cart.py"}}),
            gives=["warn source-installed"],
        ),
        case(
            "installed again",
            run("r", ok("a"), end={"installed": {"app/cart.py": "site/cart.py"}}),
            run("s", ok("a")),
        ),
        case(
            "a loaded file that the disk has",
            run("r", ok("a"), untracked={"n.py": blob("1")}, end={"loaded": ["n.py"]}),
            gives=["warn source-untracked"],
        ),
        case(
            "a loaded file that the commit lacks",
            run("r", ok("a"), untracked={"n.py": blob("1")}, end={"loaded": ["n.py"]}),
            options={"commit": "HEAD"},
            gives=["block source-untracked"],
        ),
        case(
            "a mistyped fact",
            run("r", ok("a"), facts={"build": "1"}),
            options={"facts": {"biuld": "1"}},
            gives=["warn fact-unknown"],
        ),
        case(
            "the first rules know none of this",
            run("r", ok("a"), command="pytest -k a"),
            options={"facts": {"x": "1"}},
            rules=1,
        ),
    ],
)
def test_what_counts_as_the_suite(rows, setting, findings):
    assert found(judge(rows, **setting)) == findings


FILES = {"api/a.py": "1", "web/w.py": "1", "setup.py": "1", "qagate.yaml": "1"}
PACKAGES = {"api": {"paths": "api/*"}, "web": {"paths": "web/*"}}


@pytest.mark.parametrize(
    ("changed", "setting", "is_fresh"),
    [
        pytest.param(["api/a.py"], {}, False, id="its own file"),
        pytest.param(["web/w.py"], {}, True, id="another suite's"),
        pytest.param(["setup.py"], {}, False, id="a file that no suite claims"),
        pytest.param(["setup.py"], {"freshness": {"ignore": "setup.py"}}, True, id="an ignored file"),
        pytest.param(["web/w.py"], {"loaded": ["web/w.py"]}, False, id="another suite's, which it loaded"),
        pytest.param(
            ["web/w.py"],
            {"suites": PACKAGES | {"api": {"paths": ["api/*", "typo/*"]}}},
            False,
            id="a mistyped pattern",
        ),
        pytest.param(
            ["web/w.py"], {"scenarios": {"A-1": {"covers": "web/*"}}}, False, id="what its scenario covers"
        ),
        pytest.param(
            ["web/w.py", "qagate.yaml"],
            {"entries": EntryChanges(suites=("web",))},
            False,
            id="claimed only since",
        ),
        pytest.param(
            ["web/w.py", "qagate.yaml"],
            {"entries": EntryChanges(suites=("web",), paths=(("web", ("web/*",)),))},
            True,
            id="claimed then too",
        ),
    ],
)
def test_which_files_matter_to_a_suite_with_paths(changed, setting, is_fresh):
    setting = {"suites": PACKAGES, "gate": {"suites": "api"}} | setting
    world = FakeWorld({OLD: dict.fromkeys(changed, "0")}, FILES, setting.pop("entries", None))
    rows = run("r", ok("test_a_1"), suite="api", commit=OLD, end={"loaded": setting.pop("loaded", [])})
    assert judge(rows, world, **setting).passed == is_fresh


@pytest.mark.parametrize(
    ("web", "findings"),
    [
        pytest.param(run("w", bad("page"), suite="web", end=RED), [], id="its failure"),
        pytest.param(run("w", suite="web", end=None), [], id="its being incomplete"),
        pytest.param(
            run("w", bad("test_a_1_page"), suite="web", end=RED),
            ["block obligation-failed"],
            id="never a required scenario's failure",
        ),
        pytest.param(run("w", bad("x"), suite="make"), ["block test-failed"], id="nor a run of no suite"),
    ],
)
def test_other_suites_are_left_out(web, findings):
    gate = {"suites": "api", "other_suites": "ignore"}
    decision = judge(
        [*run("r", ok("test_a_1"), suite="api"), *web],
        scenarios={"A-1": {}},
        suites={"api": {}, "web": {}},
        gate=gate,
    )
    assert found(decision) == findings
    assert decision.suites_left_out == (("web",) if web[0]["suite"] == "web" else ())


def test_a_suite_that_is_left_out_proves_nothing():
    rows = [*run("r", ok("a"), suite="api"), *run("w", ok("test_a_1"), suite="web")]
    gate = {"suites": "api", "other_suites": "ignore"}
    assert found(judge(rows, scenarios={"A-1": {}}, suites={"api": {}, "web": {}}, gate=gate)) == [
        "block obligation-missing"
    ]


def test_under_covers_an_old_red_run_stops_blocking_once_the_fix_has_a_whole_run():
    scenarios = {"CART-1": {"covers": "app/cart.py"}, "LOGIN-1": {"covers": "app/login.py"}}
    setting = UNIT | {"scenarios": scenarios, "freshness": {"scope": "covers"}, "world": CART_CHANGED}
    red = run("r", bad("test_cart_1"), ok("test_login_1"), commit=OLD, end=RED)
    assert "block run-failed" in found(
        judge([*red, *run("s", ok("test_cart_1"), command="pytest -k cart")], **setting)
    )
    assert found(judge([*red, *run("s", ok("test_cart_1"), ok("test_login_1"))], **setting)) == []
