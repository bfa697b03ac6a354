"""The project's own patterns: what never happens, how often something does, and what must follow what."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from qagate.checks.logs.events import Block, Event, leaves
from qagate.checks.logs.matching import Matcher
from qagate.checks.logs.rule import UNSUPPORTED, Context, Fault, Rule, Totals, named
from qagate.model.logs import FIELDS, LogCheck, Pattern
from qagate.model.values import duration_text, plural, scalar_text

# A log may leave these out of every event, and a ban on them then holds for nothing.
_OPTIONAL = ("tool", "content")
# What a format must show for a condition on the field to be met.
_FIELD_NEEDS = {"tool": {"tool_call", "tool_result"}, "decision": {"approval"}}


class Patterns(Rule):
    code = "log-pattern"
    fix = "fix what the system did, or change the pattern if that is now meant"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._watches = [
            _Followed(self, pattern) if pattern.after else _Counted(self, pattern, number)
            for number, pattern in enumerate(self.check.patterns)
            if context.shows.issuperset(_needs(pattern, context.shows))
        ]
        self._unseen = [path for path in _own_paths(self.check) if not context.totals[self.code, path]]

    def demands(self) -> Iterator[tuple[str, list[str]]]:
        for number, pattern in enumerate(self.check.patterns):
            yield f"patterns[{number}]", _needs(pattern, self.context.shows)

    def see(self, block: Block) -> None:
        for watch in self._watches:
            watch.see(block.events)
        for path in [path for path in self._unseen if any(e.value(path) is not None for e in block.events)]:
            self._unseen.remove(path)
            self.context.totals[self.code, path] = 1

    def finish(self) -> None:
        self.context.totals[self.code, "tool", "expected"] += self.context.tracker.tool_calls
        for watch in self._watches:
            watch.finish()

    @classmethod
    def conclude(cls, check: LogCheck, totals: Totals) -> Iterator[Fault]:
        for number, pattern in enumerate(check.patterns):
            count = totals[cls.code, number]
            if pattern.match and totals[cls.code, number, "logs"] and count < (pattern.at_least or 0):
                found = f"{Matcher(pattern.match)} matches {plural(count, 'event')}"
                yield Fault(cls.code, f"{found}, and must match at least {pattern.at_least}", cls.fix)
        for path in _own_paths(check):
            if not totals[cls.code, path] and (path != "tool" or totals[cls.code, "tool", "expected"]):
                yield _never_seen(path)


def _never_seen(path: str) -> Fault:
    """A ban on a mistyped field holds for ever, but a healthy log may well lack a field such as `error`."""
    message = f"a pattern names the field `{path}`, which no event has"
    if path in _OPTIONAL:
        return Fault(UNSUPPORTED, message, f"log `{path}`, or map it", "block" if path == "tool" else "warn")
    if close := get_close_matches(path, FIELDS, n=1, cutoff=0.75):
        return Fault(UNSUPPORTED, message, f"did you mean `{close[0]}`?")
    return Fault(UNSUPPORTED, message, "check its spelling against a line of the log", "warn")


def _needs(pattern: Pattern, shows: frozenset[str]) -> list[str]:
    needs = [] if pattern.within is None else ["time"]
    for conditions in filter(None, (pattern.never, pattern.match, pattern.after, pattern.expect)):
        for any_of in (Matcher(conditions).kinds, *(_FIELD_NEEDS.get(path) for path, _ in conditions)):
            if any_of and shows.isdisjoint(any_of):
                needs += sorted(any_of)
    if ("status", ("denied",)) in (pattern.never or ()):
        needs.append("denials")
    return list(dict.fromkeys(needs))


def _own_paths(check: LogCheck) -> list[str]:
    """The fields that patterns name, and that a log may never have."""
    paths: set[str] = set()
    for pattern in check.patterns:
        for conditions in (pattern.never, pattern.match, pattern.after, pattern.expect):
            paths.update(dict(conditions or ()), pattern.same)
    return sorted(paths - set(FIELDS).difference(_OPTIONAL))


class _Counted:
    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        self._rule, self._key = rule, (rule.code, number)
        self._matcher = Matcher(pattern.never or pattern.match or ())
        self._most = 0 if pattern.never else pattern.at_most

    def see(self, events: list[Event]) -> None:
        totals = self._rule.context.totals
        for event in filter(self._matcher.matches, events):
            totals[self._key] += 1
            if self._most is not None and totals[self._key] > self._most:
                limit = (
                    f"may happen at most {plural(self._most, 'time')}" if self._most else "must never happen"
                )
                self._rule.report(event, f"{named(event)} matches {self._matcher}, which {limit}")

    def finish(self) -> None:
        self._rule.context.totals[*self._key, "logs"] += 1


class _Followed:
    def __init__(self, rule: Rule, pattern: Pattern) -> None:
        self._rule, self._same, self._within = rule, pattern.same, pattern.within
        self._after, self._expect = Matcher(pattern.after or ()), Matcher(pattern.expect or ())
        self._waiting: dict[object, list[Event]] = defaultdict(list)

    def see(self, events: list[Event]) -> None:
        for event in events:
            # In this order, so that an event which matches both does not answer itself.
            if self._waiting and self._expect.matches(event) and all(key := self._key(event)):
                for cause in self._waiting.pop(key, ()):
                    self._check_delay(cause, event)
            if self._after.matches(event):
                self._waiting[self._key(event)].append(event)

    def _key(self, event: Event) -> tuple[tuple[str, ...], ...]:
        """A field that is absent is an empty part, and is the same as nothing."""
        return (event.stream,), *(tuple(map(scalar_text, leaves(event.value(path)))) for path in self._same)

    def _check_delay(self, cause: Event, event: Event) -> None:
        if self._within is None:
            return
        start, end = cause.seconds, event.seconds
        if start is None or end is None:
            self._rule.report_untimed(cause if start is None else event, "within")
        elif (took := round(end - start, 6)) > self._within:
            late = f"after {took:g}s; the limit is {duration_text(self._within)}"
            self._rule.report(event, f"{self._expect} follows {named(cause)} {late}", cause.at)

    def finish(self) -> None:
        same = f" with the same {' and '.join(self._same)}" if self._same else ""
        for causes in self._waiting.values():
            for cause in causes:
                self._rule.report(cause, f"{named(cause)} is not followed by {self._expect}{same}")
