"""What a log adapter yields: the things that a system did, and what its format is able to show."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import orjson

from qagate.model.decision import RULES_REVISION
from qagate.model.location import Location
from qagate.model.logs import EVENT_KINDS
from qagate.model.records import CheckRecord, Notice, Run
from qagate.model.values import LAST_SECOND, parse_time, scalar_text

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
    "codes": "statuses as numbers",
    "every_request": "each request as it was made",
}
EVERYTHING = frozenset({*EVENT_KINDS, *TRAITS})
# Where an adapter keeps the log's own status, if the line does not have it under `status`.
STATUS_AS_WRITTEN = "status_as_written"
# In a log that joins several, a line's number is its own plus this much for each log before its own.
LINES_PER_LOG = 1 << 40
_EPOCH = datetime.fromtimestamp(0, UTC)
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
    # It named no turn, and was given the likeliest.
    turn_is_inferred: bool = False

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
    # The fields whose ids are counted afresh in each file.
    local_ids: tuple[str, ...] = ()
    # The revision of the rules that reads and judges it. For a bundle, the one that sealed it.
    rules: int = RULES_REVISION
    # The paths of the logs that it joins, if it is no file itself.
    parts: tuple[str, ...] = ()

    @property
    def paths(self) -> tuple[str, ...]:
        return self.parts or (self.path,)

    def place(self, line: int) -> Location:
        part, own = divmod(line, LINES_PER_LOG)
        return Location(self.paths[part], own)


@dataclass(slots=True, kw_only=True, eq=False)
class EventRecord(CheckRecord):
    """An event among a ledger's records. It counts towards its run, and only a log check judges it."""

    is_read_apart = True

    kind: str


def values_at(events: list[Event], path: str) -> list[tuple[Event, Any]]:
    """Each event that has the field, with its value: `Event.value`, several times as fast."""
    if path in _OWN:
        return [(e, own) for e in events if (own := getattr(e, path)) != "" and own is not None]
    if "." not in path:
        return [
            (e, found)
            for e in events
            if (found := e.fields.get(path)) is not None or (e.raw and (found := e.raw.get(path)) is not None)
        ]
    starts = {path, *(path[:at] for at, letter in enumerate(path) if letter == ".")}
    near = [e for e in events if e.raw or not e.fields.keys().isdisjoint(starts)]
    return [(e, found) for e in near if (found := e.value(path)) is not None]


def identity(value: Any) -> str | None:
    """A value as text, by which the number 1 and the text `1` are one id. None if it holds nothing."""
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    texts = list(map(scalar_text, leaves(value)))
    return "\0".join(texts) if texts else None


def identities_at(events: list[Event], path: str) -> dict[Event, str]:
    """The identity of the field's value, for each event in which it is not empty."""
    found = values_at(events, path)
    return {
        event: text for event, value in found if (text := value if type(value) is str else identity(value))
    }


def digest(value: Any) -> int:
    """The same for equal JSON values, within one process."""
    try:
        return hash(orjson.dumps(value, option=orjson.OPT_SORT_KEYS))
    except orjson.JSONEncodeError:
        # orjson reads deeper nesting than it writes.
        return hash(tuple(leaves(value)))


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


def times_of(events: list[Event]) -> list[float]:
    """Each one's `seconds`, or 0. Where all are in ISO 8601 with a zone, it is several times as fast."""
    written: list[Any] = [event.fields.get("time") for event in events]
    with suppress(TypeError, ValueError):
        times = [(moment - _EPOCH).total_seconds() for moment in map(datetime.fromisoformat, written)]
        if min(times) >= 0 and max(times) <= LAST_SECOND:
            return times
    return [seconds_of(time) or 0 for time in written]


def seconds_of(time: object) -> float | None:
    """For ISO 8601 text, or a count of seconds, milliseconds, microseconds or nanoseconds since 1970."""
    if isinstance(time, str):
        if 9 < len(time) < 20 and time.isdecimal():
            return seconds_of(int(time))
        try:
            return parse_time(time)
        except ValueError:
            return None
    if isinstance(time, int | float) and not isinstance(time, bool):
        # No log is from after the year 5000, so the size of the number tells its unit.
        return next((time / unit for unit in (1, 1e3, 1e6, 1e9) if 0 <= time / unit < 1e11), None)
    return None
