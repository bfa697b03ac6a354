"""A memory or skill that was loaded really reached the model: whole, unaltered and answered."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from qagate.checks.logs.deliveries import ANSWERED, INTACT, LOADED, SENT, Deliveries, Delivery
from qagate.checks.logs.events import Event
from qagate.checks.logs.matching import glob_test
from qagate.checks.logs.rule import Context, Fault, Rule, Totals
from qagate.checks.logs.tracker import Call, Handler, Turn
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.logs import LogCheck, RequiredAssets

# What to say of an asset that got no further than each stage.
_SHORTFALLS = {
    LOADED: "was logged without content that matches its `sha256`",
    INTACT: "was loaded, but no later request holds its whole content",
    SENT: "was sent, but that request got no successful response",
}
_NEXT_SHORTFALLS = {
    INTACT: "was loaded, but the next request does not hold its whole content",
    SENT: "was sent in the next request, which got no successful response",
}


class Asset(Rule):
    code = "log-asset"
    fix = "log the asset with its content and hash, and look for what cuts or drops it before the request"
    needs = ("asset", "messages", "response")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        entries = self.check.assets
        self._globs = {entry: glob_test([entry]) for entry in entries if isinstance(entry, str)}
        self._mappings = [
            (entry, glob_test([entry.name]), glob_test(entry.scope or ()))
            for entry in entries
            if isinstance(entry, RequiredAssets)
        ]
        self._deliveries = Deliveries(reads_json=context.log.rules >= 2)
        # By stream and name, the last version that was loaded.
        self._last: dict[tuple[str, str], Delivery] = {}
        # What must be delivered: one for each plain glob, and all the rest.
        self._candidates: dict[str, list[Delivery]] = defaultdict(list)
        self._required: dict[tuple[str, str], Delivery] = {}
        self._required_next: dict[Delivery, str] = {}
        # For the figures, by the path of a log: its first assets, and how many it has.
        self.listed: dict[str, list[Delivery]] = defaultdict(list)
        self.counts: Counter[str] = Counter()

    def demands(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self.check.assets:
            yield "assets", self.needs

    def handlers(self) -> dict[str, Handler]:
        return {"asset": self._load, "request": self._request, "response": self._response}

    def _load(self, event: Event, _turn: Turn, _call: Call) -> None:
        delivery = Delivery.of(event)
        mappings = self._mappings_met(event, delivery)
        key = event.stream, delivery.name
        if delivery.content and any(mapping.next_request for mapping in mappings):
            at_once = replace(delivery)
            self._required_next[at_once] = event.stream
            if replaced := self._deliveries.expect_next(event.stream, at_once):
                del self._required_next[replaced]
        if key in self._last and delivery.is_same_as(self._last[key]):
            return
        globs = [glob for glob, test in self._globs.items() if test(delivery.name) and not self._is_met(glob)]
        for glob in globs:
            self._candidates[glob].append(delivery)
        if mappings:
            self._required[key] = delivery
        if self._list(delivery) or globs or mappings:
            self._deliveries.expect(event.stream, delivery)
        else:
            delivery.content = ""
        self._last[key] = delivery

    def _mappings_met(self, event: Event, delivery: Delivery) -> list[RequiredAssets]:
        """Those that name the asset. One whose scope it is outside is reported instead."""
        met = []
        for mapping, is_named, is_in_scope in self._mappings:
            if not is_named(delivery.name):
                continue
            self.context.totals[self.code, mapping] = 1
            if mapping.scope is None or (delivery.scope and is_in_scope(delivery.scope)):
                met.append(mapping)
            else:
                own = f"the scope `{delivery.scope}`" if delivery.scope else "no scope"
                message = (
                    f"the asset `{delivery.name}` is loaded with {own}, and not {' or '.join(mapping.scope)}"
                )
                fix = "load only the assets of those scopes, and log the `scope` of each"
                self.add(self.fault(event, message)._replace(fix=fix))
        return met

    def _is_met(self, glob: str) -> bool:
        """By an earlier log, or lately in this one. It only saves following more assets."""
        lately = (delivery.stage for delivery in self._candidates[glob][-10:])
        return ANSWERED in (self.context.totals[self.code, glob], *lately)

    def _list(self, delivery: Delivery) -> bool:
        path = self.context.log.place(delivery.load[0]).path
        self.counts[path] += 1
        if self.counts[path] > LIKE_FINDINGS:
            return False
        self.listed[path].append(delivery)
        return True

    def _request(self, event: Event, _turn: Turn, _call: Call) -> None:
        if not self._deliveries.is_idle:
            self._deliveries.request(event, self.context.usage.key(event))

    def _response(self, event: Event, _turn: Turn, _call: Call) -> None:
        if not self._deliveries.is_idle:
            self._deliveries.response(event, self.context.usage.key(event))

    def finish(self) -> None:
        self.context.totals[self.code,] += self.supported
        # Where requests are not recorded whole, `log-unsupported` says all that is known.
        if not self.supported and self.context.log.rules >= 2:
            return
        for glob, candidates in self._candidates.items():
            if candidates:
                self._judge_glob(glob, max(candidates, key=lambda delivery: delivery.stage))
        for delivery, stream in self._required_next.items():
            if delivery.stage != ANSWERED:
                shortfalls = _NEXT_SHORTFALLS if delivery.request else _SHORTFALLS
                self.add(self._shortfall(delivery, _name(delivery), shortfalls))
                # One lost asset is one finding.
                self._required.pop((stream, delivery.name), None)
        for delivery in self._required.values():
            if delivery.stage != ANSWERED:
                self.add(self._shortfall(delivery, _name(delivery), _SHORTFALLS))

    def _judge_glob(self, glob: str, furthest: Delivery) -> None:
        totals = self.context.totals
        if furthest.stage <= totals[self.code, glob]:
            return
        totals[self.code, glob] = furthest.stage
        totals.update((self.code, glob, stage) for stage in range(LOADED, furthest.stage + 1))
        if furthest.stage != ANSWERED:
            fault = self._shortfall(furthest, f"`{glob}`", _SHORTFALLS)
            self.add(fault._replace(unless=(self.code, glob, furthest.stage + 1)))

    def _shortfall(self, delivery: Delivery, name: str, shortfalls: dict[int, str]) -> Fault:
        line, at = delivery.request or delivery.load
        message = f"the asset {name} {shortfalls[delivery.stage]}"
        return Fault(self.code, message, self.fix, line=line, events=(at, delivery.load[1]))

    @classmethod
    def conclude(cls, check: LogCheck, totals: Totals) -> Iterator[Fault]:
        for entry in check.assets:
            if totals[cls.code,] and not totals[cls.code, entry]:
                name = entry if isinstance(entry, str) else entry.name
                yield Fault(cls.code, f"no asset named `{name}` was loaded", cls.fix)


def _name(delivery: Delivery) -> str:
    return f"`{delivery.name}`" + (f" (version {delivery.version})" if delivery.version else "")
