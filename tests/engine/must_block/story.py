"""A green story, the same story with one fault planted in it, and how either is judged in memory."""

import hashlib
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from engine.memory import FILES, NOW, FakeWorld, changes, judge_lines, lines_of, setup_of
from gate.rows import NEW, OLD
from logs.writers import jsonl

from qagate.adapters.document import Document
from qagate.adapters.ledger.batching import Batcher
from qagate.checks.logs.formats.native import ADAPTER
from qagate.checks.logs.formats.registry import open_log
from qagate.engine.request import CheckFiles, Input
from qagate.engine.world import AddedLines, Alike, Ancestor, BuiltFile, CommitLine, FileComparison

CART, LOGIN, MANUAL = FILES
# A commit that differs from the candidate only in the manual, and one that the clone lacks.
DOCS, UNKNOWN = "c3" * 20, "d4" * 20
COMMITS = {OLD: {CART: "0"}, DOCS: {MANUAL: "0"}}
EARLIER, LONG_AGO = "2026-12-01T11:00:00Z", "2026-01-01T00:00:00Z"
RED = {"exit_code": 1}


class Fault(NamedTuple):
    name: str
    # The finding that the manual promises.
    code: str
    green: dict
    faulty: dict


def fault(name, code, green, faulty=None, /, then=(), **setting):
    """`green` and `faulty` are rows. `then` is what the fault changes in the setting, which `Story` takes."""
    planted = setting | {"rows": green if faulty is None else faulty} | dict(then)
    return Fault(name, code, setting | {"rows": green}, planted)


def void(name):
    return [{"type": "void", "run": name, "reason": "a broken machine", "by": "tester", "time": NOW}]


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


class StoryWorld(FakeWorld):
    """OLD is the candidate's parent, and the past is what the ledger holds."""

    def __init__(self, rows, commits=(), files=FILES, disk=(), added=(), drops=(), checks=None, **known):
        super().__init__(COMMITS | dict(commits), files, **known)
        self._rows, self._disk, self._added = rows, dict(disk), dict(added)
        self._drops, self._checks = drops, checks

    def _rows_of(self, run, record_type):
        name = self._rows[run.line - 1]["id"]
        return [row for row in self._rows if row.get("run") == name and row.get("type") == record_type]

    def steps(self, sources):
        files = [self._commits[source.commit] | dict(source.edits) for source in sources]
        return tuple(FileComparison(changes(*pair)) for pair in zip(files[:1] + files, files, strict=False))

    def ancestors(self, commit, most):
        return (Ancestor(commit, commit[::-1]),)

    def results(self, runs, globs):
        def matching(run):
            rows = [row for row in self._rows_of(run, None) if row["test"]]
            return [row for row in rows if any(fnmatch(row["test"], glob) for glob in globs)]

        return tuple(tuple(Alike(row["status"], (row["test"],)) for row in matching(run)) for run in runs)

    def records(self, runs, record_type):
        def past(run):
            rows = [self._rows[run.line - 1], *self._rows_of(run, record_type)]
            _, *records = Batcher(None, rules=2).read([(1, lines_of(rows))])
            return tuple(record.as_past() for record in records)

        return tuple(map(past, runs))

    def commit_lines(self, word, start):
        return tuple(CommitLine(NEW, glob) for glob in self._drops)

    def fixed_checks(self, source):
        return self._checks

    def built(self, pattern):
        """A file whose content is None cannot be read."""
        return tuple(
            BuiltFile(path, text and sha256(text), None if text else "cannot be read")
            for path, text in self._disk.items()
            if fnmatch(path, pattern)
        )

    def files_ending(self, suffixes):
        return tuple(path for path in self._commits[NEW] if path.endswith(suffixes))

    def with_code(self, paths):
        return paths

    def renames(self, start):
        return ()

    def added_lines(self, start, paths):
        return tuple(AddedLines(path, spans, False) for path, spans in self._added.items() if path in paths)


class Story:
    """It can be judged many times, and reads its policy once. `setting` is what `setup_of` takes."""

    def __init__(self, rows, world=(), options=None, asked=(), logs=None, **setting):
        self._lines, self._world = lines_of(rows), StoryWorld(rows, **dict(world))
        self._options, self._asked, self._setting = options, dict(asked), setting
        self._logs = None if logs is None else [jsonl(events).encode() for events in logs]

    @cached_property
    def _setup(self):
        return setup_of(**self._setting)

    def judge(self):
        asked = dict(self._asked)
        if self._logs is not None:
            files = tuple(_opened(f"{index}.jsonl", log) for index, log in enumerate(self._logs))
            asked["check_files"] = {"logs": (CheckFiles(files, () if files else ("*.jsonl",)),)}
        return judge_lines(self._lines, self._setup, self._world, self._options, **asked)


class _InMemory(Document):
    def __init__(self, name, content):
        super().__init__(Path(name))
        self._content, self._head = content, content.decode()

    def chunks(self):
        yield self._content


def _opened(name, content):
    log = open_log(_InMemory(name, content), name, ADAPTER)
    return Input(name, log.format, is_report=False), log
