"""From the names of inputs to the files that they reach."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_NEVER_ENTERED = frozenset({".git", ".qagate", "node_modules"})


def expand(name: str, folder: Path) -> list[Path]:
    """The file or folder of that name, or else whatever it matches as a glob."""
    if not name:
        # An unset variable in a CI script, which must not stand for the whole current folder.
        return []
    if os.path.lexists(folder / name):
        return [folder / name]
    if not name.strip("\\"):
        # What is left of a continued line in a script, which must not stand for the whole disk.
        return []
    found = glob.glob(name.replace("\\", "/"), root_dir=folder, recursive=True)
    return [folder / match for match in sorted(found)]


def expand_all(names: Iterable[str], folder: Path) -> list[Path]:
    return [path for name in names for path in expand(name, folder)]


def walk(top: Path, skipped: frozenset[str] = _NEVER_ENTERED) -> Iterator[Path]:
    """Every file under a folder, and every folder that cannot be listed."""
    unlisted: list[OSError] = []
    visited: set[str] = set()
    for folder, inner, names in os.walk(top, onerror=unlisted.append, followlinks=True):
        real = os.path.realpath(folder)
        inner[:] = [] if real in visited else sorted(set(inner) - skipped)
        if real not in visited:
            yield from map(Path(folder).joinpath, sorted(names))
        visited.add(real)
    yield from (Path(error.filename) for error in unlisted)
