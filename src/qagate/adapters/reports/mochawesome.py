"""The JSON of mochawesome, the usual reporter of Mocha and Cypress."""

from collections.abc import Iterator

import orjson

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, iso_time, outcome, seconds, unshown
from qagate.adapters.reports.namesakes import numbering_skips
from qagate.adapters.reports.shapes import (
    Json,
    Report,
    checked,
    child,
    children,
    first_key,
    has_keys,
    test_id,
    text,
    walk,
)
from qagate.model.records import Item, Result
from qagate.model.values import Status

manifest = Manifest(
    name="mochawesome",
    version="1",
    tells=("tests", "hook errors", "scenarios, levels and facts"),
    needs="mocha or cypress run, with --reporter mochawesome",
)

_STATUSES: dict[str, Status] = {
    "passed": "passed",
    "failed": "failed",
    "pending": "skipped",
    "skipped": "skipped",
}
_FLAGS = {"fail": "failed", "pending": "pending", "skipped": "skipped", "pass": "passed"}


def recognises(head: str) -> bool:
    return first_key(head) in ("stats", "results", "meta") and (
        has_keys(head, "testsRegistered") or has_keys(head, "beforeHooks") or has_keys(head, "mochawesome")
    )


def read(document: Document) -> Iterator[Item]:
    return numbering_skips(_items(document)) if document.rules > 1 else _items(document)


def _items(document: Document) -> Iterator[Item]:
    report = Report(document, "title")
    stats = child(report.root, "stats", required=True)
    time, failures = iso_time(stats.get("start")), 0
    # A run with no tests has `false` for its one root suite.
    for root in filter(None, checked(report.root.get("results"), list, "`results`")):
        for suite, titles in walk(
            [checked(root, dict, "a suite")], lambda suite: children(suite, "suites"), "title"
        ):
            file = (text(suite, "file") or text(root, "file")).replace("\\", "/").lstrip("/")
            hooks = [*children(suite, "beforeHooks"), *children(suite, "afterHooks")]
            failed_hooks = [hook for hook in hooks if _state(hook) == "failed"]
            for test in [*failed_hooks, *children(suite, "tests")]:
                result = _result(test, file, titles)
                result.time, result.line = time, report.line(text(test, "title"))
                failures += result.status == "failed"
                yield result
    # Failed hooks are moved from `failures` to `other`, and either can be negative.
    totals = [stats.get("failures"), stats.get("other")]
    yield from unshown(sum(total for total in totals if isinstance(total, int)), failures)


def _state(test: Json) -> object:
    flagged = next((state for flag, state in _FLAGS.items() if test.get(flag)), None)
    return flagged if flagged == "failed" else test.get("state") or flagged


def _result(test: Json, file: str, titles: tuple[str, ...]) -> Result:
    status, detail = outcome(_state(test), _STATUSES, child(test, "err").get("message"))
    return Result(
        status=status,
        test=test_id(file, *titles, text(test, "title")),
        titles=titles,
        message=detail,
        duration=seconds(test.get("duration"), 1000),
        **Labels().add_all(_context(test)).fields(),
    )


def _context(test: Json) -> Iterator[tuple[str, object]]:
    """What `addContext` was given, which the report holds as JSON inside a text."""
    try:
        context = orjson.loads(test.get("context") or "null")
    except orjson.JSONDecodeError:
        return
    entries = context if isinstance(context, list) else [context]
    for entry in entries:
        if isinstance(entry, dict):
            yield str(entry.get("title")), entry.get("value")
