"""Signs of life during long work: on standard error if that is a terminal, and gone when it is done."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import IO

from qagate.adapters.memory import last_read
from qagate.model.limits import MIB
from qagate.project import canaries
from qagate.text.lines import clean
from qagate.text.secrets import redact

_LONG_READ_BYTES = 32 * MIB
_QUIET_SECONDS = 2.0
_TICK_SECONDS = 0.25
# Narrow enough that no terminal wraps it, since only the last line can be written over.
_WIDTH = 60
# The files that have a bar of their own just now.
_with_bars: list[Path] = []


@contextmanager
def working() -> Iterator[None]:
    """After a few seconds, shows how long the work has taken and which file it last read."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    ticker = threading.Thread(target=_tick, args=(done, monotonic()), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


@contextmanager
def open_with_bar(path: Path) -> Iterator[IO[bytes]]:
    if not sys.stderr.isatty() or path.stat().st_size < _LONG_READ_BYTES:
        with path.open("rb") as file:
            yield file
        return
    from rich import console, markup, progress

    description, terminal = f"Reading {markup.escape(_name(path))}", console.Console(stderr=True)
    _with_bars.append(path)
    try:
        with progress.open(path, "rb", description=description, console=terminal, transient=True) as watched:
            yield watched
    finally:
        _with_bars.remove(path)


def _tick(done: threading.Event, began: float) -> None:
    if done.wait(_QUIET_SECONDS):
        return
    while not done.wait(_TICK_SECONDS):
        if not _with_bars:
            last = f", last read {_name(path)}" if (path := last_read()) else ""
            _write_over(f"Working: {monotonic() - began:.0f} s{last}")
    _write_over("")


def _write_over(text: str) -> None:
    # As ASCII, each character takes one column, and any terminal can show it.
    sys.stderr.write(f"\r{text.encode('ascii', 'replace').decode():{_WIDTH}.{_WIDTH}}\r")
    sys.stderr.flush()


def _name(path: Path) -> str:
    return clean(redact(path.name, canaries.known()))
