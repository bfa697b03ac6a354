"""What the end of a run says of how far its runner got."""

import sys

import pytest
from capture.driving import project_of, python, rows, run

from qagate.capture.observing import RunSpec, observed

PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
TESTS = "def test_a(): assert 0\ndef test_b(): pass\ndef test_c(): assert 0\n"
CASE = {"passed": "", "failed": "<failure/>", "skipped": "<skipped/>"}


@pytest.fixture(autouse=True)
def _only_the_plugins_under_test(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def extent(repo):
    (end,) = rows(repo, "end")
    return {name for name in ("tested_nothing", "stopped_early") if end.get(name)}


@pytest.mark.parametrize(
    ("status", "ending", "expected"),
    [
        pytest.param(
            None, {"exit_code": 127, "error": "no", "has_started": False}, {"tested_nothing"}, id="no start"
        ),
        pytest.param(None, {"exit_code": 4}, {"tested_nothing"}, id="a usage error"),
        pytest.param("skipped", {"exit_code": 4}, {"tested_nothing"}, id="only skips"),
        pytest.param(
            None, {"exit_code": 4, "error": "timed out"}, {"stopped_early"}, id="a timeout is no slip"
        ),
        pytest.param("failed", {"exit_code": 4}, {"stopped_early"}, id="a failure is no slip"),
        pytest.param("passed", {"exit_code": 0}, set(), id="nothing to give up at"),
    ],
)
def test_a_known_runner_that_would_give_up_at_a_failure(repo, status, ending, expected):
    repo.policy()
    job = RunSpec(
        ledger=repo.path / "run.jsonl",
        suite="unit",
        command="runner --bail",
        reports=[(repo.path, "r.xml")],
        gives_up=True,
        is_slip=lambda code, _has_report: code == 4,
    )
    with observed(project_of(repo), job) as observation:
        if status:
            (repo.path / "r.xml").write_text(
                f"<testsuite><testcase name='t'>{CASE[status]}</testcase></testsuite>"
            )
        observation.finish(**ending)
    assert extent(repo) == expected


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        pytest.param(["-x"], {"stopped_early"}, id="tests were left"),
        pytest.param(["--maxfail=2"], set(), id="it gave up at the last test"),
        pytest.param(["-k", "nothing"], {"tested_nothing"}, id="none selected"),
        pytest.param(["t/tset_pay.py"], {"tested_nothing"}, id="a mistyped path"),
    ],
)
def test_pytest(repo, flags, expected):
    repo.policy(files={"t/test_pay.py": TESTS})
    repo.sh(*PYTEST, "-p", "qagate", "--qagate=run.jsonl", *flags)
    assert extent(repo) == expected


def test_the_plugin_records_what_the_environment_selected(repo, monkeypatch):
    repo.policy(files={"t/test_pay.py": TESTS})
    monkeypatch.setenv("PYTEST_ADDOPTS", "-q -k test_b")
    repo.sh(*PYTEST, "-p", "qagate", "--qagate=run.jsonl")
    run(repo, PYTEST)
    by_plugin, by_run = (row["env_flags"] for row in rows(repo, "run"))
    assert by_plugin == by_run
    assert "test_b" in " ".join(by_plugin)


@pytest.mark.parametrize(
    ("conftest", "source", "flags"),
    [
        pytest.param("conftest.py", "import freezegum", [], id="at the root"),
        pytest.param("conftest.py", "pytest_plugins = ['freezegum']", [], id="a plugin that it lists"),
        pytest.param("t/conftest.py", "import freezegum", ["t"], id="beside the named tests"),
        pytest.param("t/conftest.py", "import freezegum", [], id="met while collecting"),
        pytest.param("t/conftest.py", "import freezegum", ["-p", "xdist", "-n", "1"], id="in a worker"),
    ],
)
def test_a_conftest_that_fails_to_load_is_a_failure_of_that_file(repo, conftest, source, flags):
    repo.policy(files={"t/test_pay.py": TESTS, conftest: source})
    run(repo, [*PYTEST, *flags])
    (result,) = rows(repo, "result")
    assert (result["test"], result["status"]) == (conftest, "failed")
    assert "freezegum" in result["message"]
    assert "tested_nothing" not in extent(repo)


@pytest.mark.parametrize(("code", "verb"), [(0, "passed"), (3, "failed")])
def test_an_exit_status_is_not_shown_as_a_test(repo, code, verb):
    repo.policy()
    (line,) = run(repo, python(f"raise SystemExit({code})")).summary
    assert line.startswith(f"the command {verb}; no tests were seen; recorded that for ")
