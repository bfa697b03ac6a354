"""A long ledger is folded and indexed. Neither may change what is decided."""

import json
import os
import shutil
from dataclasses import replace

import pytest
from gate.rows import bad, found, job, ok, skip
from harness import Sandbox, codes
from hypothesis import given, settings
from hypothesis import strategies as st
from past.timeline import listed

from qagate.adapters.document import Document
from qagate.adapters.ledger import reader
from qagate.adapters.ledger.folding import find_folds, read_folded
from qagate.model.records import Batch, unfolded
from qagate.world import ledger_index

MANY = " ".join(f"cart::case[{number}]" for number in range(300))
LINES = [
    *(json.dumps(row) for name in "ab" for row in job(name, ok("x"), bad("y"), skip("z"), commit="a" * 40)),
    json.dumps(ok("x", run="a", commit="b" * 40)),
    json.dumps(ok("x", run="a", facts={"type": "end"})),
    json.dumps(
        {"type": "signal", "run": "a", "id": "s", "kind": "manual", "scenario": "A", "time": "2026-01-01"}
    ),
    json.dumps(ok("loose")),
    '{"run": "a", "test": "torn',
    "",
    "\ufeff" + json.dumps(ok("x", run="b")) + "\r",
]


def rows_of(items):
    flat = (
        one for item in unfolded(items) for one in (item.results() if isinstance(item, Batch) else [item])
    )
    return sorted(
        (one.line, type(one).__name__, getattr(getattr(one, "run", None), "line", 0) or 0) for one in flat
    )


@settings(max_examples=150)
@given(st.lists(st.sampled_from(LINES), max_size=25), st.integers(0, 2000), st.booleans())
def test_folded_and_grown_it_holds_the_same_records(tmp_path_factory, lines, cut, is_ended):
    path = tmp_path_factory.getbasetemp() / "folded.jsonl"
    size = path.write_bytes(("\n".join([LINES[0], *lines]) + "\n" * is_ended).encode())
    folds = find_folds(path, size, ())
    assert find_folds(path, size, find_folds(path, min(cut, size), ())) == folds
    assert rows_of(read_folded(path, size, folds, ())) == rows_of(reader.read(Document(path)))


@pytest.fixture
def long(project, monkeypatch):
    monkeypatch.setattr(ledger_index, "_LONG_BYTES", 1)
    project.release(f"{MANY} old::gone")
    project.sources(f"{MANY} cart::x=failed", MANY, MANY)
    return project


def decided(project):
    return replace(project.verify(), evaluated_at="")


def test_the_decision_is_the_same_unfolded_indexed_and_with_a_damaged_index(long, monkeypatch):
    first = decided(long)
    (index,) = (long.repo.path / ".qagate/index").iterdir()
    assert b"cart" not in index.read_bytes()
    assert (first.passed, listed(first, "removed")) == (True, "old::gone")
    assert decided(long) == first
    index.write_bytes(index.read_bytes().replace(b"true", b"false"))
    assert decided(long) == first
    shutil.rmtree(index.parent)
    monkeypatch.undo()
    assert decided(long) == first


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(long):
    ledger = long.repo.path / "run.jsonl"
    assert long.verify().passed
    before = ledger.stat()
    ledger.write_text(ledger.read_text().replace('"passed"', '"pas"ed"', 1))
    os.utime(ledger, ns=(before.st_atime_ns, before.st_mtime_ns))
    long.run(MANY)
    assert codes(long.verify()) == {"evidence-invalid"}


def test_an_old_failure_counts_again_when_its_source_comes_back(long):
    long.repo.commit({"app/cart.py": long.repo.git("show", "HEAD~2:app/cart.py")})
    long.run(f"{MANY} cart::x")
    assert codes(long.verify()) == {"test-failed"}


def test_an_old_failure_stands_until_a_fresh_run_replaces_it(long):
    long.change()
    long.run("cart::case[0]", command="pytest -k 0")
    assert "cart::x failed" in next(
        one.message for one in long.verify().findings if one.code == "evidence-stale"
    )


def test_a_submodule_that_moves_back_hides_no_failure(project):
    def point_at(commit):
        project.repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},vendor")
        project.repo.git("commit", "--quiet", "--message", "Move it")

    for commit, tests in (("1" * 40, "a::x=failed"), ("2" * 40, "a::x"), ("1" * 40, "a::x")):
        point_at(commit)
        project.run(tests)
    assert "block test-failed" in found(project.verify(commit="HEAD"))


def test_a_bundle_of_a_long_ledger_replays(project, tmp_path):
    project.sources(*[" ".join(f"cart::a_case_with_a_long_name[{n}]" for n in range(4000))] * 4)
    project.repo.cli("verify", expect=0)
    assert any((project.repo.path / ".qagate/index").iterdir())
    project.repo.cli("seal", tmp_path / "sealed.zip", expect=0)
    Sandbox(tmp_path / "away").cli("replay", "../sealed.zip", expect=0)
