"""Repository paths, and the folders that they lie in."""

import re
from collections.abc import Collection, Iterator

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def with_folders(path: str) -> Iterator[str]:
    """The path, and then each folder around it, from the inside out."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def fewest_covering(chosen: Collection[str], every: Collection[str]) -> list[str]:
    """The fewest folders and files that hold all of `chosen`, and nothing else of `every`."""
    if not chosen:
        return []
    shared = {name for path in every if path not in chosen for name in with_folders(path)}

    def widest(path: str) -> str:
        # Of a path inside a submodule, `every` does not tell what lies beside it.
        return [name for name in with_folders(path) if name not in shared][-1] if path in every else path

    return sorted(set(map(widest, chosen)))


def is_absolute(path: str) -> bool:
    """On any system, since a report or a saved decision may come from another."""
    return bool(_ABSOLUTE.match(path))
