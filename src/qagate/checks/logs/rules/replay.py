"""What was sent to the model can be rebuilt from the log's own messages."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from qagate.checks.logs.events import Event, digest
from qagate.checks.logs.rule import UNSUPPORTED, Context, Fault, Rule, Totals, named
from qagate.checks.logs.tracker import Call, Handler, Turn
from qagate.model.logs import LogCheck
from qagate.model.values import plural


class ReplayRule(Rule):
    code = "log-replay"
    fix = "log every message that goes to the model, as it is sent and before the request"
    needs = ("message", "messages")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._history: dict[str, list[int]] = defaultdict(list)

    def demands(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self.check.replay:
            yield "replay", self.needs

    def handlers(self) -> dict[str, Handler]:
        if not (self.check.replay and self.supported):
            return {}
        self.context.totals[self.code, "logs"] += 1
        return {"message": self._message, "request": self._request, "compaction": self._compaction}

    def _compaction(self, event: Event, _turn: Turn, _call: Call) -> None:
        self._history.pop(event.stream, None)

    def _message(self, event: Event, _turn: Turn, _call: Call) -> None:
        self._history[event.stream].append(_digest(event.fields))

    def _request(self, event: Event, _turn: Turn, _call: Call) -> None:
        self.context.totals[self.code, "requests"] += 1
        if "messages" not in event.fields:
            self.report(event, f"{named(event)} does not list its `messages`")
            return
        sent, logged = list(map(_digest, event.fields["messages"])), self._history[event.stream]
        if sent == logged:
            return
        pairs = enumerate(zip(sent, logged, strict=False), 1)
        if differing := next((number for number, (one, other) in pairs if one != other), None):
            self.report(event, f"message {differing} of {named(event)} differs from the one in the log")
        else:
            self.report(
                event, f"{named(event)} sends {plural(len(sent), 'message')}; the log has {len(logged)}"
            )

    @classmethod
    def conclude(cls, check: LogCheck, totals: Totals) -> Iterator[Fault]:
        if totals[cls.code, "logs"] and not totals[cls.code, "requests"]:
            fix = "log each request with its `messages`, or take `replay` out of the check"
            yield Fault(UNSUPPORTED, "`replay` has nothing to compare: no request is logged", fix)


def _digest(message: dict[str, Any]) -> int:
    return digest([message.get("role"), message.get("content")])
