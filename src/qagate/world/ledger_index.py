"""Remembers where a long ledger can be folded, under `.qagate/index/`.

An index names the exact bytes that it was made from, so it serves a ledger that has only grown since, and
never one that was edited. It is derived: without it the same folds are found again.
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from qagate import __version__
from qagate.adapters.ledger.folding import Fold, can_be_folded, find_folds, has_many_sources, read_folded
from qagate.adapters.memory import note_reading
from qagate.model.errors import Unreadable
from qagate.model.limits import MIB
from qagate.model.records import FoldedItem
from qagate.world.state import state_folder, state_path
from qagate.world.writing import write_whole

# A shorter ledger is read whole in less time than qagate takes to start.
_LONG_BYTES = MIB
_INDEXED_BYTES = MIB // 32


class FoldedLedger(NamedTuple):
    """The first `size` bytes of a file, which another process may be adding to."""

    path: Path
    size: int
    sha256: str
    folds: Sequence[Fold]

    def items(self, canaries: Sequence[str]) -> Iterator[FoldedItem]:
        return read_folded(self.path, self.size, self.folds, canaries)


class _Index(NamedTuple):
    size: int = 0
    sha256: str = ""
    folds: Sequence[Fold] = ()


def fold_if_long(path: Path, root: Path | None) -> FoldedLedger | None:
    """It goes by the content alone, so that a bundle's copy is read as the ledger was."""
    with suppress(OSError, Unreadable):
        size = path.stat().st_size
        if size >= _LONG_BYTES and has_many_sources(path, size):
            return fold_ledger(path, root)
    return None


def fold_ledger(path: Path, root: Path | None) -> FoldedLedger | None:
    """`root` is the project's folder, or None for no index. None if it must be read in the usual way."""
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
    note_reading(path)
    index = _load(state_path(root, "index") / name) if root else _Index()
    try:
        if not can_be_folded(path):
            return None
        start, whole, size = _digests(path, index.size)
        if whole == index.sha256:
            return FoldedLedger(path, size, whole, index.folds)
        folds = find_folds(path, size, index.folds if start == index.sha256 else ())
    except (OSError, Unreadable):
        return None
    if root and size >= _INDEXED_BYTES:
        # A project that cannot be written to is only slower.
        with suppress(OSError):
            write_whole(state_folder(root, "index") / name, _written(_Index(size, whole, folds)))
    return FoldedLedger(path, size, whole, folds)


def _digests(path: Path, start_bytes: int) -> tuple[str, str, int]:
    """Of the first bytes and of the whole file, in one reading, and then its size."""
    digest, buffer = hashlib.sha256(), memoryview(bytearray(MIB // 4))
    with path.open("rb", buffering=0) as file:
        while count := file.readinto(buffer[: start_bytes - file.tell()]):
            digest.update(buffer[:count])
        start = digest.hexdigest()
        while count := file.readinto(buffer):
            digest.update(buffer[:count])
        return start, digest.hexdigest(), file.tell()


def _written(index: _Index) -> bytes:
    body = orjson.dumps([index.size, index.sha256, [list(fold) for fold in index.folds]])
    return _checksum(body) + b"\n" + body


def _load(path: Path) -> _Index:
    with suppress(OSError):
        checksum, _, body = path.read_bytes().partition(b"\n")
        if checksum == _checksum(body):
            size, sha256, folds = orjson.loads(body)
            return _Index(size, sha256, [Fold(*fold) for fold in folds])
    return _Index()


def _checksum(body: bytes) -> bytes:
    # Another version may find other rows valid.
    return hashlib.sha256(__version__.encode() + body).hexdigest().encode()
