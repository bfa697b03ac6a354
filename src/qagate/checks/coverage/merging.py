"""Merges all that the reports say of one file: a line ran if it ran in any."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from qagate.checks.coverage import spans
from qagate.checks.coverage.spans import Spans
from qagate.model.coverage import Coverage

_BLOCK = re.compile(r"((\d+)\.\d+,(\d+)\.\d+):(\d+)")


class Covered(NamedTuple):
    """Of lines, or of Go's statements."""

    hit: int
    total: int

    @property
    def percentage(self) -> Fraction:
        return Fraction(100 * self.hit, self.total)

    def __str__(self) -> str:
        # Rounded down, so that a figure which misses its floor never reads as the floor.
        return f"{int(self.percentage * 100) / 100:g}%"


class FileLines(NamedTuple):
    hit: Spans
    missed: Spans


class _CodeBlock(NamedTuple):
    span: spans.Span
    statements: int


class FileCoverage:
    """Its lines are worked out when they are asked for, so that a large project's are never all held."""

    def __init__(self, records: Sequence[Coverage]) -> None:
        self._records = records
        lines = self.lines()
        self.missed = spans.written(lines.missed)
        if any(record.hit or record.missed for record in records):
            hit, missed = map(spans.count, lines)
        else:
            hit, missed = (sum(block.statements for block in own) for own in self._blocks())
        self.share = Covered(hit, hit + missed)

    def lines(self) -> FileLines:
        hit = spans.parsed(record.hit for record in self._records)
        missed = spans.parsed(record.missed for record in self._records)
        hit_blocks, missed_blocks = ([block.span for block in own] for own in self._blocks())
        if hit_blocks or missed_blocks:
            # A line with a block that did not run is missed, whatever else is on it.
            whole = spans.without(spans.joined(hit_blocks), spans.joined(missed_blocks))
            hit, missed = spans.joined([*hit, *whole]), spans.joined([*missed, *missed_blocks])
        return FileLines(hit, spans.without(missed, hit))

    def _blocks(self) -> tuple[list[_CodeBlock], list[_CodeBlock]]:
        """Those that ran, and those that did not."""
        hit = _by_position(record.hit_blocks for record in self._records)
        missed = _by_position(record.missed_blocks for record in self._records)
        return list(hit.values()), [block for position, block in missed.items() if position not in hit]


def total_of(files: Iterable[FileCoverage]) -> Covered:
    shares = [file.share for file in files]
    return Covered(sum(share.hit for share in shares), sum(share.total for share in shares))


def _by_position(texts: Iterable[str]) -> dict[str, _CodeBlock]:
    return {
        position: _CodeBlock((int(first), max(int(first), int(last))), int(statements))
        for text in texts
        for position, first, last, statements in _BLOCK.findall(text)
    }
