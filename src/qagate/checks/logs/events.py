"""What a log adapter yields: the things that a system did, and what its format is able to show."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from qagate.model.logs import EVENT_KINDS
from qagate.model.records import CheckRecord, Notice, Run
from qagate.model.values import parse_time

# What a format may record dependably, besides kinds of event. Messages use these phrases.
TRAITS = {
    "seq": "sequence numbers",
    "time": "the time of every event",
    "tokens": "token usage",
    "messages": "the messages sent in each request",
    "open_calls": "calls that never ended",
    "denials": "refusals",
    "grants": "granted approvals",
    "aborts": "interruptions",
}
EVERYTHING = frozenset({*EVENT_KINDS, *TRAITS})
_OWN = ("kind", "stream", "turn", "call", "seq")


@dataclass(slots=True, eq=False)
class Event:
    """What every rule asks for is an attribute, empty if absent; the rest stays in the parsed line."""

    kind: str
    line: int
    fields: dict[str, Any]
    stream: str = ""
    turn: str = ""
    call: str = ""
    seq: int | None = None
    # The line as another tool wrote it, so that a pattern can reach any part of it.
    raw: dict[str, Any] | None = None
    # How many sequence numbers it takes up.
    covers: int = 1
    # Its place among the log's events, from 1. A line may hold many events.
    at: int = 0

    def value(self, path: str) -> Any:
        if path in _OWN:
            own = getattr(self, path)
            return None if own == "" else own
        found = dig(self.fields, path)
        return dig(self.raw, path) if found is None else found

    @property
    def seconds(self) -> float | None:
        return seconds_of(self.fields.get("time"))


@dataclass(slots=True)
class Block:
    """Some whole lines of a log, from line `first`, and what was read from them."""

    first: int = 1
    text: bytes = b""
    events: list[Event] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    unknown_lines: int = 0
    # In a ledger, the runs that begin here.
    runs: list[Run] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Log:
    path: str
    format: str
    # The kinds of event and the traits that its format records dependably.
    shows: frozenset[str]
    # Reads it from the start. Damage arrives as a notice, never as an exception.
    read: Callable[[], Iterable[Block]]


@dataclass(slots=True, kw_only=True, eq=False)
class EventRecord(CheckRecord):
    """An event among a ledger's records. It counts towards its run, and only a log check judges it."""

    is_read_apart = True

    kind: str


def dig(value: Any, path: str) -> Any:
    """The value at a dotted path. Keys may hold dots, and a list is indexed or else searched whole."""
    if isinstance(value, list):
        index, _, rest = path.partition(".")
        if index.isdecimal():
            item = value[int(index)] if int(index) < len(value) else None
            return dig(item, rest) if rest else item
        return [
            found for item in value if type(item) is dict and (found := dig(item, path)) is not None
        ] or None
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    dot = path.find(".")
    while dot > 0:
        if path[:dot] in value and (found := dig(value[path[:dot]], path[dot + 1 :])) is not None:
            return found
        dot = path.find(".", dot + 1)
    return None


def leaves(value: Any) -> Iterator[Any]:
    """Each scalar inside a JSON value, in order."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list):
            pending += reversed(item.values() if isinstance(item, dict) else item)
        elif item is not None:
            yield item


def seconds_of(time: object) -> float | None:
    """For ISO 8601 text, or a count of seconds, milliseconds, microseconds or nanoseconds since 1970."""
    if isinstance(time, str) and 9 < len(time) < 20 and time.isdecimal():
        time = int(time)
    if isinstance(time, int | float) and not isinstance(time, bool):
        # No log is from after the year 5000, so the size of the number tells its unit.
        return next((time / unit for unit in (1, 1e3, 1e6, 1e9) if 0 <= time / unit < 1e11), None)
    try:
        return parse_time(time) if isinstance(time, str) else None
    except ValueError:
        return None
