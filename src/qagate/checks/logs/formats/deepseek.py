"""The session logs of deepseek-harness."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import Event, dig
from qagate.checks.logs.formats.base import (
    LogAdapter,
    Row,
    Translator,
    label,
    optional_label,
    text_of,
    tokens_of,
    whole_number,
)
from qagate.checks.logs.formats.jsonl import read_with

_PACKED = ("text-chunks", "reasoning-chunks", "tool-call-chunks")
# What comes before the slash in the types that no rule reads.
_FAMILIES = frozenset({
    *("agent", "agent-preset", "approval", "assistant", "command", "compaction", "feedback", "goal", "hook"),
    *("llm", "permission", "plan", "request", "sandbox", "schedule", "session", "step", "subagent", "team"),
    *("todo", "tool-workflow", "web", *_PACKED),
})  # fmt: skip
_ENDINGS = {"aborted": "cancelled", "error": "failed", "max-tokens": "failed", "blocked": "failed"}
# How the harness shows a skill to the model, whether the model or the user asked for it.
_SKILL = (
    r'(?s)<skill_content name="([^"]+)">\n.*?'
    r"<skill_instructions>\n(.*)\n</skill_instructions>\n</skill_content>"
)


class _DeepSeek(Translator):
    def __init__(self) -> None:
        super().__init__()
        self._tools: dict[str, str] = {}
        self._asked: dict[str, str] = {}
        # The status that a call which was not allowed ends with.
        self._stopped: dict[str, str] = {}
        self._latest_call = ""

    def translate(self, row: Row) -> list[Event]:
        name, milliseconds = row["type"], row.get("time", row.get("time0"))
        self.time = None if milliseconds is None else milliseconds / 1000
        if name == "session":
            self.stream = label(row["id"])
            header = self.other(name)
            # Numbers start at zero, so the loss of the first events shows as a gap after this.
            header.seq = -1
            return [header]
        data = row["data"]
        events = list(self._events(name, data)) or [self.other(name, known=name.split("/")[0] in _FAMILIES)]
        if (seq := row.get("seq", row.get("seq0"))) is not None:
            events[0].seq = whole_number(seq)
        if name in _PACKED:
            events[0].covers = len(data["args"] if "args" in data else data["texts"])
        if self.rules >= 2:
            events += self._assets(data, events[-1])
        return events

    def _assets(self, data: Row, last: Event) -> Iterator[Event]:
        """A skill has a name and a body. A file of instructions has a path, a folder and a SHA-1."""
        source = dig(data, "source.kind") if last.kind == "message" else None
        is_loaded = last.fields.get("tool") == "skill" and last.fields.get("status") == "ok"
        if source == "agent-instructions":
            for change in data["source"].get("changes") or ():
                if change["action"] != "remove":
                    folder = change["scope"].partition("\0")[0]
                    yield self._asset(name=label(change["path"]), scope=folder, version=change.get("digest"))
        elif (is_loaded or source == "skill-invocation") and (
            skill := re.match(_SKILL, last.fields["content"])
        ):
            yield self._asset(name=f"skill/{skill[1]}", sha256=sha256(skill[2].encode()).hexdigest())

    def _asset(self, **fields: Any) -> Event:
        event = self.event("asset", **fields)
        # The line is already an event, and a pattern on its own fields must not count it twice.
        event.raw = None
        return event

    def _events(self, name: str, data: Row) -> Iterator[Event]:
        turn = optional_label(data.get("turn"))
        step = f"turn {turn} step {data.get('step')}"
        if name == "turn/start":
            yield self.event("turn_start", turn=turn)
        elif name == "turn/end":
            reason = label(data["reason"]["kind"])
            yield self.event("turn_end", turn=turn, status=_ENDINGS.get(reason, reason))
        elif name == "step/start":
            yield self.event("request", turn=turn, request=step)
        elif name == "assistant/message":
            yield self.event("response", turn=turn, request=step, status="ok", tokens=_usage(data))
            content = text_of(data.get("message", data).get("content"))
            yield self.event("message", turn=turn, role="assistant", content=content)
        elif name == "user/message":
            yield self.event("message", role="user", content=text_of(data.get("content")))
        elif name.startswith("tool/"):
            yield from self._tool(name, data, turn)
        else:
            yield from self._decision(name, data)

    def _tool(self, name: str, data: Row, turn: str) -> Iterator[Event]:
        if name in ("tool/call", "tool/code-dispatch-start"):
            inner = None if name == "tool/call" else True
            yield self._call(label(data["subCallId" if inner else "callId"]), data, turn, inner)
        elif name == "tool/code-dispatch":
            call = label(data["subCallId"])
            if call not in self._tools:
                yield self._call(call, data, turn, inner=True)
            yield self._result(call, data, data, turn)
        elif name == "tool/result" and self.row.get("surfaceOp", "append") != "append":
            # Compaction rewrites an old result for the model; nothing has run again.
            yield self.other(name)
        elif name == "tool/result":
            message = data.get("message")
            call = label(message["source"]["callId"] if message else data["callId"])
            if (data.get("error") or {}).get("code") == "TOOL_NOT_STARTED":
                # Recovery from a crash answers a call that was never logged.
                yield self.other(name)
            else:
                yield self._result(call, data, message["content"][0] if message else data, turn)

    def _call(self, call: str, data: Row, turn: str, inner: bool | None) -> Event:
        tool = self._tools[call] = label(data["name"])
        self._latest_call = call
        return self.event(
            "tool_call", turn=turn, call=call, tool=tool, content=data.get("arguments"), inner=inner
        )

    def _result(self, call: str, data: Row, outcome: Row, turn: str) -> Event:
        if not outcome.get("isError"):
            status = "ok"
        elif call in self._stopped:
            status = self._stopped[call]
        else:
            status = (
                "cancelled" if str((data.get("error") or {}).get("code")).startswith("ABORTED") else "error"
            )
        tool, content = self._tools.pop(call, None), text_of(outcome.get("content"))
        return self.event("tool_result", turn=turn, call=call, tool=tool, status=status, content=content)

    def _decision(self, name: str, data: Row) -> Iterator[Event]:
        if name == "approval/asked":
            self._asked[label(data["id"])] = optional_label(data.get("callId"))
        elif name == "approval/decided":
            call = self._asked.pop(label(data["id"]), "")
            outcome = label(data["outcome"])
            if outcome == "cancelled" and self.rules >= 2:
                yield self._approval(call, "cancel")
            else:
                yield self._approval(call, "allow" if outcome.startswith("allowed") else "deny")
        elif name == "hook/result" and data.get("decision") in ("block", "deny"):
            # A hook names no call. One that runs before a tool follows that tool's call at once.
            if data.get("point") == "PreToolUse":
                yield self._approval(self._latest_call, "deny")
            else:
                hook = f"{data.get('point') or 'hook'} at line {self.line}"
                yield self.event("approval", call=hook, decision="deny")

    def _approval(self, call: str, decision: str) -> Event:
        if decision != "allow":
            self._stopped[call] = "denied" if decision == "deny" else "cancelled"
        return self.event("approval", call=call, tool=self._tools.get(call), decision=decision)


def _usage(data: Row) -> dict[str, int] | None:
    return tokens_of(
        data.get("usage"), ("inputTokens", "cacheReadTokens", "cacheWriteTokens"), "outputTokens"
    )


def _claims(row: Row) -> bool:
    if row.get("type") == "session":
        return "id" in row and "createdAt" in row
    return row.get("type") in ("turn/start", "step/start", "tool/call") and isinstance(row.get("data"), dict)


ADAPTER = LogAdapter(
    Manifest(
        name="deepseek-harness",
        version="1",
        tells=("turns", "tool calls", "approvals", "tokens", "times", "sequence numbers", "loaded assets"),
        needs="a `session.jsonl`, compressed or not",
    ),
    frozenset(
        {"turn_start", "turn_end", "tool_call", "tool_result", "approval", "message", "request", "response"}
    )
    | {
        "other",
        "seq",
        "time",
        "tokens",
        "open_calls",
        "denials",
        "grants",
        "aborts",
        "asset",
        "every_request",
    },
    _claims,
    read_with(_DeepSeek),
    shows_since_2=frozenset({"asset"}),
)
