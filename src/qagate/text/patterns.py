"""Source patterns: gitignore-style, and anchored at the repository's root."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

Matcher = Callable[[str], bool]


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


def unmatched(patterns: Iterable[str], sorted_paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(pattern for pattern in patterns if not _matches_any(pattern, sorted_paths))


class PatternIndex:
    """Which of many owners' patterns match a path, without trying them all."""

    def __init__(self, patterns: Mapping[str, tuple[str, ...]]) -> None:
        self._patterns = patterns
        self._by_prefix: dict[str, list[str]] = defaultdict(list)
        for owner, own in patterns.items():
            for prefix in {_prefix(pattern) for pattern in own if not pattern.startswith("!")}:
                self._by_prefix[prefix].append(owner)
        self._lengths = sorted({len(prefix) for prefix in self._by_prefix})

    def owners(self, path: str) -> list[str]:
        likely = {owner for length in self._lengths for owner in self._by_prefix.get(path[:length], ())}
        return sorted(owner for owner in likely if matcher(self._patterns[owner])(path))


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


def _prefix(pattern: str) -> str:
    """What every path that the pattern matches starts with."""
    return re.split(r"[*?\[\\]", _bare(pattern), maxsplit=1)[0]


def _plain_folder(pattern: str) -> str | None:
    folder = _prefix(pattern)
    plain = folder.endswith("/") and _bare(pattern) in (folder, f"{folder}**") and not pattern.startswith("!")
    return folder if plain else None
