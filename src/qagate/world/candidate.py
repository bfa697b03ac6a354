"""The code that is being judged."""

from collections.abc import Mapping
from functools import cached_property

from qagate.engine.world import FileChange
from qagate.model.decision import Candidate
from qagate.model.values import same_id, time_text
from qagate.world.repo import Commit, Listing
from qagate.world.workspace import Workspace
from qagate.world.worktree import PLAIN, Checkout, on_disk


class CandidateFiles:
    """The commit that `revision` names, or else the tracked files as they are on disk."""

    def __init__(self, workspace: Workspace, revision: str | None = None) -> None:
        self.repo = workspace.repo
        self.on_disk = revision is None
        self.id = workspace.commit_id(revision, "--commit") if revision else None
        # None for an id that is only taken as given, and before a repository's first commit.
        self.commit: Commit | None = self.repo.resolve(self.id or "HEAD") if self.repo else None
        if self.commit:
            self.id = self.commit.id

    @cached_property
    def committed(self) -> Listing:
        return self.repo.listing(self.commit.tree) if self.repo and self.commit else {}

    @property
    def listing(self) -> Listing:
        return self._checkout.listing

    @property
    def absent(self) -> frozenset[str]:
        """What is not checked out. A commit lacks nothing."""
        return self._checkout.absent

    @cached_property
    def _checkout(self) -> Checkout:
        return on_disk(self.repo) if self.repo and self.commit and self.on_disk else Checkout(self.committed)

    @cached_property
    def record(self) -> Candidate:
        dirty = self.on_disk and self.listing != self.committed
        return Candidate(self.id, dirty, time_text(self.commit.time) if self.commit else None)


def differences(
    before: Mapping[str, str], after: Mapping[str, str], overlay: Mapping[str, str | None]
) -> tuple[FileChange, ...]:
    """Compares whole listings, since `git diff` can be configured into hiding a change.

    `overlay` is laid over `before`. It holds blob ids alone, so its files compare by content alone.
    """
    paths = set() if before is after else {path for path, _ in before.items() ^ after.items()}
    changes = [FileChange(path, blob(before, path), blob(after, path)) for path in paths - overlay.keys()]
    for path, old in overlay.items():
        new = blob(after, path)
        if not (same_id(old, new) if old and new else old == new):
            changes.append(FileChange(path, old, new))
    return tuple(sorted(changes, key=lambda change: change.path))


def assumed_mode(committed: Mapping[str, str], path: str) -> str:
    """A file's mode in a source whose `modes` does not name it."""
    return committed.get(path, PLAIN)[:6]


def blob(listing: Mapping[str, str], path: str) -> str | None:
    return listing[path][7:] if path in listing else None
