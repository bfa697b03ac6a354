"""A clean native event log of any length, for the benchmark."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from textwrap import indent
from typing import Any

import orjson

STREAMS = 8
START = datetime(2026, 1, 1, tzinfo=UTC)


# One pattern of each form, all of which hold. `same` and `per` have a value for each turn or call.
PATTERNS = """\
patterns:
  - {never: {kind: response, tokens.input: "> 5000"}}
  - {never: {kind: tool_call, tool: {not: [read, shell]}}}
  - {after: {kind: effect}, never: {kind: request}, same: [turn]}
  - {after: {kind: tool_call, tool: shell}, never: {kind: turn_start}, until: {kind: turn_end}}
  - {match: {kind: effect}, preceded_by: {decision: allow}, same: [call]}
  - {match: {kind: turn_end}, exactly: 1, per: [turn]}
"""
EVENTS_A_TURN = 12


def write_check(folder: Path, count: int, settings: str) -> None:
    """A log, and a policy whose check `log` holds it to the settings."""
    folder.mkdir(parents=True)
    write_events(folder / "log.jsonl", count)
    check = indent(f"name: log\nfiles: log.jsonl\n{settings}", " " * 8)
    policy = f"version: 1\ngates:\n  release:\n    logs:\n      -\n{check}"
    (folder / "qagate.yaml").write_text(policy, encoding="utf-8")


def turn(number: int) -> Iterator[dict[str, Any]]:
    """One prompt, one model call and two tool calls, of which one is approved and changes something."""
    request, read, write = f"req-{number}", f"call-{number}-a", f"call-{number}-b"
    yield {"kind": "turn_start"}
    yield {"kind": "message", "role": "user", "content": f"Refund order {number} and tell the customer"}
    yield {"kind": "request", "request": request}
    yield {"kind": "response", "request": request, "status": "ok", "tokens": {"input": 1200, "output": 80}}
    yield {"kind": "tool_call", "call": read, "tool": "read"}
    yield {"kind": "tool_result", "call": read, "tool": "read", "content": f"order {number}: paid, shipped"}
    yield {"kind": "tool_call", "call": write, "tool": "shell"}
    yield {"kind": "approval", "call": write, "decision": "allow"}
    yield {"kind": "effect", "call": write, "key": f"refund-{number}"}
    yield {"kind": "tool_result", "call": write, "tool": "shell", "status": "ok", "content": "refunded"}
    yield {"kind": "message", "role": "assistant", "content": "The refund is on its way."}
    yield {"kind": "turn_end", "status": "completed"}


def write_events(path: Path, count: int) -> None:
    """Exactly `count` events: whole turns, spread over a few streams, then filler."""
    seqs = [0] * STREAMS
    written = number = 0
    with Path(path).open("wb") as file:
        while written < count:
            events, stream = list(turn(number)), number % STREAMS
            if len(events) > count - written:
                events = [{"kind": "other", "turn": ""}] * (count - written)
            for event in events:
                seqs[stream] += 1
                written += 1
                time = START + timedelta(milliseconds=written)
                place = {"stream": f"s{stream}", "seq": seqs[stream], "time": time, "turn": f"t{number}"}
                file.write(orjson.dumps({"type": "event", **place, **event}, option=orjson.OPT_UTC_Z) + b"\n")
            number += 1
