"""Places each event in its turn and call, and keeps the few facts about those that rules share.

Turns, calls and requests are kept by a 64-bit digest of their ids, and events by position, so that
memory does not grow with the size of either.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from qagate.checks.logs.events import Event

STOPPED = frozenset({"cancelled", "interrupted", "aborted"})
_OF_A_CALL = frozenset({"tool_call", "tool_result", "approval", "effect"})
_BETWEEN_TURNS = frozenset({"message", "compaction", "other"})


@dataclass(slots=True, eq=False)
class Turn:
    """`ended` and `cancelled` are the position of the first such event, or 0."""

    name: str = ""
    started: bool = False
    ended: int = 0
    cancelled: int = 0


@dataclass(slots=True, eq=False)
class Call:
    """`succeeded`, `denied` and `withdrawn` are the position of the first such event, or 0."""

    turn: Turn | None = None
    answered: bool = False
    # It has been made again since its last result.
    repeated: bool = False
    # Its turn ended with it waiting to be resumed in a later one.
    deferred: bool = False
    succeeded: int = 0
    denied: int = 0
    # Its approval was cancelled.
    withdrawn: int = 0
    effects: int = 0
    # The position and status of its last result, and a digest of its content. `CallUnpaired` keeps these.
    answered_at: int = 0
    status: str = ""
    said: int | None = None


# A handler sees the turn and the call as they were before its event.
Handler = Callable[[Event, Turn, Call], None]
Handlers = Mapping[str, Sequence[Handler]]
# Stands in for the call of an event that is not about one.
_NO_CALL = Call()


class Tracker:
    def __init__(self) -> None:
        self.events = self.tool_calls = self.unpaired_calls = self.turns_started = self.turns_ended = 0
        self._latest: dict[str, Turn] = defaultdict(Turn)
        self._turns: dict[int, Turn] = {}
        self._calls: dict[int, Call] = defaultdict(Call)
        self._unnamed_calls: dict[str, deque[Call]] = defaultdict(deque)

    def handlers(self) -> dict[str, Handler]:
        return {
            "turn_start": self._start,
            "turn_end": self._end,
            "cancel": self._cancel,
            "tool_call": self._call,
            "tool_result": self._result,
            "approval": self._approval,
        }

    def follow(self, events: list[Event], usual: Handlers, late: Handlers) -> None:
        """The `late` handlers take the place of the `usual` in a turn that has ended or been cancelled."""
        latest, calls = self._latest, self._calls
        for at, event in enumerate(events, self.events + 1):
            event.at = at
            kind = event.kind
            if kind not in _OF_A_CALL:
                call = _NO_CALL
            elif event.call:
                call = calls[hash((event.stream, event.call))]
            else:
                call = self._unnamed_call(event)
            turn = latest[event.stream]
            if not event.turn or event.turn != turn.name:
                turn = self._turn_of(event, call)
            for handle in (late if turn.ended or turn.cancelled else usual)[kind]:
                handle(event, turn, call)
        self.events += len(events)

    def _turn_of(self, event: Event, call: Call) -> Turn:
        latest = self._latest[event.stream]
        if event.turn:
            key = hash((event.stream, event.turn))
            turn = self._turns.get(key)
            if turn is None:
                turn = self._latest[event.stream] = self._turns[key] = Turn(event.turn)
            return turn
        # In a log that marks only the ends of turns, whatever follows one begins the next.
        implied = latest.ended and not (latest.started or latest.name) and event.kind != "turn_end"
        if event.kind == "turn_start" or implied:
            latest = self._latest[event.stream] = Turn()
        # A prompt may well come between two turns; work may not.
        between = latest.ended and (event.kind in _BETWEEN_TURNS or call.deferred)
        turn = Turn() if between else latest
        if call.turn and not call.deferred:
            turn = call.turn
        event.turn, event.turn_is_inferred = turn.name, True
        return turn

    def _unnamed_call(self, event: Event) -> Call:
        """Calls with no id are taken to be answered in the order in which they were made."""
        waiting = self._unnamed_calls[event.stream]
        if event.kind == "tool_result":
            return waiting.popleft() if waiting else Call()
        if event.kind == "effect":
            return waiting[0] if waiting else Call()
        # A call that an interrupted turn left open must not take the next turn's result.
        while waiting and waiting[0].turn and waiting[0].turn.ended:
            waiting.popleft()
        if not waiting or (event.kind == "tool_call" and waiting[-1].turn):
            waiting.append(Call())
        return waiting[-1]

    def _start(self, event: Event, turn: Turn, _: Call) -> None:
        self.turns_started += 1
        turn.started = True
        self._latest[event.stream] = turn

    def _end(self, event: Event, turn: Turn, _: Call) -> None:
        self.turns_ended += 1
        if "deferred_call" in event.fields:
            self._calls[hash((event.stream, str(event.fields["deferred_call"])))].deferred = True
        if not turn.ended:
            turn.ended = event.at
            if not turn.cancelled and event.fields.get("status") in STOPPED:
                turn.cancelled = event.at

    def _cancel(self, event: Event, turn: Turn, _: Call) -> None:
        if not turn.ended and not turn.cancelled:
            turn.cancelled = event.at

    def _call(self, event: Event, turn: Turn, call: Call) -> None:
        if call.turn is None:
            if "inner" in event.fields:
                # It runs inside another call, or at the model's provider: judged, but not counted.
                call.answered = True
            else:
                self.tool_calls += 1
                self.unpaired_calls += not call.answered
        else:
            call.repeated, call.deferred = call.answered, False
        call.turn = turn

    def _result(self, event: Event, _: Turn, call: Call) -> None:
        if not call.answered:
            call.answered = True
            self.unpaired_calls -= call.turn is not None
        call.repeated = False
        status = event.fields["status"]
        if status == "ok":
            call.succeeded = call.succeeded or event.at
        elif status == "denied":
            call.denied = call.denied or event.at

    def _approval(self, event: Event, _: Turn, call: Call) -> None:
        if event.fields["decision"] == "deny":
            call.denied = call.denied or event.at
        elif event.fields["decision"] == "cancel":
            call.withdrawn = call.withdrawn or event.at
