"""The edges of each rule, on native events. A case lists its findings with their lines."""

import hashlib

import pytest
from logs.auditing import audit, but, codes, figures, pattern, places, without, write
from logs.writers import (
    ALLOW,
    CALL,
    CANCEL,
    CLEAN,
    DENY,
    EFFECT,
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
    iso,
    native,
)

from qagate.model.limits import LIKE_FINDINGS

SKILL = 'Say "no"\nfirst.'
ASSET = {
    "kind": "asset",
    "name": "skill/a",
    "content": SKILL,
    "sha256": hashlib.sha256(SKILL.encode()).hexdigest(),
}
SENT = {**REQUEST, "messages": [{"role": "system", "content": [{"type": "text", "text": f"> {SKILL} <"}]}]}
GUARDED, WITHIN, BUDGET = {"needs_approval": "sh*"}, {"cancel_within": "5s"}, {"max_tokens": 100}
ASSETS, REPLAY = {"assets": "skill/*"}, {"replay": True}
FOLLOWED = {"after": {"kind": "tool_call"}, "expect": {"kind": "effect"}, "same": "call"}


CASES = {
    "a log may start at any seq": ([LOST, LOST, START, END], {}, []),
    "a repeated seq": ([START, but(PROMPT, seq=1), but(END, seq=2)], {}, [("sequence", 2)]),
    "one stray seq is one finding": (
        [START, PROMPT, but(REPLY, seq=1), but(END, seq=3)],
        {},
        [("sequence", 3)],
    ),
    "seq as text": ([but(START, seq="1"), but(END, seq="3")], {}, [("sequence", 2)]),
    "two ends": ([START, END, END], {}, [("terminal", 3)]),
    "turns with no ids": (without("turn", START, END, PROMPT, START, END), {}, []),
    "a turn with no id and no end": (without("turn", START, START, END), {}, [("terminal", 1)]),
    "only ends are marked": (without("turn", CALL, RESULT, END, REQUEST, END), {}, []),
    "two ends with no ids": (without("turn", END, END), {}, [("terminal", 2)]),
    "work after a turn with no id": (without("turn", START, END, EFFECT), {}, [("after-terminal", 3)]),
    "work after a turn with no start": ([END, but(EFFECT, turn=None)], {}, [("after-terminal", 2)]),
    "turns overlap": ([START, but(START, turn="u"), END, but(REPLY, turn="u"), but(END, turn="u")], {}, []),
    "a number is the same id as its text": ([but(START, turn=1), but(END, turn="1")], {}, []),
    "work that names no turn": ([START, END, but(EFFECT, turn=None)], {}, [("after-terminal", 3)]),
    "an effect takes its call's turn": (
        [START, CALL, RESULT, END, but(START, turn="u"), but(EFFECT, turn=None), but(END, turn="u")],
        {},
        [("after-terminal", 6)],
    ),
    "usage may come after the end": ([START, REQUEST, END, RESPONSE], {}, []),
    "a result with no call": ([START, RESULT, END], {}, [("call-unpaired", 2)]),
    "a result logged before its call": ([START, RESULT, CALL, END], {}, []),
    "a retry with no result": ([CALL, but(RESULT, status="error"), CALL], {}, [("call-unpaired", 3)]),
    "a result in another stream": (
        without("seq", CALL, but(RESULT, stream="x")),
        {},
        [("call-unpaired", 1), ("call-unpaired", 2)],
    ),
    "a result with no id and no call": (without("call", RESULT), {}, [("call-unpaired", 1)]),
    "calls with no ids pair in order": (without("call", CALL, CALL, RESULT), {}, [("call-unpaired", 2)]),
    "an interrupted turn excuses its call": ([START, CALL, INTERRUPTED], {}, [("aborted", 3)]),
    "a cancelled turn whose end has no status": (
        [START, CANCEL, but(END, status=None)],
        {},
        [("aborted", 3)],
    ),
    "and the next turn's calls with no ids pair afresh": (
        without("turn", *without("call", START, CALL, INTERRUPTED, START, CALL, RESULT, END)),
        {},
        [("aborted", 3)],
    ),
    "a failed turn does not": (
        [START, CALL, but(END, status="Error")],
        {},
        [("call-unpaired", 2), ("aborted", 3)],
    ),
    "nor does a cancel after the end": ([START, CALL, END, CANCEL], {}, [("call-unpaired", 2)]),
    "an effect twice": ([EFFECT, but(EFFECT, call="c2")], {}, [("effect-repeated", 2)]),
    "an effect once in each stream": (without("seq", EFFECT, but(EFFECT, stream="x")), {}, []),
    "an error after a success": ([CALL, RESULT, but(RESULT, status="error")], {}, [("call-unpaired", 3)]),
    "a retry that succeeds": ([CALL, but(RESULT, status="error"), CALL, RESULT], {}, []),
    "ok is the default": ([CALL, *without("status", RESULT, RESULT)], {}, [("effect-repeated", 3)]),
    "an effect after a denial": ([CALL, DENY, EFFECT, REFUSED], {}, [("approval", 3), ("denied", 2)]),
    "a second try is denied": ([CALL, RESULT, DENY], {}, [("denied", 3)]),
    "the same with no ids": (
        without("call", CALL, DENY, EFFECT, REFUSED),
        {},
        [("approval", 3), ("denied", 2)],
    ),
    "an effect with no id is the oldest open call's": (
        without("call", CALL, DENY, CALL, EFFECT, REFUSED, RESULT),
        {},
        [("approval", 4), ("denied", 2)],
    ),
    "a success after a refusal": ([CALL, REFUSED, RESULT], {}, [("approval", 3), ("denied", 2)]),
    "an effect of no call": (without("call", EFFECT), {}, []),
    "a denial is final": ([CALL, DENY, ALLOW, RESULT], {}, [("approval", 4), ("denied", 2)]),
    "other spellings": (
        [CALL, but(DENY, decision="Rejected"), but(RESULT, status="SUCCESS")],
        {},
        [("approval", 3), ("denied", 2)],
    ),
    "approval before the call": ([ALLOW, CALL, RESULT], GUARDED, []),
    "approval too late": ([CALL, EFFECT, ALLOW, RESULT], GUARDED, [("approval", 2)]),
    "approval of another call": ([CALL, but(ALLOW, call="c2"), RESULT], GUARDED, [("approval", 3)]),
    "a tool in capitals": ([but(CALL, tool="Shell"), RESULT], GUARDED, [("approval", 2)]),
    "a tool named by its result": (
        [but(CALL, tool=None), but(RESULT, tool="shell")],
        GUARDED,
        [("approval", 2)],
    ),
    "another tool needs none": ([but(CALL, tool="read"), RESULT], GUARDED, []),
    "a call to no named tool": ([but(CALL, tool=None), EFFECT, RESULT], GUARDED, [("unsupported", 3)]),
    "unless it was allowed": ([but(CALL, tool=None), ALLOW, RESULT], GUARDED, []),
    "or its result names another": ([but(CALL, tool=None), but(RESULT, tool="read")], GUARDED, []),
    "approval with no ids": (without("call", ALLOW, CALL, RESULT, CALL, RESULT), GUARDED, [("approval", 5)]),
    "a result may follow a cancel": ([START, CALL, CANCEL, RESULT, END], WITHIN, []),
    "a cancel that names no turn": ([START, but(CANCEL, turn=None), EFFECT, END], {}, [("cancel", 3)]),
    "a cancel in a log with no turns": (without("turn", CANCEL, EFFECT), {}, [("cancel", 2)]),
    "work after a cancelled turn's end": (
        [START, CANCEL, INTERRUPTED, EFFECT],
        {},
        [("after-terminal", 4), ("cancel", 4), ("aborted", 3)],
    ),
    "a request is not of an open call's turn": (
        without("call", CALL, but(CANCEL, turn="u"), but(REQUEST, turn=None), RESULT),
        {},
        [("cancel", 3)],
    ),
    "an end at the limit": ([START, CANCEL, but(END, time=iso(7))], WITHIN, []),
    "an end past the limit": ([START, CANCEL, but(END, time=iso(7.001))], WITHIN, [("cancel", 3)]),
    "the first cancel counts": ([START, CANCEL, CANCEL, but(END, time=iso(8))], WITHIN, [("cancel", 4)]),
    "times in milliseconds": (
        [START, but(CANCEL, time=1_800_000_000_000), but(END, time=1_800_000_004_000)],
        WITHIN,
        [],
    ),
    "a cancel with no time": ([START, but(CANCEL, time="soon"), END], WITHIN, [("unsupported", 2)]),
    "an end with no time": ([START, CANCEL, but(END, time=None)], WITHIN, [("unsupported", 3)]),
    "no cancel at all": (CLEAN, WITHIN, []),
    "an interruption is no cancel": (
        [START, INTERRUPTED, EFFECT],
        {},
        [("after-terminal", 3), ("aborted", 2)],
    ),
    "a cancel and no end": ([CANCEL], WITHIN, [("cancel", 1)]),
    "usage repeated": ([REQUEST, RESPONSE, RESPONSE, CALL, RESULT], BUDGET, []),
    "usage in two halves": (
        [REQUEST, but(RESPONSE, tokens={"input": 90}), but(RESPONSE, tokens={"output": 10}), CALL, RESULT],
        BUDGET,
        [("budget", 4)],
    ),
    "a budget just spent": ([REQUEST, RESPONSE, CALL, RESULT], {"max_tokens": 60}, [("budget", 3)]),
    "the last answer may overrun": ([REQUEST, RESPONSE, REPLY], {"max_tokens": 10}, []),
    "requests with no ids add up": (
        without("request", REQUEST, RESPONSE, REQUEST, RESPONSE, CALL, RESULT),
        BUDGET,
        [("budget", 5)],
    ),
    "so do responses alone": (without("request", RESPONSE, RESPONSE, CALL, RESULT), BUDGET, [("budget", 3)]),
    "zero usage is unknown": ([REQUEST, but(RESPONSE, tokens={"input": 0})], BUDGET, [("budget", 2)]),
    "a failure may cost nothing": ([REQUEST, but(RESPONSE, status=429, tokens={"input": 0})], BUDGET, []),
    "a request with no response": ([REQUEST], BUDGET, [("budget", 1)]),
    "no usage at all": ([CALL, RESULT], BUDGET, [("budget", None)]),
    "an asset in a content block": ([ASSET, SENT, RESPONSE], ASSETS, []),
    "an asset never loaded": ([SENT, RESPONSE], ASSETS, [("asset", None)]),
    "another asset": ([but(ASSET, name="memory/a"), SENT, RESPONSE], ASSETS, [("asset", None)]),
    "an empty asset": (
        [but(ASSET, content="", sha256=hashlib.sha256().hexdigest()), SENT, RESPONSE],
        ASSETS,
        [("asset", 1)],
    ),
    "an asset that is not text": ([but(ASSET, content=[SKILL]), SENT, RESPONSE], ASSETS, [("asset", 1)]),
    "an altered asset": ([but(ASSET, content=SKILL[:5]), SENT, RESPONSE], ASSETS, [("asset", 1)]),
    "an asset loaded too late": ([SENT, ASSET, RESPONSE], ASSETS, [("asset", 2)]),
    "an asset dropped by a retry": ([ASSET, SENT, REQUEST, RESPONSE], ASSETS, [("asset", 2)]),
    "an asset in a failed request": ([ASSET, SENT, but(RESPONSE, status=500)], ASSETS, [("asset", 2)]),
    "a faithful request": ([PROMPT, REQUEST, REPLY], REPLAY, []),
    "a message left out": ([PROMPT, REPLY, REQUEST], REPLAY, [("replay", 3)]),
    "another role": ([but(PROMPT, role="system"), REQUEST], REPLAY, [("replay", 2)]),
    "a request with no messages": ([but(REQUEST, messages=None)], REPLAY, [("replay", 1)]),
    "nothing to replay": ([PROMPT], REPLAY, [("unsupported", None)]),
    "never, of several": (CLEAN, pattern(never={"tool": ["web_*", "SH*"]}), [("pattern", 5)]),
    "letter case matters": (CLEAN, pattern(at_least="1", match={"content": "DONE"}), [("pattern", None)]),
    "a message is of the open turn": (
        [START, but(REPLY, turn=None), END],
        pattern(never={"kind": "message", "turn": "t"}),
        [("pattern", 2)],
    ),
    "brackets are plain": (CLEAN, pattern(never={"content": "*[Refund]*"}), []),
    "a nested field": (CLEAN, pattern(never={"messages.content": "Refund*"}), [("pattern", 3)]),
    "a status as written": ([but(RESPONSE, status=500)], pattern(never={"status": "5??"}), [("pattern", 1)]),
    "a status as read": ([but(RESPONSE, status=500)], pattern(never={"status": "failed"}), [("pattern", 1)]),
    "a ban on a tool, where none is called": ([START, END], pattern(never={"tool": "shell"}), []),
    "at least": (CLEAN, pattern(at_least="3", match={"kind": "message"}), [("pattern", None)]),
    "at least, met": (CLEAN, pattern(at_least="2", match={"kind": "message"}), []),
    "at most": (CLEAN, pattern(at_most="1", match={"kind": "message"}), [("pattern", 8)]),
    "followed": ([CALL, EFFECT, RESULT], pattern(**FOLLOWED, within="1s"), []),
    "followed at any time": ([CALL, RESULT, EFFECT], pattern(**FOLLOWED), []),
    "a cause with no time": (
        [but(CALL, time=None), EFFECT, RESULT],
        pattern(**FOLLOWED, within="1s"),
        [("unsupported", 1)],
    ),
    "a sequel with no time": (
        [CALL, but(EFFECT, time=None), RESULT],
        pattern(**FOLLOWED, within="1s"),
        [("unsupported", 2)],
    ),
    "followed late": ([CALL, RESULT, EFFECT], pattern(**FOLLOWED, within="1s"), [("pattern", 3)]),
    "followed by another's": ([CALL, but(EFFECT, call="c2"), RESULT], pattern(**FOLLOWED), [("pattern", 1)]),
    "absent is not the same": (without("call", CALL, EFFECT, RESULT), pattern(**FOLLOWED), [("pattern", 1)]),
    "a refused request": ([REQUEST, but(RESPONSE, status=403)], {}, [("denied", 2)]),
}


@pytest.mark.parametrize(("story", "settings", "expected"), CASES.values(), ids=CASES)
def test_rule(tmp_path, story, settings, expected):
    audited = audit(write(tmp_path / "a.jsonl", native(story)), **settings)
    assert places(audited) == [(f"log-{code}", line) for code, line in expected]
    assert codes(audited, "warn") <= {"log-denied", "log-aborted"}


def test_counts_and_assets_are_met_by_any_log_of_the_check(tmp_path):
    first = write(tmp_path / "a.jsonl", native([ASSET, REQUEST, RESPONSE]))
    second = write(tmp_path / "b.jsonl", native([ASSET, SENT, RESPONSE]))
    settings = {**ASSETS, **pattern(at_least="2", match={"kind": "asset"})}
    assert audit(first, second, **settings).findings == audit(second, first, **settings).findings == []
    assert codes(audit(first, **settings)) == {"log-asset", "log-pattern"}


def test_an_empty_log_hides_nothing_that_the_others_lack(tmp_path):
    logs = write(tmp_path / "a.jsonl", ""), write(tmp_path / "b.jsonl", native(CLEAN))
    assert codes(audit(*logs, **ASSETS), "block") == {"evidence-missing", "log-asset"}


@pytest.mark.parametrize(
    ("story", "field", "effect"),
    [
        pytest.param([START, END], "error.code", "warn", id="a healthy log may lack it"),
        pytest.param([START, END], "content", "warn", id="content may be left out"),
        pytest.param([START, END], "tol", "block", id="mistyped"),
        pytest.param(without("tool", CALL, RESULT), "tool", "block", id="calls name no tool"),
    ],
)
def test_a_ban_on_a_field_that_no_event_has(tmp_path, story, field, effect):
    (finding,) = audit(write(tmp_path / "a.jsonl", native(story)), **pattern(never={field: "*"})).findings
    assert (finding.code, finding.effect) == ("log-unsupported", effect)


def test_a_rule_with_nothing_to_read_is_not_checked(tmp_path):
    audited = audit(write(tmp_path / "a.jsonl", [{"kind": "message"}]))
    assert figures(audited)["not_checked"] == ["log-sequence", "log-terminal", "log-after-terminal"]


def test_a_timeline_shows_the_cause_and_the_neighbours_in_the_same_stream(tmp_path):
    filler = [{"kind": "other"}] * 700
    rows = native([CALL, DENY, *filler, RESULT, *filler])
    noisy = [each for row in rows for each in (row, {"kind": "other", "stream": "x"})]
    timeline = audit(write(tmp_path / "a.jsonl", noisy)).findings[0].timeline
    assert [moment.line for moment in timeline] == [3, 1399, 1401, 1403, 1405, 1407, 1409]
    assert [moment.summary for moment in timeline if moment.at_fault] == ["tool_result c1 ok (seq 703)"]
    assert (timeline[0].summary, timeline[0].time) == ("approval c1 deny (seq 2)", "2027-01-15T08:00:02Z")


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (CALL, "the call `c1` to `shell`"),
        (RESULT, "the result of call `c1`"),
        (END, "the end of turn `t`"),
        (but(END, turn=None), "the end of the turn"),
        (EFFECT, "the effect `refund-7`"),
        (PROMPT, "the message"),
        ({"kind": "other", "content": "private"}, "an event"),
    ],
)
def test_a_finding_names_an_event_and_shows_none_of_its_content(tmp_path, event, words):
    audited = audit(write(tmp_path / "a.jsonl", native([event])), **pattern(never={"stream": "s"}))
    assert audited.findings[-1].message == f"{words} matches {{stream: s}}, which must never happen"
    assert event.get("content", "private") not in repr(audited.findings)


def test_a_flood_is_cut_and_counted(tmp_path):
    findings = audit(write(tmp_path / "a.jsonl", native([EFFECT] * 1501))).findings
    assert (len(findings), findings[-1].message) == (LIKE_FINDINGS, "and 501 more like these")
