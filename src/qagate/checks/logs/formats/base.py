"""What a log adapter is, and the small readers of values that they all use."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.checks.logs.events import Block, Event, leaves
from qagate.model.decision import RULES_REVISION
from qagate.model.records import Notice

Row = dict[str, Any]
# So that a sum of counts stays within what JSON readers take. Times and sequence numbers are not summed.
_MOST_COUNTED = 10**12
MOST_64_BITS = 2**64 - 1


class LogAdapter(NamedTuple):
    manifest: Manifest
    # The kinds of event and the traits that the format records dependably.
    shows: frozenset[str]
    # Whether one parsed line is surely of this format.
    claims: Callable[[Row], bool]
    read: Callable[[Document], Iterator[Block]]
    # The part of `shows` that revision 1 of the rules did not read.
    shows_since_2: frozenset[str] = frozenset()
    # The fields whose ids are counted afresh in each file, so that one id in two files is two things.
    local_ids: tuple[str, ...] = ()


class Translator:
    """Turns the lines of one log into events. A line of the wrong shape may raise as it likes."""

    def __init__(self) -> None:
        self.row: Row = {}
        self.line = 0
        self.stream = ""
        self.time: object = None
        self.unknown_lines = 0
        # As the document's: which revision of the rules reads it.
        self.rules = RULES_REVISION

    def translate(self, row: Row) -> Iterable[Event]:
        raise NotImplementedError

    def finish(self) -> Iterable[Event | Notice]:
        """Whatever is known only once the log has ended."""
        return ()

    def event(self, kind: str, *, turn: str = "", call: str = "", **fields: Any) -> Event:
        """An event of the current line, stream and time."""
        fields = {name: value for name, value in fields.items() if value is not None}
        fields["time"] = self.time
        return Event(kind, self.line, fields, self.stream, turn, call, raw=self.row)

    def other(self, *types: object, known: bool = True) -> Event:
        """Tools add types of line with every release, so one that is not known is counted, not refused."""
        self.unknown_lines += not known
        return self.event("other", name=" ".join(name for name in types if isinstance(name, str)))


class RunningTotal:
    """Turns usage that is reported as a total so far into what was added."""

    def __init__(self) -> None:
        self._before = {"input": 0, "output": 0}

    def added(self, total: dict[str, int], *, afresh: bool = False) -> dict[str, int] | None:
        before, self._before = self._before, total
        if total == before:
            return None
        if afresh or any(total[side] < before[side] for side in total):
            return total
        return {side: total[side] - before[side] for side in total}


def label(value: object) -> str:
    """An id or a name that must be there."""
    if isinstance(value, str | int) and not isinstance(value, bool) and value != "":
        return str(value)
    raise ValueError("an id or a name is missing, or is not text")


def optional_label(value: object) -> str:
    return "" if value in (None, "") else label(value)


def whole_number(value: object, most: int = _MOST_COUNTED) -> int:
    """Absent is zero. Protobuf's JSON writes large numbers as text."""
    if type(value) is int and 0 <= value <= most:
        return value
    if (isinstance(value, float) and value.is_integer()) or (isinstance(value, str) and value.isdecimal()):
        return whole_number(int(value), most)
    if value is None:
        return 0
    raise ValueError(f"a count is not a whole number from 0 to {most:,}")


def tokens_of(usage: Row | None, inputs: Iterable[str], output: str) -> dict[str, int] | None:
    if not usage:
        return None
    spent = sum(whole_number(usage.get(name)) for name in inputs)
    return {"input": spent, "output": whole_number(usage.get(output))}


def text_of(content: object) -> str:
    """The words in a string, or in a list of content blocks."""
    if not isinstance(content, list):
        return "\n".join(map(str, leaves(content)))
    return "\n".join(str(block["text"]) for block in content if isinstance(block, dict) and "text" in block)
