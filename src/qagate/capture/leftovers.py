"""Tells the files that a run wrote from those that were already there. No clock is trusted for it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qagate.world.workspace import real_path

_TAIL_BYTES = 512


class _Stamp(NamedTuple):
    size: int
    inode: int
    modified: int
    changed: int


class Leftovers:
    def __init__(self, files: Iterable[Path]) -> None:
        self._before: dict[Path, tuple[_Stamp, bytes]] = {}
        for path in files:
            if stamp := _stamp(path):
                self._before[real_path(path)] = stamp, _tail(path, stamp.size)

    def is_untouched(self, path: Path) -> bool:
        before = self._before.get(real_path(path))
        return before is not None and before[0] == _stamp(path)

    def is_extended(self, path: Path) -> bool:
        """Whether the old content is still there, with more after it. JMeter, for one, appends."""
        before, now = self._before.get(real_path(path)), _stamp(path)
        if before is None or now is None:
            return False
        old, tail = before
        return 0 < old.size < now.size and old.inode == now.inode and _tail(path, old.size) == tail


def _stamp(path: Path) -> _Stamp | None:
    with suppress(OSError):
        if path.is_file():
            status = path.stat()
            return _Stamp(status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return None


def _tail(path: Path, end: int) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(end - _TAIL_BYTES, 0))
        return file.read(min(end, _TAIL_BYTES))
    return b""
