"""What the terminal shows: totals, a line for each thing judged, plain words, help and long messages."""

import re
import shlex

import pytest
import typer
from engine.memory import FakeWorld, judge, run
from gate.rows import OLD, bad, ok, skip, waiver
from harness import junit_xml
from past.timeline import Timeline

from qagate.cli.examples import EXAMPLES
from qagate.cli.main import COMMANDS, app
from qagate.model.codes import CODES
from qagate.model.decision import Counts
from qagate.render import text
from qagate.render.explain import explanation
from qagate.text.lines import plain

FAILED = {"exit_code": 1}
JARGON = re.compile(r"(?i)\b(obligations?|candidate|provenance)\b(?!-)")


@pytest.mark.parametrize(
    ("rows", "gate", "expected"),
    [
        pytest.param(
            [*run("1", ok("a"), ok("b")), *run("2", ok("a"), ok("b"))], {}, Counts(2), id="ran twice"
        ),
        pytest.param(
            [ok("a", env={"os": "linux"}), ok("a", env={"os": "mac"})], {}, Counts(2), id="two envs"
        ),
        pytest.param(
            [ok("a"), skip("a"), skip("b"), skip("b")], {}, Counts(1, skipped=1), id="a pass over a skip"
        ),
        pytest.param([ok("a"), bad("a"), bad("a")], {}, Counts(failed=1), id="a failure over a pass"),
        pytest.param([ok("a", status="flaky"), ok("a")], {}, Counts(flaky=1), id="the runner's own retry"),
        pytest.param(
            [*run("1", bad("a"), ok("b"), end=FAILED), *run("2", ok("a"), ok("b"), retries="1")],
            {"reruns": "allow"},
            Counts(1, flaky=1),
            id="a failure that a rerun undid",
        ),
        pytest.param([ok("a"), bad("b", commit=OLD)], {}, Counts(1), id="stale results"),
        pytest.param(run("1", ok("unit"), command="make"), {}, Counts(), id="an exit status"),
    ],
)
@pytest.mark.parametrize("most_in_one_lot", [0, 100], ids=["as in a huge run", "as in a small run"])
def test_each_test_counts_once(rows, gate, expected, most_in_one_lot, monkeypatch):
    monkeypatch.setattr("qagate.engine.counts._MOST_IN_ONE_LOT", most_in_one_lot)
    assert judge(rows, FakeWorld({OLD: {"app/cart.py": "0"}}), gate=gate).test_counts == expected


def test_a_pass_says_that_its_failure_does_not_block():
    shown = text.render(judge([ok("a"), bad("b")], waivers=[waiver("test-failed", "b")]))
    assert shown.splitlines()[1] == "  tests        1 passed, 1 failed without blocking, from 1 input"


def test_each_thing_that_was_judged_has_a_line(repo):
    timeline = Timeline(repo)
    timeline.configure({"coverage": [{"name": "app", "min": 50}], "scans": [{"name": "lint"}]})
    timeline.change()
    timeline.release("cart::add")
    timeline.change()
    covered = {"type": "coverage", "path": "app/cart.py", "match": "one", "hit": "1-3", "missed": "4"}
    timeline.run([ok("cart::add"), ok("cart::pay"), covered, {"type": "scan", "tool": "ruff"}])
    assert text.render(timeline.verify()).splitlines()[1:4] == [
        "  tests        2 passed, from 1 input; since v1: 1 added",
        "  coverage     75% (3 of 4), at least 50%; of the changed lines, 100% (1 of 1)",
        "  scans        lint: no findings",
    ]


@pytest.mark.parametrize("subject", ["tests.test_cart::test_pay", "tests/test_cart.py::test_pay", "test_pay"])
def test_explain_says_that_a_test_was_removed(repo, subject):
    timeline = Timeline(repo)
    timeline.release("tests.test_cart::test_add tests.test_cart::test_pay")
    timeline.sources("tests.test_cart::test_add")
    shown = plain(explanation(timeline.verify(), subject))
    assert "tests.test_cart::test_pay ran at v1, and has been removed since" in shown
    assert "tests-removed" in shown


def test_quiet_prints_the_verdict_alone(folder):
    folder.put({"r.xml": junit_xml(a="", b="<failure/>")})
    assert folder.cli("verify", "-q", "r.xml", expect=1).stdout == "BLOCK  no policy · 1 blocker, 1 warning\n"


def test_a_scan_with_no_policy_names_no_gate(folder):
    folder.put({"run.jsonl": [{"type": "scan", "tool": "ruff"}]})
    assert "  no policy" in text.render(folder.verify("run.jsonl")).splitlines()[0]


@pytest.mark.parametrize(
    ("words", "fix"),
    [
        ("verify --bse x", "did you mean `--base`?"),
        ("verify --format xml", "see `qagate verify --help`"),
        ("void", "see `qagate void --help`"),
        ("graph nod", "did you mean `node`?"),
        ("--nothing", "see `qagate --help`"),
    ],
)
def test_usage_errors_have_one_style(folder, words, fix):
    error, advice = folder.cli(*words.split(), expect=2).stderr.splitlines()
    assert (error.startswith("error: "), advice) == (True, f"  fix: {fix}")


def test_help_opens_with_the_everyday_commands(folder):
    assert re.findall(r"(?m)^  ([a-z]+)  ", folder.cli("--help").stdout)[:3] == ["run", "verify", "explain"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse_and_no_jargon(name):
    top = typer.main.get_command(app).get_command(None, name)
    for own in (top, *getattr(top, "commands", {}).values()):
        shown = own.get_help(typer.Context(own))
        assert f"Examples:\n  qagate {name}" in shown
        assert name == "checklist" or not JARGON.search(shown)
        for example in EXAMPLES[own.name]:
            command, words = top, shlex.split(example)[1:]
            if hasattr(top, "commands"):
                command = top.commands[words.pop(0)]
            command.make_context(name, words)


def test_only_the_codes_of_a_catalog_mean_something_in_jargon():
    plain_codes = [code for code in CODES.values() if code.about != "obligation"]
    assert [code.name for code in plain_codes if JARGON.search(code.meaning)] == []


@pytest.mark.parametrize("frames", [20, 5000])
@pytest.mark.parametrize("scenarios", [None, {"A-1": {"tests": ["suite::a"]}}], ids=["unlinked", "linked"])
def test_a_long_message_keeps_its_end(repo, scenarios, frames):
    stack = "".join(f'  File "app.py", line {number}, in pay\n    charge()\n' for number in range(frames))
    failure = f"<failure>Traceback (most recent call last):\n{stack}KeyError: 'a  b'</failure>"
    repo.policy(scenarios)
    repo.put({"r.xml": junit_xml(a=failure)}).cli("import", "r.xml", "--commit", "HEAD")
    decision = repo.verify()
    shown = plain(explanation(decision, "suite::a"))
    assert "KeyError: 'a  b'" in repo.text("run.jsonl")
    assert f"\n{' ' * 15}KeyError: 'a  b'\n" in shown
    assert ("line 0," in shown, "[… cut …]" in shown) == (True, frames > 20)
    assert "KeyError" in text.render(decision)


@pytest.mark.parametrize("padding", range(0, 9000, 500))
def test_no_cut_lays_part_of_a_key_bare(padding):
    key = "-----BEGIN PRIVATE KEY-----\n" + ("Q" * 64 + "\n") * 50 + "-----END PRIVATE KEY-----"
    decision = judge([bad("a", message=f"{'x ' * 20_000}\n{key}\n{'y' * padding}")])
    assert b"QQQQ" not in decision.to_json()


@pytest.mark.parametrize("subject", ["cart::test_pay", "test_pay"])
def test_explain_shows_all_that_a_failure_said(folder, subject):
    folder.put({"run.jsonl": [{"test": "cart::test_pay", "status": "failed", "message": "one\ntwo\nthree"}]})
    shown = plain(explanation(folder.verify("run.jsonl"), subject))
    assert all(word in shown for word in ("test-failed", "one", "two", "three"))
