"""A test's record, `qagate tests`, and `qagate void`."""

import json

import pytest
from gate.rows import ok
from past.timeline import effects, said

from qagate import api

OTHER = "1" * 40
SECOND_RUNS = {
    "the same commit": (lambda project: None, {}, 1),
    "a reworded commit": (lambda project: project.repo.git("commit", "-q", "--amend", "-m", "Other"), {}, 1),
    "an ignored edit": (lambda project: project.change(path="docs/manual.md"), {}, 1),
    "a change and its revert": (
        lambda project: (project.change(), project.repo.git("revert", "--no-edit", "HEAD")),
        {},
        1,
    ),
    "untracked notes": (lambda project: None, {"untracked": {"notes.txt": OTHER}}, 1),
    "a fix": (lambda project: project.change(), {}, 0),
    "a fix that is not committed": (lambda project: None, {"edits": {"app/cart.py": OTHER}}, 0),
    "a fix in an untracked module": (lambda project: None, {"untracked": {"app/new.py": OTHER}}, 0),
    "a fix of a mode": (
        lambda project: (
            (project.repo.path / "app/cart.py").chmod(0o755),
            project.repo.git("commit", "-qam", "Mode"),
        ),
        {},
        0,
    ),
    "another env": (lambda project: None, {"env": {"os": "windows"}}, 0),
    "an unfinished run": (lambda project: None, {"end": None}, 0),
}


@pytest.mark.parametrize(("between", "fields", "flaked"), SECOND_RUNS.values(), ids=SECOND_RUNS)
def test_a_pass_after_a_failure_is_a_flake_only_on_the_same_source(project, between, fields, flaked):
    project.configure(freshness={"ignore": ["docs/**"]})
    project.run("a::x=failed")
    between(project)
    project.run("a::x", **fields)
    project.sources("a::x")
    assert project.tests()["a::x"].history.flaked == flaked


def test_a_failure_quotes_the_record_and_the_worst_is_listed_first(project):
    project.sources("a::x=flaky a::y=flaky a::z", "a::x a::y=flaky a::z=failed", "a::x a::y=failed a::z")
    assert "flaked on 2 of its last 3 sources" in said(project.verify(), "test-failed")
    assert list(project.tests("flaky")) == ["a::y", "a::x"]
    assert list(project.tests("flaky", "failed")) == ["a::y"]
    assert project.tests()["a::z"].history.failed == 1


def test_tests_known_only_from_the_past_are_listed(project):
    project.sources("a::x=flaky a::gone=flaky", "a::x")
    project.change()
    project.repo.cli("prune", expect=0)
    assert {name: one.outcome for name, one in project.tests("flaky").items()} == {"a::x": "missing"}


def test_each_link_says_how_it_was_made(project):
    project.configure(scenarios={"A-1": {}, "B-1": {"tests": ["tests/test_b.py::*"]}, "C-1": {}})
    project.run([ok("tests.test_b::test_a_1", tags=["C-1"]), ok("other::x")])
    links = project.tests(glob="tests/test_b.py::*")["tests.test_b::test_a_1"].scenarios
    assert [one.linked_by.split()[1] for one in links] == ["name", "glob", "tag,"]
    assert list(project.tests("unlinked")) == ["other::x"]
    assert "B-1 by the glob" in api.explain(project.verify(save=True), "tests/test_b.py::test_a_1")
    assert "passed  other::x" in project.repo.cli("explain", "other::x", expect=0).stdout
    assert "passed  other::x" in project.repo.cli("explain", "x", expect=0).stdout
    project.repo.cli("explain", "other::y", expect=2)


def test_a_draft_becomes_a_projects_first_waiver_unedited(project):
    project.repo.git("rm", "--quiet", "waivers.yaml")
    project.repo.commit({"qagate.yaml": "version: 1\nsuites:\n  unit: {command: pytest}  # all\n"})
    project.sources("a::x a::y[1]=flaky", "a::x a::y[1]=failed")
    project.repo.cli("tests", "--flaky", "--draft", "draft.yaml", expect=0)
    project.repo.cli("confirm", "draft.yaml", expect=0)
    project.repo.git("add", "waivers.yaml")
    assert effects(project.verify(), "test-failed") == {"a::y[1]": "waived"}
    assert "0 quarantines" in project.repo.cli("tests", "--flaky", "--draft", "draft.yaml", expect=0).stderr


def test_a_drafted_quarantine_matches_a_test_whose_id_holds_a_secret(project):
    test = f"a::y[ghp_{'aB3' * 12}]"
    project.sources(f"a::x {test}=flaky", f"a::x {test}=failed")
    project.repo.cli("tests", "--flaky", "--draft", "draft.yaml", expect=0)
    project.repo.cli("confirm", "draft.yaml", expect=0)
    assert effects(project.verify(), "test-failed") == {"a::y[[redacted]]": "waived"}


def test_a_skipped_module_is_linked_by_the_glob_of_a_test_in_it(project):
    project.configure(scenarios={"PAY-1": {"tests": ["tests/test_opt.py::test_x"]}})
    project.run("a::x tests/test_opt.py=skipped")
    (link,) = project.tests()["tests/test_opt.py"].scenarios
    assert link.linked_by.startswith("the glob tests/test_opt.py::test_x")


def test_void_finds_a_run_anywhere_in_the_past_and_only_once(project):
    archived = project.run("a::x=failed")
    project.run("a::x")
    project.sources("a::x")
    project.repo.cli("prune", expect=0)
    assert "several" in project.repo.cli("void", "r0", "--reason", "why", expect=2).stderr
    project.repo.cli("void", "nothing", "--reason", "why", expect=2)
    project.repo.cli("void", archived, "--reason", " ", expect=2)
    for _ in range(2):
        project.repo.cli("void", archived, "--reason", "a broken venv", expect=0)
    rows = map(json.loads, project.repo.text("run.jsonl").splitlines())
    assert [(row["run"], row["by"]) for row in rows if row.get("type") == "void"] == [(archived, "tester")]
    assert project.tests()["a::x"].history.flaked == 0


def test_void_last_says_what_still_blocks(project):
    project.sources("a::x", "a::x=failed a::y")
    assert "a::x" in project.repo.cli("void", "last", "--reason", "a slip", expect=0).stdout
    assert effects(project.verify(), "test-failed") == {"a::x": "block"}
