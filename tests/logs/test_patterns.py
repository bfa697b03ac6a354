"""Each form of pattern: a fault planted in a clean log, its edges, and what cannot be checked."""

import pytest
from logs.auditing import audit, audit_story, but, codes, figures, pattern, places, without, write
from logs.writers import (
    CALL,
    CANCEL,
    CLEAN,
    END,
    MAPPING,
    PROMPT,
    REQUEST,
    RESPONSE,
    RESULT,
    START,
    mapped,
    native,
)

from qagate import api
from qagate.model.errors import InputError
from qagate.model.limits import LIKE_FINDINGS


def note(name, **fields):
    return {"kind": "other", "name": name, **fields}


def found(folder, story, **settings):
    audited = audit(write(folder / "a.jsonl", native(story)), **settings)
    return [(f.code[4:], f.effect, *(at.line for at in f.sources)) for f in audited.findings]


SLOW = pattern(never={"kind": "tool_result", "duration_ms": "> 5000"})
FOREIGN = pattern(never={"kind": "other", "scope": {"not": ["ws-a", "global"]}})
BACK_OFF = pattern(
    after={"kind": "response", "status": ["401", "429"]}, never={"kind": "request"}, same="turn"
)
ONE_TURN = pattern(after={"kind": "tool_call"}, never={"kind": "turn_start"}, until={"kind": "turn_end"})
ACCEPTED = pattern(match={"name": "started"}, preceded_by={"name": "accepted"}, same="job")
ONCE = pattern(match={"name": "done"}, exactly="1", per="item")
SESSION = [
    START,
    note("accepted", job=1, scope="ws-a"),
    note("started", job="1", item="apple"),
    REQUEST,
    RESPONSE,
    CALL,
    but(RESULT, duration_ms=5000),
    note("done", item="apple"),
    but(REQUEST, request="q2"),
    END,
    but(START, turn="u"),
    but(END, turn="u"),
]
# The pattern, the lines to change, then the lines of the finding and one more that its timeline must show.
PLANTED = {
    "a comparison": (SLOW, {7: but(RESULT, duration_ms=5000.5)}, [7], 6),
    "not": (FOREIGN, {2: note("accepted", scope="ws-b")}, [2], 1),
    "after with never": (BACK_OFF, {5: but(RESPONSE, status=429)}, [9], 5),
    "until": (ONE_TURN, {10: but(START, turn="u"), 11: END}, [10], 6),
    "preceded_by": (ACCEPTED, {2: note("accepted", job=2)}, [3], 2),
    "exactly, too many": (pattern(match={"name": "done"}, exactly="1"), {3: note("done")}, [8], 7),
    "exactly, too few": (pattern(match={"name": "done"}, exactly="1"), {8: note("lost")}, [None], None),
    "per, too many": (ONCE, {3: note("done", item="apple")}, [3, 8], None),
    "per, too few": (ONCE, {8: note("lost")}, [3], None),
}


@pytest.mark.parametrize(("settings", "changes", "lines", "shown"), PLANTED.values(), ids=PLANTED)
def test_a_planted_fault_is_found_at_its_lines(tmp_path, settings, changes, lines, shown):
    assert found(tmp_path, SESSION, **settings) == []
    story = [changes.get(line, event) for line, event in enumerate(SESSION, 1)]
    (finding,) = audit(write(tmp_path / "a.jsonl", native(story)), **settings).findings
    assert (finding.code, finding.effect) == ("log-pattern", "block")
    assert [at.line for at in finding.sources] == lines
    assert shown is None or shown in [moment.line for moment in finding.timeline]


@pytest.mark.parametrize(
    ("wanted", "value", "matches"),
    [
        *((text, 5, True) for text in ("> 4", ">=5", "< 5.5", "<= 5", "== 5", "== 5.0", "!= 4", "> -1e3")),
        *((text, 5, False) for text in ("> 5", "< 5", "!= 5", "== 6")),
        ("> 5", 10, True),
        ("> 0", True, False),
        ("> 5", [1, {"n": 6}], True),
        (["> 9", "3"], 3, True),
        ("> 5", "> 5", True),
        ("5", 5.0, True),
        ("5.0", 5, True),
        ("5.0", "5", False),
        ("007", 7, False),
        ("True", True, True),
        ("1", True, False),
        ({"not": "0"}, 0.0, False),
        ("> 5", "6", False),
        ("!= 5", "five", False),
        ("> quoted", "> quoted", True),
        (">=1.2.3", ">=1.2.3", True),
        ("<error>*", "<error>no disk", True),
        ({"not": "> 5"}, 5, True),
        ({"not": "> 5"}, 6, False),
        ({"not": "a*"}, "b", True),
        ({"not": "a*"}, "ab", False),
        ({"not": "a"}, ["a", "b"], False),
        ({"not": "a"}, ["b", "c"], True),
        ({"not": "a"}, None, False),
        ({"not": "a"}, False, True),
    ],
)
def test_what_a_value_matches(tmp_path, wanted, value, matches):
    faults = found(tmp_path, [note("n", value=value)], **pattern(never={"value": wanted}))
    assert [fault for fault in faults if fault[1] == "block"] == [("pattern", "block", 1)] * matches


@pytest.mark.parametrize(
    ("wanted", "status", "matches"),
    [
        (">= 500", 503, True),
        (">= 500", "503", True),
        (">= 500", 429, False),
        (">= 500", "error", False),
        ({"not": "ok"}, 200, False),
        ({"not": "200"}, 200, False),
        ({"not": "200"}, 204, True),
        ({"not": "failed"}, 500, False),
        ({"not": ["ok", "< 500"]}, 429, False),
        ({"not": ["ok", "< 500"]}, 500, True),
    ],
)
@pytest.mark.parametrize("name", ["events", "mapped"])
def test_a_status_is_seen_as_written_and_as_translated(tmp_path, name, wanted, status, matches):
    story = [but(RESPONSE, status=status)]
    path = write(tmp_path / "a.jsonl", mapped(story) if name == "mapped" else native(story))
    audited = audit(path, mapping=MAPPING if name == "mapped" else None, **pattern(never={"status": wanted}))
    assert ("log-pattern" in codes(audited)) == matches


LIMITED = but(RESPONSE, status=429)
AGAIN = pattern(after={"name": "a"}, never={"name": "a"})
LOCKED = pattern(after={"name": "lock"}, never={"name": "*"}, until={"name": "unlock"}, same="file")
EDGES = {
    "any kind but": (
        [START, PROMPT, END],
        pattern(never={"kind": {"not": "turn_*"}}),
        [("pattern", "block", 2)],
    ),
    "any tool but, in any case": ([CALL, RESULT], pattern(never={"tool": {"not": "SHELL"}}), []),
    "a ban is on what comes later": ([REQUEST, LIMITED], BACK_OFF, []),
    "a ban is on its own turn": ([REQUEST, LIMITED, but(REQUEST, turn="u")], BACK_OFF, []),
    "a ban is on its own stream": (without("seq", REQUEST, LIMITED, but(REQUEST, stream="x")), BACK_OFF, []),
    "no event breaks its own ban": ([note("a")], AGAIN, []),
    "but the next one does": ([note("a"), note("a")], AGAIN, [("pattern", "block", 2)]),
    "a ban outlasts many events": (
        [note("a"), *[note("b")] * 500, note("a")],
        AGAIN,
        [("pattern", "block", 502)],
    ),
    "the end of a ban does not break it": ([note("lock", file=1), note("unlock", file=1)], LOCKED, []),
    "until obeys same": (
        [note("lock", file=1), note("unlock", file=2), note("write", file=1)],
        LOCKED,
        [("pattern", "block", 3)],
    ),
    "a ban begins again": (
        [note(name, file=1) for name in ("lock", "unlock", "write", "lock", "write")],
        LOCKED,
        [("pattern", "block", 5)],
    ),
    "a ban on an event with no such field": (
        [note("lock"), note("write", file=1)],
        LOCKED,
        [("unsupported", "warn", 1)],
    ),
    "a ban in a log with no such field": (
        without("turn", REQUEST, LIMITED, REQUEST),
        BACK_OFF,
        [("unsupported", "warn", 2), ("unsupported", "block", None)],
    ),
    "the stream is always the same": (
        without("stream", note("a"), note("a")),
        pattern(after={"name": "a"}, never={"name": "a"}, same="stream"),
        [("pattern", "block", 2)],
    ),
    "looking back is not looking ahead": (
        [note("started", job=1), note("accepted", job=1)],
        ACCEPTED,
        [("pattern", "block", 1)],
    ),
    "one event precedes many": ([note("accepted", job=1), *[note("started", job=1)] * 2], ACCEPTED, []),
    "nothing precedes itself": (
        [note("a"), note("a")],
        pattern(match={"name": "a"}, preceded_by={"name": "a"}),
        [("pattern", "block", 1)],
    ),
    "absent is not the same": (
        [note("accepted"), note("started"), note("x", job=1)],
        ACCEPTED,
        [("pattern", "block", 2)],
    ),
    "exactly none": ([note("a")], pattern(match={"name": "a"}, exactly="0"), [("pattern", "block", 1)]),
    "per two fields": (
        [note("done", item=1, try_=1), note("done", item=1, try_=2), note("begun", item=2, try_=1)],
        pattern(match={"name": "done"}, exactly="1", per=["item", "try_"]),
        [("pattern", "block", 3)],
    ),
    "at most, per": (
        [note("done", item=1), note("begun", item=2), note("done", item="1")],
        pattern(match={"name": "done"}, at_most="1", per="item"),
        [("pattern", "block", 1, 3)],
    ),
    "a match that cannot be counted": (
        [note("done", item=1), note("done")],
        ONCE,
        [("unsupported", "warn", 2)],
    ),
    "a mistyped per": (
        [note("done", itme=1)],
        ONCE,
        [("unsupported", "warn", 1), ("unsupported", "block", None)],
    ),
    "nothing to count": ([note("idle")], ONCE, [("unsupported", "warn", None)]),
    "a number in quotes": ([CALL, but(RESULT, duration_ms="6000")], SLOW, [("unsupported", "warn", None)]),
    "a unit, against numbers": (
        [note("a", took=9)],
        pattern(never={"took": "> 5s"}),
        [("unsupported", "block", None)],
    ),
    "a unit, against text": (
        [note("a", took="> 9s"), note("b", took=1)],
        pattern(never={"took": "> 5s"}),
        [],
    ),
}


@pytest.mark.parametrize(("story", "settings", "expected"), EDGES.values(), ids=EDGES)
def test_edge(tmp_path, story, settings, expected):
    assert found(tmp_path, story, **settings) == expected


def test_per_counts_over_all_the_logs_and_names_the_value_and_its_lines(tmp_path):
    first = write(tmp_path / "a.jsonl", native([note("begun", item="apple"), note("done", item="mango")]))
    second = write(tmp_path / "b.jsonl", native([note("done", item="mango"), note("done", item="apple")]))
    (finding,) = audit(first, second, **ONCE).findings
    assert finding.message == (
        "for item `mango`, {name: done} matches 2 events (a.jsonl:2, b.jsonl:1), and must match exactly 1"
    )


def test_the_default_stream_is_the_file(tmp_path):
    logs = [write(tmp_path / f"{name}.jsonl", [note(name)]) for name in ("done", "idle")]
    (finding,) = audit(*logs, **pattern(match={"name": "done"}, at_least="1", per="stream")).findings
    assert str(finding.sources[0]) == "idle.jsonl:1"


def test_a_flood_of_values_is_cut_and_counted(tmp_path):
    log = write(tmp_path / "a.jsonl", [note("begun", item=number) for number in range(1500)])
    findings = audit(log, **ONCE).findings
    assert (len(findings), findings[-1].message) == (LIKE_FINDINGS, "and 501 more like these")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("codex-exec", pattern(after=CANCEL, never={"kind": "request"})),
        ("codex-exec", pattern(match={"kind": "tool_call"}, preceded_by={"kind": "approval"})),
        ("codex-exec", pattern(after={"status": "denied"}, never={"kind": "request"})),
        ("otlp", pattern(after={"kind": "tool_call"}, never={"kind": "request"}, until={"kind": "turn_end"})),
        ("claude-code-stream-json", BACK_OFF),
        ("deepseek-harness", pattern(never={"status": ">= 500"})),
        ("text", pattern(match={"kind": "tool_call"}, exactly="0", per="content")),
    ],
)
def test_what_a_format_cannot_show_is_not_checked(tmp_path, name, settings):
    audited = audit_story(tmp_path, name, CLEAN, **settings)
    assert codes(audited, "block") == {"log-unsupported"}
    assert "log-pattern" in figures(audited)["not_checked"]


def test_other_formats_give_their_numbers_as_numbers(tmp_path):
    request = {"auditID": "a", "stage": "ResponseComplete", "responseStatus": {"code": 503}}
    span = {"traceId": "t", "spanId": "s", "attributes": [{"key": "rows", "value": {"intValue": "12"}}]}
    for row, never in (
        (request, {"kind": "response", "status": ">= 500"}),
        ({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}, {"rows": "> 9"}),
    ):
        assert places(audit(write(tmp_path / "a.jsonl", [row]), **pattern(never=never))) == [
            ("log-pattern", 1)
        ]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("patterns: [{never: {kind: toolcall}}]", "did you mean `tool_call`"),
        ("patterns: [{never: {kind: {not: toolcall}}}]", "did you mean `tool_call`"),
        ("patterns: [{never: {kind: {not: '*'}}}]", "nothing could match"),
        ("patterns: [{never: {}}]", "write the fields"),
        ("patterns: [{never: {tool: []}}]", "lists no value"),
        ("patterns: [{never: {tool: {not: []}}}]", "lists no value"),
        ("patterns: [{never: {tool: {not: {not: a}}}}]", "expected one value"),
        ("patterns: [{never: {n: {gt: 5}}}]", "a comparison such as"),
        ("patterns: [{never: {duration_ms: '> 5s'}}]", "plain number"),
        ("patterns: [{never: {tokens.input: '=> 5'}}]", "plain number"),
        ("patterns: [{never: {retryCount: '>'}}]", "plain number"),
        ("patterns: [{never: {status: '!= ok'}}]", "{not: WORD}"),
        ("patterns: [{}]", "a pattern is one of"),
        ("patterns: [{match: {kind: effect}}]", "needs `exactly`, or `at_least`"),
        ("patterns: [{after: {kind: effect}}]", "needs `expect`, or `never`"),
        ("patterns: [{never: {name: a}, until: {name: b}}]", "needs `after`"),
        ("patterns: [{never: {name: a}, same: [turn]}]", "needs `after`"),
        ("patterns: [{preceded_by: {name: a}}]", "needs `match`"),
        ("patterns: [{match: {name: a}, preceeded_by: {name: b}}]", "did you mean `preceded_by`"),
        ("patterns: [{never: {name: a}, within: 1s}]", "do not go together"),
        ("patterns: [{never: {name: a}, per: [turn]}]", "do not go together"),
        ("patterns: [{after: {name: a}, expect: {name: b}, until: {name: c}}]", "do not go together"),
        ("patterns: [{after: {name: a}, expect: {name: b}, never: {name: c}}]", "do not go together"),
        ("patterns: [{after: {name: a}, never: {name: b}, until: {name: b}}]", "lifts the ban"),
        ("patterns: [{match: {name: a}, exactly: 1, at_most: 2}]", "do not go together"),
        ("patterns: [{match: {name: a}, at_least: 2, at_most: 1}]", "less than"),
        ("assets: [{name: a, scopes: b}]", "did you mean `scope`"),
        ("assets: [{name: a, scope: []}]", "lists no value"),
        ("assets: [{scope: b}]", "`name` is missing"),
        ("stream_by: [a, b]", "expected one value"),
    ],
)
def test_what_could_never_be_checked_is_refused_at_its_line(tmp_path, setting, cause):
    check = f"- name: a\n      files: a.jsonl\n      {setting}\n"
    write(tmp_path / "qagate.yaml", f"version: 1\ngates:\n  release:\n    logs:\n    {check}")
    with pytest.raises(InputError) as refusal:
        api.validate(cwd=tmp_path)
    (problem,) = refusal.value.problems
    assert problem.at.line == 7
    assert cause in f"{problem.cause} {problem.fix}"
