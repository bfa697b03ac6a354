"""A scenario's `tests` globs, indexed so that a test id is not tried against every one."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Generic, TypeVar

from qagate.text.test_ids import spellings
from qagate.text.trie import any_of

T = TypeVar("T")
_ANCHOR_CHARS = 32


class GlobIndex(Generic[T]):
    """Each glob is filed under its longest literal piece, which any id that it matches must hold."""

    def __init__(self, globs: Iterable[tuple[str, T]]) -> None:
        self._by_anchor: dict[str, list[tuple[str, T]]] = defaultdict(list)
        for glob, value in globs:
            self._by_anchor[max(re.split(r"[*?]", glob), key=len)[-_ANCHOR_CHARS:]].append((glob, value))
        self._lengths = sorted({len(anchor) for anchor in self._by_anchor})
        self._search = re.compile(any_of(self._by_anchor)).search

    def likely(self, tests: Sequence[str]) -> Iterable[int]:
        return compress(range(len(tests)), map(self._search, tests)) if self._by_anchor else ()

    def find(self, test: str) -> Iterator[T]:
        anchors: set[str] = set()
        position = 0
        while position <= len(test) and (match := self._search(test, position)):
            anchors.update(match[0][:length] for length in self._lengths)
            position = match.start() + 1
        for anchor in anchors:
            yield from (value for glob, value in self._by_anchor.get(anchor, ()) if _matcher(glob)(test))


@cache
def _matcher(glob: str) -> Callable[[str], object]:
    inner = glob[1:-1]
    if len(glob) > 2 and glob[0] == glob[-1] == "*" and "*" not in inner and "?" not in inner:
        return lambda test: inner in test
    # Brackets are literal: in a test id they hold its parameters.
    return re.compile(fnmatch.translate(glob.replace("[", "[[]"))).match


@cache
def id_matcher(glob: str) -> Callable[[str], bool]:
    """Whether a test's id matches a glob, which may be written as pytest's node ids are."""
    matchers = [_matcher(one) for one in spellings(glob)]
    return lambda test: any(matches(test) for matches in matchers)
