"""A real kill, before each step that changes the disk, leaves nothing that a second run cannot finish."""

import json
import os
import shutil
import signal
import sys
from itertools import count

import pytest
from faults.forking import forked
from harness import Sandbox, codes, junit_xml

from qagate.commands.replay import replay
from qagate.store import decisions
from qagate.world.together import finish_writing, write_together

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")

# Runs qagate, and kills it when a ledger has taken part of what is being added to it.
TORN = """
import io, os
from qagate.cli.main import main
class Torn(io.FileIO):
    def write(self, data):
        if data:
            super().write(data[: len(data) // 2])
            os.kill(os.getpid(), 9)
io.FileIO = Torn
main()
"""


def killer(folder, step):
    """Kills the process just before its Nth rename, removal, change of mode or opening for writing."""
    steps = count(1)

    def watch(event, args):
        is_write = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        is_change = is_write or event in ("os.rename", "os.remove", "os.chmod")
        if is_change and os.path.abspath(str(args[0])).startswith(folder) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    return watch


def after_each_kill(project, *words):
    """Yields a copy of the project for each step at which the command can be killed."""
    project.verify()
    for step in count(1):
        copy = Sandbox(shutil.copytree(project.path, project.path.with_name(f"killed-{step}")))
        if (status := forked(copy, *words, watch=killer(str(copy.path), step))) != -signal.SIGKILL:
            assert step > 2
            assert status in (0, 1)
            return
        yield copy


def leftovers(project):
    hidden = (path for path in project.path.rglob(".*") if path.suffix in (".partial", ".staged"))
    return [path for path in hidden if ".qagate" not in path.parts]


def rows(project):
    return [json.loads(line) for line in project.text("run.jsonl").splitlines()]


@pytest.fixture
def project(repo):
    files = {"w.yaml": "[]\n", ".gitignore": "out\nrun.jsonl\nartifacts\n"}
    repo.policy({"M-1": {"manual": True}}, {}, waivers="w.yaml", files=files)
    repo.put({"catalog.yaml": "version: 1\nscenarios:\n  - {id: M-1, priority: P0, manual: true}\n"})
    repo.git("commit", "-qam", "A catalog")
    repo.git("tag", "v1")
    repo.commit({"app/cart.py": "v2"})
    return repo.put({"out/r.xml": junit_xml(test_a="", test_b=""), "out/shot.png": "picture"})


def test_confirm(project):
    project.cli("impact", "--draft", "out/d.yaml", expect=0)
    basis = next(line for line in project.text("out/d.yaml").splitlines() if line.startswith("basis"))
    links = "links: [{scenario: M-1, covers: app, reason: r}]"
    waivers = "waivers: [{code: test-flaky, subject: q, owner: p, expires: 2099-01-31, reason: r}]"
    project.put({"out/d.yaml": "\n".join([basis, links, waivers])})
    for killed in after_each_kill(project, "confirm", "out/d.yaml"):
        assert forked(killed, "confirm", "out/d.yaml") == 0
        added = killed.text("catalog.yaml").count("covers"), killed.text("w.yaml").count("test-flaky")
        assert (added, leftovers(killed)) == ((1, 1), [])


def test_an_edit_made_after_the_kill_is_not_written_over(folder, monkeypatch):
    first, second = folder.put({"a": "old", "b": "old"}).path / "a", folder.path / "b"
    rename = os.replace

    def stop_at_second(source, target):
        if target == second:
            raise KeyboardInterrupt
        rename(source, target)

    monkeypatch.setattr(os, "replace", stop_at_second)
    with pytest.raises(KeyboardInterrupt):
        write_together(folder.path, "job", {first: b"new", second: b"new"})
    folder.put({"b": "edited"})
    assert (finish_writing(folder.path, "job"), folder.text("b"), leftovers(folder)) == ([], "edited", [])


@pytest.mark.parametrize(
    "before", [{}, {"run.jsonl": [{"test": "old", "status": "passed"}]}], ids=["new", "old"]
)
def test_import(project, before):
    for killed in after_each_kill(project.put(before), "import", "out/r.xml", "--commit=HEAD"):
        assert forked(killed, "import", "out/r.xml", "--commit=HEAD") == 0
        kinds = [row.get("type") for row in rows(killed)][len(before) :]
        assert kinds in [["run", "result", "result", "end"] * times for times in (1, 2)]


def test_the_next_writer_finishes_rows_that_were_torn(project):
    project.cli("record", "M-1", "--status=passed", expect=0)
    assert project.sh(sys.executable, "-c", TORN, "import", "out/r.xml", "--commit=HEAD").returncode < 0
    assert not project.verify().passed
    project.cli("import", "out/r.xml", "--commit=HEAD", expect=0)
    assert (len(rows(project)), codes(project.verify())) == (9, set())


def test_record(project):
    words = "record", "M-1", "--status=passed", "--artifact=out/shot.png"
    for killed in after_each_kill(project, *words):
        assert {path.read_text() for path in killed.path.glob("artifacts/*.png")} <= {"picture"}
        assert forked(killed, *words) == 0
        assert (codes(killed.verify()), leftovers(killed)) == (set(), [])


def test_prune(project):
    for commit in ("v1", "HEAD"):
        project.cli("import", "out/r.xml", "--commit", commit, expect=0)
    lines = project.text("run.jsonl").splitlines()
    for killed in after_each_kill(project, "prune"):
        assert forked(killed, "prune") == 0
        archives = {path.read_text() for path in killed.path.glob(".qagate/archive/*.jsonl")}
        assert (killed.text("run.jsonl").splitlines(), archives) == (lines[4:], {"\n".join([*lines[:4], ""])})


def test_seal(project):
    project.cli("verify", expect=1)
    for killed in after_each_kill(project, "seal", "out/b.zip"):
        assert forked(killed, "seal", "out/b.zip") == 0
        assert (replay(killed.path / "out/b.zip").decision.verdict, leftovers(killed)) == ("BLOCK", [])


def test_a_hook_is_never_there_without_being_executable(project):
    for killed in after_each_kill(project, "hook", "install"):
        hook = killed.path / ".git/hooks/pre-push"
        assert not hook.exists() or os.access(hook, os.X_OK)
        assert forked(killed, "hook", "install") == 0
        assert os.listdir(hook.parent) == ["pre-push"]


def test_a_report_and_a_saved_decision(project):
    for killed in after_each_kill(project.put({"out/d.json": "old"}), "verify", "--out=json=out/d.json"):
        assert killed.text("out/d.json") == "old" or json.loads(killed.text("out/d.json"))
        assert {decisions.load(path).verdict for path in decisions.saved(killed.path)} <= {"BLOCK"}
        assert forked(killed, "verify", "--out=json=out/d.json") == 1
        assert (killed.git("status", "--short"), leftovers(killed)) == ("", [])


def test_a_draft(project):
    for killed in after_each_kill(project, "impact", "--draft=out/d.yaml"):
        assert forked(killed, "impact", "--draft=out/d.yaml") == 0
        assert ("basis: " in killed.text("out/d.yaml"), leftovers(killed)) == (True, [])


def test_a_report_still_goes_to_a_device_or_through_a_link(project):
    (project.path / "out/link").symlink_to("real.json")
    done = project.cli("verify", "--out=json=/dev/stderr", "--out=json=out/link", expect=1)
    assert json.loads(done.stderr) == json.loads(project.text("out/real.json"))
