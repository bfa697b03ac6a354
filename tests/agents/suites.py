"""Small real suites for agents to run. Each notes in `ran` that it did."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

from harness import junit_xml

from qagate.agents.journal import Journal
from qagate.agents.runner import AutoRunner
from qagate.model.options import Options

# The arguments are the suite's name, and then what it does.
SCRIPT = """
import os, shutil, signal, subprocess, sys, time
name, *acts = sys.argv[1:]
signal.signal(signal.SIGINT, signal.SIG_DFL)
with open("ran", "a") as ran:
    ran.write(name + " ")
print("output of", name)
if "crash-once" in acts and open("ran").read().split().count(name) == 1:
    sys.exit(70)
if "edit" in acts:
    with open("app/cart.py", "a") as source:
        source.write("+")
if os.path.exists(name + ".txt"):
    shutil.copy(name + ".txt", name + ".xml")
if "deaf" in acts:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "hang" in acts:
    # It beats for as long as it lives, which shows whether a suite's own children were stopped.
    beat = "import time\\nfor _ in range(1200): open('beats', 'a').write('.'); time.sleep(0.05)"
    subprocess.run([sys.executable, "-S", "-c", beat], stderr=subprocess.DEVNULL)
while "wait" in acts and not os.path.exists("go"):
    time.sleep(0.05)
sys.exit("fail" in acts)
"""


def suite(name, level=None, *acts, **keys):
    command = [sys.executable, "-S", "suite.py", name, *acts]
    return {"command": command, "report": f"{name}.xml", "level": level} | keys


def step(name, *acts, **keys):
    """A suite with no report, such as a build."""
    return suite(name, None, *acts, report=None, **keys)


def configure(repo, suites, levels=("L1",), reports=None, scenario=None, gate=None, **keys):
    """One scenario, A-1, at these levels. Each suite passes a test of it, unless `reports` says otherwise."""
    reports = dict.fromkeys(suites, junit_xml(test_a_1="")) | (reports or {})
    files = {f"{name}.txt": report for name, report in reports.items() if report}
    scenarios = {"A-1": {"levels": list(levels)} | (scenario or {})}
    repo.policy(scenarios, gate, suites=suites, files=files | {"suite.py": SCRIPT}, **keys)


def runner(repo):
    return AutoRunner(Options(), repo.path, lambda _text: None)


def auto(repo):
    return runner(repo).close(Journal(repo.path, "auto"))[0]


def ran(repo):
    return repo.text("ran").split() if (repo.path / "ran").exists() else []


def why(outcome):
    return {held.suite: held.why for held in outcome.held}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def assert_stopped(repo):
    beats = repo.text("beats")
    time.sleep(0.5)
    assert repo.text("beats") == beats


def assert_logs_pass(repo):
    assert "PASS" in repo.cli("audit", ".qagate/logs", expect=0).stdout


@contextmanager
def started(repo, *args):
    """The real command, with its standard error in a file outside the project."""
    command, pipe = [sys.executable, "-m", "qagate", *args], subprocess.PIPE
    with (
        open(repo.path.parent / f"stderr-{os.urandom(4).hex()}", "w+", encoding="utf-8") as errors,
        subprocess.Popen(
            command, cwd=repo.path, stdin=pipe, stdout=pipe, stderr=errors, text=True
        ) as process,
    ):
        process.errors = lambda: repo.text(errors.name)
        try:
            yield process
        finally:
            process.terminate()
            process.wait(60)
        assert "Traceback" not in process.errors(), process.errors()
