"""Whoever does what `next` says gets a PASS. Each command is taken from the report, and really run."""

import json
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
loaded = ["app.py", *map(str, pathlib.Path().glob("lib_*.py"))]
(out / "lcov.info").write_text("".join(f"SF:{name}\\nDA:1,1\\nend_of_record\\n" for name in loaded))
alerts = [{"ruleId": "R1", "level": "error", "message": {"text": "bad"}}] if trouble == "alert" else []
scan = {"tool": {"driver": {"name": "lint"}}, "results": alerts}
(out / "lint.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [scan]}))
(out / "app.whl").write_text(pathlib.Path("app.py").read_text())
sys.exit(4 if trouble in ("exit", "no report") else any(s == "failure" for _, _, s in cases))
"""
UNIT = {"command": shlex.join([sys.executable, "-S", "runner.py"]), "report": "out/junit.xml"}
RUN = "run unit"
SCANNING = {"report": ["out/junit.xml", "out/lint.sarif"]}
SHIPPING = {"gate": {"ships": ["out/*.whl"]}, "unit": {"produces": ["out/*.whl"]}}
COVERING = {"coverage": "out/lcov.info"}
LINKED = {"A-1": {"tests": ["t::a"]}}
# What a person puts where the advice leaves a gap.
FILLED = {"SCENARIO": "A-1", "KIND": "incident", "VALUE": "1", "NAME": "qa-lead", "FILE": "app.py"}


def policy_of(gate=None, unit=None, scenarios=None, suites=None):
    return {
        "scenarios": scenarios,
        "gate": {"suites": ["unit"]} | (gate or {}),
        "suites": {"unit": UNIT | (unit or {})} | (suites or {}),
    }


def case(code, *before, mend=None, flags=None, id=None, **policy):
    """`before` are commands, and files to commit. `mend` is the edit that the advice asks of a person."""
    return pytest.param(code, before, mend, policy_of(**policy), flags or {}, id=id or code)


def warning(code, *before, gate=None, **keys):
    """Raised to a blocker, so that only advice that clears it gives a PASS."""
    return case(code, *before, gate={"block": [code]} | (gate or {}), **keys)


def tagged(repo):
    repo.git("tag", "v1")


def policy_with(**keys):
    """Commits these keys of the suite `unit`."""

    def edit(repo):
        policy = json.loads(repo.text("qagate.yaml"))
        policy["suites"]["unit"] |= keys
        repo.commit({"qagate.yaml": policy})

    return edit


def ended_with(**fields):
    """Adds to the last run's end what only Go or pytest would have told it."""

    def edit(repo):
        *rows, end = map(json.loads, repo.text("run.jsonl").splitlines())
        repo.put({"run.jsonl": [*rows, end | fields]})

    return edit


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
    case(
        "evidence-missing", unit={"command": UNIT["command"] + " {env.db} {shard.index}"}, id="placeholders"
    ),
    case("suite-missing", f"{RUN} --env db=a", unit={"matrix": {"db": ["a", "b"]}}),
    warning("suite-command", f"{RUN} -- {UNIT['command']} quick"),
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
    warning("tests-removed", RUN, tagged, {"tests.txt": "a"}, RUN),
    warning("tests-skipped", RUN, tagged, {"tests.txt": "a b=skipped"}, RUN),
    case("no-results", {"tests.txt": "a=skipped"}, RUN, mend={"tests.txt": "a"}),
    case("scan-missing", RUN, {"app.py": "2"}, gate={"scans": [{"name": "lint"}]}, unit=SCANNING),
    case("build-missing", RUN, lambda repo: (repo.path / "out/app.whl").unlink(), **SHIPPING),
    case("obligation-failed", {"tests.txt": "a=failure b"}, RUN, mend={"tests.txt": "a b"}, scenarios=LINKED),
    case(
        "obligation-missing", RUN, mend={"tests.txt": "a b A-1"}, scenarios={"A-1": {}}, id="no linked test"
    ),
    case("coverage-missing", gate={"coverage": [{"name": "app"}]}, unit=COVERING),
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
    case(
        "obligation-unverified",
        RUN,
        "record A-1 --status passed",
        scenarios={"A-1": {"manual": True, "expect": {"seconds": "<= 5"}}},
        gate={"signoff": {"reviewer": True, "artifact": True}},
    ),
    case(
        "dimension-missing",
        RUN,
        scenarios=LINKED,
        gate={"each": {"network": ["cut"]}},
        suites={"offline": UNIT | {"env": {"network": "cut"}}},
    ),
    case(
        "build-untested",
        RUN,
        gate=SHIPPING["gate"] | {"suites": ["unit", "smoke"]},
        unit=SHIPPING["unit"],
        suites={"smoke": {"command": [sys.executable, "-S", "-c", "pass"], "uses": ["out/*.whl"]}},
    ),
    case(
        "scan-finding",
        trouble("alert"),
        RUN,
        repaired,
        RUN,
        gate={"scans": [{"name": "lint"}]},
        unit=SCANNING,
    ),
    case(
        "suite-command",
        tagged,
        policy_with(command=f"{UNIT['command']} quick"),
        RUN,
        flags={"policy_from": "v1"},
        id="a command that the branch edited",
    ),
    case("suite-missing", RUN, "void last --reason broken", id="a voided run"),
    case("suite-missing", RUN, mend={"tests.txt": "a b c"}, unit={"min_tests": 3}, id="too few tests"),
    case("evidence-stale", f"{RUN} --shard 1/2", f"{RUN} --shard 2/2", {"app.py": "2"}, id="stale shards"),
    warning("source-untracked", lambda repo: repo.put({"notes.py": ""}), RUN, mend={".gitignore": "*"}),
    case(
        "source-untracked",
        lambda repo: repo.put({"lib_a.py": "1"}),
        RUN,
        mend={"lib_a.py": "1"},
        unit=COVERING,
        flags={"commit": "HEAD"},
        id="a file that was loaded and never added",
    ),
    warning("source-installed", RUN, ended_with(installed={"app.py": "site-packages/app.py"})),
    warning("result-cached", RUN, ended_with(cached="Go took shop/pay from its cache")),
    warning(
        "paths-incomplete",
        {"lib_a.py": "1"},
        RUN,
        mend=policy_with(paths=["*.py"]),
        unit=COVERING | {"paths": ["app.py"]},
    ),
    warning("fact-unknown", RUN, flags={"facts": {"build": "1"}}),
]


def commands_in(fix):
    fix = re.sub("|".join(FILLED), lambda gap: FILLED[gap[0]], fix)
    quoted = re.findall(r"`((?:qagate (?:run|void|prune)|git commit) [^`]+)`", fix)
    return map(shlex.split, quoted or re.findall(r"qagate (?:run|record) [^;]+", fix))


def take(repo, *steps):
    for step in steps:
        if isinstance(step, str):
            repo.cli(*shlex.split(step))
        elif isinstance(step, dict):
            repo.commit(step)
        else:
            step(repo)


def blocked_by(code, repo, before, policy, **flags):
    """The one cause of the BLOCK that these steps lead to."""
    files = {"runner.py": RUNNER, "tests.txt": "a b", "app.py": "1", ".gitignore": "out\nrun.jsonl\n"}
    repo.policy(files=files, **policy)
    take(repo, *before)
    decision = repo.verify(**flags)
    (cause,) = causes(decision, "block")
    assert code in {finding.code for finding in cause.findings}
    assert policy["scenarios"] or not JARGON.search(text.render(decision))
    return cause


def follow(repo, cause):
    for fix in cause.fixes:
        for program, *words in commands_in(fix):
            if program == "git":
                repo.git(*words)
            else:
                repo.cli(*words, expect=0)


@pytest.mark.parametrize(("code", "before", "mend", "policy", "flags"), CASES)
def test_the_advice_leads_to_a_pass(repo, code, before, mend, policy, flags):
    cause = blocked_by(code, repo, before, policy, **flags)
    if mend:
        assert not cause.lead.fix.startswith("qagate "), "the advice does not say that an edit is needed"
        take(repo, mend)
    follow(repo, cause)
    after = repo.verify(**flags)
    assert after.passed, f"{cause.fixes}\n{text.render(after)}"


def test_the_base_is_run_where_the_advice_says(repo):
    cause = blocked_by(
        "base-missing", repo, [tagged, {"app.py": "2"}, RUN], policy_of({"block": ["base-missing"]})
    )
    repo.git("checkout", "--quiet", re.search(r"check out (\S+)", cause.lead.fix)[1])
    follow(repo, cause)
    repo.git("checkout", "--quiet", "-")
    assert repo.verify().passed


def test_a_signal_that_is_given_its_scenario_asks_for_a_run(repo):
    before = [RUN, "record --signal INC-1 --kind incident"]
    policy = policy_of({"block": ["change-unmapped"]}, scenarios=LINKED)
    follow(repo, blocked_by("change-unmapped", repo, before, policy))
    (cause,) = causes(repo.verify(), "block")
    assert cause.lead.code == "obligation-stale"
    follow(repo, cause)
    assert repo.verify().passed


def test_the_advice_fills_placeholders_as_the_last_runs_did(repo):
    before = [f"{RUN} --env db=a --shard 1/2", f"{RUN} --env db=a --shard 2/2", {"app.py": "2"}]
    policy = policy_of(unit={"command": UNIT["command"] + " {env.db} {shard.index}"})
    cause = blocked_by("evidence-stale", repo, before, policy)
    assert cause.fixes == ["qagate run unit --env db=a --shard 1/2"]
    follow(repo, cause)
    follow(repo, *causes(repo.verify(), "block"))
    assert repo.verify().passed
