"""Real Jest, Vitest, Playwright and Go, with no --report."""

import re
import shutil
import signal
import subprocess

import pytest
from capture.driving import posix_only, rows, run, started, statuses
from harness import ROOT, codes

from qagate.text.runner_calls import find_runner

MODULES = ROOT / "tests/node/node_modules"
COMMANDS = {
    "jest": ["npx", "--no-install", "jest"],
    "vitest": ["node", "node_modules/vitest/vitest.mjs"],
    "playwright": ["node", "node_modules/@playwright/test/cli.js", "test"],
}
FILES = {
    "jest": ("pay.test.js", 'const fs = require("fs");'),
    "vitest": ("pay.test.mjs", 'import fs from "fs"; import { test } from "vitest";'),
    "playwright": ("pay.spec.js", 'const fs = require("fs"); const { test } = require("@playwright/test");'),
}
WAITS_ONCE = """
if (!fs.existsSync("started")) {
  fs.writeFileSync("started", "");
  await new Promise((go) => setTimeout(go, 99000));
}
"""
GO_TESTS = """package pay
import "testing"
func TestPay01(t *testing.T) {}
func TestOther(t *testing.T) { t.Fatal("no refund") }
"""


@pytest.fixture(params=COMMANDS)
def runner(request, repo):
    """Commits a green linked test and a second with the given body, and gives the command."""
    if not (shutil.which("node") and MODULES.is_dir()):
        pytest.skip("needs Node, and `npm ci --prefix tests/node`")
    (repo.path / "node_modules").symlink_to(MODULES, target_is_directory=True)
    name, head = FILES[request.param]

    def prepare(body):
        source = f'{head}\ntest("PAY-01 refunds", () => {{}});\ntest("other", async () => {{ {body} }});'
        files = {name: source, "package.json": {}, ".gitignore": "node_modules\ntest-results"}
        repo.policy({"PAY-01": {}}, {"provenance": "observed"}, files=files)
        return COMMANDS[request.param]

    return prepare


def test_a_failing_run_is_replaced_by_a_green_one(repo, runner, capfd):
    assert run(repo, runner("throw new Error('no refund')")).status == 1
    assert statuses(repo) == {"PAY-01 refunds": "passed", "other": "failed"}
    assert "no refund" in "".join(capfd.readouterr())
    assert codes(repo.verify()) == {"test-failed"}
    assert run(repo, runner("")).status == 0
    assert repo.verify().findings == ()


def test_a_crash_blocks(repo, runner):
    assert run(repo, runner("process.kill(process.pid, 'SIGKILL')")).status != 0
    assert statuses(repo).get("other") != "passed"
    assert codes(repo.verify()) & {"run-incomplete", "run-failed", "test-failed"}


@pytest.mark.parametrize("slip", [["--mistyped"], ["no-such-file"]], ids=["a flag", "a path"])
def test_a_slip_tested_nothing(repo, runner, slip):
    assert run(repo, [*runner(""), *slip]).status != 0
    assert rows(repo, "end")[0]["tested_nothing"]
    assert not statuses(repo)


@pytest.mark.parametrize("broken", ["config", "test"])
def test_a_file_that_fails_to_load_is_no_slip(repo, runner, broken):
    command = runner("" if broken == "config" else "(")
    if broken == "config":
        repo.put({f"{find_runner(command).runner.name}.config.js": "throw new Error('no database')"})
    assert run(repo, [*command, "pay"]).status != 0
    assert "tested_nothing" not in rows(repo, "end")[0]


def test_every_flag_in_the_runners_help_is_known(repo, runner):
    command = runner("")
    shown = subprocess.run([*command, "--help"], cwd=repo.path, capture_output=True, text=True, check=True)
    flags = re.findall(r"(?m)^(?: {2}(?:-\w, )?| {6})(--[\w.-]+)", shown.stdout)
    known = find_runner(command).runner
    assert len(flags) > 20
    assert [flag for flag in flags if not known.knows(known.spelling(flag))] == []


@pytest.mark.parametrize("runner", ["playwright"], indirect=True)
def test_playwright_keeps_its_configured_reporters_and_reports_under_a_cleared_environment(repo, runner):
    _node, *command = runner("")
    repo.put({"playwright.config.js": "module.exports = {reporter: [['junit', {outputFile: 'own.xml'}]]}"})
    assert run(repo, ["env", "-i", shutil.which("node"), *command]).counts == {"passed": 2}
    assert "PAY-01" in repo.text("own.xml")


@posix_only
@pytest.mark.skipif(signal.getsignal(signal.SIGINT) == signal.SIG_IGN, reason="SIGINT is ignored here")
def test_ctrl_c_blocks_until_the_command_is_run_again(repo, runner):
    command = runner(WAITS_ONCE)
    with started(repo, "-m", "qagate", "run", "--", *command) as process:
        process.send_signal(signal.SIGINT)
    assert process.returncode != 0
    assert "run-incomplete" in codes(repo.verify())
    assert run(repo, command).retries == rows(repo)[0]["id"]
    assert repo.verify().verdict == "PASS"


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_go(repo):
    repo.commit({"go.mod": "module pay\n", "pay_test.go": GO_TESTS})
    done = repo.cli("run", "--", "go", "test", "-vet=off", "./...", expect=1)
    assert statuses(repo) == {"TestPay01": "passed", "TestOther": "failed"}
    assert "no refund" in done.stdout
    assert '"Action"' not in done.stdout


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
@pytest.mark.parametrize(
    ("args", "files", "is_slip"),
    [
        pytest.param(["-no-such-flag"], {}, True, id="an unknown flag"),
        pytest.param(["-count=x"], {}, True, id="a bad value"),
        pytest.param(["./no-such-folder"], {}, True, id="a package that is not there"),
        pytest.param(["./no-such-folder/..."], {}, True, id="a pattern that matches none"),
        pytest.param(["-run", "NoSuchTest"], {}, True, id="a filter that matches none"),
        pytest.param([], {"go.mod": "junk"}, False, id="a broken go.mod"),
        pytest.param([], {"pay.go": 'package pay\nimport _ "nowhere"'}, False, id="a missing import"),
    ],
)
def test_go_slips(repo, args, files, is_slip):
    repo.commit({"go.mod": "module pay\n", "pay_test.go": GO_TESTS, **files})
    run(repo, ["go", "test", "-vet=off", *args])
    assert rows(repo, "end")[0].get("tested_nothing", False) == is_slip
