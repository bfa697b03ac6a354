"""The Common Test Report Format."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import (
    Labels,
    count,
    epoch_time,
    iso_time,
    message,
    outcome,
    seconds,
    unshown,
)
from qagate.adapters.reports.namesakes import name_by_file
from qagate.adapters.reports.shapes import Json, Report, child, children, has_keys, test_id, text, texts
from qagate.model.records import Item, Notice, Result
from qagate.model.values import PASSES, Status

manifest = Manifest(
    name="ctrf",
    version="1",
    tells=("tests", "retries", "scenarios, levels and facts"),
    needs="the JSON file of any CTRF reporter",
)

# `other` is left out: it is what a reporter writes for an outcome that it does not know.
_STATUSES: dict[str, Status] = {
    "passed": "passed",
    "failed": "failed",
    "skipped": "skipped",
    "pending": "skipped",
}
_MARK = r'"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"tool"\s*:'


def recognises(head: str) -> bool:
    return has_keys(head) and bool(
        re.search(_MARK, head) or has_keys(head, "results", "tool", "summary", "tests", "pending")
    )


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "name")
    results = child(report.root, "results", required=True)
    summary = child(results, "summary")
    time = iso_time(report.root.get("timestamp")) or epoch_time(summary.get("start"), 1000)
    located = []
    for test in children(results, "tests", required=True):
        result = _result(test)
        result.time, result.line = time, report.line(text(test, "name"))
        if _unfinished(test):
            yield Notice("run-incomplete", f"the run stopped before `{result.test}` finished", result.line)
            continue
        # Playwright's reporter calls a test passed that failed as it was expected to.
        if document.rules > 1 and result.status in PASSES and test.get("rawStatus") == "failed":
            result.status, result.message = "skipped", "expected to fail"
        located.append((str(test.get("filePath") or ""), result))
    if document.rules > 1:
        name_by_file(located)
    yield from (result for _, result in located)
    failures = sum(result.status == "failed" for _, result in located)
    yield from unshown(count(summary.get("failed")), failures)


def _unfinished(test: Json) -> bool:
    # pytest's reporter calls an interrupted test passed, and gives it a start but no stop.
    never_stopped = test.get("status") == "passed" and test.get("stop") == 0 and count(test.get("start")) > 0
    return never_stopped or test.get("rawStatus") == "interrupted"


def _result(test: Json) -> Result:
    name, titles = text(test, "name", required=True), tuple(texts(test, "suite"))
    status, detail = outcome(test.get("status"), _STATUSES, test.get("message") or test.get("trace"))
    failed = [each for each in children(test, "retryAttempts") if each.get("status") != "passed"]
    if status == "passed" and (failed or test.get("flaky") or count(test.get("retries"))):
        status, detail = "flaky", message(*(attempt.get("message") for attempt in failed[-1:]))
    return Result(
        status=status,
        test=test_id(*(title for title in titles if title not in name), name),
        titles=titles,
        message=detail,
        duration=seconds(test.get("duration"), 1000),
        **Labels().add_tags(texts(test, "tags")).add_all(child(test, "labels").items()).fields(),
    )
