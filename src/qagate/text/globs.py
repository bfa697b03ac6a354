"""A scenario's `tests` globs, indexed so that a test id is not tried against every one."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Generic, TypeVar

from qagate.text.anchors import AnchorIndex
from qagate.text.test_ids import spellings

T = TypeVar("T")


class GlobIndex(Generic[T]):
    def __init__(self, globs: Iterable[tuple[str, T]]) -> None:
        self._index = AnchorIndex((re.split(r"[*?]", glob), (glob, value)) for glob, value in globs)

    def likely(self, tests: Sequence[str]) -> Iterable[int]:
        return self._index.likely(tests)

    def find(self, test: str) -> Iterator[T]:
        return (value for glob, value in self._index.candidates(test) if _matcher(glob)(test))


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
