"""What it adds to a real pytest suite to record the files that it loaded.

Two whole runs differ by more than that from noise alone, so the recording is timed where it happens. This
file is both a pytest plugin, which times the reporter's part, and a `qagate` that times its own.

    python benchmarks/loading.py PYTEST-COMMAND...     # in any project's repository
"""

import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
OWN_SUITE = [sys.executable, "-m", "pytest", "-q", "tests/engine", "tests/config", "tests/logs"]
_IN_REPORTER = ("pytest_collectstart", "pytest_collection_finish", "pytest_sessionfinish", "_finish")
_IN_QAGATE = ("session_notes", "loaded_fields")
_FIGURES = "QAGATE_BENCHMARK_FIGURES"
_TARGET = 0.03
_spent: list[float] = []


def _time(owner: object, name: str) -> None:
    function: Callable[..., Any] = getattr(owner, name)

    @functools.wraps(function)
    def timed(*args: Any, **kwargs: Any) -> Any:
        start = time.process_time()
        try:
            return function(*args, **kwargs)
        finally:
            _spent.append(time.process_time() - start)

    setattr(owner, name, timed)


def pytest_load_initial_conftests() -> None:
    for name in _IN_REPORTER:
        _time(sys.modules["qagate_reporter"].Reporter, name)


def pytest_unconfigure(config: Any) -> None:
    # The suite's CPU is this process's alone, which overstates the share where tests start others.
    config.add_cleanup(lambda: Path(os.environ[_FIGURES]).write_text(f"{time.process_time()} {sum(_spent)}"))


def loading_rows() -> Iterator[list[str]]:
    yield ["Suite", "Tests", "pytest's CPU", "Recording", "Share", "Target"]
    row = subprocess.check_output([sys.executable, __file__, *OWN_SUITE], cwd=HERE.parent, text=True)
    yield ["qagate's engine, configuration and logs", *row.strip().split(" | ")]


def main() -> None:
    # A project's own environment loads this file as a plugin, and need not have qagate.
    from qagate.capture import observing
    from qagate.commands.run import RunOptions, run
    from qagate.model.options import Options
    from qagate.project.opening import open_project

    for name in _IN_QAGATE:
        _time(observing, name)
    with tempfile.TemporaryDirectory() as scratch:
        figures = Path(scratch, "figures")
        Path(scratch, "loading_timer.py").symlink_to(Path(__file__).resolve())
        os.environ |= {_FIGURES: str(figures), "PYTHONPATH": scratch}
        command = [*sys.argv[1:], "-p", "loading_timer"]
        options = RunOptions(command=command, ledger=f"{scratch}/run.jsonl", output_to_stderr=True)
        outcome = run(open_project(Options(), None), options)
        if outcome.error:
            raise SystemExit(outcome.error)
        suite, in_reporter = map(float, figures.read_text().split())
    recording, tests = in_reporter + sum(_spent), sum(outcome.counts.values())
    target = f"{_TARGET:.0%}" + (": missed" if recording / suite > _TARGET else "")
    print(f"{tests:,} | {suite:.1f} s | {recording:.3f} s | {recording / suite:.2%} | {target}")


if __name__ == "__main__":
    main()
