"""No value that a user can type makes qagate report a bug. The commands and flags come from the CLI."""

import gc
import io
import os
import random
import shutil
import signal
import sys

import pytest
import typer
from harness import Sandbox, junit_xml

from qagate.cli import main
from qagate.world.discovery import expand

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, and names that are not UTF-8")

BYTES = os.fsdecode(b"a\xff")
# Every flag gets these.
NOT_JSON = [BYTES, f"out/{BYTES}.xml", f"k={BYTES}", "9" * 30]
ALWAYS = [*NOT_JSON, "out/loop"]
# And a seeded few of these; QAGATE_SWEEP=all gives it every one.
OTHERS = [
    *("a\0b", "-1", "nan", "1e999", "9" * 5000, "9" * 400 + "d", "9" * 20 + "w", "0s", "²", "1/" + "9" * 30),
    *("9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59", "x" * 250, "x" * 300, "y/" * 3000, "é" * 120),
    *("out", ".", "..", "out/loop/x", "out/dangling", "out/r.xml/x", "out/r.xml", "out/empty", "out/cycle"),
    *("[", "**", "out/**/*", "***/[z-a]", "{", "{env.}", "%s", "\\", "'", "-", "--", "a\nb", "\x1b[2J", "~x"),
    *("=", f"{BYTES}=v", "k=" + "9" * 5000, "k=nan", "json=out/loop", f"json={BYTES}", "json=."),
    *("HEAD:qagate.yaml", "HEAD^{tree}", "@{", ":/", "\ufeff"),
]
# What a command needs in order to get as far as using a flag.
NEEDS = {
    "run": ["--", "true"],
    "import": ["out/r.xml"],
    "record": ["M-1", "--status=passed"],
    "evals": ["out/trials.jsonl"],
    "audit": ["out/a.log"],
    "confirm": ["out/draft.yaml"],
    "seal": ["out/new.zip"],
    "replay": ["out/b.zip"],
    "approve": ["unit"],
    "graph node": ["M-1"],
    "graph path": ["M-1", "verdict"],
    "schema": ["policy"],
    "void": ["r1", "--reason=r"],
}


def leaves(command, words=()):
    if not hasattr(command, "list_commands"):
        yield " ".join(words), command
        return
    for name in command.list_commands(None):
        yield from leaves(command.get_command(None, name), (*words, name))


COMMANDS = dict(leaves(typer.main.get_command(main.app)))


def lines_for(name, values):
    yield from _lines(name, name.split(), values)
    if any("--format" in param.opts for param in COMMANDS[name].params):
        # JSON is stricter than a terminal about text and numbers.
        yield from _lines(name, [*name.split(), "--format=json"], lambda: NOT_JSON)


def _lines(name, words, values):
    needs = NEEDS.get(name, [])
    cut = needs.index("--") if "--" in needs else len(needs)
    for param in COMMANDS[name].params:
        if getattr(param, "is_flag", False):
            continue
        for value in values():
            if param.param_type_name == "option":
                given = f"{param.opts[0]}={value}"
                yield [*words, *needs[:cut], given, *needs[cut:]]
            else:
                yield [*words, *(one for one in needs if one.startswith("--") and one != "--"), "--", value]
                yield [*words, value, *needs[1:]] if cut else [*words, value, *needs]


def status_of(words, folder, monkeypatch, *, is_deleted=False):
    """Runs the command in this process, and stops one that would go on for ever as Ctrl-C does."""
    handlers = {one: signal.getsignal(one) for one in (signal.SIGALRM, signal.SIGTERM, signal.SIGHUP)}
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        if is_deleted:
            folder.rmdir()
        patch.setattr(sys, "argv", ["qagate", "--debug", *words])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
        patch.setattr(gc, "freeze", lambda: None)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3 if "watch" in words else 60)
        try:
            with pytest.raises(SystemExit) as stopped:
                main.main()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            for number, handler in handlers.items():
                signal.signal(number, handler)
    return stopped.value.code


@pytest.fixture(scope="module")
def template(tmp_path_factory, _first_commit):
    project = Sandbox(shutil.copytree(_first_commit, tmp_path_factory.mktemp("sweep") / "project"))
    suites = {"unit": {"command": "true", "approval": True}}
    project.policy({"M-1": {"manual": True}}, {}, suites=suites, files={".gitignore": "out\nrun.jsonl\n"})
    project.git("tag", "v1")
    project.commit({"app/cart.py": "v2"})
    trial = {"type": "trial", "eval": "e", "arm": "a", "task": "t", "status": "passed"}
    report = junit_xml(test_a="")
    project.put({"out/r.xml": report, f"out/{BYTES}.xml": report, "out/a.log": "fine\n", "out/empty": ""})
    project.put({"out/trials.jsonl": [trial], "run.jsonl": [{"type": "run", "id": "r1"}]})
    for name, target in {"loop": "loop", "dangling": "nowhere/x", "cycle": "."}.items():
        (project.path / "out" / name).symlink_to(target)
    project.cli("impact", "--draft", "out/draft.yaml", expect=0)
    project.cli("verify", expect=1)
    project.cli("seal", "out/b.zip", expect=0)
    return project.path


@pytest.mark.parametrize("name", COMMANDS)
def test_no_value_is_called_a_bug(name, template, tmp_path, monkeypatch, capfd):
    seeded, crashes = random.Random(name), {}
    count = len(OTHERS) if os.environ.get("QAGATE_SWEEP") == "all" else 3
    project = shutil.copytree(template, tmp_path / "above" / "project", symlinks=True)
    for words in lines_for(name, lambda: ALWAYS + seeded.sample(OTHERS, count)):
        status, said = status_of(words, project, monkeypatch), capfd.readouterr().err
        if status == main.BUG:
            crashes[ascii([word[:40] for word in words])] = said[-700:]
        if words[0] in ("run", "import", "record", "void"):
            shutil.copy(template / "run.jsonl", project)
    assert not crashes, "\n".join(f"{words}\n{said}" for words, said in crashes.items())


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_works_in_a_folder_whose_name_is_not_text(name, template, tmp_path, monkeypatch, capfd):
    project = shutil.copytree(template, tmp_path / BYTES, symlinks=True)
    status = status_of([*name.split(), *NEEDS.get(name, [])], project, monkeypatch)
    said = capfd.readouterr().err
    assert status != main.BUG, said
    # Or else `NEEDS` lacks something, and the command's flags are never reached.
    assert "Missing" not in said


@pytest.mark.parametrize("name", COMMANDS)
def test_a_deleted_working_folder_is_not_called_a_bug(name, tmp_path, monkeypatch, capfd):
    (tmp_path / "gone").mkdir()
    status = status_of([*name.split(), *NEEDS.get(name, [])], tmp_path / "gone", monkeypatch, is_deleted=True)
    assert status in (0, 2), capfd.readouterr().err


@pytest.mark.parametrize(
    "value", [*ALWAYS, "a\0b", "x" * 300, "out/r.xml"], ids=lambda value: ascii(value[:20])
)
def test_a_bad_folder_to_start_in(value, template, monkeypatch):
    assert status_of(["-C", value, "verify"], template, monkeypatch) == 2


def test_a_stray_backslash_is_not_the_whole_disk(tmp_path):
    assert expand("\\", tmp_path) == []
