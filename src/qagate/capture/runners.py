"""How to ask the common test runners for a report. The extra words never reach a run's `command`."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from qagate.capture.runner_env import is_inherited, value_for, with_module_path, with_variable
from qagate.text.runner_calls import RunnerCall, find_runner, loose_words, read_args
from qagate.text.runner_flags import GO, PYTEST
from qagate.text.selection import runners_of, telling_words
from qagate.text.wrappers import wrapper_of

_PLAYWRIGHT_REPORT = "PLAYWRIGHT_JSON_OUTPUT_FILE"


class Asked(NamedTuple):
    """The command to run, and the report that it will then write."""

    words: list[str]
    report: str | None
    env: Mapping[str, str] = {}
    # For a runner whose report is its standard output: what to show of each line.
    shown: Callable[[bytes], bytes] | None = None


def ask_for_report(words: Sequence[str], folder: Path, scratch: Path, *, has_own: bool) -> Asked:
    """`has_own` says that the user named a report, so that only what helps beside it is added."""
    call = find_runner(words)
    if call is None or (has_own and call.runner not in (PYTEST, GO)):
        return Asked(list(words), None)
    if call.runner is GO and has_own:
        return Asked(_go_words(call), None)
    return _ASKS[call.runner.name](call, folder, scratch)


def env_flags_for(words: Sequence[str]) -> list[str]:
    """The words that qagate's own environment adds to the runner's, as far as they choose tests or stop."""
    wrapper = wrapper_of(words)
    names = wrapper.variables if wrapper else {}
    settings = [
        f"{name}={os.environ[name]}" for name in names if os.getenv(name) and is_inherited(words, name)
    ]
    return settings + [
        word
        for runner in runners_of(words)
        if runner.variable and is_inherited(words, runner.variable)
        for word in telling_words(runner, os.environ.get(runner.variable, ""))
    ]


def _with_flags(call: RunnerCall, *flags: str) -> list[str]:
    """Last, so that they win and take no other word as a value, but before any `--`."""
    end = call.args.index("--") if "--" in call.args else len(call.args)
    return [*call.head, *call.args[:end], *flags, *call.args[end:]]


def _values(call: RunnerCall, *flags: str) -> list[str]:
    return [arg.value or "" for arg in read_args(call.runner, call.args) if arg.flag in flags]


def _pytest(call: RunnerCall, folder: Path, scratch: Path) -> Asked:
    # Its environment may have neither qagate nor any reporter, and JUnit XML hides reruns and deselection.
    shutil.copy(Path(__file__).with_name("pytest_reporter.py"), scratch / "qagate_reporter.py")
    head, env = with_module_path(call.head, folder, scratch)
    return Asked([*head, "-p", "qagate_reporter", *call.args], str(scratch / "qagate_reporter.jsonl"), env)


def _playwright(call: RunnerCall, folder: Path, scratch: Path) -> Asked:
    report = value_for(call.head, _PLAYWRIGHT_REPORT) or str(scratch / "playwright.json")
    head, env = with_variable(call.head, _PLAYWRIGHT_REPORT, report)
    named = _values(call, "--reporter")
    # `--reporter` takes the place of those in the configuration file, and `--add-reporter` does not.
    adds = not named and _can_add_reporter(folder)
    flag, own = (
        ("--add-reporter", _values(call, "--add-reporter")) if adds else ("--reporter", named or ["list"])
    )
    reporters = dict.fromkeys([*(own[-1].split(",") if own else ()), "json"])
    return Asked(_with_flags(call._replace(head=head), f"{flag}={','.join(reporters)}"), report, env)


def _can_add_reporter(folder: Path) -> bool:
    """Whether the project's Playwright is recent enough to have the flag."""
    programs = (one / "node_modules/playwright/lib/program.js" for one in (folder, *folder.parents))
    program = next(filter(os.path.isfile, programs), None)
    return program is not None and b"--add-reporter" in program.read_bytes()


def _jest(call: RunnerCall, _folder: Path, scratch: Path) -> Asked:
    flags = [] if _values(call, "--json") else ["--json"]
    if own := _values(call, "--outputfile"):
        return Asked(_with_flags(call, *flags), own[-1])
    report = str(scratch / "jest.json")
    return Asked(_with_flags(call, *flags, f"--outputFile={report}"), report)


def _vitest(call: RunnerCall, _folder: Path, scratch: Path) -> Asked:
    # On a terminal it would otherwise keep watching.
    flags = [] if _values(call, "run", "--run") else ["--run"]
    reporters = _values(call, "--reporter", "--reporters")
    if own := _values(call, "--outputfile", "--outputfile.json"):
        return Asked(_with_flags(call, *flags), own[-1])
    flags += [] if reporters else ["--reporter=default"]
    flags += [] if "json" in reporters else ["--reporter=json"]
    own_reporter = shutil.copy(Path(__file__).with_name("vitest_reporter.mjs"), scratch)
    flags.append(f"--reporter={own_reporter}")
    report = str(scratch / "vitest.json")
    return Asked(_with_flags(call, *flags, f"--outputFile.json={report}"), report)


def _go(call: RunnerCall, _folder: Path, scratch: Path) -> Asked:
    report = str(scratch / "go-test.jsonl")
    if _values(call, "-json"):
        return Asked(_go_words(call), report, shown=lambda line: line)
    return Asked(_go_words(call, "-json"), report, shown=_go_output)


def _go_words(call: RunnerCall, *flags: str) -> list[str]:
    args = read_args(GO, call.args)
    inherited = read_args(GO, loose_words(value_for(call.head, "GOFLAGS") or ""))
    # With no count, Go may give an earlier run's results, whatever has changed outside its own files.
    count = [] if any(arg.flag == "-count" for arg in (*inherited, *args)) else ["-count=1"]
    # Go wants -C before every other flag.
    first = len(args[0].words) if args and args[0].flag == "-C" else 0
    return [*call.head, *call.args[:first], *flags, *count, *call.args[first:]]


def _go_output(line: bytes) -> bytes:
    try:
        return str(orjson.loads(line).get("Output", "")).encode()
    except (orjson.JSONDecodeError, AttributeError):
        return line


_ASKS: dict[str, Callable[[RunnerCall, Path, Path], Asked]] = {
    "pytest": _pytest,
    "playwright": _playwright,
    "jest": _jest,
    "vitest": _vitest,
    "go": _go,
}
