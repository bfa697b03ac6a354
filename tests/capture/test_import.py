import hashlib
import json
from dataclasses import fields

import pytest
from capture.driving import import_, rows
from harness import ago, codes, junit_xml, states

from qagate.adapters.ledger.types import to_record
from qagate.model.errors import InputError
from qagate.model.limits import MESSAGE_CHARS

GREEN = junit_xml(a="", b="")
TRIAL = {"type": "trial", "eval": "e", "arm": "a", "task": "t", "status": "error"}
TOKEN = "ghp_" + "a1" * 18


def dated(**span):
    return GREEN.replace("<testsuite>", f'<testsuite timestamp="{ago(**span)}">')


@pytest.mark.parametrize(
    ("report", "gate", "is_faulty", "verdict"),
    [
        pytest.param(GREEN, {}, False, "PASS", id="green"),
        pytest.param(junit_xml(a="<failure/>"), {}, False, "BLOCK", id="red"),
        pytest.param(junit_xml(a="<flakyFailure/>"), {"flaky": "block"}, False, "BLOCK", id="flaky"),
        pytest.param(None, {}, True, "BLOCK", id="absent"),
        pytest.param("", {}, True, "BLOCK", id="empty"),
        pytest.param(GREEN[:-9], {}, True, "BLOCK", id="cut short"),
        pytest.param("hello", {}, True, "BLOCK", id="of no format"),
        pytest.param(
            GREEN.replace("suite>", 'suite failures="1">', 1), {}, True, "BLOCK", id="claims a failure"
        ),
        pytest.param(dated(days=30), {}, True, "BLOCK", id="older than its commit"),
        pytest.param(dated(hours=5), {"max_age": "1d"}, False, "PASS", id="recent enough"),
        pytest.param(GREEN, {"max_age": "1d"}, False, "BLOCK", id="undated under max_age"),
        pytest.param(GREEN, {"provenance": "observed"}, False, "BLOCK", id="not observed"),
    ],
)
def test_the_run_blocks_wherever_the_report_would(repo, report, gate, is_faulty, verdict):
    repo.policy(gate=gate)
    repo.put(
        {"other.xml": dated(hours=0).replace('"suite"', '"other"')}
        | ({} if report is None else {"r.xml": report})
    )
    assert import_(repo, "r.xml", "other.xml", commit="HEAD").is_faulty == is_faulty
    assert repo.verify().verdict == verdict
    assert repo.verify("r.xml", "other.xml", produced_at="HEAD").verdict == verdict


def test_an_old_report_does_not_become_new(repo):
    repo.policy(gate={"max_age": "1h"})
    import_(repo.put({"r.xml": dated(hours=5)}), "r.xml", commit="HEAD")
    assert "evidence-stale" in codes(repo.verify())


def test_a_tolerated_exit_code_does_not_excuse_a_claim(repo):
    repo.policy({"A-1": {}, "B-1": {"priority": "P3"}}, suites={"u": {"report": "r.xml", "tolerate_exit": 1}})
    report = junit_xml(a_1="", b_1="<failure/>").replace("suite>", 'suite failures="2">', 1)
    import_(repo.put({"r.xml": report}), "r.xml", commit="HEAD", exit_code=1)
    assert codes(repo.verify()) == {"run-incomplete"}


def test_no_commit_is_assumed(repo):
    repo.policy()
    assert import_(repo.put({"r.xml": GREEN}), "r.xml").lacks_commit
    assert "commit" not in repo.text("run.jsonl")
    assert "provenance-missing" in codes(repo.verify())


def test_an_exit_code_is_kept(repo):
    import_(repo.put({"r.xml": GREEN}), "r.xml", exit_code=2)
    assert codes(repo.verify()) == {"run-failed"}


def test_importing_the_same_paths_again_is_a_retry(repo):
    (first,) = import_(repo.put({"r.xml": GREEN[:-9]}), "r.xml", commit="HEAD").runs
    (second,) = import_(repo.put({"r.xml": GREEN}), "./app/../r.xml", commit="HEAD").runs
    assert second.retries == first.run_id
    assert repo.verify().verdict == "PASS"


def test_reports_take_their_suites_from_the_policy(repo):
    suites = {"unit": {"report": "u.xml", "level": "L1"}, "e2e": {"report": "e.xml", "level": "L6"}}
    repo.policy({"A-1": {"levels": ["L1", "L6"]}}, {"suites": ["unit", "e2e"]}, suites=suites)
    import_(repo.put({"u.xml": junit_xml(a_1=""), "e.xml": junit_xml(a_1="")}), "*.xml", commit="HEAD")
    decision = repo.verify()
    assert (decision.verdict, states(decision)) == ("PASS", {"A-1@L1": "passed", "A-1@L6": "passed"})


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(
            {
                "test": "t",
                "status": "failed",
                "scenario": ["A-1"],
                "tags": ["x"],
                "titles": ["T"],
                "message": "m",
            }
            | {"duration": 0.0, "level": "L1", "env": {"a": "b"}, "facts": {"n": 0, "ok": False, "s": ""}},
            id="result",
        ),
        pytest.param(
            {
                "scenario": "A-1",
                "status": "n/a",
                "by": "qa",
                "reviewer": "lead",
                "reason": "gone",
                "defects": "D-1",
            }
            | {"time": "2026-01-02T03:04:05.678901Z", "commit": "abcdef1", "dirty": True},
            id="manual result",
        ),
        pytest.param(
            TRIAL
            | {
                "trial": 2,
                "slice": "s",
                "origin": "oracle",
                "control": "negative",
                "config": {"a": [1, None]},
            }
            | {"tokens": {"input": 5, "cached": 0}, "cost_usd": 0.0, "duration": 1.5, "truncated": True},
            id="trial",
        ),
        pytest.param({"type": "usage", "eval": "e", "arm": "a", "phase": "p", "cost_usd": 1.0}, id="usage"),
        pytest.param({"type": "measure", "name": "n", "value": 0.0, "stat": "p95", "count": 9}, id="measure"),
        pytest.param(
            {
                "type": "signal",
                "id": "I-1",
                "kind": "incident",
                "scenario": "A-1",
                "time": "2026-01-02T00:00:00Z",
            },
            id="signal",
        ),
    ],
)
def test_a_record_comes_back_as_it_was(folder, row):
    assert not import_(folder.put({"in.jsonl": [row]}), "in.jsonl").is_faulty
    run, copy, end = rows(folder)
    records = to_record(row, 1, {}), to_record(copy, 1, {run["id"]: to_record(run, 1, {})})
    before, after = (
        {f.name: getattr(one, f.name) for f in fields(one) if f.name != "run"} for one in records
    )
    assert (after, end["records"]) == (before, 1)


def test_a_message_is_redacted_before_it_is_cut(repo):
    repo.policy(gate={"logs": [{"name": "audit", "files": "logs", "canaries": ["tweety"]}]})
    text = "tweety " + "x" * (MESSAGE_CHARS - 40) + f" {TOKEN} " + "y" * 500
    import_(repo.put({"r.xml": junit_xml(a=f'<failure message="{text}"/>')}), "r.xml")
    message = rows(repo, "result")[0]["message"]
    assert (len(message), message.count("[redacted]"), "ghp_" in message) == (MESSAGE_CHARS, 2, False)


@pytest.mark.parametrize(("content", "blockers"), [("png", set()), ("altered", {"run-incomplete"})])
def test_artifacts_follow_their_results(folder, content, blockers):
    artifact = {"path": "shot.png", "sha256": hashlib.sha256(b"png").hexdigest()}
    folder.put(
        {"in/r.jsonl": [{"test": "t", "status": "passed", "artifacts": [artifact]}], "in/shot.png": content}
    )
    import_(folder, "in/r.jsonl", ledger="out/run.jsonl")
    assert codes(folder.verify("out/run.jsonl")) == blockers


def test_events_stay_in_their_own_file(folder):
    import_(folder.put({"in.jsonl": [{"type": "event", "kind": "turn_start"}, TRIAL]}), "in.jsonl")
    assert [row["type"] for row in rows(folder)] == ["run", "trial", "end"]


def test_trials_are_labelled(folder):
    folder.put({"in.jsonl": [TRIAL]})
    done = folder.cli("import", "in.jsonl", "--eval", "swe", "--arm", "new", "--format", "json", expect=0)
    assert json.loads(done.stdout)["runs"][0]["counts"] == {"trial": 1}
    assert [(row["eval"], row["arm"]) for row in rows(folder, "trial")] == [("swe", "new")]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ([TRIAL, TRIAL | {"arm": "b"}], {"arm": "new"}, "several arms"),
        (GREEN, {"eval": "swe"}, "no record for --eval"),
        ([{"type": "run", "id": "r"}], {}, "runs of its own"),
        ([TRIAL], {"ledger": "in.jsonl"}, "the ledger itself"),
        (GREEN, {"commit": "nowhere"}, "no commit `nowhere`"),
    ],
)
def test_a_refusal_writes_nothing(repo, content, options, cause):
    before = repo.put({"in.jsonl": content}).text("in.jsonl")
    with pytest.raises(InputError, match=cause):
        import_(repo, "in.jsonl", **options)
    assert [path.read_text() for path in repo.path.glob("*.jsonl")] == [before]


def test_an_unset_variable_is_not_taken_for_no_flag(repo):
    assert "--commit is empty" in repo.cli("import", "r.xml", "--commit", "", expect=2).stderr
