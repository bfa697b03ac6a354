"""gzip and zstd, streamed. An archive that is cut off must not read as a shorter, whole file."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from typing import IO

from qagate.model.errors import Unreadable

_PIECE = 256 * 1024


def gunzipped(file: IO[bytes]) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=file) as stream:
            yield from iter(lambda: stream.read(_PIECE), b"")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Unreadable(f"the gzip archive is cut off or damaged: {error}") from None


def unzstd(file: IO[bytes]) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(file) as stream:
            yield from iter(lambda: stream.read(_PIECE), b"")
    except (EOFError, zstd.ZstdError) as error:
        raise Unreadable(f"the zstd archive is cut off or damaged: {error}") from None
