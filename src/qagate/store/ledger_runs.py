"""The runs of a ledger as they are written there, for publishing. Damage is for `verify` to report."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from qagate.adapters.document import Document
from qagate.adapters.ledger.types import to_record
from qagate.model.errors import Unreadable
from qagate.model.records import End, Run, Void
from qagate.world.shared_runs import Row


@dataclass(slots=True, eq=False)
class WrittenRun:
    run: Run
    row: Row
    end: End | None = None
    end_row: Row = field(default_factory=dict)
    void_row: Row | None = None


class WrittenLedger:
    """Only its runs, ends and voids are read at first, since most of its runs were published long ago."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.runs: list[WrittenRun] = []
        # Those that name no run of this file, by that run's id.
        self.voids: dict[str, Row] = {}
        self._latest: dict[str, WrittenRun] = {}
        self._begun: dict[str, Run] = {}
        for first, lines in _blocks(self._path):
            for number, line in enumerate(lines, first):
                if b'"type"' in line and (row := _row(line)) and row.get("type") in ("run", "end", "void"):
                    with suppress(ValueError):
                        self._note(row, number)

    def records(self, wanted: Collection[WrittenRun]) -> Iterator[tuple[WrittenRun, list[Row] | None]]:
        """Each of these ended runs with its records; and again, with None, if one follows its end."""
        if not wanted:
            return
        by_line = {one.run.line or 0: one for one in wanted}
        current: dict[str, WrittenRun | None] = {}
        held: dict[WrittenRun, list[Row]] = {}
        for number, row in self._rows_from(min(by_line)):
            if row.get("type") == "run":
                current[str(row.get("id")).strip()] = begun = by_line.get(number)
                if begun:
                    held[begun] = []
            elif row.get("type") != "void" and (owner := current.get(str(row.pop("run", "")).strip())):
                if owner not in held:
                    yield owner, None
                elif owner.end and number == owner.end.line:
                    yield owner, held.pop(owner)
                else:
                    held[owner].append(row)

    def _note(self, row: Row, number: int) -> None:
        record = to_record(row, number, self._begun)
        if isinstance(record, Run):
            self._begun[record.id], self._latest[record.id] = record, WrittenRun(record, row)
            self.runs.append(self._latest[record.id])
        elif isinstance(record, End) and record.run and not (own := self._latest[record.run.id]).end:
            own.end, own.end_row = record, row
        elif isinstance(record, Void) and (voided := self._latest.get(record.run_id)):
            voided.void_row = voided.void_row or row
        elif isinstance(record, Void):
            self.voids.setdefault(record.run_id, row)

    def _rows_from(self, start: int) -> Iterator[tuple[int, Row]]:
        for first, lines in _blocks(self._path):
            skipped = max(start - first, 0)
            for number, line in enumerate(lines[skipped:], first + skipped):
                if row := _row(line):
                    yield number, row


def may_hold_void(path: Path) -> bool:
    """Far quicker than reading its runs, and most archives hold none."""
    return any(b'"void"' in line for _, lines in _blocks(path) for line in lines)


def _blocks(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    with suppress(Unreadable):
        yield from Document(path).line_blocks()


def _row(line: bytes) -> Row | None:
    try:
        row = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        return None
    return row if isinstance(row, dict) else None
