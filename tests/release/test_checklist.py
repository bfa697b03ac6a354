import csv
import io
import shlex

import pytest
from harness import ago, states

from qagate.commands.checklist import blank_sheet
from qagate.model.checklist import BlankSheet
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.render.checklist import as_markdown, as_sheet
from qagate.views.checklist import checklist

MANUAL = {"manual": True}


def test_it_lists_what_blocks(repo):
    waiver = {
        "code": "obligation-missing",
        "subject": "W-1",
        "reason": "r",
        "owner": "o",
        "expires": "2999-01-01",
    }
    scenarios = {"A-1": {}, "A-2": {}, "QA-1": MANUAL, "W-1": {"priority": "P1"}, "X-1": {"priority": "P2"}}
    head = repo.policy(scenarios, {"require": ["P0", "P1"]}, waivers="w.yaml", files={"w.yaml": [waiver]})
    rows = [
        {"scenario": name, "status": status, "commit": head}
        for name, status in (("A-1", "ok"), ("A-2", "fail"))
    ]
    decision = repo.put({"run.jsonl": rows}).verify()
    assert [(item.obligation, item.state, item.manual) for item in checklist(decision)] == [
        ("A-2", "failed", False),
        ("QA-1", "missing", True),
    ]
    everything = {item.obligation: item for item in checklist(decision, everything=True)}
    assert list(everything) == list(scenarios)
    assert everything["W-1"].why.startswith("waived")


def test_an_obligation_is_listed_even_if_its_finding_was_cut(repo):
    repo.policy({"QA-1": {"manual": True, "matrix": {"a": list(range(35)), "b": list(range(35))}}})
    items = checklist(repo.verify())
    assert len({item.command for item in items}) == 35 * 35
    assert all(item.command.startswith("qagate record QA-1 --status passed --env a=") for item in items)


def test_each_command_closes_its_row(repo):
    repo.policy({"QA-1": {"manual": True, "levels": ["L6"], "matrix": {"host": ["it's mine", "wasm"]}}})
    for item in checklist(repo.verify()):
        repo.cli(*shlex.split(item.command)[1:], expect=0)
    assert repo.verify().passed


def test_an_empty_list_does_not_hide_other_blockers(repo):
    head = repo.policy({"A-1": {}})
    rows = [{"scenario": "A-1", "status": "passed"}, {"test": "other", "status": "failed"}]
    repo.put({"run.jsonl": [row | {"commit": head} for row in rows]})
    printed = repo.cli("checklist", expect=0).stdout
    assert "No open obligation" in printed
    assert "1 other blocker" in printed


def test_markdown_keeps_a_title_as_text(repo):
    repo.policy({"QA-1": {"manual": True, "title": "<img>\n@team"}})
    decision = repo.verify()
    assert "- [ ] `QA-1` `<img>` `@team`" in as_markdown(decision, checklist(decision))


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        pytest.param("=1+1", "'=1+1", id="formula"),
        pytest.param("\t@SUM(A1)", "' @SUM(A1)", id="formula after a tab"),
        pytest.param("a;-1+cmd", "a;'-1+cmd", id="formula where semicolons separate"),
        pytest.param("1234e56", "'1234e56", id="commit like a number"),
        pytest.param("0" * 40, "'" + "0" * 40, id="commit of digits"),
        pytest.param("DEC-01", "'DEC-01", id="id like a date"),
        pytest.param("4f2c9d1", "4f2c9d1", id="plain commit"),
        pytest.param('停止, "now"', '停止, "now"', id="plain text"),
    ],
)
def test_a_spreadsheet_leaves_each_cell_as_text(text, cell):
    assert next(csv.DictReader(io.StringIO(as_sheet(BlankSheet((), [{"title": text}])))))["title"] == cell


def test_the_sheet_asks_for_manual_levels_and_needed_facts(repo):
    either = {
        "levels": ["L2", "L6"],
        "manual": ["L6"],
        "any_level": True,
        "expect": {"s": "< 5"},
        "same": "b",
    }
    head = repo.policy({"A-1": {}, "DEC-01": either})
    decision, project = repo.verify(), open_project(Options(), repo.path)
    (row,) = blank_sheet(project, decision, checklist(decision)).rows
    assert (row["obligation"], row["commit"], row["facts"]) == ("DEC-01@L6", head, "s=; b=")
    filled = row | {"status": "ok", "by": "tester", "date": ago()[:10], "facts": "s=2; b=7"}
    assert (
        states(repo.put({"qa.csv": as_sheet(BlankSheet((), [filled]))}).verify("qa.csv"))["DEC-01@L2|L6"]
        == "passed"
    )


def test_the_walk_records_each_answer_at_once(repo):
    scenarios = {f"QA-{number}": MANUAL for number in range(1, 7)} | {"A-1": {}}
    scenarios["QA-1"] = MANUAL | {"expect": {"seconds": "<= 5"}}
    repo.policy(scenarios, {"signoff": {"reviewer": True}})
    answers = [
        *("maybe", "p", "", "2", "lead"),
        *("f", "it hangs", "BUG-1", "gone.png", "f", "it hangs", "BUG-1", "docs/manual.md"),
        "",
        *("n", "no such screen", "lead"),
        "q",
    ]
    done = repo.cli("checklist", "--interactive", stdin="\n".join(answers) + "\n", expect=0)
    assert "`maybe` is not a status" in done.stderr
    assert "gone.png is not there" in done.stderr
    assert "Recorded 3 of 6" in done.stdout
    found = {name: state for name, state in states(repo.verify()).items() if state != "missing"}
    assert found == {"QA-1": "passed", "QA-2": "failed", "QA-4": "not_applicable"}


def test_a_walk_that_is_cut_short_records_no_half_answer(repo):
    repo.policy({"QA-1": MANUAL})
    repo.cli("checklist", "--interactive", stdin="n\n", expect=0)
    assert not (repo.path / "run.jsonl").exists()
