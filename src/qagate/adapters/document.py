"""One input file as an adapter sees it: decompressed, decoded and held to the size limits."""

import codecs
import errno
import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import IO, Any, Protocol

import orjson

from qagate.adapters.memory import check_room, note_reading, parse_json
from qagate.model.errors import Unreadable
from qagate.model.limits import LINE_BYTES, MIB, WHOLE_FILE_BYTES
from qagate.model.records import Run
from qagate.text.masking import unmasked

HEAD_BYTES = 64 * 1024
_CHUNK_BYTES = MIB // 4
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

Opener = Callable[[Path], AbstractContextManager[IO[bytes]]]


def open_plainly(path: Path) -> IO[bytes]:
    return path.open("rb")


class RowCheck(Protocol):
    def __call__(self, name: str, row: dict[str, Any], run: Run | None = None) -> str | None:
        """Holds a row of some record type, and of some run, against the project's own schema."""


class Document:
    """Each method reads from the start of the file, and raises `Unreadable` rather than OSError.

    `rules` is the revision of the rules to read it by. A bundle holds raw reports, and replays only if they
    are read as they were when it was sealed. So a reader keeps what it did under revision 1 wherever
    revision 2 gives another status, test id or notice. Messages are free to differ.
    """

    def __init__(
        self,
        path: Path,
        opener: Opener = open_plainly,
        check_row: RowCheck | None = None,
        *,
        rules: int = 2,
        canaries: Sequence[str] = (),
        is_optional: bool = False,
        content: bytes | None = None,
    ) -> None:
        self.path = path
        self.check_row = check_row
        self.rules = rules
        # Nobody named it: it was found in a folder, and only a check would have a use for it.
        self.is_optional = is_optional
        self._opener = opener
        # Those that the file may hold masked, if it is a ledger.
        self._canaries = canaries
        # `content` is what `small_content` gave for the same file, which then need not be opened again.
        self._first_bytes, self._head = content, ""

    @property
    def head(self) -> str:
        """The start of the text, for recognising its format."""
        if not self._head:
            start = self._start()
            if start.startswith((_GZIP, _ZSTD)):
                start = next(Document(self.path).chunks(), b"")[:HEAD_BYTES]
            self._head = start.decode(json.detect_encoding(start), errors="replace")
        return self._head

    def small_content(self) -> bytes | None:
        """All of the file as it is on disk, if looking at its head has read that much."""
        start = self._first_bytes
        return start if start is not None and len(start) < HEAD_BYTES else None

    def _start(self) -> bytes:
        """The first bytes on disk. They are all of most reports, which are then opened only once."""
        note_reading(self.path)
        if self._first_bytes is None:
            start = b""
            with _as_unreadable(), self.path.open("rb", buffering=0) as file:
                while piece := file.read(HEAD_BYTES - len(start)):
                    start += piece
            self._first_bytes = start
        return self._first_bytes

    def chunks(self) -> Iterator[bytes]:
        """The bytes, in pieces, after any gzip or zstd compression is undone."""
        start = self._start()
        is_compressed = start.startswith((_GZIP, _ZSTD))
        if len(start) < HEAD_BYTES and not is_compressed:
            yield from filter(None, [start])
            return
        with _as_unreadable(), self._opener(self.path) as file:
            if is_compressed:
                # Few inputs need this module.
                compression = import_module("qagate.adapters.compression")
                yield from compression.expanded(self.path, file, is_gzip=start.startswith(_GZIP))
            else:
                yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    def utf8_chunks(self) -> Iterator[bytes]:
        """The same with no byte-order mark, and as UTF-8 even if a Windows shell wrote UTF-16."""
        chunks = self.chunks()
        first = next(chunks, b"")
        encoding = json.detect_encoding(first)
        if encoding.startswith("utf-8"):
            yield from chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
        else:
            with _as_unreadable():
                yield from map(str.encode, codecs.iterdecode(chain([first], chunks), encoding))

    def line_blocks(self) -> Iterator[tuple[int, list[bytes]]]:
        """Lines without their `\\n`, many at a time, with the number of the first."""
        number, rest = 1, b""
        for chunk in self.utf8_chunks():
            if not rest and chunk.endswith(b"\n") and chunk.isspace():
                # A tiny archive can hold billions of blank lines.
                number += chunk.count(b"\n")
                continue
            lines = chunk.split(b"\n")
            lines[0] = rest + lines[0]
            if len(lines[0]) > LINE_BYTES:
                raise Unreadable(f"a line is longer than the limit of {LINE_BYTES // MIB} MiB", number)
            rest = lines.pop()
            # Only the first can be longer than a chunk.
            check_room(lines[0] if lines else b"")
            yield number, unmasked(lines, self._canaries)
            number += len(lines)
        if rest:
            yield number, unmasked([rest], self._canaries)

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Each line that is not blank, with its number."""
        for first, lines in self.line_blocks():
            for number, line in enumerate(lines, first):
                if line and not line.isspace():
                    yield number, line

    def whole(self) -> bytes:
        """All of a format that cannot be streamed, as UTF-8."""
        return b"\n".join(unmasked([self._joined(self.utf8_chunks())], self._canaries))

    def binary(self) -> bytes:
        """All of a format that is not text."""
        return self._joined(self.chunks())

    def _joined(self, chunks: Iterator[bytes]) -> bytes:
        too_large = Unreadable(
            f"it must be read whole, and is past the limit of {WHOLE_FILE_BYTES // MIB} MiB"
        )
        with _as_unreadable():
            if self.path.stat().st_size > WHOLE_FILE_BYTES:
                raise too_large
        buffer = io.BytesIO()
        for chunk in chunks:
            buffer.write(chunk)
            if buffer.tell() > WHOLE_FILE_BYTES:
                raise too_large
        return buffer.getvalue()

    def json(self) -> Any:
        try:
            return parse_json(self.whole())
        except orjson.JSONDecodeError as error:
            raise Unreadable(f"it is not whole, valid JSON: {error.msg}", error.lineno) from None


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise MemoryError from None
        raise Unreadable(f"it cannot be read: {error.strerror or error}") from None
    except UnicodeError as error:
        raise Unreadable(f"its text is damaged: {error}") from None
