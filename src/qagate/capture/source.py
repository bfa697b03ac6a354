"""The source that a run tests: a commit, and how the files on disk differ from it. Git is only read."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from qagate.engine.world import Source
from qagate.project.opening import Project
from qagate.text.patterns import matcher
from qagate.world.candidate import CandidateFiles, blob, differences
from qagate.world.live import LiveWorld
from qagate.world.repo import Repo, text
from qagate.world.worktree import EDITED, entries, on_disk

# Leaving the rest out is safe: if one of them is committed later, the run is stale.
MOST_UNTRACKED = 10_000


def snapshot(project: Project, evidence: Iterable[Path]) -> dict[str, Any]:
    """A run's `commit` and `tree`, with `edits`, `untracked` and `dirty` where there are any."""
    return Snapshot(project, evidence).fields


class Snapshot:
    """The files as they are now. `fields` is empty where there is no commit to start from."""

    def __init__(self, project: Project, evidence: Iterable[Path]) -> None:
        self._workspace, self._setup = project.workspace, project.setup
        self._evidence = self._repo_paths(evidence)
        self._files = files = CandidateFiles(project.workspace)
        self.fields: dict[str, Any] = {}
        if files.repo and files.commit:
            changes = differences(files.committed, files.listing, {})
            edits = {change.path: change.after for change in changes if change.path not in self._evidence}
            found = {
                "commit": files.commit.id,
                "tree": files.commit.tree,
                "edits": {path: content for path, content in edits.items() if content != EDITED},
                "untracked": self._untracked(files.repo),
                "dirty": EDITED in edits.values(),
            }
            self.fields = {name: value for name, value in found.items() if value}

    def changed_since(self, evidence: Iterable[Path]) -> list[str]:
        """The tracked files that matter and are no longer as they were. `evidence` is what was written."""
        if not (self._files.repo and self._files.commit):
            return []
        after, written = on_disk(self._files.repo), self._repo_paths(evidence)
        # A file that was only added to git meanwhile has not changed.
        added = {path: old for path, old in self.fields.get("untracked", {}).items() if path in after}
        changes = differences(self._files.listing, after, added)
        return [
            change.path for change in changes if change.path not in written and self._matters(change.path)
        ]

    def is_same(self, run: Mapping[str, Any]) -> bool:
        """Whether an earlier run tested these files, though under another commit or beside other docs."""
        if not (self.fields and run.get("commit")) or bool(run.get("dirty")) != ("dirty" in self.fields):
            return False
        overlays = (tuple(sorted((run.get(name) or {}).items())) for name in ("edits", "untracked"))
        source = Source(run["commit"], run.get("tree"), *overlays)
        comparison = LiveWorld(self._workspace, self._files, self._setup).compare(source)
        return not (comparison.problem or any(self._matters(change.path) for change in comparison.changes))

    def _matters(self, path: str) -> bool:
        # No test depends on the gate's own files; the engine works out whom a change in them concerns.
        own = self._setup.repo_paths("policy", "catalog", "waivers", "defects")
        return not (
            path in self._evidence or path in own or matcher(self._setup.policy.freshness.ignore)(path)
        )

    def _untracked(self, repo: Repo) -> dict[str, str | None]:
        names = repo.git("ls-files", "--others", "--exclude-standard", "-z").split(b"\0")[:-1]
        kept = [name.rstrip(b"/") for name in names if not self._is_within_evidence(text(name))]
        found = entries(repo, kept[:MOST_UNTRACKED], {})
        present = {path: entry for path, entry in found.items() if entry}
        return {path: blob(present, path) for path in sorted(found)}

    def _is_within_evidence(self, path: str) -> bool:
        # Only untracked files are left out by folder: to drop an edit would credit the run to other code.
        return path in self._evidence or any(
            str(folder) in self._evidence for folder in PurePosixPath(path).parents[:-1]
        )

    def _repo_paths(self, paths: Iterable[Path]) -> frozenset[str]:
        return frozenset(filter(None, map(self._workspace.repo_path, paths)))
