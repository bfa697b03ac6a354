"""Guesses which scenarios a file belongs to. A guess is shown to a person, and never counts as coverage."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from qagate.engine.world import FileChange
from qagate.model.impact import Guess
from qagate.model.setup import Setup
from qagate.model.values import some_of
from qagate.text.patterns import PatternIndex
from qagate.text.words import words

_GUESSES_KEPT = 3
# A word or a file that leads to more scenarios than this tells none of them apart.
_MOST_SCENARIOS = 25
# A sweep, such as a reformatting, says nothing of which files belong together.
_MOST_FILES_IN_A_COMMIT = 30
_PLAIN = "src lib app pkg internal main index init test spec util common the and for with from that when not"


class PastCommit(NamedTuple):
    message: str
    paths: tuple[str, ...]


class Guesser:
    def __init__(self, setup: Setup, changes: Sequence[FileChange], past: Iterable[PastCommit]) -> None:
        self._setup, self._scenarios = setup, setup.catalog.scenarios
        self._owners = cache(PatternIndex({key: one.covers for key, one in self._scenarios.items()}).owners)
        self.deleted = frozenset(change.path for change in changes if change.after is None)
        was_at = {change.before: change.path for change in changes if change.after is None}
        self._moved_from = {c.path: was_at[c.after] for c in changes if not c.before and c.after in was_at}
        self._commits: dict[str, list[PastCommit]] = defaultdict(list)
        for commit in past:
            if len(commit.paths) <= _MOST_FILES_IN_A_COMMIT:
                for path in commit.paths:
                    self._commits[path].append(commit)

    def guesses(self, path: str) -> tuple[Guess, ...]:
        """The likeliest first. Several reasons for one scenario add up."""
        doubt: dict[str, float] = defaultdict(lambda: 1.0)
        reasons: dict[str, list[str]] = defaultdict(list)
        for source in (self._by_rename, self._by_defect, self._by_history, self._by_words):
            for key, reason, confidence in source(path):
                doubt[key] *= 1 - confidence
                reasons[key].append(reason)
        best = sorted(doubt, key=lambda key: (doubt[key], key))[:_GUESSES_KEPT]
        return tuple(
            Guess(self._scenarios[key].id, "; ".join(reasons[key][:3]), round(1 - doubt[key], 2))
            for key in best
        )

    def _by_rename(self, path: str) -> Iterator[tuple[str, str, float]]:
        if old := self._moved_from.get(path):
            yield from ((key, f"it was {old}, which the scenario covers", 0.9) for key in self._owners(old))

    def _by_defect(self, path: str) -> Iterator[tuple[str, str, float]]:
        text = " ".join(commit.message for commit in self._commits.get(path, ())).casefold()
        for name in sorted(set(re.findall(r"#?\w(?:[\w.-]*\w)?", text)) & self._defects.keys()):
            defect, keys = self._defects[name]
            yield from ((key, f"it changed for {defect}, a defect of the scenario", 0.7) for key in keys)

    def _by_history(self, path: str) -> Iterator[tuple[str, str, float]]:
        commits = self._commits.get(path, ())
        companions = Counter(other for commit in commits for other in commit.paths if other != path)
        told: set[str] = set()
        for other, times in companions.most_common():
            owners = self._owners(other) if times > 1 else ()
            if len(owners) <= _MOST_SCENARIOS:
                for key in set(owners) - told:
                    told.add(key)
                    reason = f"it changed with {other} in {times} of its last {len(commits)} commits"
                    yield key, reason, 0.7 * times / len(commits)

    def _by_words(self, path: str) -> Iterator[tuple[str, str, float]]:
        shared: dict[str, list[str]] = defaultdict(list)
        for word in _telling_words(_without_extension(path)):
            for key in self._by_word.get(word, ()):
                shared[key].append(word)
        for key, found in shared.items():
            weight = sum(len(self._by_word[word]) ** -0.5 for word in found)
            yield (
                key,
                "its path shares " + some_of([f"“{word}”" for word in found]),
                0.7 * weight / (1 + weight),
            )

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for key, one in self._scenarios.items():
            covers = (_without_extension(pattern) for pattern in one.covers if not pattern.startswith("!"))
            for word in _telling_words(" ".join([one.id, one.title, *covers])):
                index[word].append(key)
        return {word: keys for word, keys in index.items() if len(keys) <= _MOST_SCENARIOS}

    @cached_property
    def _defects(self) -> dict[str, tuple[str, list[str]]]:
        """By key, each defect's id and the keys of its scenarios."""
        return {
            one.id.casefold(): (one.id, [k for k in map(str.casefold, one.scenarios) if k in self._scenarios])
            for one, _ in self._setup.defects
        }


def pattern_for(path: str) -> str:
    """A `covers` pattern for one file, in a form that any kind of catalog can hold."""
    # `?` stands in for a wildcard, for what separates a table's cells or items, and for what cannot be typed.
    pattern = re.sub(r"[*,;，；、|`\\\"'\x00-\x1f]|\s$", "?", path).replace("[", "\\[")
    return pattern if re.match(r"[\w.]", pattern) else f"/{pattern}"


def _without_extension(path: str) -> str:
    return re.sub(r"\.\w+$", "", path)


def _telling_words(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_stem, words(text)))))


@cache
def _stem(word: str) -> str | None:
    """`refunds` and `refund` are one word. Short words, numbers and what every project has are none."""
    stem = word[:-1] if len(word) > 3 and re.search(r"[^isu]s$", word) else word
    is_short = len(stem) < (3 if stem.isascii() else 2)
    return None if is_short or stem.isdigit() or stem in _PLAIN.split() else stem
