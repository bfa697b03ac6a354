"""Each rule's fault, in each format: it is found, or else the rule is said not to be checked."""

import hashlib
from pathlib import Path

import pytest
from logs.auditing import GITHUB_TOKEN, audit_story, codes, figures
from logs.writers import (
    ALLOW,
    CALL,
    CANCEL,
    CLEAN,
    DENY,
    END,
    INTERRUPTED,
    LOST,
    PROMPT,
    REFUSED,
    REPLY,
    REQUEST,
    RESPONSE,
    RESULT,
    START,
    WRITERS,
)

from qagate.checks.logs.rules import RULES

OPENING = [START, PROMPT, REQUEST, RESPONSE]
SKILL = "Check the ledger first."
ASSET = {
    "kind": "asset",
    "name": "skill",
    "content": SKILL,
    "sha256": hashlib.sha256(SKILL.encode()).hexdigest(),
}
FAULTS = {
    "log-sequence": ([*OPENING, LOST, REPLY, END], {}),
    "log-terminal": ([*OPENING, REPLY], {}),
    "log-after-terminal": ([*OPENING, END, REPLY], {}),
    "log-call-unpaired": ([*OPENING, CALL, END], {}),
    "log-effect-repeated": ([*OPENING, CALL, RESULT, RESULT, END], {}),
    "log-approval": ([*OPENING, CALL, DENY, REFUSED, RESULT, END], {}),
    "log-cancel": ([*OPENING, CANCEL, CALL, RESULT, END], {}),
    "log-budget": (CLEAN, {"max_tokens": 59}),
    "log-secret": ([*OPENING, {**REPLY, "content": f"use {GITHUB_TOKEN}"}, END], {}),
    "log-asset": ([START, ASSET, *CLEAN[1:]], {"assets": "skill"}),
    "log-replay": ([START, {**PROMPT, "content": "Refund order 8"}, *CLEAN[2:]], {"replay": True}),
    "log-pattern": (CLEAN, {"patterns": [{"never": {"kind": "*"}}]}),
    "log-denied": ([*OPENING, CALL, DENY, REFUSED, END], {}),
    "log-aborted": ([*OPENING, INTERRUPTED], {}),
}


def test_every_rule_has_a_fault_to_plant():
    assert list(FAULTS) == [rule.code for rule in RULES]


@pytest.mark.parametrize("name", WRITERS)
def test_a_clean_log_has_no_finding(tmp_path, name):
    audited = audit_story(tmp_path, name, CLEAN)
    assert (audited.findings, figures(audited)["format"], figures(audited)["unknown_lines"]) == ([], name, 0)


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("k8s-audit", "text")])
def test_each_format_gives_the_same_figures(tmp_path, name):
    audited = audit_story(tmp_path, name, CLEAN, max_tokens=61)
    found = figures(audited)
    assert (found["tool_calls"], found["unpaired_calls"], found["tokens"]) == (
        1,
        0,
        {"input": 50, "output": 10},
    )
    assert audited.findings == []


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_is_found_or_its_rule_is_not_checked(tmp_path, code, name):
    story, settings = FAULTS[code]
    audited = audit_story(tmp_path, name, story, **settings)
    if code not in figures(audit_story(tmp_path, name, CLEAN))["not_checked"]:
        # A transcript that stops on an open call is unfinished as well.
        assert codes(audited) - {"log-denied", "log-terminal"} <= {code}
        assert code in codes(audited)
    else:
        assert code in figures(audited)["not_checked"]
        assert ("log-unsupported" in codes(audited, "block")) == bool(settings)


@pytest.mark.parametrize("name", WRITERS)
def test_needs_approval_is_checked_or_refused(tmp_path, name):
    granted = audit_story(tmp_path, name, CLEAN, needs_approval="shell")
    ungranted = audit_story(tmp_path, name, [e for e in CLEAN if e != ALLOW], needs_approval="shell")
    if name in ("events", "mapped", "deepseek-harness"):
        assert (codes(granted), codes(ungranted)) == (set(), {"log-approval"})
    else:
        assert codes(granted) == codes(ungranted) == {"log-unsupported"}


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "mapped"])
def test_the_manual_says_which_rules_a_format_supports(tmp_path, name):
    manual = (Path(__file__).parents[2] / "docs" / "logs.md").read_text(encoding="utf-8")
    table = manual.split("## Rules by format")[1].split("\n\n")[1]
    header, _, *rows = [[cell.strip(" `") for cell in line.split("|")] for line in table.splitlines()]
    unsupported = [row[1] for row in rows if row[1].startswith("log-") and row[header.index(name)] == "–"]
    assert unsupported == figures(audit_story(tmp_path, name, CLEAN))["not_checked"]
