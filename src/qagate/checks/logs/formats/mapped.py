"""A team's own JSONL, read by the field paths under the policy's `log_formats`."""

from collections.abc import Iterator
from typing import Any

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import STATUS_AS_WRITTEN, Event, dig
from qagate.checks.logs.formats.base import LogAdapter, Row, Translator
from qagate.checks.logs.formats.jsonl import read_with
from qagate.checks.logs.formats.native import is_kind, to_event
from qagate.model.errors import nearest
from qagate.model.logs import EVENT_KINDS, LogFormat
from qagate.model.records import Notice
from qagate.model.values import scalar_text

_CALLS = ("tool_call", "tool_result", "approval")
# The kinds that should have a field. A log with none of them says nothing about that field's path.
_OWNERS = {
    "turn": ("turn_start", "turn_end"),
    "call": _CALLS,
    "tool": ("tool_call",),
    "status": ("tool_result", "turn_end", "response"),
    "decision": ("approval",),
    "key": ("effect",),
    "role": ("message",),
    "content": ("message", "asset"),
    "request": ("request", "response"),
    "messages": ("request",),
    "tokens.input": ("response",),
    "tokens.output": ("response",),
    "name": ("asset",),
    "sha256": ("asset",),
    "scope": ("asset",),
    "version": ("asset",),
}
# For each trait, kinds and fields that together give it.
_TRAITS = (
    ("seq", {"seq"}),
    ("time", {"time"}),
    ("tokens", {"response", "tokens.input"}),
    ("tokens", {"response", "tokens.output"}),
    ("messages", {"request", "messages"}),
    ("open_calls", {"tool_call", "tool_result"}),
    ("denials", {"approval", "decision"}),
    ("denials", {"tool_result", "status"}),
    ("denials", {"response", "status"}),
    ("grants", {"approval", "decision", "tool_call", "tool"}),
    ("aborts", {"turn_end", "status"}),
    ("codes", {"status"}),
    ("every_request", {"request"}),
)
_SAMPLE_LINES = 200


def adapter_for(name: str, mapping: LogFormat) -> LogAdapter:
    kinds = {*(mapping.values["kind"].values() if "kind" in mapping.values else EVENT_KINDS), "other"}
    # `request` is both a kind and a field, and only the kind counts here.
    given = kinds | (mapping.fields.keys() - {"request"})
    shows = frozenset(kinds | {trait for trait, needs in _TRAITS if needs <= given})
    manifest = Manifest(name=name, version="1", tells=(), needs="an entry under `log_formats`")
    return LogAdapter(manifest, shows, lambda _: False, read_with(lambda: _Mapped(name, mapping)))


class _Mapped(Translator):
    def __init__(self, name: str, mapping: LogFormat) -> None:
        super().__init__()
        self._name, self._mapping = name, mapping
        self._found: set[str] = set()
        self._kinds: set[str] = set()
        self._paths: set[str] = set()

    def translate(self, row: Row) -> Iterator[Event]:
        if self.line <= _SAMPLE_LINES:
            self._paths.update(_paths_in(row))
        fields = {
            name: value for name in self._mapping.fields if (value := self._value(row, name)) is not None
        }
        self._found.update(fields)
        if not is_kind(fields.get("kind"), self.rules):
            self.unknown_lines += 1
            fields["name"], fields["kind"] = fields.get("kind"), "other"
        self._kinds.add(fields["kind"])
        fields["tokens"] = {side: fields.pop(f"tokens.{side}", None) for side in ("input", "output")}
        event = to_event(fields, self.line, self.rules)
        if "status" in fields and self.rules >= 2:
            event.fields[STATUS_AS_WRITTEN] = self._written(row, "status")
        event.raw = row
        yield event

    def _written(self, row: Row, name: str) -> Any:
        return next(
            (found for path in self._mapping.fields[name] if (found := dig(row, path)) is not None), None
        )

    def _value(self, row: Row, name: str) -> Any:
        value = self._written(row, name)
        words = self._mapping.values.get(name)
        return words.get(scalar_text(value), value) if words and value is not None else value

    def finish(self) -> Iterator[Notice]:
        where = f"the log format `{self._name}`"
        for name, paths in self._mapping.fields.items():
            if name not in self._found and not self._kinds.isdisjoint(_OWNERS.get(name, EVENT_KINDS)):
                message = f"{where} reads `{name}` from `{'` or `'.join(paths)}`, which no line has"
                yield Notice("evidence-invalid", message, fix=nearest(paths[0], sorted(self._paths)))
        if "kind" in self._found and self._kinds == {"other"} and self.unknown_lines:
            fix = "translate the log's own words under `values: {kind: …}`"
            yield Notice("evidence-invalid", f"{where} knows the kind of no line", fix=fix)


def _paths_in(row: Row, depth: int = 4) -> Iterator[str]:
    for key, value in row.items():
        yield key
        if isinstance(value, dict) and depth:
            yield from (f"{key}.{path}" for path in _paths_in(value, depth - 1))
