"""The store holds whatever anyone who can push has put there."""

import json

import pytest
from harness import ago
from sharing.clones import Clone, ids

from qagate.model.records import End, FoldedResults, Notice, Void
from qagate.model.values import DAY
from qagate.world.shared_runs import BODY, HEAD, HEAD_BYTES, PUBLISHED, VOID

TIME = ago(days=3)
REF = PUBLISHED + TIME[:10]
VOID_ROW = {"type": "void", "run": "good", "reason": "none", "by": "tester", "time": TIME}


@pytest.fixture
def job(job):
    job.ran("good", time=TIME)
    job.ran("bad", time=TIME)
    job.sync(ci=True)
    return job


def rewrite(origin, edit):
    """`edit` is given the head of the run `bad` and a way to store a blob. It gives that run's new files."""

    def git(*args, stdin):
        return origin.sh("git", *args, stdin=stdin).stdout.strip()

    def blob(content):
        return git(
            "hash-object", "-w", "--stdin", stdin=content if isinstance(content, str) else json.dumps(content)
        )

    files = {row.split("\t")[1]: row.split()[2] for row in origin.git("ls-tree", REF).splitlines()}
    key = next(name for name in files if name.startswith("bad")).partition(".")[0]
    head = json.loads(origin.git("show", files[key + HEAD]))
    files |= {key + ending: content and blob(content) for ending, content in edit(head, blob).items()}
    tree = git("mktree", stdin="".join(f"100644 blob {one}\t{name}\n" for name, one in files.items() if one))
    origin.git("update-ref", REF, origin.git("commit-tree", "-p", REF, "-m", "damage", tree))


def with_run(**fields):
    return lambda head, _: {HEAD: head | {"run": head["run"] | fields}}


DAMAGE = {
    "a torn head": lambda *_: {HEAD: '{"run": {"ty'},
    "a head that is a list": lambda *_: {HEAD: "[1]"},
    "a huge head": lambda head, _: {HEAD: head | {"padding": " " * HEAD_BYTES}},
    "no head": lambda *_: {HEAD: None},
    "no body": lambda *_: {BODY: None},
    "another body": lambda *_: {BODY: "{}"},
    "no counts": lambda head, _: {HEAD: head | {"records": {"result": "many"}}},
    "the end of another run": lambda head, _: {HEAD: head | {"end": head["end"] | {"run": "good"}}},
    "a void for an end": lambda head, _: {HEAD: head | {"end": VOID_ROW}},
    "a name for a commit": with_run(commit="HEAD"),
    "an edit outside": with_run(edits={"../outside": "a" * 40}),
    "a time that is a list": with_run(time=[1]),
    "the void of another run": lambda *_: {VOID: VOID_ROW},
    "a torn void": lambda *_: {VOID: "{"},
}


@pytest.mark.parametrize("edit", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_run_is_named_and_left_out_until_it_is_sent_again(job, origin, edit):
    rewrite(origin, edit)
    other = Clone.of(origin)
    synced = other.sync(reuses=True)
    assert [(one.ref, one.run[:4]) for one in synced.damaged] == [(REF, "bad-")]
    assert (ids(other.past()), other.past(Void), synced.reused) == (["good"], [], ())
    assert not job.sync().damaged
    assert ids(job.past()) == ["bad", "good"]


BODIES = {
    "torn": '{"test": "ca\n',
    "a failure that was not counted": '{"test": "a", "status": "failed"}\n',
    "another run's": '{"run": "good", "test": "a", "status": "passed"}\n',
    "a void": json.dumps(VOID_ROW) + "\n",
    "a run": '{"type": "run", "id": "good"}\n',
    "an odd type": '{"type": [], "time": {}}\n',
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_a_body_that_turns_out_damaged_gives_only_a_notice(job, origin, body):
    rewrite(origin, lambda head, blob: {HEAD: head | {"body": blob(body)}, BODY: body})
    (job.path / "run.jsonl").unlink()
    synced = job.sync(reuses=True)
    assert (len(synced.damaged), synced.reused) == (1, ())
    (folded,) = (one for one in job.past(FoldedResults) if one.run.id == "bad")
    assert [type(item) for item in folded.unfold()] == [Notice]


def test_the_past_names_no_file_to_read(job):
    outside = [{"path": "../../outside", "sha256": "0" * 64}]
    job.ran("newest", {"test": "a", "status": "passed", "artifacts": outside}, end={"logs": outside})
    job.sync()
    assert job.past(End)[-1].logs == job.past(FoldedResults)[-1].unfold()[0].common.artifacts == ()


def test_a_ref_that_is_no_commit_is_named_and_runs_go_beside_it(job, origin):
    origin.git("update-ref", REF, origin.git("rev-parse", "main:app/cart.py"))
    origin.git("update-ref", f"{PUBLISHED}notes", "main")
    assert "damaged" in job.cli("sync", "--reuse", expect=2).stdout
    assert ids(job.past()) == ["bad", "good"]
    assert not job.sync(keep=DAY).damaged
    assert origin.git("for-each-ref", "--format=%(refname)", PUBLISHED) == f"{PUBLISHED}notes"


def test_a_corrupt_object_in_the_clone_costs_only_its_run(job):
    (ref,) = job.git("for-each-ref", "--format=%(refname)", "refs/qagate/").split()
    blob = job.git("ls-tree", ref).split()[2]
    path = job.path / ".git/objects" / blob[:2] / blob[2:]
    path.chmod(0o644)
    path.write_bytes(path.read_bytes()[:-20])
    assert ids(job.past()) == ["good"]


def test_verify_goes_without_a_base_run_that_turns_out_damaged(job, origin):
    body = '{"test": "ca\n'
    rewrite(
        origin,
        lambda head, blob: {
            HEAD: head | {"body": blob(body), "run": head["run"] | {"time": ago()}},
            BODY: body,
        },
    )
    other = Clone.of(origin)
    other.sync()
    other.commit({"app/cart.py": "v2"})
    other.ran("ours")
    assert other.verify(base="origin/main").passed
