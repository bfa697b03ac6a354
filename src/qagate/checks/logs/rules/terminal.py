"""A turn ends exactly once."""

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Context, Rule, turn_of
from qagate.checks.logs.tracker import Call, Handler, Turn


class Terminal(Rule):
    code = "log-terminal"
    fix = "end every turn exactly once, on errors and cancels too, and audit a log only once it is complete"
    needs = ("turn_start", "turn_end")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._open: dict[Turn, Event] = {}

    def handlers(self) -> dict[str, Handler]:
        return {"turn_start": self._start, "turn_end": self._end}

    @property
    def checked(self) -> bool:
        return self.supported and self.context.tracker.turns_started > 0

    def _start(self, event: Event, turn: Turn, _: Call) -> None:
        self._open.setdefault(turn, event)

    def _end(self, event: Event, turn: Turn, _: Call) -> None:
        self._open.pop(turn, None)
        if turn.ended:
            self.report(event, f"{turn_of(event)} ends a second time", turn.ended)

    def finish(self) -> None:
        for start in self._open.values():
            self.report(start, f"{turn_of(start)} starts and never ends")
