"""`stream_by`: several logs read as one, in order of time, with a field's value as each event's stream.

A first reading surveys each log. The second merges them, and holds back only the events that a file
has out of order, so that memory does not grow with the logs.
"""

import heapq
import operator
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice, pairwise, starmap

from qagate.checks.logs.events import LINES_PER_LOG, Block, Event, Log, identities_at, identity, times_of
from qagate.checks.logs.rule import UNSUPPORTED, Fault
from qagate.model.location import Location
from qagate.model.records import Notice
from qagate.model.values import plural

_BLOCK_EVENTS = 200
# An event's time, its log's rank and its position there, by which it sorts; and the event.
_Timed = tuple[float, int, int, Event | None]


@dataclass(slots=True)
class _WrittenStream:
    """One stream of one log, before it is joined."""

    line: int
    # The values that its events have for the field, in the order in which they first come.
    values: dict[str, None] = field(default_factory=dict)
    # Its latest time so far, and the positions of the events that came before it had any.
    time: float = 0
    untimed: list[int] = field(default_factory=list)


class Survey:
    """What must be known of a log before it can be joined. Show it every block."""

    def __init__(self, log: Log, path: str) -> None:
        self.log, self._path = log, path
        self.streams: dict[str, _WrittenStream] = {}
        # For each event. Within a stream they never go back, since its own order is surer than its clock.
        self.times = array("d")
        self.labelled = 0

    def see(self, block: Block) -> None:
        streams, times = self.streams, self.times
        for event, seconds in zip(block.events, times_of(block.events), strict=True):
            stream = streams.get(event.stream) or streams.setdefault(event.stream, _WrittenStream(event.line))
            if seconds > stream.time:
                stream.time = seconds
                while stream.untimed:
                    times[stream.untimed.pop()] = seconds
            elif not stream.time:
                stream.untimed.append(len(times))
            times.append(stream.time)
        labelled = identities_at(block.events, self._path)
        for event, value in labelled.items():
            streams[event.stream].values[value] = None
        self.labelled += len(labelled)

    def as_written(self, part: int, notices: list[Notice]) -> Iterator[Event]:
        """The surveyed events again, each in its joined stream."""
        return islice(chain.from_iterable(self._joined(part, notices)), len(self.times))

    def in_order(self, part: int, rank: int, notices: list[Notice]) -> Iterator[_Timed]:
        """It begins with no event, so that a merge opens the file only when its time has come."""
        times = self.times
        yield min(times), rank, -1, None
        # After each event, the earliest time that is still to come.
        earliest = array("d", accumulate(reversed(times), min, initial=float("inf")))
        earliest.pop()
        earliest.reverse()
        held: list[_Timed] = []
        events = self.as_written(part, notices)
        for at, (time, later, event) in enumerate(zip(times, earliest, events, strict=False)):
            if time <= later and not held:
                yield time, rank, at, event
                continue
            heapq.heappush(held, (time, rank, at, event))
            while held and held[0][0] <= later:
                yield heapq.heappop(held)

    def _joined(self, part: int, notices: list[Notice]) -> Iterator[list[Event]]:
        gaps = _GapFiller(self) if self.labelled < len(self.times) else None
        offset, count = part * LINES_PER_LOG, 0
        for block in self.log.read():
            values = identities_at(block.events, self._path)
            for event in block.events:
                event.stream = gaps.stream_of(event, values.get(event)) if gaps else values.get(event, "")
                event.line += offset
                if self.log.local_ids:
                    self._qualify(event)
            count += len(block.events)
            yield block.events
        if count < len(self.times):
            notices.append(Notice("evidence-unreadable", f"{self.log.path} could not be read a second time"))

    def _qualify(self, event: Event) -> None:
        """The first turn of one file is not the first turn of another."""
        for name in self.log.local_ids:
            if name == "request" and name in event.fields:
                event.fields[name] += f" of {self.log.path}"
            elif own := getattr(event, name, ""):
                setattr(event, name, f"{own} of {self.log.path}")


class _GapFiller:
    """An event without the field goes with its call, else its turn, else the stream's latest event."""

    def __init__(self, survey: Survey) -> None:
        self._latest = {
            name: next(iter(stream.values), f"{name} of {survey.log.path}")
            for name, stream in survey.streams.items()
        }
        self._owners: dict[int, str] = {}

    def stream_of(self, event: Event, value: str | None) -> str:
        ids = (("call", event.call), ("request", identity(event.fields.get("request"))), ("turn", event.turn))
        keys = [hash((event.stream, *each)) for each in ids if each[1]]
        value = value or next((self._owners[key] for key in keys if key in self._owners), None)
        value = self._latest[event.stream] = value or self._latest.get(event.stream, "")
        self._owners.update(dict.fromkeys(keys, value))
        return value


def joined_logs(surveys: Sequence[Survey]) -> list[Log]:
    """One for all the logs that have the field. Each of the others may be of any format, and stays apart."""
    together = [survey for survey in surveys if survey.labelled]
    groups = [together, *([survey] for survey in surveys if survey.times and not survey.labelled)]
    return [_joined_log(group) for group in groups if group]


def _by_time(surveys: Sequence[Survey], notices: list[Notice]) -> Iterator[Event]:
    # Where times are equal, the log that began earlier comes first.
    ranked = sorted(enumerate(surveys), key=lambda each: (min(each[1].times), max(each[1].times)))
    times = chain.from_iterable(survey.times for _, survey in ranked)
    if all(starmap(operator.le, pairwise(times))):
        # Each log follows the one before, as after a restart, so there is nothing to merge.
        return chain.from_iterable(survey.as_written(part, notices) for part, survey in ranked)
    timed = [survey.in_order(part, rank, notices) for rank, (part, survey) in enumerate(ranked)]
    return (event for _, _, _, event in heapq.merge(*timed) if event)


def _joined_log(surveys: Sequence[Survey]) -> Log:
    def read() -> Iterator[Block]:
        notices: list[Notice] = []
        events = _by_time(surveys, notices)
        while some := list(islice(events, _BLOCK_EVENTS)):
            yield Block(events=some)
        yield Block(notices=notices)

    logs = [survey.log for survey in surveys]
    formats = " or ".join(sorted({log.format for log in logs}))
    shows = frozenset.intersection(*(log.shows for log in logs))
    return Log(logs[0].path, formats, shows, read, parts=tuple(log.path for log in logs))


def join_faults(surveys: Sequence[Survey], path: str) -> Iterator[Fault]:
    """What keeps streams from being joined, or from being put in order."""
    streams = [
        (Location(survey.log.path, stream.line), stream)
        for survey in surveys
        for stream in survey.streams.values()
    ]
    apart = tuple(at for at, stream in streams if not stream.values)
    if apart and len(apart) == len(streams):
        message = f"`stream_by` names the field `{path}`, which no event has"
        yield Fault(UNSUPPORTED, message, "check its spelling against a line of the log")
    elif apart:
        message = f"`stream_by` leaves {plural(len(apart), 'stream')} apart, in which no event has `{path}`"
        yield Fault(UNSUPPORTED, message, f"log `{path}` in every stream", "warn", places=apart)
    sharing = Counter(chain.from_iterable(stream.values for _, stream in streams))
    untimed = tuple(
        at for at, stream in streams if not stream.time and any(sharing[value] > 1 for value in stream.values)
    )
    if untimed:
        message = (
            f"`stream_by` cannot put {plural(len(untimed), 'stream')} in order, in which no event has a time"
        )
        yield Fault(UNSUPPORTED, message, "write each event's `time` in ISO 8601", places=untimed)
