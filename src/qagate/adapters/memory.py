"""Running out of memory, which is no fault of the file that is being read, and must never read as one."""

import errno
from pathlib import Path
from typing import Any

import orjson

# Memory may run out anywhere between an adapter and the verdict, where the file is no longer known.
_last_read: list[Path] = []


def note_reading(path: Path) -> None:
    _last_read[:] = [path]


def last_read() -> Path | None:
    return _last_read[0] if _last_read else None


def parse_json(text: bytes | str) -> Any:
    """`orjson.loads`, which would report a lack of memory as a fault in the text."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "memory" in error.msg:
            raise MemoryError from None
        raise


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether that is what an error comes down to. A library that finds no room fails to be imported."""
    while error is not None:
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            return True
        if isinstance(error, ImportError) and "failed to map segment" in str(error):
            return True
        error = error.__cause__ or error.__context__
    return False
