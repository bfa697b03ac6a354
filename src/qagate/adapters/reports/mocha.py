"""The report of Mocha's own `json` reporter."""

import re
from collections import Counter
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import count, iso_time, message, seconds, unshown
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import (
    Json,
    Report,
    child,
    children,
    error_text,
    file_name,
    has_keys,
    test_id,
    text,
)
from qagate.model.records import Item, Result
from qagate.model.values import Status

manifest = Manifest(
    name="mocha",
    version="1",
    tells=("tests", "retries", "hook errors", "dry runs"),
    needs="mocha --reporter json --reporter-option output=FILE",
)

# A test has no status but the list that repeats it. One that calls `done` twice is in the first and the last.
_LISTS: dict[str, Status] = {"failures": "failed", "pending": "skipped", "passes": "passed"}
# A hook's title ends with the test beside it, which changes when tests move.
_HOOK = r'(?s)("(?:before|after) (?:all|each)" hook.*?)(?: (?:for|in) ".*")?'


def recognises(head: str) -> bool:
    has_lists = re.search(r'"(?:tests|failures)"\s*:\s*\[', head) is not None
    return has_lists and (has_keys(head, "stats", "passes", "pending") or has_keys(head, "fullTitle", "err"))


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "fullTitle")
    stats = child(report.root, "stats", required=True)
    time, namesakes = iso_time(stats.get("start")), Namesakes()
    for entry, status in _entries(report.root):
        result = _result(entry, status, namesakes)
        result.time, result.line = time, report.line(text(entry, "fullTitle"))
        yield result
    yield from unshown(count(stats.get("failures")), len(children(report.root, "failures")))


def _entries(root: Json) -> Iterator[tuple[Json, Status | None]]:
    """Each test with its status, and then what only a list has, such as a hook that failed."""
    lists = {status: children(root, key, required=True) for key, status in _LISTS.items()}
    tests = children(root, "tests", required=True)
    titles = Counter(text(test, "fullTitle") for test in tests)

    def key(entry: Json) -> str:
        # The lists hold exact copies, by which tests that share a title find their own.
        title = text(entry, "fullTitle")
        return title if titles[title] == 1 else repr(entry)

    left = {status: Counter(map(key, entries)) for status, entries in lists.items()}
    seen = set()
    for test in tests:
        seen.add(name := key(test))
        found = next((status for status in left if left[status][name]), None)
        if found:
            left[found][name] -= 1
        yield test, found
    for status in ("failed", "skipped"):
        yield from ((entry, status) for entry in lists[status] if key(entry) not in seen)


def _result(entry: Json, listed: Status | None, namesakes: Namesakes) -> Result:
    title = text(entry, "title")
    suite = text(entry, "fullTitle").removesuffix(title).strip()
    hook = re.fullmatch(_HOOK, title)
    status: Status = listed or "failed"
    detail = message(error_text(entry.get("err"))) or (None if listed else "the report gives no status")
    if status == "passed" and "speed" in entry and "duration" not in entry:
        status, detail = "skipped", "a dry run executes no test"
    elif status == "passed" and count(entry.get("currentRetry")):
        status = "flaky"
    return Result(
        status=status,
        test=namesakes.distinct(test_id(file_name(text(entry, "file")), suite, hook[1] if hook else title)),
        message=detail,
        duration=seconds(entry.get("duration"), 1000),
    )
