"""Small values that every layer spells the same way. Each parser raises ValueError with the cause."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal

from qagate.model.limits import SHARDS

Scalar = str | int | float | bool
Status = Literal["passed", "failed", "flaky", "skipped", "not_applicable"]
# An env or a matrix cell in a form that can be a key: pairs, sorted by name.
Pairs = tuple[tuple[str, str], ...]

DAY = 86_400.0
# The passes in which something was tested, and then all that count.
TESTED_PASSES = frozenset({"passed", "flaky"})
PASSES = TESTED_PASSES | {"not_applicable"}
SPELLINGS: dict[Status, tuple[str, ...]] = {
    "passed": ("passed", "pass", "ok", "success", "通过"),
    "failed": ("failed", "fail", "failure", "error", "失败"),
    "flaky": ("flaky",),
    "skipped": ("skipped", "skip", "not_run", "未执行"),
    "not_applicable": ("not_applicable", "n/a", "不适用"),
}
_STATUSES = {word: status for status, words in SPELLINGS.items() for word in words}
_SECONDS = {"w": 7 * DAY, "d": DAY, "h": 3600.0, "m": 60.0, "s": 1.0, "ms": 0.001}
_SPAN = r"(\d+(?:\.\d+)?) *(ms|[wdhms]) *"
LAST_SECOND = 253_402_300_799
# Reproducible builds and archives write 1970 or 1980, which says nothing of a file's age.
EARLIEST_DATE = 1e9


def parse_status(value: object) -> Status:
    if isinstance(value, str) and (status := _STATUSES.get(value.strip().casefold())):
        return status
    raise ValueError(f"`{value}` is not a status: use passed, failed, flaky, skipped or not_applicable")


def parse_time(value: object) -> float:
    """Seconds since 1970 for an ISO 8601 time, which is UTC if it has no zone."""
    try:
        moment = datetime.fromisoformat(value)  # type: ignore[arg-type]
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (TypeError, ValueError):
        raise ValueError(f"`{value}` is not an ISO 8601 time, such as 2026-12-01T10:00:00Z") from None
    # Go and .NET write the year 1 for "never"; clamping keeps every time printable.
    return seconds if 0 <= seconds <= LAST_SECOND else min(max(seconds, 0.0), LAST_SECOND)


@lru_cache(maxsize=1024)
def time_text(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def parse_duration(value: object) -> float:
    """Seconds for `90s`, `14d` or `1h30m`. A bare number is refused: its unit would be a guess."""
    text = str(value).strip().lower()
    if not re.fullmatch(f"(?:{_SPAN})+", text):
        raise ValueError(f"`{value}` is not a duration: give a number and a unit, such as 90s, 20m or 14d")
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_SPAN, text))


def duration_text(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds and seconds % _SECONDS[unit] == 0), "s")
    return f"{seconds / _SECONDS[unit]:g}{unit}"


def parse_object_id(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"[0-9a-fA-F]{7,64}", value):
        return value.lower()
    raise ValueError(f"`{value}` is not a git id: give 7 to 64 hex digits as text, never a name")


def is_full_id(name: str) -> bool:
    """Whether a git id is whole, in a SHA-1 or a SHA-256 repository."""
    return len(name) in (40, 64)


def same_id(one: str, other: str) -> bool:
    """Whether two git ids, either of which may be abbreviated, can be the same."""
    return one.startswith(other) or other.startswith(one)


def parse_shard(value: object) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", str(value).strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= SHARDS:
        raise ValueError(f"`{value}` is not a shard: write I/N, such as 2/4, with 1 <= I <= N <= {SHARDS}")
    return int(match[1]), int(match[2])


def scalar_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def state_text(state: str) -> str:
    """A status or a state, as it reads in a sentence."""
    return state.replace("_", " ")


def pairs(mapping: Mapping[str, str]) -> Pairs:
    return tuple(sorted(mapping.items())) if mapping else ()


def pairs_text(items: Pairs) -> str:
    return ",".join(f"{key}={value}" for key, value in items)


def env_options(items: Pairs) -> list[str]:
    """As the words of a qagate command."""
    return [word for key, value in items for word in ("--env", f"{key}={value}")]


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """`a, b, c and 7 more`."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
