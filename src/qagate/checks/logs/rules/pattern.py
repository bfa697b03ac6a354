"""The project's own patterns, and what keeps one from being checked. `patterns/` has their forms."""

from collections.abc import Iterator
from difflib import get_close_matches

from qagate.checks.logs.events import Block, Log, values_at
from qagate.checks.logs.patterns.counts import Counted, CountedPer, wrong_counts
from qagate.checks.logs.patterns.order import Banned, Followed, Preceded
from qagate.checks.logs.patterns.watch import Watch
from qagate.checks.logs.rule import UNSUPPORTED, Context, Fault, Rule, Totals
from qagate.model.logs import (
    FIELDS,
    LogCheck,
    Pattern,
    is_comparison,
    is_malformed_comparison,
    is_number,
    kinds_of,
)

# A log may leave these out of every event, and a ban on them then holds for nothing.
_OPTIONAL = ("tool", "content")
# What a format must show for a condition on the field to be met.
_FIELD_NEEDS = {"tool": {"tool_call", "tool_result"}, "decision": {"approval"}}
_DENIED = ("status", ("denied",), False)


class Patterns(Rule):
    code = "log-pattern"
    fix = "fix what the system did, or change the pattern if that is now meant"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._watches = [
            _form(pattern)(self, pattern, number)
            for number, pattern in enumerate(self.check.patterns)
            if context.shows.issuperset(_needs(pattern, context.log))
        ]
        self._unseen = [path for path in _own_paths(self.check) if not context.totals[self.code, path]]

    @property
    def checked(self) -> bool:
        return len(self._watches) == len(self.check.patterns)

    def demands(self) -> Iterator[tuple[str, list[str]]]:
        for number, pattern in enumerate(self.check.patterns):
            yield f"patterns[{number}]", _needs(pattern, self.context.log)

    def see(self, block: Block) -> None:
        for watch in self._watches:
            watch.see(block.events)
        for path in [path for path in self._unseen if values_at(block.events, path)]:
            self._unseen.remove(path)
            self.context.totals[self.code, path] = 1

    def finish(self) -> None:
        totals = self.context.totals
        totals[self.code, "tool", "expected"] += self.context.tracker.tool_calls
        for watch in self._watches:
            watch.finish()
            totals.update(
                (self.code, watch.number, test.path, met) for test in watch.tests for met in test.met
            )

    @classmethod
    def conclude(cls, check: LogCheck, totals: Totals) -> Iterator[Fault]:
        for number, pattern in enumerate(check.patterns):
            yield from wrong_counts(cls, pattern, number, totals)
            yield from _never_compared(pattern, number, totals)
        for path in _own_paths(check):
            if not totals[cls.code, path] and (path != "tool" or totals[cls.code, "tool", "expected"]):
                yield _never_seen(path, is_needed=bool(totals[cls.code, path, "needed"]))


def _form(pattern: Pattern) -> type[Watch]:
    if pattern.after:
        return Followed if pattern.expect else Banned
    if pattern.preceded_by:
        return Preceded
    return CountedPer if pattern.per else Counted


def _never_seen(path: str, *, is_needed: bool) -> Fault:
    """A ban on a mistyped field holds for ever, but a healthy log may well lack a field such as `error`."""
    message = f"a pattern names the field `{path}`, which no event has"
    if path in FIELDS:
        blocks = path == "tool" or is_needed
        return Fault(UNSUPPORTED, message, f"log `{path}`, or map it", "block" if blocks else "warn")
    if close := get_close_matches(path, FIELDS, n=1, cutoff=0.75):
        return Fault(UNSUPPORTED, message, f"did you mean `{close[0]}`?")
    fix = "check its spelling against a line of the log"
    return Fault(UNSUPPORTED, message, fix, "block" if is_needed else "warn")


def _never_compared(pattern: Pattern, number: int, totals: Totals) -> Iterator[Fault]:
    """Only the log can tell a comparison that could never hold from a glob that looks like one."""
    for path, globs, _ in (condition for conditions in pattern.matches for condition in conditions):
        met = {each for each in ("number", "digits", "text") if totals[Patterns.code, number, path, each]}
        for glob in globs:
            cannot = f"`patterns[{number}]` cannot compare `{path}` with `{glob}`"
            if met == {"number"} and is_malformed_comparison(glob):
                fix = 'compare with a plain number, such as "> 5000"'
                yield Fault(UNSUPPORTED, f"{cannot}, which is not a comparison", fix)
            elif "digits" in met and path != "content" and is_comparison(glob):
                fix = "log the field as a number, with no quotes"
                yield Fault(UNSUPPORTED, f"{cannot} where the log writes it as text", fix, "warn")


def _needs(pattern: Pattern, log: Log) -> list[str]:
    needs = [] if pattern.within is None else ["time"]
    for conditions in pattern.matches:
        for any_of in (kinds_of(conditions), *(_FIELD_NEEDS.get(path) for path, _, _ in conditions)):
            if any_of and log.shows.isdisjoint(any_of):
                needs += sorted(any_of)
    # A ban that is never begun holds as surely as one that is never broken.
    is_ban = bool(pattern.after and pattern.never)
    if _DENIED in (pattern.never or ()) or (is_ban and _DENIED in (pattern.after or ())):
        needs.append("denials")
    for path, globs, _ in (condition for conditions in pattern.matches for condition in conditions):
        are_codes = all(is_comparison(glob) or (is_ban and is_number(glob)) for glob in globs)
        if path == "status" and are_codes and log.rules >= 2:
            needs.append("codes")
    return list(dict.fromkeys(needs))


def _own_paths(check: LogCheck) -> list[str]:
    """The fields that patterns name, and that a log may never have."""
    paths: set[str] = set()
    # Without these a pattern would hold in silence, so even an event's own fields are looked for.
    keys: set[str] = set()
    for pattern in check.patterns:
        paths.update(pattern.same, (path for conditions in pattern.matches for path, _, _ in conditions))
        keys.update(pattern.per, pattern.same if pattern.never else ())
    return sorted((paths - set(FIELDS).difference(_OPTIONAL)) | (keys - {"stream"}))
