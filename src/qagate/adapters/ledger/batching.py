"""The ledger's hot loop.

Most results differ from their neighbours only in test id, duration and time. With those three taken
out, a row is its *shape*: each shape is validated once, and its rows are gathered into one batch.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import orjson

from qagate.adapters.document import RowCheck
from qagate.adapters.ledger.alike import tests_alike
from qagate.adapters.ledger.types import QuickReader, number_in, row_type, to_record, type_of
from qagate.adapters.memory import parse_json
from qagate.checks.registry import KIND_OF_RECORD
from qagate.model.records import Batch, End, Item, Notice, Result, Run
from qagate.model.values import parse_time

# Batches are handed on this often, which bounds the memory that they hold.
_WINDOW_LINES = 100_000
# After this many rows of one shape, more are looked for without parsing.
_USUAL = 1000
_SCHEMA_FIX = (
    "correct the schema or the line; or move its run away with `qagate prune --damaged`, "
    "and give the next what the schema asks for, as with --level, --env or --fact"
)


class Batcher:
    def __init__(self, check_row: RowCheck | None, begun: Iterable[Run] = (), *, rules: int = 2) -> None:
        self._check_row, self._rules, self._numbers_as_text = check_row, rules, rules > 1
        self._runs = {run.id: run for run in begun}
        self._batches: dict[bytes, Batch] = {}
        self._last_shape = b""
        self._quick: dict[str, QuickReader | None] = {}

    def read(self, blocks: Iterable[tuple[int, list[bytes]]]) -> Iterator[Item]:
        flushed = 0
        try:
            for first, lines in blocks:
                if shape := self._usual_shape(first):
                    yield from self._mostly(shape, first, lines)
                else:
                    yield from self._block(first, lines)
                if first - flushed > _WINDOW_LINES:
                    flushed = first
                    yield from self._flush()
        except Exception:
            # What was read before the damage is still judged.
            yield from self._flush()
            raise
        yield from self._flush()

    def _usual_shape(self, line: int) -> bytes | None:
        """The shape that nearly all rows before this line had, if it is one that `tests_alike` can find."""
        batch = self._batches.get(self._last_shape)
        if batch is None or len(batch.lines) < _USUAL or line - batch.lines[-_USUAL] > _USUAL * 1.1:
            return None
        is_plain = batch.tests and not batch.times and batch.common.duration is not None
        return self._last_shape if is_plain else None

    def _mostly(self, shape: bytes, first: int, lines: list[bytes]) -> Iterator[Item]:
        start = 0
        for is_alike, stretch in groupby(tests_alike(shape, lines), bool):
            tests = list(stretch)
            end = start + len(tests)
            if is_alike and (batch := self._batches.get(shape)):
                batch.tests += tests
                batch.lines += range(first + start, first + end)
                self._last_shape = shape
            else:
                yield from self._block(first + start, lines[start:end])
            start = end

    def _block(self, first: int, lines: list[bytes]) -> Iterator[Item]:
        # Written out in one piece, with local names: a call per row would cost as much as parsing it.
        loads, dumps, known = orjson.loads, orjson.dumps, self._batches.get
        written, seconds, shape = None, 0.0, b""
        for number, line in enumerate(lines, first):
            try:
                row = loads(line)
                test = row.get("test")
                if type(test) is str and test:
                    row["test"] = "t"
                elif (name := row.get("type")) in KIND_OF_RECORD and (
                    quick := self._quick.get(name) or self._quick_reader(name)
                ):
                    yield quick(row, number)
                    continue
                if "duration" in row and (type(row["duration"]) is float or self._is_number(row["duration"])):
                    row["duration"] = 0
                if is_dated := "time" in row and (time := row["time"]) is not None:
                    if time != written:
                        seconds, written = parse_time(time), time
                    row["time"] = "t"
                shape = dumps(row)
            except (ValueError, AttributeError, TypeError):
                yield from self._one(line, number, None)
                continue
            batch = known(shape)
            if batch is None:
                yield from self._one(line, number, shape)
                continue
            batch.lines.append(number)
            if test:
                batch.tests.append(test)
            if is_dated:
                batch.times.append(seconds)  # type: ignore[attr-defined]
        self._last_shape = shape

    def _one(self, line: bytes, number: int, shape: bytes | None) -> Iterator[Item]:
        """Reads a row in full, and starts a batch with it if others may share its shape."""
        if not line.strip():
            return
        try:
            row = _parsed(line)
            if refusal := self._refusal(row, number):
                yield refusal
                return
            record = to_record(
                row, number, self._runs, numbers_as_text=self._numbers_as_text, rules=self._rules
            )
        except ValueError as error:
            yield Notice("evidence-invalid", str(error), number)
            return
        if isinstance(record, Result) and shape and not self._check_row and not record.by:
            times = [record.time or 0.0] if row.get("time") is not None else []
            # orjson leaves kilobytes of room in what it returns, and every row may have a shape of its own.
            shape = bytes(memoryview(shape))
            self._batches[shape] = Batch(record, [record.test] if record.test else [], [number], times)
            return
        if isinstance(record, Run | End):
            # An end counts the records before it, and a run may take over an earlier run's id.
            yield from self._flush()
        if isinstance(record, Run):
            self._runs[record.id] = record
            self._quick.clear()
        yield record

    def _is_number(self, value: object) -> bool:
        return type(value) is int or (self._numbers_as_text and number_in(value) is not None)

    def _quick_reader(self, name: str) -> QuickReader | None:
        if name not in self._quick:
            make = None if self._check_row else row_type(name).quick
            self._quick[name] = make(self._runs) if make else None
        return self._quick[name]

    def _refusal(self, row: dict[str, Any], number: int) -> Notice | None:
        """By the project's own schema."""
        name = type_of(row)
        if self._check_row and (cause := self._check_row(name, row, self._runs.get(str(row.get("run"))))):
            return Notice("evidence-invalid", cause, number, _SCHEMA_FIX if self._rules > 1 else None)
        return None

    def _flush(self) -> list[Batch]:
        batches = list(self._batches.values())
        self._batches.clear()
        return batches


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        # Ledgers saved on Windows and then joined have a byte-order mark at each seam.
        row: dict[str, Any] = parse_json(line.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise ValueError(f"the line is not JSON: {error.msg}") from None
    return row
