"""Each call has a result, and each result a call."""

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Context, Rule, named
from qagate.checks.logs.tracker import Call, Handler, Turn


class CallUnpaired(Rule):
    code = "log-call-unpaired"
    fix = "log each call, and a result for it even when it fails, is refused or times out"
    needs = ("open_calls",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._alone: dict[Call, Event] = {}

    def handlers(self) -> dict[str, Handler]:
        return {"tool_call": self._call, "tool_result": self._result}

    def _call(self, event: Event, _: Turn, call: Call) -> None:
        if call.answered and call.turn is None:
            # Two threads may log a call and its result in either order.
            del self._alone[call]
        else:
            self._alone[call] = event

    def _result(self, event: Event, _: Turn, call: Call) -> None:
        if call.turn is None:
            self._alone[call] = event
        else:
            self._alone.pop(call, None)

    def finish(self) -> None:
        for call, event in self._alone.items():
            if call.turn is None:
                self.report(event, f"{named(event)} answers no call in the log")
            elif not call.turn.cancelled:
                self.report(event, f"{named(event)} has no result")
