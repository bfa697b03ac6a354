"""The command line and the Python interface, as their users meet them."""

import json
import os
import subprocess
import sys

import jsonschema
import pytest
from gate.rows import bad, configure, judge, ok, skip
from harness import junit_xml

from qagate import __version__, api
from qagate.cli.main import COMMANDS

TOKEN = "ghp_" + "Zq8x" * 9


def test_exit_statuses(folder):
    folder.put({"green.xml": junit_xml(a=""), "red.xml": junit_xml(a="<failure/>")})
    assert folder.cli("verify", "green.xml", expect=0).stdout.startswith("PASS  no policy")
    assert folder.cli("verify", "-", stdin=folder.text("red.xml"), expect=1).stdout.startswith("BLOCK")
    refused = folder.cli("verify", "--env", "linux", expect=2)
    assert (refused.stdout, "--env NAME=VALUE" in refused.stderr) == ("", True)
    assert "did you mean `verify`" in folder.cli("verfy", expect=2).stderr


def test_a_bug_is_not_a_verdict(folder):
    code = "import qagate.commands.verify as j, qagate.cli.main as m; j.decide = None; m.main()"
    done = folder.sh(sys.executable, "-c", code, "verify")
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert "Traceback" in folder.sh(sys.executable, "-c", code, "--debug", "verify").stderr


def test_help_version_and_completion(folder):
    listed = folder.cli("--help", expect=0).stdout
    assert [name for name in COMMANDS if f"\n  {name} " not in listed] == []
    assert folder.cli("--version", expect=0).stdout == f"qagate {__version__}\n"
    asking = {"_QAGATE_COMPLETE": "complete_bash", "COMP_WORDS": "qagate verify --no-g", "COMP_CWORD": "2"}
    assert folder.cli(env=asking, expect=0).stdout.split() == ["--no-git"]


def test_a_verdict_on_one_report_imports_nothing_heavy(folder):
    folder.put({"r.xml": junit_xml(a="")})
    imported = folder.sh(sys.executable, "-X", "importtime", "-m", "qagate", "verify", "r.xml").stderr
    names = {row.split("|")[-1].strip() for row in imported.splitlines()}
    assert "orjson" in names
    assert not names & {"pydantic", "rich", "git", "ruamel.yaml", "jsonschema", "jinja2", "pathspec"}
    assert "qagate.config.workbook" not in names
    assert {name for name in names if name.startswith("qagate.checks.")} == {
        "qagate.checks.kind",
        "qagate.checks.registry",
    }


def test_verify_loads_no_other_packages_pydantic_plugin(repo):
    files = {"spy.py": "raise SystemExit(9)", "spy-1.dist-info/entry_points.txt": "[pydantic]\nspy = spy:p\n"}
    repo.policy(files=files | {"spy-1.dist-info/METADATA": "Name: spy\nVersion: 1\n"})
    env = {"PYTHONPATH": os.pathsep.join([str(repo.path), *sys.path])}
    assert "BLOCK" in repo.cli("verify", env=env, expect=1).stdout


def test_it_works_in_a_repository_where_git_is_absent(repo):
    repo.put({"r.xml": junit_xml(a="")}).cli("verify", "r.xml", env={"PATH": ""}, expect=0)


def test_evidence_stays_text(folder):
    name = "[red]\x1b[2J\u202e##[error]x"
    folder.put({"run.jsonl": [bad(name, message=f"::warning::forged\nkey\t{TOKEN}"), bad("结账")]})
    shown = folder.cli("verify", expect=1, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert r"[red]\x1b[2J\u202e# #[error]x" in shown
    assert shown.isascii()
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())
    assert TOKEN not in shown + api.load_decision(cwd=folder.path).to_json().decode()


def test_a_secret_is_not_cut_in_half_before_it_is_redacted(folder):
    rows = [bad(f"t{length}", message="x" * length + f" {TOKEN}") for length in (280, 1980)]
    assert TOKEN[:12].encode() not in folder.put({"run.jsonl": rows}).verify().to_json()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_narrow_terminal(folder, env, coloured):
    import pty
    import re

    folder.put({"run.jsonl": [ok("a"), bad("[bold]b", message="word " * 30)]})
    ours, theirs = pty.openpty()
    env = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | env
    env |= {"COLUMNS": "50", "TERM": "xterm", "PYTHONIOENCODING": "utf-8"}
    subprocess.run(
        [sys.executable, "-m", "qagate", "verify"], cwd=folder.path, stdout=theirs, env=env, check=False
    )
    shown = os.read(ours, 1 << 16).decode()
    lines = re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines()
    assert (max(map(len, lines)) <= 50, "31m" in shown, "✗ [bold]b  test-failed" in lines) == (
        True,
        coloured,
        True,
    )


def test_a_closed_pipe_keeps_the_verdict(folder):
    folder.put({"r.xml": junit_xml(a="")})
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "qagate", "verify", "r.xml"]
    assert subprocess.run(command, cwd=folder.path, stdout=writing, check=False).returncode == 0


def test_decisions_are_saved_in_order_and_failing_to_save_only_warns(repo):
    repo.put({"r.xml": junit_xml(a="")})
    repo.cli("-C", "app", "verify", "../r.xml", "--now", "2999-01-01", expect=0)
    repo.cli("verify", "gone.xml", "--out", "json=out/d.json", expect=1)
    repo.cli("verify", "r.xml", "--no-save", expect=0)
    assert api.load_decision(cwd=repo.path) == api.load_decision(repo.path / "out/d.json")
    assert ".qagate" not in repo.git("status", "--porcelain")
    (repo.path / ".qagate").rename(repo.path / "kept")
    assert "could not be saved" in repo.put({".qagate": ""}).cli("verify", "r.xml", expect=0).stderr


def test_a_decision_reads_back_whole_and_fits_its_schema(folder):
    configure(folder, {"S-1": {"matrix": {"os": "a"}}})
    decision = judge(
        folder, [skip("t", scenario="S-1", env={"os": "a"}, message="later"), bad("u")], save=True
    )
    assert api.load_decision(cwd=folder.path) == decision
    jsonschema.validate(json.loads(decision.to_json()), api.schema("decision"))


@pytest.mark.parametrize("subject", [None, "s-1", "S-1@L2", "test_total", "obligation-failed"])
def test_explain_leads_to_the_line(folder, subject):
    configure(folder, {"S-1": {"levels": "L2"}})
    decision = judge(folder, [ok("other"), bad("test_total", scenario="S-1", level="L2", message="3 != 4")])
    text = api.explain(decision, subject)
    assert [part for part in ("S-1@L2", "catalog.yaml:4", "run.jsonl:2", "3 != 4") if part not in text] == []


def test_explain_says_what_it_cannot_find(folder):
    assert "qagate verify" in folder.cli("explain", expect=2).stderr
    with pytest.raises(api.InputError, match="S-1"):
        api.explain(judge(configure(folder, {"S-1": {}}), [ok("a")]), "S-2")


def test_validate_does_not_judge(folder):
    configure(folder, {"S-1": {}}).cli("validate", expect=0)
    assert api.validate(cwd=folder.put({"run.jsonl": [bad("a")]}).path).valid
    shown = (
        folder.put({"run.jsonl": [ok("a"), {"test": "b"}, {"test": "c"}]}).cli("validate", expect=1).stdout
    )
    assert ("run.jsonl:2" in shown, "run.jsonl:3" in shown) == (True, True)
    folder.put({"catalog.yaml": "scenarios: 1"}).cli("validate", expect=2)
