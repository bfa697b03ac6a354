"""qagate's own `event` records, alone in a file or among a ledger's."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import orjson

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document, RowCheck
from qagate.adapters.ledger.types import to_record
from qagate.checks.logs.events import EVERYTHING, Block, Event
from qagate.checks.logs.formats.base import MOST_64_BITS, LogAdapter, Row, label, whole_number
from qagate.checks.logs.formats.jsonl import invalid, record_blocks, rows_of
from qagate.checks.registry import FIRST_RECORD_TYPES, RECORD_TYPES
from qagate.model.errors import nearest
from qagate.model.logs import EVENT_KINDS
from qagate.model.records import Notice, Run

# Few enough that a block's events are still in the processor's cache when the rules read them.
_BLOCK_LINES = 200
_LABELS = ("stream", "turn", "call", "tool", "status", "decision", "key", "role", "request", "name", "sha256")


def _spellings(**meanings: str) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in (meaning, *words.split())}


_OUTCOMES = _spellings(
    ok="success succeeded completed",
    error="failed failure timeout",
    denied="rejected refused forbidden 401 403",
    cancelled="canceled aborted interrupted",
)
_ENDINGS = _spellings(
    completed="", cancelled="canceled", interrupted="", aborted="", failed="error failure timeout"
)
_DECISIONS = _spellings(allow="allowed approve approved granted", deny="denied reject rejected refused")
_DECISIONS_SINCE_2 = _DECISIONS | _spellings(cancel="cancelled canceled")
# For each kind, the field with a fixed set of words, the words that need no translating, and its default.
_WORDS: dict[str, tuple[str, frozenset[str | None], str | None]] = {
    "tool_result": ("status", frozenset(_OUTCOMES.values()), "ok"),
    "response": ("status", frozenset(_OUTCOMES.values()), "ok"),
    "turn_end": ("status", frozenset({None, *_ENDINGS.values()}), None),
    "approval": ("decision", frozenset(_DECISIONS.values()), None),
}
# For each kind, the fields that the rules read as text.
_TEXTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("tool_call", "tool_result"), ("tool",)),
    **dict.fromkeys(("request", "response"), ("request",)),
    "effect": ("key", "tool"),
    "asset": ("name", "sha256"),
}
_PARTS = {"request": "messages", "response": "tokens"}
# All three at one look-up, or None where there is nothing to check. Whether `compaction` is a kind depends
# on the revision of the rules, so it is left to `to_event`.
_SHAPES = {
    kind: (_TEXTS.get(kind, ()), _WORDS.get(kind), _PARTS.get(kind))
    if kind in _TEXTS or kind in _WORDS
    else None
    for kind in map(str, EVENT_KINDS)
    if kind != "compaction"
}


def is_kind(word: object, rules: int) -> bool:
    return word in EVENT_KINDS and (rules >= 2 or word != "compaction")


def to_event(row: Row, line: int, rules: int) -> Event:
    """Checks a row and spells it as the rules expect. Raises ValueError with the cause."""
    fields = {name: value for name, value in row.items() if value is not None and value != ""}
    if "content" in row:
        fields["content"] = row["content"]
    kind = str(fields.get("kind", "")).strip().casefold()
    if not is_kind(kind, rules):
        cause = f"`{fields['kind']}` is not a kind of event" if kind else "the event has no `kind`"
        raise ValueError(f"{cause}; {nearest(kind, EVENT_KINDS)}")
    for name in fields.keys() & _LABELS:
        if kind != "other" or name in ("stream", "turn", "call"):
            fields[name] = _checked(name, label, fields[name], "text")
    seq = _checked("seq", _seq, fields["seq"], "a whole number") if "seq" in fields else None
    _check_parts(kind, fields)
    _translate_words(kind, fields, rules)
    stream, turn, call = (fields.get(name, "") for name in ("stream", "turn", "call"))
    return Event(kind, line, fields, stream, turn, call, seq, raw=row)


def _checked(name: str, parse: Any, value: object, expected: str) -> Any:
    try:
        return parse(value)
    except (ValueError, AttributeError):
        raise ValueError(f"`{name}` must be {expected}") from None


def _check_parts(kind: str, fields: Row) -> None:
    if kind == "response" and "tokens" in fields:
        fields["tokens"] = _checked("tokens", _tokens, fields["tokens"], "whole numbers `input` and `output`")
    elif kind == "request" and "messages" in fields:
        messages = fields["messages"]
        if type(messages) is not list or not all(type(message) is dict for message in messages):
            raise ValueError("`messages` must be a list of objects with `role` and `content`")


def _seq(value: object) -> int:
    return whole_number(value, MOST_64_BITS)


def _tokens(tokens: Row) -> dict[str, int]:
    counts = {}
    for side in ("input", "output"):
        if (count := tokens.get(side)) is not None:
            counts[side] = whole_number(count)
    return counts


def _translate_words(kind: str, fields: Row, rules: int) -> None:
    if kind not in _WORDS:
        return
    name, _, default = _WORDS[kind]
    word = fields.get(name, default or "").strip().casefold()
    if kind == "turn_end":
        if word in _ENDINGS:
            fields[name] = _ENDINGS[word]
    elif kind == "response":
        fields[name] = _OUTCOMES.get(word) or ("ok" if len(word) == 3 and word[0] == "2" else "error")
    else:
        decisions = _DECISIONS_SINCE_2 if rules >= 2 else _DECISIONS
        words = decisions if kind == "approval" else _OUTCOMES
        if word not in words:
            raise ValueError(
                f"the `{name}` of this {kind} must be {' or '.join(dict.fromkeys(words.values()))}"
            )
        fields[name] = words[word]


def _read(document: Document) -> Iterator[Block]:
    for first, lines in record_blocks(document):
        for start in range(0, len(lines), _BLOCK_LINES):
            some = lines[start : start + _BLOCK_LINES]
            block = Block(first + start, b"\n".join(some))
            _read_block(some, block, document.rules)
            if document.check_row:
                block.notices += _breaches(some, block.first, document.check_row)
            yield block


def _read_block(lines: list[bytes], block: Block, rules: int) -> None:
    # A row that `to_event` would leave as it is goes straight through: copying it costs more than parsing.
    loads, append, shapes = orjson.loads, block.events.append, _SHAPES
    for number, line in enumerate(lines, block.first):
        try:
            row = loads(line)
            kind, seq = row["kind"], row.get("seq")
            stream, turn, call = row.get("stream", ""), row.get("turn", ""), row.get("call", "")
            plain = type(stream) is type(turn) is type(call) is str and row["type"] == "event"
            if shape := shapes[kind]:
                texts, fixed, part = shape
                for name in texts:
                    plain = plain and type(row.get(name, "")) is str
                if fixed:
                    name, words, default = fixed
                    plain = plain and row.setdefault(name, default) in words
                if part and part in row:
                    _check_parts(kind, row)
        except (ValueError, LookupError, TypeError):
            plain = False
        if plain and (type(seq) is int or seq is None):
            append(Event(kind, number, row, stream, turn, call, seq))
        else:
            _read_carefully(line, number, block, rules)


def _read_carefully(line: bytes, number: int, block: Block, rules: int) -> None:
    try:
        for row in rows_of(line):
            name = row.get("type") or ("event" if "kind" in row or "status" not in row else "result")
            if name == "event":
                block.events.append(to_event(row, number, rules))
            elif name == "run":
                block.runs.append(_run(row, number))
            elif name not in (RECORD_TYPES if rules >= 2 else FIRST_RECORD_TYPES):
                raise ValueError(f"`{name}` is not a record type; an event has the type `event`")
    except (ValueError, RecursionError) as error:
        block.notices.append(invalid(error, number))


def _breaches(lines: list[bytes], first: int, check_row: RowCheck) -> Iterator[Notice]:
    """Events that break the project's own schema. They are parsed again, since reading fills in defaults."""
    for number, line in enumerate(lines, first):
        with suppress(ValueError):
            for row in filter(_claims, rows_of(line)):
                if cause := check_row("event", row):
                    yield Notice("evidence-invalid", cause, number, "correct the event, or the schema")


def _run(row: Row, line: int) -> Run:

    return cast(Run, to_record(row, line, {}))


def _claims(row: Row) -> bool:
    return (row.get("type") == "event" and "kind" in row) or (
        "type" not in row and row.get("kind") in EVENT_KINDS
    )


ADAPTER = LogAdapter(
    Manifest(
        name="events",
        version="1",
        tells=("everything that the log rules check",),
        needs='one JSON object a line, with "type": "event" and a `kind`',
    ),
    EVERYTHING,
    _claims,
    _read,
)
