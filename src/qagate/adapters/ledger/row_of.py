"""The step from a record back to the row that a ledger would hold."""

import math
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from typing import Any

from qagate.model.records import Record

_NOT_WRITTEN = frozenset({"line", "run", "time", "attachments"})
_RENAMED = {"scenarios": "scenario"}


def fields_of(record: Record) -> dict[str, Any]:
    """All of its row but its type, run and time, which depend on where it is written."""
    row = {}
    kind: type = type(record)
    for name, default in _written_fields(kind):
        value = getattr(record, name)
        if value is not None and value != default and (value or value == 0):
            row[_RENAMED.get(name, name)] = _plain(value)
    return row


@cache
def _written_fields(kind: type) -> list[tuple[str, object]]:
    """Each field with its default: the record's own first, then those that every record has."""
    shared = {field.name for field in fields(Record)}
    found = [(field.name, field.default) for field in fields(kind) if field.name not in _NOT_WRITTEN]
    return sorted(found, key=lambda field: (field[0] != "test", field[0] in shared))


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        # JSON has no infinity.
        return value if math.isfinite(value) else str(value)
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return {name: item for name, item in asdict(value).items() if item not in (None, "", (), [], {})}
    return value
