"""The few events around each fault.

They come from a second reading, so that a clean log pays nothing for them.
"""

from bisect import bisect_left, insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from qagate.checks.logs.events import Event, Log
from qagate.checks.logs.rule import Fault
from qagate.model.finding import Moment
from qagate.model.values import time_text

_BEFORE, _AFTER = 3, 2
# How far to look for neighbours in the same stream.
_REACH = 100
_SUMMARY_CHARS = 120
_TOLD = ("tool", "role", "name", "key", "decision", "status")


def timelines(
    log: Log, faults: Sequence[Fault], describe: Callable[[Event], str]
) -> list[tuple[Moment, ...]]:
    """One for each fault. A fault with only a line is placed at the first event of that line."""
    wanted: dict[tuple[str, int], list[int]] = defaultdict(list)
    for index, fault in enumerate(faults):
        for at in dict.fromkeys(fault.events):
            wanted["event", at].append(index)
        if fault.line and not fault.events:
            wanted["line", fault.line].append(index)
    moments: list[dict[int, Moment]] = [{} for _ in faults]
    recent: deque[Event] = deque(maxlen=_REACH)
    unfinished: list[tuple[int, Event, Iterator[int]]] = []
    for event in _events_near(log, faults):
        for entry in [entry for entry in unfinished if event.stream == entry[1].stream]:
            moments[entry[0]].setdefault(event.at, _moment(event, describe))
            if next(entry[2]) == _AFTER:
                unfinished.remove(entry)
        for index in (*wanted.pop(("event", event.at), ()), *wanted.pop(("line", event.line), ())):
            at_fault = faults[index].events[:1] in ((), (event.at,))
            moments[index][event.at] = _moment(event, describe, at_fault)
            if at_fault:
                for before in [each for each in recent if each.stream == event.stream][-_BEFORE:]:
                    moments[index].setdefault(before.at, _moment(before, describe))
                unfinished.append((index, event, count(1)))
        recent.append(event)
        while unfinished and unfinished[0][1].at + _REACH <= event.at:
            del unfinished[0]
    return [tuple(found[at] for at in sorted(found)) for found in moments]


def summary(event: Event, *, with_text: bool) -> str:
    """What an event is. Prompts and tool output stay out: a decision goes where a log may not."""
    fields = event.fields
    if with_text and event.kind == "other" and isinstance(fields.get("content"), str):
        return str(fields["content"])
    name = event.call or fields.get("summary") or fields.get("request")
    if event.kind in ("turn_start", "turn_end", "cancel"):
        name = event.turn
    words = [event.kind, name, *map(fields.get, _TOLD)]
    if event.seq is not None and event.seq >= 0:
        words.append(f"(seq {event.seq})")
    return " ".join(word for word in words if word and isinstance(word, str))


def _events_near(log: Log, faults: Sequence[Fault]) -> Iterator[Event]:
    """The events, with their positions, of each block that is within reach of a fault."""
    places = sorted(at for fault in faults for at in fault.events)
    lines = {fault.line for fault in faults if fault.line and not fault.events}
    if not places and not lines:
        return
    first, before = 1, list[Event]()
    for block in log.read():
        events, end = block.events, first + len(block.events)
        if lines:
            for index, event in enumerate(events):
                if event.line in lines:
                    lines.remove(event.line)
                    insort(places, first + index)
        nearest = bisect_left(places, first - _REACH)
        if nearest < len(places) and places[nearest] < end:
            for at, event in enumerate(before + events, first - len(before)):
                event.at = at
                yield event
            before = []
        elif nearest == len(places) and not lines:
            return
        else:
            before = (before + events)[-_REACH:]
        first = end


def _moment(event: Event, describe: Callable[[Event], str], at_fault: bool = False) -> Moment:
    text, seconds = describe(event), event.seconds
    shown = text if len(text) <= _SUMMARY_CHARS else text[: _SUMMARY_CHARS - 1] + "…"
    return Moment(event.line, None if seconds is None else time_text(round(seconds, 3)), shown, at_fault)
