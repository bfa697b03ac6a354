"""LCOV's tracefile, which lcov, c8, Jest, coverage.py and cargo-llvm-cov write."""

import re
from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.checks.coverage.formats.common import ReportLines, coverage_manifest
from qagate.model.coverage import Coverage
from qagate.model.errors import Unreadable

manifest = coverage_manifest("lcov", "an `lcov` reporter, or `lcov --capture`")

_UNENDED = "it is cut off: a file's section has no `end_of_record`"


def recognises(head: str) -> bool:
    return bool(re.match(r"(?:\s*+(?:#|TN:).*+)*+\s*+[SK]F:.|\s*TN:.*\s*\Z", head))


def read(document: Document) -> Iterator[Coverage]:
    report, path, start = ReportLines(), None, 0
    hit: list[int] = []
    missed: list[int] = []
    for number, line in document.lines():
        key, colon, value = line.strip().partition(b":")
        if key == b"DA" and path is not None:
            source_line, has_run = _line_of(value, number)
            (hit if has_run else missed).append(source_line)
        elif key in (b"SF", b"KF"):
            if path is not None:
                raise Unreadable(_UNENDED, start)
            path, start, hit, missed = value.decode(errors="backslashreplace"), number, [], []
        elif key == b"end_of_record":
            if path is not None:
                report.add(path, hit, missed, start)
            path = None
        elif key == b"DA" or not (key.startswith(b"#") or (colon and key.isalpha())):
            raise Unreadable("a line is cut off, or belongs to no file's section", number)
    if path is not None:
        raise Unreadable(_UNENDED, start)
    yield from report.records()


def _line_of(value: bytes, number: int) -> tuple[int, bool]:
    try:
        # A checksum may follow. Some tools write a large count as 1e+06.
        source_line, count, *_ = value.split(b",")
        return int(source_line), float(count) > 0
    except ValueError:
        raise Unreadable("a `DA` line lacks its number or its count", number) from None
