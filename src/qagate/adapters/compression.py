"""gzip and zstd, streamed. An archive that is cut off must not read as a shorter, whole file."""

import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from qagate.model.errors import Unreadable
from qagate.model.limits import EXPANDED_BYTES, EXPANSION_RATIO, MIB, expansion_fault

_PIECE = 256 * 1024
# How much is handed on before its ratio is believed. It is more than it takes to recognise a format.
_SAMPLE_BYTES = 4 * MIB

_Decompressor = Callable[[IO[bytes]], Iterator[bytes]]


def expanded(path: Path, file: IO[bytes], *, is_gzip: bool) -> Iterator[bytes]:
    """The content of `file`, which is `path` opened. Raises `Unreadable` if it is past a limit."""
    pieces = _gunzipped if is_gzip else _unzstd
    whole, size, is_measured = path.stat().st_size, 0, False
    for piece in pieces(file):
        size += len(piece)
        # Judging takes far longer than expanding, so a file that is heading past a limit is measured first.
        if size > _SAMPLE_BYTES and not is_measured:
            ratio = size / file.tell()
            is_measured = ratio > EXPANSION_RATIO or ratio * whole > EXPANDED_BYTES
            if is_measured and (fault := _measure(path, pieces)):
                raise Unreadable(
                    fault, fix="split it, or decompress it first: a plain file has no such limit"
                )
        yield piece


def _measure(path: Path, pieces: _Decompressor) -> str | None:
    """Expands the file, keeping nothing, until it ends or is past a limit."""
    size = 0
    # Damage is reported when the reader gets that far, so that what comes before it is still judged.
    with path.open("rb") as file, suppress(Unreadable):
        for piece in pieces(file):
            size += len(piece)
            if fault := expansion_fault(file.tell(), size):
                return fault
    return None


def _gunzipped(file: IO[bytes]) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=file) as stream:
            yield from iter(lambda: stream.read(_PIECE), b"")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Unreadable(f"the gzip archive is cut off or damaged: {error}") from None


def _unzstd(file: IO[bytes]) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(file) as stream:
            yield from iter(lambda: stream.read(_PIECE), b"")
    except (EOFError, zstd.ZstdError) as error:
        if "not enough memory" in str(error):
            raise MemoryError from None
        raise Unreadable(f"the zstd archive is cut off or damaged: {error}") from None
