"""A file that no adapter claims: is it someone else's, or a report that is damaged or of an unknown kind?"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from qagate.adapters.document import Document
from qagate.adapters.ledger.array import array_rows, is_array
from qagate.adapters.ledger.reader import is_log_line, is_row, starts_with_rows
from qagate.adapters.memory import parse_json
from qagate.adapters.reports.shapes import first_key
from qagate.adapters.reports.xml_stream import damage, root_tag
from qagate.config.table import WORKBOOKS, is_workbook
from qagate.model.decision import MARKER
from qagate.model.errors import Unreadable

_JSON_LINES = (".jsonl", ".ndjson")
_ALWAYS_REPORTS = (".tap", ".trx", ".jtl", ".eval")
# Where each of qagate's own reports has its marker. Anywhere else it is only quoted, as by a failing test.
_OWN_REPORT = re.compile(
    rf"\s*(?:<\?xml[^>]*>\s*|<!doctype html>\s*)?<!-- {MARKER} -->"
    rf'|\s*\{{[^{{}}\[]*"properties":\s*\{{\s*"tags":\s*\[\s*"{MARKER}"'
)
# Signs of a test report in a format that no adapter reads. They leave out a runner's settings, which
# list tests too, and coverage, scans and qagate's own JSON.
_REPORT_ROOTS = ("Catch", "Catch2TestRun", "doctest", "TestLog", "TestResult", "TestCase", "testExecutions")
_XML_TEST = (
    r"<(?:\w+:)?test-?case[\s>]|<Test Status=|opentest4j\.org/reporting"
    r"|<(?:\w+:)?test\s[^<>]*\b(?:result|status|outcome)="
)
_JSON_TESTS = (
    r'"(?:tests|test_?[cC]ases|testResults|assertionResults|specs|examples|scenarios|results)"\s*:\s*\[\s*\{'
)
_JSON_OUTCOME = r'"(?:status|outcome|state|result)"\s*:\s*"(?i:pass|passed|fail|failed)"'
_NOT_TESTS = r'"(?:verdict|obligations)"\s*:|sarif|"runs"\s*:\s*\[\s*\{\s*"tool"'
_DART_EVENT = r'(?m)^\{"[^\n]*"type":\s*"test(?:Start|Done)"'


def suffix_of(name: str) -> str:
    """Without that of its compression."""
    return "." + name.lower().removesuffix(".gz").removesuffix(".zst").rpartition(".")[2]


def may_be_ledger(name: str) -> bool:
    return suffix_of(name) in _JSON_LINES


def looks_like_report(name: str) -> bool:
    return suffix_of(name) in (".xml", ".json", *_JSON_LINES, *_ALWAYS_REPORTS)


def is_own_report(document: Document) -> bool:
    return bool(_OWN_REPORT.match(document.head))


def may_be_workbook(document: Document) -> bool:
    """By its name, or for a pipe, which has none, by the names of its first parts."""
    is_zipped = document.head.startswith("PK\x03\x04") and re.search(
        "xl/(?:workbook|worksheets)", document.head
    )
    return is_workbook(document.path.name) or bool(is_zipped)


def is_saved_workbook(name: str) -> bool:
    """Whether it is in the format that qagate reads, and not the lock that Excel keeps beside one."""
    return name.lower().endswith(WORKBOOKS) and not name.startswith(("~$", "._"))


def may_be_evidence(document: Document) -> bool:
    return bool(head := document.head) and not head.isspace() and not is_own_report(document)


def starts_as_ledger(document: Document) -> bool:
    """For a first row that the head does not show: an indented one, or a run with thousands of edits."""
    try:
        if is_array(document.head):
            is_cut = next(_whole_rows(document.head), None) is None
            return is_cut and starts_with_rows(document.whole().decode(errors="replace"))
        _, line = next(document.lines()) if document.head.lstrip().startswith("{") else (0, b"")
    except Unreadable:
        return False
    return is_row(line.strip().decode(errors="replace"))


def _whole_rows(head: str) -> Iterator[object]:
    with suppress(Unreadable):
        yield from array_rows(head)


def unknown_report(document: Document) -> Unreadable | None:
    """The fault of a file that holds tests and their outcomes, whatever its name. Some may have failed."""
    if not may_be_evidence(document) or not _shows_tests(document.head):
        return None
    fix = "have its runner write a format that `qagate adapters` lists, and leave this file out of the inputs"
    return Unreadable("it looks like a test report, but is in no format that qagate knows", fix=fix)


def _shows_tests(head: str) -> bool:
    if root := root_tag(head):
        return root in _REPORT_ROOTS or (root.lower() != "html" and bool(re.search(_XML_TEST, head)))
    if len(_early_objects(head)) > 1:
        return bool(re.search(_DART_EVENT, head))
    has_outcomes = first_key(head) and re.search(_JSON_TESTS, head) and re.search(_JSON_OUTCOME, head)
    return bool(has_outcomes) and not re.search(_NOT_TESTS, head)


def _early_objects(head: str) -> list[dict[str, Any]]:
    """The lines that are whole JSON objects."""
    found = []
    for line in re.findall(r"(?m)^\{.*", head):
        with suppress(orjson.JSONDecodeError):
            found.append(orjson.loads(line))
    return found


def _is_server_log(document: Document) -> bool:
    """A server prints banners and stack traces among its JSON lines, and is killed in the middle of one."""
    rows = _early_objects(document.head)
    if not rows or sum(map(is_log_line, rows)) <= len(rows) / 2:
        return False
    return not any(is_row(line.decode(errors="replace")) for _, line in document.lines())


def why_unclaimed(document: Document) -> Unreadable:
    if not document.head.strip():
        return Unreadable("the file is empty")
    if not may_be_evidence(document):
        return Unreadable("qagate wrote this file, and a decision is not evidence", fix="leave it out")
    fix = "give a report in a format that `qagate adapters` lists, or name its format with --input-format"
    return Unreadable("it is in no format that qagate knows", fix=fix)


def check_whole(document: Document) -> None:
    """Raises Unreadable if the file has a report's extension, and is empty or damaged."""
    suffix = suffix_of(document.path.name)
    if not looks_like_report(document.path.name):
        return
    if suffix in _ALWAYS_REPORTS or not document.head.strip():
        raise why_unclaimed(document)
    if suffix == ".xml":
        damage(document)
    elif not _is_json_lines(document) and not _is_server_log(document):
        if suffix != ".json":
            raise Unreadable("it is not one JSON value a line")
        document.json()


def _is_json_lines(document: Document) -> bool:
    try:
        for _, line in document.lines():
            parse_json(line)
    except orjson.JSONDecodeError:
        return False
    except Unreadable:
        # Too long for a line, as minified coverage data may be, is not too long for a document.
        if suffix_of(document.path.name) == ".json":
            return False
        raise
    return True
