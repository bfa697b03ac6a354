"""TestNG's `testng-results.xml`."""

import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, outcome, seconds, unshown
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import test_id
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.deferred import dataclass
from qagate.model.records import Item, Result
from qagate.model.values import Status

manifest = Manifest(
    name="testng",
    version="1",
    tells=("tests", "retries", "configuration and data provider errors", "scenarios, levels and facts"),
    needs="the testng-results.xml that TestNG writes by default",
)

_STATUSES: dict[str, Status] = {
    "pass": "passed",
    "skip": "skipped",
    **dict.fromkeys(("fail", "success_percentage_failure"), "failed"),
}
_TRACES = ("full-stacktrace", "short-stacktrace")
_TEXTS = ("value", "message", *_TRACES)
# What the tools call the one `<test>` of a run that has no testng.xml.
_UNNAMED = ("", "Command line test", "Default test", "Surefire test", "Gradle test", "Ant test")
# How Java prints an object that has no `toString`, which differs in each run.
_IDENTITY = r"@[0-9a-f]{5,8}(?![\w.-])"
_PARAMETER_CHARS = 200


def recognises(head: str) -> bool:
    return root_tag(head) == "testng-results"


def read(document: Document) -> Iterator[Item]:
    return _TestngReader().read(document)


@dataclass(slots=True)
class _Invocation:
    method: str
    # What follows the method's name in the test id.
    row: str
    # The same for the repeats of one test, and different for another instance or other arguments.
    identity: int
    status: Status
    detail: str | None
    duration: float | None
    time: float | None
    line: int
    # It failed, but TestNG retried it or counted it within `successPercentage`.
    is_attempt: bool
    # It was skipped with an error, which is all that TestNG 6 shows of a retried failure.
    may_be_attempt: bool

    def follow(self, attempt: "_Invocation") -> None:
        if self.status in ("passed", "skipped"):
            self.status, self.detail = "flaky" if self.status == "passed" else "failed", attempt.detail


def _tests(invocations: list[_Invocation]) -> Iterator[_Invocation]:
    """One class's invocations, with each failed attempt joined to the one that came of it."""
    ran = {(one.method, one.row) for one in invocations if one.status != "skipped"}
    waiting: dict[tuple[str, str], _Invocation] = {}
    tests = []
    for one in invocations:
        key = one.method, one.row
        if one.is_attempt or (one.may_be_attempt and key in ran):
            waiting[key] = one
            continue
        if key in waiting:
            one.follow(waiting.pop(key))
        tests.append(one)
    # Invocations of one millisecond come in any order, and an attempt may have changed its arguments.
    by_row = {(one.method, one.row): one for one in tests if (one.method, one.row) in waiting}
    by_method = {one.method: one for one in tests} if waiting else {}
    for key, attempt in waiting.items():
        if last := by_row.get(key) or by_method.get(attempt.method):
            last.follow(attempt)
        else:
            attempt.status = "failed"
            tests.append(attempt)
    return iter(tests)


def _short(parameter: str) -> str:
    """A long one is known by a digest of its start. That start itself could end in half a secret."""
    if len(parameter) <= _PARAMETER_CHARS:
        return parameter
    return "…" + hashlib.sha256(parameter[:_PARAMETER_CHARS].encode()).hexdigest()[:8]


class _TestngReader(XmlReader):
    roots = ("testng-results",)

    def __init__(self) -> None:
        super().__init__()
        self.claimed = self.failures = 0
        self.group = self.class_name = ""
        self.groups: dict[str, tuple[str, ...]] = defaultdict(tuple)
        self.env: dict[str, str] = {}
        self.invocations: list[_Invocation] = []
        # The open method.
        self.method: Attributes = {}
        self.line = 0
        self.parameters: list[str] = []
        self.in_parameters = False
        self.error: dict[str, str] = {}

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag == "test-method":
            self.method, self.line = attributes, self.parser.CurrentLineNumber
            self.parameters, self.error = [], {}
        elif tag in _TEXTS:
            self.keep_text()
        elif tag == "params":
            self.in_parameters = True
        elif tag == "exception":
            self.error["class"] = attributes.get("class", "")
        elif tag == "class":
            self.class_name = ".".join(filter(None, [attributes.get("package"), attributes.get("name")]))
        elif tag == "group":
            self.group = attributes.get("name", "")
        elif tag == "method":
            self.groups[test_id(attributes.get("class", ""), attributes.get("name", ""))] += (self.group,)
        elif tag in ("suite", "test") and "url" in attributes:
            self.refuse("it only points to other files, as `fileFragmentationLevel` is above 1")
        elif tag == "test":
            name = attributes.get("name", "")
            self.env = {} if name in _UNNAMED else {"test": name}
        elif self.depth == 1:
            self.claimed = count(attributes.get("failed"))

    def closed(self, tag: str) -> None:
        if tag in _TEXTS:
            text = self.take_text()
            if self.in_parameters:
                self.parameters.append(text)
            else:
                self.error["trace" if tag in _TRACES else tag] = text
        elif tag == "params":
            self.in_parameters = False
        elif tag == "test-method":
            self._close_method()
        elif tag == "class" or self.depth == 1:
            self._close_class()
        if self.depth == 1:
            self.items += unshown(self.claimed, self.failures)

    def _close_method(self) -> None:
        method, word = self.method, self.method.get("status")
        thrown, trace = self.error.get("class", ""), self.error.get("trace", "")
        summary = ": ".join(filter(None, [thrown, self.error.get("message")]))
        status, detail = outcome(word, _STATUSES, trace if trace.startswith(summary) else summary)
        is_config = method.get("is-config") == "true"
        if is_config and status != "failed":
            return
        self.failures += status == "failed"
        with_error = status == "skipped" and bool(thrown) and "Skip" not in thrown
        if with_error and "invokeDataProvider" in trace and "SkipException" not in trace:
            status = "failed"
        self.invocations.append(
            _Invocation(
                method=sys.intern(method.get("name", "")),
                row="" if is_config else self._row(),
                identity=0 if is_config else hash((method.get("signature"), *self.parameters)),
                status=status,
                detail=detail,
                duration=seconds(method.get("duration-ms"), 1000),
                # The zone is an abbreviation, such as IST, that several zones share.
                time=iso_time(method.get("started-at", "").partition(" ")[0]),
                line=self.line,
                is_attempt=method.get("retried") == "true" or word == "SUCCESS_PERCENTAGE_FAILURE",
                may_be_attempt=with_error,
            )
        )

    def _row(self) -> str:
        values = [_short(re.sub(_IDENTITY, "", value)) for value in self.parameters]
        instance = self.method.get("test-instance-name")
        if instance and instance != self.method.get("name"):
            values.insert(0, instance)
        return f"[{', '.join(values)}]" if values else ""

    def _close_class(self) -> None:
        invocations, self.invocations = self.invocations, []
        namesakes = Namesakes()
        ids: dict[tuple[str, str, int], str] = {}
        for one in _tests(invocations):
            name, key = test_id(self.class_name, one.method), (one.method, one.row, one.identity)
            if key not in ids:
                ids[key] = namesakes.distinct(name + one.row)
            self.items.append(
                Result(
                    status=one.status,
                    test=ids[key],
                    # As in the JUnit files that TestNG writes beside this one, so one waiver serves both.
                    former_id=name if ids[key] != name else None,
                    message=one.detail,
                    duration=one.duration,
                    time=one.time,
                    env=self.env,
                    line=one.line,
                    **Labels().add_tags(self.groups.get(name, ())).fields(),
                )
            )
