"""Whoever does what `next` says gets a PASS. Each command is taken from the report, and really run."""

import platform
import re
import shlex
import sys

import pytest
from reports.test_terminal import JARGON

from qagate.render import text
from qagate.views.causes import causes

# A runner whose results are the words in tests.txt. The file out/trouble stands for a broken machine.
RUNNER = """
import json, pathlib, sys
out = pathlib.Path("out")
out.mkdir(exist_ok=True)
trouble = (out / "trouble").read_text() if (out / "trouble").exists() else ""
cases = [word.partition("=") for word in pathlib.Path("tests.txt").read_text().split()]
rows = [f'<testcase classname="t" name="{n}">{f"<{s}/>" if s else ""}</testcase>' for n, _, s in cases]
if trouble != "no report":
    (out / "junit.xml").write_text(f"<testsuite>{''.join(rows)}</testsuite>")
(out / "lcov.info").write_text("SF:app.py\\nDA:1,1\\nend_of_record\\n")
scan = {"tool": {"driver": {"name": "lint"}}, "results": []}
(out / "lint.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [scan]}))
(out / "app.whl").write_text(pathlib.Path("app.py").read_text())
sys.exit(4 if trouble else any(s == "failure" for _, _, s in cases))
"""
UNIT = {"command": shlex.join([sys.executable, "-S", "runner.py"]), "report": "out/junit.xml"}
RUN = "run unit"
SCANNING = {"report": ["out/junit.xml", "out/lint.sarif"]}
SHIPPING = {"gate": {"ships": ["out/*.whl"]}, "unit": {"produces": ["out/*.whl"]}}
LINKED = {"A-1": {"tests": ["t::a"]}}


def case(code, *before, mend=None, gate=None, unit=None, scenarios=None, id=None):
    """`before` are commands, and files to commit. `mend` is the edit that the advice asks of a person."""
    return pytest.param(code, before, mend, gate or {}, unit or {}, scenarios, id=id or code)


def trouble(kind):
    return lambda repo: repo.put({"out/trouble": kind})


def torn(repo):
    repo.put({"run.jsonl": repo.text("run.jsonl") + '{"type": "ru\n'})


def repaired(repo):
    (repo.path / "out/trouble").unlink()


CASES = [
    case("evidence-missing"),
    case("evidence-stale", RUN, {"app.py": "2"}),
    case(
        "evidence-stale",
        f"{RUN} --env db=a",
        f"{RUN} --env db=b",
        {"app.py": "2"},
        unit={"matrix": {"db": ["a", "b"]}},
        id="stale in each cell",
    ),
    case("suite-missing", f"{RUN} --env db=a", unit={"matrix": {"db": ["a", "b"]}}),
    case("suite-command", f"{RUN} -- {UNIT['command']} quick", gate={"block": ["suite-command"]}),
    case("test-failed", {"tests.txt": "a b=failure"}, RUN, mend={"tests.txt": "a b"}),
    case("run-failed", trouble("exit"), RUN, repaired),
    case("run-incomplete", trouble("no report"), RUN, repaired),
    case("run-incomplete", f"{RUN} --shard 1/2", id="a lost shard"),
    case(
        "provenance-missing",
        lambda repo: repo.sh(*shlex.split(UNIT["command"])),
        "import out/junit.xml --suite unit --commit HEAD",
        RUN,
        gate={"provenance": "observed"},
        id="an import beside the suite's own run",
    ),
    case(
        "provenance-missing",
        lambda repo: repo.sh(*shlex.split(UNIT["command"])),
        f"import out/junit.xml --suite unit --commit HEAD --env os={platform.system().lower()}",
        gate={"provenance": "observed"},
    ),
    case("evidence-invalid", RUN, torn),
    case(
        "tests-removed",
        RUN,
        lambda repo: repo.git("tag", "v1"),
        {"tests.txt": "a"},
        RUN,
        gate={"block": ["tests-removed"]},
    ),
    case("no-results", {"tests.txt": "a=skipped"}, RUN, mend={"tests.txt": "a"}),
    case("scan-missing", RUN, {"app.py": "2"}, gate={"scans": [{"name": "lint"}]}, unit=SCANNING),
    case("build-missing", RUN, lambda repo: (repo.path / "out/app.whl").unlink(), **SHIPPING),
    case("obligation-failed", {"tests.txt": "a=failure b"}, RUN, mend={"tests.txt": "a b"}, scenarios=LINKED),
    case(
        "obligation-missing", RUN, mend={"tests.txt": "a b A-1"}, scenarios={"A-1": {}}, id="no linked test"
    ),
    case("coverage-missing", gate={"coverage": [{"name": "app"}]}, unit={"coverage": "out/lcov.info"}),
    case(
        "build-unknown",
        RUN,
        lambda repo: repo.put({"out/app.whl": "rebuilt"}),
        **SHIPPING,
    ),
    case("obligation-stale", RUN, {"app.py": "2"}, scenarios=LINKED),
    case("obligation-missing", RUN, scenarios={"A-1": {"manual": True}}),
    case(
        "obligation-skipped",
        {"tests.txt": "a=skipped b"},
        RUN,
        mend={"tests.txt": "a b"},
        scenarios=LINKED,
    ),
]


def commands_in(fix):
    quoted = re.findall(r"`((?:qagate (?:run|void|prune)|git commit) [^`]+)`", fix)
    return map(shlex.split, quoted or re.findall(r"qagate (?:run|record) [^;]+", fix))


@pytest.mark.parametrize(("code", "before", "mend", "gate", "unit", "scenarios"), CASES)
def test_the_advice_leads_to_a_pass(repo, code, before, mend, gate, unit, scenarios):
    files = {"runner.py": RUNNER, "tests.txt": "a b", "app.py": "1", ".gitignore": "out\nrun.jsonl\n"}
    repo.policy(scenarios, {"suites": ["unit"]} | gate, files=files, suites={"unit": UNIT | unit})
    for step in before:
        if isinstance(step, str):
            repo.cli(*shlex.split(step))
        elif isinstance(step, dict):
            repo.commit(step)
        else:
            step(repo)
    decision = repo.verify()
    (cause,) = causes(decision, "block")
    assert code in {finding.code for finding in cause.findings}
    assert scenarios or not JARGON.search(text.render(decision))
    if mend:
        repo.commit(mend)
    for fix in cause.fixes:
        for program, *words in commands_in(fix):
            if program == "git":
                repo.git(*words)
            else:
                repo.cli(*words, expect=0)
    after = repo.verify()
    assert after.passed, text.render(decision) + text.render(after)
