"""Source patterns: gitignore-style, and anchored at the repository's root."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from qagate.text.anchors import AnchorIndex

Matcher = Callable[[str], bool]
# With more patterns than this, a prefix such as that of `src/**/cart/*.py` does not tell them apart.
_MOST_FOR_A_PREFIX = 8


@cache
def matcher(patterns: tuple[str, ...]) -> Matcher:
    """Raises ValueError for a pattern that gitignore does not allow."""
    if not patterns:
        return lambda _path: False
    if len(patterns) == 1 and (folder := _plain_folder(patterns[0])):
        # By far the commonest form, and thousands of them need no regular expressions.
        return lambda path: path.startswith(folder)
    from pathspec import PathSpec

    return PathSpec.from_lines("gitignore", map(_anchored, patterns), backend="simple").match_file


def unmatched(patterns: Sequence[str], sorted_paths: Sequence[str]) -> tuple[str, ...]:
    left = _crowded(patterns)
    others = {one for one in patterns if one not in left and not _matches_any(one, sorted_paths)}
    index = AnchorIndex((_pieces(pattern), pattern) for pattern in left)
    for path in sorted_paths:
        if not left:
            break
        left -= {one for one in index.candidates(f"/{path}/") if one in left and matcher((one,))(path)}
    return tuple(pattern for pattern in patterns if pattern in left or pattern in others)


class PatternIndex:
    """Which of many owners' patterns match a path, without trying them all."""

    def __init__(self, patterns: Mapping[str, tuple[str, ...]]) -> None:
        self._patterns = patterns
        owned = [(one, owner) for owner, own in patterns.items() for one in own if not one.startswith("!")]
        crowded = _crowded(pattern for pattern, _ in owned)
        self._by_piece = AnchorIndex((_pieces(one), owner) for one, owner in owned if one in crowded)
        self._has_crowd = bool(crowded)
        self._by_prefix: dict[str, list[str]] = defaultdict(list)
        for pattern, owner in owned:
            if pattern not in crowded:
                self._by_prefix[_prefix(pattern)].append(owner)
        self._lengths = sorted({len(prefix) for prefix in self._by_prefix})

    def owners(self, path: str) -> list[str]:
        likely = {owner for length in self._lengths for owner in self._by_prefix.get(path[:length], ())}
        if self._has_crowd:
            likely.update(self._by_piece.candidates(f"/{path}/"))
        return sorted(owner for owner in likely if matcher(self._patterns[owner])(path))


def _crowded(patterns: Iterable[str]) -> set[str]:
    prefixes = {pattern: _prefix(pattern) for pattern in patterns}
    sharing = Counter(prefixes.values())
    return {pattern for pattern, prefix in prefixes.items() if sharing[prefix] > _MOST_FOR_A_PREFIX}


def _pieces(pattern: str) -> list[str]:
    """What every path that the pattern matches holds, if it is written between slashes."""
    plain = re.split(r"[\[\\]", _bare(pattern), maxsplit=1)[0]
    return re.split(r"[*?]|//+", plain.rstrip())


def _matches_any(pattern: str, sorted_paths: Sequence[str]) -> bool:
    prefix, matches = _prefix(pattern), matcher((pattern,))
    for index in range(bisect_left(sorted_paths, prefix), len(sorted_paths)):
        if not sorted_paths[index].startswith(prefix):
            break
        if matches(sorted_paths[index]):
            return True
    return False


def _bare(pattern: str) -> str:
    return pattern.removeprefix("./").lstrip("/")


def _anchored(pattern: str) -> str:
    # Unanchored, `docs/` would also ignore `src/docs/render.py`.
    return f"!/{_bare(pattern[1:])}" if pattern.startswith("!") else f"/{_bare(pattern)}"


@cache
def _prefix(pattern: str) -> str:
    """What every path that the pattern matches starts with."""
    return re.split(r"[*?\[\\]", _bare(pattern), maxsplit=1)[0]


def _plain_folder(pattern: str) -> str | None:
    folder = _prefix(pattern)
    plain = folder.endswith("/") and _bare(pattern) in (folder, f"{folder}**") and not pattern.startswith("!")
    return folder if plain else None
