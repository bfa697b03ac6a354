"""A pytest plugin that links tests to scenarios, and logs a session in the format of pytest-reportlog.

`qagate run` copies this file for a pytest whose environment may lack qagate. So it imports only pytest and
the standard library, and keeps to what Python 3.8 can run.
"""

from __future__ import annotations

import copy
import json
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any, Generator, Iterator  # noqa: UP035

import pytest

# observing.py knows a deselected test by this message.
_DESELECTED = "deselected"
_NOT_REACHED = "pytest stopped at an earlier failure"
_USAGE = 'scenario(*ids, level=None): what the test proves, as in scenario("PAY-01", level="L2")'
_MESSAGE_CHARS = 16_000
# Only the copy is loaded as a plugin, and its log lies beside it.
_LOG = Path(__file__).with_suffix(".jsonl")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    """pytest exits here as it does for a mistyped flag, before any session could report the failure."""
    outcome = yield
    if outcome.excinfo:
        _, error, trace = outcome.excinfo
        if conftest := _conftest_in(trace, early_config):
            Reporter(early_config, _LOG).fail_to_start(conftest, error)


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main() -> Generator[None, Any, None]:
    """An error that escapes pytest as it tidies up makes Python exit with 1, as a failed test does."""
    outcome = yield
    if outcome.excinfo:
        # exit_causes.py reads this. The notes may be written before or after it.
        _LOG.with_suffix(".crash").write_text(outcome.excinfo[0].__name__, encoding="utf-8")


def pytest_configure(config: pytest.Config) -> None:
    add_marker(config)
    config.pluginmanager.register(Reporter(config, _LOG))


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
    """Under xdist the controller writes the log; only its workers know what was deselected, and loaded."""

    def __init__(self, config: pytest.Config, path: Path | None) -> None:
        self._to_controller: dict[str, Any] | None = getattr(config, "workeroutput", None)
        self._file = path.open("w", encoding="utf-8", buffering=1) if path and not is_worker(config) else None
        self._config = config
        self._deselected: dict[str, Any] = {}
        self._reached: set[str] = set()
        self._files: set[str] = set()
        self._session: pytest.Session | None = None
        self._was_interrupted = False
        self._failures = 0
        self._broken_fixture: str | None = None
        self._write("SessionStart")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def fail_to_start(self, conftest: str, error: BaseException) -> None:
        cause = error.__cause__ or error
        why = traceback.format_exception_only(type(cause), cause)[-1][:_MESSAGE_CHARS]
        self._files.update(_imported_files(), _files_in(error))
        self._write("CollectReport", nodeid=conftest, outcome="failed", longrepr=why)
        # As after any other file that fails to load: the tests that never ran are unaccounted for.
        self._finish(pytest.ExitCode.INTERRUPTED, stopped_early=False)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: Any) -> None:
        """pytest would blame the folder. The report carries the name from an xdist worker."""
        if call.when == "collect" and call.excinfo:
            report.qagate_conftest = _conftest_in(call.excinfo.tb, self._config)
            self._files.update(_files_in(call.excinfo.value))

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        """A test file that fails to import is in no list of modules."""
        if isinstance(collector, pytest.File):
            self._files.add(str(getattr(collector, "path", None) or collector.fspath))

    def pytest_collection_finish(self) -> None:
        """A test may take a module out of `sys.modules` before the end."""
        self._files.update(_imported_files())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, Any, None]:
        self._files.update(_imported_files())
        if self._to_controller is not None:
            self._to_controller["qagate_files"] = json.dumps(sorted(self._files))
        elif vars(session).get("exitstatus") == pytest.ExitCode.TESTS_FAILED:
            # On the class it reads the same, and a plugin that sets it to 1 again leaves a trace.
            type(session).exitstatus = vars(session).pop("exitstatus")
        yield

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._failures += report.failed
        if not report.passed:
            about = _about(report)
            about["nodeid"] = getattr(report, "qagate_conftest", None) or about["nodeid"]
            self._write("CollectReport", **about)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, None]:
        """pytest blames the last test for a fixture that many shared. The report carries it from a worker."""
        outcome = yield
        if call.when == "teardown" and call.excinfo and not outcome.excinfo:
            outcome.get_result().qagate_fixture = next(_shared_fixtures_in(call.excinfo.value), None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and (fixture := getattr(report, "qagate_fixture", None)):
            self._broken_fixture = fixture
        self._reached.add(report.nodeid)
        self._failures += report.failed and not hasattr(report, "wasxfail")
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
        output = getattr(node, "workeroutput", {})
        self._deselected.update(output.get("qagate_deselected", {}))
        self._files.update(json.loads(output.get("qagate_files", "[]")))

    def pytest_keyboard_interrupt(self) -> None:
        """Also called for `pytest.exit`, which can drop the remaining tests and still exit with 0."""
        self._was_interrupted = True

    def pytest_unconfigure(self) -> None:
        """Later than the session's finish, where other plugins may still change the exit status."""
        for nodeid, properties in self._deselected.items():
            self._skip(nodeid, properties, _DESELECTED)
        if session := self._session:
            # After -x, a failure that the gate lets through must not take the later tests with it.
            items = getattr(session, "items", ()) if session.shouldfail else ()
            left = [item for item in items if item.nodeid not in self._reached]
            for item in left:
                self._skip(item.nodeid, item.user_properties, _NOT_REACHED)
            status = pytest.ExitCode.INTERRUPTED if self._was_interrupted else session.exitstatus
            # xdist's controller has no items, and knows only that it told its workers to stop.
            is_cut_short = self._was_interrupted and bool(session.shouldfail or session.shouldstop)
            self._finish(status, stopped_early=bool(left) or is_cut_short, cause=self._other_cause(session))
        elif self._file:
            self._file.close()

    def _other_cause(self, session: pytest.Session) -> str | None:
        if self._broken_fixture:
            return f"the fixture `{self._broken_fixture}`, which tests share, failed as it was torn down"
        coverage = self._config.pluginmanager.get_plugin("_cov")
        options = getattr(coverage, "options", None)
        floor, total = getattr(options, "cov_fail_under", None), getattr(coverage, "cov_total", None)
        if floor and total is None and getattr(options, "no_cov_on_fail", False):
            return f"with --no-cov-on-fail, coverage was not held against its floor of {floor:g}%"
        # A plugin fails the session by counting a failure of its own, or by setting the status.
        if session.testsfailed > self._failures:
            if floor and total is not None and total < floor:
                return f"coverage is {total:.2f}%, under its floor of {floor:g}%"
            return "a plugin counted a failure that is no test's"
        if session.exitstatus != pytest.ExitCode.TESTS_FAILED:
            return None
        return "a plugin or a conftest.py also set the exit status" if "exitstatus" in vars(session) else None

    def _finish(self, status: int, *, stopped_early: bool, cause: str | None = None) -> None:
        if self._file:
            # pytest_notes.py reads this. It appears whole or not at all, should pytest be killed.
            draft = Path(self._file.name).with_suffix(".draft")
            files = sorted(filter(os.path.isabs, self._files))
            notes = {"stopped_early": stopped_early, "files": files, "other_cause": cause}
            draft.write_text(json.dumps(notes), encoding="utf-8")
            draft.replace(draft.with_suffix(".notes"))
            self._write("SessionFinish", exitstatus=int(status))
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


def _imported_files() -> Iterator[str]:
    for module in list(sys.modules.values()):
        # Even `isinstance` or `getattr` would make a lazy module import itself.
        if issubclass(type(module), ModuleType):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                yield file


def _files_in(error: BaseException) -> Iterator[str]:
    """Python forgets each module that was being imported when an import failed."""
    for one in (error, error.__cause__ or error):
        yield from (frame.f_code.co_filename for frame, _ in traceback.walk_tb(one.__traceback__))
        if isinstance(one, SyntaxError) and one.filename:
            yield one.filename


def _shared_fixtures_in(error: BaseException) -> Iterator[str]:
    """Those that outlive a test, and whose teardown raised this error or one in its group."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        owner: Any = frame.f_locals.get("self")
        if type(owner).__name__ == "FixtureDef" and owner.scope != "function":
            yield owner.argname
    if type(error).__name__.endswith("ExceptionGroup"):
        for inner in getattr(error, "exceptions", ()):
            yield from _shared_fixtures_in(inner)


def _conftest_in(trace: TracebackType | None, config: pytest.Config) -> str | None:
    """The conftest.py that was being loaded. The error does not name it if a plugin that it lists failed."""
    for frame, _ in traceback.walk_tb(trace):
        if frame.f_code.co_name == "_importconftest" and "conftestpath" in frame.f_locals:
            return Path(os.path.relpath(frame.f_locals["conftestpath"], config.rootpath)).as_posix()
    return None


def _both_ends(text: str) -> str:
    half = _MESSAGE_CHARS // 2
    return text if len(text) <= _MESSAGE_CHARS else f"{text[:half]}\n[… cut …]\n{text[-half:]}"


def _about(report: pytest.CollectReport | pytest.TestReport) -> dict[str, Any]:
    detail: Any = report.longrepr
    fields: dict[str, Any] = {"nodeid": _test_id(report.nodeid), "outcome": report.outcome}
    if getattr(detail, "reprcrash", None):
        fields["longrepr"] = {"reprcrash": {"message": _both_ends(_error_and_traceback(detail))}}
    else:
        fields["longrepr"] = _both_ends(str(detail[-1] if isinstance(detail, tuple) else detail or ""))
    if hasattr(report, "wasxfail"):
        fields["wasxfail"] = report.wasxfail
    return fields


def _error_and_traceback(detail: Any) -> str:
    """The error comes first, since the first line is a failure's heading."""
    error, bare = str(detail.reprcrash.message), copy.deepcopy(detail)
    # A fixture's value may be a credential, and a ledger is kept and shared.
    for frames, _, _ in getattr(bare, "chain", ()):
        for frame in frames.reprentries:
            frame.reprfuncargs = frame.reprlocals = None
    printed = str(bare).strip("\n")
    # Under `--tb=no` or `pytrace=False` there are no frames, and pytest only repeats the error.
    return error if printed.startswith("E ") or printed.strip() in error else f"{error}\n\n{printed}"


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
