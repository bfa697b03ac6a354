"""Edits that real suites go through, each beside the loss that must not pass for it."""

import re
import shlex
import sys

import pytest
from capture.driving import run
from past.test_differences import compare, ids

UNIT = {"unit": {"command": [sys.executable, "-B", "-m", "pytest"]}}
CASES = {
    "a class moves, and one test is renamed": ("a::x a::y a::z", "b::x b::y b::zed", "", ""),
    "a class keeps its name in a new file": ("a.C::x a.C::y", "b.C::x b.C::why", "", ""),
    "but a file's ending is no name": ("a.js::x a.js::y", "b.js::x b.js::z", "a.js::y", ""),
    "but one is dropped": ("a::x a::y a::z", "b::x b::y", "a::z", ""),
    "but only a few tests follow": ("a::w a::x a::y a::z", "b::w b::p b::q b::r", "a::x a::y a::z", ""),
    "but the class is still there": ("a::w a::x a::y a::z", "a::w b::x b::y b::p", "a::z", ""),
    "but they join an old class": ("a::x a::y a::z b::k", "b::k b::x b::y b::p", "a::z", ""),
    "of two classes with one mixin, the dropped one is named": (
        "a::x a::y b::x b::y b::own",
        "c::x c::y c::own",
        "a::x a::y",
        "",
    ),
    "an address, in a file that moves": ("a::x[0x7f00aa10]", "b::x[0x7f00bb20]", "", ""),
    "a time, in a file that moves": ("a::x[2026-01-01T10:00:00.5]", "b::x[2026-01-02T11:30:00.7]", "", ""),
    "a folder, in a file that moves": ("a::x[/tmp/j1/in.csv]", "b::x[/tmp/j2/in.csv]", "", ""),
    "but it is another file in the folder": ("a::x[/d/in.csv]", "b::x[/d/out.csv]", "a::x[/d/in.csv]", ""),
    "but it is another value": ("a::x[1]", "b::x[2]", "a::x[1]", ""),
    "an address beside a real loss": ("a::x[0x7f00aa10] a::y", "a::x[0x7f00bb20]", "a::y", ""),
    "a case is dropped from the middle": (
        "a::x[in0-one] a::x[in1-two] a::x[in2-six]",
        "a::x[in0-one] a::x[in1-six]",
        "a::x[in1-two]",
        "",
    ),
    "a case is put before a skipped one": (
        "a::x[in0]=skipped a::x[in1]",
        "a::x[in0] a::x[in1]=skipped a::x[in2]",
        "",
        "",
    ),
    "but the case before it is dropped": (
        "a::x[in0] a::x[in1]=skipped",
        "a::x[in0]=skipped",
        "",
        "a::x[in0]",
    ),
    "but the skip has a name": (
        "a::x[mac]=skipped a::x[win]",
        "a::x[mac] a::x[win]=skipped",
        "",
        "a::x[win]",
    ),
    "but it was failing": (
        "a::x[in0]=skipped a::x[in1]=failed",
        "a::x[in0] a::x[in1]=skipped",
        "",
        "a::x[in1]",
    ),
}


@pytest.mark.parametrize(("before", "after", "removed", "skipped"), CASES.values(), ids=CASES)
def test_what_is_lost(before, after, removed, skipped):
    found = compare(before, after)
    assert (ids(found.removed), ids(found.skipped)) == (removed, skipped)


def advised(repo):
    """The words of each command that the one blocker advises."""
    (blocker,) = repo.verify().having("block")
    return [shlex.split(command) for command in re.findall(r"`((?:git|qagate) [^`]*)`", blocker.fix)]


def test_the_advised_lines_drop_those_tests_and_no_later_one(repo):
    def run_with(names):
        repo.commit({"test_a.py": "".join(f"def test_{name}(): pass\n" for name in names)})
        run(repo, suite="unit")

    repo.policy(gate={"block": ["tests-removed"]}, suites=UNIT)
    run_with("abcd")
    repo.git("tag", "v1")
    run_with("ab")
    (command,) = advised(repo)
    repo.git(*command[1:])
    assert repo.verify().verdict == "PASS"
    run_with("a")
    assert repo.verify().verdict == "BLOCK"


def test_the_advice_to_void_a_suites_only_whole_run_clears_the_gate(repo, monkeypatch):
    test = "import os\ndef test_a(): assert 'DOWN' not in os.environ\ndef test_b(): pass"
    repo.policy(gate={"suites": ["unit"]}, suites=UNIT, files={"test_a.py": test})
    with monkeypatch.context() as broken:
        broken.setenv("DOWN", "1")
        run(repo, suite="unit")
    run(repo, ["--lf"], suite="unit", is_retry=True)
    for command in advised(repo):
        repo.cli(*command[1:], expect=0)
    assert repo.verify().verdict == "PASS"


def test_stale_evidence_does_not_bring_up_a_failure_that_was_mended(repo):
    def stale_after_an_edit(body):
        repo.commit({"test_a.py": f"def test_a(): {body}"})
        run(repo, suite="unit")
        repo.commit({"edited.py": body})
        return next(one.message for one in repo.verify().findings if one.code == "evidence-stale")

    repo.policy(suites=UNIT)
    assert "test_a::test_a failed" in stale_after_an_edit("assert 0")
    assert stale_after_an_edit("pass").startswith("edited.py has changed since the tests ran")
