"""Istanbul's coverage-final.json, which Jest, Vitest, nyc and c8 write."""

import re
from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.adapters.reports.shapes import Json, checked, child, first_key, has_keys, text
from qagate.checks.coverage.formats.common import ReportLines, coverage_manifest
from qagate.model.coverage import Coverage
from qagate.model.errors import Unreadable

manifest = coverage_manifest("istanbul", "the `json` coverage reporter, and not `json-summary`")

# The first key is a file's path, which on Windows has escapes.
_OPENING = r'\s*\{\s*"(?:[^"\\]|\\.)++"\s*:\s*\{'


def recognises(head: str) -> bool:
    return is_by_product(head) or bool(re.match(_OPENING, head) and re.search(r'"statementMap"\s*:', head))


def read(document: Document) -> Iterator[Coverage]:
    if is_by_product(document.head):
        fix = "give coverage-final.json, which the `json` coverage reporter writes"
        raise Unreadable("it is a summary, with totals and no line records", fix=fix)
    report = ReportLines()
    for name, entry in checked(document.json(), dict, "the report").items():
        file = checked(entry, dict, f"the entry for {name}")
        # Some versions of Jest wrap each file's entry.
        file = child(file, "data") or file
        lines = list(_statements(file))
        hit = {line for line, has_run in lines if has_run}
        report.add(text(file, "path") or name, list(hit), [line for line, _ in lines if line not in hit])
    yield from report.records()


def is_by_product(head: str) -> bool:
    """Whether it is coverage-summary.json."""
    return first_key(head) == "total" and has_keys(head, "lines", "covered", "pct")


def _statements(file: Json) -> Iterator[tuple[int, bool]]:
    """The line on which each starts, and whether it ran."""
    counts = child(file, "s", required=True)
    for key, place in child(file, "statementMap", required=True).items():
        line, count = child(checked(place, dict, "a statement"), "start").get("line"), counts.get(key)
        if type(line) is not int or not isinstance(count, int | float):
            raise Unreadable("a statement lacks its line or its count")
        yield line, count > 0
