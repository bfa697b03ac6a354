"""The engine's `World`, answered from git and the disk."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TypeVar

import orjson

from qagate.config.policy import fixed_checks, parse_policy
from qagate.config.rules import giving_rules
from qagate.config.text import Fetched
from qagate.engine.world import (
    AddedLines,
    Ancestor,
    ArtifactState,
    CommitLine,
    EntryChanges,
    FileChange,
    FileComparison,
    Source,
)
from qagate.model.errors import InputError
from qagate.model.setup import Role, Setup
from qagate.model.values import same_id
from qagate.text import patterns as source_patterns
from qagate.text.folders import with_folders
from qagate.world import diffs, revisions
from qagate.world.artifacts import artifact_state, secret_in
from qagate.world.built import BuiltFiles
from qagate.world.candidate import CandidateFiles, assumed_mode, blob, differences
from qagate.world.entries import RulesPair, changed_scenarios, changed_suites, rules_in
from qagate.world.past_files import Ledgers, PastFiles
from qagate.world.repo import Listing
from qagate.world.source_files import SourceFiles
from qagate.world.workspace import Workspace

T = TypeVar("T")
_Versions = list[Fetched | None]


class LiveWorld:
    def __init__(
        self,
        workspace: Workspace,
        candidate: CandidateFiles,
        setup: Setup,
        ledgers: Ledgers | None = None,
        policy_folder: Path | None = None,
    ) -> None:
        self._workspace, self._candidate, self._setup = workspace, candidate, setup
        self._repo = workspace.repo
        past = PastFiles(workspace, setup, ledgers or {})
        self.earlier_runs, self.results, self.records = past.earlier_runs, past.results, past.records
        files = SourceFiles(candidate)
        self.resolve, self.files_ending, self.with_code = files.resolve, files.ending, files.with_code
        self.line_digests = files.line_digests
        self.built = BuiltFiles(policy_folder or workspace.cwd).matching
        # Many runs share a commit, and `entry_changes` starts from a comparison already made.
        self._find = cache(self._find_object)
        self._listing = lru_cache(maxsize=2)(self._read_listing)
        self._compared: dict[Source, FileComparison] = {}
        # After a commit that touches many files, every older source differs in the same way in each of them.
        self._changes: dict[FileChange, FileChange] = {}

    def compare(self, source: Source) -> FileComparison:
        if source not in self._compared:
            self._compared[source] = self._compare(source)
        return self._compared[source]

    def between(self, start: str, end: str) -> FileComparison:
        ids = [self._find(start, "commit"), self._find(end, "commit")]
        before, after = (self._listing(found) if found else None for found in ids)
        if before is None or after is None:
            return FileComparison(problem=self._unknown(start if before is None else end))
        return FileComparison(differences(before, after, {}))

    def entry_changes(self, source: Source) -> EntryChanges:

        changes = self.compare(source).changes
        rules = self._rules(changes)
        catalog = rules and self._entries(changes, "catalog", partial(changed_scenarios, self._setup, rules))
        catalog = catalog or EntryChanges(scenarios=None)
        policy = self._entries(changes, "policy", changed_suites) or EntryChanges(suites=None)
        return catalog._replace(suites=policy.suites, paths=policy.paths)

    def fixed_checks(self, source: Source) -> str | None:
        paths = self._setup.repo_paths("policy")
        # An edit that was never committed is gone, and what its commit says is then the last word.
        for version in (source, Source(source.commit, source.tree)):
            change = next((one for one in self.compare(version).changes if one.path in paths), None)
            if change is None:
                return orjson.dumps(self._setup.fixed_checks).decode()
            with suppress(InputError):
                file = self._version(change.path, change.before, is_candidate=False)
                return orjson.dumps(fixed_checks(*parse_policy(file)) if file else {}).decode()
        return None

    def unmatched(self, patterns: tuple[str, ...]) -> tuple[str, ...]:
        if self._candidate.commit is None:
            return ()
        return source_patterns.unmatched(patterns, sorted(self._candidate.listing))

    def artifact(self, input_path: str, path: str) -> ArtifactState:
        return artifact_state((self._workspace.cwd / input_path).parent, path)

    def secret_in(self, input_path: str, path: str) -> str | None:
        file = (self._workspace.cwd / input_path).parent / path.replace("\\", "/")
        return secret_in(file, self._setup.policy.canaries)

    def differ(self, sources: tuple[Source, ...], path: str) -> tuple[bool, ...]:
        if not (self._repo and self._candidate.commit):
            return (False,) * len(sources)
        return tuple(revisions.differ(self._repo, self._candidate, sources, path))

    def steps(self, sources: tuple[Source, ...]) -> tuple[FileComparison, ...]:
        if self._repo is None:
            return (FileComparison(problem="git is not in use"),) * len(sources)
        return tuple(revisions.steps(self._repo, sources))

    def ancestors(self, commit: str, most: int) -> tuple[Ancestor, ...]:
        return tuple(revisions.ancestors(self._repo, commit, most)) if self._repo else ()

    def commit_lines(self, word: str, start: str) -> tuple[CommitLine, ...]:
        if not (self._repo and self._candidate.commit):
            return ()
        return tuple(revisions.commit_lines(self._repo, self._candidate.commit.id, word, start))

    def renames(self, start: str) -> tuple[tuple[str, str], ...]:
        # Where git cannot tell, a moved file is a new one, which excuses nothing.
        with suppress(InputError):
            if self._repo and self._candidate.commit and (found := self._find(start, "commit")):
                return tuple(diffs.renames(self._repo, self._candidate, found))
        return ()

    def added_lines(self, start: str, paths: tuple[str, ...]) -> tuple[AddedLines, ...] | None:
        found = self._find(start, "commit")
        before = self._listing(found) if found else None
        if not (self._repo and self._candidate.commit and found) or before is None:
            return None
        moved = {new: old for old, new in self.renames(start)}
        old_names = {path: moved.get(path, path) for path in paths}
        try:
            return tuple(sorted(diffs.added_lines(self._repo, self._candidate, found, before, old_names)))
        except (InputError, OSError):
            return None

    def _compare(self, source: Source) -> FileComparison:
        candidate = self._candidate
        if self._repo is None or candidate.commit is None:
            return self._by_id_alone(source)
        found = self._find(source.commit, "commit")
        commit = self._repo.commit(found) if found else None
        tree = commit.tree if commit else source.tree and self._find(source.tree, "tree")
        if not tree:
            return FileComparison(problem=self._unknown(source.commit))
        time = commit.time if commit else None
        is_same_tree = tree == candidate.commit.tree
        is_plain = not (source.edits or source.untracked or source.absent or source.modes)
        if is_same_tree and is_plain and not candidate.record.dirty:
            return FileComparison(committed_at=time)
        before, after = candidate.committed if is_same_tree else self._listing(tree), candidate.listing
        if before is None:
            return FileComparison(problem=self._unknown(source.commit))
        overlay = dict(source.edits) | {path: content for path, content in source.untracked if path in after}
        changes = {
            change.path: change
            for change in (
                *_mode_changes(before, after, overlay, dict(source.modes)),
                *differences(before, after, overlay),
                *self._absences(frozenset(source.absent)),
            )
        }
        lacking = tuple(path for path, _ in source.untracked if path not in after)
        shared = tuple(self._changes.setdefault(changes[path], changes[path]) for path in sorted(changes))
        return FileComparison(shared, None, time, lacking)

    def _absences(self, absent: frozenset[str]) -> Iterator[FileChange]:
        """What a source lacked and the candidate has."""
        if not absent:
            return
        listing, also_absent = self._candidate.listing, self._candidate.absent
        for path in listing.keys() - also_absent:
            if not absent.isdisjoint(with_folders(path)):
                yield FileChange(path, None, blob(listing, path))
        # No listing goes inside a submodule, so what one lacked is known only by its name.
        for path in absent - listing.keys():
            outer = next((name for name in with_folders(path) if name in listing), None)
            if outer and also_absent.isdisjoint(with_folders(path)):
                yield FileChange(path, None, blob(listing, outer))

    def _by_id_alone(self, source: Source) -> FileComparison:
        candidate = self._candidate.id or ""
        if not same_id(source.commit, candidate):
            return FileComparison(
                problem=f"it is for {source.commit[:7]}, and git cannot compare that with {candidate[:7]}"
            )
        # Nothing is known of the commit's files, so every edit counts as a difference from them.
        return FileComparison(tuple(FileChange(path, edit, None) for path, edit in source.edits))

    def _find_object(self, prefix: str, kind: str) -> str | None:
        if kind == "commit" and self._candidate.commit and prefix == self._candidate.commit.id:
            return prefix
        return self._repo.find(prefix, kind) if self._repo else None

    def _read_listing(self, tree: str) -> Listing | None:
        try:
            return self._repo.listing(tree) if self._repo else None
        except InputError:
            # A partial clone has commits without their trees.
            return None

    def _unknown(self, commit: str) -> str:
        if self._find(commit, "commit"):
            return f"git cannot compare commit {commit[:7]}, whose files are not in this partial clone"
        if self._repo and self._repo.is_shallow:
            return f"commit {commit[:7]} is not in this shallow clone (`git fetch --unshallow` brings it)"
        return f"git cannot compare commit {commit[:7]}, which is not in this clone"

    def _rules(self, changes: tuple[FileChange, ...]) -> RulesPair | None:
        """The rules that gave scenarios anything in a source, and those that do now; None if unknown."""
        paths, now = self._setup.repo_paths("policy"), giving_rules(self._setup.policy.rules)
        if all(change.path not in paths for change in changes):
            return now, now
        # Where no rule gives anything now, a policy that is lost is no reason to doubt every scenario.
        return self._entries(changes, "policy", rules_in) or (None if now else ([], []))

    def _entries(
        self, changes: tuple[FileChange, ...], role: Role, compare: Callable[[_Versions, _Versions], T]
    ) -> T | None:
        paths = self._setup.repo_paths(role)
        own = [change for change in changes if change.path in paths]
        try:
            before = [self._version(change.path, change.before, is_candidate=False) for change in own]
            return compare(before, [self._version(c.path, c.after, is_candidate=True) for c in own])
        except (InputError, OSError):
            return None

    def _version(self, path: str, content: str | None, *, is_candidate: bool) -> Fetched | None:
        if content is None and self._candidate.commit:
            return None
        if is_candidate and self._candidate.on_disk and self._repo:
            return Fetched(path, (self._repo.root / path).read_bytes())
        found = self._find(content, "blob") if content else None
        data = self._repo.read(found) if self._repo and found else None
        if data is None:
            raise InputError(f"the version of {path} that was tested was never committed", fix="run it again")
        return Fetched(path, data)


def _mode_changes(
    before: Listing, after: Listing, overlaid: Iterable[str], modes: Mapping[str, str]
) -> Iterator[FileChange]:
    """An overlay is compared by content alone, and a script that lost its `x` fails with the same content."""
    for path in {*overlaid, *modes} & after.keys():
        if after[path][:6] != modes.get(path, assumed_mode(before, path)):
            yield FileChange(path, blob(after, path), blob(after, path))
