"""A refusal is no fault of the system's, but someone should know of it."""

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Context, Rule
from qagate.checks.logs.tracker import Call, Handler, Turn


class Denied(Rule):
    code = "log-denied"
    effect = "warn"
    fix = "see whether the attempt or the refusal was the mistake"
    needs = ("denials",)
    by_file = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._requests: set[int] = set()

    def handlers(self) -> dict[str, Handler]:
        return {"approval": self._approval, "tool_result": self._result, "response": self._response}

    def _approval(self, event: Event, _: Turn, call: Call) -> None:
        if event.fields["decision"] == "deny" and not call.denied:
            self._report_call(event)

    def _result(self, event: Event, _: Turn, call: Call) -> None:
        if event.fields["status"] == "denied" and not call.denied:
            self._report_call(event)

    def _report_call(self, event: Event) -> None:
        self.report(event, f"the call `{event.call}` was refused" if event.call else "a call was refused")

    def _response(self, event: Event, _turn: Turn, _call: Call) -> None:
        if (
            event.fields["status"] == "denied"
            and (key := self.context.usage.key(event)) not in self._requests
        ):
            self._requests.add(key)
            name = event.fields.get("summary") or event.fields.get("request")
            what = f" `{name}`" if name else ""
            self.report(event, f"the request{what} was refused")
