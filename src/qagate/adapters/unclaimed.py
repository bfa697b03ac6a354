"""A file that no adapter claims: is it someone else's, or a report too damaged to recognise?"""

import re

import orjson

from qagate.adapters.document import Document
from qagate.adapters.ledger.reader import is_row
from qagate.adapters.reports.xml_stream import damage
from qagate.model.decision import MARKER
from qagate.model.errors import Unreadable

_JSON_LINES = (".jsonl", ".ndjson")
_ALWAYS_REPORTS = (".tap", ".trx", ".jtl", ".eval")
# Where each of qagate's own reports has its marker. Anywhere else it is only quoted, as by a failing test.
_OWN_REPORT = re.compile(
    rf"\s*(?:<\?xml[^>]*>\s*|<!doctype html>\s*)?<!-- {MARKER} -->"
    rf'|\s*\{{[^{{}}\[]*"properties":\s*\{{\s*"tags":\s*\[\s*"{MARKER}"'
)


def suffix_of(name: str) -> str:
    """Without that of its compression."""
    return "." + name.lower().removesuffix(".gz").removesuffix(".zst").rpartition(".")[2]


def may_be_ledger(name: str) -> bool:
    return suffix_of(name) in _JSON_LINES


def looks_like_report(name: str) -> bool:
    return suffix_of(name) in (".xml", ".json", *_JSON_LINES, *_ALWAYS_REPORTS)


def may_be_evidence(document: Document) -> bool:
    return bool(document.head.strip()) and not _OWN_REPORT.match(document.head)


def starts_as_ledger(document: Document) -> bool:
    """For a first row that the head does not show: an indented one, or a run with thousands of edits."""
    try:
        _, line = next(document.lines()) if document.head.lstrip().startswith("{") else (0, b"")
    except Unreadable:
        return False
    return is_row(line.strip().decode(errors="replace"))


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
    elif not _is_json_lines(document):
        if suffix != ".json":
            raise Unreadable("it is not one JSON value a line")
        document.json()


def _is_json_lines(document: Document) -> bool:
    try:
        for _, line in document.lines():
            orjson.loads(line)
    except orjson.JSONDecodeError:
        return False
    except Unreadable:
        # Too long for a line, as minified coverage data may be, is not too long for a document.
        if suffix_of(document.path.name) == ".json":
            return False
        raise
    return True
