"""What an adapter from another package may be and may yield. Each check names the first fault it finds."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, get_args

from qagate.adapters.base import Manifest
from qagate.adapters.ledger.types import row_type
from qagate.checks.registry import KIND_OF_RECORD
from qagate.model.records import Attachment, Batch, Notice, Result, ledger_type
from qagate.model.values import LAST_SECOND, Scalar, Status

FieldTest = Callable[[Any], bool]

# With these a result would say what source it tested, or that a person stands behind it.
_PROVENANCE = ("run", "commit", "dirty", "by", "reviewer", "artifacts", "tree")
_CODES = ("evidence-unreadable", "evidence-invalid", "run-incomplete", "run-failed", "result-cached")


def is_a(kind: Any) -> FieldTest:
    return lambda value: isinstance(value, kind)


def optional(check: FieldTest) -> FieldTest:
    return lambda value: value is None or check(value)


def _texts(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(entry, str) for entry in value)


def is_mapping(kind: Any) -> FieldTest:
    return lambda value: (
        isinstance(value, Mapping)
        and all(isinstance(key, str) and isinstance(entry, kind) for key, entry in value.items())
    )


def is_amount(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf


def _time(value: Any) -> bool:
    return is_amount(value) and value <= LAST_SECOND


_FIELDS: dict[str, FieldTest] = {
    **dict.fromkeys(("test", "former_id", "level", "message", "reason", "fix"), is_a(str | None)),
    **dict.fromkeys(("scenarios", "tags", "titles", "defects"), _texts),
    # They only name files. `run` and `import` decide which may be kept, and hash those themselves.
    "attachments": lambda value: isinstance(value, tuple) and all(map(is_a(Attachment), value)),
    "line": is_a(int | None),
    "duration": optional(is_amount),
    "time": optional(_time),
    "env": is_mapping(str),
    "facts": is_mapping(Scalar),
    "code": _CODES.__contains__,
}
_OWN_FIELDS: dict[type, dict[str, FieldTest]] = {
    Result: {"status": get_args(Status).__contains__},
    Notice: {"message": is_a(str)},
}


def adapter_fault(adapter: object) -> str | None:
    manifest = getattr(adapter, "manifest", None)
    if not isinstance(manifest, Manifest):
        return "it has no `manifest` that is a Manifest"
    if not isinstance(manifest.name, str) or not re.fullmatch(r"[a-z0-9][a-z0-9-]*", manifest.name):
        return f"its name {manifest.name!r} is not lower-case letters, digits and hyphens"
    if not (isinstance(manifest.version, str) and isinstance(manifest.needs, str) and _texts(manifest.tells)):
        return "its manifest's `version` and `needs` must be text, and `tells` a tuple of texts"
    missing = [duty for duty in ("recognises", "read") if not callable(getattr(adapter, duty, None))]
    return f"it has no function `{missing[0]}`" if missing else None


def item_fault(item: Any) -> str | None:
    if type(item) is Batch:
        return _batch_fault(item)
    kind = type(item).__name__
    own_fields = _own_fields(type(item))
    if own_fields is None:
        return f"a `{kind}`, which is not for an adapter to yield"
    for field in fields(item):
        value = getattr(item, field.name)
        if field.name in _PROVENANCE and value not in (None, False, ()):
            return f"a `{kind}` with `{field.name}`, though an adapter cannot vouch for provenance"
        check = own_fields.get(field.name) or _FIELDS.get(field.name)
        if check and not check(value):
            return f"a `{kind}` whose `{field.name}` is {value!r:.80}, which is not valid"
    return _result_fault(item) if type(item) is Result else None


def _own_fields(record_class: type) -> Mapping[str, FieldTest] | None:
    name = ledger_type(record_class)
    if name in KIND_OF_RECORD and (found := row_type(name)).build is record_class:
        return found.field_tests
    return _OWN_FIELDS.get(record_class)


def _result_fault(result: Result) -> str | None:
    if not result.test and not result.scenarios:
        return "a `Result` with neither `test` nor `scenarios`"
    if result.status == "not_applicable" and not result.reason:
        return "a `Result` that is not_applicable with no `reason`"
    return None


def _batch_fault(batch: Batch) -> str | None:
    size = len(batch.lines)
    if type(batch.common) is not Result or not size or not {len(batch.tests), len(batch.times)} <= {0, size}:
        return "a `Batch` whose parts do not fit together"
    return next(filter(None, map(item_fault, batch.results())), None)
