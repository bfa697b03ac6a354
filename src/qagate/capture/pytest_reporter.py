"""A pytest plugin that links tests to scenarios, and logs a session in the format of pytest-reportlog.

`qagate run` copies this file for a pytest whose environment may lack qagate. So it imports only pytest and
the standard library, and keeps to what Python 3.8 can run.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Iterator  # noqa: UP035

import pytest

# observing.py knows a deselected test by this message.
_DESELECTED = "deselected"
_NOT_REACHED = "pytest stopped at an earlier failure"
_USAGE = 'scenario(*ids, level=None): what the test proves, as in scenario("PAY-01", level="L2")'
_MESSAGE_CHARS = 16_000


def pytest_configure(config: pytest.Config) -> None:
    """Called only for the copy, whose log lies beside it."""
    add_marker(config)
    config.pluginmanager.register(Reporter(config, Path(__file__).with_suffix(".jsonl")))


def add_marker(config: pytest.Config) -> None:
    if not config.pluginmanager.has_plugin("qagate-marker"):
        config.addinivalue_line("markers", _USAGE)
        config.pluginmanager.register(_Marker(), "qagate-marker")


class _Marker:
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            item.user_properties.extend(_properties(item))

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        levels: dict[str, object] = {}
        for node, mark in item.iter_markers_with_node("scenario"):
            level = mark.kwargs.get("level")
            if set(mark.kwargs) - {"level"} or not (mark.args or level):
                pytest.fail(f"write the marker as {_USAGE}", pytrace=False)
            if level and levels.setdefault(node.nodeid, level) != level:
                pytest.fail("its scenario markers give two levels, and a test has one", pytrace=False)


def _properties(item: pytest.Item) -> Iterator[tuple[str, str]]:
    marks = list(item.iter_markers("scenario"))
    groups = [arg if isinstance(arg, (list, tuple)) else [arg] for mark in marks for arg in mark.args]
    for scenario in dict.fromkeys(str(name) for group in groups for name in group):
        yield "scenario", scenario
    # The closest marker comes first, so a test's level wins over its class's.
    for level in [mark.kwargs["level"] for mark in marks if mark.kwargs.get("level")][:1]:
        yield "level", str(level)


class Reporter:
    """Under xdist the controller writes the log; only its workers know what was deselected."""

    def __init__(self, config: pytest.Config, path: Path | None) -> None:
        self._to_controller: dict[str, Any] | None = getattr(config, "workeroutput", None)
        self._file = path.open("w", encoding="utf-8", buffering=1) if path and not is_worker(config) else None
        self._deselected: dict[str, Any] = {}
        self._reached: set[str] = set()
        self._session: pytest.Session | None = None
        self._was_interrupted = False
        self._write("SessionStart")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._write("CollectReport", **_about(report))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reached.add(report.nodeid)
        is_subtest = type(report).__name__.lower() == "subtestreport"
        self._write(
            "SubTestReport" if is_subtest else "TestReport",
            when=report.when,
            duration=report.duration,
            worker_id=getattr(report, "worker_id", ""),
            user_properties=report.user_properties,
            **_about(report),
        )

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        # Some plugins pass stand-ins for tests that they never collected.
        real = [item for item in items if isinstance(item, pytest.Item)]
        self._deselected.update({item.nodeid: list(_properties(item)) for item in real})
        if self._to_controller is not None:
            self._to_controller["qagate_deselected"] = self._deselected

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._deselected.update(getattr(node, "workeroutput", {}).get("qagate_deselected", {}))

    def pytest_keyboard_interrupt(self) -> None:
        """Also called for `pytest.exit`, which can drop the remaining tests and still exit with 0."""
        self._was_interrupted = True

    def pytest_unconfigure(self) -> None:
        """Later than the session's finish, where other plugins may still change the exit status."""
        for nodeid, properties in self._deselected.items():
            self._skip(nodeid, properties, _DESELECTED)
        if session := self._session:
            # After -x, a failure that the gate lets through must not take the later tests with it.
            if session.shouldfail:
                for item in getattr(session, "items", ()):
                    if item.nodeid not in self._reached:
                        self._skip(item.nodeid, item.user_properties, _NOT_REACHED)
            status = pytest.ExitCode.INTERRUPTED if self._was_interrupted else session.exitstatus
            self._write("SessionFinish", exitstatus=int(status))
        if self._file:
            self._file.close()

    def _skip(self, nodeid: str, properties: object, why: str) -> None:
        test = {"nodeid": _test_id(nodeid), "user_properties": properties}
        self._write("TestReport", when="setup", outcome="skipped", longrepr=why, **test)
        self._write("TestReport", when="teardown", outcome="passed", **test)

    def _write(self, kind: str, **fields: Any) -> None:
        if self._file:
            line = _encoded({"$report_type": kind, **fields})
            # A test's id or message may hold half of a surrogate pair, which is not valid JSON.
            self._file.write(line.encode(errors="replace").decode() + "\n")


def is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def _about(report: pytest.CollectReport | pytest.TestReport) -> dict[str, Any]:
    detail: Any = report.longrepr
    crash = getattr(detail, "reprcrash", None)
    text = crash.message if crash else detail[-1] if isinstance(detail, tuple) else detail or ""
    fields = {
        "nodeid": _test_id(report.nodeid),
        "outcome": report.outcome,
        "longrepr": str(text)[:_MESSAGE_CHARS],
    }
    if hasattr(report, "wasxfail"):
        fields["wasxfail"] = report.wasxfail
    return fields


def _test_id(nodeid: str) -> str:
    """As qagate reads it from --junitxml, so that a catalog's globs and a waiver match either."""
    address, bracket, parameters = nodeid.partition("[")
    file, *names = address.split("::")
    module = (file[:-3] if file.endswith(".py") else file).replace("/", ".")
    return f"{'.'.join([module, *names[:-1]])}::{names[-1]}{bracket}{parameters}" if names else nodeid


def _encoded(row: dict[str, Any]) -> str:
    # A property may be any object at all, and NaN is not JSON.
    pairs = [(str(name), _plain(value)) for name, value in row.get("user_properties", ())]
    return json.dumps({**row, "user_properties": pairs}, ensure_ascii=False)


def _plain(value: object) -> object:
    if isinstance(value, (list, tuple)):
        return [str(part) for part in value]
    is_number = isinstance(value, (int, float)) and abs(value) < 2**63
    return value if is_number or value is None else str(value)[:_MESSAGE_CHARS]
