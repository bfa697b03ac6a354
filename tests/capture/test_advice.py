"""What `qagate run` tells someone who has not read the manual."""

import sys

import pytest
from capture.driving import project_of, python, rows, run
from harness import junit_xml

from qagate.commands import run as running
from qagate.commands.run_advice import advice

FINE = python("pass")
RED = python(f"open('r.xml', 'w').write({junit_xml(a='<failure/>')!r})")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        pytest.param({"suite": "unit"}, [], id="a suite of the policy"),
        pytest.param({"command": python("1")}, ["exit status"], id="another command"),
        pytest.param({"command": FINE}, ["exit status", "qagate run unit"], id="the suite's command"),
        pytest.param({"command": [*FINE, "-q"]}, ["exit status", "qagate run unit"], id="with more flags"),
        pytest.param(
            {"suite": "unit", "reports": ["no.xml"]}, ["qagate void last --reason"], id="incomplete"
        ),
        pytest.param(
            {"suite": "unit", "command": RED, "reports": ["r.xml", "no.xml"]},
            ["new code"],
            id="incomplete with a failure",
        ),
    ],
)
def test_advice(repo, options, expected):
    repo.policy(gate={"suites": ["unit"]}, suites={"unit": {"command": FINE}})
    project, options = project_of(repo), running.RunOptions(**options)
    said = list(advice(project, options, running.run(project, options)))
    assert len(said) == len(expected), said
    assert all(part in text for part, text in zip(expected, said, strict=True)), said


@pytest.mark.parametrize(
    ("args", "fix"),
    [
        pytest.param(["pytest", "-x"], "after `--`", id="a command's flag"),
        pytest.param(["npx", "vitest"], "after `--`", id="a command's word"),
        pytest.param(["--levle", "L1", "--", "true"], "did you mean `--level`", id="a mistyped flag"),
        pytest.param(["", "--", "true"], "leave it out", id="an empty suite"),
    ],
)
def test_a_slip_is_refused_before_anything_runs(folder, args, fix):
    assert fix in folder.cli("run", *args, expect=2).stderr
    assert not (folder.path / "run.jsonl").exists()


def test_a_partial_run_a_slip_and_a_pass_after_a_failure_are_explained(repo, monkeypatch):
    test = "import os\ndef test_a(): assert 'BROKEN' not in os.environ\n"
    repo.policy(suites={"unit": {"command": [sys.executable, "-m", "pytest"]}}, files={"test_a.py": test})

    def said(*words):
        project, options = project_of(repo), running.RunOptions(suite="unit", command=words)
        return "\n".join(advice(project, options, running.run(project, options)))

    assert "partial, narrowed by `-k a`" in said("-k", "a")
    assert "tested nothing" in said("--no-such-flag")
    monkeypatch.setenv("BROKEN", "1")
    assert "qagate void last --reason" in said()
    monkeypatch.delenv("BROKEN")
    assert f"qagate void {rows(repo, 'run')[-1]['id']} --reason" in said()


def test_a_collection_error_starts_with_its_cause(repo):
    run(repo.put({"test_a.py": "import not_installed"}), [sys.executable, "-m", "pytest"])
    (result,) = rows(repo, "result")
    assert result["message"].splitlines()[0] == "ModuleNotFoundError: No module named 'not_installed'"


def test_a_pass_after_a_scratch_file_is_deleted_is_not_said_to_be_in_vain(repo):
    suites = {"unit": {"command": [sys.executable, "-m", "pytest"]}}
    repo.policy(suites=suites, files={"test_a.py": "def test_a(): pass"})
    run(repo.put({"test_tmp.py": "def test_tmp(): assert 0"}), suite="unit")
    (repo.path / "test_tmp.py").unlink()
    project, options = project_of(repo), running.RunOptions(suite="unit")
    assert list(advice(project, options, running.run(project, options))) == []
    assert repo.verify().verdict == "PASS"
