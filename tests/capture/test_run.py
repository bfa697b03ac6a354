import hashlib
import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from capture.driving import posix_only, project_of, python, rows, run, started, statuses
from filelock import FileLock
from harness import codes, junit_xml, states

from qagate.capture.runners import ask_for_report
from qagate.commands.run import run_suite
from qagate.model.errors import InputError

GREEN, RED = junit_xml(a="", b=""), junit_xml(a="", b="<failure/>")
WAIT = "import time; open('started', 'w').close(); time.sleep(100)"
# Does whatever the untracked file `script.py` says, so that the command stays the same.
SCRIPT = [sys.executable, "-S", "script.py"]


def writes(text, name="r.xml", mode="w"):
    return f"open({name!r}, {mode!r}).write({text!r})\n"


def scripted(repo, code, **options):
    return run(repo.put({"script.py": code}), SCRIPT, **{"reports": ["r.xml"]} | options)


@pytest.fixture
def gated(repo):
    repo.policy(gate={"provenance": "observed"}, freshness={"ignore": ["docs/**"]})
    return repo


@pytest.mark.parametrize(
    ("code", "status", "error", "blockers"),
    [
        pytest.param(writes(GREEN), 0, None, set(), id="green"),
        pytest.param(writes(RED) + "raise SystemExit(1)", 1, None, {"test-failed"}, id="red"),
        pytest.param(writes(RED), 0, None, {"test-failed"}, id="red, but exits 0"),
        pytest.param(writes(GREEN) + "raise SystemExit(7)", 7, None, {"run-failed"}, id="green, but exits 7"),
        pytest.param("", 1, "no report at r.xml", {"run-incomplete", "no-results"}, id="no report"),
        pytest.param(writes(""), 1, "r.xml", {"run-incomplete", "no-results"}, id="empty report"),
        pytest.param(
            writes(GREEN[:-9]), 1, "r.xml:", {"run-incomplete", "no-results"}, id="report cut short"
        ),
        pytest.param(
            writes(GREEN.replace("<testsuite>", '<testsuite failures="1">')),
            1,
            "counts 1 failure",
            {"run-incomplete"},
            id="report claims a failure",
        ),
        pytest.param(
            writes(GREEN) + writes("v2", "app/cart.py"),
            1,
            "app/cart.py changed while it ran",
            {"evidence-stale", "no-results"},
            id="source changed",
        ),
        pytest.param(
            writes(GREEN) + writes("v2", "docs/manual.md"), 0, None, set(), id="ignored file changed"
        ),
        pytest.param(
            writes(GREEN) + writes("v1", "app/cart.py"), 0, None, set(), id="source written as it was"
        ),
        pytest.param(
            writes(GREEN) + "import os; os.remove('run.jsonl')", 0, None, set(), id="ledger cleaned away"
        ),
        pytest.param(
            "import os\n" + writes(GREEN) + "os.kill(os.getpid(), 9)",
            137,
            "ended by SIGKILL",
            {"run-incomplete", "run-failed"},
            id="killed",
            marks=posix_only,
        ),
    ],
)
def test_what_a_run_comes_to(gated, code, status, error, blockers):
    outcome = scripted(gated, code)
    assert outcome.status == status
    assert (error in outcome.error) if error else outcome.error is None
    assert codes(gated.verify()) == blockers


@pytest.mark.parametrize(
    ("before", "code", "report", "recorded"),
    [
        pytest.param({"r.xml": GREEN}, "", "r.xml", {}, id="untouched"),
        pytest.param(
            {"old.xml": RED}, writes(junit_xml(c="")), "*.xml", {"c": "passed"}, id="one of several"
        ),
        pytest.param(
            {"r.jsonl": [{"test": "old", "status": "passed"}]},
            writes('{"test": "new", "status": "passed"}', "r.jsonl", "a"),
            "r.jsonl",
            {},
            id="appended to",
        ),
    ],
)
def test_results_from_before_are_never_credited_to_a_run(gated, before, code, report, recorded):
    assert "left from before" in scripted(gated.put(before), code, reports=[report]).error
    assert statuses(gated) == recorded
    assert "run-incomplete" in codes(gated.verify())


def test_the_same_report_written_again_is_new(gated):
    os.utime(gated.put({"r.xml": GREEN}).path / "r.xml", (0, 0))
    assert scripted(gated, writes(GREEN)).error is None


def test_a_report_may_not_smuggle_in_runs(gated):
    own = '{"type": "run", "id": "x"}\n{"run": "x", "test": "a", "status": "passed"}\n'
    assert "runs of its own" in scripted(gated, writes(own)).error
    assert statuses(gated) == {}


def test_a_command_that_cannot_start_blocks_until_some_run_is_whole(gated):
    assert run(gated, ["no-such-program"]).status == 127
    assert "run-incomplete" in codes(gated.verify())
    scripted(gated, writes(GREEN))
    assert gated.verify().verdict == "PASS"


@pytest.mark.parametrize(("code", "state"), [("pass", "passed"), ("raise SystemExit(3)", "failed")])
def test_with_no_report_the_exit_status_is_the_result(repo, code, state):
    suite = {"command": python(code), "level": "L0", "env": {"host": "wasm"}}
    repo.policy(
        {"LINT-1": {"levels": "L0", "tests": "lint", "matrix": {"host": "wasm"}}}, suites={"lint": suite}
    )
    run(repo, suite="lint")
    assert states(repo.verify()) == {"LINT-1@L0[host=wasm]": state}


def test_a_suite_runs_in_the_policys_folder_and_flags_come_first(repo):
    suite = {"command": python(writes(GREEN)), "report": "r.xml", "level": "L1", "env": {"a": "1", "b": "1"}}
    repo.policy(suites={"unit": suite})
    outcome = run(repo, inner="app", suite="unit", level="L2", env={"b": "2"}, facts={"n": "3"}, shard=(1, 1))
    first = rows(repo)[0]
    assert (outcome.error, outcome.ledger, outcome.counts) == (None, "../run.jsonl", {"passed": 2})
    assert first["env"].pop("os") in ("linux", "macos", "windows")
    expected = {
        "suite": "unit",
        "level": "L2",
        "env": {"a": "1", "b": "2"},
        "facts": {"n": "3"},
        "shard": "1/1",
    }
    assert {name: first[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("suite", "cause"),
    [
        (None, "nothing to run"),
        ("chian", "did you mean `chain`"),
        ("bare", "has no `command`"),
        ("chain", "`&&` needs a shell"),
        ("quote", "no closing quotation"),
    ],
)
def test_what_cannot_be_run_writes_nothing(repo, suite, cause):
    repo.policy(
        suites={"bare": {"level": "L1"}, "chain": {"command": "a && b"}, "quote": {"command": "a 'b"}}
    )
    with pytest.raises(InputError, match=cause):
        run(repo, suite=suite)
    assert not (repo.path / "run.jsonl").exists()


def test_a_suites_command_is_told_its_cell(repo):
    repo.policy(suites={"s": {"command": "git config --local a.b {env.host}"}})
    run(repo, suite="s", env={"host": "two words"})
    assert repo.git("config", "a.b") == "two words"


def test_quoted_operators_are_plain_words(repo):
    repo.policy(suites={"s": {"command": "git config --local a.b 'x && y; $HOME #'"}})
    run(repo, suite="s")
    assert repo.git("config", "a.b") == "x && y; $HOME #"


@pytest.mark.parametrize(
    ("between", "options", "is_retry"),
    [
        pytest.param(lambda repo: None, {}, True, id="nothing changed"),
        pytest.param(lambda repo: repo.put({"junk.tmp": ""}), {}, True, id="junk left behind"),
        pytest.param(lambda repo: repo.commit({"app/cart.py": "v2"}), {}, True, id="the edit was committed"),
        pytest.param(lambda repo: repo.commit({"docs/manual.md": "v2"}), {}, True, id="docs changed"),
        pytest.param(lambda repo: repo.put({"app/cart.py": "v3"}), {}, False, id="source changed"),
        pytest.param(lambda repo: None, {"level": "L2"}, False, id="another level"),
        pytest.param(lambda repo: None, {"env": {"db": "pg"}}, False, id="another env"),
        pytest.param(lambda repo: None, {"shard": (1, 1)}, False, id="another shard"),
    ],
)
def test_only_the_same_job_on_the_same_source_is_a_retry(gated, between, options, is_retry):
    first = scripted(gated.put({"app/cart.py": "v2"}), "")
    between(gated)
    assert scripted(gated, writes(GREEN), **options).retries == (first.run_id if is_retry else None)
    assert ("run-incomplete" in codes(gated.verify(), "warn")) == is_retry


def test_the_same_command_in_another_folder_is_no_retry(gated):
    run(gated, python("pass"), inner="app", reports=["r.xml"])
    assert run(gated, python("pass"), inner="docs").retries is None
    assert rows(gated, "run")[1]["command"].startswith("cd docs && ")


@pytest.mark.parametrize(("reruns", "blockers"), [("block", {"test-failed"}), ("allow", set())])
def test_a_failure_stands_unless_reruns_are_allowed(repo, reruns, blockers):
    repo.policy(gate={"reruns": reruns})
    scripted(repo, writes(RED) + "raise SystemExit(1)")
    scripted(repo, writes(GREEN))
    assert codes(repo.verify()) == blockers


def test_shards_named_in_the_command_are_one_suite(gated):
    for index, blockers in ((1, {"run-incomplete"}), (2, set())):
        run(gated, [*python("pass"), f"--shard={index}/2"], shard=(index, 2))
        assert codes(gated.verify()) == blockers


def test_logs_that_the_run_wrote_are_hashed(gated):
    gated.put({"logs/old.jsonl": "old"})
    run(gated, python(writes("new", "logs/new.jsonl")), logs=["logs"], ledger="qa/run.jsonl")
    expected = {"path": "../logs/new.jsonl", "sha256": hashlib.sha256(b"new").hexdigest()}
    assert rows(gated, "end", "qa/run.jsonl")[0]["logs"] == [expected]
    assert "no log at logs/*.jsonl" in run(gated, python("pass"), logs=["logs/*.jsonl"]).error


def test_a_timeout_ends_children_too(gated):
    # The lock is free again only once the grandchild has gone.
    holder = "import filelock, time; lock = filelock.FileLock('held'); lock.acquire(); time.sleep(100)"
    outcome = run(
        gated, python(f"import subprocess as s; s.run({[sys.executable, '-c', holder]!r})"), timeout=3
    )
    assert outcome.error == "it timed out after 3s"
    assert statuses(gated) == {}
    with FileLock(gated.path / "held", timeout=30):
        assert "run-incomplete" in codes(gated.verify())


@posix_only
def test_a_command_that_ignores_its_timeout_is_killed(gated, monkeypatch):
    monkeypatch.setattr("qagate.capture.process._GRACE_SECONDS", 0.2)
    assert run(gated, ["sh", "-c", "trap '' TERM; sleep 100"], timeout=1).exit_code == 137


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_is_forwarded_and_a_retry_makes_up_for_it(gated, name):
    if signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
        pytest.skip(f"these tests were started with {name} ignored")
    gated.put(
        {"script.py": f"import signal, sys; signal.signal(signal.{name}, lambda *_: sys.exit(0)); {WAIT}"}
    )
    with started(gated, "-m", "qagate", "run", "--", *SCRIPT) as process:
        process.send_signal(getattr(signal, name))
    assert process.returncode == 1
    assert (
        rows(gated, "end")[0] | {"exit_code": 0, "error": f"it was interrupted by {name}"} == rows(gated)[-1]
    )
    scripted(gated, "", reports=())
    assert gated.verify().verdict == "PASS"


def test_run_suite_works_in_a_thread_and_keeps_off_standard_streams(repo, capfd):
    code = "import sys, time; print('read', repr(sys.stdin.read()), flush=True); time.sleep(100)"
    repo.policy(suites={"s": {"command": python(code), "timeout": "2s"}})
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run_suite, project_of(repo), "s", timeout=3600, output_to_stderr=True)
    assert future.result().error == "it timed out after 2s"
    output = capfd.readouterr()
    assert (output.out, output.err.strip()) == ("", "read ''")


@posix_only
def test_run_suite_lets_its_caller_be_interrupted(repo):
    code = "import os, time; os.kill(os.getppid(), 15); time.sleep(100)"
    repo.policy(suites={"s": {"command": python(code)}})
    seen = []
    before = signal.signal(signal.SIGTERM, lambda *_: seen.append(rows(repo)[-1]["error"]))
    try:
        run_suite(project_of(repo), "s")
    finally:
        signal.signal(signal.SIGTERM, before)
    assert seen == ["it was interrupted by SIGTERM"]


def test_the_command_line(gated):
    code = "import sys; print(sys.argv[1:]); sys.exit(5)"
    done = gated.cli("run", "lint", "--", *python(code), "--help", "--", "$HOME", expect=5)
    assert done.stdout.strip() == "['--help', '--', '$HOME']"
    assert "qagate: the command failed; no tests were seen; " in done.stderr
    assert json.loads(gated.cli("run", "--format=json", "--", *python("print(1)")).stdout)["exit_code"] == 0
    assert "after `--`" in gated.cli("run", "pytest", "tests", expect=2).stderr


@pytest.mark.parametrize(
    ("command", "asked"),
    [
        ("pytest -q", "pytest -p qagate_reporter -q"),
        (
            "uv run --with pytest python3.12 -m pytest",
            "uv run --with pytest python3.12 -m pytest -p qagate_reporter",
        ),
        (r"C:\env\Scripts\pytest.exe", r"C:\env\Scripts\pytest.exe -p qagate_reporter"),
        ("npx jest@30 -- a", "npx jest@30 --json --outputFile=TMP/jest.json -- a"),
        ("yarn jest --outputFile own.json", "yarn jest --outputFile own.json --json"),
        (
            "pnpm exec vitest --reporter dot",
            "pnpm exec vitest --reporter dot --run --reporter=json "
            "--reporter=TMP/vitest_reporter.mjs --outputFile.json=TMP/vitest.json",
        ),
        ("npx playwright test --reporter=html", "npx playwright test --reporter=html --reporter=html,json"),
        ("env A=1 go test ./... -args -x", "env A=1 go test -json -count=1 ./... -args -x"),
        ("pip install pytest", None),
        ("ruff check pytest", None),
        ("npm run jest", None),
        ("yarn add jest", None),
        ("npx playwright install", None),
        ("go vet", None),
    ],
)
def test_how_each_runner_is_asked_for_a_report(tmp_path, command, asked):
    found = ask_for_report(command.split(), tmp_path, tmp_path, has_own=False)
    assert (found.report and " ".join(found.words).replace(f"{tmp_path}{os.sep}", "TMP/")) == asked
