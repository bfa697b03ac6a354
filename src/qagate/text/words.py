"""Finds scenario ids in test names, word by word."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, compress, repeat

from qagate.text.trie import any_of

# An id's words never span `::` or `[`, so those two are kept as words that no id has.
_ASCII_WORDS = re.compile(r"[A-Z]?[a-z]+|[0-9]+|[A-Z]+(?![a-z])|::|\[")
_SHAPE_WORDS = re.compile(r"A?a+|0+|A+(?!a)|x+|::|\[")
_NOT_IN_WORDS = bytes(code for code in range(128) if not chr(code).isalnum() and code != 0)
# Up to this many substring searches are quicker than one regular expression.
_QUICKER_ONE_BY_ONE = 16
_TEXTS_AT_ONCE = 2000
_NO_IDS = frozenset[str]()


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

    def find_in_each(self, texts: Sequence[str]) -> list[frozenset[str]]:
        """What `find` gives for each text."""
        found: list[frozenset[str]] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            found += self._in_tests(texts[start : start + _TEXTS_AT_ONCE])
        return found

    def _in_tests(self, tests: Sequence[str]) -> Iterable[frozenset[str]]:
        """Many tests share a module or a function, so each of those is cut into words only once."""
        if not self._may_hold_id(_squashed(tests)):
            return [_NO_IDS] * len(tests)
        names, parameters = _sides(map(str.partition, tests, repeat("[")))
        modules, functions = _sides(map(str.rpartition, names, repeat("::")))
        columns = [ids for parts in (modules, functions, parameters) if (ids := self._in_column(parts))]
        if len(columns) > 1:
            return map(_NO_IDS.union, *columns)
        return columns[0] if columns else [_NO_IDS] * len(tests)

    def _in_column(self, parts: Sequence[str]) -> list[frozenset[str]]:
        """The ids in each part, or no list at all if there are none."""
        distinct = list(set(parts))
        held = {distinct[at]: self._in_part(distinct[at]) for at in self.likely(distinct)}
        return list(map(held.get, parts, repeat(_NO_IDS))) if held else []

    def likely(self, texts: Sequence[str]) -> Iterable[int]:
        """The indexes of the texts that may hold an id. Most hold none, and are never cut into words."""
        squashed = _squashed(texts)
        if not self._may_hold_id(squashed):
            return ()
        return compress(range(len(texts)), map(self._hint, squashed.split("\0")))

    def _may_hold_id(self, squashed: str) -> bool:
        few = self._few_starts
        return bool(self._hint(squashed)) if few is None else any(start in squashed for start in few)


def _sides(cuts: Iterable[tuple[str, str, str]]) -> tuple[list[str], list[str]]:
    """What comes before each cut, and what comes after."""
    pieces = list(chain.from_iterable(cuts))
    return pieces[::3], pieces[2::3]


def _squashed(texts: Sequence[str]) -> str:
    """Their letters, in lower case, and their digits, with a NUL between one text and the next."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", "") for text in texts)
    if joined.isascii():
        return joined.encode().translate(None, _NOT_IN_WORDS).lower().decode()
    return "".join(char for char in joined if char.isalpha() or char.isdigit() or char == "\0").casefold()


def shortened(text: str, most: int) -> str:
    """A long text keeps its start and its end, where the error usually is, with the cut marked."""
    if len(text) <= most:
        return text
    mark = "\n[… cut …]\n" if "\n" in text else " […] "
    room = most - len(mark)
    return text[: room - room // 2] + mark + text[len(text) - room // 2 :]
