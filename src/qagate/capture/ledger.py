"""Appends to a ledger. Whatever goes wrong, what was there before stays as it was."""

import codecs
import glob
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson
from filelock import FileLock

from qagate.adapters.document import HEAD_BYTES
from qagate.adapters.ledger.array import is_array
from qagate.adapters.memory import parse_json
from qagate.model.errors import InputError
from qagate.model.limits import LINE_BYTES, MIB
from qagate.model.location import Location
from qagate.text.masking import masked, masked_text
from qagate.text.redaction import may_hold_secret
from qagate.world.state import state_folder
from qagate.world.workspace import real_path
from qagate.world.writing import make_durable

Row = dict[str, Any]

_ROWS_PER_WRITE = 1000
# The start of a row, even of one that was torn after its first byte.
_ROW_START = re.compile(rb'^[ \t]*\{[ \t]*(?:"|\Z)', re.MULTILINE)


def append(path: Path, rows: Iterable[Row], canaries: Sequence[str] = ()) -> None:
    """Adds all of the rows, with their secrets masked, or else none.

    They are gathered in a file first, so if qagate is killed while adding them, the next writer finishes.
    """
    with locked(path) as real:
        if real.exists():
            with io.FileIO(real, "r+") as file:
                check_plain(file, path)
        waiting = _lock_folder(real) / f"{real.name}.rows"
        try:
            with waiting.open("wb") as spool:
                unread = iter(rows)
                while block := list(islice(unread, _ROWS_PER_WRITE)):
                    spool.write(_lines(block, canaries))
            make_durable(waiting)
            if real.exists():
                _extend(real, waiting)
            # An empty file would be unreadable evidence.
            elif waiting.stat().st_size:
                os.replace(waiting, real)
        finally:
            waiting.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[Path]:
    """Keeps other writers out, and gives the file itself where `path` is a link."""
    real = real_path(path)
    if real.exists() and not real.is_file():
        raise InputError("a ledger must be a plain file", fix="name another with --ledger", at=_at(path))
    try:
        with FileLock(_lock_folder(real) / f"{real.name}.lock"):
            _finish_killed_append(real)
            yield real
    except OSError as error:
        raise InputError(
            f"the ledger cannot be written: {error.strerror or error}; what it held is unharmed",
            fix="make room on the disk or allow writing there, or name another file with --ledger",
            at=_at(path),
        ) from None


def is_plain(path: Path) -> bool:
    """A compressed ledger is somebody's finished archive."""
    try:
        with io.FileIO(path) as file:
            check_plain(file, path)
    except InputError:
        return False
    return True


def check_plain(file: io.FileIO, path: Path) -> None:
    """Lines of UTF-8 would ruin a file that is anything else."""
    file.seek(0)
    head = file.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    if is_array(head.decode(errors="replace")):
        raise InputError(
            "the ledger is saved as one JSON array, and qagate writes a JSON object a line",
            fix="convert it with `jq -c '.[]'`, or name another file with --ledger",
            at=_at(path),
        )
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
        row = parse_json(line.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError:
        return None
    return row if isinstance(row, dict) else None


def as_read_back(row: Row) -> Row:
    """With its secrets gone, but for the canaries, whose masks are undone on reading."""
    stored: Row = parse_json(_lines([row]))
    return stored


def without_secrets(line: bytes, canaries: Sequence[str]) -> bytes:
    """A line that something else may have written, and that may be torn."""
    text = line.decode(errors="replace")
    if not may_hold_secret(text.encode(), canaries):
        return line
    row = parsed(line)
    return masked_text(text, tuple(canaries)).encode() if row is None else _line(masked(row, canaries))


def _lock_folder(ledger: Path) -> Path:
    # Beside the ledger, so that writers with another user, project or temporary folder share it.
    return state_folder(ledger.parent, "locks")


def _extend(ledger: Path, waiting: Path) -> None:
    # Unbuffered, or closing the file would try again to write what the disk has refused.
    with io.FileIO(ledger, "a+") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        opening = b"" if file.read(1) in (b"", b"\n") else b"\n"
        # Its name now says where in the ledger it belongs.
        begun = waiting.replace(waiting.with_name(f"{waiting.name}-at-{size + len(opening)}"))
        try:
            file.write(opening)
            with begun.open("rb") as rows:
                _copy_rest(rows, file)
        except BaseException:
            file.truncate(size)
            raise
        finally:
            begun.unlink()


def _finish_killed_append(ledger: Path) -> None:
    """Only if the ledger still ends with the first part of those rows."""
    for begun in _lock_folder(ledger).glob(f"{glob.escape(ledger.name)}.rows-at-*"):
        start = begun.name.rpartition("-")[2]
        if start.isdecimal() and ledger.exists() and ledger.stat().st_size > int(start):
            with io.FileIO(ledger, "a+") as file, begun.open("rb") as rows:
                file.seek(int(start))
                if all(piece == rows.read(len(piece)) for piece in iter(partial(file.read, MIB), b"")):
                    _copy_rest(rows, file)
        begun.unlink()


def _copy_rest(rows: IO[bytes], file: io.FileIO) -> None:
    while rest := memoryview(rows.read(MIB)):
        while rest:
            rest = rest[file.write(rest) :]
    os.fsync(file.fileno())


def _lines(rows: list[Row], canaries: Sequence[str] = ()) -> bytes:
    lines = b"".join(map(_line, rows))
    if may_hold_secret(lines, canaries):
        return b"".join(_line(masked(row, canaries)) for row in rows)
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
