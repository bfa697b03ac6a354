"""All that a tester says is kept, held to the gate, and shown in a record that can be filed."""

import csv
import hashlib
import io
import json

import pytest
from engine.memory import NOW, judge
from harness import ago, codes, states
from markdown_it import MarkdownIt

from qagate.render import html, markdown
from qagate.views.signoff import signoff_rows

TOKEN = "ghp_" + "x9Y8" * 9
BY_HAND = {"QA-1": {"manual": True}}


def signed(status="passed", hour=1, **fields):
    return {"scenario": "QA-1", "status": status, "by": "tester", "time": f"{NOW[:11]}0{hour}:00Z"} | fields


def filled(repo, **cells):
    (row,) = csv.DictReader(io.StringIO(repo.cli("checklist", "--format", "csv").stdout.lstrip("\ufeff")))
    row |= {"status": "passed", "by": "tester", "date": ago()[:10]} | cells
    text = io.StringIO()
    csv.writer(text).writerows([row, row.values()])
    return repo.put({"qa.csv": text.getvalue()})


@pytest.mark.parametrize(
    ("cells", "facts"),
    [
        pytest.param({"Run ID": "r7", "p95-ms": "3"}, {"run_id": "r7", "p95-ms": "3"}, id="headings"),
        pytest.param({"": "slow"}, {"column_19": "slow"}, id="no heading"),
        pytest.param({"facts": "JSPI=", "jspi": "on"}, {"JSPI": "on"}, id="a fact that was asked for"),
        pytest.param({"facts": "os=mac", "OS": "mac"}, {"os": "mac"}, id="the same twice"),
        pytest.param({"tree": "oak"}, {"tree": "oak"}, id="a tree of their own"),
        pytest.param({"facts": "os=mac", "OS": "linux"}, None, id="a contradiction"),
        pytest.param({"os": "mac", "OS": "linux"}, None, id="two columns that differ"),
    ],
)
def test_a_testers_own_column_is_a_fact(repo, cells, facts):
    repo.policy(BY_HAND)
    decision = filled(repo, **cells).verify("qa.csv")
    assert [one.facts for one in decision.manual_results] == ([facts] if facts else [])
    assert ("evidence-invalid" in codes(decision)) == (facts is None)


def squash(repo):
    repo.git("commit", "--quiet", "--amend", "--message", "Squashed")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")


@pytest.mark.parametrize(
    ("cells", "state"),
    [pytest.param({}, "passed", id="its own"), pytest.param({"commit": "ab" * 20}, "stale", id="another")],
)
def test_a_sheets_tree_outlives_its_commit_and_vouches_for_no_other(repo, cells, state):
    repo.policy(BY_HAND)
    squash(filled(repo, **cells))
    assert states(repo.verify("qa.csv")) == {"QA-1": state}


def test_importing_a_sheet_that_has_no_tree_records_it(repo):
    repo.policy(BY_HAND)
    filled(repo, tree="").cli("import", "qa.csv", expect=0)
    squash(repo)
    assert repo.verify().passed


@pytest.mark.parametrize("status", ["not_applicable", "skipped"])
@pytest.mark.parametrize(
    "failure", [signed("failed"), signed(facts={"seconds": 9})], ids=["said", "measured"]
)
def test_someone_who_did_not_test_corrects_no_failure(status, failure):
    scenarios = {"QA-1": {"manual": True, "expect": {"seconds": "<= 5"}}}
    rows = [failure, signed(status, 2, reason="no screen")]
    assert states(judge(rows, scenarios=scenarios)) == {"QA-1": "failed"}
    assert states(judge(rows, scenarios=scenarios, rules=1)) != {"QA-1": "failed"}


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        pytest.param(b"seen", None, id="clean"),
        pytest.param(b"", "is empty", id="empty"),
        pytest.param(TOKEN.encode("utf-16"), "holds a GitHub token", id="from PowerShell"),
        pytest.param(b" " * (2**20 - 9) + TOKEN.encode(), "holds a GitHub token", id="across two pieces"),
        pytest.param(b"\x89PNG\r\n\x1a\n\0\0" + TOKEN.encode(), None, id="not text"),
    ],
)
def test_a_testers_artifact_must_be_fit_to_keep(repo, content, fault):
    artifacts = [{"path": "a.log", "sha256": hashlib.sha256(content).hexdigest()}]
    row = signed(commit=repo.policy(BY_HAND), time=ago(), artifacts=artifacts)
    decision = repo.put({"a.log": content, "run.jsonl": [row]}).verify()
    assert [one.message for one in decision.findings] == ([f"the artifact {fault}"] if fault else [])


def test_neither_record_nor_import_copies_a_secret(repo):
    repo.policy(BY_HAND)
    repo.put({"a.log": TOKEN}).cli("record", "QA-1", "--status", "passed", "--artifact", "a.log", expect=2)
    done = filled(repo, artifact="a.log").cli("import", "qa.csv", expect=1)
    assert "a.log holds a GitHub token" in done.stdout + done.stderr
    assert not (repo.path / "artifacts").exists()


def test_an_empty_artifact_has_a_way_out(repo):
    repo.policy(BY_HAND)
    record = ("record", "QA-1", "--status", "passed", "--artifact", "a.log")
    assert "is empty" in repo.put({"a.log": ""}).cli(*record, expect=0).stderr
    repo.put({"a.log": "seen"}).cli(*record, "--reason", "the file was empty", expect=0)
    assert repo.verify().passed


@pytest.mark.parametrize(
    ("defects", "unknown"),
    [
        pytest.param([{"id": "bug-1", "severity": "minor", "status": "closed"}], ["BUG-2"], id="a list"),
        pytest.param(None, [], id="no list"),
    ],
)
def test_a_defect_that_the_list_lacks_warns(defects, unknown):
    decision = judge([signed(defects=["BUG-1", "BUG-2"])], scenarios=BY_HAND, defects=defects)
    assert [one.subject for one in decision.findings if one.code == "defect-unknown"] == unknown


def test_a_ledgers_own_fields_of_the_same_names_are_still_valid():
    (result,) = judge([signed(expected=5, actual={"a": [1]})], scenarios=BY_HAND).manual_results
    assert (result.expected, result.actual) == ("5", json.dumps({"a": [1]}))


@pytest.mark.parametrize(
    ("rows", "outcomes"),
    [
        pytest.param([], ["not run"], id="nothing"),
        pytest.param([signed("skipped", by="nobody")], ["not run"], id="an empty row"),
        pytest.param([signed()], ["passed, but unverified"], id="no reviewer"),
        pytest.param([signed(commit="ab" * 20)], ["passed, but stale"], id="other code"),
        pytest.param([signed(facts={"seconds": 9})], ["passed, but counts as failed"], id="too slow"),
        pytest.param([signed("n/a", reason="none", reviewer="lead")], ["not applicable"], id="n/a"),
        pytest.param(
            [signed("failed"), signed(hour=2, reason="a slip", reviewer="lead", facts={"seconds": 1})],
            ["failed, but corrected", "passed"],
            id="a correction",
        ),
        pytest.param(
            [signed("failed", scenario="QA-9")], ["not run", "failed, but for no obligation"], id="a stray"
        ),
    ],
)
def test_the_record_shows_nothing_as_passed_that_does_not_count(rows, outcomes):
    scenarios = {"QA-1": {"manual": True, "expect": {"seconds": "<= 5"}}}
    decision = judge(rows, scenarios=scenarios, gate={"signoff": {"reviewer": True}})
    assert [row.outcome for row in signoff_rows(decision)] == outcomes


def test_what_does_not_apply_is_not_counted_as_proven():
    scenarios = {"QA-1": {"manual": True, "matrix": {"host": ["a", "b"]}}}
    rows = [signed(env={"host": "a"}), signed("n/a", env={"host": "b"}, reason="no screen")]
    assert "| P0 | 1/2, 1 n/a |" in markdown.render(judge(rows, scenarios=scenarios))


def test_a_testers_words_stay_whole_and_stay_text():
    said = "a|b \\| <img src=x>\n@all " + "long " * 200 + "end"
    decision = judge([signed(actual=said, note=TOKEN)], scenarios=BY_HAND)
    shown = MarkdownIt("commonmark").enable("table").render(markdown.render(decision))
    for page in (shown.partition("Sign-off record")[2], html.render(decision)):
        assert all(text in page for text in ("a|b", "long end", "[redacted]"))
        assert "<img" not in page


def test_a_record_that_does_not_fit_is_left_out_whole():
    text = markdown.within(judge([signed(actual="long " * 500)], scenarios=BY_HAND), 2000)
    assert "The HTML report has all of it" in text
    assert "tester" not in text


@pytest.mark.parametrize(
    ("edit", "state"), [({"steps": ["Open", "Pay"]}, "stale"), ({"related": "PAY-1"}, "passed")]
)
def test_new_steps_end_a_sign_off_and_new_links_do_not(repo, edit, state):
    row = signed(commit=repo.policy(BY_HAND), time=ago())
    repo.policy({"QA-1": BY_HAND["QA-1"] | edit})
    assert states(repo.put({"run.jsonl": [row]}).verify()) == {"QA-1": state}
