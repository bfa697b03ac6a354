"""Finds scenario ids in test names, word by word."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, compress

from qagate.text.trie import any_of

# An id's words never span `::` or `[`, so those two are kept as words that no id has.
_ASCII_WORDS = re.compile(r"[A-Z]?[a-z]+|[0-9]+|[A-Z]+(?![a-z])|::|\[")
_SHAPE_WORDS = re.compile(r"A?a+|0+|A+(?!a)|x+|::|\[")
_NOT_IN_WORDS = bytes(code for code in range(128) if not chr(code).isalnum() and code != 0)
# Up to this many substring searches are quicker than one regular expression.
_QUICKER_ONE_BY_ONE = 16
_TEXTS_AT_ONCE = 2000


def words(text: str) -> list[str]:
    """Cuts at punctuation, changes of case and letter-digit boundaries, and lowers the case."""
    if text.isascii():
        return " ".join(_ASCII_WORDS.findall(text)).lower().split()
    shape = "".join(map(_shape, text))
    return [text[match.start() : match.end()].casefold() for match in _SHAPE_WORDS.finditer(shape)]


def _shape(char: str) -> str:
    if char.isdigit():
        return "0"
    if char.isalpha():
        return "A" if char.isupper() else "a" if char.islower() else "x"
    return char if char in ":[" else " "


class IdFinder:
    def __init__(self, ids: Iterable[str]) -> None:
        self._keys: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for name in ids:
            # `OAuth-1` is cut differently from `oauth-1`, and ids ignore case.
            for spelling in {name, name.casefold()}:
                if cut := tuple(words(spelling)):
                    self._keys[cut].add(name.casefold())
        lengths = defaultdict(set)
        for cut in self._keys:
            lengths[cut[0]].add(len(cut))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}
        starts = {cut[0] + "".join(cut[1:])[:1] for cut in self._keys}
        self._hint = re.compile(any_of(start[:24] for start in starts)).search
        self._few_starts = starts if len(starts) <= _QUICKER_ONE_BY_ONE else None
        self._in_part = lru_cache(maxsize=20_000)(lambda part: frozenset(self.find(part)))

    def find(self, text: str) -> set[str]:
        """The keys of the ids in a text. An id inside a longer one that matches is not found."""
        cut = words(text)
        found: set[str] = set()
        reach = 0
        for start in compress(range(len(cut)), map(self._lengths.__contains__, cut)):
            for length in self._lengths[cut[start]]:
                end = start + length
                if reach < end <= len(cut) and (keys := self._keys.get(tuple(cut[start:end]))):
                    found |= keys
                    reach = end
                    break
        return found

    def find_in_each(self, texts: Sequence[str]) -> dict[int, frozenset[str]]:
        """What `find` gives for each text that holds an id, by index.

        Many tests share a module or a function, so each such part is cut into words only once.
        """
        found: dict[int, frozenset[str]] = {}
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            indexes = [start + index for index in self.likely(texts[start : start + _TEXTS_AT_ONCE])]
            cut = [texts[index].replace("[", "::").split("::") for index in indexes]
            parts = list(set(chain.from_iterable(cut)))
            held = {parts[at]: keys for at in self.likely(parts) if (keys := self._in_part(parts[at]))}
            for index, own in zip(indexes, cut, strict=True):
                for part in own:
                    if part in held:
                        found[index] = found[index] | held[part] if index in found else held[part]
        return found

    def likely(self, texts: Sequence[str]) -> Iterable[int]:
        """The indexes of the texts that may hold an id. Most hold none, and are never cut into words."""
        joined = "\0".join(texts)
        if joined.isascii():
            squashed = joined.encode().translate(None, _NOT_IN_WORDS).lower().decode()
        else:
            squashed = "".join(char for char in joined if char.isalpha() or char.isdigit() or char == "\0")
            squashed = squashed.casefold()
        few = self._few_starts
        if not (self._hint(squashed) if few is None else any(start in squashed for start in few)):
            return ()
        parts = squashed.split("\0")
        everything = range(len(texts))
        return compress(everything, map(self._hint, parts)) if len(parts) == len(texts) else everything


def shortened(text: str, most: int) -> str:
    """A long text keeps its start and its end, where the error usually is, with the cut marked."""
    if len(text) <= most:
        return text
    mark = "\n[… cut …]\n" if "\n" in text else " […] "
    room = most - len(mark)
    return text[: room - room // 2] + mark + text[len(text) - room // 2 :]
