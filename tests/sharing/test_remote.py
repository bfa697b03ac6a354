"""`sync` beside other jobs, killed, refused, and in clones of every kind."""

import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from harness import Sandbox, ago
from sharing.clones import Clone, ids, pulled

from qagate.model.errors import InputError
from qagate.model.records import FoldedResults
from qagate.model.values import DAY, parse_time
from qagate.world.shared_runs import PUBLISHED, fetched_from

needs_posix = pytest.mark.skipif(os.name != "posix", reason="it uses shell scripts")


def script(box, name, text):
    box.put({name: f"#!/bin/sh\n{text}\n"})
    (box.path / name).chmod(0o755)


def test_sixteen_jobs_at_once_lose_no_run_though_some_drop_old_ones(job, origin):
    # These are on the day of the new runs, so the jobs that drop them rewrite the ref that all are adding to.
    day = ago(days=30)[:10]
    job.ran("old", time=f"{day}T01:00:00Z")
    job.sync()
    keep = f"{int(time.time() - parse_time(f'{day}T02:00:00Z'))}s"
    jobs = [Clone.of(origin, "--depth=1") for _ in range(16)]
    for number, one in enumerate(jobs):
        one.ran(f"run-{number}", time=f"{day}T20:00:00Z")
    command = [sys.executable, "-m", "qagate", "sync"]
    syncs = [
        subprocess.Popen([*command, *(["--keep", keep] * (number % 3 == 0))], cwd=one.path)
        for number, one in enumerate(jobs)
    ]
    assert [process.wait(timeout=300) for process in syncs] == [0] * 16
    assert ids(pulled(origin)) == sorted(f"run-{number}" for number in range(16))


@needs_posix
@pytest.mark.parametrize("step", ["fetch", "ls-remote", "hash-object", "mktree", "push", "update-ref"])
def test_a_kill_after_any_step_loses_nothing(job, origin, tmp_path, step):
    other = Clone.of(origin)
    other.ran("theirs")
    other.ran("old", time=ago(days=40))
    other.sync()
    job.ran("ours")
    ledger, shim = job.text("run.jsonl"), Sandbox(tmp_path / "bin")
    kill = f'case " $* " in *" {step} "*) kill -9 $PPID;; esac'
    script(shim, "git", f'"{shutil.which("git")}" "$@"; status=$?\n{kill}\nexit $status')
    job.cli("sync", "--keep", "30d", expect=-9, env={"PATH": f"{shim.path}:{os.environ['PATH']}"})
    job.sync(keep=30 * DAY)
    assert ids(job.past()) == ids(pulled(origin)) == ["ours", "theirs"]
    assert job.text("run.jsonl") == ledger


def test_the_locks_that_a_killed_git_leaves_stop_nothing(job, origin):
    now, other = ago(), Clone.of(origin)
    other.ran("old", time=ago(days=40))
    other.sync()
    job.sync()
    other.ran("theirs", time=now)
    other.sync(keep=30 * DAY)
    job.put({f".git/{fetched_from('origin')}{now[:10]}.lock": "", ".git/packed-refs.lock": ""})
    origin.put({f"{PUBLISHED}{now[:10]}.lock": ""})
    job.ran("ours", time=now)
    assert ids(job.sync(keep=30 * DAY).sent) == ["ours"]
    assert ids(pulled(origin)) == ["ours", "theirs"]
    assert (job.path / ".git/packed-refs.lock").exists(), "it may be another program's"


@needs_posix
def test_nothing_else_changes_and_no_hook_runs_whatever_the_clones_settings(job, origin):
    other = Clone.of(origin)
    other.commit({"app/cart.py": "v2"})
    other.git("tag", "theirs")
    other.git("push", "--quiet", "origin", "main", "theirs")
    other.ran("theirs")
    other.sync()
    job.git("tag", "--annotate", "--message", "ours", "ours")
    for name in ("fetch.prune", "fetch.pruneTags", "push.followTags", "push.gpgSign", "remote.origin.mirror"):
        job.git("config", name, "true")
    job.git("config", "remote.origin.tagOpt", "--tags")
    job.ran("ours")
    for hook in ("pre-push", "reference-transaction", "pre-auto-gc", "post-index-change"):
        script(job, f".git/hooks/{hook}", f"touch '{job.path}/hooked'")

    def state():
        refs = [side.git("for-each-ref", "refs/heads", "refs/tags", "refs/remotes") for side in (job, origin)]
        files = (".git/index", ".git/HEAD", ".git/config", "app/cart.py", "run.jsonl")
        return refs, [(job.path / name).read_bytes() for name in files], sorted(os.listdir(job.path))

    before = state()
    assert ids(job.sync(reuses=True).sent) == ["ours"]
    published = origin.git("for-each-ref")
    job.sync()
    assert (state(), origin.git("for-each-ref")) == (before, published)
    assert not (job.path / ".git/FETCH_HEAD").exists()
    assert not Clone.of(origin).git("for-each-ref", "refs/qagate/")


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_a_thin_clone_gets_whole_runs_and_stays_as_thin(job, origin, flag):
    origin.git("config", "uploadpack.allowFilter", "true")
    job.ran("stale")
    job.commit({"app/cart.py": "v2"})
    job.git("push", "--quiet")
    job.ran("fresh")
    job.sync(ci=True)
    thin = Clone.of(origin, flag)
    history = thin.git("rev-list", "--objects", "--missing=print", "HEAD")
    thin.ran("ours")
    assert ids(thin.sync(reuses=True).reused) == ["fresh"]
    assert [one.unfold()[0].tests for one in thin.past(FoldedResults)] == [["cart::total"]] * 3
    assert thin.git("rev-list", "--objects", "--missing=print", "HEAD") == history


def test_the_past_holds_the_runs_of_every_remote_once(job, origin, tmp_path):
    fork = Sandbox(tmp_path / "fork.git")
    fork.git("init", "--quiet", "--bare")
    other = Clone.of(origin)
    other.ran("upstream")
    other.sync()
    job.ran("both")
    job.sync()
    job.sync(str(fork.path))
    assert ids(job.past()) == ["both", "upstream"]


@needs_posix
def test_a_refused_push_is_an_error_with_its_cause(job, origin):
    script(origin, "hooks/pre-receive", "echo only branches may be pushed >&2; exit 1")
    job.ran("a")
    assert "only branches may be pushed" in job.cli("sync", expect=2).stderr
    (origin.path / "hooks/pre-receive").unlink()
    assert ids(job.sync().sent) == ["a"]


@pytest.mark.parametrize("name", ["upstream", "--upload-pack=touch ran"])
def test_an_unknown_remote_is_an_error_that_names_the_known(job, name):
    with pytest.raises(InputError, match="remotes: origin"):
        job.sync(name)
    assert not (job.path / "ran").exists()


class AsksForPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"open-sesame has expired\n")


@pytest.mark.parametrize(
    ("user", "is_named"),
    [("job:open-sesame@", True), ("job:open-sesame@", False), ("open-sesame@", True), ("", True)],
    ids=["a remote's password", "a typed URL's", "a token alone", "none, and no terminal to ask at"],
)
def test_credentials_reach_no_message_and_are_never_asked_for(job, monkeypatch, user, is_named):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), AsksForPassword) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://{user}127.0.0.1:{server.server_port}/shop.git"
        job.git("remote", "set-url", "origin", url)
        try:
            with pytest.raises(InputError) as raised:
                job.sync("origin" if is_named else url)
        finally:
            server.shutdown()
    assert "open-sesame" not in str(raised.value)
    assert ("Authentication failed" if ":" in user else "prompts disabled") in str(raised.value)
