"""Which tracked file a path in a tool's report means. Where two could be meant, it gives both."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from qagate.text.folders import is_absolute, with_folders


class ReportPlace(NamedTuple):
    """Where a report's relative paths may start."""

    # As the report states them.
    roots: tuple[str, ...] = ()
    # The folder that the run began in, and the report's own file, from the repository's root.
    folder: str = "."
    report: str | None = None


class PathResolver:
    """`inside` gives an absolute path from the repository's root, or None if it lies elsewhere.

    `go_modules` gives each module's folder by its import path.
    """

    def __init__(
        self,
        files: Collection[str],
        inside: Callable[[str], str | None],
        go_modules: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        self._files, self._inside, self._go_modules = files, inside, go_modules

    def matches(self, written: str, place: ReportPlace) -> tuple[str, ...]:
        """One file if it is certain, none if it is no tracked file, and several if it is ambiguous."""
        path = _plain(written)
        found = self._absolute(path) if is_absolute(path) else self._relative(path, place)
        return tuple(sorted(found))

    def _absolute(self, path: str) -> set[str]:
        local = self._inside(path)
        if local in self._files:
            return {local or ""}
        # Any other file of this checkout is itself, however it is named. Only an installed copy is not.
        return self._by_end(path) if local is None or "/site-packages/" in path else set()

    def _relative(self, path: str, place: ReportPlace) -> set[str]:
        roots = [_plain(root) for root in place.roots]
        rooted = [_joined(root, path) for root in roots]
        if found := {file for one in rooted for file in self._under_root(one, place.folder)}:
            return found
        if found := self._in_go_module(path) or self._near(path, place) or self._tracked([path]):
            return found
        # A bare name under a root of its own is not some other folder's file of that name.
        if "/" not in path and any(map(is_absolute, roots)):
            return set()
        return self._by_end(re.sub(r"^(\.\./)+", "", path))

    def _under_root(self, path: str, folder: str) -> set[str]:
        if is_absolute(path):
            return self._absolute(path)
        return self._tracked([_joined(folder, path)]) or self._tracked([path])

    def _in_go_module(self, path: str) -> set[str]:
        modules = self._go_modules() if path.endswith(".go") else {}
        module = next((name for name in with_folders(path) if name in modules), None)
        return self._tracked([_joined(modules[module], path[len(module) + 1 :])]) if module else set()

    def _near(self, path: str, place: ReportPlace) -> set[str]:
        """A package's tests leave their report inside that package, wherever they were started."""
        around = with_folders(posixpath.dirname(place.report or ""))
        beside = [one for folder in around if (one := _joined(folder, path)) in self._files]
        return self._tracked([_joined(place.folder, path), *beside[:1]])

    def _tracked(self, paths: Iterable[str]) -> set[str]:
        return {path for path in paths if path in self._files}

    def _by_end(self, path: str) -> set[str]:
        if "node_modules/" in path:
            return set()
        if longer := {one for one in self._by_name.get(_name(path), ()) if one.endswith(f"/{path}")}:
            return longer
        # Ends with no `/` are left out: every library has an `index.js` or a `setup.py`.
        parts = path.split("/")
        ends = ("/".join(parts[start:]) for start in range(len(parts) - 1))
        return next(({end} for end in ends if end in self._files), set())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in self._files:
            found[_name(file)].append(file)
        return found


def line_digest(text: bytes) -> str:
    """Knows a line again after it has been moved or indented. It is too short to give the line away."""
    return hashlib.blake2b(b"".join(text.split()), digest_size=6).hexdigest()


def _plain(path: str) -> str:
    return posixpath.normpath(re.sub(r"^file://(/(?=[A-Za-z]:))?", "", path.replace("\\", "/")))


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _name(path: str) -> str:
    return path.rpartition("/")[2]
