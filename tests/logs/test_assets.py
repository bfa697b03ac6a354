"""Assets under a mapping, inside JSON, and in a log's figures."""

import json

import pytest
from logs.auditing import asset, audit, but, codes, figures, pattern, places, sent, sha256, without, write
from logs.writers import REQUEST, native

from qagate.checks.logs.lines import asset_facts
from qagate.model.limits import LIKE_FINDINGS

OLD, NEW, OTHER = 'Say "no" <first>.\nThen café/😀.', "Say yes.", "Search by id."


EVERY = {"name": "skill/*"}
SCOPED, AT_ONCE = but(EVERY, scope=["ws-a", "team-*"]), but(EVERY, next_request=True)
TWO = asset(OLD), asset(OTHER, "skill/b")
# The entry of `assets`, the story, and the line of each finding.
CASES = {
    "a glob is met by one": ("skill/*", [*TWO, *sent(OTHER)], []),
    "and by an older version": ("skill/*", [asset(OLD), asset(NEW), *sent(OLD)], []),
    "a mapping needs all": (EVERY, [*TWO, *sent(OTHER)], [1]),
    "in any requests": (EVERY, [*TWO, *sent(OTHER), *sent(OLD, id="r")], []),
    "and at least one": (EVERY, [asset(OLD, "memory/a"), *sent(OLD)], [None]),
    "in its own stream": (EVERY, [asset(OLD), asset(OLD, stream="x"), *sent(OLD)], [2]),
    "intact": (EVERY, [but(asset(OLD), content=NEW), *sent(NEW)], [1]),
    "and answered": (EVERY, [asset(OLD), *sent(OLD, status=500)], [2]),
    "the last version": (EVERY, [asset(OLD), asset(NEW), *sent(NEW)], []),
    "and not the one before": (EVERY, [asset(OLD), *sent(OLD), asset(NEW), *sent(OLD, id="r")], [4]),
    "a version loaded again": (EVERY, [asset(OLD), *sent(OLD), asset(OLD)], []),
    "after another": (EVERY, [asset(OLD), *sent(OLD), asset(NEW), asset(OLD)], [5]),
    "in scope": (SCOPED, [asset(OLD, scope="team-7"), *sent(OLD)], []),
    "out of scope": (SCOPED, [asset(OLD, scope="ws-b"), *sent(OLD)], [1]),
    "with no scope": (SCOPED, [asset(OLD)], [1]),
    "out of scope, then replaced": (
        SCOPED,
        [asset(OLD, scope="x"), asset(NEW, scope="ws-a"), *sent(NEW)],
        [1],
    ),
    "the next request": (AT_ONCE, [*sent("hi"), asset(OLD), *sent(OLD, id="r"), *sent("bye", id="s")], []),
    "a later one": (AT_ONCE, [asset(OLD), *sent("hi"), *sent(OLD, id="r")], [2]),
    "one that failed": (AT_ONCE, [asset(OLD), *sent(OLD, status=500), *sent(OLD, id="r")], [2]),
    "its retry under the same id": (AT_ONCE, [asset(OLD), *sent(OLD, status=500), *sent(OLD)], []),
    "a retry that drops it": (AT_ONCE, [asset(OLD), *sent(OLD, status=500), *sent("hi")], [2]),
    "no request at all": (AT_ONCE, [asset(OLD)], [1]),
    "each load has its next request": (
        AT_ONCE,
        [asset(OLD), *sent(OLD), asset(OLD), *sent("hi", id="r")],
        [5],
    ),
    "unless it was replaced first": (AT_ONCE, [asset(OLD), asset(NEW), *sent(NEW)], []),
    "another stream's is not the next": (AT_ONCE, [asset(OLD), but(REQUEST, stream="x"), *sent(OLD)], []),
}


@pytest.mark.parametrize(("entry", "story", "lines"), CASES.values(), ids=CASES)
def test_rule(tmp_path, entry, story, lines):
    audited = audit(write(tmp_path / "a.jsonl", native(without("seq", *story))), assets=[entry])
    assert places(audited) == [("log-asset", line) for line in lines]


def test_a_mapping_holds_in_every_log_and_needs_a_load_in_only_one(tmp_path):
    good, bad, idle = (
        write(tmp_path / f"{number}.jsonl", native(story))
        for number, story in enumerate([[asset(OLD), *sent(OLD)], [asset(OLD)], sent("hi")])
    )
    assert audit(idle, good, assets=[EVERY]).findings == []
    assert [str(finding.sources[0]) for finding in audit(good, bad, assets=[EVERY]).findings] == ["1.jsonl:1"]


@pytest.mark.parametrize(
    "wrap",
    [
        pytest.param(lambda body: json.dumps({"body": body}), id="ASCII"),
        pytest.param(lambda body: json.dumps([body], ensure_ascii=False), id="UTF-8"),
        pytest.param(
            lambda body: json.dumps(body).replace("<", "\\u003c").replace("/", "\\/"), id="more escapes"
        ),
        pytest.param(lambda body: f"C:\\skills says {json.dumps({'body': body})}.", id="among prose"),
        pytest.param(lambda body: json.dumps({"output": json.dumps({"body": body})}), id="twice"),
    ],
)
def test_an_asset_inside_json_is_delivered_if_it_is_whole(tmp_path, wrap):
    whole = write(tmp_path / "a.jsonl", native([asset(OLD), *sent(wrap(OLD))]))
    cut = write(tmp_path / "b.jsonl", native([asset(OLD), *sent(wrap(OLD[:-1]))]))
    assert codes(audit(whole, assets="skill/a")) == set()
    assert (
        codes(audit(cut, assets="skill/a")) == codes(audit(whole, assets="skill/a", rules=1)) == {"log-asset"}
    )


def test_the_figures_have_a_row_for_each_version_whatever_the_check_asks(tmp_path):
    story = [asset(OLD, scope="ws-a", version=7), *sent("hi"), *sent(OLD, id="r"), asset(NEW), asset(NEW)]
    found = figures(audit(write(tmp_path / "a.jsonl", native(story))))
    assert [list(row.values()) for row in found["assets"]] == [
        ["skill/a", "ws-a", "7", sha256(OLD), 1, 4],
        ["skill/a", None, None, sha256(NEW), 6, None],
    ]
    assert next(asset_facts(found)) == (
        f"skill/a · scope ws-a · version 7 · sha256 {sha256(OLD)[:12]}"
        " · loaded on line 1 · delivered on line 4"
    )


def test_assets_that_the_figures_leave_out_are_still_judged(tmp_path):
    story = [*(asset(OLD, f"memory/{number}") for number in range(LIKE_FINDINGS)), *TWO, *sent(OLD)]
    audited = audit(write(tmp_path / "a.jsonl", native(story)), assets=[EVERY])
    assert (places(audited), figures(audited)["assets_left_out"]) == ([("log-asset", LIKE_FINDINGS + 2)], 2)


def test_deepseek_harness_shows_what_was_loaded_but_not_what_was_sent(tmp_path):
    def skill(name):
        body = f"<skill_instructions>\n{NEW}\n</skill_instructions>"
        return [{"type": "text", "text": f'<skill_content name="{name}">\n{body}\n</skill_content>'}]

    changes = [
        {"action": "set", "scope": "web\0AGENTS.md", "path": "web/AGENTS.md", "digest": "ab12"},
        {"action": "remove", "scope": "old\0AGENTS.md", "path": "old/AGENTS.md"},
    ]
    rows = [
        {"type": "user/message", "data": {"source": {"kind": "agent-instructions", "changes": changes}}},
        {"type": "user/message", "data": {"source": {"kind": "skill-invocation"}, "content": skill("a")}},
        {"type": "user/message", "data": {"source": {"kind": "user"}, "content": skill("pasted")}},
        {"type": "tool/call", "data": {"callId": "c", "name": "skill"}},
        {"type": "tool/result", "data": {"callId": "c", "content": skill("b")}},
    ]
    log = write(tmp_path / "a.jsonl", rows)
    assert [list(row.values()) for row in figures(audit(log))["assets"]] == [
        ["web/AGENTS.md", "web", "ab12", None, 1, None],
        ["skill/a", None, None, sha256(NEW), 2, None],
        ["skill/b", None, None, sha256(NEW), 5, None],
    ]
    assert places(audit(log, assets=[EVERY])) == [("log-unsupported", None)]
    ban = pattern(never={"kind": "asset", "scope": "web"})
    assert places(audit(log, **ban)) == [("log-pattern", 1)]
    assert codes(audit(log, rules=1, **ban)) == {"log-unsupported"}
