"""The source that a run tests: a commit, and how the files on disk differ from it. Git is only read."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from qagate.capture.outputs import Outputs, repo_paths
from qagate.engine.world import source_of
from qagate.model.records import Run
from qagate.project.opening import Project
from qagate.text.folders import fewest_covering
from qagate.text.patterns import matcher
from qagate.world.candidate import CandidateFiles, assumed_mode, blob, differences
from qagate.world.live import LiveWorld
from qagate.world.repo import Commit, Repo, text
from qagate.world.worktree import EDITED, entries, on_disk

# Leaving the rest out is safe: if one of them is committed later, the run is stale.
MOST_UNTRACKED = 10_000
# What marks the top of a virtual environment, and of a conda one.
_ENVIRONMENT_FILES = ("/pyvenv.cfg", "/conda-meta/history")


def snapshot(project: Project, evidence: Iterable[Path]) -> dict[str, Any]:
    """A run's `commit` and `tree`, and whichever of its fields say how the files differed from them."""
    return Snapshot(project, evidence).fields


class Snapshot:
    """The files as they are now. `fields` is empty where there is no commit to start from."""

    def __init__(self, project: Project, evidence: Iterable[Path], named: Iterable[Path] = ()) -> None:
        self._workspace, self._setup = project.workspace, project.setup
        self._outputs = Outputs(project.workspace, evidence, named)
        self.files = files = CandidateFiles(project.workspace)
        # All that git neither tracks nor ignores, each with its name as git gave it.
        self.untracked: dict[str, bytes] = {}
        self.fields: dict[str, Any] = {}
        if files.repo and files.commit:
            self.untracked = untracked_files(files.repo)
            self.fields = self._fields(files.repo, files.commit)

    def changed_since(self, written: Iterable[Path]) -> list[str]:
        """The tracked files that matter and are no longer as they were, but for those that it wrote."""
        if not (self.files.repo and self.files.commit):
            return []
        after, own = on_disk(self.files.repo).listing, repo_paths(self._workspace, written)
        # A file that was only added to git meanwhile has not changed.
        added = {path: old for path, old in self.fields.get("untracked", {}).items() if path in after}
        changes = differences(self.files.listing, after, added)
        return [change.path for change in changes if change.path not in own and self._matters(change.path)]

    def is_same(self, row: Mapping[str, Any]) -> bool:
        """Whether an earlier run tested these files, though under another commit or beside other docs."""
        if not (self.fields and row.get("commit")) or bool(row.get("dirty")) != ("dirty" in self.fields):
            return False
        names = ("commit", "tree", "edits", "untracked", "absent", "modes")
        source = source_of(row["commit"], Run(id="", **{name: row[name] for name in names if row.get(name)}))
        comparison = LiveWorld(self._workspace, self.files, self._setup).compare(source)
        return not (comparison.problem or any(self._matters(change.path) for change in comparison.changes))

    def _fields(self, repo: Repo, commit: Commit) -> dict[str, Any]:
        files = self.files
        changes = differences(files.committed, files.listing, {})
        edits = {one.path: one.after for one in changes if not self._outputs.is_evidence(one.path)}
        kept = self._outputs.without_evidence(self.untracked, files.listing)[:MOST_UNTRACKED]
        untracked = entries(repo, [self.untracked[path] for path in kept], {})
        present = {path: entry for path, entry in untracked.items() if entry}
        present |= {path: files.listing[path] for path in edits if path in files.listing}
        modes = {path: entry[:6] for path, entry in sorted(present.items())}
        found = {
            "commit": commit.id,
            "tree": commit.tree,
            "edits": {path: content for path, content in edits.items() if content != EDITED},
            "untracked": {path: blob(present, path) for path in sorted(untracked)},
            "absent": fewest_covering(files.absent, files.listing),
            "modes": {path: own for path, own in modes.items() if own != assumed_mode(files.committed, path)},
            "dirty": EDITED in edits.values(),
            "fixed_checks": None if self._is_policy_committed(edits) else self._setup.fixed_checks,
        }
        return {name: value for name, value in found.items() if value}

    def _is_policy_committed(self, edits: Mapping[str, object]) -> bool:
        return any(
            path in self.files.committed and path not in edits for path in self._setup.repo_paths("policy")
        )

    def _matters(self, path: str) -> bool:
        # No test depends on the gate's own files; the engine works out whom a change in them concerns.
        own = self._setup.repo_paths("policy", "catalog", "waivers", "defects")
        is_ignored = matcher(self._setup.policy.freshness.ignore)
        return not (path in own or is_ignored(path) or self._outputs.is_evidence(path))


def untracked_files(repo: Repo) -> dict[str, bytes]:
    """Python's environments and bytecode are not the project's source, even if git does not ignore them."""
    raw = repo.git("ls-files", "--others", "--exclude-standard", "-z").split(b"\0")[:-1]
    names = {text(name.rstrip(b"/")): name.rstrip(b"/") for name in raw}
    tops = tuple(
        name.removesuffix(mark) + "/" for mark in _ENVIRONMENT_FILES for name in names if name.endswith(mark)
    )
    return {name: own for name, own in names.items() if not (name.startswith(tops) or _is_bytecode(name))}


def _is_bytecode(name: str) -> bool:
    return name.endswith(".pyc") and "/__pycache__/" in f"/{name}"
