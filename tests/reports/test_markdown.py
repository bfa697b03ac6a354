import re

import pytest
from checks.coverage_samples import lcov
from harness import ago, junit_xml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reports.decisions import HOSTILE, judged, waiver

from qagate.render import formats, github, markdown, markup
from qagate.views.causes import cause_count

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub or GitLab would act on in text that is not code.
LIVE = re.compile(r"[@#!$<>&~]\S|://|www\.|\w\.[a-z]|GH-\d|:[a-z]+:", re.IGNORECASE)
# About as many lines as a laptop shows of a comment.
SCREEN = 28
SOON = ago(days=-10)[:10]


def inline(text):
    return [child for token in PARSER.parse(text) for child in token.children or ()]


def assert_inert(tokens):
    kinds = {"text", "code_inline", "strong_open", "strong_close", "hardbreak"}
    assert {token.type for token in tokens} <= kinds
    assert not [one.content for one in tokens if one.type == "text" and LIVE.search(one.content)]


def test_it_tells_the_verdict_the_path_and_the_figures(showcase):
    page = PARSER.render(formats.render(showcase, "markdown"))
    text = re.sub("<[^>]*>", "", page)
    assert text.split()[:2] == ["⛔", "BLOCK"]
    assert "3 of 6 required scenarios proven · 2 blockers, 2 warnings, 2 waived" in text
    assert "but src/pay/refund.py has changed since" in text
    assert "waived by identity, until 2026-12-08: The mail sandbox is down" in text
    assert "holds at -0.1" in text
    assert "<strong>3/4</strong> ✗" in page


def test_evidence_stays_text(hostile):
    text = formats.render(hostile, "markdown")
    assert_inert(inline(text))
    blocks = [token.content.strip() for token in PARSER.parse(text) if token.type == "html_block"]
    assert blocks[0] == "<!-- qagate:decision -->"
    assert all(re.fullmatch(r"<details><summary>[\w ,:-]+</summary>|</details>", one) for one in blocks[1:])
    assert "@octocat" in text
    assert not re.search(r"^\s*::|##\[", text, re.MULTILINE)


@given(st.lists(st.sampled_from([*HOSTILE.split(), *"`*_\\[]()<>|&#@!~.,: \na1"])).map("".join))
def test_any_text_stays_text(text):
    tokens = inline(f"x {markup.prose(text)} x")
    assert_inert(tokens)
    assert not [token for token in tokens if token.type.startswith("strong")]


def test_a_level_cannot_break_the_table(folder):
    decision = judged(folder, {"A-1": {"levels": ["L1", "L2"], "any_level": True}}, [])
    page = PARSER.render(formats.render(decision, "markdown"))
    assert re.findall("<th[ >].*?([^>]*)</th>", page) == ["Priority", "L1 or L2"]


@pytest.mark.parametrize("size", [1 << 20, markdown.COMMENT_BYTES, 5000, 100])
def test_it_fits_and_counts_what_it_leaves_out(flood, size):
    text = markdown.within(flood, size)
    assert len(text.encode()) <= size
    assert "BLOCK" in text
    if size > 100:
        rest = int(re.search(r"([\d,]+) not listed", text)[1].replace(",", ""))
        assert text.partition("<details>")[2].count("\n- ✗") + rest == cause_count(flood, "block") > 1000
        assert text.count("<details>") == text.count("</details>")


def on_screen(decision):
    """The lines that a reader sees with every fold closed."""
    page = re.sub("(?s)</summary>.*?</details>", "", PARSER.render(markdown.render(decision)))
    return [one for one in re.sub("<[^>]*>", "", page).splitlines() if one]


def suite_gate(repo, files=None, **keys):
    suite = {"command": "cp next.xml a.xml", "report": "a.xml"} | keys.pop("suite", {})
    files = {".gitignore": "*.xml\n*.info\n*.jsonl\n"} | (files or {})
    gate = {"suites": ["unit"]} | keys.pop("gate", {})
    return repo.policy(gate=gate, suites={"unit": suite}, files=files, **keys)


def test_one_screen_says_what_a_change_does_to_the_evidence(repo):
    waivers = [waiver("quarantine", "*test_shaky"), waiver("tests-skipped", "suite")]
    base = suite_gate(
        repo,
        {"app/cart.py": "a = 1\n", "waivers.yaml": [one | {"expires": SOON} for one in waivers]},
        suite={"command": ["sh", "-c", "cp next.xml a.xml; cp next.info lcov.info"], "coverage": "lcov.info"},
        gate={"coverage": [{"name": "app", "files": "app/cart.py"}]},
        waivers="waivers.yaml",
    )
    failed, same = "<failure/>", {"test_shaky": "", "test_breaks": "", "test_rests": ""}
    gone = '<testcase classname="gone" name="test_goes"/><testcase'
    before = junit_xml(**same, test_old="", test_mended=failed).replace("<testcase", gone, 1)
    repo.put({"next.xml": before, "next.info": lcov({"app/cart.py": "1"})}).cli("run", "unit")
    repo.commit({"app/cart.py": "a = 1\nb = 2\nc = 3\nd = 4\n"})
    same |= {"test_shaky": failed, "test_breaks": failed, "test_rests": "<skipped/>"}
    after = junit_xml(**same, test_mended="", **{f"test_new_{n}": "" for n in range(5)})
    repo.put({"next.xml": after, "next.info": lcov({"app/cart.py": "1100"})}).cli("run", "unit")
    decision = repo.verify(base=base)
    lines = on_screen(decision)
    said = dict(one.split(": ", 1) for one in lines if ": " in one)
    expected = {
        "Tests": "6 passed, 2 failed, 1 skipped",
        "Coverage": "(1 of 3)",
        "Newly failing": "test_breaks",
        "Removed": "test_goes",
        "Newly skipped": "test_rests",
        "Fixed": "test_mended",
        "Added": "test_new_2 and 2 more",
        "Moved or renamed": "test_old",
        "Not covered": "app/cart.py: 3-4",
        "Quarantines in use": f"*test_shaky until {SOON}",
        "Waivers in use": f"suite until {SOON}",
    }
    for label, text in expected.items():
        assert text in said[label]
    assert len(lines) <= SCREEN
    assert "test_new_4" in markdown.render(decision)


@pytest.mark.parametrize("name", ["showcase", "flood"])
def test_any_decision_takes_one_screen(request, name):
    assert len(on_screen(request.getfixturevalue(name))) <= SCREEN


def test_one_cause_is_one_blocker_and_one_annotation(repo):
    suite_gate(repo)
    repo.put({"next.xml": junit_xml(test_a="")}).cli("run", "unit", expect=0)
    repo.commit({"pyproject.toml": "version = 2"})
    decision = repo.verify()
    assert decision.count("block") > 1
    (blocker,) = (one for one in on_screen(decision) if one.startswith("✗"))
    assert "pyproject.toml" in blocker
    assert "next qagate run unit" in on_screen(decision)
    assert github.annotations(decision).count("::error") == 1


def test_a_command_in_backticks_stays_one_piece_of_code():
    assert markup.prose("run `qagate run unit`, then @x") == "run `qagate run unit`, then `@x`"
