"""All that the engine may ask about the outside. Questions and answers are plain, hashable data."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol, cast

from qagate.model.records import Record, Run
from qagate.model.values import same_id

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


class ArtifactState(NamedTuple):
    sha256: str | None = None
    problem: str | None = None


class World(Protocol):
    """A new question is a method here and its answer in `world/live.py`. Bundles record it from its types."""

    def compare(self, source: Source) -> FileComparison:
        """How the candidate differs from a source."""

    def between(self, start: str, end: str) -> FileComparison:
        """How one commit differs from another."""

    def entry_changes(self, source: Source) -> EntryChanges:
        """Asked only when the policy or a catalog file differs."""

    def unmatched(self, patterns: tuple[str, ...]) -> tuple[str, ...]:
        """The source patterns that match no file of the candidate."""

    def artifact(self, input_path: str, path: str) -> ArtifactState:
        """An artifact, by its path from the folder of the input that names it."""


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
