"""Runs a command in a process group of its own, so that a signal or a timeout reaches all of it."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, NamedTuple

from qagate.model.values import duration_text

# As a shell reports them.
NOT_FOUND, NOT_RUNNABLE, SIGNALLED = 127, 126, 128
STDERR = 2

_GRACE_SECONDS = 5.0
_POLL_SECONDS = 0.1
# Wrappers such as npm and timeout send one signal twice at once; that is not a person insisting.
_ECHO_SECONDS = 1.0
_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class Exit(NamedTuple):
    code: int
    # Why the command did not come to its own end.
    error: str | None = None
    # The signal that was sent to qagate meanwhile.
    signal: int | None = None
    has_started: bool = True


@dataclass(frozen=True, slots=True)
class Launch:
    words: Sequence[str]
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    timeout: float | None = None
    stdin: int | None = None
    stdout: int | IO[bytes] | None = None


def execute(launch: Launch, meanwhile: Callable[[], None] = lambda: None) -> Exit:
    """`meanwhile` is called a few times a second, and once more after the end."""
    received: list[int] = []
    with _noting_signals(received):
        try:
            process = _start(launch)
        except (OSError, ValueError) as error:
            code = NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_RUNNABLE
            cause = getattr(error, "strerror", None) or error
            return Exit(code, f"`{launch.words[0]}` could not be started: {cause}", has_started=False)
        stopped = True
        try:
            timed_out = _wait(process, launch.timeout, received, meanwhile)
            stopped = timed_out or bool(received) or process.returncode < 0
        finally:
            # A command that ends by itself may leave a daemon on purpose, as Gradle does.
            if stopped:
                _kill(process)
    meanwhile()
    code = SIGNALLED - process.returncode if process.returncode < 0 else process.returncode
    if received:
        return Exit(code, f"it was interrupted by {_name(received[0])}", received[0])
    if timed_out:
        return Exit(code, f"it timed out after {duration_text(launch.timeout or 0)}")
    return Exit(code, f"it was ended by {_name(-process.returncode)}" if process.returncode < 0 else None)


def execute_into(launch: Launch, report: str, shown: Callable[[bytes], bytes]) -> Exit:
    """For a runner that reports on its standard output. A file, unlike a pipe, never holds it up."""
    terminal = STDERR if launch.stdout == STDERR else sys.stdout.fileno()
    with open(report, "wb") as sink, open(report, "rb") as source:

        def echo() -> None:
            lines = source.readlines()
            if lines and not lines[-1].endswith(b"\n"):
                source.seek(-len(lines.pop()), os.SEEK_CUR)
            with suppress(OSError), open(terminal, "wb", closefd=False) as stream:
                stream.write(b"".join(map(shown, lines)))

        return execute(replace(launch, stdout=sink), echo)


def _wait(
    process: subprocess.Popen[bytes],
    timeout: float | None,
    received: list[int],
    meanwhile: Callable[[], None],
) -> bool:
    """Passes signals on until the process ends, and says whether its time ran out."""
    started, timed_out, handled, first_signal = time.monotonic(), False, 0, None
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
            return timed_out
        meanwhile()
        elapsed = time.monotonic() - started
        if len(received) > handled:
            handled = len(received)
            if first_signal is None:
                first_signal = elapsed
                _send(process, received[0])
            elif elapsed - first_signal > _ECHO_SECONDS:
                _kill(process)
        if timeout is not None and elapsed > timeout + _GRACE_SECONDS and timed_out:
            _kill(process)
        elif timeout is not None and elapsed > timeout and not timed_out:
            timed_out = True
            _send(process, signal.SIGTERM)


@contextmanager
def _noting_signals(received: list[int]) -> Iterator[None]:
    # Python lets only the main thread handle signals. One that is ignored, as under nohup, stays so.
    names = _FORWARDED if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {
        number: signal.signal(number, lambda sent, _frame: received.append(sent))
        for number in numbers
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _start(launch: Launch) -> subprocess.Popen[bytes]:
    program, flags = launch.words[0], 0
    if sys.platform == "win32":
        # Windows itself finds neither `npx.cmd` for `npx` nor a path that starts from the child's folder.
        program = shutil.which(str(launch.folder / program)) or shutil.which(program) or program
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [program, *launch.words[1:]],
        cwd=launch.folder,
        env={**os.environ, **launch.env},
        stdin=launch.stdin,
        stdout=launch.stdout,
        # A mere group would be a background job, which a terminal stops when it reads the keyboard.
        start_new_session=sys.platform != "win32",
        creationflags=flags,
    )


def _send(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, number)
        elif number == signal.SIGTERM:
            # Once the parent has gone, nothing could find its children.
            _kill(process)
        else:
            process.send_signal(signal.CTRL_BREAK_EVENT)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            subprocess.run(
                ["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False
            )
    process.kill()
    process.wait()


def _name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")
