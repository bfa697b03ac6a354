"""Looks for what else a known runner's exit code may mean, in a run that had a failed test.

A quarantine excuses a test, and nothing that hides behind its exit code. So a cause that cannot be ruled out
is named as one that was seen is.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import orjson

from qagate.adapters.reports.shapes import Json, child, children, error_text, text, walk
from qagate.capture.pytest_notes import session_notes
from qagate.model.errors import Unreadable
from qagate.project.evidence import EvidenceFile
from qagate.text.runner_flags import PYTEST, VITEST, Runner

_PLAYWRIGHT_REPORTERS = ("blob", "dot", "github", "html", "json", "junit", "line", "list", "null")
# What the go command itself prints once a package's tests are over.
_GO_CLOSING = re.compile(r"FAIL\s|exit status 1$|coverage: |\s*$")


def other_cause(runner: Runner, reports: Sequence[EvidenceFile], scratch: Path) -> str | None:
    try:
        return next(_causes(runner, reports, scratch), None)
    except (OSError, ValueError, Unreadable):
        return _unseen(runner)


def _causes(runner: Runner, reports: Sequence[EvidenceFile], scratch: Path) -> Iterator[str]:
    if runner is PYTEST:
        sessions = session_notes(scratch)
        is_seen = bool(sessions)
        yield from (session.other_cause for session in sessions if session.other_cause)
        yield from (f"pytest ended with {path.read_text('utf-8')}" for path in scratch.glob("*.crash"))
    elif runner is VITEST:
        is_seen = True
        yield from _vitest(_json(scratch / "qagate_vitest.json"))
    else:
        adapter, read = _READERS[runner.name]
        own = [file.path for file in reports if file.adapter and file.adapter.manifest.name == adapter]
        is_seen = bool(own)
        yield from (cause for path in own for cause in read(path))
    if not is_seen:
        yield _unseen(runner)


def _unseen(runner: Runner) -> str:
    return f"this report does not show whether {runner.name} also failed outside its tests"


def _json(path: Path) -> Json:
    found = orjson.loads(path.read_bytes())
    return found if isinstance(found, dict) else {}


def _vitest(notes: Json) -> Iterator[str]:
    yield from (f"Vitest had an error outside its tests: {error}" for error in notes["errors"])
    if notes["was_cancelled"]:
        yield "Vitest stopped before it had run every test"
    if notes["has_threshold"]:
        yield "Vitest has a coverage threshold, and after a failed test does not show whether it was met"


def _jest(path: Path) -> Iterator[str]:
    report = _json(path)
    if report.get("runExecError") or report.get("numRuntimeErrorTestSuites"):
        yield "a file failed outside its tests, as when a hook throws"
    snapshots = child(report, "snapshot")
    if snapshots.get("failure") and (snapshots.get("unchecked") or snapshots.get("filesRemoved")):
        yield "a snapshot is obsolete"
    if report.get("coverageMap") is not None:
        yield "Jest measured coverage, and after a failed test does not show whether a threshold was met"


def _playwright(path: Path) -> Iterator[str]:
    report = _json(path)
    config = child(report, "config")
    for error in children(report, "errors"):
        yield f"Playwright had an error outside its tests: {error_text(error)}"
    if config.get("failOnFlakyTests") and child(report, "stats").get("flaky"):
        yield "a test was flaky, which fails the run under `failOnFlakyTests`"
    for suite, _ in walk(children(report, "suites"), lambda suite: children(suite, "suites"), "title"):
        for spec in children(suite, "specs"):
            # As after a failure in a serial group, or in a project that others depend on.
            if any(_never_ran(test) for test in children(spec, "tests")):
                yield f"`{text(spec, 'title')}` did not run"
    for name, *_ in config.get("reporter") or ():
        if name not in _PLAYWRIGHT_REPORTERS:
            yield f"the reporter `{Path(name).name}` can fail the run, and nothing shows whether it did"


def _never_ran(test: Json) -> bool:
    return test.get("status") == "skipped" and test.get("expectedStatus") != "skipped"


def _go(path: Path) -> Iterator[str]:
    """A test binary prints `FAIL` alone on a line once it has run every test."""
    ended: set[str] = set()
    remarks = defaultdict(list)
    with path.open("rb") as lines:
        for event in (orjson.loads(line) for line in lines if line.startswith(b"{")):
            package, output = text(event, "Package"), event.get("Output", "")
            if output == "FAIL\n":
                ended.add(package)
            elif package in ended and not _GO_CLOSING.match(output):
                remarks[package].append(output.strip())
            elif event.get("Action") == "fail" and not event.get("Test"):
                if package not in ended:
                    yield f"{package} did not run all its tests, as after a panic or a timeout"
                elif remarks[package]:
                    yield f"{package} had more to say after its tests: {remarks[package][0]}"


# For each runner whose own report can tell: the adapter that knows that report, and what to look for in it.
_READERS: dict[str, tuple[str, Callable[[Path], Iterator[str]]]] = {
    "jest": ("jest", _jest),
    "playwright": ("playwright", _playwright),
    "go": ("go-test", _go),
}
