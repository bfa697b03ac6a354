"""How often something happens: `never` alone, and `match` with a count, in all or `per` value."""

from collections.abc import Iterator
from dataclasses import dataclass

from qagate.checks.logs.events import Event, Log, identities_at
from qagate.checks.logs.matching import conditions_text
from qagate.checks.logs.patterns.watch import Watch
from qagate.checks.logs.rule import Fault, Rule, Totals, named
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.location import Location
from qagate.model.logs import Pattern
from qagate.model.values import plural

_LINES_KEPT = 10
# Between the values of several fields, which are kept as one text.
_APART = "\0\0"


class Counted(Watch):
    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        super().__init__(rule, pattern, number)
        self._key = rule.code, number
        self._matcher = self.matcher(pattern.never or pattern.match)
        self._most = 0 if pattern.never else pattern.most

    def see(self, events: list[Event]) -> None:
        found, before = self._matcher.select(events), self.totals[self._key]
        self.totals[self._key] = before + len(found)
        if self._most is None:
            return
        for event in found[max(self._most - before, 0) :]:
            limit = f"may happen at most {plural(self._most, 'time')}" if self._most else "must never happen"
            self.rule.report(event, f"{named(event)} matches {self._matcher}, which {limit}")

    def finish(self) -> None:
        self.totals[*self._key, "logs"] += 1


@dataclass(slots=True)
class _ValueCount:
    """For one value of `per`: its first match, or where it is first seen until it has one."""

    log: Log
    line: int
    count: int = 0
    # The next few matches.
    others: tuple[tuple[Log, int], ...] = ()


class CountedPer(Watch):
    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        super().__init__(rule, pattern, number)
        self._matcher, self._log = self.matcher(pattern.match), rule.context.log
        self._counts: dict[str, _ValueCount] = self.totals.per[number]

    def see(self, events: list[Event]) -> None:
        counts, log = self._counts, self._log
        matched = self._matcher.select(events)
        # With no least, a value that nothing matches is no fault.
        values = self._values(events if self.pattern.least else matched)
        for event, value in values.items():
            if value not in counts:
                counts[value] = _ValueCount(log, event.line)
        for event in matched:
            if event not in values:
                self.report_lacking(event, self.pattern.per, "per")
                continue
            own = counts[values[event]]
            own.count += 1
            if own.count == 1:
                own.log, own.line = log, event.line
            elif own.count <= _LINES_KEPT:
                own.others += ((log, event.line),)

    def _values(self, events: list[Event]) -> dict[Event, str]:
        """Of each event that has all the fields."""
        first, *others = self.pattern.per
        values = self._identities(events, first)
        for path in others:
            more = self._identities(list(values), path)
            values = {event: values[event] + _APART + text for event, text in more.items()}
        return values

    def _identities(self, events: list[Event], path: str) -> dict[Event, str]:
        if path == "stream":
            # The default stream is the file.
            return {event: event.stream or self._log.path for event in events}
        return identities_at(events, path)


def wrong_counts(rule: type[Rule], pattern: Pattern, number: int, totals: Totals) -> Iterator[Fault]:
    """Those that are known only once all the check's logs have been read."""
    match = conditions_text(pattern.match or ())
    count = totals[rule.code, number]
    if totals[rule.code, number, "logs"] and count < pattern.least:
        yield Fault(
            rule.code, f"{match} matches {plural(count, 'event')}, {_limit(pattern, count)}", rule.fix
        )
    least, most = pattern.least, pattern.most
    wrong = [
        (value, own)
        for value, own in totals.per[number].items()
        if own.count < least or (most is not None and own.count > most)
    ]
    for value, own in wrong[: LIKE_FINDINGS - 1]:
        which = " and ".join(
            f"{path} `{text}`" for path, text in zip(pattern.per, value.split(_APART), strict=False)
        )
        places = [log.place(line) for log, line in ((own.log, own.line), *own.others)]
        found = f"{plural(own.count, 'event')} ({_lines_text(places, own.count)})"
        message = f"for {which}, {match} matches {found}, {_limit(pattern, own.count)}"
        yield Fault(rule.code, message.replace("\0", ", "), rule.fix, places=tuple(places))
    if rest := wrong[LIKE_FINDINGS - 1 :]:
        yield Fault(rule.code, f"and {len(rest):,} more like these", rule.fix)


def _limit(pattern: Pattern, count: int) -> str:
    if pattern.exactly is not None:
        return f"and must match exactly {pattern.exactly}"
    if count < pattern.least:
        return f"and must match at least {pattern.least}"
    return f"and may match at most {pattern.most}"


def _lines_text(places: list[Location], count: int) -> str:
    if len({place.path for place in places}) > 1:
        text = ", ".join(map(str, places))
    else:
        text = f"{'lines' if len(places) > 1 else 'line'} {', '.join(str(place.line) for place in places)}"
    if not count:
        return f"it is first seen on {text}"
    return f"{text}, …" if count > len(places) else text
