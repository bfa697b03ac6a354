"""A turn that did not run to its end."""

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Rule, turn_of
from qagate.checks.logs.tracker import STOPPED, Call, Handler, Turn

_ABORTED = STOPPED | {"failed"}


class Aborted(Rule):
    code = "log-aborted"
    effect = "warn"
    fix = "see why the turn stopped; nothing needs doing if that was meant"
    needs = ("aborts",)

    def handlers(self) -> dict[str, Handler]:
        return {"turn_end": self._end}

    def _end(self, event: Event, turn: Turn, _: Call) -> None:
        status = event.fields.get("status") or ("cancelled" if turn.cancelled else None)
        if status in _ABORTED and not turn.ended:
            self.report(event, f"{turn_of(event)} ended as {status}")
