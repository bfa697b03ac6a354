"""Globs, and the conditions of a pattern."""

import re
from collections.abc import Callable, Iterable
from fnmatch import translate

from qagate.checks.logs.events import Event, dig, leaves
from qagate.model.logs import EVENT_KINDS, Conditions
from qagate.model.values import scalar_text

_TRANSLATED = ("status", "decision")
_SAME_WORD = {"error": "failed", "failed": "error"}


def glob_test(globs: Iterable[str], *, any_case: bool = False) -> Callable[[str], object]:
    """Only `*` and `?` are special: logs are full of brackets that are meant as they stand."""
    pattern = "|".join(translate(glob.replace("[", "[[]")) for glob in globs)
    return re.compile(pattern or "(?!)", re.IGNORECASE if any_case else 0).match


class Matcher:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        # One agent's `bash` is another's `Bash`, and a ban must not miss by a capital.
        tests = {path: glob_test(globs, any_case=path == "tool") for path, globs in conditions}
        self.kinds: frozenset[str] = frozenset(filter(tests.pop("kind", bool), EVENT_KINDS))
        self._tests = tests.items()

    def __str__(self) -> str:
        return "{" + ", ".join(f"{path}: {' or '.join(globs)}" for path, globs in self._conditions) + "}"

    def matches(self, event: Event) -> bool:
        if event.kind not in self.kinds:
            return False
        for path, test in self._tests:
            value = event.value(path)
            if path in _TRANSLATED:
                # A ban on the log's own word, such as 500, must not miss for being read as `error`.
                value = [value, *map(_SAME_WORD.get, leaves(value)), dig(event.raw, path)]
            if not (test(value) if type(value) is str else any(map(test, map(scalar_text, leaves(value))))):
                return False
        return True
