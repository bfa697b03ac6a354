"""What the JUnit reader keeps: the open suites, the open case, and the passes not yet handed on."""

from __future__ import annotations

from itertools import repeat

from qagate.adapters.reports.common import Labels, outcome
from qagate.model.records import Batch, Item, Result
from qagate.model.values import Status

FAILURES = frozenset({"failure", "error", "rerunFailure", "rerunError"})
RETRIES = frozenset({"flakyFailure", "flakyError"})
SKIPS = frozenset({"skipped", "skip", "ignored"})

_WORDS: dict[Status, str] = {
    "passed": "run completed pass passed success successful succeeded ok true",
    "flaky": "flaky",
    "skipped": "notrun disabled skip skipped suppressed ignored pending untested todo",
    "failed": "fail failed failure error errored false",
}
_STATUSES = {word: status for status, words in _WORDS.items() for word in words.split()}
_RANK = {status: rank for rank, status in enumerate(_WORDS)}
# CTest fails its run for these, and still writes them as skips.
_NOT_SKIPS = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed")
# Catch2 writes this beside the failures of a test that is tagged !mayfail or !shouldfail.
_MAY_FAIL = "TEST_CASE tagged with !mayfail"
_BATCH_SIZE = 10_000
_NO_LABELS = Labels()


class SuiteElement:
    def __init__(self, name: str, line: int, outer: SuiteElement | None) -> None:
        self.name, self.line = name, line
        self.outer_titles: tuple[str, ...] = outer.titles if outer else ()
        self.titles: tuple[str, ...] = (*self.outer_titles, name) if name else self.outer_titles
        # Shared with the outer suite, so replaced and never changed.
        self.labels: Labels = outer.labels if outer else _NO_LABELS
        self.time: float | None = outer.time if outer else None
        self.claimed = self.failures_before = 0


class CaseElement:
    """The worst outcome that a case's children and attributes give."""

    def __init__(self) -> None:
        self.status: Status = "passed"
        self.message: str | None = None
        self.labels: Labels | None = None
        self._todo = False
        self._children: list[str] = []
        self._skip_reason: str | None = None

    def add(self, tag: str, attributes: dict[str, str], detail: str | None) -> None:
        self._children.append(tag)
        if tag not in SKIPS:
            self._worsen("flaky" if tag in RETRIES else "failed", detail)
            return
        self._skip_reason = detail
        if attributes.get("type") == "todo":
            # Node writes an expected failure as both a skip and a failure.
            self.status, self.message, self._todo = "skipped", detail, True
        else:
            self._worsen("failed" if detail in _NOT_SKIPS else "skipped", detail)

    def add_status(self, attributes: dict[str, str]) -> bool:
        """Says whether an attribute shows a failure that no child did."""
        before = self.status
        for key in ("status", "result"):
            word = attributes.get(key)
            # A skip with a word of the runner's own beside it is still a skip.
            if word and (before == "passed" or word.casefold() in _STATUSES):
                self._worsen(*outcome(word, _STATUSES))
        return self.status == "failed" != before

    def read_as_runner_does(self, attributes: dict[str, str]) -> int:
        """Corrects what some runners write and do not mean. Returns how many failures that excuses."""
        reason, failures = self._skip_reason, sum(tag in ("failure", "error") for tag in self._children)
        if reason == _MAY_FAIL:
            self.status, self.message = "skipped", "expected to fail"
            return failures
        if attributes.get("flaky") == "true" and set(self._children) <= {"failure", "error"}:
            # Flank keeps the failed attempts of a test that passed in the end.
            if failures or self.status == "passed":
                self.status = "flaky"
            return failures
        is_ctest = attributes.get("status") == "notrun" and attributes.get("classname") == attributes.get(
            "name"
        )
        # CTest forgives a test that did not run only if the test itself asked to be skipped.
        if is_ctest and reason and not reason.startswith(("SKIP_", "Disabled")):
            self.status = "failed"
        return 0

    def _worsen(self, status: Status, detail: str | None) -> None:
        if _RANK[status] > _RANK[self.status] and not self._todo:
            self.status, self.message = status, detail
        elif status == self.status:
            self.message = self.message or detail


class Passes:
    """Gathers plain passes into batches, across suites where that loses no title."""

    def __init__(self, items: list[Item]) -> None:
        self._items = items
        # The reader appends to these; they belong to the innermost open suite.
        self.tests: list[str] = []
        self.lines: list[int] = []
        self._batch: Batch | None = None
        self._times: list[float] = []
        self._key: object = None

    def settle(self, suite: SuiteElement) -> None:
        if not self.tests:
            return
        # A suite's name is commonly the start of each test id, which links just as the title would.
        starts = (f"{suite.name}::", f"{suite.name} ", f"{suite.name}.")
        titles = suite.outer_titles if all(map(str.startswith, self.tests, repeat(starts))) else suite.titles
        key = (titles, suite.labels, suite.time is None)
        if key != self._key:
            self.flush()
        if self._batch is None:
            common = Result(status="passed", titles=titles, time=suite.time, **suite.labels.fields())
            self._batch, self._key = Batch(common, [], []), key
        self._batch.tests += self.tests
        self._batch.lines += self.lines
        if suite.time is not None:
            self._times += [suite.time] * len(self.tests)
        self.tests.clear()
        self.lines.clear()
        if len(self._batch.tests) >= _BATCH_SIZE:
            self.flush()

    def flush(self) -> None:
        if self._batch:
            if self._times and self._times.count(self._times[0]) < len(self._times):
                self._batch.times = self._times
            self._items.append(self._batch)
        self._batch, self._times = None, []
