"""Visual Studio's test results, as `dotnet test --logger trx` writes them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, message, outcome, unshown
from qagate.adapters.reports.namesakes import numbering_skips
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status

manifest = Manifest(
    name="trx",
    version="1",
    tells=("tests", "aborted runs", "scenarios, levels and facts"),
    needs="dotnet test --logger trx",
)

_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("passed", "passedbutrunaborted"), "passed"),
    **dict.fromkeys(("failed", "error", "timeout", "aborted", "disconnected", "inprogress"), "failed"),
    **dict.fromkeys(
        ("notexecuted", "notrunnable", "inconclusive", "pending", "warning", "completed"), "skipped"
    ),
}
_FINE_RUNS = ("Completed", "Passed", "Warning", "Inconclusive", "NotExecuted")
_FAILED_RUNS = ("Failed", "Error")
_TEXTS = ("Message", "Text", "Key", "Value")


def recognises(head: str) -> bool:
    return root_tag(head) == "TestRun"


def read(document: Document) -> Iterator[Item]:
    items = _TrxReader(document.rules).read(document)
    return numbering_skips(items) if document.rules > 1 else items


class _TrxExecution:
    def __init__(self, attributes: Attributes, line: int) -> None:
        self.attributes, self.line = attributes, line
        self.error = ""
        self.has_rows = self.row_failed = False


class _TrxReader(XmlReader):
    """Results and the definitions that name them come in either order, so they are joined at the end."""

    roots = ("TestRun",)

    def __init__(self, rules: int) -> None:
        super().__init__()
        self.rules = rules
        # What the runner said of the run as a whole, and whether the remark being read is an error.
        self.errors: list[str] = []
        self.in_error = False
        self.running: list[_TrxExecution] = []
        self.executions: list[_TrxExecution] = []
        self.classes: dict[str, str] = {}
        self.labels: dict[str, Labels] = defaultdict(Labels)
        self.definition = self.key = self.abort = ""
        self.summary: tuple[str, int] | None = None
        self.claimed = self.failures = 0
        self.time: float | None = None

    def opened(self, tag: str, attributes: Attributes) -> None:
        if _is_result(tag):
            self.running.append(_TrxExecution(attributes, self.parser.CurrentLineNumber))
        elif tag in _TEXTS:
            self.keep_text()
        elif tag == "UnitTest":
            self.definition = attributes.get("id", "")
        elif tag == "TestMethod":
            # Older versions add the assembly after a comma.
            self.classes[self.definition] = attributes.get("className", "").partition(", ")[0]
        elif tag == "TestCategoryItem":
            self.labels[self.definition].add_tags([attributes.get("TestCategory", "")])
        elif tag == "RunInfo":
            self.in_error = attributes.get("outcome") in _FAILED_RUNS
        elif tag == "Times":
            self.time = iso_time(attributes.get("start"))
        elif tag == "ResultSummary":
            self.summary = attributes.get("outcome", "none"), self.parser.CurrentLineNumber
        elif tag == "Counters" and not self.running:
            self.claimed = sum(
                count(attributes.get(key)) for key in ("failed", "error", "timeout", "aborted")
            )

    def closed(self, tag: str) -> None:
        if _is_result(tag):
            self._close_execution()
        elif tag in _TEXTS:
            self._text_closed(tag, self.take_text())
        elif self.depth == 1:
            self.items += map(self._result, self.executions)
            self.items += self._verdict()

    def _text_closed(self, tag: str, text: str) -> None:
        if tag == "Key":
            self.key = text
        elif tag == "Value":
            self.labels[self.definition].add(self.key, text)
        elif tag == "Message" and self.running:
            # The error comes first, and then whatever the test wrote to its context.
            self.running[-1].error = self.running[-1].error or text
        elif tag == "Text" and "test run was aborted" in text:
            self.abort = text
        elif tag == "Text" and self.in_error:
            self.errors.append(text)

    def _close_execution(self) -> None:
        execution = self.running.pop()
        failed = outcome(execution.attributes.get("outcome"), _STATUSES)[0] == "failed"
        self.failures += failed
        if not execution.has_rows or (failed and not execution.row_failed):
            self.executions.append(execution)
        if self.running:
            self.running[-1].has_rows = True
            self.running[-1].row_failed |= failed or execution.row_failed

    def _result(self, execution: _TrxExecution) -> Result:
        attributes = execution.attributes
        definition, name = attributes.get("testId", ""), attributes.get("testName") or "(unnamed test)"
        group = self.classes.get(definition)
        status, detail = outcome(attributes.get("outcome"), _STATUSES, execution.error)
        span = re.fullmatch(r"(\d\d):(\d\d):(\d\d(?:\.\d+)?)", attributes.get("duration", ""))
        return Result(
            status=status,
            test=f"{group}::{name.removeprefix(group + '.')}" if group else name,
            message=detail,
            duration=int(span[1]) * 3600 + int(span[2]) * 60 + float(span[3]) if span else None,
            time=iso_time(attributes.get("startTime")) or self.time,
            line=execution.line,
            **self.labels[definition].fields(),
        )

    def _verdict(self) -> Iterator[Notice]:
        word, line = self.summary or ("none", None)
        if self.abort or word not in (*_FINE_RUNS, *_FAILED_RUNS):
            cause = message(self.abort) or self._with_errors(
                f"the run did not finish: its outcome is `{word}`"
            )
            yield Notice("run-incomplete", cause, line)
        elif word in _FAILED_RUNS and not self.failures:
            cause = self._with_errors(f"the run's outcome is `{word}`, though no test failed")
            yield Notice("run-failed", cause, line)
        elif self.rules > 1 and (waiting := next(filter(_is_pending, self.executions), None)):
            cause = f"the run stopped before `{self._result(waiting).test}` finished"
            yield Notice("run-incomplete", cause, waiting.line)
        else:
            yield from unshown(self.claimed, self.failures, line)

    def _with_errors(self, cause: str) -> str:
        return f"{cause}: {errors}" if (errors := message(*self.errors)) else cause


def _is_pending(execution: _TrxExecution) -> bool:
    return execution.attributes.get("outcome") == "Pending"


def _is_result(tag: str) -> bool:
    return tag.endswith("TestResult") or tag == "TestResultAggregation"
