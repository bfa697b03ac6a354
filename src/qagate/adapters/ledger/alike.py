"""Finds a ledger's lines of one shape without parsing them. Most of a large run is plain passes."""

import re
from functools import lru_cache

_TEST, _DURATION = '"test":"t"', '"duration":0'
# Narrower than JSON allows. A line with an escape, or with any other number, is left to the parser.
_ANY_TEST = r'"test":"([^"\\\x00-\x1f]++)"'
_ANY_DURATION = r'"duration":(?:0|[1-9][0-9]{0,8}+)(?:\.[0-9]{1,30}+)?+(?:e-[0-9]{1,2}+)?+'


def tests_alike(shape: bytes, lines: list[bytes]) -> list[str]:
    """For each line, its test id if it is written as the shape is, but for that and its duration; else ""."""
    pattern = _pattern(shape.decode())
    try:
        found: list[str] = pattern.findall(b"\n".join(lines).decode()) if pattern else []
    except UnicodeDecodeError:
        found = []
    # A row of an array may run over several lines.
    return found if len(found) == len(lines) else [""] * len(lines)


@lru_cache(maxsize=16)
def _pattern(shape: str) -> re.Pattern[str] | None:
    # The first such text could otherwise be a fact's, and not the row's own.
    if shape.count(_TEST) != 1 or shape.count(_DURATION) > 1:
        return None
    row = re.escape(shape).replace(_TEST, _ANY_TEST).replace(_DURATION, _ANY_DURATION)
    return re.compile(rf"(?m)^(?:{row}\r?|.*+)$")
