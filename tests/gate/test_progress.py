"""Long work shows signs of life on a terminal, and nowhere else."""

import io
import threading
from pathlib import Path

import pytest

from qagate.adapters.memory import note_reading
from qagate.cli import progress


class Stream(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty, self.written = lambda: is_terminal, threading.Event()

    def flush(self):
        self.written.set()


@pytest.mark.parametrize(
    ("is_terminal", "quiet_seconds", "is_shown"),
    [
        pytest.param(True, 0, True, id="long work on a terminal"),
        pytest.param(True, 600, False, id="short work on a terminal"),
        pytest.param(False, 0, False, id="long work in a log"),
    ],
)
def test_progress(monkeypatch, is_terminal, quiet_seconds, is_shown):
    stream = Stream(is_terminal)
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet_seconds)
    note_reading(Path("out/\x1b[2Jreport.xml"))
    with progress.working():
        stream.written.wait(60 if is_shown else 0.4)
    text = stream.getvalue()
    assert ("report.xml" in text, bool(text)) == (is_shown, is_shown)
    assert "\x1b" not in text
    assert not text.rstrip("\r").rpartition("\r")[2].strip(), "the line is left blank"
