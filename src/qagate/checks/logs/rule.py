"""What a log rule is."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from qagate.checks.logs.events import Block, Event, Log
from qagate.checks.logs.tracker import Handler, Tracker
from qagate.checks.logs.usage import TokenCounter
from qagate.model.finding import Effect
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.location import Location
from qagate.model.logs import LogCheck

UNSUPPORTED = "log-unsupported"


class Totals(Counter[tuple[object, ...]]):
    """What rules have counted so far over all the logs of one check."""

    def __init__(self) -> None:
        super().__init__()
        # By a pattern's number, what it keeps for each value of its `per`.
        self.per: dict[int, dict[Any, Any]] = defaultdict(dict)


class Fault(NamedTuple):
    """A finding that has yet to be given its subject, its timeline and its redaction."""

    code: str
    message: str
    fix: str
    effect: Effect = "block"
    line: int | None = None
    # The position of the event at fault, then of any earlier ones that make it so.
    events: tuple[int, ...] = ()
    # A total by which a later log of the same check withdraws it.
    unless: tuple[object, ...] = ()
    # In place of `line`, where it is about the lines of any of the check's logs.
    places: tuple[Location, ...] = ()


@dataclass(slots=True)
class Context:
    check: LogCheck
    log: Log
    totals: Totals
    tracker: Tracker = field(default_factory=Tracker)
    usage: TokenCounter = field(default_factory=TokenCounter)

    @property
    def shows(self) -> frozenset[str]:
        return self.log.shows


class Rule:
    """A state machine that lives for one log. It overrides whichever of the hooks it needs."""

    code: ClassVar[str]
    fix: ClassVar[str]
    effect: ClassVar[Effect] = "block"
    # What a format must show for the rule's silence to mean that it held.
    needs: ClassVar[tuple[str, ...]] = ()
    # It reads each file as it was written, even where `stream_by` joins streams for the other rules.
    by_file: ClassVar[bool] = False

    def __init__(self, context: Context) -> None:
        self.context, self.check = context, context.check
        self.faults: list[Fault] = []
        self.left_out = 0

    def handlers(self) -> dict[str, Handler]:
        """What to call for each kind of event."""
        return {}

    def late_handlers(self) -> dict[str, Handler]:
        """The same, but only in a turn that has already ended or been cancelled."""
        return {}

    def see(self, block: Block) -> None:
        """For a rule that looks at every event, or at the text."""

    def finish(self) -> None:
        """The log has ended."""

    @property
    def supported(self) -> bool:
        return self.context.shows.issuperset(self.needs)

    @property
    def checked(self) -> bool:
        """Some rules also need this very log to hold something for them to read."""
        return self.supported

    def demands(self) -> Iterable[tuple[str, Iterable[str]]]:
        """Each setting in use, and what a format must show to support it."""
        return ()

    @classmethod
    def conclude(cls, check: LogCheck, totals: Totals) -> Iterable[Fault]:
        """What is wrong with a check's logs taken together."""
        return ()

    def report(self, event: Event, message: str, *earlier: int) -> None:
        self.add(self.fault(event, message, *earlier))

    def fault(self, event: Event, message: str, *earlier: int) -> Fault:
        return Fault(self.code, message, self.fix, self.effect, event.line, (event.at, *earlier))

    def report_untimed(self, event: Event, setting: str) -> None:
        message = f"`{setting}` needs the time of {named(event)}, and it has none that can be read"
        self.report_unsupported(event, message, "write each event's `time` in ISO 8601")

    def report_unsupported(self, event: Event, message: str, fix: str, effect: Effect = "block") -> None:
        self.add(Fault(UNSUPPORTED, message, fix, effect, event.line, (event.at,)))

    def add(self, fault: Fault) -> None:
        # One place is kept for the finding that counts the rest.
        if len(self.faults) < LIKE_FINDINGS - 1:
            self.faults.append(fault)
        else:
            self.left_out += 1


def named(event: Event) -> str:
    """An event as a message refers to it: the call `c1` to `shell`."""
    fields = event.fields
    if event.kind == "tool_call":
        return f"the call{_quoted(event.call)}{_quoted(fields.get('tool'), ' to')}"
    if event.kind in ("tool_result", "approval"):
        return f"the {event.kind.removeprefix('tool_')}{_quoted(event.call, ' of call')}"
    if event.kind in ("turn_start", "turn_end", "cancel"):
        return f"the {event.kind.removeprefix('turn_')} of {turn_of(event)}"
    if event.kind == "other":
        return "an event"
    return f"the {event.kind}{_quoted(fields.get('key') or fields.get('request') or fields.get('name'))}"


def turn_of(event: Event) -> str:
    return f"turn `{event.turn}`" if event.turn else "the turn"


def _quoted(name: object, before: str = "") -> str:
    return f"{before} `{name}`" if name else ""
