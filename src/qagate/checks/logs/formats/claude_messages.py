"""The messages that Claude Code's transcripts and its stream-json output have in common."""

from collections.abc import Iterator

from qagate.checks.logs.events import Event
from qagate.checks.logs.formats.base import Row, Translator, label, text_of, tokens_of

_INTERRUPTED = "[Request interrupted by user"
# `is_error` also marks a command that merely failed, so only the words tell a refusal.
_REFUSALS = (
    "The user doesn't want to proceed",
    "The user doesn't want to take this action",
    "Claude requested permissions to",
    "Permission to use ",
    "Permission for this ",
    # A hook that blocks the call: "PreToolUse:Bash hook error: …".
    "PreToolUse:",
)
SHOWN = frozenset({"tool_call", "tool_result", "message", "request", "response", "other"}) | {
    *("tokens", "open_calls", "denials", "aborts")
}


def usage_of(usage: Row | None) -> dict[str, int] | None:
    inputs = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return tokens_of(usage, inputs, "output_tokens")


def blocks_of(message: Row) -> list[Row]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def is_interruption(message: Row) -> bool:
    texts = (
        block.get("text") or text_of(block.get("is_error") and block.get("content"))
        for block in blocks_of(message)
    )
    return any(text.startswith(_INTERRUPTED) for text in texts)


def is_prompt(message: Row) -> bool:
    return not is_interruption(message) and all(
        block["type"] != "tool_result" for block in blocks_of(message)
    )


def is_from_model(message: Row) -> bool:
    """Claude Code writes some replies itself, such as an API error, and gives them zero usage."""
    return message.get("model") != "<synthetic>"


class ClaudeTranslator(Translator):
    def __init__(self) -> None:
        super().__init__()
        # The tool of each call that has no result yet.
        self.tools: dict[str, str] = {}

    def content(self, message: Row, role: str, turn: str = "") -> Iterator[Event]:
        for block in blocks_of(message):
            name = block["type"]
            if name == "tool_use":
                call = label(block["id"])
                self.tools[call] = label(block["name"])
                yield self.event("tool_call", call=call, tool=self.tools[call], content=block.get("input"))
            elif name == "tool_result":
                call, text = label(block["tool_use_id"]), text_of(block.get("content"))
                tool, status = self.tools.pop(call, None), _status(block, text)
                yield self.event("tool_result", call=call, tool=tool, status=status, content=text)
            elif name in ("server_tool_use", "mcp_tool_use"):
                call, tool = label(block["id"]), label(block["name"])
                yield self.event("tool_call", call=call, tool=tool, content=block.get("input"), inner=True)
                yield self.event("tool_result", call=call, tool=tool, status="ok")
            elif name == "text":
                yield self.event("message", turn=turn, role=role, content=block["text"])
            else:
                yield self.other(name)


def _status(result: Row, text: str) -> str:
    if not result.get("is_error"):
        return "ok"
    if text.removeprefix("<tool_use_error>").startswith(_REFUSALS):
        return "denied"
    return "cancelled" if text.startswith(_INTERRUPTED) else "error"
