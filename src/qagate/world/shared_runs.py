"""The runs that `qagate sync` has fetched, read from this clone's own refs. docs/sharing.md has the layout.

Anyone who can push can write there, so all of it is checked, and nothing in it is an error.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import orjson

from qagate.adapters.ledger.batching import Batcher
from qagate.adapters.ledger.types import to_record
from qagate.model.limits import LARGEST, LINE_BYTES, MIB
from qagate.model.records import (
    Batch,
    CheckRecord,
    End,
    FoldedItem,
    FoldedResults,
    Item,
    Notice,
    Record,
    Result,
    Run,
    Void,
)
from qagate.text.masking import unmasked
from qagate.world.objects import Objects
from qagate.world.repo import Repo, text

# A remote has one ref here for each day. A layout that this version could not read would get another name.
PUBLISHED = "refs/qagate/v1/"
_FETCHED = "refs/qagate/fetched/"
HEAD, BODY, VOID = ".head.json", ".records.jsonl", ".void.json"
HEAD_BYTES = MIB
BODY_BYTES = 256 * MIB
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ENTRY = re.compile(rf"([\w-]{{1,64}})({'|'.join(map(re.escape, (HEAD, BODY, VOID)))})", re.ASCII)

Row = dict[str, Any]


class Day(NamedTuple):
    name: str
    commit: str
    # Blob ids, by file name. None if the ref leads to no list of files.
    files: dict[str, str] | None


class Summary(NamedTuple):
    """What a head says of its run's records, so that they need not be read."""

    # How many there are of each type.
    records: dict[str, int]
    has_tested: bool
    saw_tests: bool
    has_failure: bool


@dataclass(slots=True, eq=False)
class SharedRun:
    day: str
    # What the names of its files start with.
    key: str
    run: Run
    end: End
    summary: Summary
    is_from_ci: bool
    head: Row
    void: Void | None = None
    void_row: Row | None = None


class DamagedRun(NamedTuple):
    day: str
    # None if the whole day is damaged.
    key: str | None
    cause: str


@dataclass(slots=True)
class Contents:
    # Oldest first.
    runs: list[SharedRun] = field(default_factory=list)
    damaged: list[DamagedRun] = field(default_factory=list)


def fetched(repo: Repo, canaries: Sequence[str] = ()) -> Iterator[FoldedItem]:
    """Each undamaged run, oldest first and once however many remotes have it, as its `Run`, its
    `FoldedResults`, its `End`, and any `Void`. No record names a file to read: none travels with a run.
    """
    store = SharedStore(repo, canaries)
    line = 1
    for shared in store.contents(store.days()).runs:
        run, end, summary = shared.run, shared.end, shared.summary
        count = sum(summary.records.values())
        # As though the store were one ledger.
        run.line, end.line, end.logs = line, line + count + 1, ()
        line += count + 2
        yield run
        unfold = partial(_unfolded, store, shared)
        yield FoldedResults(run, count, summary.has_tested, summary.saw_tests, summary.has_failure, unfold)
        yield end
        if shared.void:
            shared.void.line = line
            line += 1
            yield shared.void


def fetched_from(remote: str) -> str:
    """Where this clone keeps a remote's days. The name is hashed, since it may be a URL with a password."""
    return f"{_FETCHED}{hashlib.sha256(remote.encode(errors='replace')).hexdigest()[:12]}/v1/"


def summary_of(run: Run, items: Iterable[Item]) -> Summary:
    """Raises ValueError unless they are all valid records of this run."""
    types: Counter[str] = Counter()
    has_tested = saw_tests = has_failure = False
    for item in items:
        if isinstance(item, Notice):
            raise ValueError(item.message)
        record = item.common if isinstance(item, Batch) else item
        if record.run is not run or isinstance(record, End):
            raise ValueError("it holds a row that is not one of its records")
        types[type(record).__name__.lower()] += len(item.lines) if isinstance(item, Batch) else 1
        if isinstance(record, Result):
            has_tested |= record.status != "skipped"
            saw_tests |= (item.tests if isinstance(item, Batch) else [record.test]) != [run.suite]
            has_failure |= record.status in ("failed", "flaky")
        elif isinstance(record, CheckRecord):
            has_tested = saw_tests = True
            has_failure |= record.is_failure
    return Summary(dict(types), has_tested, saw_tests, has_failure)


class SharedStore:
    def __init__(self, repo: Repo, canaries: Sequence[str] = ()) -> None:
        self._repo, self._canaries, self._objects = repo, canaries, Objects(repo)

    def days(self, under: str = _FETCHED) -> list[Day]:
        listed = self._repo.ask("for-each-ref", "--format=%(objectname) %(refname)", under) or ""
        refs = [(row.partition(" ")[0], row.rpartition("/v1/")[2]) for row in listed.split("\n")]
        refs = [(commit, name) for commit, name in refs if _DAY.fullmatch(name)]
        trees = self._objects.read(
            [f"{commit}^{{commit}}^{{tree}}" for commit, _ in refs], "tree", LINE_BYTES
        )
        return [
            Day(name, commit, None if tree is None else _files(tree, len(commit) // 2))
            for (commit, name), tree in zip(refs, trees, strict=True)
        ]

    def contents(self, days: Iterable[Day]) -> Contents:
        found = Contents()
        by_key: dict[str, SharedRun] = {}
        for day in days:
            for one in self._runs_of(day):
                if isinstance(one, DamagedRun):
                    found.damaged.append(one)
                elif one.key not in by_key or one.void:
                    by_key[one.key] = one
        found.runs = sorted(by_key.values(), key=lambda one: (one.run.time, one.key))
        return found

    def lines(self, shared: SharedRun) -> list[bytes]:
        """Its records as ledger lines. Raises ValueError if they cannot be had."""
        (body,) = self._objects.read([shared.head["body"]], "blob", BODY_BYTES)
        if body is None:
            raise ValueError("its records are missing, or too large")
        # A body leaves out its run's id, so that it differs less from the body before it.
        start = b'\n{"run":%b,' % orjson.dumps(shared.run.id)
        return (b"\n" + body).replace(b"\n{", start).split(b"\n")[1:-1]

    def records(self, shared: SharedRun) -> list[Item]:
        """Raises ValueError unless they are what its head says."""
        block = (shared.run.line or 0) + 1, unmasked(self.lines(shared), self._canaries)
        try:
            items = list(Batcher(None, [shared.run]).read([block]))
        except (TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise ValueError(f"a record does not have the shape that it should: {error!r}") from None
        if summary_of(shared.run, items) != shared.summary:
            raise ValueError("its records are not those that were counted")
        return items

    def _runs_of(self, day: Day) -> Iterator[SharedRun | DamagedRun]:
        if day.files is None:
            yield DamagedRun(day.name, None, "its ref leads to no commit that can be read")
            return
        keys = sorted({name.partition(".")[0] for name in day.files})
        names = [name for name in day.files if not name.endswith(BODY)]
        blobs = self._objects.read([day.files[name] for name in names], "blob", HEAD_BYTES)
        content = dict(zip(names, blobs, strict=True))
        for key in keys:
            try:
                shared = self._run(day.name, key, content.get(key + HEAD), day.files.get(key + BODY))
                if key + VOID in content:
                    self._add_void(shared, content[key + VOID])
            except ValueError as error:
                yield DamagedRun(day.name, key, str(error))
            else:
                yield shared

    def _run(self, day: str, key: str, content: bytes | None, body: str | None) -> SharedRun:
        head = self._row(content, "head")
        if body is None or head.get("body") != body:
            raise ValueError("its records are missing, or are not those that were published")
        run = _record(head.get("run"), "run", {})
        assert isinstance(run, Run)
        if run.time is None or not run.commit or run.edits or run.untracked or run.dirty:
            raise ValueError("it does not have a time and a commit's files")
        end = _record(head.get("end"), "end", {run.id: run})
        assert isinstance(end, End)
        return SharedRun(day, key, run, end, _summary(head), head.get("ci") is True, head)

    def _add_void(self, shared: SharedRun, content: bytes | None) -> None:
        row = self._row(content, "void")
        void = _record(row, "void", {})
        if not isinstance(void, Void) or void.run_id != shared.run.id:
            raise ValueError("its void is of another run")
        shared.void, shared.void_row = void, row

    def _row(self, content: bytes | None, what: str) -> Row:
        if content is None:
            raise ValueError(f"its {what} is missing, or too large")
        try:
            row = orjson.loads(b"".join(unmasked([content], self._canaries)))
        except orjson.JSONDecodeError:
            row = None
        if not isinstance(row, dict):
            raise ValueError(f"its {what} is not a JSON object")
        return row


def _unfolded(store: SharedStore, shared: SharedRun) -> list[Item]:
    try:
        items = store.records(shared)
    except ValueError as error:
        message = f"the shared run {shared.key} is damaged: {error}"
        return [Notice("evidence-unreadable", message, shared.run.line, "run `qagate sync` again")]
    for item in items:
        record = item.common if isinstance(item, Batch) else item
        if isinstance(record, Result):
            record.artifacts = ()
    return items


def _files(tree: bytes, id_bytes: int) -> dict[str, str]:
    """The plain files that are named as the layout says. Anything else is passed over."""
    entries = re.findall(rb"(\d+) ([^\0]*)\0(.{%d})" % id_bytes, tree, re.DOTALL)
    files = {text(name): blob.hex() for mode, name, blob in entries if mode == b"100644"}
    return {name: blob for name, blob in files.items() if _ENTRY.fullmatch(name)}


def _record(row: object, name: str, runs: dict[str, Run]) -> Record:
    if not isinstance(row, dict) or row.get("type") != name:
        raise ValueError(f"its `{name}` row is missing")
    return to_record(row, 0, runs)


def _summary(head: Row) -> Summary:
    records = head.get("records")
    if not isinstance(records, dict) or not all(
        type(n) is int and 0 < n <= LARGEST for n in records.values()
    ):
        raise ValueError("its records are not counted")
    return Summary(records, *(head.get(flag) is True for flag in Summary._fields[1:]))
