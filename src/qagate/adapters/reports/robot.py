"""Robot Framework's `output.xml`, as `robot` or `rebot` writes it."""

import html
import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, message, outcome, seconds, shared, unshown
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import file_name, test_id
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.deferred import dataclass
from qagate.model.records import Item, Result
from qagate.model.values import TESTED_PASSES, Status

manifest = Manifest(
    name="robot",
    version="1",
    tells=("tests", "merged reruns", "teardown and load errors", "dry runs", "scenarios, levels and facts"),
    needs="robot --output FILE.xml",
)

_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
# What `rebot --merge` and the RetryFailed listener leave in the message of a test that failed at first.
_EARLIER_FAILURE = r'Old status:(?:</span>)? <span class="fail">|\[RETRY\] PASS'


def recognises(head: str) -> bool:
    # A URDF model of a real robot has the same root.
    return root_tag(head) == "robot" and bool(re.search(r"<robot\s[^<>]*\bgenerat(?:or|ed)\s*=", head))


def read(document: Document) -> Iterator[Item]:
    reader = _RobotReader()
    yield from reader.read(document)
    yield from reader.results()


@dataclass(slots=True)
class _RobotTest:
    id: str
    line: int
    status: Status = "failed"
    detail: str | None = "the report gives no status"
    duration: float | None = None
    time: float | None = None
    tags: tuple[str, ...] = ()


class _RobotReader(XmlReader):
    """Tests are held to the end, as the teardown of any suite around them can change their status."""

    roots = ("robot",)

    def __init__(self) -> None:
        super().__init__()
        self.path: list[str] = []
        # The name of each open suite, and the index of its first test.
        self.suites: list[tuple[str, int]] = []
        self.tests: list[_RobotTest] = []
        self.namesakes = Namesakes()
        self.attributes: Attributes = {}
        self.claimed: int | None = None
        self.is_from_rebot = self.in_suite_teardown = self.awaits_first_status = self.is_dry_run = False

    def opened(self, tag: str, attributes: Attributes) -> None:
        parent = self.path[-1] if self.path else ""
        self.path.append(tag)
        if tag == "status":
            self._open_status(parent, attributes)
        elif tag == "kw" and parent == "suite":
            self.in_suite_teardown = attributes.get("type", "").casefold() == "teardown"
        elif (tag == "tag" and self._is_tests_tag()) or (tag == "msg" and parent == "errors"):
            self.keep_text()
        elif tag == "test" and parent == "suite":
            name = test_id(*(name for name, _ in self.suites), attributes.get("name", ""))
            self.tests.append(_RobotTest(self.namesakes.distinct(name), self.parser.CurrentLineNumber))
            self.awaits_first_status = True
        elif tag == "suite":
            self.suites.append((attributes.get("name", ""), len(self.tests)))
        elif tag == "stat" and parent == "total" and self.claimed is None:
            self.claimed = count(attributes.get("fail"))
        elif not parent:
            self.is_from_rebot = attributes.get("generator", "").startswith("Rebot")

    def closed(self, tag: str) -> None:
        if tag == "status" and self.path[-3:-1] == ["suite", "test"]:
            self._test_status(self.tests[-1], self.take_text())
        elif tag == "status" and self._is_suite_teardowns_status():
            self._teardown_status(self.take_text())
        elif tag == "tag" and self._is_tests_tag():
            self.tests[-1].tags = shared((*self.tests[-1].tags, self.take_text()))
        elif tag == "msg" and self.path[-2] == "errors":
            self._error(self.take_text())
        elif tag == "suite":
            self.suites.pop()
        self.path.pop()

    def _is_tests_tag(self) -> bool:
        """Keywords have tags too. Before version 4, each list of them has an element of its own."""
        return self.path[-3:-1] == ["suite", "test"] or self.path[-4:-1] == ["suite", "test", "tags"]

    def _is_suite_teardowns_status(self) -> bool:
        return self.in_suite_teardown and self.path[-3:-1] == ["suite", "kw"]

    def _open_status(self, parent: str, attributes: Attributes) -> None:
        if self.awaits_first_status:
            self.awaits_first_status = False
            # In a real run, a test's first keyword is left out only by a branch or a loop around it.
            is_plain = parent == "kw" and set(self.path) == {"robot", "suite", "test", "kw", "status"}
            self.is_dry_run |= is_plain and attributes.get("status") in ("NOT RUN", "NOT_RUN")
        if parent == "test" or self._is_suite_teardowns_status():
            self.attributes = attributes
            self.keep_text()

    def _test_status(self, test: _RobotTest, text: str) -> None:
        attributes = self.attributes
        test.status, test.detail = outcome(attributes.get("status"), _STATUSES, _plain(text))
        if test.status == "passed" and re.search(_EARLIER_FAILURE, text):
            test.status, test.detail = "flaky", message(_plain(text))
        elif attributes.get("status") == "FAIL" and attributes.get("critical") == "no":
            test.status = "skipped"
        test.time = iso_time(attributes.get("start") or attributes.get("starttime"))
        test.duration = seconds(attributes.get("elapsed"))
        if test.time and "endtime" in attributes:
            test.duration = seconds((iso_time(attributes["endtime"]) or 0) - test.time)

    def _teardown_status(self, text: str) -> None:
        """`robot` writes each test before the teardown runs. `rebot` has already applied it to them."""
        word = self.attributes.get("status")
        if self.is_from_rebot or word not in ("FAIL", "SKIP"):
            return
        name, first = self.suites[-1]
        status: Status = "failed" if word == "FAIL" else "skipped"
        cause = message(
            f"the teardown of the suite `{name}` {'failed' if word == 'FAIL' else 'skipped it'}:", text
        )
        tests = [test for test in self.tests[first:] if test.status != "skipped"]
        for test in tests:
            test.status, test.detail = status, message(test.detail, cause) if test.detail else cause

    def _error(self, text: str) -> None:
        """`robot` exits with 0 after such an error, though it may have lost every test in the file."""
        if found := re.match(r"Error in file '(.+?)'(?: on line \d+)?: ", text):
            test = test_id(file_name(found[1]), "(loading)")
            line = self.parser.CurrentLineNumber
            self.items.append(Result(status="failed", test=test, message=message(text), line=line))

    def results(self) -> Iterator[Item]:
        for test in self.tests:
            if self.is_dry_run and test.status in TESTED_PASSES:
                test.status, test.detail = "skipped", "a dry run executes no keyword"
            yield Result(
                status=test.status,
                test=test.id,
                message=test.detail,
                duration=test.duration,
                time=test.time,
                line=test.line,
                **Labels().add_tags(test.tags).fields(),
            )
        yield from unshown(self.claimed or 0, sum(test.status == "failed" for test in self.tests))


def _plain(text: str) -> str:
    if not text.startswith("*HTML*"):
        return text
    lines = re.sub(r"(?:<[bh]r>)+", "\n", text.removeprefix("*HTML*"))
    return html.unescape(re.sub(r"<[^<>]*>", "", lines))
