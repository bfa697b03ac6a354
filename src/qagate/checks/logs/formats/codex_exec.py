"""What `codex exec --json` prints."""

from collections import defaultdict
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import Event, dig, leaves
from qagate.checks.logs.formats.base import (
    LogAdapter,
    Row,
    RunningTotal,
    Translator,
    label,
    optional_label,
    tokens_of,
)
from qagate.checks.logs.formats.jsonl import read_with
from qagate.model.fields import as_list
from qagate.model.values import scalar_text

_ITEM_LINES = ("item.started", "item.updated", "item.completed")
# Each type of item that is a call, and the field that says what it was asked to do.
_CALLS = {
    "command_execution": "command",
    "file_change": "changes",
    "mcp_tool_call": "arguments",
    "web_search": "query",
    "collab_tool_call": "prompt",
}
# A command that is still running when its turn ends is closed as `in_progress`.
_STATUSES = {"failed": "error", "declined": "denied", "in_progress": "cancelled"}


class _CodexExec(Translator):
    def __init__(self) -> None:
        super().__init__()
        self._turns = 0
        self._called: set[str] = set()
        self._starts: dict[str, int] = defaultdict(int)
        self._totals: dict[str, RunningTotal] = defaultdict(RunningTotal)

    def translate(self, row: Row) -> Iterator[Event]:
        name = row["type"]
        if name == "thread.started":
            self.stream = label(row["thread_id"])
            self._starts[self.stream] += 1
            self._called.clear()
            yield self.other(name)
        elif name == "turn.started":
            self._turns += 1
            yield self.event("turn_start", turn=str(self._turns))
            # Model calls are not shown, so the whole turn stands for one.
            yield self.event("request", request=f"turn {self._turns}")
        elif name in ("turn.completed", "turn.failed"):
            yield from self._end(row, name.removeprefix("turn."))
        elif name in _ITEM_LINES:
            yield from self._item(row["item"], name)
        else:
            yield self.other(name, known=name == "error")

    def _end(self, row: Row, status: str) -> Iterator[Event]:
        total = tokens_of(row.get("usage"), ["input_tokens"], "output_tokens")
        yield self.event(
            "response",
            request=f"turn {self._turns}",
            status="ok" if status == "completed" else "error",
            tokens=total and self._totals[self.stream].added(total),
            in_hindsight=True,
        )
        yield self.event("turn_end", turn=str(self._turns), status=status)

    def _item(self, item: Row, stage: str) -> Iterator[Event]:
        # The first releases wrote `item_type`.
        name = item.get("type") or item["item_type"]
        if name in _CALLS:
            yield from self._call(item, name, stage)
        elif name in ("agent_message", "assistant_message") and stage == "item.completed":
            turn = str(self._turns or "")
            yield self.event("message", turn=turn, role="assistant", content=item.get("text"))
        else:
            yield self.other(name, known=name in ("agent_message", "reasoning", "todo_list", "plan", "error"))

    def _call(self, item: Row, name: str, stage: str) -> Iterator[Event]:
        # A thread that is resumed numbers its items from zero again.
        starts = self._starts[self.stream]
        call = label(item["id"]) + (f" of run {starts}" if starts > 1 else "")
        tool = optional_label(item.get("tool")) or name
        if call not in self._called or stage == "item.started":
            self._called.add(call)
            yield self.event("tool_call", call=call, tool=tool, content=item.get(_CALLS[name]))
        if stage == "item.updated":
            yield self.other(stage)
        elif stage == "item.completed":
            status, output = _STATUSES.get(item.get("status", ""), "ok"), item.get("aggregated_output")
            if name == "mcp_tool_call" and self.rules >= 2:
                output = _mcp_output(item)
            yield self.event("tool_result", call=call, tool=tool, status=status, content=output)


def _mcp_output(item: Row) -> str | None:
    """The text of its blocks, then of its structured result, then of its error."""
    result = item.get("result")
    parts = [result]
    if isinstance(result, dict):
        blocks = [block for block in as_list(result.get("content")) if isinstance(block, dict)]
        parts = [dig(block, "text") or dig(block, "resource.text") for block in blocks]
        parts.append(result.get("structured_content"))
    return "\n".join(map(scalar_text, leaves([parts, item.get("error")]))) or None


ADAPTER = LogAdapter(
    Manifest(
        name="codex-exec",
        version="1",
        tells=("turns", "tool calls", "tokens for each turn"),
        needs="the output of `codex exec --json`",
    ),
    frozenset(
        {"turn_start", "turn_end", "tool_call", "tool_result", "message", "request", "response", "other"}
    )
    | {"tokens", "open_calls", "aborts"},
    lambda row: row.get("type") in ("thread.started", "turn.started", *_ITEM_LINES),
    read_with(_CodexExec),
    local_ids=("turn", "request", "call"),
)
