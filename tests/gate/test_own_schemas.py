"""The project's own schemas see a record as it is judged."""

import pytest
from gate.rows import NEW, configure, found, job, judge, ok
from harness import junit_xml

from qagate.views.causes import causes

SCHEMA = {"required": ["level"], "properties": {"env": {"properties": {"os": {"enum": ["linux"]}}}}}
INVALID = ["block evidence-invalid"]


@pytest.fixture
def held(folder):
    return configure(folder.put({"s.json": SCHEMA}), schemas={"result": "s.json"})


@pytest.mark.parametrize(
    ("rows", "options", "findings"),
    [
        pytest.param([ok("a")], {}, INVALID, id="it has no level"),
        pytest.param([ok("a")], {"level": "L2"}, [], id="from a flag"),
        pytest.param(job("r", ok("a"), level="L2"), {}, [], id="from its run"),
        pytest.param(job("r", ok("a", level=None), level="L2"), {}, [], id="null is absent"),
        pytest.param(
            job("r", ok("a", env={"py": "3"}), env={"os": "plan9"}, end={"records": 0}),
            {"level": "L2", "env": {"os": "linux"}},
            INVALID,
            id="its run's env comes before a flag's",
        ),
        pytest.param(job("r", ok("a", level="L2"), env={"os": "plan9"}), {}, [], id="met as it is written"),
    ],
)
def test_a_ledger_s_rows(held, rows, options, findings):
    assert found(judge(held, [ok("sound", level="L2"), *rows], **options)) == findings


@pytest.mark.parametrize(
    ("options", "findings"),
    [
        pytest.param({"level": "L2"}, [], id="met"),
        pytest.param({}, ["warn schema-unmet"], id="unmet"),
        pytest.param({"level": "L2", "env": {"os": "plan9"}}, ["warn schema-unmet"], id="by a flag"),
    ],
)
def test_a_report_s_results(held, options, findings):
    held.put({"r.xml": junit_xml(a="", b="")})
    assert found(held.verify("r.xml", no_git=True, commit=NEW, produced_at=NEW, **options)) == findings


def test_import_names_the_schema_that_rejects_its_lines_and_no_older_ones(repo):
    repo.policy(files={"s.json": SCHEMA, "r.xml": junit_xml(a="", b="")}, schemas={"result": "s.json"})
    said = repo.cli("import", "r.xml", "--commit", "HEAD", expect=0).stderr
    assert "2 new lines" in said
    assert "s.json" in said
    assert not repo.cli("import", "r.xml", "--commit", "HEAD", "--level", "L2", expect=0).stderr


def test_a_run_whose_rows_are_refused_is_one_cause_with_advice_that_works(repo):
    repo.policy(files={"s.json": SCHEMA, "r.xml": junit_xml(a="", b="")}, schemas={"result": "s.json"})
    repo.cli("import", "r.xml", "--commit", "HEAD", expect=0)
    (cause,) = causes(repo.verify("run.jsonl"), "block")
    assert {one.code for one in cause.findings} == {"evidence-invalid", "run-incomplete", "no-results"}
    assert {one.fix for one in cause.findings if one.code != "no-results"} == {cause.lead.fix}
    assert "`qagate prune --damaged`" in cause.lead.fix
    repo.cli("prune", "--ledger", "run.jsonl", "--damaged", expect=0)
    repo.cli("import", "r.xml", "--commit", "HEAD", "--level", "L2", expect=0)
    repo.cli("verify", "run.jsonl", expect=0)


def test_a_run_that_lost_a_line_of_its_own_is_another_cause(held):
    rows = [ok("a"), *job("r", ok("b"), level="L2", end={"records": 2})]
    assert [one.lead.code for one in causes(judge(held, rows), "block")] == [
        "evidence-invalid",
        "run-incomplete",
    ]
