"""What else an exit code may mean beside a failed test, as the real runners show it."""

import shutil
import sys

import pytest
from capture.driving import rows, run
from harness import ROOT

MODULES = ROOT / "tests/node/node_modules"
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
COV = ["-p", "pytest_cov", "--cov=."]
FINISH = "import pytest\ndef pytest_sessionfinish(session): "
TEARDOWN = "import pytest\n@pytest.fixture(scope='{}', autouse=True)\ndef {}():\n    yield\n    1 / 0\n"
OWN, SHARED = TEARDOWN.format("function", "own"), TEARDOWN.format("session", "db")
JEST = ["node", "node_modules/jest/bin/jest.js"]
VITEST = ["node", "node_modules/vitest/vitest.mjs", "--globals"]
PLAYWRIGHT = ["node", "node_modules/@playwright/test/cli.js", "test"]
FAILS = 'test("fetch", () => { throw new Error("no DNS"); }); test("parse", () => {});'
SPEC = 'const { test } = require("@playwright/test");'
LEAKS = 'afterAll(() => { throw new Error("a leak"); });'
OBSOLETE = {
    "__snapshots__/net.test.js.snap": "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\n"
    "exports[`gone 1`] = `1`;\n"
}
# Stands in for a provider that would have to be installed. The thresholds are Vitest's own setting.
PROVIDER = """export default { getProvider: () => ({
  name: "none", initialize(vitest) { this.options = vitest.config.coverage; },
  resolveOptions() { return this.options; }, clean() {}, onAfterSuiteRun() {},
  generateCoverage() {}, reportCoverage() {},
}) };"""
COVERED = ["--coverage.enabled", "--coverage.provider=custom", "--coverage.customProviderModule=./none.mjs"]


def check(repo, command, files, expected, **options):
    repo.policy(files={**files, ".gitignore": "node_modules\ntest-results\ncoverage\n.coverage*\nown.xml"})
    assert run(repo, command, **options).status == 1
    (end,) = rows(repo, "end")
    assert expected in end.get("other_cause", "") if expected else "other_cause" not in end


@pytest.mark.parametrize(
    ("flags", "files", "expected"),
    [
        pytest.param([], {}, None, id="only a test"),
        pytest.param(["-p", "xdist", "-n1"], {}, None, id="only a test, in a worker"),
        pytest.param(["-p", "pytest_rerunfailures", "--reruns=1"], {}, None, id="only a test, twice"),
        pytest.param([*COV, "--cov-fail-under=10"], {}, None, id="a floor that is met"),
        pytest.param([*COV, "--cov-fail-under=100"], {}, "floor of 100%", id="a floor in a flag"),
        pytest.param(COV, {".coveragerc": "[report]\nfail_under=99"}, "floor of 99%", id="a floor in a file"),
        pytest.param(
            [*COV, "--cov-fail-under=9", "--no-cov-on-fail"], {}, "not held", id="a floor not checked"
        ),
        pytest.param(
            [], {"conftest.py": f"{FINISH}assert session.exitstatus == 1"}, None, id="a plugin reads"
        ),
        pytest.param([], {"conftest.py": f"{FINISH}session.exitstatus = 1"}, "set the", id="a plugin sets"),
        pytest.param(
            [], {"conftest.py": f"{FINISH}session.testsfailed += 1"}, "counted", id="a plugin counts"
        ),
        pytest.param([], {"conftest.py": f"{FINISH}pytest.exit('', 1)"}, "set the", id="a plugin exits"),
        pytest.param([], {"conftest.py": f"{FINISH}1 / 0"}, "ZeroDivisionError", id="a plugin throws"),
        pytest.param([], {"conftest.py": OWN}, None, id="the test's own fixture"),
        pytest.param([], {"conftest.py": SHARED}, "`db`", id="a shared fixture"),
        pytest.param(["-p", "xdist", "-n1"], {"conftest.py": OWN + SHARED}, "`db`", id="both, in a worker"),
    ],
)
def test_pytest(repo, monkeypatch, flags, files, expected):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    tests = "def test_fetch(): assert 0\ndef unused():\n    return 1\n"
    check(repo, [*PYTEST, *flags], {"test_net.py": tests, **files}, expected)


@pytest.mark.skipif(
    not (shutil.which("node") and MODULES.is_dir()), reason="needs Node, and `npm ci --prefix tests/node`"
)
@pytest.mark.parametrize(
    ("command", "before", "files", "expected"),
    [
        pytest.param(JEST, "", {}, None, id="jest: only a test"),
        pytest.param([*JEST, "--coverage"], "", {}, "threshold", id="jest: coverage"),
        pytest.param(JEST, LEAKS, {}, "outside its tests", id="jest: a hook"),
        pytest.param([*JEST, "--ci"], "", OBSOLETE, "obsolete", id="jest: an obsolete snapshot"),
        pytest.param(VITEST, "", {}, None, id="vitest: only a test"),
        pytest.param(VITEST, 'Promise.reject(new Error("stray"));', {}, "stray", id="vitest: unhandled"),
        pytest.param(VITEST, LEAKS, {}, "a leak", id="vitest: a hook"),
        pytest.param([*VITEST, "--update=none"], "", OBSOLETE, "Obsolete", id="vitest: an obsolete snapshot"),
        pytest.param([*VITEST, "--bail=1"], "", {}, "stopped", id="vitest: bail"),
        pytest.param([*VITEST, *COVERED], "", {"none.mjs": PROVIDER}, None, id="vitest: coverage alone"),
        pytest.param(
            [*VITEST, *COVERED, "--coverage.thresholds.lines=90"],
            "",
            {"none.mjs": PROVIDER},
            "threshold",
            id="vitest: a threshold",
        ),
        pytest.param(
            [*VITEST, "--reporter=junit", "--outputFile=own.xml"],
            "",
            {},
            "does not show",
            id="vitest: unseen",
        ),
        pytest.param(
            PLAYWRIGHT, f'{SPEC} test.skip("later", () => {{}});', {}, None, id="playwright: only a test"
        ),
        pytest.param(
            PLAYWRIGHT,
            f'{SPEC} test.describe.configure({{ mode: "serial" }});',
            {},
            "`parse` did not run",
            id="playwright: a serial group",
        ),
        pytest.param(
            PLAYWRIGHT,
            SPEC,
            {
                "playwright.config.js": "module.exports = { globalTeardown: './down.js' }",
                "down.js": "module.exports = () => { throw new Error('a leak') }",
            },
            "a leak",
            id="playwright: a teardown",
        ),
        pytest.param(
            [*PLAYWRIGHT, "--reporter=./own.js"],
            SPEC,
            {"own.js": "module.exports = class { onEnd() { return { status: 'failed' } } }"},
            "own.js",
            id="playwright: a reporter",
        ),
    ],
)
def test_node(repo, command, before, files, expected):
    (repo.path / "node_modules").symlink_to(MODULES, target_is_directory=True)
    check(repo, command, {"package.json": {}, "net.test.js": before + FAILS, **files}, expected)


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
@pytest.mark.parametrize(
    ("fails", "after", "expected"),
    [
        pytest.param("t.Fatal", "", None, id="only a test"),
        pytest.param("panic", "", "did not run all", id="a panic takes the later tests with it"),
        pytest.param("t.Fatal", 'println("a leak")', "a leak", id="TestMain objects"),
    ],
)
def test_go(repo, fails, after, expected):
    tests = f"""package net
import "testing"
func TestMain(m *testing.M) {{ m.Run(); {after} }}
func TestFetch(t *testing.T) {{ {fails}("no DNS") }}
func TestParse(t *testing.T) {{}}
"""
    check(
        repo, ["go", "test", "-vet=off", "./..."], {"go.mod": "module pay\n", "net_test.go": tests}, expected
    )
