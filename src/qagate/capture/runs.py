"""The run records of a ledger: naming a new one, finding the one it retries, and telling if it is going."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from qagate.adapters.document import Document
from qagate.capture.ledger import Row, as_read_back, parsed
from qagate.model.errors import InputError, Unreadable
from qagate.model.values import time_text
from qagate.world.state import state_folder, state_path
from qagate.world.workspace import real_path

# Comparing a source costs a listing of its files, so only this many are compared by content.
_SOURCES_COMPARED = 2
_SYSTEMS = {"darwin": "macos", "win32": "windows", "cygwin": "windows"}
# Spares parsing the results, which are nearly all of a ledger.
_FRAME = re.compile(rb'"type"\s*:\s*"(?:run|end|void)"')


def new_run(provenance: str, shard: tuple[int, int] | None, **fields: object) -> Row:
    row = {"type": "run", "version": 1, "id": os.urandom(6).hex(), **fields, "provenance": provenance}
    return as_read_back(given({**row, "shard": shard and f"{shard[0]}/{shard[1]}"}))


def given(row: Row) -> Row:
    """Without the fields that are None or empty. A zero stays."""
    return {name: value for name, value in row.items() if value is not None and value not in ("", (), [], {})}


def this_os() -> str:
    """The `os` of a run's env."""
    return _SYSTEMS.get(sys.platform, sys.platform)


def now_text() -> str:
    return time_text(round(time.time(), 3))


def runs_in(ledger: Path, canaries: Sequence[str] = ()) -> Iterator[Row]:
    return (row for row in _frames_in(ledger, canaries) if row["type"] == "run")


def ends_in(ledger: Path, canaries: Sequence[str]) -> dict[str, Row]:
    return {str(row.get("run")): row for row in _frames_in(ledger, canaries) if row["type"] == "end"}


def hashes_in(row: Row, field: str) -> dict[str, str]:
    """The files that a row lists as `used` or `produced`, by path."""
    # Damage is for `verify` to report.
    with suppress(TypeError, KeyError):
        return {str(file["path"]): str(file["sha256"]) for file in row.get(field, ())}
    return {}


def _frames_in(ledger: Path, canaries: Sequence[str]) -> Iterator[Row]:
    """The records that are about a run as a whole."""
    # Damage is for `verify` to report.
    with suppress(Unreadable):
        if ledger.is_file():
            for _, lines in Document(ledger, canaries=canaries).line_blocks():
                rows = map(parsed, filter(_FRAME.search, lines))
                yield from (row for row in rows if row and row.get("type") in ("run", "end", "void"))


def with_retry(
    run: Row,
    ledger: Path,
    is_same: Callable[[Row], bool] = lambda _earlier: False,
    *,
    any_command: bool = False,
    canaries: Sequence[str] = (),
) -> Row:
    """`run`, naming the last run of the same job and source. `is_same` knows a source under another name.

    With `any_command` the user asked for a retry, so it is an error if there is nothing to retry.
    """
    compared: list[object] = []
    for earlier in _retriable(run, list(_frames_in(ledger, canaries)), any_command):
        source = _source(earlier)
        is_new = source not in compared and len(compared) < _SOURCES_COMPARED
        if source == _source(run) or (is_new and is_same(earlier)):
            return {**run, "retries": earlier.get("id")}
        if is_new:
            compared.append(source)
    if any_command:
        raise InputError(
            f"there is nothing to retry: `{run.get('suite')}` has no run on this source "
            "with the same shard, level and env",
            fix="run the suite without --retry; after an edit, it needs a whole run",
        )
    return run


def _retriable(run: Row, frames: list[Row], any_command: bool) -> list[Row]:
    """The runs of the same job that are not voided, the one to prefer first."""
    voided = {str(row.get("run")) for row in frames if row["type"] == "void"}
    idle = {str(row.get("run")) for row in frames if row["type"] == "end" and row.get("tested_nothing")}
    found = [
        row
        for row in reversed(frames)
        if row["type"] == "run" and str(row.get("id")) not in voided and _is_same_job(row, run, any_command)
    ]
    # A run that tested nothing must not hide the failures of the one before it.
    return sorted(found, key=lambda row: str(row.get("id")) in idle)


@contextmanager
def going(ledger: Path, run_id: str) -> Iterator[None]:
    """Marks a run as alive with a lock, which the system lets go of even if qagate is killed."""
    path = state_folder(real_path(ledger).parent, "running") / run_id
    try:
        with FileLock(path):
            yield
    finally:
        with suppress(OSError):
            path.unlink()


def still_going(ledger: Path) -> set[str]:
    """The ids of the runs that will write to a ledger in this folder again."""
    alive = set()
    for path in state_path(real_path(ledger).parent, "running").glob("*"):
        try:
            with FileLock(path, timeout=0):
                continue
        except Timeout:
            alive.add(path.name)
    return alive


def _is_same_job(one: Row, other: Row, any_command: bool) -> bool:
    # A run that states no folder belongs to every policy.
    if one.get("folder") and other.get("folder") and one["folder"] != other["folder"]:
        return False
    used, other_used = (set(hashes_in(run, "used").values()) for run in (one, other))
    # To test another build is not to try again.
    if other_used and not used <= other_used:
        return False
    return _job(one) == _job(other) and (any_command or one.get("command") == other.get("command"))


def _job(run: Row) -> list[object]:
    level = str(run.get("level") or "").casefold()
    return [level, *(run.get(name) or None for name in ("suite", "shard", "env"))]


def _source(run: Row) -> list[object]:
    # Untracked files aside: an interrupted run leaves some behind, and the engine overlays only those added.
    checkout = (run.get(name) or None for name in ("edits", "absent", "modes"))
    return [run.get("tree") or run.get("commit"), *checkout, bool(run.get("dirty"))]
