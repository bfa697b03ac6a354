"""Running out of memory, which is no fault of the file that is being read, and must never read as one."""

import errno
import mmap
from pathlib import Path
from typing import Any

import orjson

from qagate.model.limits import MIB

# JSON of this size needs no reckoning of its own.
_SHORT_BYTES = MIB // 4
_SPARE_BYTES = 8 * MIB
# Memory may run out anywhere between an adapter and the verdict, where the file is no longer known.
_last_read: list[Path] = []


def note_reading(path: Path) -> None:
    _last_read[:] = [path]


def last_read() -> Path | None:
    return _last_read[0] if _last_read else None


def parse_json(text: bytes) -> Any:
    """`orjson.loads`, which would report a lack of memory as a fault in the text."""
    if len(text) > _SHORT_BYTES:
        check_room(text)
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "memory" in error.msg:
            raise MemoryError from None
        raise


def check_room(text: bytes) -> None:
    """Raises MemoryError if there may be no room to parse it: orjson crashes if room runs out halfway."""
    buffer, objects = 1, _SPARE_BYTES
    if len(text) > _SHORT_BYTES:
        buffer = 12 * len(text)
        objects += 200 * (text.count(b"{") + text.count(b"[")) + 80 * text.count(b",") + len(text)
    try:
        # Asked for and never touched, which costs nothing.
        with mmap.mmap(-1, buffer, access=mmap.ACCESS_COPY), mmap.mmap(-1, objects, access=mmap.ACCESS_COPY):
            pass
    except OSError:
        raise MemoryError from None


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether that is what an error comes down to. A library that finds no room fails to be imported."""
    while error is not None:
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            return True
        if isinstance(error, ImportError) and "failed to map segment" in str(error):
            return True
        error = error.__cause__ or error.__context__
    return False
