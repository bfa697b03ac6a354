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


def files_in(path: Path, skipped: frozenset[str] = _NEVER_ENTERED) -> Iterable[Path]:
    """The file itself, or every file under the folder."""
    return walk(path, skipped) if path.is_dir() else [path]


def walk(top: Path, skipped: frozenset[str] = _NEVER_ENTERED) -> Iterator[Path]:
    """Every file under a folder, and every folder that cannot be listed."""
    return (path for _, paths in walk_by_folder(top, skipped) for path in paths)


def walk_by_folder(top: Path, skipped: frozenset[str] = _NEVER_ENTERED) -> Iterator[tuple[Path, list[Path]]]:
    """The same, together with the folder that they are in."""
    unlisted: list[OSError] = []
    visited: set[str] = set()
    for name, inner, names in os.walk(top, onerror=unlisted.append, followlinks=True):
        folder, real = Path(name), os.path.realpath(name)
        inner[:] = [] if real in visited else sorted(set(inner) - skipped)
        if names and real not in visited:
            yield folder, list(map(folder.joinpath, sorted(names)))
        visited.add(real)
    for path in (Path(error.filename) for error in unlisted):
        yield path.parent, [path]


def plain_files(folder: Path) -> dict[str, str]:
    """The real path of each file in it that is no link or pipe. One listing spares a question about each."""
    try:
        with os.scandir(os.path.realpath(folder)) as entries:
            return {entry.name: entry.path for entry in entries if entry.is_file(follow_symlinks=False)}
    except OSError:
        return {}
