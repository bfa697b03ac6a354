"""Writes this version's fixtures: `PYTHONPATH=tests python tests/stored/make.py`, once for each release.

A released version's folder is never written again. Later versions must open it as it is.
"""

import hashlib
import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from bundles import sealed, write_keys
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from harness import Sandbox, junit_xml

from qagate import __version__

TIME = "2026-12-01T10:00:00Z"
CATALOG = {
    "scenarios": [
        {"id": "PAY-1", "priority": "P0", "levels": "L2", "covers": "pay.py"},
        {"id": "UI-1", "priority": "P0", "manual": True},
        {"id": "FIND-1", "priority": "P1", "covers": "find.py"},
    ],
    "requirements": [{"id": "REQ-1", "criteria": [{"id": "AC-1", "scenarios": "PAY-1"}]}],
    "risks": [{"id": "RISK-1", "level": "critical", "scenarios": "PAY-1"}],
}
WAIVER = {"code": "obligation-missing", "subject": "FIND-1", "reason": "No index", "owner": "qa"}
GATE = {
    "requirements": True,
    "risks": "critical",
    "regression": True,
    "max_age": "7d",
    "evals": [{"name": "agent", "arm": "new", "tasks": "tasks.txt", "min": {"pass@1": 0.5}}],
    "measures": [{"name": "start", "stat": "median", "max": 2}],
    "logs": [{"name": "session", "files": "session.jsonl"}],
}


def ledger(commit):
    shot = {"path": "ui.png", "sha256": hashlib.sha256(b"picture").hexdigest()}
    own = [
        {"test": "test_refund", "scenario": ["PAY-1"], "status": "passed"},
        {"test": "test_other", "status": "flaky"},
        {"type": "trial", "eval": "agent", "arm": "new", "task": "t1", "trial": 1, "status": "passed"},
        *[{"type": "measure", "name": "start", "value": 1.5}] * 10,
    ]
    run = {"type": "run", "version": 1, "id": "r1", "suite": "api", "level": "L2", "env": {"os": "linux"}}
    return [
        {"type": "signal", "id": "INC-1", "kind": "incident", "time": "2026-11-30", "scenario": ["PAY-1"]},
        run | {"commit": commit, "time": TIME, "provenance": "observed"},
        *(row | {"run": "r1"} for row in own),
        {"type": "end", "run": "r1", "exit_code": 0, "records": len(own)},
        {
            "scenario": "UI-1",
            "status": "passed",
            "by": "qa",
            "commit": commit,
            "time": TIME,
            "artifacts": [shot],
        },
    ]


def make(repo, target):
    repo.git("init", "--quiet")
    repo.git("config", "user.name", "tester")
    repo.git("config", "user.email", "tester@example.com")
    files = {"c.yaml": CATALOG, "w.yaml": [WAIVER | {"expires": "2026-12-31"}], "tasks.txt": "t1\n"}
    repo.policy(None, GATE, files=files, catalog="c.yaml", waivers="w.yaml")
    repo.git("tag", "v1")
    commit = repo.commit({"pay.py": "1", "find.py": "1", "new.py": "1"})
    events = [
        {"type": "event", "kind": kind, "turn": "1", "seq": seq, "time": TIME, "commit": commit}
        for seq, kind in enumerate(("turn_start", "turn_end"), 1)
    ]
    report = junit_xml(test_a="<skipped/>")
    repo.put({"run.jsonl": ledger(commit), "ui.png": "picture", "session.jsonl": events, "unit.xml": report})
    decision = repo.verify("run.jsonl", "unit.xml", now=datetime(2026, 12, 2, tzinfo=UTC))
    private, public = write_keys(Ed25519PrivateKey.generate(), repo.path.parent / "key")
    target.mkdir()
    (target / "decision.json").write_bytes(decision.to_json())
    bundle = sealed(repo, decision, "bundle.zip", private)
    for path in (bundle, public, repo.path / "run.jsonl", repo.path / "ui.png"):
        shutil.copy(path, target)


SARIF = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": []}]}
SUITES = {
    "unit": {
        "command": "cp given/unit.xml given/lcov.info out",
        "report": "out/unit.xml",
        "coverage": "out/lcov.info",
    },
    "lint": {"command": "cp given/lint.sarif out", "report": "out/lint.sarif"},
    "build": {"command": "cp pay.py out/pay.zip", "produces": "out/pay.zip"},
}
PROJECT_GATE = {
    "suites": list(SUITES),
    "block": ["tests-removed"],
    "waiver_rules": {"approver": True},
    "drops_tests": "allow",
    "coverage": [{"name": "all", "min": 50, "min_changed": 100}],
    "scans": [{"name": "lint", "only": "new"}],
    "ships": ["out/pay.zip"],
}


def make_project(repo, target):
    """A whole repository with its shared runs, and what its ledger and its last decision held."""
    quarantine = {"code": "quarantine", "subject": "*::test_net", "expires": "2999-01-01", "approver": "lead"}
    files = {
        ".gitignore": "out/\nrun.jsonl\n",
        "pay.py": "a = 1\n",
        "w.yaml": [WAIVER | quarantine],
        "given/unit.xml": junit_xml(test_pay_1="", test_net="<failure/>", test_old=""),
        "given/lcov.info": "SF:pay.py\nDA:1,1\nend_of_record\n",
        "given/lint.sarif": SARIF,
    }
    rules = [{"where": {"id": "PAY-*"}, "facts": ["build"]}]
    repo.git("init", "--quiet", "--initial-branch=main")
    repo.git("config", "user.name", "tester")
    repo.git("config", "user.email", "tester@example.com")
    repo.git(
        "tag",
        "v1",
        repo.policy({"PAY-1": {}}, PROJECT_GATE, files=files, suites=SUITES, waivers="w.yaml", rules=rules),
    )
    (repo.path / "out").mkdir()
    run_suites(repo)
    repo.put({"pay.py": "a = 2\n", "given/unit.xml": junit_xml(test_pay_1="", test_net="<failure/>")})
    repo.git("commit", "--quiet", "--all", "--message", "Tidy\n\nDrops-Tests: *::test_old")
    repo.cli("run", "--", "sh", "-c", "kill $$")
    repo.cli("void", "last", "--reason", "A slip", expect=0)
    run_suites(repo)
    repo.git("clone", "--quiet", "--bare", ".", "../origin.git")
    repo.cli("sync", "../origin.git", env={"CI": "true"}, expect=0)
    repo.cli("prune", expect=0)
    decision = repo.verify()
    assert decision.passed, decision.findings
    repo.git("-C", "../origin.git", "bundle", "create", target / "repository.bundle", "--all")
    shutil.copy(sealed(repo, decision, "project.zip"), target)
    shutil.copy(repo.path / "run.jsonl", target / "project.jsonl")


def run_suites(repo):
    for suite in SUITES:
        repo.cli("run", suite, "--fact", "build=1")


if __name__ == "__main__":
    os.environ["GIT_COMMITTER_DATE"] = TIME
    with tempfile.TemporaryDirectory() as folder:
        target = Path(__file__).resolve().with_name(__version__)
        make(Sandbox(Path(folder, "work")), target)
        make_project(Sandbox(Path(folder, "project")), target)
