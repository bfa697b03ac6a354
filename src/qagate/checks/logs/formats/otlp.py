"""OpenTelemetry traces in OTLP JSON, with the GenAI conventions.

A span is written when it ends, so children come before parents and nothing is in order of starting.
The spans are therefore all read first, and then told as events by time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import Event
from qagate.checks.logs.formats.base import (
    MOST_64_BITS,
    LogAdapter,
    Row,
    Translator,
    label,
    optional_label,
    whole_number,
)
from qagate.checks.logs.formats.jsonl import read_with
from qagate.model.errors import Unreadable

_MOST_SPANS = 500_000
_ROOTS = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_MODEL_CALLS = ("chat", "text_completion", "generate_content", "embeddings")
_WHOLE_RUNS = ("invoke_agent", "invoke_workflow")
_FAILED = (2, "2", "STATUS_CODE_ERROR")
# A span's trace and its own id.
_Key = tuple[str, str]


@dataclass(slots=True)
class _OtlpSpan:
    line: int
    name: str
    parent: _Key
    start: int
    end: int
    failed: bool
    attributes: Row
    tokens: dict[str, int] | None
    tool: str
    call: str


class _Otlp(Translator):
    def __init__(self) -> None:
        super().__init__()
        self._spans: dict[_Key, _OtlpSpan] = {}
        self._conversations: dict[str, str] = {}

    def translate(self, row: Row) -> list[Event]:
        if not _claims(row):
            return [self.other("export", known="resourceLogs" in row or "resourceMetrics" in row)]
        for resource in _first(row, *_ROOTS) or ():
            for scope in _first(resource, *_SCOPES) or ():
                for span in scope.get("spans") or ():
                    self._keep(span)
        if len(self._spans) > _MOST_SPANS:
            raise Unreadable(
                f"it has more spans than the limit of {_MOST_SPANS:,}", self.line, "split it by trace"
            )
        return []

    def _keep(self, span: Row) -> None:
        attributes = {label(each["key"]): _plain(each.get("value")) for each in span.get("attributes") or ()}
        trace, own = label(_first(span, "traceId", "trace_id")), label(_first(span, "spanId", "span_id"))
        if conversation := optional_label(attributes.get("gen_ai.conversation.id")):
            self._conversations.setdefault(trace, conversation)
        name = optional_label(span.get("name"))
        is_call = attributes.get("gen_ai.operation.name") == "execute_tool"
        # A span that was exported twice is still one span.
        self._spans[trace, own] = _OtlpSpan(
            line=self.line,
            name=name,
            parent=(trace, optional_label(_first(span, "parentSpanId", "parent_span_id"))),
            start=whole_number(_first(span, "startTimeUnixNano", "start_time_unix_nano"), MOST_64_BITS),
            end=whole_number(_first(span, "endTimeUnixNano", "end_time_unix_nano"), MOST_64_BITS),
            failed=(span.get("status") or {}).get("code") in _FAILED or "error.type" in attributes,
            attributes=attributes,
            tokens=_tokens(attributes),
            tool=optional_label(attributes.get("gen_ai.tool.name")) or name.removeprefix("execute_tool "),
            call=(optional_label(attributes.get("gen_ai.tool.call.id")) or own) if is_call else "",
        )

    def finish(self) -> list[Event]:
        wrappers = self._wrappers()
        timed = [
            each for key, span in self._spans.items() for each in self._events(key, span, key in wrappers)
        ]
        return [event for _, event in sorted(timed, key=lambda each: each[0])]

    def _wrappers(self) -> set[_Key]:
        """The spans that only repeat the usage, or the call, of a span inside them."""
        above_usage: set[_Key] = set()
        for span in self._spans.values():
            key = span.parent
            while span.tokens and key in self._spans and key not in above_usage:
                above_usage.add(key)
                key = self._spans[key].parent
        parents = ((span, self._spans.get(span.parent)) for span in self._spans.values() if span.call)
        repeating = {span.parent for span, parent in parents if parent and parent.call == span.call}
        return {key for key in above_usage if not self._spans[key].call} | repeating

    def _events(self, key: _Key, span: _OtlpSpan, wraps: bool) -> Iterator[tuple[int, Event]]:
        attributes, status = span.attributes, "error" if span.failed else "ok"
        self.line, self.row, self.stream = span.line, attributes, self._conversations.get(key[0], key[0])
        parent, operation = self._spans.get(span.parent), attributes.get("gen_ai.operation.name")
        # A model call inside one that has the usage is the same call, seen by a second library.
        asks = operation in _MODEL_CALLS and not (parent and parent.tokens)
        opening: Row = {"kind": "other"}
        closing: Row = {}
        if span.call and not wraps:
            call = {"call": span.call, "tool": span.tool}
            opening = {"kind": "tool_call", **call, "content": attributes.get("gen_ai.tool.call.arguments")}
            closing = {"kind": "tool_result", **call, "content": attributes.get("gen_ai.tool.call.result")}
        elif (span.tokens or asks) and not wraps:
            opening = {"kind": "request", "request": key[1]}
            closing = {"kind": "response", "request": key[1], "tokens": span.tokens}
            if operation in _WHOLE_RUNS:
                # Only the total is known, and only once all the work that it paid for is done.
                closing["in_hindsight"] = True
        self.time = span.start / 1e9 or None
        yield span.start, self.event(**opening, name=span.name, status=None if closing else status)
        if closing:
            self.time = span.end / 1e9 or None
            yield max(span.start, span.end), self.event(**closing, name=span.name, status=status)


def _first(mapping: Row, *names: str) -> Any:
    return next((mapping[name] for name in names if name in mapping), None)


def _plain(value: Row | None) -> Any:
    """An attribute's value without the one-key object that names its type."""
    kind, plain = next(iter((value or {}).items()), (None, None))
    # Protobuf's JSON writes a whole number as text, which a pattern would not compare.
    if (
        kind in ("intValue", "int_value")
        and isinstance(plain, str)
        and re.fullmatch(r"0|-?[1-9]\d{0,18}", plain)
    ):
        return int(plain)
    return plain


def _tokens(attributes: Row) -> dict[str, int] | None:
    tokens = {
        side: whole_number(_first(attributes, f"gen_ai.usage.{side}_tokens", f"gen_ai.usage.{older}_tokens"))
        for side, older in (("input", "prompt"), ("output", "completion"))
    }
    return tokens if any(tokens.values()) else None


def _claims(row: Row) -> bool:
    return isinstance(_first(row, *_ROOTS), list)


ADAPTER = LogAdapter(
    Manifest(
        name="otlp",
        version="1",
        tells=("tool calls that ended", "tokens", "times"),
        needs="traces in OTLP JSON, with `gen_ai.*` attributes",
    ),
    frozenset({"tool_call", "tool_result", "request", "response", "other", "time", "tokens"}),
    _claims,
    read_with(_Otlp),
)
