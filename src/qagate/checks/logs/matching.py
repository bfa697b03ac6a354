"""Globs, and the conditions of a pattern."""

import re
from collections.abc import Callable, Iterable
from fnmatch import translate
from functools import lru_cache
from typing import Any

from qagate.checks.logs.events import STATUS_AS_WRITTEN, Event, dig, leaves, values_at
from qagate.model.facts import fact_is, parse_expectation
from qagate.model.logs import (
    EVENT_KINDS,
    Condition,
    Conditions,
    is_comparison,
    is_malformed_comparison,
    is_number,
    kinds_of,
)
from qagate.model.values import scalar_text

_TRANSLATED = ("status", "decision")
_SAME_WORD = {"error": "failed", "failed": "error"}
_SCALARS = (str, int, float)
_BOOLEANS = ("true", "false")


def glob_test(globs: Iterable[str], *, any_case: bool = False) -> Callable[[str], object]:
    """Only `*` and `?` are special: logs are full of brackets that are meant as they stand."""
    pattern = "|".join(translate(glob.replace("[", "[[]")) for glob in globs)
    return re.compile(pattern or "(?!)", re.IGNORECASE if any_case else 0).match


def conditions_text(conditions: Conditions) -> str:
    parts = (f"{path}: {'not ' * negated}{' or '.join(globs)}" for path, globs, negated in conditions)
    return "{" + ", ".join(parts) + "}"


class FieldTest:
    """One condition, on a field other than `kind`."""

    def __init__(self, condition: Condition, rules: int) -> None:
        self.path, globs, self._negated = condition
        # One agent's `bash` is another's `Bash`, and a ban must not miss by a capital.
        self._glob = glob_test(globs, any_case=self.path == "tool")
        # One writer's 5.0 is another's 5, and YAML's True is JSON's true.
        self._plain = [
            glob for glob in globs if rules >= 2 and (is_number(glob) or glob.lower() in _BOOLEANS)
        ]
        self._comparisons = [parse_expectation(glob) for glob in globs if rules >= 2 and is_comparison(glob)]
        self._compares = bool(self._comparisons) or (rules >= 2 and any(map(is_malformed_comparison, globs)))
        # What a comparison has met: "number", "text", or "digits" for a number that is written as text.
        self.met: set[str] = set()
        # A status has few values, and so have most numbers.
        self._holds_for_word = lru_cache(1024, typed=True)(self._holds_for_either)
        self._holds_for_scalar = lru_cache(1024, typed=True)(self._holds)

    def select(self, events: list[Event]) -> list[Event]:
        found = values_at(events, self.path)
        if self.path in _TRANSLATED:
            return [event for event, word in found if self._holds_as_read_or_written(event, word)]
        if self._compares or self._negated:
            return [
                event
                for event, value in found
                if (self._holds_for_scalar(value) if type(value) is int else self._holds(value))
            ]
        glob = self._glob
        return [
            event for event, value in found if (glob(value) if type(value) is str else self._holds(value))
        ]

    def _holds_as_read_or_written(self, event: Event, word: Any) -> bool:
        written = event.fields.get(STATUS_AS_WRITTEN) if self.path == "status" else None
        raw = dig(event.raw, self.path) if event.raw else None
        if type(word) is str and written is None and (raw is None or type(raw) in _SCALARS):
            return self._holds_for_word(word, raw)
        return self._holds_for_either(word, [written, raw])

    def _holds_for_either(self, word: Any, written: Any) -> bool:
        # A ban on the log's own word, such as 500, must not miss for being read as `error`.
        return self._holds([word, *map(_SAME_WORD.get, leaves(word)), written])

    def _holds(self, value: Any) -> bool:
        if type(value) in _SCALARS:
            return self._is_listed(value) != self._negated
        listed = list(map(self._is_listed, leaves(value)))
        return bool(listed) and any(listed) != self._negated

    def _is_listed(self, value: Any) -> bool:
        text = scalar_text(value)
        if self._glob(text):
            self.met.add("text")
            return True
        if self._plain and type(value) is not str and any(fact_is(value, one) for one in self._plain):
            return True
        if not self._compares:
            return False
        # An HTTP code is as often written in quotes as not.
        if type(value) in (int, float) or (self.path == "status" and is_number(text)):
            self.met.add("number")
            return any(comparison.holds(value) for comparison in self._comparisons)
        self.met.add("digits" if is_number(text) else "text")
        return False


class Matcher:
    def __init__(self, conditions: Conditions, rules: int) -> None:
        self._text = conditions_text(conditions)
        self._kinds = kinds_of(conditions)
        self.tests = [FieldTest(condition, rules) for condition in conditions if condition[0] != "kind"]

    def __str__(self) -> str:
        return self._text

    def select(self, events: list[Event]) -> list[Event]:
        """Those that match, in order. Taking many at a time saves a call for each that does not."""
        kinds = self._kinds
        if len(kinds) < len(EVENT_KINDS):
            events = [event for event in events if event.kind in kinds]
        for test in self.tests:
            events = test.select(events)
        return events
