"""A memory or skill that was loaded really reached the model: whole, unaltered and answered."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256

from qagate.checks.logs.events import Event, leaves
from qagate.checks.logs.matching import glob_test
from qagate.checks.logs.rule import Context, Fault, Rule, Totals
from qagate.checks.logs.tracker import Call, Handler, Turn
from qagate.model.logs import LogCheck

# How far an asset got, and what to say if none got further.
_LOADED, _INTACT, _SENT, _ANSWERED = range(1, 5)
_SHORTFALLS = {
    _LOADED: "was logged without content that matches its `sha256`",
    _INTACT: "was loaded, but no later request holds its whole content",
    _SENT: "was sent, but that request got no successful response",
}


class Asset(Rule):
    code = "log-asset"
    fix = "log the asset with its content and hash, and look for what cuts or drops it before the request"
    needs = ("asset", "messages", "response")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._tests = {glob: glob_test([glob]) for glob in self.check.assets}
        self._loaded: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._sent: dict[int, set[str]] = {}
        self._furthest: dict[str, Event] = {}

    def demands(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self.check.assets:
            yield "assets", self.needs

    def handlers(self) -> dict[str, Handler]:
        if not self.check.assets:
            return {}
        return {"asset": self._load, "request": self._request, "response": self._response}

    def _load(self, event: Event, _turn: Turn, _call: Call) -> None:
        content, claimed = event.fields.get("content"), event.fields.get("sha256", "")
        for glob, test in self._tests.items():
            if not test(event.fields.get("name", "")) or self._stage(glob) == _ANSWERED:
                continue
            self._reach(glob, _LOADED, event)
            if (
                content
                and isinstance(content, str)
                and sha256(content.encode()).hexdigest() == claimed.lower()
            ):
                self._reach(glob, _INTACT, event)
                self._loaded[event.stream].add((glob, content))

    def _request(self, event: Event, _turn: Turn, _call: Call) -> None:
        wanted = [each for each in self._loaded.get(event.stream, ()) if self._stage(each[0]) != _ANSWERED]
        texts = [text for text in leaves(wanted and event.fields.get("messages")) if isinstance(text, str)]
        sent = {glob for glob, content in wanted if any(content in text for text in texts)}
        for glob in sent:
            self._reach(glob, _SENT, event)
        # A retry under the same id may carry less than the attempt before it.
        key = self.context.usage.key(event)
        self._sent.pop(key, None)
        if sent:
            self._sent[key] = sent

    def _response(self, event: Event, _turn: Turn, _call: Call) -> None:
        if event.fields["status"] == "ok":
            for glob in self._sent.pop(self.context.usage.key(event), ()):
                self._reach(glob, _ANSWERED, event)

    def _stage(self, glob: str) -> int:
        return self.context.totals[self.code, glob]

    def _reach(self, glob: str, stage: int, event: Event) -> None:
        if stage > self._stage(glob):
            self.context.totals[self.code, glob] = stage
            self.context.totals[self.code, glob, stage] = 1
            self._furthest[glob] = event

    def finish(self) -> None:
        self.context.totals[self.code,] += self.supported
        for glob, event in self._furthest.items():
            if shortfall := _SHORTFALLS.get(self._stage(glob)):
                further = self.code, glob, self._stage(glob) + 1
                message = f"the asset `{glob}` {shortfall}"
                self.add(
                    Fault(self.code, message, self.fix, line=event.line, events=(event.at,), unless=further)
                )

    @classmethod
    def conclude(cls, check: LogCheck, totals: Totals) -> Iterator[Fault]:
        for glob in check.assets:
            if totals[cls.code,] and not totals[cls.code, glob]:
                yield Fault(cls.code, f"no asset named `{glob}` was loaded", cls.fix)
