"""What is changed is changed once."""

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Context, Rule, named
from qagate.checks.logs.tracker import Call, Handler, Turn


class EffectRepeated(Rule):
    code = "log-effect-repeated"
    fix = "make retries and resumed sessions skip what has already been done"
    needs = ("tool_result",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._first: dict[int, int] = {}

    def handlers(self) -> dict[str, Handler]:
        return {"effect": self._effect, "tool_result": self._result}

    def _effect(self, event: Event, _turn: Turn, _call: Call) -> None:
        if key := event.fields.get("key"):
            first = self._first.setdefault(hash((event.stream, key)), event.at)
            if first != event.at:
                self.report(event, f"{named(event)} happens again", first)

    def _result(self, event: Event, _: Turn, call: Call) -> None:
        if call.succeeded and event.fields["status"] == "ok":
            self.report(event, f"{named(event)} is its second `ok` result", call.succeeded)
