"""A turn that has ended does nothing more."""

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Rule, named, turn_of
from qagate.checks.logs.tracker import Call, Handler, Turn


class AfterTerminal(Rule):
    code = "log-after-terminal"
    fix = "stop a turn's work, or wait for it, before ending the turn"
    needs = ("turn_end",)

    def late_handlers(self) -> dict[str, Handler]:
        # Where the ends of turns are only inferred, an event after one shows nothing.
        if not self.supported:
            return {}
        return dict.fromkeys(("message", "request", "tool_call", "tool_result", "effect"), self._work)

    @property
    def checked(self) -> bool:
        return self.supported and self.context.tracker.turns_ended > 0

    def _work(self, event: Event, turn: Turn, _: Call) -> None:
        if turn.ended:
            self.report(event, f"{named(event)} comes after the end of {turn_of(event)}", turn.ended)
