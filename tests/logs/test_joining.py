"""`stream_by`: streams joined across files by a field, in order of time."""

import random
from dataclasses import replace

import pytest
from logs.auditing import GITHUB_TOKEN, asset, audit, but, check_of, codes, pattern, sent, without, write
from logs.writers import CALL, CLEAN, EFFECT, END, REPLY, RESULT, START, codex_exec, iso, native

from qagate.adapters.document import Document
from qagate.checks.logs.events import Event, times_of
from qagate.checks.logs.findings import audit_logs
from qagate.checks.logs.formats.registry import open_log


def process(name, second, *story, thread="one"):
    """A process has its own stream and its own `seq`."""
    place = {"stream": name, "session": {"thread": thread}}
    return native([{**place, "time": iso(second + n), **event} for n, event in enumerate(story)])


def joined(folder, *files, stream_by="session.thread", **settings):
    logs = [write(folder / name, rows) for name, rows in zip("abc", files, strict=False)]
    return audit(*logs, stream_by=stream_by, **settings)


def found(audited):
    return [(finding.code, finding.effect, str(finding.sources[0])) for finding in audited.findings]


BEFORE, AFTER = process("p1", 0, START, CALL), process("p2", 30, RESULT, END)
CASES = {
    "a turn ends after a restart": ([AFTER, BEFORE], []),
    "in one file, out of order": ([AFTER + BEFORE], []),
    "another thread's does not": (
        [process("p1", 0, START), process("p2", 30, END, thread="two")],
        [("log-terminal", "block", "a:1")],
    ),
    "a turn goes on after a restart": (
        [process("p2", 30, REPLY), process("p1", 0, START, END)],
        [("log-after-terminal", "block", "a:1")],
    ),
    "an effect is repeated after a restart": (
        [process("p1", 0, EFFECT), process("p2", 30, REPLY, EFFECT)],
        [("log-effect-repeated", "block", "b:2")],
    ),
    "seq is of the original stream": (
        [BEFORE, process("p2", 30, RESULT, but(END, seq=3))],
        [("log-sequence", "block", "b:2")],
    ),
    "a secret is still found": (
        [BEFORE, process("p2", 30, but(RESULT, content=GITHUB_TOKEN), END)],
        [("log-secret", "block", "b:1")],
    ),
    "a clock that steps back reorders no stream": (
        [process("p1", 9, START, REPLY, but(END, time=iso(0)))],
        [],
    ),
    "some events have no time": ([process("p2", 30, but(RESULT, time=None), END), BEFORE], []),
    "a stream has none": (
        [process("p1", 0, REPLY), process("p2", 0, *without("time", REPLY))],
        [("log-unsupported", "block", "b:1")],
    ),
    "which is fine if nothing joins it": ([process("p1", 0, *without("time", START, END))], []),
    "only one event has the field": ([BEFORE, process("p2", 30, but(RESULT, session=None), END)], []),
    "a result goes with its call": (
        [process("p1", 0, CALL, but(REPLY, session={"thread": 2}), but(RESULT, session=None))],
        [],
    ),
    "a stream without the field": (
        [AFTER, BEFORE, process("p3", 0, START, thread=None)],
        [("log-terminal", "block", "c:1"), ("log-unsupported", "warn", "c:1")],
    ),
    "no event has the field": ([native(CLEAN)], [("log-unsupported", "block", "a")]),
    "an empty log": ([BEFORE + AFTER, []], [("evidence-missing", "block", "b")]),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_rule(tmp_path, files, expected):
    assert found(joined(tmp_path, *files)) == expected


def test_a_timeline_says_which_events_are_of_another_file(tmp_path):
    ban = pattern(after={"kind": "tool_call"}, never={"kind": "turn_end"})
    (finding,) = joined(tmp_path, AFTER, BEFORE, **ban).findings
    assert [(moment.line, moment.summary, moment.at_fault) for moment in finding.timeline] == [
        (None, "turn_start t (seq 1) at b:1", False),
        (None, "tool_call c1 shell (seq 2) at b:2", False),
        (1, "tool_result c1 ok (seq 1)", False),
        (2, "turn_end t completed (seq 2)", True),
    ]


def test_figures_stay_with_each_file(tmp_path):
    first, second = process("p1", 0, START, asset("Be brief.")), process("p2", 30, *sent("Be brief."), END)
    audited = joined(tmp_path, first, second, assets=[{"name": "*", "next_request": True}])
    one, two = audited.figures.values()
    assert (audited.findings, one["events"], two["events"], two["not_checked"]) == ([], 2, 3, [])
    assert [(row["line"], row["request_line"], row["request_log"]) for row in one["assets"]] == [(2, 1, "b")]


def test_joining_by_turn_keeps_an_event_that_names_none_with_its_call(tmp_path):
    assert found(joined(tmp_path, native([CALL, but(RESULT, turn=None)]), stream_by="turn")) == []


def test_logs_with_no_times_cannot_be_joined(tmp_path):
    audited = joined(tmp_path, codex_exec(CLEAN), codex_exec(CLEAN), stream_by="thread_id")
    assert codes(audited) == {"log-unsupported"}


@pytest.mark.parametrize("seed", range(10))
def test_how_processes_are_spread_over_files_changes_nothing(tmp_path, seed):
    chance, files = random.Random(seed), [[], [], []]
    steps = [{"kind": "other", "name": "step", "n": n} for n in range(300)]
    starts = [(thread, start) for thread in ("one", "two") for start in range(0, 300, 50)]
    for thread, start in chance.sample(starts, len(starts)):
        chance.choice(files).extend(
            process(f"{thread}{start}", start, *steps[start : start + 50], thread=thread)
        )
    # Each ban is broken by any event that is put too late.
    bans = [{"after": {"n": f">= {n}"}, "never": {"n": f"< {n}"}} for n in range(25, 300, 25)]
    counted = {"match": {"name": "step"}, "exactly": "300", "per": "stream"}
    assert found(joined(tmp_path, *filter(None, files), patterns=[*bans, counted])) == []


@pytest.mark.parametrize("rows", [BEFORE + AFTER, AFTER + BEFORE], ids=["in order", "out of order"])
@pytest.mark.parametrize(
    ("length", "is_told"), [(3, True), (4, False), (5, False)], ids=["cut", "the same", "grown"]
)
def test_a_log_that_changes_between_its_two_readings(tmp_path, rows, length, is_told):
    later = [*rows, *process("p3", 60, REPLY)][:length]
    first, second = (
        open_log(Document(write(tmp_path / name, own)), "a", None)
        for name, own in [("a", rows), ("b", later)]
    )
    readings = [first.read]
    log = replace(first, read=lambda: (readings.pop() if readings else second.read)())
    audited = audit_logs([log], check_of(stream_by="session.thread"), (), by_path=False)
    assert "evidence-unreadable" in codes(audited) if is_told else not audited.findings


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("2026-01-01T08:00:00.250+08:00", 1767225600.25),
        ("2026-01-01 00:00:00", 1767225600),
        ("1767225600000", 1767225600),
        (1767225600.5, 1767225600.5),
        ("0001-01-01T00:00:00Z", 0),
        ("soon", 0),
        (None, 0),
    ],
)
def test_a_time_is_the_same_beside_times_of_another_spelling(written, seconds):
    events = [Event("other", 1, {"time": time}) for time in ("2026-01-01T00:00:01Z", written)]
    assert times_of(events) == [1767225601, seconds]
