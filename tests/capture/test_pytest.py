"""Real pytest, through the plugin and through `qagate run`."""

import signal
import sys

import pytest
from capture.driving import posix_only, rows, started, statuses
from harness import codes, states

HEAD = "import os, pathlib, time\nimport pytest\n"
OF_EVERY_KIND = """
@pytest.mark.scenario("PAY-01", "PAY-02", level="L2")
def test_linked(record_property):
    record_property("fact.calls", 0)
    record_property("fact.odd", float("nan"))
    record_property("unrelated", b"bytes")

@pytest.mark.scenario("PAY-03", level="L1")
class TestClass:
    @pytest.mark.scenario(level="L3")
    @pytest.mark.parametrize("n", ["x/y.py"])
    def test_inner(self, n): pass

@pytest.mark.scenario("PAY-04")
@pytest.mark.skip
def test_skipped(): pass

@pytest.mark.scenario("PAY-04", levels="L2")
def test_bad_marker(): pass

@pytest.mark.scenario("PAY-05")
def test_left_out(): pass
def test_pay_06_left_out(): pass
def test_unlinked_left_out(): pass

def test_failing(): assert 1 == 2

@pytest.mark.xfail
def test_expected(): assert 0

@pytest.fixture
def leaky():
    yield
    raise OSError
def test_teardown(leaky): pass

def test_subtest(subtests):
    with subtests.test(): assert 0

@pytest.mark.flaky(reruns=1)
def test_flaky():
    pathlib.Path("tried").exists() or (pathlib.Path("tried").touch(), 1 / 0)
"""
WAYS = {
    "plugin": ["-m", "pytest", "--qagate=run.jsonl"],
    # As where qagate is not installed beside pytest.
    "run": ["-m", "qagate", "run", "--", sys.executable, "-m", "pytest", "-p", "no:qagate"],
}


@pytest.fixture(autouse=True)
def _only_the_plugins_under_test(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def words(way, *args):
    own = ["-p", "qagate"] if way == "plugin" else []
    return [*WAYS[way], *own, "--strict-markers", "-p", "no:cacheprovider", *args]


def suite(repo, source, scenarios=None):
    repo.policy(scenarios, {"provenance": "observed"}, files={"t/test_pay.py": HEAD + source})
    return repo


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("workers", ["0", "2"])
def test_every_kind_of_test(repo, way, workers):
    suite(repo, OF_EVERY_KIND, {f"PAY-0{n}": {} for n in range(1, 7)})
    flags = ["-p", "xdist", "-p", "rerunfailures", "-n", workers, "-k", "not left_out", "--junitxml=r.xml"]
    assert repo.sh(sys.executable, *words(way, *flags)).returncode == 1
    assert statuses(repo) == {
        **dict.fromkeys(["test_linked", "test_inner[x/y.py]"], "passed"),
        **dict.fromkeys(
            ["test_skipped", "test_expected", "test_left_out", "test_pay_06_left_out"], "skipped"
        ),
        **dict.fromkeys(["test_failing", "test_teardown", "test_subtest", "test_bad_marker"], "failed"),
        "test_flaky": "flaky",
    }
    results = {row["test"]: row for row in rows(repo, "result")}
    linked, inner = results["t.test_pay::test_linked"], results["t.test_pay.TestClass::test_inner[x/y.py]"]
    assert (linked["scenario"], linked["level"]) == (["PAY-01", "PAY-02"], "L2")
    assert linked["facts"] == {"calls": 0, "odd": "nan"}
    assert (inner["scenario"], inner["level"]) == (["PAY-03"], "L3")
    assert results["t.test_pay::test_failing"]["message"].startswith("assert 1 == 2\n\n")
    decision, from_junit = repo.verify(), repo.verify("r.xml", produced_at="HEAD")
    assert codes(decision) == {"test-failed", "obligation-failed", "obligation-skipped"}
    tests = [{one.id: one.tests for one in each.obligations}["PAY-03"] for each in (decision, from_junit)]
    assert tests[0] == tests[1] != ()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("source", "status", "blockers"),
    [
        pytest.param("def test_b(): os.chdir('..')", 0, set(), id="green"),
        pytest.param("def test_b(): os._exit(0)", None, {"run-incomplete"}, id="crash that exits 0"),
        pytest.param("def test_b(): pytest.exit('stop', 0)", 1, {"run-incomplete"}, id="early exit"),
        pytest.param(
            "@pytest.fixture\ndef db(): pytest.exit('no database', 0)\ndef test_b(db): pass",
            1,
            {"run-incomplete"},
            id="early exit from a fixture, which reports no test",
        ),
        pytest.param("import nowhere", 2, {"test-failed", "run-incomplete"}, id="collection error"),
        pytest.param(
            "def test_b(): open('app/cart.py', 'w').close()", 1, {"evidence-stale"}, id="source changed"
        ),
    ],
)
def test_how_a_session_ends(repo, way, source, status, blockers):
    done = suite(repo, "def test_a(): pass\n" + source).sh(sys.executable, *words(way))
    assert status in (None, done.returncode), done.stdout + done.stderr
    assert codes(repo.verify()) - {"no-results"} == blockers
    assert ("python" in rows(repo)[0]["env"]) == (way == "plugin")


@pytest.mark.parametrize("way", WAYS)
def test_a_worker_that_crashes_fails_its_test(repo, way):
    suite(repo, "def test_a(): pass\ndef test_b(): os._exit(0)")
    repo.sh(sys.executable, *words(way, "-p", "xdist", "-n", "1"))
    assert statuses(repo) == {"test_a": "passed", "test_b": "failed"}


@posix_only
@pytest.mark.skipif(signal.getsignal(signal.SIGINT) == signal.SIG_IGN, reason="SIGINT is ignored here")
@pytest.mark.parametrize("way", WAYS)
def test_ctrl_c_blocks_until_the_command_is_run_again(repo, way):
    suite(
        repo,
        "def test_a():\n  if not os.path.exists('started'): open('started', 'w').close(); time.sleep(100)",
    )
    with started(repo, *words(way)) as process:
        process.send_signal(signal.SIGINT)
    assert process.returncode == 2
    assert "run-incomplete" in codes(repo.verify())
    repo.sh(sys.executable, *words(way))
    assert repo.verify().verdict == "PASS"


def test_a_failure_that_is_let_through_does_not_hide_the_tests_that_it_stopped(repo):
    source = "def test_pay_01_a(): pass\ndef test_pay_02(): assert 0\ndef test_pay_01_b(): assert 0"
    suite(repo, source, {"PAY-01": {}, "PAY-02": {"priority": "P2"}})
    repo.sh(sys.executable, *words("plugin", "-x"))
    assert states(repo.verify()) == {"PAY-01": "skipped", "PAY-02": "failed"}


def test_a_status_set_at_the_last_moment_is_seen(repo):
    repo.commit({"conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 1"})
    suite(repo, "def test_a(): pass").sh(sys.executable, *words("plugin"))
    assert codes(repo.verify()) == {"run-failed"}


def test_tests_of_another_level_are_not_skipped_at_this_one(repo):
    suite(repo, "def test_pay_01_unit(): pass\ndef test_pay_01_e2e(): pass", {"PAY-01": {"levels": "L1"}})
    repo.cli("run", "--level", "L1", "--", "pytest", "-p", "qagate", "-k", "unit", expect=0)
    assert states(repo.verify()) == {"PAY-01@L1": "passed"}


def test_listing_tests_writes_no_run(repo):
    assert suite(repo, "def test_a(): pass").sh(sys.executable, *words("plugin", "--co")).returncode == 0
    assert not (repo.path / "run.jsonl").exists()


def test_a_ledger_that_cannot_be_written_stops_the_session(repo):
    done = suite(repo.put({"run.jsonl": "<xml/>"}), "def test_a(): pass").sh(sys.executable, *words("plugin"))
    assert (done.returncode, "not a ledger" in done.stderr, "Traceback" in done.stderr) == (4, True, False)


def test_without_the_flag_next_to_nothing_is_imported(folder):
    code = "import pytest, sys; a = {*sys.modules}; import qagate.pytest_plugin; print(*{*sys.modules} - a)"
    loaded = set(folder.sh(sys.executable, "-c", code).stdout.split())
    assert loaded == {"qagate", "qagate.pytest_plugin", "qagate.capture", "qagate.capture.pytest_reporter"}


DEEP = """
@pytest.fixture
def login(): return "open " + "sesame"

def look_up(key):
    raise KeyError("a  b")

def test_deep(login):
    try:
        look_up(login)
    except KeyError as error:
        raise ValueError("no such cart") from error
"""


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "flags", [["--showlocals"], ["--tb=native"], ["-p", "xdist", "-n", "1"]], ids=" ".join
)
def test_a_failure_has_its_error_and_then_its_traceback_without_values(repo, way, flags):
    done = suite(repo, DEEP).sh(sys.executable, *words(way, *flags))
    (finding,) = (one for one in repo.verify().findings if one.code == "test-failed")
    assert finding.message.endswith(": ValueError: no such cart")
    assert all(part in finding.test_message for part in ("look_up(login)", "KeyError: 'a  b'", "test_pay.py"))
    assert "open sesame" not in repo.text("run.jsonl")
    assert ("open sesame" in done.stdout) == (flags != ["--tb=native"])


def test_with_no_traceback_the_error_is_said_once(repo):
    suite(repo, DEEP).sh(sys.executable, *words("plugin", "--tb=no"))
    assert rows(repo, "result")[0]["message"] == "ValueError: no such cart"


@pytest.mark.parametrize("way", WAYS)
def test_a_session_that_the_environment_narrowed_does_not_replace_a_whole_one(repo, way):
    suite(repo, "def test_ok(): pass\ndef test_bad(): assert 0\n").sh(sys.executable, *words(way))
    repo.commit({"t/test_pay.py": "def test_ok(): pass\ndef test_bad(): pass\n"})
    repo.sh(sys.executable, *words(way), env={"PYTEST_ADDOPTS": "t/test_pay.py::test_ok"})
    assert codes(repo.verify()) == {"evidence-stale"}
    repo.sh(sys.executable, *words(way), env={"PYTEST_ADDOPTS": "-x"})
    assert repo.verify().passed
