"""`sync --reuse`."""

import hashlib

import pytest
from harness import ago, codes
from sharing.clones import SUITES, Clone, ids

TRACE = {"path": "trace.log", "sha256": hashlib.sha256(b"trace").hexdigest()}
TRACED = {"test": "cart::total", "status": "passed", "artifacts": [TRACE]}
FAILED = {"status": "failed"}

# The runs that CI published, as their rows and fields, and the numbers of those that are reused.
CASES = {
    "a pass and a failure": ([((), {}), ((), FAILED)], [0, 1]),
    "all the shards": ([((), {"shard": "1/2"}), ((), {"shard": "2/2"})], [0, 1]),
    "one shard twice": ([((), {"shard": "1/2"}), ((), {"shard": "1/2"})], []),
    "shards of two envs": ([((), {"shard": "1/2"}), ((), {"shard": "2/2", "env": {"os": "mac"}})], []),
    "a failed shard alone": ([((), {"shard": "1/2"} | FAILED)], [0]),
    "a pass without its artifact": ([([TRACED], {})], []),
    "a pass without its log": ([((), {"end": {"logs": [TRACE]}})], []),
    "a failure without its artifact": ([([TRACED | FAILED], {})], [0]),
    "a bad exit without its artifact": ([([TRACED], {"end": {"exit_code": 1}})], [0]),
    "a shard whose fellow lacks its artifact": ([((), {"shard": "1/2"}), ([TRACED], {"shard": "2/2"})], []),
}


@pytest.mark.parametrize(("runs", "taken"), CASES.values(), ids=CASES)
def test_each_fresh_run_is_reused_once_or_named(job, runs, taken):
    for number, (rows, fields) in enumerate(runs):
        job.ran(str(number), *rows, **fields)
    job.sync(ci=True)
    (job.path / "run.jsonl").unlink()
    synced = job.sync(reuses=True)
    assert ids(synced.reused) == [str(number) for number in taken]
    assert len(synced.not_reused) == len(runs) - len(taken)
    assert not job.sync(reuses=True).reused


def test_a_jobs_own_shard_and_artifacts_count(job, origin):
    job.ran("theirs", TRACED, shard="1/2")
    job.sync(ci=True)
    gate = Clone.of(origin).put({"trace.log": "trace"})
    gate.ran("ours", {"test": "cart::tax", "status": "passed"}, shard="2/2")
    assert ids(gate.sync(reuses=True).reused) == ["theirs"]
    assert gate.verify().passed


def test_a_laptops_run_is_not_reused_and_a_voided_one_proves_nothing(job, origin):
    job.ran("voided")
    job.sync(ci=True)
    job.ran("laptop")
    job.void("voided")
    job.sync()
    gate = Clone.of(origin)
    assert ids(gate.sync(reuses=True).reused) == ["voided"]
    assert "suite-missing" in codes(gate.verify())


def test_a_void_in_the_store_never_reaches_a_run_of_ones_own(job, origin):
    job.ran("ours")
    job.sync(ci=True)
    other = Clone.of(origin)
    other.void("ours")
    other.sync()
    job.sync(reuses=True)
    decision = job.verify()
    assert decision.passed
    assert "run-voided" not in codes(decision, "warn")


def test_fresh_is_what_the_engine_says_among_many_stale_runs(job, origin):
    suites = {"unit": SUITES["unit"] | {"paths": ["app/cart.py"]}, "login": {"paths": ["app/login.py"]}}
    job.policy(suites=suites, freshness={"ignore": ["docs/**"]})
    history = [
        ("stale", {"app/cart.py": "a", "app/login.py": "a", "docs/manual.md": "a"}),
        ("before a revert", {"app/cart.py": "final"}),
        ("also stale", {"app/cart.py": "b"}),
        ("beside other docs", {"app/cart.py": "final", "docs/manual.md": "b"}),
        ("of these files", {"app/login.py": "final", "docs/manual.md": "final"}),
    ]
    for age, (name, files) in enumerate(history):
        job.commit(files)
        job.ran(name, time=ago(hours=9 - age))
        job.ran(f"login {name}", suite="login", time=ago(hours=9 - age))
    job.ran("of an unknown commit", commit="b" * 40, tree="c" * 40)
    job.ran("before a squash", commit="b" * 40)
    job.sync(ci=True)
    (job.path / "run.jsonl").unlink()
    assert ids(job.sync(reuses=True).reused) == [
        "before a revert",
        "before a squash",
        "beside other docs",
        "login of these files",
        "of these files",
    ]


def test_a_void_that_is_published_later_follows_a_reused_run(job, origin):
    job.ran("doubted")
    job.sync(ci=True)
    gate = Clone.of(origin)
    gate.sync(reuses=True)
    assert gate.verify().passed
    job.void("doubted")
    job.sync()
    assert "void reused  run doubted" in gate.cli("sync", "--reuse", expect=0).stdout
    assert "suite-missing" in codes(gate.verify())
    assert not gate.sync(reuses=True).voids_reused


def test_a_void_is_not_taken_where_it_would_fall_on_a_later_run_with_that_id(job, origin):
    job.ran("1", time=ago(hours=1))
    job.sync(ci=True)
    gate = Clone.of(origin)
    gate.sync(reuses=True)
    gate.ran("1", status="failed")
    job.void("1")
    job.sync()
    synced = gate.sync(reuses=True, pull_only=True)
    assert (ids(synced.voids_reused), ids(synced.not_reused)) == ([], ["1"])


def test_a_void_is_published_even_after_it_was_pruned(job, origin):
    job.ran("doubted")
    job.sync(ci=True)
    job.void("doubted")
    job.commit({"cart.py": "changed"})
    job.cli("prune", expect=0)
    assert "doubted" not in job.text("run.jsonl")
    assert ids(job.sync().voids_sent) == ["doubted"]
    gate = Clone.of(origin)
    gate.sync(reuses=True)
    assert "suite-missing" in codes(gate.verify())
