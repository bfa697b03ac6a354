"""What `qagate run` takes from a suite, what it adds to a command, and which run it retries."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from capture.driving import posix_only, project_of, python, rows, run
from harness import junit_xml

from qagate.agents.jobs import jobs_for
from qagate.capture.runners import ask_for_report
from qagate.capture.runs import with_retry
from qagate.model.errors import InputError
from qagate.text.command_line import any_filling

PYTEST = [sys.executable, "-m", "pytest"]
GREEN = "def test_a(): pass\n"
WRITES = python(f"import sys; open(sys.argv[1], 'w').write({junit_xml(a='')!r})")


def test_flags_are_added_to_the_suites_command_and_run_in_the_policys_folder(repo):
    repo.policy(suites={"unit": {"command": PYTEST}}, files={"test_a.py": GREEN, "inner/a.txt": ""})
    assert run(repo, ["-q"], suite="unit", inner="inner").counts == {"passed": 1}
    (record,) = rows(repo, "run")
    assert (record["command"], record["suite_command"]) == (shlex.join([*PYTEST, "-q"]), shlex.join(PYTEST))


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        pytest.param(["--", "-k", "a"], "is a flag", id="flags with no suite"),
        pytest.param(["unit", "--retry", "--shard", "1/2"], "nothing to retry", id="nothing to retry"),
        pytest.param(["unit"], "--shard I/N", id="a placeholder with no value"),
        pytest.param(["unit", "--policy-from", "nowhere"], "nowhere", id="an unknown revision"),
    ],
)
def test_a_refusal_writes_nothing(repo, args, cause):
    repo.policy(suites={"unit": {"command": python("1"), "report": "{shard.index}.xml"}})
    assert cause in repo.cli("run", *args, expect=2).stderr
    assert not (repo.path / "run.jsonl").exists()


def test_policy_from_runs_the_trusted_command(repo):
    repo.policy(suites={"unit": {"command": python("print('trusted')")}})
    repo.policy(suites={"unit": {"command": python("print('swapped')")}})
    assert repo.cli("run", "unit", "--policy-from", "HEAD~", expect=0).stdout.strip().startswith("trusted")


def test_a_report_is_named_for_its_shard_and_env(repo):
    name = "{env.db}-{shard.index}-of-{shard.total}.xml"
    repo.policy(suites={"unit": {"command": [*WRITES, name], "report": name}})
    for index in (1, 2):
        assert run(repo, suite="unit", env={"db": "pg[1]"}, shard=(index, 2)).error is None
    assert sorted(path.name for path in repo.path.glob("*.xml")) == ["pg[1]-1-of-2.xml", "pg[1]-2-of-2.xml"]


@pytest.mark.parametrize(
    ("pattern", "glob"),
    [
        ("out/{env.db}-{shard.index}.xml", "out/*-*.xml"),
        ("**/{env.a}{env.b}*.xml", "**/*.xml"),
        ("{a}", "{a}"),
    ],
)
def test_any_filling(pattern, glob):
    assert any_filling(pattern) == glob


@pytest.mark.parametrize(
    ("suite", "count"),
    [
        pytest.param({"command": "test {shard.index}"}, 0, id="a shard in the command"),
        pytest.param({"command": "test", "report": "{shard.index}.xml"}, 0, id="a shard in the report"),
        pytest.param({"command": "test", "report": "{env.db}.xml"}, 0, id="a key that it is not told"),
        pytest.param({"command": "test {env.db}", "report": "{env.db}.xml"}, 1, id="a key that it is told"),
    ],
)
def test_auto_has_a_job_only_for_what_it_can_fill(repo, suite, count):
    repo.policy(suites={"unit": suite})
    assert len(list(jobs_for(project_of(repo).setup.policy, "unit", {"db": "pg"}))) == count


@posix_only
@pytest.mark.parametrize(("launcher", "kept"), [([], ["-x", "-k", "a"]), (["env", "PYTEST_ADDOPTS="], None)])
def test_the_flags_that_reach_the_runner_from_the_environment_are_recorded(repo, monkeypatch, launcher, kept):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-x --junit-prefix hunter2 -k a")
    run(repo.put({"test_a.py": GREEN}), [*launcher, *PYTEST])
    assert rows(repo, "run")[0].get("env_flags") == kept
    assert "hunter2" not in repo.text("run.jsonl")


@posix_only
@pytest.mark.parametrize(
    ("command", "module"),
    [
        pytest.param(["env", "PYTHONPATH=src", *PYTEST], "inner", id="its own PYTHONPATH"),
        pytest.param(["env", "-i", *PYTEST], "outer", id="a cleared environment"),
        pytest.param(["env", "-u", "PYTHONPATH", *PYTEST], "outer", id="PYTHONPATH unset"),
        pytest.param([sys.executable, "-I", "-m", "pytest"], "os", id="isolated"),
        pytest.param([sys.executable, "-Em", "pytest", "-n", "1"], "outer", id="no environment, with xdist"),
        pytest.param(["bin/pytest"], "os", id="a script that ignores the environment"),
        pytest.param(["bin/pipenv", "run", *PYTEST], "inner", id="a launcher that replaces PYTHONPATH"),
        pytest.param([*PYTEST, "--", "tests"], "outer", id="paths after two dashes"),
    ],
)
def test_adding_the_reporter_does_not_break_a_command(repo, command, module):
    script = f"#!{sys.executable} -E\nimport pytest\nif __name__ == '__main__': exit(pytest.console_main())\n"
    launcher = '#!/bin/sh\nshift\nPYTHONPATH=src exec "$@"\n'
    files = {"src/inner.py": "", "outer.py": "", "bin/pytest": script, "bin/pipenv": launcher}
    repo.put({**files, "tests/test_a.py": f"import {module}\n{GREEN}"})
    for program in (repo.path / "bin").iterdir():
        program.chmod(0o755)
    outcome = run(repo, command)
    assert (outcome.status, outcome.counts) == (0, {"passed": 1})


@pytest.mark.parametrize(
    ("args", "files", "is_slip"),
    [
        pytest.param(["--no-such-flag"], {}, True, id="an unknown flag"),
        pytest.param(["no-such-file"], {}, True, id="a path that is not there"),
        pytest.param(["-k", "zzz"], {}, True, id="a filter that matches none"),
        pytest.param([], {"pytest.ini": "[pytest"}, False, id="a broken config"),
        pytest.param(["-v"], {"conftest.py": "import nowhere"}, False, id="a broken conftest"),
    ],
)
@pytest.mark.parametrize("reports", [[], ["own.xml"]], ids=["qagate's report", "its own report"])
def test_pytest_slips(repo, args, files, is_slip, reports):
    own = [*PYTEST, "--junitxml=own.xml"]
    repo.policy(suites={"unit": {"command": own, "report": reports}}, files={"test_a.py": GREEN, **files})
    run(repo, args, suite="unit")
    assert rows(repo, "end")[0].get("tested_nothing", False) == is_slip


def test_a_command_that_cannot_start_tested_nothing(repo):
    run(repo, ["no-such-runner"])
    assert rows(repo, "end")[0]["tested_nothing"]


@pytest.mark.parametrize(
    ("command", "variable", "expected"),
    [
        ("go test ./...", "", "go test -json -count=1 ./..."),
        ("go test -C=pay -json", "", "go test -C=pay -count=1 -json"),
        ("go test -count 3", "", "go test -json -count 3"),
        ("go test", "-count=2", "go test -json"),
        ("env GOFLAGS=-v go test", "-count=2", "env GOFLAGS=-v go test -json -count=1"),
    ],
)
def test_go_gets_a_count_unless_it_has_one(monkeypatch, tmp_path, command, variable, expected):
    monkeypatch.setenv("GOFLAGS", variable)
    assert ask_for_report(command.split(), Path(), tmp_path, has_own=False).words == expected.split()


def ran(id, **fields):
    return {
        "type": "run",
        "id": id,
        "suite": "unit",
        "command": "pytest",
        "commit": "c",
        "folder": ".",
        **fields,
    }


IDLE = {"type": "end", "run": "b", "tested_nothing": True}
VOID = {"type": "void", "run": "b", "reason": "a broken venv"}


@pytest.mark.parametrize(
    ("earlier", "automatic", "asked"),
    [
        pytest.param([ran("a"), ran("b")], "b", "b", id="the last"),
        pytest.param([ran("a"), ran("b", command="pytest -v")], "a", "b", id="another command"),
        pytest.param([ran("a"), ran("b"), VOID], "a", "a", id="never a voided one"),
        pytest.param([ran("b"), VOID], None, None, id="only a voided one"),
        pytest.param([ran("a"), ran("b"), IDLE], "a", "a", id="a slip hides nothing"),
        pytest.param([ran("b"), IDLE], "b", "b", id="only a slip"),
        pytest.param([ran("a", folder="web")], None, None, id="another policy's"),
        pytest.param([ran("a", folder=None)], "a", "a", id="one with no folder"),
        pytest.param([ran("a", shard="1/2")], None, None, id="another shard"),
        pytest.param([ran("a", commit="d")], None, None, id="another source"),
    ],
)
def test_which_run_is_retried(tmp_path, earlier, automatic, asked):
    ledger = tmp_path / "run.jsonl"
    ledger.write_text("".join(json.dumps(row) + "\n" for row in earlier))
    assert with_retry(ran("new"), ledger).get("retries") == automatic
    if asked:
        assert with_retry(ran("new"), ledger, any_command=True)["retries"] == asked
    else:
        with pytest.raises(InputError, match="nothing to retry"):
            with_retry(ran("new"), ledger, any_command=True)


@posix_only
def test_a_wrapper_that_the_environment_narrows_is_partial_until_that_is_unset(repo, monkeypatch):
    repo.policy(gate={"suites": ["unit"]}, suites={"unit": {"command": "sh tox"}}, files={"tox": "true"})
    monkeypatch.setenv("TOXENV", "lint")
    run(repo, suite="unit")
    (missing,) = (one for one in repo.verify().findings if one.code == "suite-missing")
    assert missing.fix == "unset TOXENV, and then: qagate run unit"
    monkeypatch.delenv("TOXENV")
    run(repo, suite="unit")
    assert repo.verify().verdict == "PASS"
