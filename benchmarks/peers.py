"""Other tools that can gate on reports, each set up as strictly as its own features allow."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

# Each is named as its program is.
OF_REPORTS = ("junitparser", "conftest", "allure")
OF_TESTS = ("allure",)
OF_COVERAGE = ("coverage", "diff-cover")
OF_SCANS = ("sarif", "conftest")
OF_BUILDS = ("sha256sum", "in-toto-verify")

_REGO = """\
package main

# Conftest gives one element as an object, and several as a list.
many(value) := value if is_array(value)
many(value) := [value] if not is_array(value)

suites contains suite if some suite in many(input.testsuite)
suites contains suite if some suite in many(input.testsuites.testsuite)

cases := [case | some suite in suites; some case in many(suite.testcase)]

failed(element) if { some key in ["failure", "error"]; key in object.keys(element) }

deny contains "a test failed" if { some case in cases; failed(case) }
deny contains "a suite failed" if { some suite in suites; failed(suite) }
deny contains "the totals claim failures" if {
    some suite in suites
    some total in ["-failures", "-errors"]
    to_number(suite[total]) > 0
}
deny contains "no test ran" if count([1 | some case in cases; not "skipped" in object.keys(case)]) == 0
"""
_SARIF_REGO = """\
package main

deny contains "no scan" if count(object.get(input, "runs", [])) == 0
deny contains "the scan failed" if input.runs[_].invocations[_].executionSuccessful == false
deny contains "a finding" if input.runs[_].results[_].level == "error"
"""
# Each is told what qagate's policy is: the files, the floor, the base and how many tests that had.
_IN_A_PIPELINE = {
    "allure": "allure quality-gate reports --max-failures 0 --min-tests-count 2 --success-rate 1",
    "coverage": "coverage report --include=shop/* --fail-under=80",
    "diff-cover": "diff-cover coverage.xml --compare-branch=main --include=shop/* --fail-under=80",
    "sarif": "sarif --check error summary scans/lint.sarif",
    "conftest": "conftest test --parser json --policy scan.rego scans/lint.sarif",
    "sha256sum": "sha256sum --check SHA256SUMS",
    "in-toto-verify": "in-toto-verify --layout root.layout --verification-keys public.pem",
}


def installed(names: tuple[str, ...] = OF_REPORTS) -> list[str]:
    path = str(Path(sys.executable).parent)
    return [name for name in names if shutil.which(name, path=path) or shutil.which(name)]


def command(peer: str, folder: Path) -> list[str]:
    """Judges the reports in `folder`/reports."""
    reports = sorted(f"reports/{path.name}" for path in (folder / "reports").iterdir())
    if peer == "junitparser":
        return ["junitparser", "verify", *reports]
    if peer == "conftest":
        (folder / "gate.rego").write_text(_REGO, encoding="utf-8")
        return ["conftest", "test", "--policy", "gate.rego", *reports]
    rules = ["--max-failures", "0", "--min-tests-count", "1", "--success-rate", "1"]
    return ["allure", "quality-gate", "reports", *rules]


def pipeline_command(peer: str, folder: Path) -> list[str]:
    """Judges what a pipeline left in `folder`."""
    if peer == "conftest":
        (folder / "scan.rego").write_text(_SARIF_REGO, encoding="utf-8")
    if peer == "in-toto-verify":
        _write_layout(folder)
    return _IN_A_PIPELINE[peer].split()


def wheel_steps(folder: Path, build: str, smoke: str) -> tuple[str, str]:
    """The two shell commands, with what the peers need to record around them."""
    if "in-toto-verify" in installed(OF_BUILDS):
        for step in ("genpkey -algorithm ed25519 -out key.pem", "pkey -in key.pem -pubout -out public.pem"):
            subprocess.run(["openssl", *step.split()], cwd=folder, check=True)
        build = f"in-toto-run --signing-key key.pem --step-name build --products dist -- {build}"
        smoke = f"in-toto-run --signing-key key.pem --step-name smoke --materials dist -- {smoke}"
    if "sha256sum" in installed(OF_BUILDS):
        smoke += "; sha256sum dist/* > SHA256SUMS"
    return build, smoke


def _write_layout(folder: Path) -> None:
    """What was built must be what was tested, and what is in `dist` now."""
    key_id = json.loads(next(folder.glob("build.*.link")).read_bytes())["signatures"][0]["keyid"]
    encoded = subprocess.check_output(
        ["openssl", "pkey", "-in", folder / "key.pem", "-pubout", "-outform", "DER"]
    )
    key = {
        "keyid": key_id,
        "keytype": "ed25519",
        "scheme": "ed25519",
        "keyval": {"public": encoded[-32:].hex()},
    }
    as_built = [["MATCH", "dist/*", "WITH", "PRODUCTS", "FROM", "build"], ["DISALLOW", "dist/*"]]
    layout = {
        "_type": "layout",
        "expires": "2099-01-01T00:00:00Z",
        "keys": {key_id: key},
        "steps": [
            {"name": "build", "pubkeys": [key_id]},
            {"name": "smoke", "pubkeys": [key_id], "expected_materials": as_built},
        ],
        "inspect": [{"name": "ship", "run": ["true"], "expected_materials": as_built}],
    }
    (folder / "root.layout").write_text(json.dumps({"signatures": [], "signed": layout}), encoding="utf-8")
    subprocess.run(["in-toto-sign", "--file", "root.layout", "--key", "key.pem"], cwd=folder, check=True)
