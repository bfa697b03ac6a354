"""What the logs of evaluation tools share. A trial made here is one that a ledger would accept."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from qagate.checks.evals.records import Tokens
from qagate.model.errors import Unreadable
from qagate.model.fields import type_adapter
from qagate.model.limits import LARGEST
from qagate.model.values import scalar_text

T = TypeVar("T")
_LABEL_CHARS = 200


def shaped(shape: type[T], value: object, what: str, line: int | None = None) -> T:
    """`value`, held against the fields that qagate reads."""
    from pydantic import ValidationError

    try:
        return cast(T, type_adapter(cast(Any, shape)).validate_python(value, strict=True))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise Unreadable(f"it is not {what}: {cause}", line) from None


def label(value: object) -> str | None:
    if not isinstance(value, str | int):
        return None
    # JSON can spell half of a surrogate pair, which nothing could then print.
    return str(value).encode(errors="replace").decode().strip() or None


def labels_in(fields: Mapping[str, object] | None) -> dict[str, str]:
    """Those of the fields that tasks could be grouped by: a short text, a number, true or false."""
    texts = {
        label(name): label(scalar_text(value))
        for name, value in (fields or {}).items()
        if isinstance(value, str | int | float)
    }
    return {name: text for name, text in texts.items() if name and text and len(text) <= _LABEL_CHARS}


def amount(value: object) -> float | None:
    """A cost or a duration; one that makes no sense is unknown."""
    return float(value) if isinstance(value, int | float) and 0 <= value <= LARGEST else None


def whole(value: object) -> int:
    return int(amount(value) or 0)


def tokens(sent: int, received: int, cached: int, reasoning: int) -> Tokens | None:
    if not 0 < sent + received <= LARGEST:
        return None
    return Tokens(sent, received, min(cached, sent) or None, min(reasoning, received) or None)
