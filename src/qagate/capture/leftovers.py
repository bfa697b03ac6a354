"""Tells what a run wrote from what was already there, or was only fetched from an earlier day."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from qagate.model.records import Batch, Item, Notice, Result
from qagate.model.values import DAY, EARLIEST_DATE, time_text
from qagate.project.evidence import gather, members
from qagate.world.workspace import Workspace, real_path

_OWN_PLACE = re.compile(r"(^|/)(\.qagate/|\.nox/[^/]+/qagate\.xml$)")
_END_BYTES = 512


class _Stamp(NamedTuple):
    """What only writing changes. `chown`, `chmod`, `mv` and `cp -p` keep all three."""

    size: int
    modified: int
    ends: bytes


def clear_own_reports(places: Iterable[tuple[Path, str]], workspace: Workspace) -> None:
    """Deletes old reports from where `init` has a suite write them, since nobody else would.

    A tox environment that was dropped would otherwise leave one that blocks every later run.
    """
    for folder, name in places:
        if not _OWN_PLACE.search(name):
            continue
        with ExitStack() as cleanup:
            files = gather([name], folder, workspace, cleanup).files
        # A wide pattern also reaches qagate's archive and decisions. A report that was cut has no adapter.
        reports = (
            f for f in files if f.path.suffix == ".xml" or (f.adapter and f.adapter.manifest.is_report)
        )
        for path in (path for report in reports for path in members(report)):
            # A link or a `..` may lead to a file that is the user's.
            if _OWN_PLACE.search(Path(os.path.relpath(real_path(path), real_path(folder))).as_posix()):
                with suppress(OSError):
                    path.unlink()


class Leftovers:
    def __init__(self, files: Iterable[Path]) -> None:
        # A day allows for a time with no zone, and for a device whose clock is a little out.
        self._oldest = time.time() - DAY
        stamps = {real_path(path): stamp for path in files if (stamp := _stamp(path))}
        self._before = {path: (stamp, path.stat().st_ino) for path, stamp in stamps.items()}
        self._stamps = set(stamps.values())

    def is_unwritten(self, path: Path) -> bool:
        """Whether it was there before, under any name, or was last written over a day before the run."""
        stamp = _stamp(path)
        if stamp is None:
            return False
        return stamp in self._stamps or EARLIEST_DATE < stamp.modified / 1e9 < self._oldest

    def is_extended(self, path: Path) -> bool:
        """Whether the old content is still there, with more after it. JMeter, for one, appends."""
        before, now = self._before.get(real_path(path)), _stamp(path)
        if before is None or now is None:
            return False
        old, inode = before
        return 0 < old.size < now.size and inode == path.stat().st_ino and _ends(path, old.size) == old.ends

    def recent(
        self, items: Iterable[Item], *, is_report: bool, found_for: str | None = None
    ) -> Iterator[Item]:
        """Without the records that are dated over a day before the run, and with a notice if any are."""
        earliest = self._oldest
        for item in items:
            for part in self._parts(item):
                moment = _moment(part, is_report)
                if moment is None or moment >= self._oldest:
                    yield part
                else:
                    earliest = min(earliest, moment)
        if earliest < self._oldest:
            date = time_text(earliest)[:10]
            message = f"it is dated {date}, so it is left from before this run"
            yield Notice("run-incomplete", message, found_for=found_for)

    def _parts(self, item: Item) -> Iterable[Item]:
        if isinstance(item, Batch) and min(item.times, default=self._oldest) < self._oldest:
            return item.results()
        return [item]


def _moment(item: Item, is_report: bool) -> float | None:
    if isinstance(item, Batch):
        return item.times[0] if item.times else _moment(item.common, is_report)
    if isinstance(item, Result):
        # A person's verdict keeps its own date, whenever a command exports it.
        return None if item.by else item.time
    return item.time if is_report and not isinstance(item, Notice) else None


def _stamp(path: Path) -> _Stamp | None:
    with suppress(OSError):
        if path.is_file():
            status = path.stat()
            return _Stamp(status.st_size, status.st_mtime_ns, _ends(path, status.st_size))
    return None


def _ends(path: Path, end: int) -> bytes:
    """Its start too, since a report that gains a last test may change only the total at its top."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(min(end, _END_BYTES))
        file.seek(max(end - _END_BYTES, 0))
        return start + file.read(min(end, _END_BYTES))
    return b""
