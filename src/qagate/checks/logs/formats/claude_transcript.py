"""The sessions that Claude Code stores.

They do not mark turns. One is inferred from each prompt to the next, which is enough to tell an
interruption or a log that stops in mid-call, but not to show that turns end as they should.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import Event
from qagate.checks.logs.formats.base import LogAdapter, Row, label, optional_label
from qagate.checks.logs.formats.claude_messages import (
    SHOWN,
    ClaudeTranslator,
    blocks_of,
    is_from_model,
    is_interruption,
    is_prompt,
    usage_of,
)
from qagate.checks.logs.formats.jsonl import read_with

_OTHER_TYPES = (
    *("system", "attachment", "summary", "progress", "queue-operation", "file-history-snapshot", "pr-link"),
    *("permission-mode", "mode", "last-prompt", "ai-title", "custom-title", "agent-name", "tag"),
)


@dataclass(slots=True)
class _ClaudeTurn:
    name: str
    # Its end as it would be if nothing more came.
    end: Event | None = None
    calls: set[str] = field(default_factory=set)


class _ClaudeTranscript(ClaudeTranslator):
    def __init__(self) -> None:
        super().__init__()
        self._turns: dict[str, _ClaudeTurn] = {}
        self._seen: set[int] = set()
        self._copied_calls: set[str] = set()

    def translate(self, row: Row) -> Iterator[Event]:
        self.time = row.get("timestamp")
        if session := optional_label(row.get("sessionId")):
            agent = optional_label(row.get("agentId")) or "subagent"
            self.stream = f"{session}/{agent}" if row.get("isSidechain") else session
        name = row["type"]
        if name not in ("user", "assistant") or self._is_copy(row):
            yield self.other(name, row.get("subtype"), known=name in ("user", "assistant", *_OTHER_TYPES))
            return
        message = row["message"]
        if self.stream not in self._turns or (
            name == "user" and is_prompt(message) and not row.get("isMeta")
        ):
            yield from self._next_turn()
        turn = self._turns[self.stream]
        if name == "assistant" and is_from_model(message):
            yield from self._reply(message)
        for event in self.content(message, name):
            if event.kind == "tool_call":
                turn.calls.add(event.call)
            elif event.kind == "tool_result":
                turn.calls.discard(event.call)
            yield event
        if name == "user" and is_interruption(message):
            turn.end = self.event("turn_end", turn=turn.name, status="interrupted")
            turn.calls.clear()
        elif turn.end is None or turn.end.fields.get("status") != "interrupted":
            status = "failed" if row.get("isApiErrorMessage") else None
            turn.end = self.event("turn_end", turn=turn.name, status=status)

    def _is_copy(self, row: Row) -> bool:
        """Resuming a session can write its history again. A result repeated without its call is no copy."""
        if "uuid" not in row or self._is_new(row["uuid"]):
            return False
        blocks = blocks_of(row["message"])
        self._copied_calls.update(block["id"] for block in blocks if block["type"] == "tool_use")
        return all(block["tool_use_id"] in self._copied_calls for block in blocks if "tool_use_id" in block)

    def _is_new(self, name: object) -> bool:
        size = len(self._seen)
        self._seen.add(hash((self.stream, label(name))))
        return len(self._seen) > size

    def _next_turn(self) -> Iterator[Event]:
        if (last := self._turns.get(self.stream)) and last.end:
            yield last.end
        turn = self._turns[self.stream] = _ClaudeTurn(str(int(last.name) + 1 if last else 1))
        yield self.event("turn_start", turn=turn.name)

    def _reply(self, message: Row) -> Iterator[Event]:
        # Each block of a reply has a line of its own, and only the last has the final usage.
        request = optional_label(message.get("id")) or f"line {self.line}"
        if self._is_new(request):
            yield self.event("request", request=request)
        yield self.event("response", request=request, status="ok", tokens=usage_of(message.get("usage")))

    def finish(self) -> list[Event]:
        return [turn.end for turn in self._turns.values() if turn.end and not turn.calls]


def _claims(row: Row) -> bool:
    # A file may hold only the titles of other sessions, which name no session of their own.
    has_id = "sessionId" in row or "leafUuid" in row
    return has_id and row.get("type") in ("user", "assistant", *_OTHER_TYPES)


ADAPTER = LogAdapter(
    Manifest(
        name="claude-code-transcript",
        version="1",
        tells=("tool calls", "refusals", "interruptions", "tokens", "times"),
        needs="a session file from Claude Code's `projects` folder",
    ),
    SHOWN | {"time"},
    _claims,
    read_with(_ClaudeTranscript),
    local_ids=("turn",),
)
