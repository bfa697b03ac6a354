"""Reads a ledger. A bad line is reported where it stands, and the rest is still read."""

from collections.abc import Iterator
from typing import Any

import orjson

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.ledger.batching import Batcher
from qagate.checks.registry import KIND_OF_RECORD
from qagate.model.records import Item

manifest = Manifest(
    name="ledger",
    version="1",
    tells=("results", "runs and exit codes", "the source tested", "manual results", "trials and measures"),
    needs="one JSON object a line, as `qagate run` writes",
    is_report=False,
)

# A field that tells each type from another tool's records of the same name.
_TELLING_FIELDS = {
    "run": ("id",),
    "result": ("test", "scenario"),
    "end": ("run",),
    "signal": ("scenario",),
    "void": ("run",),
    **{name: (kind.records[name],) for name, kind in KIND_OF_RECORD.items()},
}


def recognises(head: str) -> bool:
    # Any early line will do, so that a damaged first line is reported as that and no more.
    return any(map(is_row, head.split("\n", 50)[:50]))


def read(document: Document) -> Iterator[Item]:

    return Batcher(document.check_row).read(document.line_blocks())


def is_row(line: str) -> bool:
    # An indented line is part of some larger JSON document.
    if not line.startswith("{"):
        return False
    try:
        row: dict[str, Any] = orjson.loads(line)
    except orjson.JSONDecodeError:
        return False
    fields = _TELLING_FIELDS.get(str(row.get("type") or "result"), ())
    return any(not isinstance(row.get(field), dict | None) for field in fields)
