"""Reads a ledger. A bad line is reported where it stands, and the rest is still read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import orjson

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.ledger.array import array_rows, is_array
from qagate.adapters.ledger.batching import Batcher
from qagate.checks.registry import KIND_OF_RECORD
from qagate.model.errors import Unreadable
from qagate.model.records import Item
from qagate.model.values import SPELLINGS

manifest = Manifest(
    name="ledger",
    version="1",
    tells=("results", "runs and exit codes", "the source tested", "manual results", "records for checks"),
    needs="one JSON object a line, as `qagate run` writes",
    is_report=False,
)

# A field that tells each type from another tool's records of the same name.
_TELLING_FIELDS = {
    "run": ("id",),
    "result": ("test", "scenario"),
    "end": ("run",),
    "signal": ("scenario", "kind"),
    "void": ("run",),
    "pruned": ("archive",),
    **{name: (kind.records[name],) for name, kind in KIND_OF_RECORD.items()},
}


_EARLY_ROWS = 50
_STATUS_WORDS = frozenset(word for words in SPELLINGS.values() for word in words)
_LOG_FIELDS = frozenset({"msg", "logger", "severity", "method", "url", "path", "@timestamp", "event"})
_LOG_LEVELS = frozenset({"trace", "debug", "info", "warn", "warning", "error", "fatal"})


def recognises(head: str) -> bool:
    # Any early row will do, so that a damaged first one is reported as that and no more.
    return starts_with_rows(head) or any(map(is_row, head.split("\n", _EARLY_ROWS)[:_EARLY_ROWS]))


def read(document: Document) -> Iterator[Item]:
    batcher = Batcher(document.check_row, rules=document.rules)
    if document.rules > 1 and is_array(document.head):
        rows = array_rows(document.whole().decode(errors="replace"))
        return batcher.read((line, [text.encode()]) for line, text, _ in rows)
    return batcher.read(document.line_blocks())


def starts_with_rows(text: str) -> bool:
    """Whether it is a JSON array of rows. A list of tests with no outcomes, such as their timings, is not."""
    with suppress(Unreadable):
        for _, _, row in islice(array_rows(text), _EARLY_ROWS):
            if isinstance(row, dict) and ("status" in row or "type" in row) and _is_record(row):
                return True
    return False


def is_row(line: str) -> bool:
    # An indented line is part of some larger JSON document.
    if not line.startswith("{"):
        return False
    try:
        return _is_record(orjson.loads(line))
    except orjson.JSONDecodeError:
        return False


def is_log_line(row: dict[str, Any]) -> bool:
    """A server may log a `test` or a `scenario` too, but with fields of its own and no test's status."""
    status = row.get("status")
    if str(status).strip().casefold() in _STATUS_WORDS:
        return False
    if str(row.get("level")).casefold() in _LOG_LEVELS and ("msg" in row or "message" in row):
        return True
    is_response = bool(re.fullmatch(r"[1-5]\d\d", str(status)))
    has_no_outcome = row.keys().isdisjoint(("status", "outcome", "result"))
    return "type" not in row and (is_response or (has_no_outcome and not _LOG_FIELDS.isdisjoint(row)))


def _is_record(row: dict[str, Any]) -> bool:
    fields = _TELLING_FIELDS.get(str(row.get("type") or "result"), ())
    return any(not isinstance(row.get(field), dict | None) for field in fields) and not is_log_line(row)
