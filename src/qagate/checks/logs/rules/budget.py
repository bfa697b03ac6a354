"""A stream starts nothing once its tokens are spent. Unknown usage is never taken for zero."""

from collections.abc import Iterator

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Context, Fault, Rule, named
from qagate.checks.logs.tracker import Call, Handler, Turn

_REPORT_USAGE = "log `tokens` with every response, or take `max_tokens` out of the check"


class Budget(Rule):
    code = "log-budget"
    fix = "compare the tokens spent with the budget before each request and call, or raise `max_tokens`"
    needs = ("tokens",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._limit = (self.check.max_tokens or 0) if self.supported else 0
        self._usage = context.usage
        self._uncounted: dict[int, Event] = {}
        self._on_the_side: dict[str, int] = {}
        self._spent_at: dict[str, int] = {}

    def demands(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self.check.max_tokens:
            yield "max_tokens", ("tokens",)

    def handlers(self) -> dict[str, Handler]:
        if not self._limit:
            return {}
        return {"tool_call": self._work, "request": self._request, "response": self._response}

    def _spent(self, stream: str) -> int:
        return self._usage.spent[stream] + self._on_the_side.get(stream, 0)

    def _work(self, event: Event, _turn: Turn, _call: Call) -> None:
        if event.stream in self._spent_at:
            message = (
                f"{named(event)} starts with {self._spent(event.stream):,} of {self._limit:,} tokens spent"
            )
            self.report(event, message, self._spent_at[event.stream])

    def _request(self, event: Event, turn: Turn, call: Call) -> None:
        self._work(event, turn, call)
        self._uncounted[self._usage.key(event)] = event

    def _response(self, event: Event, _turn: Turn, _call: Call) -> None:
        key, stream = self._usage.key(event), event.stream
        if self._usage.is_known(key):
            self._uncounted.pop(key, None)
        else:
            self._uncounted[key] = event
        if type(side := event.fields.get("side_tokens")) is int:
            self._on_the_side[stream] = side
        spent = self._spent(stream)
        if spent < self._limit:
            self._spent_at.pop(stream, None)
        elif stream not in self._spent_at:
            self._spent_at[stream] = event.at
            if "in_hindsight" in event.fields and spent > self._limit:
                unknown = "and the log cannot show that its work stopped in time"
                self.report(event, f"a turn ends with {spent:,} of {self._limit:,} tokens spent, {unknown}")

    def finish(self) -> None:
        for event in self._uncounted.values():
            message = f"the usage of {named(event)} is unknown, so the budget cannot be shown to hold"
            self.add(Fault(self.code, message, _REPORT_USAGE, line=event.line, events=(event.at,)))
        if self._limit and not self._usage.requests:
            message = "the log reports no usage, so the budget cannot be shown to hold"
            self.add(Fault(self.code, message, _REPORT_USAGE))
