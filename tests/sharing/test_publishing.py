"""What is published, as what, and for how long."""

import json
import sys

import pytest
from harness import ago
from sharing.clones import SUITES, Clone, all_text, ids, pulled

from qagate.model.errors import InputError
from qagate.model.records import End, FoldedResults, Void
from qagate.model.values import DAY

BLOB = "a" * 40
PASS = {"test": "cart::total", "status": "passed"}
SCRATCH = {"untracked": {"scratch_idea.py": BLOB}}

WITHHELD = {
    "another suite": ((), {"suite": "other"}, "suites"),
    "another package": ((), {"folder": "web"}, "suites"),
    "no end": ((), {"end": None}, "not ended"),
    "no time": ((), {"time": None}, "no time"),
    "no commit": ((), {"commit": None}, "no commit's files"),
    "edits": ((), {"edits": {"app/cart.py": BLOB}}, "no commit's files"),
    "edits that were not recorded": ((), {"dirty": True}, "no commit's files"),
    "a record of another commit": ([PASS | {"commit": BLOB}], {}, "another source"),
    "a lost record": ((), {"end": {"records": 2}}, "just the records"),
    "an invalid record": ([{"test": "a", "status": "so-so"}], {}, "invalid"),
    "loaded scratch": ((), {"end": {"loaded": ["scratch_idea.py"]}}, "untracked"),
    "ran scratch": ((), SCRATCH | {"command": "check scratch_idea.py::a"}, "untracked"),
    "a test in scratch": ([PASS | {"test": "scratch_idea.py::a"}], SCRATCH, "untracked"),
}


@pytest.mark.parametrize(("rows", "fields", "reason"), WITHHELD.values(), ids=WITHHELD)
def test_a_run_that_is_not_published_is_named_with_the_reason(job, rows, fields, reason):
    job.ran("bad", *rows, **fields)
    job.ran("good")
    synced = job.sync()
    assert (ids(synced.sent), ids(synced.not_sent), ids(job.past())) == (["good"], ["bad"], ["good"])
    assert reason in synced.not_sent[0].reason


def test_a_failure_after_the_end_is_not_cut_off(job):
    job.ran("late")
    job.write({"run": "late", "test": "cart::tax", "status": "failed"})
    assert ids(job.sync().not_sent) == ["late"]
    assert not job.past()


def test_no_untracked_name_installed_path_or_secret_travels(job, origin):
    token = "ghp_" + "x1Y2" * 9
    message = f"scratch_idea.py and /opt/venv/cart.py sent {token}"
    end = {"installed": {"app/cart.py": "/opt/venv/cart.py"}, "loaded": ["app/login.py"]}
    modes = {"scratch_idea.py": "100755"}
    job.ran("a", PASS | {"status": "failed", "message": message}, end=end, modes=modes, **SCRATCH)
    job.sync()
    assert [word for word in ("scratch_idea", "/opt/venv", token) if word in all_text(origin)] == []
    (end,) = pulled(origin, End)
    assert (list(end.installed), end.loaded) == (["app/cart.py"], ("app/login.py",))


def test_a_run_on_edits_is_published_as_the_commit_that_was_made_of_them(job, origin):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    job.policy(suites={"unit": {"command": command}}, files={".gitignore": "*.jsonl\n__pycache__\n"})
    job.put({"app/cart.py": "v2", "test_new.py": "def test_new(): pass", "notes.txt": "mine"})
    (job.path / "docs/manual.md").unlink()
    job.cli("run", "unit", expect=0)
    job.git("commit", "--quiet", "--all", "--message", "Without the test")
    assert "untracked" in job.sync().not_sent[0].reason
    tested = job.commit({"test_new.py": "def test_new(): pass"})
    job.commit({"app/cart.py": "v3"})
    assert [run.commit for run in job.sync().sent] == [tested]
    (run,) = pulled(origin)
    assert (run.commit, run.tree, run.edits) == (tested, job.git("rev-parse", f"{tested}^{{tree}}"), {})
    assert "notes.txt" not in all_text(origin)
    assert job.sync().sent == job.sync().not_sent == ()


@pytest.mark.parametrize("more", ["app/login.py", "app/new.py"])
def test_a_commit_with_more_than_the_edits_is_not_what_was_tested(job, more):
    job.put({"app/cart.py": "v2"}).ran("a", edits={"app/cart.py": job.git("hash-object", "app/cart.py")})
    job.commit({"app/cart.py": "v2", more: "v2"})
    assert ids(job.sync().not_sent) == ["a"]


def test_every_kind_of_record_travels_and_is_counted_unread(job, origin):
    measure = {"type": "measure", "name": "latency", "value": 3}
    trial = {"type": "trial", "eval": "e", "arm": "new", "task": "t", "status": "passed"}
    job.ran("a", PASS | {"status": "flaky"}, trial, measure)
    job.ran("b", {"test": "unit", "status": "skipped"}, time=ago(days=-1))
    assert not job.sync().not_sent
    first, second = pulled(origin, FoldedResults)
    flags = [(one.count, one.has_tested, one.saw_tests, one.has_failure) for one in (first, second)]
    assert flags == [(3, True, True, True), (1, False, False, False)]
    assert sorted(type(item).__name__ for item in first.unfold()) == ["Batch", "Measure", "Trial"]


def test_a_void_travels_with_its_run_or_later_or_from_another_clone(job, origin):
    for name in ("with", "later", "fetched", "good"):
        job.ran(name)
    job.void("with")
    job.sync()
    job.void("later")
    other = Clone.of(origin)
    other.void("fetched")
    other.void("unknown")
    assert (ids(job.sync().voids_sent), ids(other.sync().voids_sent)) == (["later"], ["fetched"])
    assert sorted(void.run_id for void in pulled(origin, Void)) == ["fetched", "later", "with"]
    assert not other.sync().voids_sent


def test_two_packages_share_one_store(job, origin):
    job.commit({"web/qagate.yaml": {"version": 1, "suites": SUITES}})
    web, now = Clone(job.path / "web"), ago()
    for package in (job, web):
        package.ran("1", time=now)
        package.sync(ci=True)
    assert sorted(run.folder for run in pulled(origin)) == [".", "web"]
    (web.path / "run.jsonl").unlink()
    web.sync(reuses=True)
    assert [json.loads(line).get("folder") for line in web.text("run.jsonl").splitlines()] == [
        "web",
        None,
        None,
    ]


def test_keep_drops_old_runs_for_good_except_a_tagged_commits(job, origin):
    job.ran("tagged", time=ago(days=50))
    job.git("tag", "--annotate", "--message", "v1", "v1")
    job.commit({"app/cart.py": "v2"})
    job.ran("dropped-beside-it", time=ago(days=50))
    job.ran("dropped-alone", time=ago(days=40))
    job.void("dropped-alone")
    job.ran("recent", time=ago(days=20))
    job.git("tag", "only-here")
    job.git("push", "--quiet", "origin", "main", "v1")
    other = Clone.of(origin)
    job.sync()
    other.sync()
    assert ids(job.sync(keep=30 * DAY).dropped) == ["dropped-alone", "dropped-beside-it"]
    assert "dropped" not in origin.git("rev-list", "--objects", "--all")
    refs = origin.git("for-each-ref")
    assert len(job.sync(keep=30 * DAY).not_sent) == 2
    other.sync()
    assert ids(job.past()) == ids(other.past()) == ["recent", "tagged"]
    assert origin.git("for-each-ref") == refs
    with pytest.raises(InputError, match="--pull-only"):
        job.sync(keep=DAY, pull_only=True)


def test_the_command_names_each_run(job):
    job.ran("first")
    job.ran("second", end=None)
    assert job.cli("sync", expect=0).stdout.split() == [
        *("origin:", "0", "runs", "there,", "1", "sent"),
        *("sent", "run", "first", "unit", commit := job.git("rev-parse", "--short=7", "HEAD")),
        *("not", "sent", "run", "second", "unit", commit, "it", "has", "not", "ended"),
    ]
    shown = json.loads(job.cli("sync", "--format", "json", expect=0).stdout)
    assert (shown["fetched"], shown["sent"], shown["not_sent"][0]["id"]) == (1, [], "second")
