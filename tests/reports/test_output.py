"""The formats through the real command, and under GitHub Actions."""

import re
import sys

import pytest
from harness import codes, junit_xml
from reports.decisions import judged

from qagate.render import formats, github

FAILING = {"report.xml": junit_xml(test_a="", test_b='<failure message="50%, then: no"/>')}
ACTIONS = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}


def test_a_report_is_never_read_back_as_evidence(folder):
    decision = judged(folder, {"A-1": {}}, [{"scenario": "A-1"}])
    names = {"junit": "a.xml", "sarif": "a.sarif", "markdown": "a.md", "html": "a.html"}
    folder.put({f"out/{name}": formats.render(decision, kind) for kind, name in names.items()})
    again = folder.put({"out/run.jsonl": folder.text("run.jsonl")}).verify("out", no_git=True)
    assert (again.verdict, again.counts, len(again.passed_over)) == ("PASS", decision.counts, 4)
    for name in names.values():
        named = folder.verify("run.jsonl", f"out/{name}", no_git=True)
        assert codes(named) == {"evidence-unreadable"}
        assert "qagate wrote this file" in named.findings[0].message


def test_github_gets_annotations_and_a_summary(repo):
    repo.put({"app/report.xml": FAILING["report.xml"], "app/summary.md": "Earlier"})
    outs = [word for name in formats.FORMATS for word in ("--out", f"{name}=out/a.{name}")]
    done = repo.cli("-C", "app", "verify", "report.xml", *outs, env=ACTIONS, expect=1)
    (error,) = re.findall("^::error .*", done.stdout, re.MULTILINE)
    assert error.startswith("::error file=app/report.xml,line=3,title=test-failed%3A suite%3A%3Atest_b::")
    assert "50%25, then: no%0ANext: " in error
    assert repo.text("app/summary.md") == "Earlier\n\n" + repo.text("app/out/a.markdown")
    for name in formats.FORMATS:
        assert ("FAILED" if name == "attestation" else "BLOCK") in repo.text(f"app/out/a.{name}")


def test_json_stays_json_under_github(folder):
    done = folder.put(FAILING).cli("verify", "report.xml", "--format", "json", env=ACTIONS, expect=1)
    assert done.stdout.endswith("}\n")
    assert not (folder.path / "summary.md").exists()


@pytest.mark.parametrize(
    ("room", "ending", "warning"),
    [pytest.param(60, "BLOCK\n", "", id="nearly full"), pytest.param(5, "x", "is full", id="full")],
)
def test_the_summary_stays_within_a_mebibyte(folder, room, ending, warning):
    folder.put(FAILING | {"summary.md": "x" * ((1 << 20) - room)})
    done = folder.cli("verify", "report.xml", env=ACTIONS, expect=1)
    assert (folder.path / "summary.md").stat().st_size <= 1 << 20
    assert folder.text("summary.md").endswith(ending)
    assert warning in done.stderr


def test_a_summary_that_cannot_be_written_leaves_the_verdict_alone(folder):
    folder.put({"report.xml": junit_xml(test_a=""), "summary.md/file": ""})
    assert "could not be written" in folder.cli("verify", "report.xml", env=ACTIONS, expect=0).stderr


def test_annotations_stop_at_what_github_shows(flood):
    errors = re.findall("^::error .*", github.annotations(flood), re.MULTILINE)
    assert len(errors) == 10
    assert "and 2,246 more blockers" in errors[-1]


def test_evidence_forges_no_command(hostile):
    text = github.annotations(hostile)
    assert [line.split()[0] for line in text.splitlines()] == ["::error", "::error", "::warning"]
    assert "##[" not in text
    assert "100%250A" in text


def test_plain_verify_loads_no_other_format(folder):
    done = folder.put(FAILING).sh(sys.executable, "-v", "-m", "qagate", "verify", "report.xml")
    loaded = set(re.findall(r"^import '(?:qagate\.render\.)?(\w+)'", done.stderr, re.MULTILINE))
    assert "text" in loaded
    assert not loaded & {"markdown", "junit", "sarif", "github", "effects", "jinja2"}
