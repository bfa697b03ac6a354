"""Playwright's JSON report."""

from collections.abc import Iterator
from contextlib import suppress

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, message, outcome, seconds, unshown
from qagate.adapters.reports.shapes import (
    Json,
    Report,
    child,
    children,
    error_text,
    first_key,
    has_keys,
    test_id,
    text,
    texts,
    walk,
)
from qagate.model.errors import Unreadable
from qagate.model.records import Attachment, Item, Notice, Result
from qagate.model.values import TESTED_PASSES, Status

manifest = Manifest(
    name="playwright",
    version="1",
    tells=("tests", "retries", "global errors", "interruptions", "projects", "scenarios, levels and facts"),
    needs="playwright test --reporter=json, with PLAYWRIGHT_JSON_OUTPUT_FILE set",
)

_STATUSES: dict[str, Status] = {
    "expected": "passed",
    "unexpected": "failed",
    "flaky": "flaky",
    "skipped": "skipped",
}
# For an attachment that is in the report itself, and so has no file name.
_SUFFIXES = {
    "text/plain": ".txt",
    "text/html": ".html",
    "text/markdown": ".md",
    "application/json": ".json",
    "image/png": ".png",
    "image/jpeg": ".jpg",
}


def recognises(head: str) -> bool:
    return first_key(head) in ("config", "suites", "errors", "stats") and (
        has_keys(head, "rootDir", "forbidOnly") or has_keys(head, "suites", "specs")
    )


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "title")
    stats = child(report.root, "stats")
    started = iso_time(stats.get("startTime"))
    failures, interrupted, unrun = 0, None, None
    for spec, test, titles in _tests(report.root):
        result = _result(spec, test, titles, started)
        result.line = report.line(text(spec, "title"))
        attempts = children(test, "results")
        # A failed attempt and a skipped one are enough for Playwright to say flaky.
        if document.rules > 1 and result.status == "flaky" and _never_passed(attempts):
            result.status = "failed"
        failures += result.status == "failed"
        if any(attempt.get("status") == "interrupted" for attempt in attempts):
            interrupted = interrupted or result
        elif not attempts and result.status == "skipped" and test.get("expectedStatus") == "passed":
            unrun = unrun or result
        yield result
    errors = children(report.root, "errors")
    for error in errors:
        yield Result(
            status="failed", test="(outside any test)", message=message(error_text(error)), time=started
        )
    # A failure explains tests that never started; without one, only an interruption does.
    if stopped := interrupted or (None if failures or errors else unrun):
        yield Notice("run-incomplete", f"the run stopped before `{stopped.test}` finished", stopped.line)
    yield from unshown(count(stats.get("unexpected")), failures)
    if document.rules > 1 and not failures and _fails_as_flaky(report.root):
        cause = "a test was flaky, which fails the run under Playwright's `failOnFlakyTests`"
        yield Notice("run-failed", cause, fix="fix the flaky test, and run the tests again")


def _never_passed(attempts: list[Json]) -> bool:
    return all(attempt.get("status") != "passed" for attempt in attempts)


def _fails_as_flaky(root: Json) -> bool:
    return bool(child(root, "config").get("failOnFlakyTests") and count(child(root, "stats").get("flaky")))


def _tests(root: Json) -> Iterator[tuple[Json, Json, tuple[str, ...]]]:
    files = children(root, "suites", required=True)
    for suite, titles in walk(files, lambda suite: children(suite, "suites"), "title"):
        for spec in children(suite, "specs"):
            for test in children(spec, "tests", required=True):
                yield spec, test, titles


def _result(spec: Json, test: Json, titles: tuple[str, ...], started: float | None) -> Result:
    attempts = children(test, "results")
    last = attempts[-1] if attempts else {}
    status, detail = outcome(test.get("status"), _STATUSES, *_trouble(attempts))
    if test.get("expectedStatus") == "failed":
        if status in TESTED_PASSES:
            status, detail = "skipped", "expected to fail"
        elif last.get("status") == "passed":
            detail = "expected to fail, but passed"
    notes = [*children(test, "annotations"), *children(last, "annotations")]
    labels = Labels().add_tags(texts(spec, "tags"))
    labels.add_all((text(note, "type"), note.get("description")) for note in notes)
    project = text(test, "projectName")
    # Windows writes a file's title with backslashes.
    file = [title.replace("\\", "/") for title in titles[:1]]
    return Result(
        status=status,
        test=test_id(*file, *titles[1:], text(spec, "title")),
        titles=titles,
        attachments=tuple(_attachments(attempts)),
        message=detail,
        duration=seconds(last.get("duration"), 1000),
        time=iso_time(last.get("startTime")) or started,
        env={"project": project} if project else {},
        **labels.fields(),
    )


def _attachments(attempts: list[Json]) -> Iterator[Attachment]:
    """Those of every attempt, since a trace is often recorded only in the first retry."""
    for attempt in attempts:
        # They take no part in a verdict, so an odd one must not make the report unreadable.
        with suppress(Unreadable):
            for one in children(attempt, "attachments"):
                if path := text(one, "path"):
                    yield Attachment(path.replace("\\", "/").rpartition("/")[2], path)
                elif body := text(one, "body"):
                    name, suffix = text(one, "name"), _SUFFIXES.get(text(one, "contentType"), "")
                    yield Attachment(name.removesuffix(suffix) + suffix, body=body)


def _trouble(attempts: list[Json]) -> Iterator[object]:
    """The errors and attachments of the last attempt that had an error."""
    for attempt in reversed(attempts):
        if errors := children(attempt, "errors") or ([attempt["error"]] if attempt.get("error") else []):
            yield from map(error_text, errors)
            for attachment in children(attempt, "attachments"):
                if path := text(attachment, "path"):
                    yield f"attachment: {path}"
            return
