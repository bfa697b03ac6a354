import re
import sys
import zipfile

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
        assert "no-results" in codes(decision)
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


@pytest.mark.parametrize(
    ("files", "command", "has_report"),
    [
        pytest.param({"pyproject.toml": "[tool.pytest.ini_options]"}, "pytest", False, id="pytest"),
        pytest.param({"uv.lock": 'name = "pytest"'}, "uv run pytest", False, id="uv"),
        pytest.param({"go.mod": "module m", "Makefile": "test:"}, "go test ./...", False, id="go"),
        pytest.param(
            {"package.json": {"devDependencies": {"vitest": "3"}}}, "npx vitest run", False, id="vitest"
        ),
        pytest.param({"package.json": {"scripts": {"test": "mocha"}}}, "npm test", False, id="npm"),
        pytest.param({"pom.xml": "<project/>"}, "mvn clean test", True, id="maven"),
        pytest.param(
            {"Shop.sln": ""}, ("dotnet", "test", "--logger", "trx;LogFileName=qagate.trx"), True, id="dotnet"
        ),
        pytest.param({"pyproject.toml": "[project]"}, "make test", False, id="nothing known"),
    ],
)
def test_the_suite_runs_the_projects_own_tests(folder, files, command, has_report):
    start("basic", folder.put(files).path)
    suite = policy_of(folder).suites["unit"]
    assert (suite.command, bool(suite.report)) == (command, has_report)


@pytest.mark.parametrize(
    ("tag", "regression", "since"),
    [("v1.2.0", True, "v*"), ("1.2", True, "[0-9]*"), ("shop-1.2", True, "shop-*"), ("wip", False, "v*")],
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
