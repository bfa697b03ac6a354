"""Follows each asset from its load to the request that carried it whole and was answered."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from qagate.checks.logs.events import Event, Log, identity, leaves
from qagate.model.logs import LogAsset

# How far an asset got.
LOADED, INTACT, SENT, ANSWERED = range(1, 5)
_ESCAPES = r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+'
# Of JSON inside JSON: a tool's output inside an envelope inside a message.
_DEPTH = 3


@dataclass(slots=True, eq=False)
class Delivery:
    """One load of an asset. An event is given as its line and its position."""

    name: str
    scope: str | None
    version: str | None
    sha256: str
    # Kept only while it is intact and has yet to be delivered.
    content: str
    load: tuple[int, int]
    stage: int
    # The request that got it furthest.
    request: tuple[int, int] | None = None

    @classmethod
    def of(cls, event: Event) -> "Delivery":
        fields = event.fields
        content, claimed = fields.get("content"), fields.get("sha256", "").lower()
        if not (isinstance(content, str) and sha256(content.encode()).hexdigest() == claimed):
            content = ""
        scope, version = (identity(fields.get(name)) or None for name in ("scope", "version"))
        load, stage = (event.line, event.at), INTACT if content else LOADED
        return cls(fields.get("name", ""), scope, version, claimed, content, load, stage)

    def is_same_as(self, other: "Delivery") -> bool:
        """Whether the two loads are of the very same thing."""
        mine, theirs = ((one.scope, one.version, one.sha256, one.stage == LOADED) for one in (self, other))
        return mine == theirs

    def row(self, log: Log) -> LogAsset:
        load = log.place(self.load[0])
        row: LogAsset = {
            "name": self.name,
            "scope": self.scope,
            "version": self.version,
            "sha256": self.sha256 if re.fullmatch("[0-9a-f]{64}", self.sha256) else None,
            "line": load.line or 0,
            "request_line": None,
        }
        if self.request and self.stage == ANSWERED:
            request = log.place(self.request[0])
            row["request_line"] = request.line
            if request.path != load.path:
                row["request_log"] = request.path
        return row


class Deliveries:
    """Requests are known by the key that `TokenCounter` gives them."""

    def __init__(self, *, reads_json: bool) -> None:
        self._depth = _DEPTH if reads_json else 0
        # By stream: those that any later request may carry, and by name those that only the next one may.
        self._pending: dict[str, dict[Delivery, None]] = defaultdict(dict)
        self._due: dict[str, dict[str, Delivery]] = defaultdict(dict)
        # By request: those that it alone may carry, and those that its latest attempt did.
        self._owed: dict[int, list[Delivery]] = {}
        self._sent: dict[int, tuple[tuple[int, int], list[Delivery]]] = {}
        self.is_idle = True

    def expect(self, stream: str, delivery: Delivery) -> None:
        if delivery.content:
            self._pending[stream][delivery] = None
            self.is_idle = False

    def expect_next(self, stream: str, delivery: Delivery) -> Delivery | None:
        """Returns the load of the same asset that it replaces, if no request came between them."""
        replaced = self._due[stream].get(delivery.name)
        self._due[stream][delivery.name] = delivery
        self.is_idle = False
        return replaced

    def request(self, event: Event, key: int) -> None:
        place = event.line, event.at
        if due := self._due.pop(event.stream, None):
            self._owed.setdefault(key, []).extend(due.values())
            for delivery in due.values():
                delivery.request = place
        # A retry under the same id may carry less than the attempt before it.
        self._sent.pop(key, None)
        pending, owed = self._pending.get(event.stream, ()), self._owed.get(key, ())
        texts = list(self._texts(event)) if pending or owed else []
        if not texts:
            return
        sent = [
            one for one in (*pending, *owed) if one.content and any(one.content in text for text in texts)
        ]
        for delivery in sent:
            if delivery.stage < SENT:
                delivery.stage, delivery.request = SENT, place
        if sent:
            self._sent[key] = place, sent

    def response(self, event: Event, key: int) -> None:
        if event.fields["status"] != "ok":
            return
        self._owed.pop(key, None)
        place, sent = self._sent.pop(key, (None, ()))
        for delivery in sent:
            if delivery.stage < ANSWERED:
                delivery.stage, delivery.request, delivery.content = ANSWERED, place, ""
                self._pending[event.stream].pop(delivery, None)

    def _texts(self, request: Event) -> Iterator[str]:
        """Each text in its messages, and the same with the escapes of any JSON in it undone."""
        for text in leaves(request.fields.get("messages")):
            if not isinstance(text, str):
                continue
            yield text
            for _ in range(self._depth):
                text, undone = re.subn(_ESCAPES, lambda escapes: json.loads(f'"{escapes[0]}"'), text)
                if not undone:
                    break
                yield text
