"""The report that a team files: `qagate evals` in Markdown, with and without a gate."""

import json
import re

import pytest
from evals.rows import at, samples, trials
from evals.test_eval_gate import gate_of, lists
from harness import ROOT
from markdown_it import MarkdownIt

from qagate.cli.evals import as_markdown
from qagate.commands.evals import eval_report
from qagate.render.html import render

HOSTILE = r"a|b\|<img src=x> [l](http://x.test) @team #1 `c`"
SPENT = {"tokens": {"input": 90, "output": 10}}


def tables_in(markdown):
    html = MarkdownIt().enable("table").render(markdown)
    rows = [
        re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in re.findall(r"<tr>(.*?)</tr>", html, re.S)
    ]
    return html, [[re.sub("</?code>", "", cell) for cell in row] for row in rows]


def test_what_evidence_says_stays_text_in_its_own_cell(folder):
    named = {"task": HOSTILE, "slice": HOSTILE, **SPENT}
    rows = trials("new", "f", failure=HOSTILE, owner="pay", **named) + trials(HOSTILE, "p", **named)
    found = eval_report([str(folder.put({"run.jsonl": rows}).path / "run.jsonl")], baseline=HOSTILE)
    html, rows = tables_in(as_markdown(found))
    assert "<img" not in html
    assert "<a " not in html
    (lost,) = (row for row in rows if row[1] == "lost" and "of" in row[2])
    assert (lost[2:4], lost[-1]) == (["0 of 1", "1 of 1"], "pay")


@pytest.mark.parametrize("with_trials", [True, False])
def test_measures_are_reported_too(folder, with_trials):
    rows = (
        samples([1, 2, 9], arm="new")
        + samples([4], arm="old")
        + samples([7], arm="old", stat="p99", count=50)
    )
    rows += trials("new", "p") + trials("old", "p") if with_trials else []
    found = eval_report([str(folder.put({"run.jsonl": rows}).path / "run.jsonl")], baseline="old")
    assert [(one["arm"], one["samples"]) for one in found.measures] == [("new", 3), ("old", 1), ("old", 50)]
    _, cells = tables_in(as_markdown(found, "old"))
    assert ["m", "new", "-", "3", "1", "2", "4", "9", "9", "-", "-50.0%"] in cells


def test_a_gate_gives_the_verdict_and_the_page_has_the_same_tables(repo):
    commit = repo.policy(None, gate_of({"baseline": "old", "max_lost": 0}), files=lists())
    rows = trials("new", "fpp", failure="<b>slow", **SPENT) + trials("old", "ppf", **SPENT)
    repo.put({"run.jsonl": at(commit, rows)})
    done = repo.cli("evals", "--format", "markdown")
    _, table_rows = tables_in(done.stdout)
    assert (done.returncode, table_rows[1][:2]) == (0, ["BLOCK", "release"])
    assert "eval-regressed" in done.stdout
    assert ["tokens in all", "300", "300", "+0", "+0.0%"] in table_rows
    page = render(repo.verify())
    assert all(words in page for words in ("Lost and gained tasks", "Tokens by task", "&lt;b&gt;slow"))


def test_the_worked_protocol_of_the_guide(repo):
    guide = (ROOT / "docs" / "evals.md").read_text(encoding="utf-8")
    policy, records = (re.search(rf"```{kind}\n(.*?)```", guide, re.S)[1] for kind in ("yaml", "json"))
    tasks = [f"cart-{number}" for number in range(40)]
    files = {"qagate.yaml": policy, "evals/earlier.txt": "first\n", "evals/later.txt": "\n".join(tasks)}
    commit = repo.commit(files)
    trial, account, learning = (json.loads(line) | {"commit": commit} for line in records.splitlines())
    plain = {"arm": "plain", "config": {"model": "m1", "assets": "none"}}
    grades, accounts = [], [learning]
    for number, task in enumerate(["first", *tasks]):
        new, old = ("failed", "passed") if 1 <= number <= 4 else ("passed", "failed")
        grades += [trial | {"task": task, "status": new}, trial | plain | {"task": task, "status": old}]
        accounts += [account | {"task": task, "arm": arm} for arm in ("plugin", "plain")]
    repo.put({"grades.jsonl": grades, "gateway.jsonl": accounts})
    assert [finding.code for finding in repo.verify().findings] == ["eval-regressed"]
    repo.put({"qagate.yaml": policy.replace("max_lost: 3", "max_lost: 4")})
    assert [finding.code for finding in repo.verify().findings] == ["eval-loosened"]
