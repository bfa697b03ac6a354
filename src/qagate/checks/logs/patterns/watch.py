"""What the forms of pattern have in common."""

from collections.abc import Iterable

from qagate.checks.logs.events import Event
from qagate.checks.logs.matching import FieldTest, Matcher
from qagate.checks.logs.rule import Rule, named
from qagate.model.logs import Conditions, Pattern


class Watch:
    """One pattern, over one log."""

    def __init__(self, rule: Rule, pattern: Pattern, number: int) -> None:
        self.rule, self.pattern, self.number = rule, pattern, number
        self.totals = rule.context.totals
        self.tests: list[FieldTest] = []
        self._has_warned = False

    def see(self, events: list[Event]) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The log has ended."""

    def matcher(self, conditions: Conditions | None) -> Matcher:
        matcher = Matcher(conditions or (), self.rule.context.log.rules)
        self.tests += matcher.tests
        return matcher

    def report_lacking(self, event: Event, paths: Iterable[str], key: str) -> None:
        """The event matches, but `same` or `per` cannot place it, so the pattern says nothing of it."""
        lacking = [path for path in paths if event.value(path) in (None, [], {})]
        for path in lacking:
            self.totals[self.rule.code, path, "needed"] = 1
        if lacking and not self._has_warned:
            self._has_warned = True
            message = (
                f"`patterns[{self.number}]` is not checked for {named(event)}, which has no `{lacking[0]}`"
            )
            fix = (
                f"log the fields of `{key}` on each such event, or narrow the pattern to those that have them"
            )
            self.rule.report_unsupported(event, message, fix, "warn")
