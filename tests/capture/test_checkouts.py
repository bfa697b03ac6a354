"""A run counts only for the files that it had: not for those left out, nor for another mode or content."""

import pytest
from capture.driving import posix_only, python, rows, run
from harness import Sandbox, codes, junit_xml

PASS = python("pass")
GREEN = junit_xml(a="")


def is_stale(repo, **options):
    return "evidence-stale" in codes(repo.verify(**options))


@pytest.fixture
def sparse(repo):
    files = dict.fromkeys(["pkg/a/t.sh", "pkg/b/t.sh", "pkg/b/deep/u.sh", "web/x/y.js"], "true")
    repo.policy(files=files)
    repo.git("sparse-checkout", "set", "app", "docs", "pkg/a")
    return repo


def test_a_sparse_run_counts_only_for_a_checkout_that_lacks_the_same(sparse):
    run(sparse, PASS)
    assert rows(sparse, "run")[0]["absent"] == ["pkg/b", "web"]
    assert not is_stale(sparse)
    assert is_stale(sparse, commit="HEAD")
    sparse.git("sparse-checkout", "add", "pkg/b/deep")
    assert is_stale(sparse)
    sparse.git("sparse-checkout", "disable")
    assert "lacked pkg/b, web" in sparse.cli("verify", expect=1).stdout
    run(sparse, PASS)
    assert codes(sparse.verify(commit="HEAD")) == set()


def test_a_whole_run_counts_for_a_sparse_checkout(sparse):
    sparse.git("sparse-checkout", "disable")
    run(sparse, PASS)
    sparse.git("sparse-checkout", "set", "app")
    assert not is_stale(sparse)


def test_what_is_ignored_may_be_absent(sparse):
    sparse.policy(freshness={"ignore": ["pkg/b", "web"]})
    run(sparse, PASS)
    assert not is_stale(sparse, commit="HEAD")


@pytest.mark.parametrize("absent", ["lib", "lib/ext/inner"])
def test_a_submodule_that_is_not_checked_out(repo, tmp_path_factory, absent):
    allowed = ("-c", "protocol.file.allow=always", "submodule")
    inner, lib = Sandbox(tmp_path_factory.mktemp("inner")), Sandbox(tmp_path_factory.mktemp("lib"))
    for one in (inner, lib):
        one.git("init", "--quiet")
        one.commit({"ext/own.py": "1"})
    lib.git(*allowed, "add", "--quiet", inner.path, "ext/inner")
    lib.commit()
    repo.git(*allowed, "add", "--quiet", lib.path, "lib")
    repo.policy()
    if absent == "lib":
        repo.git("submodule", "deinit", "--quiet", "--force", "lib")
    run(repo, PASS)
    assert rows(repo, "run")[0]["absent"] == [absent]
    assert (is_stale(repo), is_stale(repo, commit="HEAD")) == (False, True)
    repo.git(*allowed, "update", "--quiet", "--init", "--recursive")
    assert is_stale(repo)
    run(repo, PASS)
    assert codes(repo.verify(commit="HEAD")) == set()


@posix_only
@pytest.mark.parametrize("name", ["app/cart.py", "new.sh"], ids=["tracked", "untracked"])
@pytest.mark.parametrize("content", ["v1", "v2"])
@pytest.mark.parametrize(("tested", "committed"), [(0o755, 0o644), (0o644, 0o755), (0o755, 0o755)])
def test_a_run_counts_for_the_mode_that_it_had(repo, name, content, tested, committed):
    repo.policy()
    (repo.put({name: content}).path / name).chmod(tested)
    run(repo, PASS)
    (repo.path / name).chmod(committed)
    repo.git("add", name)
    repo.git("commit", "--quiet", "--allow-empty", "--message", "Add it")
    assert is_stale(repo) == (tested != committed)


@pytest.mark.parametrize(
    "suites",
    [
        pytest.param({"e2e": {"report": "e2e"}}, id="a folder of reports"),
        pytest.param({"e2e": {"log": "e2e"}}, id="a folder of logs"),
        pytest.param({"e2e": {"log": "e2e/*"}}, id="a glob"),
        pytest.param({"e2e": {}, "other": {"report": "e2e/**"}}, id="another suite's glob"),
    ],
)
def test_a_pattern_for_evidence_hides_no_edit_of_source(repo, suites):
    repo.policy(suites=suites, files={"e2e/check.sh": "false"})
    repo.put({"e2e/check.sh": "true"})
    run(repo, python(f"open('e2e/junit.xml', 'w').write({GREEN!r})"), suite="e2e")
    assert (is_stale(repo), is_stale(repo, commit="HEAD")) == (False, True)


@pytest.mark.parametrize("outputs", [{"report": "e2e"}, {"report": "e2e/*.xml"}, {"log": "e2e/junit.xml"}])
def test_a_tracked_file_that_each_run_writes_is_no_edit(repo, outputs):
    repo.policy(suites={"e2e": outputs}, files={"e2e/check.sh": "true", "e2e/junit.xml": junit_xml(b="")})
    for _ in range(2):
        run(repo, python(f"open('e2e/junit.xml', 'w').write({GREEN!r})"), suite="e2e")
    assert [row.get("edits") for row in rows(repo, "run")] == [None, None]
    assert codes(repo.verify(commit="HEAD")) == set()


@pytest.mark.parametrize("pattern", ["e2e", "e2e/*", "e2e/**"])
def test_new_source_beside_reports_is_recorded_as_untracked(repo, pattern):
    repo.policy(files={"e2e/check.sh": "true"})
    repo.put({"e2e/lib/helper.sh": "true", "e2e/junit.xml": GREEN, "out/shot.png": ""})
    run(repo, PASS, reports=[pattern, "out"])
    assert list(rows(repo, "run")[0]["untracked"]) == ["e2e/lib/helper.sh"]


def test_a_suite_that_ran_in_a_sparse_checkout_is_told_what_to_check_out(sparse):
    sparse.policy(gate={"suites": ["unit"]}, suites={"unit": {"command": PASS}})
    run(sparse, suite="unit")
    (missing,) = (one for one in sparse.verify(commit="HEAD").findings if one.code == "suite-missing")
    assert "lacked pkg/b, web" in missing.message
    assert "git sparse-checkout disable" in missing.fix
    sparse.git("sparse-checkout", "disable")
    run(sparse, suite="unit")
    assert sparse.verify(commit="HEAD").verdict == "PASS"
