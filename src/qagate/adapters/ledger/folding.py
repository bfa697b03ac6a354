"""Reads a long ledger with its runs' results folded away, so that only the runs that matter are unfolded.

A *stretch* is the lines between two rows that begin or end a run. It is folded if it holds nothing but
valid, plain records of one run. All other lines are read as ever, so nothing wrong with them is hidden.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import orjson

from qagate.adapters.ledger.batching import Batcher
from qagate.model.errors import Unreadable
from qagate.model.limits import LINE_BYTES, MIB
from qagate.model.records import Batch, CheckRecord, FoldedItem, FoldedResults, Item, Notice, Result, Run
from qagate.text.masking import unmasked

_EDGE = re.compile(rb'"type": ?"(?:run|end)"')
_START = re.compile(rb'"type": ?"run"')
# With fewer, most runs are fresh, and folding would only have them read twice.
_SOURCES_WORTH_FOLDING = 3
_LOOKED_AT_BYTES = 8 * MIB


class Extent(NamedTuple):
    """Whole lines of a file: from one byte to before another, and the number of the first."""

    start: int
    end: int
    line: int


class Fold(NamedTuple):
    """A stretch that is folded. It is all numbers, so that an index of them can hold no secret."""

    start: int
    end: int
    line: int
    next_line: int
    run_line: int
    results: int
    has_tested: bool
    saw_tests: bool
    has_failure: bool


def can_be_folded(path: Path) -> bool:
    """Only plain UTF-8 can be read from the middle."""
    with path.open("rb") as file:
        return file.read(5).removeprefix(codecs.BOM_UTF8).startswith(b'{"')


def has_many_sources(path: Path, size: int) -> bool:
    """Whether its first part already has runs on several sources."""
    sources = set()
    with path.open("rb") as file:
        for _, piece in _pieces(file, Extent(0, min(size, max(size // 8, _LOOKED_AT_BYTES)), 1)):
            for start, end in _lines_with(_START, piece):
                sources.add(_source_in(piece[start:end]))
            if len(sources) >= _SOURCES_WORTH_FOLDING:
                return True
    return False


def find_folds(path: Path, size: int, known: Sequence[Fold]) -> list[Fold]:
    """`known` are the folds of an earlier, shorter state of the file. Raises Unreadable past a limit."""
    folds, batcher, runs = list(known), Batcher(None), dict[str, Run]()

    def note_runs(span: Extent) -> None:
        runs.update((one.id, one) for one in batcher.read(_blocks(file, span)) if isinstance(one, Run))

    with path.open("rb") as file, path.open("rb") as ahead:
        *gaps, rest = _gaps(known, size)
        for gap in gaps:
            note_runs(gap)
        for stretch, edge in _stretches(ahead, rest):
            if fold := _fold(Batcher(None, _named_in(file, stretch, runs)), file, stretch, edge.line):
                folds.append(fold)
            else:
                note_runs(stretch)
            note_runs(edge)
    return folds


def read_folded(
    path: Path, size: int, folds: Sequence[Fold], canaries: Sequence[str]
) -> Iterator[FoldedItem]:
    batcher, runs = Batcher(None), {}
    with path.open("rb") as file:
        for gap, fold in zip(_gaps(folds, size), [*folds, None], strict=True):
            for item in batcher.read(_blocks(file, gap, canaries)):
                if isinstance(item, Run):
                    runs[item.line] = item
                yield item
            if fold:
                run = runs[fold.run_line]
                unfold = partial(_unfold, path, Extent(*fold[:3]), run, canaries)
                yield FoldedResults(
                    run, fold.results, fold.has_tested, fold.saw_tests, fold.has_failure, unfold
                )


def _unfold(path: Path, span: Extent, run: Run, canaries: Sequence[str]) -> Iterator[Item]:
    try:
        with path.open("rb") as file:
            yield from Batcher(None, [run]).read(_blocks(file, span, canaries))
    except (OSError, Unreadable) as error:
        yield Notice("evidence-unreadable", f"it changed while it was being read: {error}", span.line)


def _fold(batcher: Batcher, file: IO[bytes], stretch: Extent, next_line: int) -> Fold | None:
    run, count, statuses, saw_tests = None, 0, set[str](), False
    for item in batcher.read(_blocks(file, stretch)):
        record = item.common if isinstance(item, Batch) else item
        if not (isinstance(record, Result | CheckRecord) and record.run and record.is_plain):
            return None
        run = record.run
        count += len(item.lines) if isinstance(item, Batch) else 1
        if isinstance(record, Result):
            statuses.add(record.status)
            saw_tests |= (item.tests if isinstance(item, Batch) else [record.test]) != [run.suite]
        elif record.is_testing:
            statuses.add("passed")
            saw_tests = True
    if run is None:
        return None
    has_failure = not statuses.isdisjoint(["failed", "flaky"])
    return Fold(
        *stretch, next_line, run.line or 0, count, bool(statuses - {"skipped"}), saw_tests, has_failure
    )


def _named_in(file: IO[bytes], stretch: Extent, runs: dict[str, Run]) -> list[Run]:
    """The run that the first line names, if any. A line of another run then stops the fold."""
    file.seek(stretch.start)
    try:
        return [runs[str(orjson.loads(file.readline(stretch.end - stretch.start))["run"])]]
    except (ValueError, LookupError, TypeError):
        return []


def _gaps(folds: Iterable[Fold], size: int) -> Iterator[Extent]:
    """What lies before each fold, and after the last."""
    start, line = 0, 1
    for fold in folds:
        yield Extent(start, fold.start, line)
        start, line = fold.end, fold.next_line
    yield Extent(start, size, line)


def _stretches(file: IO[bytes], span: Extent) -> Iterator[tuple[Extent, Extent]]:
    """Each stretch, with the row that closes it."""
    start, first, line = span.start, span.line, span.line
    for offset, piece in _pieces(file, span):
        counted = 0
        for begin, end in _lines_with(_EDGE, piece):
            line += piece.count(b"\n", counted, begin)
            counted = begin
            yield Extent(start, offset + begin, first), Extent(offset + begin, offset + end, line)
            start, first = offset + end, line + 1
        line += piece.count(b"\n", counted)


def _lines_with(pattern: re.Pattern[bytes], piece: bytes) -> Iterator[tuple[int, int]]:
    end = 0
    while (match := pattern.search(piece, end)) and (end := piece.find(b"\n", match.end()) + 1):
        yield piece.rfind(b"\n", 0, match.start()) + 1, end


def _blocks(file: IO[bytes], span: Extent, canaries: Sequence[str] = ()) -> Iterator[tuple[int, list[bytes]]]:
    number = span.line
    for _, piece in _pieces(file, span):
        lines = piece.removesuffix(b"\n").split(b"\n")
        yield number, unmasked(lines, canaries)
        number += len(lines)


def _pieces(file: IO[bytes], span: Extent) -> Iterator[tuple[int, bytes]]:
    """Whole lines, many at a time, with the offset of the first."""
    offset = file.seek(span.start)
    while piece := file.read(min(MIB // 4, span.end - offset)):
        if not piece.endswith(b"\n"):
            piece += file.readline(min(LINE_BYTES, span.end - offset - len(piece)))
            if len(piece) - piece.rfind(b"\n", 0, -1) > LINE_BYTES:
                raise Unreadable(f"a line is longer than the limit of {LINE_BYTES // MIB} MiB")
        yield offset, piece
        offset += len(piece)


def _source_in(line: bytes) -> str:
    try:
        row = orjson.loads(line.removeprefix(codecs.BOM_UTF8))
        return repr((row.get("commit"), row.get("edits")))
    except (ValueError, AttributeError):
        return ""
