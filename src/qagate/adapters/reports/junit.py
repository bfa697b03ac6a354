"""JUnit XML, in the dialects of all common runners."""

import re
from collections.abc import Iterable, Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, message, seconds, unshown
from qagate.adapters.reports.junit_parts import FAILURES, RETRIES, SKIPS, CaseElement, Passes, SuiteElement
from qagate.adapters.reports.junit_plain import Stretch, stretches
from qagate.adapters.reports.junit_reruns import folding_reruns, may_have_reruns
from qagate.adapters.reports.namesakes import numbering_skips
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.records import Item, Notice, Result

manifest = Manifest(
    name="junit",
    version="1",
    tells=("tests", "suite errors", "Surefire and Gradle retries", "scenarios, levels and facts"),
    needs="a JUnit XML report, as from pytest --junitxml=FILE",
)

_SUITES = ("testsuites", "testsuite")
_TEXTS = FAILURES | RETRIES | SKIPS | {"warning"}
# Node, jest-junit and Mocha write each test once, and leave its file out of its id.
_WITH_NAMESAKES = r'<testcase [^>]*\bclassname="test"|<testsuites? name="(?:jest tests|Mocha Tests)"'
# Each match holds one of these, which are far quicker to look for.
_NAMESAKE_SIGNS = ('classname="test"', "jest tests", "Mocha Tests")


def recognises(head: str) -> bool:
    return root_tag(head) in _SUITES


def read(document: Document) -> Iterator[Item]:
    items = _JunitReader(document.rules).read(document)
    if document.rules > 1 and may_have_reruns(document):
        return folding_reruns(items)
    if document.rules > 1 and _may_have_namesakes(document.head):
        return numbering_skips(items)
    return items


def _may_have_namesakes(head: str) -> bool:
    return any(map(head.__contains__, _NAMESAKE_SIGNS)) and bool(re.search(_WITH_NAMESAKES, head))


class _JunitReader(XmlReader):
    """`start` and `end` run for each of a million cases, so a plain pass makes no further call."""

    roots = _SUITES

    def __init__(self, rules: int) -> None:
        super().__init__()
        self.rules = rules
        self.parser.CommentHandler = self._comment
        self.suites: list[SuiteElement] = []
        self.passes = Passes(self.items)
        self.tests, self.lines = self.passes.tests, self.passes.lines
        # The open case; `case` is built only once it turns out to be more than a plain pass.
        self.attributes: Attributes | None = None
        self.line = 0
        self.case: CaseElement | None = None
        self.child: Attributes = {}
        self.failures = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "testcase" and self.attributes is None:
            self.depth += 1
            self.attributes = attributes
            self.line = self.parser.CurrentLineNumber
        else:
            super().start(tag, attributes)

    def end(self, tag: str) -> None:
        self.depth -= 1
        attributes = self.attributes
        if tag != "testcase" or attributes is None:
            self.closed(tag)
        elif (
            self.case
            or "status" in attributes
            or "result" in attributes
            or "flaky" in attributes
            or "name" not in attributes
        ):
            self._close_case(attributes)
        else:
            group = attributes.get("classname")
            self.tests.append(f"{group}::{attributes['name']}" if group else attributes["name"])
            self.lines.append(self.line)
            self.attributes = None

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag in _TEXTS or tag == "property":
            self.child = attributes
            self.keep_text()
        elif tag == "testcase" or tag in _SUITES:
            if self.attributes is not None:
                self._close_case(self.attributes)
            if tag == "testcase":
                self.attributes, self.line = attributes, self.parser.CurrentLineNumber
            else:
                self._open_suite(attributes)

    def closed(self, tag: str) -> None:
        if tag == "warning":
            self._warning(self.take_text())
        elif tag in _TEXTS:
            self._outcome(tag, self.take_text())
        elif tag == "property":
            self._property(self.child.get("name", ""), self.child.get("value", self.take_text()))
        elif tag in _SUITES:
            self._close_suite()

    def _case(self) -> CaseElement:
        self.case = self.case or CaseElement()
        return self.case

    def _property(self, name: str, value: str) -> None:
        suite = self.suites[-1]
        labels = Labels((self.case and self.case.labels) or suite.labels)
        if not labels.add(name, value):
            return
        if self.attributes is None:
            self.passes.settle(suite)
            suite.labels = labels
        else:
            self._case().labels = labels

    def _warning(self, text: str) -> None:
        """PHPUnit neither passes nor fails a test with a warning, and may not have run it."""
        if (
            self.rules > 1
            and self.attributes is not None
            and self.child.get("type", "").startswith("PHPUnit")
        ):
            self._outcome("skipped", text)

    def _outcome(self, tag: str, text: str) -> None:
        summary = self.child.get("message", "")
        detail = message(summary if summary not in text else None, text)
        self.failures += tag not in SKIPS
        if self.attributes is not None:
            self._case().add(tag, self.child, detail)
            return
        case, suite = CaseElement(), self.suites[-1]
        case.add(tag, self.child, detail)
        self._emit(case, suite.name or "(test suite)", {}, suite.line)

    def _close_case(self, attributes: Attributes) -> None:
        case, self.case, self.attributes = self.case or CaseElement(), None, None
        name, group = attributes.get("name"), attributes.get("classname")
        self.failures += case.add_status(attributes)
        if self.rules > 1 and (case.status != "passed" or "flaky" in attributes):
            # If the totals do count an excused failure, the runner did not excuse it, and they will say so.
            self.failures -= case.read_as_runner_does(attributes)
        plain = case.status == "passed" and case.labels is None
        if plain and list(attributes) == ["time"]:
            # All that pytest leaves of the test that was running when it stopped.
            cause = "a test case has no name, which is how pytest shows that it was interrupted"
            self.items.append(Notice("run-incomplete", cause, self.line))
            return
        test = "::".join(filter(None, [group, name])) or f"(unnamed test, line {self.line})"
        if plain:
            self.tests.append(test)
            self.lines.append(self.line)
        else:
            self._emit(case, test, attributes, self.line)

    def _emit(self, case: CaseElement, test: str, attributes: Attributes, line: int) -> None:
        suite = self.suites[-1]
        self.items.append(
            Result(
                status=case.status,
                test=test,
                message=case.message,
                titles=suite.titles,
                duration=seconds(attributes.get("time")),
                time=suite.time,
                line=line,
                **(case.labels or suite.labels).fields(),
            )
        )

    def _open_suite(self, attributes: Attributes) -> None:
        outer = self.suites[-1] if self.suites else None
        if outer:
            self.passes.settle(outer)
        suite = SuiteElement(attributes.get("name", ""), self.parser.CurrentLineNumber, outer)
        if "timestamp" in attributes:
            suite.time = iso_time(attributes["timestamp"]) or suite.time
        for key in ("failures", "errors"):
            if attributes.get(key, "0") != "0":
                suite.claimed += count(attributes[key])
        suite.failures_before = self.failures
        self.suites.append(suite)

    def _close_suite(self) -> None:
        suite = self.suites.pop()
        self.passes.settle(suite)
        shown = self.failures - suite.failures_before
        if suite.claimed > shown:
            who = f"the suite `{suite.name}`" if suite.name else "the report"
            self.items.extend(unshown(suite.claimed, shown, suite.line, who))
            # The suites around this one count the same failures again.
            self.failures += suite.claimed - shown
        if not self.suites:
            self.passes.flush()

    def _comment(self, text: str) -> None:
        """Node's test runner writes its totals as comments."""
        if len(self.suites) == 1 and (total := re.fullmatch(r" (?:fail|cancelled) (\d{1,9}) ", text)):
            self.suites[0].claimed += int(total[1])

    def _stretches(self, text: str) -> Iterable[Stretch]:
        # By the first rules, characters that XML forbids are still in the text, for the parser to refuse.
        return stretches(text) if self.rules > 1 else ()

    def feed(self, text: str, *, final: bool) -> None:
        start = 0
        for stretch in self._stretches(text):
            super().feed(text[start : stretch.start], final=False)
            known = len(self.tests)
            super().feed(text[stretch.start : stretch.second], final=False)
            start = stretch.second
            # If the parser took the first for a case, so it would the others. It is given only their lines.
            if self.tests[known:] == stretch.tests[:1]:
                self.tests += stretch.tests[1:]
                self.lines += map(self.line.__add__, stretch.below)
                super().feed("\n" * text.count("\n", start, stretch.end), final=False)
                start = stretch.end
        super().feed(text[start:], final=final)
        if self.suites:
            self.passes.settle(self.suites[-1])
