"""Which of thousands of patterns a text could match, without trying them all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Generic, TypeVar

from qagate.text.trie import any_of

T = TypeVar("T")
_ANCHOR_CHARS = 32


class AnchorIndex(Generic[T]):
    """A pattern comes as the literal pieces that any match must hold, and is filed under one: its anchor."""

    def __init__(self, patterns: Iterable[tuple[Iterable[str], T]]) -> None:
        choices = [(_anchors(pieces), value) for pieces, value in patterns]
        sharing = Counter(anchor for anchors, _ in choices for anchor in anchors)
        self._by_anchor: dict[str, list[T]] = defaultdict(list)
        for anchors, value in choices:
            # A long piece rules out most texts, unless it is a prefix that all the other patterns have too.
            best = max(anchors, key=lambda anchor: len(anchor) / sharing[anchor], default="")
            self._by_anchor[best].append(value)
        self._lengths = sorted({len(anchor) for anchor in self._by_anchor})
        self._search = re.compile(any_of(self._by_anchor)).search

    def likely(self, texts: Sequence[str]) -> Iterable[int]:
        """The indexes of the texts that hold some anchor."""
        return compress(range(len(texts)), map(self._search, texts)) if self._by_anchor else ()

    def candidates(self, text: str) -> Iterator[T]:
        anchors: set[str] = set()
        position = 0
        while position <= len(text) and (match := self._search(text, position)):
            anchors.update(match[0][:length] for length in self._lengths)
            position = match.start() + 1
        for anchor in anchors:
            yield from self._by_anchor.get(anchor, ())


def _anchors(pieces: Iterable[str]) -> list[str]:
    return sorted({end for piece in pieces for end in (piece[:_ANCHOR_CHARS], piece[-_ANCHOR_CHARS:])})
