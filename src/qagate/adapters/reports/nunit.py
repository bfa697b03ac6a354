"""The XML of NUnit 3 and later, and that of NUnit 2, which Pester also writes."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, message, outcome, seconds, unshown
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import file_name, test_id
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status

manifest = Manifest(
    name="nunit",
    version="1",
    tells=("tests", "fixture and load errors", "cancelled runs", "scenarios, levels and facts"),
    needs="nunit3-console --result=FILE, or nunit-console -xml=FILE",
)

_ROOTS = ("test-run", "test-results")
_STATUSES: dict[str, Status] = {
    # A test with a warning ran to its end, and leaves the runner's exit status at 0.
    **dict.fromkeys(("passed", "success", "warning"), "passed"),
    **dict.fromkeys(("failed", "failure", "error", "notrunnable", "invalid", "cancelled"), "failed"),
    **dict.fromkeys(("skipped", "ignored", "explicit", "inconclusive"), "skipped"),
}
_NODES = (*_ROOTS, "test-suite", "test-case")
_TEXTS = ("message", "stack-trace")


def recognises(head: str) -> bool:
    return root_tag(head) in _ROOTS


def read(document: Document) -> Iterator[Item]:
    return _NunitReader().read(document)


class _NunitNode:
    """The run, a suite or a test."""

    def __init__(self, attributes: Attributes, line: int, outer: "_NunitNode | None") -> None:
        self.attributes, self.line = attributes, line
        self.name = attributes.get("name", "")
        self.word = _word(attributes)
        self.labels: Labels = Labels(outer.labels if outer else None)
        self.texts: list[str] = []
        self.was_retried = False
        self.failures_inside = 0
        self.fixture: str = outer.fixture if outer else ""
        if attributes.get("type") == "TestFixture":
            self.fixture = self.name
        self.time: float | None = outer.time if outer else None
        if "start-time" in attributes or "date" in attributes:
            started = attributes.get("start-time") or f"{attributes.get('date')} {attributes.get('time')}"
            self.time = iso_time(started) or self.time

    @property
    def has_failed(self) -> bool:
        return _STATUSES.get(self.word or "") == "failed"

    @property
    def failed_in_teardown(self) -> bool:
        return self.attributes.get("site") == "TearDown" or any("TearDown :" in text for text in self.texts)

    def result(self, status: Status, test: str, detail: str | None) -> Result:
        # NUnit 2 may write the decimal comma of the machine's locale.
        duration = self.attributes.get("duration") or self.attributes.get("time", "")
        return Result(
            status=status,
            test=test,
            message=detail,
            duration=seconds(duration.replace(",", ".")),
            time=self.time,
            line=self.line,
            **self.labels.fields(),
        )


def _word(attributes: Attributes) -> str | None:
    """The outcome, in the spelling of any version."""
    if "result" in attributes:
        # Unity adds the label or the site, as in `Failed(Child)`.
        word = re.split("[:(]", attributes["result"])[0].casefold()
        label = attributes.get("label", "").casefold()
        return label if _STATUSES.get(label) == "failed" or (word, label) == ("warning", "ignored") else word
    if attributes.get("executed", "").casefold() == "false":
        return "skipped"
    return {"true": "success", "false": "failure"}.get(attributes.get("success", "").casefold())


def _case_id(case: _NunitNode) -> str:
    full = case.attributes.get("fullname") or case.name
    if full.endswith(f".{case.name}"):
        return test_id(full.removesuffix(f".{case.name}"), case.name)
    # NUnit 2 gives only the full name, and an argument in it may hold dots.
    namespace, fixture, name = f".{full}".partition(f".{case.fixture}.")
    return test_id((namespace + fixture).strip("."), name) if case.fixture and name else test_id(full)


class _NunitReader(XmlReader):
    roots = _ROOTS

    def __init__(self) -> None:
        super().__init__()
        self.nodes: list[_NunitNode] = []
        self.namesakes = Namesakes()
        self.in_outcome = False

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag in _NODES:
            outer = self.nodes[-1] if self.nodes else None
            self.nodes.append(_NunitNode(attributes, self.parser.CurrentLineNumber, outer))
        elif tag in ("failure", "reason"):
            self.in_outcome = True
        elif tag in _TEXTS:
            self.keep_text()
        elif tag == "category":
            self._property("Category", attributes.get("name", ""))
        elif tag == "property":
            self._property(attributes.get("name", ""), attributes.get("value", ""))

    def closed(self, tag: str) -> None:
        if tag in _TEXTS:
            # Each assertion repeats its part of the failure.
            if (text := self.take_text()) and self.in_outcome:
                self.nodes[-1].texts.append(text)
        elif tag in ("failure", "reason"):
            self.in_outcome = False
        elif tag in _NODES:
            node = self.nodes.pop()
            if not self.nodes:
                self.items += _verdict(node)
                return
            result = self._case(node) if tag == "test-case" else _own_failure(node)
            if result:
                self.items.append(result)
            self.nodes[-1].failures_inside += node.failures_inside + bool(
                result and result.status == "failed"
            )

    def _property(self, name: str, value: str) -> None:
        node = self.nodes[-1]
        if name == "Category":
            node.labels.add_tags([value])
        elif name == "retryIteration":
            node.was_retried = count(value) > 0
        else:
            node.labels.add(name, value)

    def _case(self, case: _NunitNode) -> Result:
        texts = case.texts
        if texts and texts[0].startswith("TestFixtureSetUp failed"):
            # NUnit 2 gives the cause only on the fixture.
            texts = [*texts, *(text for suite in self.nodes for text in suite.texts)]
        status, detail = outcome(case.word, _STATUSES, *texts)
        if status == "passed" and case.was_retried:
            status = "flaky"
        return case.result(status, self.namesakes.distinct(_case_id(case)), detail)


def _own_failure(suite: _NunitNode) -> Result | None:
    """A suite also fails whenever something in it does, which adds nothing."""
    if not suite.has_failed or (suite.failures_inside and not suite.failed_in_teardown):
        return None
    name = suite.attributes.get("fullname") or suite.name
    if suite.attributes.get("type") in ("Assembly", "Project"):
        name = file_name(name)
    detail = message(*suite.texts) or "the suite failed outside its tests, as when its teardown throws"
    return suite.result("failed", test_id(name), detail)


def _verdict(run: _NunitNode) -> Iterator[Notice]:
    if run.word == "cancelled":
        yield Notice("run-incomplete", "the report says that the run was cancelled", run.line)
    elif run.has_failed and not run.failures_inside:
        cause = message("the report says that the run failed, though no test did", *run.texts)
        yield Notice("run-failed", cause or "", run.line)
    else:
        totals = ("failed",) if "failed" in run.attributes else ("failures", "errors", "invalid")
        yield from unshown(
            sum(count(run.attributes.get(key)) for key in totals), run.failures_inside, run.line
        )
