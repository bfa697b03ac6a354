"""A cancelled turn starts nothing new, and ends in time."""

from collections.abc import Iterator

from qagate.checks.logs.events import Event
from qagate.checks.logs.rule import Context, Rule, named, turn_of
from qagate.checks.logs.tracker import Call, Handler, Turn
from qagate.model.values import duration_text


class Cancel(Rule):
    code = "log-cancel"
    fix = "look for a cancel before each call, request and write, and pass it on to work in progress"
    needs = ("cancel",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stopping: dict[Turn, Event] = {}

    def demands(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self.check.cancel_within is not None:
            yield "cancel_within", ("cancel", "turn_end", "time")

    def late_handlers(self) -> dict[str, Handler]:
        return dict.fromkeys(("tool_call", "request", "effect"), self._work)

    def handlers(self) -> dict[str, Handler]:
        if self.check.cancel_within is None or "time" not in self.context.shows:
            return {}
        return {"cancel": self._cancel, "turn_end": self._end}

    def _work(self, event: Event, turn: Turn, _: Call) -> None:
        # A turn that only says in its end that it was cancelled had no cancel to obey.
        if turn.cancelled and turn.cancelled != turn.ended:
            self.report(event, f"{named(event)} comes after {turn_of(event)} was cancelled", turn.cancelled)

    def _cancel(self, event: Event, turn: Turn, _: Call) -> None:
        if not turn.ended:
            self._stopping.setdefault(turn, event)

    def _end(self, event: Event, turn: Turn, _: Call) -> None:
        cancel, limit = self._stopping.pop(turn, None), self.check.cancel_within or 0
        if cancel is None:
            return
        asked, ended = cancel.seconds, event.seconds
        if asked is None or ended is None:
            self.report_untimed(cancel if asked is None else event, "cancel_within")
        elif (took := round(ended - asked, 6)) > limit:
            message = f"{turn_of(event)} ends {took:g}s after its cancel; the limit is {duration_text(limit)}"
            self.report(event, message, cancel.at)

    def finish(self) -> None:
        for turn, cancel in self._stopping.items():
            # One that started and never ended is already `log-terminal`.
            if not turn.started:
                self.report(cancel, f"{turn_of(cancel)} is cancelled and never ends")
