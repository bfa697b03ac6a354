"""The sessions that Codex stores as `rollout-*.jsonl`."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import Event
from qagate.checks.logs.formats.base import (
    LogAdapter,
    Row,
    RunningTotal,
    Translator,
    label,
    optional_label,
    text_of,
    tokens_of,
    whole_number,
)
from qagate.checks.logs.formats.jsonl import read_with

_TYPES = ("session_meta", "event_msg", "response_item", "turn_context", "compacted", "world_state")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_STARTS = ("task_started", "turn_started")
_ENDS = {"task_complete": "completed", "turn_complete": "completed", "turn_aborted": "interrupted"}
# An output has no status; only its first words tell how the call went.
_STATUSES = (
    ("denied", r"(exec command|patch) rejected"),
    ("cancelled", r"(Wall time.*\n)?aborted( by user|$)"),
    (
        "error",
        r'Script failed|Exit code: -?[1-9]|(.*\n){0,3}Process exited with code -?[1-9]|\{.*"exit_code":[1-9]',
    ),
)


class _Fork:
    """A fork, such as a subagent's, begins with a copy of its parent's history, open turn and all."""

    def __init__(self, meta: Row) -> None:
        self._ancestor = meta.get("forked_from_id")
        self._made_at = _milliseconds(meta.get("id")) if self._ancestor else 0
        self._first_own = whole_number(meta.get("subagent_history_start_ordinal"))
        self._in_copied_turn = False

    def copied(self, row: Row) -> bool:
        if self._first_own:
            # Each file has its own `session_meta` at 0.
            return 0 < whole_number(row.get("ordinal")) < self._first_own
        if not self._made_at:
            return False
        payload = row.get("payload") or {}
        if row["type"] == "session_meta":
            if payload["id"] != self._ancestor:
                return False
            self._ancestor = payload.get("forked_from_id")
            return True
        if row["type"] == "event_msg" and payload["type"] in _STARTS:
            self._in_copied_turn = 0 < _milliseconds(payload.get("turn_id")) < self._made_at
            # The copy is over once the fork has a turn of its own.
            self._made_at = self._made_at if self._in_copied_turn else 0
        return self._in_copied_turn


def _milliseconds(name: object) -> int:
    """When a version 7 UUID was made; 0 for any other id."""
    made = re.match(r"([0-9a-f]{8})-([0-9a-f]{4})-7", str(name))
    return int(made[1] + made[2], 16) if made else 0


class _Rollout(Translator):
    def __init__(self) -> None:
        super().__init__()
        self._turn = ""
        self._in_turn = False
        self._total = RunningTotal()
        self._tools: dict[str, str] = {}
        self._fork = _Fork({})

    def translate(self, row: Row) -> list[Event]:
        self.time = row.get("timestamp")
        name, payload = row["type"], row.get("payload")
        if self._fork.copied(row):
            # The fork's running total goes on from its parent's.
            self._added(row["payload"].get("info") or {})
            events = [self.other("copied", name)]
        elif name == "session_meta":
            self.stream, self._fork = label(row["payload"]["id"]), _Fork(row["payload"])
            events = [self.other(name)]
        elif name == "event_msg":
            events = list(self._notification(row["payload"]))
        elif name == "response_item":
            events = list(self._item(row["payload"]))
        else:
            events = [self.other(name, known=name in _TYPES and payload is not None)]
        if row.get("ordinal") is not None:
            events[0].seq = whole_number(row["ordinal"])
        return events

    def _notification(self, payload: Row) -> Iterator[Event]:
        name = payload["type"]
        if name in _STARTS:
            self._turn, self._in_turn = optional_label(payload.get("turn_id")) or f"line {self.line}", True
            yield self.event("turn_start", turn=self._turn)
        elif name in _ENDS:
            turn = optional_label(payload.get("turn_id")) or self._turn
            self._in_turn = self._in_turn and turn != self._turn
            yield self.event("turn_end", turn=turn, status="failed" if payload.get("error") else _ENDS[name])
        elif name == "token_count" and (tokens := self._added(payload.get("info") or {})):
            request = f"line {self.line}"
            if self._in_turn:
                yield self.event("request", request=request)
            yield self.event("response", request=request, status="ok", tokens=tokens)
        else:
            # The rest echo messages and calls for the screen.
            yield self.other(name)

    def _added(self, info: Row) -> dict[str, int] | None:
        total, last = (
            tokens_of(info.get(key), ["input_tokens"], "output_tokens")
            for key in ("total_token_usage", "last_token_usage")
        )
        added = self._total.added(total, afresh=total == last) if total else None
        # Codex sets the total to zero when the context overflows.
        return added if added and any(added.values()) else None

    def _item(self, item: Row) -> Iterator[Event]:
        name = item["type"]
        if name in _CALLS:
            call = label(item.get("call_id") or item["id"])
            tool = self._tools[call] = optional_label(item.get("name")) or name.removesuffix("_call")
            asked = item.get("arguments") or item.get("input") or item.get("action")
            yield self.event("tool_call", call=call, tool=tool, content=asked)
        elif name in ("function_call_output", "custom_tool_call_output"):
            call, output = label(item["call_id"]), text_of(item.get("output"))
            status = next((status for status, start in _STATUSES if re.match(start, output)), "ok")
            yield self.event(
                "tool_result", call=call, tool=self._tools.pop(call, None), status=status, content=output
            )
        elif name in ("web_search_call", "tool_search_call", "image_generation_call"):
            call, tool = f"line {self.line}", name.removesuffix("_call")
            yield self.event("tool_call", call=call, tool=tool, content=item.get("action"), inner=True)
            yield self.event("tool_result", call=call, tool=tool, status="ok")
        elif name == "message":
            role = label(item["role"])
            turn = self._turn if role == "assistant" else ""
            yield self.event("message", turn=turn, role=role, content=text_of(item.get("content")))
        else:
            yield self.other(
                name, known=name in ("reasoning", "ghost_snapshot", "compaction", "tool_search_output")
            )


ADAPTER = LogAdapter(
    Manifest(
        name="codex-rollout",
        version="1",
        tells=("turns", "tool calls", "tokens", "times", "sequence numbers, in newer logs"),
        needs="a rollout file from Codex's `sessions` folder",
    ),
    frozenset(
        {"turn_start", "turn_end", "tool_call", "tool_result", "message", "request", "response", "other"}
    )
    | {"seq", "time", "tokens", "open_calls", "aborts"},
    lambda row: row.get("type") in _TYPES and isinstance(row.get("payload"), dict),
    read_with(_Rollout),
    local_ids=("request",),
)
