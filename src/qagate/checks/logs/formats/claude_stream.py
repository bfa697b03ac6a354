"""What `claude -p --output-format stream-json` prints."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import Event, dig
from qagate.checks.logs.formats.base import LogAdapter, Row, label, optional_label, whole_number
from qagate.checks.logs.formats.claude_messages import (
    SHOWN,
    ClaudeTranslator,
    is_from_model,
    is_interruption,
    is_prompt,
    usage_of,
)
from qagate.checks.logs.formats.jsonl import read_with

_OTHER_TYPES = (
    *("system", "stream_event", "rate_limit_event", "tool_progress", "tool_use_summary", "auth_status"),
    *("control_request", "control_response", "control_cancel_request", "keep_alive"),
)
_MODEL_USAGE = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


@dataclass(slots=True)
class _StreamTranslator:
    turns: int = 0
    in_turn: bool = False
    prompted: bool = False
    # The tokens of the turns that have ended, and early counts for the replies of this one.
    reported: int = 0
    replies: set[str] = field(default_factory=set)
    so_far: dict[str, int] = field(default_factory=dict)

    @property
    def turn(self) -> str:
        return str(self.turns or "")


class _StreamJson(ClaudeTranslator):
    def __init__(self) -> None:
        super().__init__()
        self._id = ""
        self._sessions: dict[str, _StreamTranslator] = defaultdict(_StreamTranslator)
        self._subagent_of: dict[str, str] = {}

    def translate(self, row: Row) -> Iterator[Event]:
        self.stream = self._id = optional_label(row.get("session_id")) or self._id
        self.time = row.get("timestamp")
        name, subtype, session = row["type"], row.get("subtype"), self._sessions[self._id]
        if name in ("user", "assistant") and row.get("parent_tool_use_id"):
            yield from self._subagent(row, name)
        elif name in ("user", "assistant"):
            yield from self._message(row["message"], name, session)
        elif name == "result":
            yield from self._result(row, session)
        elif (name, subtype) == ("system", "init"):
            yield self._start(session)
        elif (name, subtype) == ("system", "permission_denied"):
            yield self._denial(row)
        else:
            yield self.other(name, subtype, known=name in _OTHER_TYPES)

    def _start(self, session: _StreamTranslator) -> Event:
        session.turns += 1
        session.in_turn, session.prompted = True, False
        session.replies, session.so_far = set(), {}
        return self.event("turn_start", turn=session.turn)

    def _subagent(self, row: Row, role: str) -> Iterator[Event]:
        # A subagent may outlive the turn that started it, so its work is a stream of its own.
        self.stream = f"{self._id}/{label(row['parent_tool_use_id'])}"
        for event in self.content(row["message"], role):
            if event.call:
                self._subagent_of[event.call] = self.stream
            yield event

    def _message(self, message: Row, role: str, session: _StreamTranslator) -> Iterator[Event]:
        if role == "user":
            session.prompted = not session.in_turn and is_prompt(message)
            yield from self.content(message, role)
            if is_interruption(message):
                yield self.event("cancel", turn=session.turn)
            return
        if session.prompted:
            # Older releases write `init` only before the first prompt.
            yield self._start(session)
        reply = optional_label(message.get("id")) or f"line {self.line}"
        if is_from_model(message) and reply not in session.replies:
            session.replies.add(reply)
            for side, count in (usage_of(message.get("usage")) or {}).items():
                session.so_far[side] = session.so_far.get(side, 0) + count
            # The turn's replies share one id, so that the result's true count replaces these early ones.
            request = f"turn {session.turn}"
            yield self.event("request", request=request)
            yield self.event("response", request=request, status="ok", tokens=dict(session.so_far))
        yield from self.content(message, role, session.turn)

    def _result(self, row: Row, session: _StreamTranslator) -> Iterator[Event]:
        for denial in row.get("permission_denials") or ():
            yield self._denial(denial, in_hindsight=True)
        self.stream = self._id
        failed = bool(row.get("is_error")) or str(row.get("subtype")).startswith("error")
        yield self._usage(row, session, failed)
        stopped = str(row.get("terminal_reason")).startswith("aborted")
        status = "interrupted" if stopped else "failed" if failed else "completed"
        session.in_turn = False
        deferred = optional_label(dig(row, "deferred_tool_use.id")) if self.rules >= 2 else ""
        yield self.event("turn_end", turn=session.turn, status=status, deferred_call=deferred or None)

    def _usage(self, row: Row, session: _StreamTranslator, failed: bool) -> Event:
        tokens, status = usage_of(row.get("usage")), "error" if failed else "ok"
        if not tokens or not any(tokens.values()):
            return self.event("response", request=f"end of turn {session.turn}", status=status)
        session.reported += sum(tokens.values())
        # Subagents are in `modelUsage` alone, which is a total for the session.
        models = (row.get("modelUsage") or {}).values()
        everything = sum(whole_number(model.get(name)) for model in models for name in _MODEL_USAGE)
        return self.event(
            "response",
            request=f"turn {session.turn}",
            status=status,
            tokens=tokens,
            side_tokens=max(everything - session.reported, 0),
            in_hindsight=True,
        )

    def _denial(self, denial: Row, in_hindsight: bool | None = None) -> Event:
        call, tool = optional_label(denial.get("tool_use_id")), optional_label(denial.get("tool_name"))
        self.stream = self._subagent_of.get(call, self._id)
        return self.event("approval", call=call, tool=tool, decision="deny", in_hindsight=in_hindsight)


ADAPTER = LogAdapter(
    Manifest(
        name="claude-code-stream-json",
        version="1",
        tells=("turns", "tool calls", "refusals", "interruptions", "tokens"),
        needs="the output of `claude -p --output-format stream-json --verbose`",
    ),
    SHOWN | {"turn_start", "turn_end", "approval", "cancel"},
    lambda row: "session_id" in row and row.get("type") in ("system", "user", "assistant", "stream_event"),
    read_with(_StreamJson),
    local_ids=("turn", "request"),
)
