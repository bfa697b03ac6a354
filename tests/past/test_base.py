"""Which revision is the base, which run stands for it, and what a commit may say of its tests."""

import shlex

import pytest
from gate.rows import ok, waiver
from harness import Sandbox, codes
from past.timeline import effects, listed, said

from qagate import api
from qagate.render import markdown, text


def blob(project, path):
    return project.repo.git("hash-object", path)


def test_with_no_tag_and_no_flag_nothing_is_compared(project):
    project.sources("a::x a::y", "a::x")
    decision = project.verify()
    assert decision.comparison is None
    assert not decision.findings


def test_a_removed_test_is_shown_in_every_account_of_the_decision(project):
    base = project.release("cart::add cart::pay")
    project.sources("cart::add")
    decision = project.verify()
    assert effects(decision, "tests-removed") == {"cart": "warn"}
    assert decision.comparison["suites"][0]["base_runs"] == [base]
    for shown in (text.render(decision), markdown.render(decision), api.explain(decision)):
        assert "cart::pay" in shown


def test_base_is_where_the_branch_parted_and_since_is_the_ref(project):
    project.sources("a::x")
    project.repo.git("branch", "work")
    project.sources("a::x b::newer")
    project.repo.git("checkout", "--quiet", "work")
    project.sources("a::x")
    assert listed(project.verify(base="main"), "removed") == ""
    assert listed(project.verify(since="main"), "removed") == "b::newer"
    with pytest.raises(api.InputError, match="only one"):
        project.verify(base="main", since="main")


def test_a_run_made_just_before_its_commit_is_the_base_run(project):
    project.repo.put({"app/cart.py": "edited", "app/new.py": "new", "notes.txt": "mine"})
    untracked = {path: blob(project, path) for path in ("app/new.py", "notes.txt")}
    project.run("a::x a::y", edits={"app/cart.py": blob(project, "app/cart.py")}, untracked=untracked)
    project.repo.commit({"app/cart.py": "edited", "app/new.py": "new"})
    project.repo.git("tag", "v1")
    project.sources("a::x")
    assert listed(project.verify(), "removed") == "a::y"


def test_a_run_of_edits_that_were_never_committed_is_no_base_run(project):
    project.release("a::x a::y", edits={"app/cart.py": "1" * 40})
    project.sources("a::x")
    assert effects(project.verify(), "base-missing") == {"unit": "warn"}


def test_a_scratch_test_at_the_base_is_not_removed(project):
    project.release("tests.test_a::x tests.test_try::y", untracked={"tests/test_try.py": "1" * 40})
    project.sources("tests.test_a::x")
    assert listed(project.verify(), "removed") == ""


def test_a_run_whose_commit_was_squashed_away_is_known_by_its_tree(project):
    project.release("a::x a::y", commit="c" * 40)
    project.sources("a::x")
    assert listed(project.verify(), "removed") == "a::y"


def test_an_ancestor_stands_in_however_far_back_and_no_commit_of_the_change(project):
    project.sources("a::x a::y a::older", "a::x a::y")
    tested = project.repo.git("rev-parse", "HEAD")
    stream = "".join(
        f"commit refs/heads/main\ncommitter t <t@example.com> {2_000_000_000 + n} +0000\ndata 0\n"
        + ("" if n else f"from {tested}\n")
        + f"M 100644 inline app/cart.py\ndata 3\n{n:03}\n"
        for n in range(120)
    )
    project.repo.sh("git", "fast-import", "--quiet", stdin=stream)
    project.repo.git("reset", "--quiet", "--hard")
    project.repo.git("tag", "v1")
    project.sources("a::x", "a::x")
    decision = project.verify()
    assert (listed(decision, "removed"), decision.comparison["suites"][0]["commit"]) == ("a::y", tested)


NO_BASE = {
    "narrowed": {"command": "pytest -k x"},
    "unfinished": {"end": None},
    "one shard": {"shard": "1/2"},
    "stopped early": {"end": {"stopped_early": True}},
    "another env": {"env": {"os": "windows"}},
    "another command": {"command": "./some.sh"},
}


@pytest.mark.parametrize("fields", NO_BASE.values(), ids=NO_BASE)
def test_a_later_run_that_is_not_the_whole_suite_hides_no_removal(project, fields):
    project.release("a::x a::y")
    project.run("a::x", **fields)
    project.sources("a::x")
    assert listed(project.verify(), "removed") == "a::y"


def test_shards_are_compared_only_as_whole_sets(project):
    project.release("a::x", shard="1/2")
    project.run("a::y a::z", shard="2/2")
    project.change()
    project.run("a::y", shard="1/2")
    assert project.verify().comparison is None
    project.run("a::x", shard="2/2")
    assert listed(project.verify(), "removed") == "a::z"


@pytest.mark.parametrize(
    ("before", "after", "removed", "skipped"),
    [
        pytest.param("b::z", "b::z=skipped", "a::y", "b::z", id="all of a shard is skipped now"),
        pytest.param("b::z=skipped", "b::z=skipped", "a::y", "", id="it always was"),
        pytest.param("", "", "a::y", "", id="it has no test"),
    ],
)
def test_a_shard_with_nothing_to_run_does_not_turn_the_comparison_off(
    project, before, after, removed, skipped
):
    project.release("a::x a::y", shard="1/2")
    project.run(before, shard="2/2")
    project.change()
    project.run("a::x", shard="1/2")
    project.run(after, shard="2/2")
    decision = project.verify()
    assert (listed(decision, "removed"), listed(decision, "skipped")) == (removed, skipped)


def test_shards_that_all_ran_nothing_are_no_base(project):
    project.release("a::x a::y")
    project.run("a::x=skipped", shard="1/2")
    project.run("a::y=skipped", shard="2/2")
    project.sources("a::x")
    assert listed(project.verify(), "removed") == "a::y"


@pytest.mark.parametrize("shards", [[None], ["1/2", "2/2"]], ids=["one run", "shards"])
def test_a_suite_that_the_gate_does_not_name_cannot_be_skipped_whole(project, shards):
    project.configure({"block": ["tests-skipped"]})
    project.release("a::x")
    project.run("b::y", suite="browser")
    project.sources("a::x")
    for shard, tests in zip(shards, ["b::y=skipped", ""], strict=False):
        project.run(tests, suite="browser", shard=shard)
    assert effects(project.verify(), "tests-skipped") == {"b": "block"}


def test_a_run_that_skipped_every_test_is_no_base(project):
    project.release("a::x a::y")
    project.run("a::x=skipped a::y=skipped")
    project.sources("a::x")
    assert listed(project.verify(), "removed") == "a::y"


def test_advice_names_the_cell_the_shard_and_the_trusted_policy(project):
    project.configure(unit={"command": "pytest --group {shard.index}", "matrix": {"py": ["a"]}})
    project.repo.git("tag", "v1")
    project.change()
    for index, tests in enumerate(["a::x", "a::y=failed"], 1):
        project.run(tests, shard=f"{index}/2", command=f"pytest --group {index}", env={"py": "a"})
    commit = project.repo.git("rev-parse", "HEAD")[:7]
    decision = project.verify(policy_from="v1")
    assert "`qagate run unit --env py=a --shard 2/2 --policy-from v1`" in said(decision, "test-failed")
    assert f"--env py=a --shard 1/2 --policy-from {commit}` (and each other" in said(decision, "base-missing")


def test_the_base_run_may_have_had_the_suites_command_of_its_day(project):
    project.release("a::x a::y", command="pytest tests/unit", suite_command="pytest tests/unit")
    project.sources("a::x")
    assert listed(project.verify(), "removed") == "a::y"


def test_a_command_that_now_hides_its_tests_has_lost_them(project):
    project.release("a::x")
    project.sources("unit")
    assert listed(project.verify(), "removed") == "a::x"


def test_tests_that_a_failing_run_never_reached_are_not_removed(project):
    project.release("a::x a::y")
    project.change()
    project.run("a::x=failed", end={"stopped_early": True, "exit_code": 1})
    decision = project.verify()
    assert listed(decision, "removed") == ""
    assert "new since v1" in said(decision, "test-failed")


def test_nor_are_they_skipped_though_pytest_lists_them_and_another_shard_went_on(project):
    project.release("a::x a::y a::z b::x")
    project.change()
    project.run("a::x=failed a::y=skipped", shard="1/2", end={"stopped_early": True, "exit_code": 1})
    project.run("b::x", shard="2/2")
    decision = project.verify()
    assert (listed(decision, "removed"), listed(decision, "skipped"), decision.verdict) == ("", "", "BLOCK")


def test_a_test_that_broke_within_the_change_cannot_be_renamed_away(project):
    project.release("a::x a::y")
    project.sources("a::x a::y=failed", "a::x a::y=skipped", "a::x a::z")
    assert listed(project.verify(), "removed") == "a::y"


def test_an_untracked_go_file_that_holds_no_test_hides_no_removal(project):
    project.release("m/a::TestX m/a::TestY", untracked={"try.go": "1" * 40})
    project.sources("m/a::TestX")
    assert listed(project.verify(), "removed") == "m/a::TestY"


def test_a_run_beside_an_untracked_go_test_is_no_base(project):
    project.run("m/a::TestX m/a::TestY")
    project.release("m/a::TestX m/a::TestY m::TestTry", untracked={"try_test.go": "1" * 40})
    project.sources("m/a::TestX")
    assert listed(project.verify(), "removed") == "m/a::TestY"


@pytest.mark.parametrize(
    "gone", ["old::one old::two", f"old::one[ghp_{'aB3' * 12}]"], ids=["plain", "a secret"]
)
def test_the_advice_followed_as_written_waives_the_finding(project, gone):
    project.configure({"block": ["tests-removed"]})
    project.release(f"a::x {gone}")
    project.sources("a::x")
    (finding,) = project.verify().having("block")
    project.repo.git(*shlex.split(finding.fix.split("`")[1])[1:])
    decision = project.verify()
    assert decision.passed
    assert project.repo.git("rev-parse", "--short=7", "HEAD") in said(decision, "tests-removed")


SAID = {
    "indented by a squash": ({}, {}, "Tidy\n\n    Drops-Tests: tests/test_old.py::*", "waived"),
    "of only some": ({}, {}, "Drops-Tests: tests.test_old::one", "warn"),
    "inside a sentence": ({}, {}, "No Drops-Tests: * here", "warn"),
    "under a trusted policy": ({}, {"policy_from": "v1"}, "Drops-Tests: *", "warn"),
    "allowed there": ({"drops_tests": "allow"}, {"policy_from": "v1"}, "Drops-Tests: *", "waived"),
    "under waiver_rules": ({"waiver_rules": {"max_days": 9}}, {}, "Drops-Tests: *", "warn"),
    "allowed beside them": ({"waiver_rules": {}, "drops_tests": "allow"}, {}, "Drops-Tests: *", "waived"),
    "turned off": ({"drops_tests": "ignore"}, {}, "Drops-Tests: *", "warn"),
}


@pytest.mark.parametrize(("gate", "options", "message", "effect"), SAID.values(), ids=SAID)
def test_what_a_commit_says(project, gate, options, message, effect):
    project.configure(gate)
    project.change("Before the base\n\nDrops-Tests: *")
    project.release("a::x tests.test_old::one tests.test_old::two")
    project.change(message)
    project.sources("a::x")
    assert effects(project.verify(**options), "tests-removed") == {"tests.test_old": effect}


def test_only_a_waiver_drops_a_test_of_a_scenario_that_cannot_be_waived(project):
    project.configure(scenarios={"PAY-1": {}})
    project.release([ok("a::test_pay_1"), ok("old::tagged", scenario="PAY-1")])
    project.change("Drops-Tests: *")
    project.run("a::test_pay_1")
    assert effects(project.verify(), "tests-removed") == {"old": "warn"}
    project.configure(scenarios={"PAY-1": {}}, waivers=[waiver("tests-removed", "old")])
    assert effects(project.verify(), "tests-removed") == {"old": "waived"}


def test_a_scenario_that_went_since_the_base_warns(project):
    project.configure(scenarios={"PAY-1": {}, "PAY-2": {}})
    project.release("a::test_pay_1 a::test_pay_2")
    project.configure(scenarios={"PAY-1": {}})
    project.run("a::test_pay_1 a::test_pay_2")
    assert codes(project.verify(), "warn") == {"scenario-removed"}


def test_the_advice_gives_a_base_run_to_a_release_from_before_the_gate(repo):
    repo.commit({"app.py": ""})
    repo.git("tag", "v1")
    repo.policy(gate={"suites": ["unit"]}, suites={"unit": {"command": "git --version"}})
    head = repo.git("rev-parse", "HEAD")
    repo.cli("run", "unit", expect=0)
    (finding,) = repo.verify().findings
    command = f"qagate run unit --policy-from {head[:7]}"
    assert f"check out v1 and run `{command}`" in finding.fix
    repo.git("checkout", "--quiet", "v1")
    repo.cli(*command.split()[1:], expect=0)
    repo.git("checkout", "--quiet", head)
    assert not repo.verify().findings


def test_a_shallow_clone_says_what_it_hides(project, tmp_path):
    project.repo.git("branch", "other")
    project.sources("a::x", "a::x")
    clone = Sandbox(tmp_path / "clone")
    clone.git("clone", "--quiet", "--depth=1", "--no-single-branch", project.repo.path.as_uri(), ".")
    clone.put({"run.jsonl": project.repo.text("run.jsonl")})
    assert "--unshallow" in said(clone.verify(base="origin/other"), "base-missing")


def test_the_archive_serves_a_decision_and_its_bundle_and_proves_nothing(project, tmp_path):
    project.configure({"block": ["tests-removed"]})
    project.release("a::x a::y")
    project.sources("a::x")
    project.repo.cli("prune", expect=0)
    assert project.verify(no_past=True).passed
    project.repo.cli("verify", "--base", "v1", expect=1)
    project.repo.cli("seal", tmp_path / "sealed.zip", expect=0)
    assert "a::y" in Sandbox(tmp_path / "away").cli("replay", "../sealed.zip", expect=1).stdout
    project.repo.git("checkout", "--quiet", "v1")
    assert "suite-missing" in codes(project.verify())


def test_a_ledger_that_prune_empties_is_sound_and_any_other_empty_one_is_not(project):
    project.configure(evidence=["old.jsonl", "run.jsonl"])
    project.run("a::x", ledger="old.jsonl")
    project.sources("a::x")
    project.repo.cli("prune", expect=0)
    assert not project.verify().findings
    project.repo.put({"old.jsonl": ""})
    assert codes(project.verify()) == {"evidence-unreadable"}
