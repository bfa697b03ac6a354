"""Where the ways out, the past and the commands meet, and a failure or a removal could slip between them."""

import pytest
from engine.memory import NOW, judge, run
from gate.rows import bad, found, ok, skip
from past.timeline import effects, listed, quarantine

from qagate import api
from qagate.commands.prune import prune
from qagate.commands.seal import seal
from qagate.model.options import Options
from qagate.project.opening import open_project

UNIT = {"unit": {"command": "pytest"}}
RED, GAVE_UP = {"exit_code": 1}, {"exit_code": 1, "stopped_early": True}
VOID = [{"type": "void", "run": "r", "reason": "a broken venv", "by": "tester", "time": NOW}]

# The suites, the failed test, the run after the void, and whether that lifts the failure.
AFTER_A_VOID = {
    "the test is gone": (UNIT, "t::b", run("s", ok("u::a")), True),
    "another module is skipped": (UNIT, "t::b", run("s", ok("u::a"), skip("v.py")), True),
    "its module is skipped": (UNIT, "t::b", run("s", ok("u::a"), skip("t.py")), False),
    "its parent is skipped": (UNIT, "t::b/sub", run("s", ok("u::a"), skip("t::b")), False),
    "it was not reached": (UNIT, "t::b", run("s", ok("u::a"), end={"stopped_early": True}), False),
    "no command, and other flags": ({}, "t::b", run("s", ok("u::a"), command="pytest -q"), True),
    "no command, and fewer tests": ({}, "t::b", run("s", ok("u::a"), command="pytest -k a"), False),
}


@pytest.mark.parametrize(("suites", "test", "later", "is_lifted"), AFTER_A_VOID.values(), ids=AFTER_A_VOID)
def test_a_test_that_was_only_left_out_is_not_gone(suites, test, later, is_lifted):
    decision = judge([*run("r", bad(test), end=RED), *VOID, *later], suites=suites)
    assert effects(decision, "test-failed") == ({} if is_lifted else {test: "block"})


RETRIES = {
    "pytest --lf": True,
    "pytest t.py": True,
    "pytest t.py::a": False,
    "pytest -k a": False,
}


@pytest.mark.parametrize("suites", [UNIT, {}], ids=["a command", "no command"])
@pytest.mark.parametrize(("command", "passes"), RETRIES.items(), ids=RETRIES)
def test_a_file_that_failed_to_load_is_retried_whole(command, passes, suites):
    rows = [*run("r", ok("u::a"), bad("t.py"), end=RED), *run("s", ok("t::a"), retries="r", command=command)]
    assert judge(rows, suites=suites, gate={"reruns": "allow"}).passed == passes


@pytest.mark.parametrize("tolerated", [[], [1]])
def test_a_run_that_gave_up_blocks_until_another_has_gone_on(tolerated):
    setting = {"suites": {"unit": UNIT["unit"] | {"tolerate_exit": tolerated}}, "waivers": [quarantine("*b")]}
    first = run("r", ok("t::a"), bad("t::b"), skip("t::c"), command="pytest -x", end=GAVE_UP)
    again = run("s", ok("t::a"), bad("t::b"), ok("t::c"), end=RED)
    assert found(judge(first, **setting)).count("block run-failed") == 1
    assert judge([*first, *again], **setting).passed


def test_a_file_that_was_tested_before_it_was_added_is_seen_to_be_removed(project):
    repo = project.repo.put({"new.py": "tests"})
    project.run("a::x new::y", untracked={"new.py": repo.git("hash-object", "new.py")})
    repo.commit({"new.py": "tests"})
    repo.git("tag", "v1")
    repo.git("rm", "--quiet", "new.py")
    repo.commit()
    project.run("a::x")
    assert listed(project.verify(), "removed") == "new::y"


def test_tests_have_not_moved_to_a_scratch_file_that_is_gone(project):
    project.release("a::x b::y")
    project.change()
    project.run("a::x tmp::y", untracked={"tmp.py": "1" * 40})
    project.run("a::x")
    decision = project.verify()
    assert (listed(decision, "removed"), listed(decision, "added")) == ("b::y", "")


@pytest.mark.parametrize("name", ["back\\slash", "two\nlines", "9.41\u202fAM.png"])
def test_a_run_just_before_its_commit_is_the_base_whatever_the_edited_file_is_called(project, name):
    project.change(path=name)
    project.repo.put({name: "edited"})
    project.run("a::x a::y", edits={name: project.repo.git("hash-object", "--", name)})
    project.repo.commit({name: "edited"})
    project.repo.git("tag", "v1")
    project.sources("a::x")
    assert listed(project.verify(), "removed") == "a::y"


@pytest.mark.parametrize("options", [{"base": "trunk"}, {"base": "HEAD~1"}, {"since": "HEAD~1"}], ids=str)
def test_a_decision_is_sealed_after_its_base_has_moved(project, options):
    project.run("a::x a::y")
    project.repo.git("branch", "trunk")
    project.sources("a::x")
    decision = project.verify(**options)
    project.change()
    project.repo.git("branch", "--force", "trunk")
    assert effects(decision, "tests-removed") == {"a": "warn"}
    assert seal(decision, "release.zip", cwd=project.repo.path).verdict == "PASS"


def test_tests_are_listed_though_the_gate_has_no_base_to_measure_from(project):
    project.configure({"regression": True}, {"S-1": {"tests": ["a::x"]}})
    project.run("a::x")
    assert project.tests()["a::x"].outcome == "passed"


@pytest.mark.parametrize(("pruned_in", "judged_in"), [("pkg", "."), (".", "pkg")])
def test_the_archive_is_found_from_the_policys_folder_and_from_above(project, pruned_in, judged_in):
    repo, policy = project.repo, str(project.repo.path / "pkg/qagate.yaml")
    (repo.path / "pkg").mkdir()
    repo.git("mv", "qagate.yaml", "waivers.yaml", "pkg")
    repo.commit()
    project.release("a::x a::y", ledger="pkg/run.jsonl")
    project.change()
    project.run("a::x", ledger="pkg/run.jsonl")
    (pruned,) = prune(open_project(Options(policy=policy), repo.path / pruned_in), None)
    assert pruned.archive
    assert listed(api.verify(policy=policy, cwd=repo.path / judged_in), "removed") == "a::y"
