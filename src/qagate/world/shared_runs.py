"""The runs that `qagate sync` has fetched, read from this clone's own refs. docs/sharing.md has the layout.

Anyone who can push can write there, so all of it is checked, and nothing in it is an error.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import orjson

from qagate.adapters.ledger.batching import Batcher
from qagate.adapters.ledger.types import to_record
from qagate.model.deferred import dataclass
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
    ledger_type,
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
# A day whose ref cannot be moved goes on in `DAY.1`.
_DAY = re.compile(r"\d{4}-\d\d-\d\d(\.\d+)?", re.ASCII)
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


class Contents(NamedTuple):
    # Oldest first.
    runs: list[SharedRun]
    damaged: list[DamagedRun]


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
    """Where this clone keeps a remote's days. The name is hashed, since it may be a URL."""
    return f"{_FETCHED}{hashlib.sha256(remote.encode(errors='replace')).hexdigest()[:12]}/v1/"


def key_of(file_name: str) -> str:
    return file_name.partition(".")[0]


def read_records(run: Run, body: bytes, canaries: Sequence[str] = ()) -> tuple[list[Item], Summary]:
    """Raises ValueError unless the body holds valid records of this run, and nothing else."""
    block = (run.line or 0) + 1, unmasked(ledger_lines(run, body), canaries)
    try:
        items = list(Batcher(None, [run]).read([block]))
    except (TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"a record does not have the shape that it should: {error!r}") from None
    return items, _summary_of(run, items)


def ledger_lines(run: Run, body: bytes) -> list[bytes]:
    # A body leaves out its run's id, so that it differs less from the body before it.
    start = b'\n{"run":%b,' % orjson.dumps(run.id)
    return (b"\n" + body).replace(b"\n{", start).split(b"\n")[1:-1]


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
        runs: dict[str, SharedRun] = {}
        damaged: list[DamagedRun] = []
        voids: list[tuple[str, str, bytes | None]] = []
        for day in days:
            if day.files is None:
                damaged.append(DamagedRun(day.name, None, "its ref leads to no commit that can be read"))
                continue
            small = self._small_files(day.files)
            for key in sorted({key_of(name) for name in day.files if not name.endswith(VOID)} - runs.keys()):
                try:
                    runs[key] = self._run(day.name, key, small.get(key + HEAD), day.files.get(key + BODY))
                except ValueError as error:
                    damaged.append(DamagedRun(day.name, key, str(error)))
            voids += [(day.name, key_of(name), small[name]) for name in small if name.endswith(VOID)]
        for name, key, content in voids:
            try:
                if key in runs:
                    self._add_void(runs[key], content)
            except ValueError as error:
                del runs[key]
                damaged.append(DamagedRun(name, key, str(error)))
        ordered = sorted(runs.values(), key=lambda one: (one.run.time, one.key))
        return Contents(ordered, [one for one in damaged if one.key not in runs])

    def body(self, shared: SharedRun) -> bytes:
        (body,) = self._objects.read([shared.head["body"]], "blob", BODY_BYTES)
        if body is None:
            raise ValueError("its records are missing, or too large")
        return body

    def records(self, shared: SharedRun) -> list[Item]:
        """Raises ValueError unless they are what its head says."""
        items, summary = read_records(shared.run, self.body(shared), self._canaries)
        if summary != shared.summary:
            raise ValueError("its records are not those that were counted")
        return items

    def _small_files(self, files: dict[str, str]) -> dict[str, bytes | None]:
        names = [name for name in files if not name.endswith(BODY)]
        blobs = self._objects.read([files[name] for name in names], "blob", HEAD_BYTES)
        return dict(zip(names, blobs, strict=True))

    def _run(self, day: str, key: str, content: bytes | None, body: str | None) -> SharedRun:
        head = self._row(content, "head")
        if body is None or head.get("body") != body:
            raise ValueError("its records are missing, or are not those that were published")
        run = _record(head.get("run"), "run", {})
        assert isinstance(run, Run)
        if run.time is None or not run.commit or run.edits or run.untracked or run.modes or run.dirty:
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


def _summary_of(run: Run, items: Iterable[Item]) -> Summary:
    types: Counter[str] = Counter()
    has_tested = saw_tests = has_failure = False
    for item in items:
        if isinstance(item, Notice):
            raise ValueError(item.message)
        record = item.common if isinstance(item, Batch) else item
        if record.run is not run or isinstance(record, End):
            raise ValueError("it holds a row that is not one of its records")
        types[ledger_type(type(record))] += len(item.lines) if isinstance(item, Batch) else 1
        if isinstance(record, Result):
            has_tested |= record.status != "skipped"
            saw_tests |= (item.tests if isinstance(item, Batch) else [record.test]) != [run.suite]
            has_failure |= record.status in ("failed", "flaky")
        elif isinstance(record, CheckRecord) and record.is_testing:
            has_tested = saw_tests = True
            has_failure |= record.is_failure
    return Summary(dict(types), has_tested, saw_tests, has_failure)
