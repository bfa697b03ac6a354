"""The JSON events of Rust's test harness, which cargo-nextest can also write."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import count, outcome, seconds, unshown
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import Json, json_line, test_id, text
from qagate.model.errors import Unreadable
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status, some_of

manifest = Manifest(
    name="libtest",
    version="1",
    tells=("tests", "aborted runs", "nextest's retries"),
    needs="cargo test -- -Z unstable-options --format json > FILE",
)

_STATUSES: dict[str, Status] = {
    "ok": "passed",
    "failed": "failed",
    **dict.fromkeys(("ignored", "allowed_failure"), "skipped"),
}
_EVENT = re.compile(rb'\{\s*"type":\s*"(?:suite|test|bench)"')


def recognises(head: str) -> bool:
    # Cargo's own remarks may come first, if standard error went to the same file.
    start = re.search(r'(?m)^\{(?=[^\n]*"type":\s*"suite")[^\n]*"test_count"', head)
    return start is not None and not head.lstrip().startswith("<") and "```" not in head[: start.start()]


def read(document: Document) -> Iterator[Item]:
    run = _LibtestRun()
    cut: Unreadable | None = None
    for number, line in document.lines():
        # What tests and their child processes print comes between the events, and may not end its line.
        found = _EVENT.search(line)
        if not found and not line.startswith(b"{"):
            continue
        try:
            event, cut = json_line(number, line[found.start() :] if found else line), None
        except Unreadable as error:
            if found:
                raise
            cut = error
            continue
        yield from run.add(event, number)
    yield from run.finish()
    if cut:
        raise cut


class _LibtestRun:
    """A suite is one test binary. nextest's overlap, so their totals are held against the whole run's."""

    def __init__(self) -> None:
        self.namesakes = Namesakes()
        self.open_suites = self.claimed = self.failures = 0
        self.running: dict[str, int] = {}
        # With the line of each in its source, which orders those of one item and is left out of its id.
        self.doc_tests: list[tuple[int, Result]] = []

    def add(self, event: Json, line: int) -> Iterator[Result]:
        kind, word = event.get("type"), event.get("event")
        if kind == "suite" and word == "started":
            self.open_suites += 1
        elif kind == "suite":
            self.open_suites -= 1
            self.claimed += max(count(event.get("failed")) - count(event.get("allowed_fail")), word != "ok")
            yield from self._doc_tests()
        elif kind == "test" and word == "started":
            self.running[text(event, "name")] = line
        # `timeout` only says that a test is slow.
        elif kind == "bench" or (kind == "test" and word != "timeout"):
            yield from self._ended(event, "ok" if kind == "bench" else word, line)

    def _ended(self, event: Json, word: object, line: int) -> Iterator[Result]:
        name = text(event, "name")
        status, detail = outcome(word, _STATUSES, *map(event.get, ("message", "reason", "stdout")))
        # nextest adds the number of attempts to a name such as `crate::binary$test`.
        if "$" in name and (retried := re.fullmatch(r"(.*)#\d+", name)):
            name, status = retried[1], "flaky" if status == "passed" else status
        self.running.pop(name, None)
        self.failures += status == "failed"
        result = Result(status=status, message=detail, duration=seconds(event.get("exec_time")), line=line)
        if place := re.search(r"\(line (\d{1,9})\)", name):
            result.test = name[: place.start()].replace("\\", "/").rstrip(" -") + name[place.end() :]
            self.doc_tests.append((int(place[1]), result))
        else:
            result.test = self.namesakes.distinct(test_id(name))
            yield result

    def _doc_tests(self) -> Iterator[Result]:
        held, self.doc_tests = self.doc_tests, []
        for _, result in sorted(held, key=lambda pair: pair[0]):
            result.test = self.namesakes.distinct(test_id(result.test or ""))
            yield result

    def finish(self) -> Iterator[Item]:
        yield from self._doc_tests()
        if self.running:
            cause = f"the run crashed or was stopped before {some_of(list(self.running))} finished"
            yield Notice("run-incomplete", cause, min(self.running.values()))
        elif self.open_suites:
            yield Notice("run-incomplete", "a test binary crashed or was stopped before it gave its totals")
        yield from unshown(self.claimed, self.failures)
