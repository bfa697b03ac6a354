"""The files that `produces`, `uses` and `ships` name, as they are on disk."""

import posixpath
from functools import cache
from pathlib import Path

from qagate.engine.world import BuiltFile
from qagate.world.artifacts import sha256_of
from qagate.world.discovery import expand, files_in
from qagate.world.workspace import name_text

_NOT_PLAIN = "is not a plain file, nor a link to one"


class BuiltFiles:
    """Patterns and paths start at `folder`. Each file is read once, however many patterns match it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.read = folder, cache(self._read)

    def matching(self, pattern: str) -> tuple[BuiltFile, ...]:
        return tuple(map(self.read, self.paths(pattern)))

    def paths(self, pattern: str) -> list[Path]:
        found: set[Path] = set()
        for path in expand(pattern, self._folder):
            # Whatever is in a folder ships with it, `node_modules` too.
            found.update(files_in(path, skipped=frozenset()))
        return sorted(found)

    def _read(self, path: Path) -> BuiltFile:
        inner = path.relative_to(self._folder) if path.is_relative_to(self._folder) else path
        name = name_text(posixpath.normpath(inner.as_posix()))
        try:
            # Reading a pipe or a device might never end.
            return BuiltFile(name, sha256_of(path)) if path.is_file() else BuiltFile(name, None, _NOT_PLAIN)
        except OSError as error:
            return BuiltFile(name, None, f"cannot be read: {error.strerror}")
