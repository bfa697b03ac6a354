"""Calls, results, responses and approvals that must agree; and how revision 1 of the rules judged each."""

import pytest
from logs.auditing import audit, but, codes, pattern, places, without, write
from logs.writers import (
    ALLOW,
    CALL,
    EFFECT,
    END,
    PROMPT,
    REPLY,
    REQUEST,
    RESPONSE,
    RESULT,
    START,
    iso,
    native,
)

ERROR, STRAY = but(RESULT, status="error"), but(RESPONSE, request="q2")
WITHDRAW, COMPACTION = but(ALLOW, decision="cancel"), {"kind": "compaction"}
UNPAIRED, REPEATED, INVALID = "log-call-unpaired", "log-effect-repeated", "evidence-invalid"
# The story, its findings now, and its findings under revision 1.
CASES = {
    "another tool": ([CALL, but(RESULT, tool="browser")], [(UNPAIRED, 2)], []),
    "another tool, logged first": ([but(RESULT, tool="browser"), CALL], [(UNPAIRED, 1)], []),
    "the tool in capitals": ([CALL, but(RESULT, tool="Shell")], [], []),
    "another turn": ([CALL, but(RESULT, turn="u")], [(UNPAIRED, 2)], []),
    "a call that names no turn": ([START, but(CALL, turn=None), but(RESULT, turn="u"), END], [], []),
    "calls with no ids may cross": (
        without("call", CALL, but(CALL, tool="read"), but(RESULT, tool="read"), but(RESULT, tool="shell")),
        [],
        [],
    ),
    "another status": ([CALL, ERROR, RESULT], [(UNPAIRED, 3)], []),
    "other content": ([CALL, but(ERROR, content="a"), but(ERROR, content="b")], [(UNPAIRED, 3)], []),
    "the same content": (
        [CALL, but(ERROR, content={"a": 1, "b": 2}), but(ERROR, content={"b": 2, "a": 1})],
        [],
        [],
    ),
    "content left out": ([CALL, but(ERROR, content="a"), ERROR], [], []),
    "retries after errors": (
        [CALL, but(ERROR, content="a"), CALL, but(ERROR, content="b"), CALL, RESULT],
        [],
        [],
    ),
    "one retry has one result": ([CALL, ERROR, CALL, ERROR, RESULT], [(UNPAIRED, 5)], []),
    "a retry after a success": ([CALL, RESULT, CALL, ERROR], [(UNPAIRED, 4)], []),
    "a response to no request": ([REQUEST, RESPONSE, STRAY], [(UNPAIRED, 3)], []),
    "before the only request": ([STRAY, REQUEST], [(UNPAIRED, 1)], []),
    "in another stream": (without("seq", REQUEST, but(RESPONSE, stream="x")), [(UNPAIRED, 2)], []),
    "a log of responses alone": ([RESPONSE, STRAY], [], []),
    "a response logged first": ([RESPONSE, REQUEST], [], []),
    "a response with no id": ([REQUEST, but(RESPONSE, request=None)], [], []),
    "an id that the provider gave": ([but(REQUEST, request=None), RESPONSE], [], []),
    "a known result replayed": ([CALL, EFFECT, RESULT, CALL, RESULT], [], [(REPEATED, 5)]),
    "a replay that differs": (
        [CALL, EFFECT, but(RESULT, content="a"), CALL, but(RESULT, content="b")],
        [(UNPAIRED, 5)],
        [(REPEATED, 5)],
    ),
    "a replay with no effect": ([CALL, RESULT, CALL, RESULT], [(REPEATED, 4)], [(REPEATED, 4)]),
    "a replay with a later effect": (
        [CALL, EFFECT, RESULT, CALL, RESULT, but(EFFECT, key="refund-8")],
        [(REPEATED, 5)],
        [(REPEATED, 5)],
    ),
    "a result that nobody asked for again": (
        [CALL, EFFECT, RESULT, RESULT],
        [(REPEATED, 4)],
        [(REPEATED, 4)],
    ),
    "a cancelled approval": ([CALL, WITHDRAW, but(RESULT, status="cancelled")], [], [(INVALID, 2)]),
    "a run after it": ([CALL, ALLOW, WITHDRAW, EFFECT, ERROR], [("log-approval", 4)], [(INVALID, 3)]),
    "a cancel that is too late": ([CALL, ALLOW, RESULT, WITHDRAW], [], [(INVALID, 4)]),
    "a compaction between turns": ([START, END, but(COMPACTION, turn=None)], [], [(INVALID, 3)]),
}


@pytest.mark.parametrize(("story", "now", "then"), CASES.values(), ids=CASES)
def test_rule(tmp_path, story, now, then):
    log = write(tmp_path / "a.jsonl", native(without("seq", *story)))
    assert (places(audit(log)), places(audit(log, rules=1))) == (now, then)


def test_revision_1_compared_no_number(tmp_path):
    log = write(tmp_path / "a.jsonl", native([RESPONSE]))
    settings = pattern(never={"tokens.input": "> 5"})
    assert (codes(audit(log, **settings)), codes(audit(log, rules=1, **settings))) == ({"log-pattern"}, set())


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        pytest.param([REPLY, COMPACTION, PROMPT, REQUEST], [], id="afresh"),
        pytest.param([PROMPT, COMPACTION, REQUEST], [("log-replay", 3)], id="what was compacted is gone"),
        pytest.param([PROMPT, but(COMPACTION, stream="x"), REQUEST], [], id="another stream's"),
    ],
)
def test_replay_after_a_compaction(tmp_path, story, expected):
    assert places(audit(write(tmp_path / "a.jsonl", native(without("seq", *story))), replay=True)) == expected


@pytest.mark.parametrize(
    "outcome",
    [
        {"result": {"content": [{"type": "text", "text": "Traceback"}]}},
        {"result": {"content": [{"type": "resource", "resource": {"text": "Traceback"}}]}},
        {"result": {"content": [], "structured_content": {"log": ["Traceback"]}}},
        {"result": None, "error": {"message": "Traceback"}, "status": "failed"},
    ],
)
def test_the_output_of_a_codex_mcp_call_is_its_content(tmp_path, outcome):
    item = {"id": "c", "type": "mcp_tool_call", "tool": "query", **outcome}
    log = write(tmp_path / "a.jsonl", [{"type": "item.completed", "item": item}])
    settings = pattern(never={"kind": "tool_result", "content": "Traceback"})
    assert places(audit(log, **settings)) == [("log-pattern", 1)]
    assert "log-pattern" not in codes(audit(log, rules=1, **settings))


def claude(kind, **fields):
    return {"type": kind, "session_id": "s", **fields}


INIT, DONE = claude("system", subtype="init"), claude("result", subtype="success")
USE = claude("assistant", message={"id": "m", "content": [{"type": "tool_use", "id": "c", "name": "Bash"}]})
ANSWER = claude("user", message={"content": [{"type": "tool_result", "tool_use_id": "c", "content": "ok"}]})
DEFERRED = but(DONE, stop_reason="tool_deferred", deferred_tool_use={"id": "c", "name": "Bash"})
RUNS = {
    "it waits": ([[INIT, USE, DEFERRED]], []),
    "another call was deferred": (
        [[INIT, USE, but(DEFERRED, deferred_tool_use={"id": "x"})]],
        [(UNPAIRED, 2)],
    ),
    "it is resumed": ([[INIT, USE, DEFERRED, INIT, ANSWER, DONE]], []),
    "it is answered before the next turn": ([[INIT, USE, DEFERRED, ANSWER, INIT, DONE]], []),
    "it is made again and lost": ([[INIT, USE, DEFERRED, INIT, USE, DONE]], [(UNPAIRED, 5)]),
    "it is resumed in another log": ([[INIT, ANSWER, DONE], [INIT, USE, DEFERRED]], []),
    "which alone shows no call": ([[INIT, ANSWER, DONE]], [(UNPAIRED, 2)]),
}


@pytest.mark.parametrize(("runs", "expected"), RUNS.values(), ids=RUNS)
def test_a_call_that_a_hook_deferred(tmp_path, runs, expected):
    logs = [write(tmp_path / f"{number}.jsonl", rows) for number, rows in enumerate(runs)]
    assert places(audit(*logs)) == expected


def test_joined_runs_do_not_confuse_the_turns_that_the_adapter_counts(tmp_path):
    runs = {9: [INIT, ANSWER, DONE], 0: [INIT, USE, DEFERRED]}
    logs = [write(tmp_path / f"{at}.jsonl", [but(row, timestamp=iso(at)) for row in runs[at]]) for at in runs]
    assert audit(*logs, stream_by="session_id").findings == []


def test_revision_1_knew_no_deferral(tmp_path):
    assert places(audit(write(tmp_path / "a.jsonl", [INIT, USE, DEFERRED]), rules=1)) == [(UNPAIRED, 2)]


@pytest.mark.parametrize(("failed", "expected"), [(True, set()), (False, {"log-approval"})])
def test_a_cancelled_approval_in_deepseek_harness_is_no_refusal(tmp_path, failed, expected):
    rows = [
        {"type": "tool/call", "data": {"callId": "c", "name": "bash"}},
        {"type": "approval/asked", "data": {"id": "a", "callId": "c"}},
        {"type": "approval/decided", "data": {"id": "a", "outcome": "cancelled"}},
        {"type": "tool/result", "data": {"callId": "c", "isError": failed}},
    ]
    log = write(tmp_path / "a.jsonl", rows)
    assert (codes(audit(log)), codes(audit(log, rules=1))) == (expected, expected | {"log-denied"})
