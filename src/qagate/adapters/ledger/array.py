"""A ledger that was saved as one JSON array, as `json.dump` or `jq --slurp` leaves it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from qagate.model.errors import Unreadable

_OPENING = re.compile(r"\s*+\[\s*+(?=\{)")
_SEPARATOR = re.compile(r"\s*+,\s*+")


def is_array(head: str) -> bool:
    return bool(_OPENING.match(head))


def array_rows(text: str) -> Iterator[tuple[int, str, Any]]:
    """Each element's line, text and value. Raises `Unreadable` where the array stops making sense."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    before = _OPENING.match(text)
    while before:
        line += text.count("\n", start, before.end())
        start = before.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise Unreadable("its JSON array is cut off or damaged", line) from None
        yield line, text[start:end], value
        before = _SEPARATOR.match(text, end)
    if text[end:].strip() != "]":
        cause = "its JSON array is cut off, or something follows it"
        raise Unreadable(cause, line + text.count("\n", start, end), "save it with one JSON object a line")
