"""The event stream of `go test -json`."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, iso_time, message, seconds
from qagate.adapters.reports.shapes import Json, json_line, test_id, text
from qagate.model.errors import Unreadable
from qagate.model.limits import NESTING
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status, some_of

manifest = Manifest(
    name="go-test",
    version="1",
    tells=("tests", "build errors", "panics and timeouts", "interruptions", "scenarios, levels and facts"),
    needs="go test -json ./... > FILE",
)

_ENDS: dict[str, Status] = {"pass": "passed", "bench": "passed", "fail": "failed", "skip": "skipped"}
_FRAMING = ("=== ", "--- PASS", "--- FAIL", "--- SKIP")
_FIRST_ACTIONS = "start|run|output|build-output|build-fail|pass|fail|skip"
_CACHED = r"ok\s+\S+\s+\(cached\)(?!.*\[no tests to run\])"
# Output that lacks a newline runs into this line, and older versions of Go then write no event for it.
_PRINTED_END = r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)\s*$"
_OUTPUT_LINES = 30


def recognises(head: str) -> bool:
    # The go command's own remarks may come first, if standard error went to the same file.
    start = r'(?m)^\{\s*(?:"(?:Time|ImportPath)":\s*"[^"\n]*",\s*)?"Action":\s*"(?:%s)"'
    return not head.startswith("<") and bool(re.search(start % _FIRST_ACTIONS, head))


def read(document: Document) -> Iterator[Item]:
    stream = _GoEvents(document.rules)
    for number, line in document.lines():
        if line.startswith(b"{"):
            try:
                yield from stream.add(json_line(number, line), number)
            except Unreadable as error:
                raise Unreadable(error.cause, number, error.fix) from None
        elif failed := re.match(rb"FAIL\s+(\S+) (\[\w+ failed\])", line):
            # Before Go 1.24, a package that does not build gets this line and no event.
            yield Result(
                status="failed",
                test=failed[1].decode(errors="replace"),
                message=failed[2].decode(),
                line=number,
            )
    yield from stream.finish()


class _Test:
    """A test, or the package around it."""

    def __init__(self, name: str, event: Json, line: int) -> None:
        self.name, self.line, self.time = name, line, iso_time(event.get("Time"))
        self.status: Status | None = None
        self.printed_status: Status | None = None
        self.duration: float | None = None
        self.output: deque[str] = deque(maxlen=_OUTPUT_LINES)
        self.attributes: list[tuple[str, object]] = []
        self.parents: list[_Test] = []
        self.has_children = self.child_failed = False

    def add(self, action: str, event: Json, line: int) -> None:
        if action == "output":
            if not (output := text(event, "Output")).lstrip().startswith(_FRAMING):
                self.output.append(output)
        elif action == "attr":
            self.attributes.append((text(event, "Key"), event.get("Value")))
        elif action in _ENDS and self.status != "failed":
            self.status, self.line, self.duration = _ENDS[action], line, seconds(event.get("Elapsed"))
            if self.status == "passed":
                self.output.clear()

    def result(self, package: str, status: Status, remark: str = "") -> Result:
        labels = Labels().add_all(pair for test in [*self.parents, self] for pair in test.attributes)
        return Result(
            status=status,
            test=test_id(package, self.name),
            message=message(remark, "".join(self.output)),
            duration=self.duration,
            time=self.time,
            line=self.line,
            **labels.fields(),
        )


class _GoPackage:
    def __init__(self, name: str, event: Json, line: int, rules: int) -> None:
        self.name, self.whole, self.rules = name, _Test("", event, line), rules
        self.build_errors = ""
        self.tests: list[_Test] = []
        self.latest: dict[str, _Test] = {}

    def test(self, name: str, action: str, event: Json, line: int) -> _Test:
        if action == "run" or name not in self.latest:
            if name.count("/") > NESTING:
                raise Unreadable(f"its subtests nest deeper than the limit of {NESTING}")
            test = self.latest[name] = _Test(name, event, line)
            self.tests.append(test)
            outer = (self.latest.get(name[: slash.start()]) for slash in re.finditer("/", name))
            test.parents = [parent for parent in outer if parent and parent.status is None]
            for parent in test.parents:
                parent.has_children = True
        return self.latest[name]

    def note_printed_end(self, output: str) -> None:
        if (end := re.search(_PRINTED_END, output)) and (test := self.latest.get(end[2])):
            test.printed_status = _ENDS[end[1].lower()]

    def _counts(self, test: _Test) -> bool:
        """A parent counts only for what its subtests do not show: its own failure, or the work it skipped."""
        if test.has_children and test.status == "skipped":
            return self.rules > 1
        return not test.has_children or (test.status == "failed" and not test.child_failed)

    def results(self) -> Iterator[Item]:
        ended = self.whole.status
        if ended and self.rules > 1:
            for test in self.tests:
                test.status = test.status or test.printed_status
        # A benchmark that passes has no last event.
        tests = [test for test in self.tests if test.status or not test.name.startswith("Benchmark")]
        for test in tests:
            if test.status == "failed" or (test.status is None and ended == "failed"):
                for outer in [*test.parents, self.whole]:
                    outer.child_failed = True
        for test in tests:
            if test.status is None and ended == "failed" and not test.child_failed:
                yield test.result(
                    self.name, "failed", "the test never finished: its package crashed or timed out"
                )
            elif test.status and self._counts(test):
                yield test.result(self.name, test.status)
        if ended == "failed" and not self.whole.child_failed:
            yield self.whole.result(
                self.name, "failed", self.build_errors or "the package failed outside its tests"
            )
        unfinished = next((test for test in tests if test.status is None), None)
        if ended is None or (unfinished and ended != "failed"):
            last = unfinished or self.whole
            yield Notice(
                "run-incomplete",
                f"the run stopped before `{test_id(self.name, last.name)}` finished",
                last.line,
            )


class _GoEvents:
    def __init__(self, rules: int) -> None:
        self.rules = rules
        # Each package whose tests did not run, and the line that says so.
        self.cached: dict[str, int] = {}
        self.packages: dict[str, _GoPackage] = {}
        self.build_output: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_OUTPUT_LINES))
        self.broken_builds: dict[str, int] = {}
        # The line of the last event, if that is the compiler's output. A package's outcome always follows it.
        self.building: int | None = None

    def add(self, event: Json, line: int) -> Iterator[Item]:
        action = text(event, "Action", required=True)
        self.building = None
        if action == "build-output":
            self.building = line
            self.build_output[text(event, "ImportPath")].append(text(event, "Output"))
        elif action == "build-fail":
            self.broken_builds[text(event, "ImportPath")] = line
        else:
            yield from self._test_event(action, event, line)

    def _test_event(self, action: str, event: Json, line: int) -> Iterator[Item]:
        name = text(event, "Package")
        if action == "start" and name in self.packages:
            yield from self.packages.pop(name).results()
        if name not in self.packages:
            self.packages[name] = _GoPackage(name, event, line, self.rules)
        package = self.packages[name]
        if action == "output" and "--- " in (output := text(event, "Output")):
            package.note_printed_end(output)
        if test := text(event, "Test"):
            package.test(test, action, event, line).add(action, event, line)
            return
        package.whole.add(action, event, line)
        if self.rules > 1 and re.match(_CACHED, text(event, "Output")):
            self.cached.setdefault(name, line)
        if package.whole.status == "failed" and (build := text(event, "FailedBuild")):
            self.broken_builds.pop(build, None)
            package.build_errors = self._errors(build)
        if package.whole.status:
            yield from self.packages.pop(name).results()

    def finish(self) -> Iterator[Item]:
        for package in self.packages.values():
            yield from package.results()
        for build, line in self.broken_builds.items():
            yield Result(
                status="failed", test=test_id(build), message=message(self._errors(build)), line=line
            )
        if self.building and self.rules > 1:
            yield Notice("run-incomplete", "the run stopped while a package was being built", self.building)
        if self.cached:
            cause = (
                f"go took the results of {some_of(sorted(self.cached))} from its cache, and did not run them"
            )
            yield Notice("result-cached", cause, min(self.cached.values()), "run `go test` with -count=1")

    def _errors(self, build: str) -> str:
        errors = "".join(text for text in self.build_output[build] if not text.startswith("# "))
        return f"it does not build: {errors or 'the compiler gave no reason'}"
