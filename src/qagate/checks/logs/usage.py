"""Tokens spent, with each request counted once however often its usage is repeated."""

from collections import defaultdict

from qagate.checks.logs.events import Event
from qagate.checks.logs.tracker import Call, Handler, Turn
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.logs import LogTokens


class TokenCounter:
    """Its handlers run before the rules', so that a rule sees what its event has spent."""

    def __init__(self) -> None:
        self.spent: dict[str, int] = defaultdict(int)
        self._total: LogTokens = {"input": 0, "output": 0}
        self._by_request: dict[int, tuple[int, int] | None] = {}
        self._unnamed: dict[str, int] = {}
        # The streams that have made a request.
        self.asking: set[str] = set()
        # Responses whose request has not been seen. Past the first few, only that there is one.
        self.unasked: dict[int, Event | None] = {}

    @property
    def requests(self) -> int:
        return len(self._by_request)

    @property
    def tokens(self) -> LogTokens | None:
        return self._total if any(self._total.values()) else None

    def handlers(self) -> dict[str, Handler]:
        return {"request": self._request, "response": self._response}

    def key(self, event: Event) -> int:
        """Stands for the event's request. A response with no id answers the latest request with none."""
        name = event.fields.get("request") or self._unnamed.get(event.stream) or event.at
        return hash((event.stream, name))

    def is_known(self, key: int) -> bool:
        return self._by_request.get(key) is not None

    def _request(self, event: Event, _turn: Turn, _call: Call) -> None:
        if not event.fields.get("request"):
            self._unnamed[event.stream] = event.at
        key = self.key(event)
        self._by_request.setdefault(key, None)
        self.asking.add(event.stream)
        if self.unasked:
            self.unasked.pop(key, None)

    def _may_be_asked(self, event: Event) -> bool:
        """Where either has no id, any earlier request of the stream may be the response's."""
        return event.stream in (self._unnamed if event.fields.get("request") else self.asking)

    def _response(self, event: Event, _turn: Turn, _call: Call) -> None:
        key = self.key(event)
        if key not in self._by_request and not self._may_be_asked(event):
            self.unasked[key] = event if len(self.unasked) < LIKE_FINDINGS else None
        before = self._by_request.setdefault(key, None) or (0, 0)
        tokens = event.fields.get("tokens")
        if not tokens:
            return
        # A streamed answer may report its input first and its output last.
        now = tokens.get("input") or before[0], tokens.get("output") or before[1]
        # No answer costs nothing, so zeros for one mean that nobody counted.
        if now == (0, 0) and event.fields["status"] == "ok":
            return
        self._by_request[key] = now
        more_input, more_output = now[0] - before[0], now[1] - before[1]
        self._total["input"] += more_input
        self._total["output"] += more_output
        self.spent[event.stream] += more_input + more_output
