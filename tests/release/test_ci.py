"""The action's and the recipes' own scripts, run on real clones."""

import shutil

import pytest
from harness import ROOT, Sandbox, codes, junit_xml
from release.github import ACTION, act
from ruamel.yaml import YAML

GITHUB, GITLAB = (YAML(typ="safe").load(ROOT / f"examples/ci/{name}.yml") for name in ("github", "gitlab"))


def test_inputs_reach_the_scripts_only_as_variables():
    steps = ACTION["runs"]["steps"]
    assert not [step for step in steps if "${{" in step.get("run", "")]
    assert all(f"inputs.{name} " in str(steps) for name in ACTION["inputs"])


def test_an_input_stays_text(repo):
    name = "--x $(touch ran) `touch ran`; a.xml"
    repo.put({name: junit_xml(test_a=""), "bad.xml": junit_xml(test_b="<failure/>")})
    assert act(repo, evidence=f"{name}\r\n\n", out="json=my $HOME.json\n") == (0, "verdict=PASS")
    assert act(repo, evidence=f"{name}\nbad.xml") == (1, "verdict=BLOCK")
    assert act(repo, evidence=name, gate='"; touch ran; "') == (2, "")
    assert (repo.path / "my $HOME.json").exists()
    assert not (repo.path / "ran").exists()


def test_sync_is_off_unless_set_and_its_failure_gives_no_verdict(repo, tmp_path):
    repo.policy(suites={"unit": {"command": "true"}})
    repo.cli("run", "unit", expect=0)
    assert act(repo) == act(repo, sync="false") == (0, "verdict=PASS")
    assert act(repo, sync="true") == act(repo, sync="$(touch ran)") == (2, "")
    repo.git("init", "--quiet", "--bare", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    assert act(repo, sync="pull-only", keep="90d") == (0, "verdict=PASS")
    assert act(repo, sync="true", keep="$(touch ran)") == act(repo, base="$(touch ran)") == (2, "")
    assert not repo.git("ls-remote", "origin")
    assert act(repo, sync="true", keep="90d", base="main") == (0, "verdict=PASS")
    assert "refs/qagate/" in repo.git("ls-remote", "origin")
    assert not (repo.path / "ran").exists()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_workflow_and_its_use_of_the_action(repo):
    workflow = (ROOT / "examples/ci/github.yml").read_text(encoding="utf-8")
    local = workflow.replace("your-org/qagate@main", "./")
    repo.put({"action.yml": (ROOT / "action.yml").read_bytes()})
    repo.put({".github/workflows/gate.yml": workflow, ".github/workflows/local.yml": local})
    done = repo.sh("actionlint")
    assert done.returncode == 0, done.stdout
    repo.put({".github/workflows/local.yml": local.replace("policy-from:", "policy-form:")})
    assert "policy-form" in repo.sh("actionlint").stdout


def shallow_clone(origin, path, ref):
    clone = Sandbox(path)
    clone.git("init", "--quiet")
    clone.git("remote", "add", "origin", origin.path.as_uri())
    clone.git("fetch", "--quiet", "--depth=1", "origin", ref)
    clone.git("checkout", "--quiet", "FETCH_HEAD")
    return clone


def test_a_pull_requests_matrix_is_gathered_and_judged_by_its_base(repo, tmp_path):
    policy = (ROOT / "examples/ci/qagate.yaml").read_text(encoding="utf-8")
    base = repo.commit(
        {"qagate.yaml": policy, "test_a.py": "def test_a(): pass", ".gitignore": "__pycache__"}
    )
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"app/cart.py": "v2", "qagate.yaml": policy.replace("suites: [unit]", "suites: []")})
    repo.git("switch", "--quiet", "--create", "merge", "main")
    repo.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")

    (script,) = (step["run"] for step in GITHUB["jobs"]["test"]["steps"] if step.get("name") == "Test")
    assert GITLAB["test"]["script"] == [script]
    gate = shallow_clone(repo, tmp_path / "gate", "merge")

    def job(version):
        runner = shallow_clone(repo, tmp_path / version, "merge")
        assert runner.sh("sh", "-c", script, env={"PYTHON_VERSION": version}).returncode == 0
        shutil.copytree(runner.path / "evidence", gate.path / "evidence", dirs_exist_ok=True)

    def on_gitlab(**env):
        env |= {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
        return gate.sh("sh", "-ec", GITLAB["gate"]["script"][0], env=env).returncode

    first, second = GITHUB["jobs"]["test"]["strategy"]["matrix"]["python"]
    job(first)
    assert gate.verify().passed, "by its own, weakened policy"
    assert on_gitlab() == 1
    assert codes(gate.verify(policy_from=base)) == {"suite-missing"}
    job(second)
    assert on_gitlab() == 0
    assert not repo.git("for-each-ref", "refs/qagate/")
    gate.git("config", f"url.{repo.path.as_uri()}.insteadOf", "https://qagate:token@127.0.0.1/shop.git")
    assert on_gitlab(QAGATE_TOKEN="token", CI_SERVER_FQDN="127.0.0.1", CI_PROJECT_PATH="shop") == 0
    assert repo.git("for-each-ref", "refs/qagate/")
    assert act(gate, policy_from=base) == (0, "verdict=PASS")

    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--quiet", "--squash", "topic")
    repo.commit()
    squashed = shallow_clone(repo, tmp_path / "squashed", "main")
    assert squashed.verify(gate.path / "evidence").passed
