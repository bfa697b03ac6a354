"""The report that `coverage json` writes."""

from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.adapters.reports.shapes import Json, checked, child, first_key, has_keys, text
from qagate.checks.coverage.formats.common import ReportLines, coverage_manifest
from qagate.model.coverage import Coverage
from qagate.model.errors import Unreadable
from qagate.model.values import parse_time

manifest = coverage_manifest("coverage-py", "`coverage json`, or `pytest --cov-report=json`")


def recognises(head: str) -> bool:
    marks = ("branch_coverage", "executed_lines")
    return first_key(head) in ("meta", "files", "totals") and any(has_keys(head, mark) for mark in marks)


def read(document: Document) -> Iterator[Coverage]:
    root, report = checked(document.json(), dict, "the report"), ReportLines()
    for path, entry in child(root, "files", required=True).items():
        file = checked(entry, dict, f"the entry for {path}")
        # Some versions list a line that was excluded among those that ran.
        excluded = _lines(file, "excluded_lines") if "excluded_lines" in file else set()
        report.add(path, list(_lines(file, "executed_lines") - excluded), list(_lines(file, "missing_lines")))
    stamp = text(child(root, "meta"), "timestamp")
    yield from report.records(time=parse_time(stamp) if stamp else None)


def _lines(file: Json, key: str) -> set[int]:
    lines = checked(file.get(key), list, f"`{key}`")
    if not all(type(line) is int for line in lines):
        raise Unreadable(f"`{key}` holds something other than line numbers")
    return set(lines)
