"""Drives `run`, `import` and `prune` in this process, or in another where signals matter."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from qagate.commands import import_ as importing
from qagate.commands import prune as pruning
from qagate.commands import run as running
from qagate.model.options import Options
from qagate.project.opening import open_project

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def project_of(box, inner=""):
    return open_project(Options(), box.path / inner)


def python(code):
    return [sys.executable, "-S", "-c", code]


def run(box, command=(), *, inner="", **options):
    return running.run(project_of(box, inner), running.RunOptions(command=command, **options))


def import_(box, *reports, **options):
    labels = {name: options.pop(name) for name in ("eval", "arm") if name in options}
    return importing.import_reports(
        project_of(box), importing.ImportOptions(reports=reports, labels=labels, **options)
    )


def prune(box, ledger=None, **options):
    return pruning.prune(project_of(box), ledger, **options)


def rows(box, kind=None, ledger="run.jsonl"):
    found = [json.loads(line) for line in box.text(ledger).split("\n") if line]
    return [row for row in found if kind in (None, row.get("type"))]


def statuses(box, ledger="run.jsonl"):
    """Each result's status, by the last part of its test id."""
    return {row["test"].split("::")[-1]: row["status"] for row in rows(box, "result", ledger)}


@contextmanager
def started(box, *args):
    """Gives a Python process once the file `started` has appeared, and waits for it afterwards."""
    with subprocess.Popen([sys.executable, *args], cwd=box.path, stdin=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: (box.path / "started").exists() or process.poll() is not None)
            assert process.poll() is None
            yield process
            process.wait(120)
        finally:
            process.terminate()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
