"""What must or must not come after, or before, something else in a stream."""

from collections import defaultdict
from operator import itemgetter

from qagate.checks.logs.events import Event, identity
from qagate.checks.logs.matching import Matcher
from qagate.checks.logs.patterns.watch import Watch
from qagate.checks.logs.rule import Rule, named
from qagate.model.logs import Pattern
from qagate.model.values import duration_text

# All that a finding says of an event.
_TOLD = ("time", "tool", "key", "request", "name")


class _Ordered(Watch):
    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        super().__init__(rule, pattern, number)
        self._same = pattern.same
        if rule.context.log.rules >= 2:
            # The stream is always the same, even where it is the file and has no name.
            self._same = tuple(path for path in pattern.same if path != "stream")
        self._with_same = f" with the same {' and '.join(pattern.same)}" if pattern.same else ""

    def _key(self, event: Event) -> int | None:
        """A digest of its stream and its `same` fields. A field that is absent is the same as nothing."""
        key = hash(event.stream)
        for path in self._same:
            value = event.value(path)
            if type(value) is not str and (value := identity(value)) is None:
                return None
            key = hash((key, value))
        return key


def _in_order(*selected: tuple[Matcher, list[Event]]) -> list[tuple[int, Event, Matcher]]:
    """An event that several of the matchers select comes once for each, in the order that they are given."""
    steps = [(event.at, event, matcher) for matcher, events in selected for event in events]
    return sorted(steps, key=itemgetter(0))


class Followed(_Ordered):
    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        super().__init__(rule, pattern, number)
        self._after, self._expect = self.matcher(pattern.after), self.matcher(pattern.expect)
        self._waiting: dict[int | None, list[Event]] = defaultdict(list)

    def see(self, events: list[Event]) -> None:
        causes = self._after.select(events)
        if not (causes or self._waiting):
            return
        # In this order, so that an event which matches both does not answer itself.
        for _, event, matcher in _in_order(
            (self._expect, self._expect.select(events)), (self._after, causes)
        ):
            key = self._key(event)
            if matcher is self._after:
                self._waiting[key].append(_without_content(event))
            elif key is not None:
                for cause in self._waiting.pop(key, ()):
                    self._check_delay(cause, event)

    def _check_delay(self, cause: Event, event: Event) -> None:
        within = self.pattern.within
        if within is None:
            return
        start, end = cause.seconds, event.seconds
        if start is None or end is None:
            self.rule.report_untimed(cause if start is None else event, "within")
        elif (took := round(end - start, 6)) > within:
            late = f"after {took:g}s; the limit is {duration_text(within)}"
            self.rule.report(event, f"{self._expect} follows {named(cause)} {late}", cause.at)

    def finish(self) -> None:
        for causes in self._waiting.values():
            for cause in causes:
                self.rule.report(cause, f"{named(cause)} is not followed by {self._expect}{self._with_same}")


def _without_content(event: Event) -> Event:
    fields = {name: event.fields[name] for name in _TOLD if name in event.fields}
    return Event(event.kind, event.line, fields, turn=event.turn, call=event.call, at=event.at)


class Banned(_Ordered):
    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        super().__init__(rule, pattern, number)
        self._after, self._never = self.matcher(pattern.after), self.matcher(pattern.never)
        self._until = self.matcher(pattern.until)
        # The position of the event that began each ban in force.
        self._bans: dict[int | None, int] = {}

    def see(self, events: list[Event]) -> None:
        causes, bans = self._after.select(events), self._bans
        if not (causes or bans):
            return
        ends = self._until.select(events) if self.pattern.until else []
        # In this order, so that neither the event that ends a ban nor the one that begins it breaks it.
        steps = _in_order(
            (self._until, ends), (self._never, self._never.select(events)), (self._after, causes)
        )
        for at, event, matcher in steps:
            key = self._key(event)
            if matcher is self._until:
                bans.pop(key, None)
            elif key is None:
                # Between bans, an event that lacks the field is none of this pattern's business.
                if matcher is self._after or bans:
                    self.report_lacking(event, self._same, "same")
            elif matcher is self._after:
                bans.setdefault(key, at)
            elif key in bans:
                self._report(event, bans[key])

    def _report(self, event: Event, cause: int) -> None:
        until = f" and before {self._until}" if self.pattern.until else ""
        ban = f"must never happen after {self._after}{until}{self._with_same}"
        self.rule.report(event, f"{named(event)} matches {self._never}, which {ban}", cause)


class Preceded(_Ordered):
    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        super().__init__(rule, pattern, number)
        self._match, self._earlier = self.matcher(pattern.match), self.matcher(pattern.preceded_by)
        self._seen: set[int | None] = set()

    def see(self, events: list[Event]) -> None:
        # In this order, so that an event which matches both does not precede itself.
        steps = _in_order(
            (self._match, self._match.select(events)), (self._earlier, self._earlier.select(events))
        )
        for _, event, matcher in steps:
            key = self._key(event)
            if matcher is self._earlier:
                self._seen.add(key)
            elif key is None or key not in self._seen:
                lack = f"is not preceded by {self._earlier}{self._with_same}"
                self.rule.report(event, f"{named(event)} matches {self._match}, and {lack}")
