"""The JSON report of Jest, which Vitest also writes."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, epoch_time, message, outcome, seconds, unshown
from qagate.adapters.reports.namesakes import name_by_file, numbering_skips
from qagate.adapters.reports.shapes import (
    Json,
    Report,
    checked,
    child,
    children,
    error_text,
    first_key,
    has_keys,
    test_id,
    text,
    texts,
)
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status

manifest = Manifest(
    name="jest",
    version="1",
    tells=("tests", "retries", "load and hook errors", "interruptions", "scenarios, levels and facts"),
    needs="jest --json --outputFile=FILE, or vitest run --reporter=json --outputFile=FILE",
)

_STATUSES: dict[str, Status] = {
    "passed": "passed",
    "failed": "failed",
    **dict.fromkeys(("pending", "skipped", "todo", "disabled"), "skipped"),
}
_FINE_FILES = ("passed", "focused", "skipped", "pending")


def recognises(head: str) -> bool:
    known_start = first_key(head).startswith(("num", "success", "testResults", "startTime"))
    return known_start and (has_keys(head, "numTotalTests") or has_keys(head, "assertionResults"))


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "title")
    root, failures = report.root, 0
    files = children(root, "testResults", required=True)
    items = _told_apart(report, files) if document.rules >= 2 else _as_listed(report, files)
    for item in items:
        failures += isinstance(item, Result) and item.status == "failed"
        yield item
    if root.get("wasInterrupted"):
        yield Notice("run-incomplete", "the report says that the run was interrupted")
    elif document.rules > 1 and (title := next(_unfinished(files), None)) is not None:
        yield Notice("run-incomplete", f"the run stopped before `{title}` finished", report.line(title))
    elif root.get("success") is not True and not failures and files:
        yield _unexplained(root)
    else:
        yield from unshown(count(root.get("numFailedTests")), failures)


def _as_listed(report: Report, files: list[Json]) -> Iterator[Item]:
    for file in files:
        yield from _file(report, file)


def _told_apart(report: Report, files: list[Json]) -> Iterator[Item]:
    # File by file, since one file may be listed again for each project that runs it.
    listed = [(text(file, "name"), list(_file(report, file))) for file in files]
    name_by_file((path, result) for path, results in listed for result in results)
    for _, results in listed:
        yield from numbering_skips(results)


def _unfinished(files: list[Json]) -> Iterator[str]:
    """`pending` is Jest's word for a skip. Vitest, which alone writes `meta`, means it literally."""
    for file in files:
        for test in children(file, "assertionResults"):
            if test.get("status") == "pending" and "meta" in test:
                yield text(test, "title")


def _unexplained(root: Json) -> Notice:
    if error := root.get("runExecError"):
        return Notice("run-failed", f"the run failed outside its tests: {message(error_text(error))}")
    if isinstance(snapshots := root.get("snapshot"), dict) and snapshots.get("failure"):
        return Notice("run-failed", "a snapshot is obsolete or was not written", fix="update the snapshots")
    cause = "the report does not say that the run succeeded, though no test failed"
    return Notice("run-failed", cause, fix="look for a coverage threshold or an obsolete snapshot")


def _file(report: Report, file: Json) -> Iterator[Result]:
    # The path is absolute, so only its last part is the same on every machine.
    name = re.split(r"[/\\]", text(file, "name"))[-1]
    time = epoch_time(file.get("startTime"), 1000) or epoch_time(report.root.get("startTime"), 1000)
    results = [_test(report, test, name, time) for test in children(file, "assertionResults", required=True)]
    yield from results
    if file.get("status", "passed") not in _FINE_FILES and all(each.status != "failed" for each in results):
        detail = message(file.get("message")) or "the file failed outside its tests, as when a hook throws"
        yield Result(status="failed", test=test_id(name), message=detail, time=time, line=report.line(name))


def _test(report: Report, test: Json, file: str, time: float | None) -> Result:
    title, titles = text(test, "title"), tuple(filter(None, texts(test, "ancestorTitles")))
    errors = checked(test.get("failureMessages") or test.get("retryReasons") or [], list, "`failureMessages`")
    status, detail = outcome(test.get("status"), _STATUSES, *errors)
    if status == "passed" and test.get("failing"):
        status, detail = "skipped", "expected to fail"
    elif status == "passed" and (errors or count(test.get("invocations")) > 1):
        status, detail = "flaky", message(*errors)
    return Result(
        status=status,
        test=test_id(file, *titles, title),
        titles=titles,
        message=detail,
        duration=seconds(test.get("duration"), 1000),
        time=time,
        line=report.line(title),
        **Labels().add_all(child(test, "meta").items()).add_tags(texts(test, "tags")).fields(),
    )
