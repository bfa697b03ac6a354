"""The JSON lines of pytest-reportlog: one for each phase of each attempt at a test."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, epoch_time, message, outcome, seconds
from qagate.adapters.reports.shapes import Json, checked, child, has_keys, json_line, test_id, text
from qagate.model.errors import Unreadable
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status

manifest = Manifest(
    name="pytest-reportlog",
    version="1",
    tells=(
        "tests",
        "reruns",
        "collection errors",
        "interruptions",
        "exit status",
        "scenarios, levels and facts",
    ),
    needs="pytest --report-log=FILE, with pytest-reportlog installed",
)

_STATUSES: dict[str, Status] = {
    "passed": "passed",
    "failed": "failed",
    "skipped": "skipped",
    "rerun": "failed",
}
_FINE, _TESTS_FAILED, _INTERRUPTED, _NO_TESTS = 0, 1, 2, 5
_PHASES = ("setup", "call", "teardown")
_CAUSE = re.compile(r"^E {3}([\w.]+: .*)", re.MULTILINE)


def recognises(head: str) -> bool:
    return has_keys(head.lstrip().partition("\n")[0], r"\$report_type")


def read(document: Document) -> Iterator[Item]:
    rules = document.rules
    session: _Session | None = _Session(rules)
    for number, line in document.lines():
        row = json_line(number, line)
        kind = row.get("$report_type")
        if kind == "SessionStart" and session and session.begun:
            yield from session.finish(None, number)
            session = None
        try:
            if kind == "SessionFinish":
                yield from (session or _Session(rules)).finish(row, number)
                session = None
            elif kind != "WarningMessage":
                session = session or _Session(rules)
                yield from session.add(row, number)
        except Unreadable as error:
            raise Unreadable(error.cause, number, error.fix) from None
    if session:
        yield from session.finish(None, None)


class _Attempt:
    def __init__(self, test: str, row: Json, line: int) -> None:
        self.result = Result(status="skipped", test=test, line=line, time=epoch_time(row.get("start")))
        self.labels = Labels()
        self.rerun = False
        self.subtests: set[Status] = set()

    def add(self, row: Json, line: int) -> None:
        result = self.result
        status, detail = outcome(row.get("outcome"), _STATUSES, _detail(row))
        own_call = row.get("when") == "call" and row["$report_type"] == "TestReport"
        # A subtest or a fixture can fail a test, but only the test's own call can pass it.
        decides = status == "failed" or own_call or (status == "skipped" and row.get("when") == "setup")
        if decides and result.status != "failed":
            result.status, result.message, result.line = status, detail, line
        if own_call:
            result.duration = seconds(row.get("duration"))
        elif row.get("when") == "call":
            self.subtests.add(status)
        self.rerun |= row.get("outcome") == "rerun"
        for pair in checked(row.get("user_properties", []), list, "`user_properties`"):
            if isinstance(pair, list) and len(pair) == 2:
                self.labels.add(str(pair[0]), pair[1])
        result.scenarios, result.tags = self.labels.scenarios, self.labels.tags
        result.level, result.facts = self.labels.level, self.labels.facts


class _Session:
    def __init__(self, rules: int) -> None:
        self.rules = rules
        self.begun = self.failed = False
        # By test and xdist worker, since workers' lines are interleaved.
        self.running: dict[tuple[str, str], _Attempt] = {}
        self.awaiting_rerun: dict[str, Result] = {}

    def add(self, row: Json, line: int) -> Iterator[Result]:
        self.begun = True
        kind = text(row, "$report_type", required=True)
        if kind == "CollectReport":
            status, detail = outcome(row.get("outcome"), _STATUSES, _detail(row))
            if status != "passed":
                self.failed |= status == "failed"
                test = text(row, "nodeid") or "(collection)"
                yield Result(status=status, test=test, message=detail, line=line)
        elif kind.casefold().endswith("testreport"):
            yield from self._phase(row, line)

    def _phase(self, row: Json, line: int) -> Iterator[Result]:
        test, phase = test_id(text(row, "nodeid", required=True)), row.get("when")
        key = (test, text(row, "worker_id"))
        if phase not in _PHASES:
            # A worker crashed, and the line does not say which.
            key = next((other for other in self.running if other[0] == test), key)
        elif phase == "setup" and key in self.running:
            yield from self._close(key)
        if key not in self.running:
            self.running[key] = _Attempt(test, row, line)
        self.running[key].add(row, line)
        if phase not in ("setup", "call"):
            yield from self._close(key)

    def _close(self, key: tuple[str, str]) -> Iterator[Result]:
        attempt = self.running.pop(key)
        result = attempt.result
        if attempt.rerun:
            self.awaiting_rerun[key[0]] = result
            return
        if result.status == "passed" and attempt.subtests == {"skipped"} and self.rules > 1:
            result.status, result.message = "skipped", "each of its subtests was skipped"
        earlier = self.awaiting_rerun.pop(key[0], None)
        if earlier and result.status == "passed":
            result.status, result.message = "flaky", earlier.message
        elif earlier and result.status == "skipped":
            result = earlier
        self.failed |= result.status == "failed"
        yield result

    def finish(self, row: Json | None, line: int | None) -> Iterator[Item]:
        unfinished = [attempt.result for attempt in self.running.values()]
        yield from (
            result for result in [*unfinished, *self.awaiting_rerun.values()] if result.status == "failed"
        )
        code = row.get("exitstatus") if row else None
        if unfinished:
            yield Notice(
                "run-incomplete", f"pytest stopped before `{unfinished[0].test}` finished", unfinished[0].line
            )
        elif row is None:
            yield Notice(
                "run-incomplete",
                "the log has no end of session, so pytest was killed or is still running",
                line,
            )
        elif code == _INTERRUPTED:
            yield Notice("run-incomplete", "pytest says that it was interrupted", line)
        elif code not in (_FINE, _NO_TESTS) and not (code == _TESTS_FAILED and self.failed):
            yield Notice(
                "run-failed", f"pytest exited with status {code}, which no failed test explains", line
            )


def _detail(row: Json) -> str | None:
    report = row.get("longrepr")
    if "wasxfail" in row:
        return message("expected to fail", row["wasxfail"])
    if isinstance(report, dict):
        return message(child(report, "reprcrash").get("message"))
    # A collection error is a traceback, whose first line says nothing of the cause.
    if isinstance(report, str) and (causes := _CAUSE.findall(report)):
        return message(causes[-1], report)
    # A skip is a file, a line and a reason.
    return message(report[-1] if isinstance(report, list) and report else report)
