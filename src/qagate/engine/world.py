"""All that the engine may ask about the outside. Questions and answers are plain, hashable data."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol, cast

from qagate.model.records import PastRecord, Record, Run
from qagate.model.values import Pairs, Status, same_id
from qagate.text.report_paths import ReportPlace

Overlay = tuple[tuple[str, str | None], ...]


class Source(NamedTuple):
    """The files that something tested: a commit's, overlaid with edits and untracked files."""

    commit: str
    tree: str | None = None
    edits: Overlay = ()
    untracked: Overlay = ()
    # As in a run's record.
    absent: tuple[str, ...] = ()
    modes: tuple[tuple[str, str], ...] = ()


class FileChange(NamedTuple):
    """Blob ids, None where the file is absent. They are equal if only the mode changed."""

    path: str
    before: str | None
    after: str | None


class FileComparison(NamedTuple):
    changes: tuple[FileChange, ...] = ()
    # Why the two cannot be compared.
    problem: str | None = None
    committed_at: float | None = None
    # The source's untracked files that the candidate lacks.
    lacking: tuple[str, ...] = ()


class EntryChanges(NamedTuple):
    """The scenarios (by key) and suites whose entries differ between a source and the candidate."""

    # Each with the `covers` that it had in the source. None if the source's catalog cannot be read.
    scenarios: tuple[tuple[str, tuple[str, ...]], ...] | None = ()
    suites: tuple[str, ...] | None = ()
    # Those of the scenarios that are new, or differ only in what no automated test depends on.
    bookkeeping: tuple[str, ...] = ()
    # The `paths` that each of the suites had in the source.
    paths: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Those of the scenarios that are written as they were, each with what changed: `criterion` or `rule`.
    elsewhere: tuple[tuple[str, str], ...] = ()


class ArtifactState(NamedTuple):
    sha256: str | None = None
    problem: str | None = None


class BuiltFile(NamedTuple):
    """Its path is from the policy's folder. It has a hash, or else a problem."""

    path: str
    sha256: str | None
    problem: str | None = None


class RunKey(NamedTuple):
    """Where a run of the past is kept."""

    path: str
    line: int


class PastRun(NamedTuple):
    """What is known of a run without reading its results."""

    key: RunKey
    id: str
    suite: str
    level: str | None
    env: Pairs
    shard: tuple[int, int] | None
    time: float
    # None if it does not say exactly what it tested.
    source: Source | None
    loaded: tuple[str, ...]
    # Only if it is not the suite's own.
    other_command: str | None
    is_complete: bool
    is_whole: bool
    is_voided: bool
    is_exit_only: bool
    stopped_early: bool
    has_failure: bool
    # It is not whole, but completes a set of shards, and shows which tests are skipped now.
    is_idle: bool = False


class Alike(NamedTuple):
    """Some results of one run that differ only in their test ids."""

    status: Status
    tests: tuple[str, ...]
    env: Pairs = ()
    # The keys of the scenarios that their own fields and tags name.
    scenarios: tuple[str, ...] = ()
    former_id: str | None = None


class Ancestor(NamedTuple):
    commit: str
    tree: str


class CommitLine(NamedTuple):
    """What follows some word on a line of a commit's message."""

    commit: str
    text: str


class AddedLines(NamedTuple):
    """The lines of one of the candidate's files that are new or edited."""

    path: str
    # The first and last line of each stretch.
    spans: tuple[tuple[int, int], ...]
    is_blank: bool


class World(Protocol):
    """A new question is a method here and its answer in `world/live.py`. Bundles record it from its types."""

    def compare(self, source: Source) -> FileComparison:
        """How the candidate differs from a source."""

    def between(self, start: str, end: str) -> FileComparison:
        """How one commit differs from another."""

    def entry_changes(self, source: Source) -> EntryChanges:
        """Asked only when the policy or a catalog file differs."""

    def fixed_checks(self, source: Source) -> str | None:
        """A source's `FixedChecks`, as JSON; None if its policy cannot be read.

        Asked only when the policy differs.
        """

    def unmatched(self, patterns: tuple[str, ...]) -> tuple[str, ...]:
        """The source patterns that match no file of the candidate."""

    def artifact(self, input_path: str, path: str) -> ArtifactState:
        """An artifact, by its path from the folder of the input that names it."""

    def built(self, pattern: str) -> tuple[BuiltFile, ...]:
        """The files on disk that a pattern of `produces`, `uses` or `ships` matches."""

    def secret_in(self, input_path: str, path: str) -> str | None:
        """The kind of the first secret in an artifact that is there, if it is text and holds any."""

    def differ(self, sources: tuple[Source, ...], path: str) -> tuple[bool, ...]:
        """For each source, whether it is sure to be stale by this one file.

        It costs far less than `compare`.
        """

    def steps(self, sources: tuple[Source, ...]) -> tuple[FileComparison, ...]:
        """How each source differs from the last before it that has no `problem`.

        The first stands in for the candidate: an untracked file counts only if the first has it.
        """

    def ancestors(self, commit: str, most: int) -> tuple[Ancestor, ...]:
        """The commit itself, and then those behind it, the nearest first."""

    def commit_lines(self, word: str, start: str) -> tuple[CommitLine, ...]:
        """The lines that start with `WORD:`, in commits that the candidate has and `start` lacks."""

    def earlier_runs(self, suite: str) -> tuple[PastRun, ...]:
        """The runs of a suite that are in the archive, or that `sync` has fetched."""

    def results(
        self, runs: tuple[RunKey, ...], globs: tuple[str, ...]
    ) -> tuple[tuple[Alike, ...] | None, ...]:
        """For each run of the past, its results whose test ids match; None if they cannot be read."""

    def records(
        self, runs: tuple[RunKey, ...], record_type: str
    ) -> tuple[tuple[PastRecord, ...] | None, ...]:
        """For each run of the past, `as_past` of its records of one type; None if they cannot be read."""

    def resolve(self, paths: tuple[str, ...], place: ReportPlace) -> tuple[tuple[str, ...], ...] | None:
        """For each path in a report, the candidate's files that it may mean. None with no git."""

    def line_digests(self, lines: tuple[tuple[str, tuple[int, ...]], ...]) -> tuple[tuple[str, ...], ...]:
        """For some lines of some of the candidate's files, `line_digest` of each; empty if it lacks one."""

    def files_ending(self, suffixes: tuple[str, ...]) -> tuple[str, ...]:
        """The candidate's files with any of these extensions."""

    def with_code(self, paths: tuple[str, ...]) -> tuple[str, ...]:
        """Those of the candidate's files that may hold something to run."""

    def renames(self, start: str) -> tuple[tuple[str, str], ...]:
        """The old and the new name of each file that has moved since a commit."""

    def added_lines(self, start: str, paths: tuple[str, ...]) -> tuple[AddedLines, ...] | None:
        """Of those files that differ from a commit's, with renames followed. None if git cannot tell."""


QUESTIONS = tuple(name for name in vars(World) if not name.startswith("_"))
# By question, and then by its arguments.
Answers = dict[str, dict[tuple[Any, ...], Any]]


def remembering(world: World, answers: Answers | None = None) -> World:
    """A world that asks `world` each question once, and notes what it is told in `answers`."""
    notes = {} if answers is None else answers

    def ask(question: str, *arguments: Any) -> Any:
        known = notes.setdefault(question, {})
        if arguments not in known:
            known[arguments] = getattr(world, question)(*arguments)
        return known[arguments]

    return world_of(ask)


def world_of(ask: Callable[..., Any]) -> World:
    """A world that puts every question, by name and with its arguments, to one function."""
    return cast(World, SimpleNamespace(**{question: partial(ask, question) for question in QUESTIONS}))


def run_of(record: Record) -> Run | None:
    return record if isinstance(record, Run) else record.run


def source_of(commit: str, run: Run | None) -> Source:
    if run is None:
        return Source(commit)
    # A run's tree is that of the run's commit, and says nothing of a record that names another.
    tree = run.tree if run.commit and same_id(run.commit, commit) else None
    edits, untracked = tuple(sorted(run.edits.items())), tuple(sorted(run.untracked.items()))
    return Source(commit, tree, edits, untracked, tuple(sorted(run.absent)), tuple(sorted(run.modes.items())))
