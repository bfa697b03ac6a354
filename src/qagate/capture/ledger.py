"""Appends to a ledger. Whatever goes wrong, what was there before stays as it was."""

import codecs
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from qagate.adapters.document import HEAD_BYTES
from qagate.model.errors import InputError
from qagate.model.limits import LINE_BYTES, MIB
from qagate.model.location import Location
from qagate.text.redaction import scrubbed
from qagate.text.secrets import find_secrets
from qagate.world.state import state_folder
from qagate.world.workspace import real_path

Row = dict[str, Any]

_ROWS_PER_WRITE = 1000
_ESCAPE = re.compile(r"\\(?:u....|.)")
# The start of a row, even of one that was torn after its first byte.
_ROW_START = re.compile(rb'^[ \t]*\{[ \t]*(?:"|\Z)', re.MULTILINE)


def append(path: Path, rows: Iterable[Row]) -> None:
    """Adds all of the rows, with their secrets redacted, or else none."""
    with locked(path) as real:
        is_new = not real.exists()
        try:
            # Unbuffered, or closing the file would try again to write what the disk has refused.
            with io.FileIO(real, "a+") as file:
                check_plain(file, path)
                _extend(file, rows)
        finally:
            # An empty file would be unreadable evidence.
            if is_new and real.exists() and not real.stat().st_size:
                real.unlink()


@contextmanager
def locked(path: Path) -> Iterator[Path]:
    """Keeps other writers out, and gives the file itself where `path` is a link."""
    real = real_path(path)
    if real.exists() and not real.is_file():
        raise InputError("a ledger must be a plain file", fix="name another with --ledger", at=_at(path))
    try:
        # Beside the ledger, so that writers with another user, project or temporary folder share it.
        with FileLock(state_folder(real.parent, "locks") / f"{real.name}.lock"):
            yield real
    except OSError as error:
        raise InputError(
            f"the ledger cannot be written: {error.strerror or error}; what it held is unharmed",
            fix="make room on the disk or allow writing there, or name another file with --ledger",
            at=_at(path),
        ) from None


def check_plain(file: io.FileIO, path: Path) -> None:
    """Lines of UTF-8 would ruin a file that is anything else."""
    file.seek(0)
    head = file.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    if not head.strip() or _ROW_START.search(head):
        return
    if (encoding := json.detect_encoding(head)) != "utf-8":
        raise InputError(
            f"the ledger is saved as {encoding[:6].upper()}, and qagate writes UTF-8",
            fix="save it as UTF-8, or name another file with --ledger",
            at=_at(path),
        )
    raise InputError(
        "the file is not a ledger, or is compressed", fix="name another with --ledger", at=_at(path)
    )


def parsed(line: bytes) -> Row | None:
    """None for a line that is torn, or is no JSON object."""
    try:
        row = orjson.loads(line.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError:
        return None
    return row if isinstance(row, dict) else None


def redacted(row: Row) -> Row:
    """The row as a ledger will hold it."""
    stored: Row = orjson.loads(_lines([row]))
    return stored


def _extend(file: io.FileIO, rows: Iterable[Row]) -> None:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    opening = b"" if file.read(1) in (b"", b"\n") else b"\n"
    waiting = iter(rows)
    try:
        while block := list(islice(waiting, _ROWS_PER_WRITE)):
            rest, opening = memoryview(opening + _lines(block)), b""
            while rest:
                rest = rest[file.write(rest) :]
        os.fsync(file.fileno())
    except BaseException:
        file.truncate(size)
        raise


def _lines(rows: list[Row]) -> bytes:
    lines = b"".join(map(_line, rows))
    # One scan of many rows is far cheaper than one for each string, and nearly always finds nothing.
    if find_secrets(_ESCAPE.sub(" ", lines.decode())):
        return b"".join(_line(scrubbed(row)) for row in rows)
    return lines


def _line(row: Row) -> bytes:
    try:
        line = orjson.dumps(row)
    except orjson.JSONEncodeError:
        # A name that is not UTF-8, or an integer past 64 bits.
        line = json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    if len(line) > LINE_BYTES:
        raise InputError(
            f"a record is longer than a ledger line's limit of {LINE_BYTES // MIB} MiB",
            fix="commit the edited files first, or shorten what the record holds",
        )
    return line + b"\n"


def _at(path: Path) -> Location:
    inside = path.is_relative_to(Path.cwd())
    return Location((path.relative_to(Path.cwd()) if inside else path).as_posix())
