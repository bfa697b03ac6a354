"""What adapters yield. Times are seconds since 1970; nothing here has been judged."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import ClassVar, Literal

from qagate.model.check import FixedChecks
from qagate.model.deferred import dataclass
from qagate.model.values import Scalar, Status

# A check's record as plain data, which a bundle can hold.
PastRecord = tuple[str | int | None, ...]


@dataclass(frozen=True, slots=True)
class Artifact:
    path: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Attachment:
    """What a report says that a test attached: a file, from the report's folder, or content in Base64."""

    # The name of the file that it is kept as.
    name: str
    path: str | None = None
    body: str | None = None


@dataclass(slots=True, kw_only=True, eq=False)
class Record:
    """What any record may say about where it came from. A ledger's records arrive with their run's."""

    line: int | None = None
    run: Run | None = None
    commit: str | None = None
    dirty: bool = False
    time: float | None = None
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, Scalar] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True, eq=False)
class Run(Record):
    id: str
    suite: str | None = None
    command: str | None = None
    shard: tuple[int, int] | None = None
    retries: str | None = None
    provenance: Literal["observed", "declared"] = "declared"
    tree: str | None = None
    edits: Mapping[str, str | None] = field(default_factory=dict)
    untracked: Mapping[str, str | None] = field(default_factory=dict)
    # Tracked files, folders and submodules that were not checked out, and files whose mode was another.
    absent: tuple[str, ...] = ()
    modes: Mapping[str, str] = field(default_factory=dict)
    # Its policy's folder, from the repository's root. One package's `unit` is not another's.
    folder: str | None = None
    # The suite's command, if the run took that from the policy, before any words were added to it.
    suite_command: str | None = None
    # The words that the environment added to the runner's own, as PYTEST_ADDOPTS does.
    env_flags: tuple[str, ...] = ()
    # Only if its policy was not committed, since git cannot then say what that was.
    fixed_checks: FixedChecks = field(default_factory=dict)
    # The files of its suite's `uses` as it began, with paths from its policy's folder.
    used: tuple[Artifact, ...] = ()


@dataclass(slots=True, kw_only=True, eq=False)
class End(Record):
    exit_code: int | None = None
    records: int | None = None
    error: str | None = None
    # The audit logs that the run wrote, with paths relative to the ledger.
    logs: tuple[Artifact, ...] = ()
    # The files of its suite's `produces` that it wrote, with paths from its policy's folder.
    produced: tuple[Artifact, ...] = ()
    # Its command could not start, or its runner reported a usage error or that no test was selected.
    tested_nothing: bool = False
    # Its runner gave up at a failure, as with `-x`.
    stopped_early: bool = False
    # What, beside a failed test, caused its exit code or could not be ruled out, such as a coverage floor.
    other_cause: str | None = None
    # The files that it loaded and that are untracked, or tracked and outside its suite's `paths`.
    loaded: tuple[str, ...] = ()
    # Each tracked module of which it loaded an installed copy with other content, and that copy.
    installed: Mapping[str, str] = field(default_factory=dict)
    # What its report said of results that the runner took from a cache.
    cached: str | None = None


@dataclass(slots=True, kw_only=True, eq=False)
class Void(Record):
    """Somebody's word that a run is not to be believed. The run may be in another file, so it has an id."""

    run_id: str
    reason: str
    by: str


@dataclass(slots=True, kw_only=True, eq=False)
class PruneNote(Record):
    """What `prune` leaves in a ledger that it empties, since an empty file is damaged evidence."""

    archive: str


@dataclass(slots=True, kw_only=True, eq=False)
class Result(Record):
    status: Status
    test: str | None = None
    # The shorter id that it shares with other tests, from which `test` tells it apart. Globs, waivers and
    # stored runs that use that id still mean this test.
    former_id: str | None = None
    scenarios: tuple[str, ...] = ()
    # Unlike `scenarios`, a tag links only if the catalog has such an id, and is no mistake otherwise.
    tags: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    message: str | None = None
    reason: str | None = None
    duration: float | None = None
    artifacts: tuple[Artifact, ...] = ()
    # They prove nothing until `run` or `import` has kept and hashed them, which makes them artifacts.
    attachments: tuple[Attachment, ...] = ()
    by: str | None = None
    reviewer: str | None = None
    defects: tuple[str, ...] = ()
    # What the tester looked for, what they saw, and any remark. Unlike `reason`, these correct nothing.
    expected: str | None = None
    actual: str | None = None
    note: str | None = None
    # A manual result's own, by which its files are still known after its commit is squashed away.
    tree: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it is stale whenever its run is, and names nothing that must be looked at even then."""
        is_its_runs = self.run is not None and self.commit == self.run.commit
        return is_its_runs and not (self.by or self.artifacts or self.tree)


SIGNAL_KINDS = ("incident", "dependency", "config", "requirement", "manual", "observability")


@dataclass(slots=True, kw_only=True, eq=False)
class Signal(Record):
    id: str
    kind: str
    scenarios: tuple[str, ...]


class CheckRecord(Record):
    """A record of some kind of check. `ledger_type` names its rows after its class."""

    __slots__ = ()

    # The fields that a flag of `qagate import` may set.
    set_by_flags: ClassVar[tuple[str, ...]] = ()
    # Its kind reads it from the file itself, so it is neither held in memory nor copied into a run.
    is_read_apart: ClassVar[bool] = False
    # If not, a run that holds nothing else has tested nothing.
    is_testing: ClassVar[bool] = True
    # Once its run is stale it matters only through the past, so it need not be read with the ledger.
    lapses: ClassVar[bool] = False

    @property
    def is_plain(self) -> bool:
        """Whether it is stale whenever its run is, and need not be read then."""
        return self.lapses and self.run is not None and self.commit == self.run.commit

    def as_past(self) -> PastRecord:
        """What its kind needs of it once its run is in the past."""
        return ()

    @property
    def is_failure(self) -> bool:
        """Whether it shows a fault of the product, which running its suite again must not paper over."""
        return False

    @property
    def can_be_voided(self) -> bool:
        """If not, it can still count against the candidate after its run is voided, though never for it."""
        return True

    @property
    def explains_exit(self) -> bool:
        """Whether it may be why its run exited with one of the suite's `tolerate_exit` codes."""
        return False


@dataclass(slots=True, eq=False)
class Batch:
    """Many results that differ from `common` only in test id, line and time.

    A million results are judged in seconds because no object is built for each. `tests` is empty if the
    results have no test id, and `times` if they all have the time of `common`.
    """

    common: Result
    tests: list[str]
    lines: list[int]
    times: Sequence[float] = ()

    def results(self) -> Iterator[Result]:
        for index, line in enumerate(self.lines):
            test = self.tests[index] if self.tests else None
            time = self.times[index] if self.times else self.common.time
            yield replace(self.common, test=test, line=line, time=time)


@dataclass(slots=True, eq=False)
class FoldedResults:
    """A run's plain records, counted but not yet read. Most runs of a long past never need to be."""

    run: Run
    count: int
    # Whether any is not a skip, any is more than the run's exit status, and any failed or was flaky.
    has_tested: bool
    saw_tests: bool
    has_failure: bool
    unfold: Callable[[], Iterable[Item]]


@dataclass(slots=True, eq=False)
class Notice:
    """Something wrong with an input as a whole, or with one line of it, that no result shows."""

    code: Literal[
        "evidence-unreadable",
        "evidence-invalid",
        "run-incomplete",
        "run-failed",
        "result-cached",
        "schema-unmet",
    ]
    message: str
    line: int | None = None
    fix: str | None = None
    # The key of the one kind of check that has a use for the file, which was only found in a folder.
    found_for: str | None = None

    def matters_to(self, kinds: Container[str]) -> bool:
        """Whether it is a fault where there are checks of these kinds only."""
        return self.found_for is None or self.found_for in kinds


Item = Record | Batch | Notice
# What a long ledger, or the store of shared runs, is read as.
FoldedItem = Item | FoldedResults


def unfolded(items: Iterable[FoldedItem]) -> Iterator[Item]:
    for item in items:
        if isinstance(item, FoldedResults):
            yield from item.unfold()
        else:
            yield item


def ledger_type(record_class: type) -> str:
    """The `type` of such a record's rows."""
    return record_class.__name__.lower()
