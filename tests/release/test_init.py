import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from harness import ROOT, Sandbox, codes

from qagate.commands.init import PRESETS, preset_files, start
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project


def policy_of(box):
    return open_project(Options(), box.path).setup.policy


@pytest.mark.parametrize("preset", PRESETS)
def test_a_new_gate_is_valid_and_blocks_on_nothing(repo, preset):
    assert start(preset, repo.path).written[0] == "qagate.yaml"
    for gate in policy_of(repo).gates:
        decision = repo.verify(gate=gate)
        # A check that lacks its evidence says so in place of `no-results`.
        assert codes(decision) & {"no-results", "eval-incomplete"}
        assert not codes(decision, "warn")


def test_every_preset_is_offered():
    assert {path.name for path in (ROOT / "policies").iterdir() if path.is_dir()} == set(PRESETS)


@pytest.mark.parametrize(
    ("files", "is_told"),
    [
        pytest.param({"Makefile": "test:\n"}, True, id="make has no report"),
        pytest.param({"pytest.ini": ""}, False, id="pytest can be asked for one"),
        pytest.param({"pom.xml": ""}, False, id="Maven's is named"),
    ],
)
def test_a_suite_with_only_an_exit_status_is_pointed_out(repo, files, is_told):
    assert ("only an exit status" in " ".join(start("basic", repo.put(files).path).notes)) == is_told


def test_nothing_is_overwritten(repo):
    repo.put({"scenarios.yaml": "mine"})
    assert start("basic", repo.path).kept == ("scenarios.yaml",)
    repo.put({"qagate.yaml": "mine too"})
    with pytest.raises(InputError, match="already there"):
        start("release", repo.path)
    assert (repo.text("scenarios.yaml"), repo.text("qagate.yaml")) == ("mine", "mine too")
    assert not (repo.path / "waivers.yaml").exists()


def test_a_failure_leaves_no_half_preset(repo):
    repo.commit({"evals": "a file where a folder is needed"})
    repo.cli("init", "--preset", "agent-eval", expect=2)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("written", [1, 2, 3, 4], ids=["the note", ".gitignore", "the catalog", "the policy"])
def test_a_second_init_finishes_one_that_was_killed(repo, written):
    killed = (
        "import os; from qagate.commands import init\n"
        f"steps = iter([os.replace] * {written} + [lambda *_: os._exit(9)])\n"
        "os.replace = lambda *args: next(steps)(*args)\n"
        "init.start('basic')"
    )
    assert repo.sh(sys.executable, "-c", killed).returncode == 9
    start("basic", repo.path)
    assert repo.text("scenarios.yaml") == preset_files("basic")["scenarios.yaml"]
    assert repo.text(".gitignore").count("run.jsonl") == 1
    assert policy_of(repo).gates["release"].suites == ("unit",)


def test_a_failure_puts_the_gitignore_back(repo, monkeypatch):
    def full_disk(path, content):
        raise OSError("no space")

    repo.commit({".gitignore": "*.pyc"})
    monkeypatch.setattr("qagate.world.together.write_whole", full_disk)
    with pytest.raises(OSError, match="no space"):
        start("basic", repo.path)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(b"*.pyc", b"*.pyc\nrun.jsonl\n", id="no last newline"),
        pytest.param(b"*.pyc\r\n", b"*.pyc\r\nrun.jsonl\r\n", id="CRLF"),
        pytest.param(b"/run.jsonl\n", b"/run.jsonl\n", id="there already"),
    ],
)
def test_the_ledger_is_ignored(repo, before, after):
    start("basic", repo.put({".gitignore": before}).path)
    assert (repo.path / ".gitignore").read_bytes() == after


def test_the_catalog_s_example_is_valid(repo):
    start("basic", repo.path)
    shown = "".join(re.findall(r"(?m)^# (  .*\n)", repo.text("scenarios.yaml")))
    repo.put({"scenarios.yaml": f"version: 1\nscenarios:\n{shown}"})
    assert {one.id for one in repo.verify().obligations} == {"PAY-01", "CART-01"}


PYTEST = f"{sys.executable} -m pytest -p no:cacheprovider"
PYTHON_TESTS = {"test_a.py": "def test_a(): pass\ndef test_b(): pass\n", "README.md": "1"}
JS_TESTS = "test('a', () => {}); test('b', () => {});"
NODE_BIN = ROOT / "tests/node/node_modules/.bin"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def script(line, **more):
    return {"package.json": {"name": "shop", "scripts": {"test": line, **more}}, "a.test.js": JS_TESTS}


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(PYTHON_TESTS, id="pytest"),
        pytest.param(
            {"Makefile": f"test:\n\tcd sub && {PYTEST}\n", "sub/test_a.py": PYTHON_TESTS["test_a.py"]},
            id="make",
            marks=needs("make"),
        ),
        pytest.param(
            script("node -v && npm run unit", unit="jest"), id="jest", marks=needs(NODE_BIN / "jest")
        ),
        pytest.param(script("vitest --globals"), id="vitest", marks=needs(NODE_BIN / "vitest")),
        pytest.param(
            {"package.json": {"workspaces": ["libs/*"]}}
            | {f"libs/a b/{name}": content for name, content in script("jest").items()},
            id="workspace",
            marks=needs(NODE_BIN / "jest"),
        ),
    ],
)
def test_one_green_run_passes_with_no_edit_and_shows_each_test(repo, files):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(NODE_BIN), os.environ["PATH"]])
    repo.commit(files | {".gitignore": "node_modules/"})
    for step in re.findall(r"(?m)^  \d\. (.*)", repo.cli("init", expect=0).stdout):
        done = repo.sh("sh", "-c", step, env={"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"})
        assert done.returncode == 0, done.stdout + done.stderr
    assert re.match(r"(?s)PASS.*\b2 passed", done.stdout), done.stdout
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("tags", "since"),
    [
        pytest.param(["api/1.2.0", "web/2.0.1"], "*/[0-9]*", id="by folder"),
        pytest.param(["api/v1.2.0", "web/v2.0.1"], "*/v[0-9]*", id="as Go has them"),
        pytest.param(["@shop/api@1.2.0", "web@2.0.1"], "*@[0-9]*", id="as npm has them"),
        pytest.param(["release/1.2.0", "release/1.3.0"], "release/*", id="one prefix"),
    ],
)
def test_the_tag_of_any_package_is_a_release(repo, tags, since):
    for tag in tags:
        repo.git("tag", tag)
    start("basic", repo.path)
    assert policy_of(repo).gates["release"].since == since


@pytest.mark.parametrize(
    ("tag", "regression", "since"),
    [
        ("v1.2.0", True, "v*"),
        ("s3-kit-1.2", True, "s3-kit-*"),
        ("1.2", True, "[0-9]*"),
        ("shop-1.2", True, "shop-*"),
        ("wip", False, "v*"),
    ],
)
def test_regression_is_on_once_there_is_a_release(repo, tag, regression, since):
    repo.git("tag", tag)
    repo.commit()
    start("release", repo.path)
    gate = policy_of(repo).gates["release"]
    assert (gate.regression, gate.since) == (regression, since)
    assert repo.verify().since == (tag if regression else None)


def test_the_release_preset_grants_the_exception_that_it_shows(repo):
    def shown_in(name):
        return "".join(re.findall(r"(?m)^# ((?:- |  ).*\n)", repo.text(name)))

    start("release", repo.path)
    head = repo.commit({name: repo.text(name) for name in preset_files("release")})
    run = {"type": "run", "id": "r", "suite": "unit", "commit": head}
    passes = [{"run": "r", "test": name, "status": "passed"} for name in ("test_core_01", "test_data_01")]
    end = {"type": "end", "run": "r"}
    assert "risk-unverified" in codes(repo.put({"run.jsonl": [run, passes[0], end]}).verify())
    assert repo.put({"run.jsonl": [run, *passes, end]}).verify().passed
    assert codes(repo.put({"defects.yaml": shown_in("defects.yaml")}).verify()) == {"defect-open"}
    decision = repo.put({"waivers.yaml": shown_in("waivers.yaml").replace("2030", "2999")}).verify()
    assert (decision.verdict, codes(decision, "waived")) == ("PASS", {"defect-open"})


def test_a_wheel_built_from_the_sdist_holds_the_presets(folder, tmp_path):
    built = folder.sh(sys.executable, "-m", "build", "--no-isolation", "--outdir", ".", ROOT)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(folder.path.glob("*.whl"))) as wheel:
        wheel.extractall(folder.path / "site")
    project = Sandbox(tmp_path / "project")
    project.cli("init", "--preset", "agent-eval", env={"PYTHONPATH": str(folder.path / "site")}, expect=0)
    assert project.text("evals/tasks.txt") == preset_files("agent-eval")["evals/tasks.txt"]
    assert (folder.path / "site/qagate/policies/release/waivers.yaml").is_file()
