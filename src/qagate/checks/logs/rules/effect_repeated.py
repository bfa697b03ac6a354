"""What is changed is changed once."""

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Context, Fault, Rule, named
from qagate.checks.logs.tracker import Call, Handler, Turn


class EffectRepeated(Rule):
    code = "log-effect-repeated"
    fix = "make retries and resumed sessions skip what has already been done"
    needs = ("tool_result",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._first: dict[int, int] = {}
        # Second results that are replays if their call turns out to have had exactly one effect.
        self._replays: list[tuple[Call, Fault]] = []

    def handlers(self) -> dict[str, Handler]:
        return {"effect": self._effect, "tool_result": self._result}

    def _effect(self, event: Event, _turn: Turn, call: Call) -> None:
        call.effects += 1
        if key := event.fields.get("key"):
            first = self._first.setdefault(hash((event.stream, key)), event.at)
            if first != event.at:
                self.report(event, f"{named(event)} happens again", first)

    def _result(self, event: Event, _: Turn, call: Call) -> None:
        if call.succeeded and event.fields["status"] == "ok":
            fault = self.fault(event, f"{named(event)} is its second `ok` result", call.succeeded)
            if call.repeated and self.context.log.rules >= 2:
                self._replays.append((call, fault))
            else:
                self.add(fault)

    def finish(self) -> None:
        for call, fault in self._replays:
            if call.effects != 1:
                self.add(fault)
