"""The two containers of an Inspect AI log: one JSON document, or a zip with a file for each sample."""

import json
import sys
import zlib
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from qagate.adapters.document import Document
from qagate.model.errors import Unreadable
from qagate.model.limits import MIB, WHOLE_FILE_BYTES, expansion_fault

# Inspect compresses its archives with zstd.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ZstdError,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def in_json(document: Document) -> Iterator[Any]:
    """The header, then each sample."""
    log = _parsed(document.whole(), "it")
    yield log
    if isinstance(samples := log.get("samples"), list):
        yield from samples


def in_archive(document: Document) -> Iterator[Any]:
    """The same, with only one sample in memory at a time."""
    with SpooledTemporaryFile(64 * MIB) as copy:
        # A zip is read from its end, and a document only from its start.
        for chunk in document.chunks():
            copy.write(chunk)
        try:
            yield from _members(copy, document.path.stat().st_size)
        except _DAMAGE as error:
            raise Unreadable(f"the archive is cut off or damaged: {error}") from None


def _members(file: IO[bytes], packed: int) -> Iterator[Any]:
    with zipfile.ZipFile(file) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        if max(sizes.values(), default=0) > WHOLE_FILE_BYTES:
            raise Unreadable(f"it expands past the limit of {WHOLE_FILE_BYTES // MIB} MiB a sample")
        if fault := expansion_fault(packed, sum(sizes.values())):
            raise Unreadable(fault)
        # The header is written last, so an evaluation that was killed has only its start.
        header = "header.json" if "header.json" in sizes else "_journal/start.json"
        if header not in sizes:
            raise Unreadable("the archive has no header.json")
        samples = sorted(name for name in sizes if name.startswith("samples/") and name.endswith(".json"))
        for name in (header, *samples):
            yield _parsed(archive.read(name), name)


def _parsed(text: bytes, name: str) -> Any:
    try:
        # Not orjson: Inspect writes NaN for a missing score or metric.
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"{name} is not whole, valid JSON: {error}") from None
