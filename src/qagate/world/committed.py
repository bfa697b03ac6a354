"""Finds the commit whose files a run tested, even if it was made after the run."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from qagate.model.errors import InputError
from qagate.model.records import Run
from qagate.world.candidate import assumed_mode, differences
from qagate.world.repo import Listing, Repo, text

_COMMITS_SEARCHED = 200
_COMMITS_COMPARED = 5
# In the output of `git diff-tree`: a commit's id, or the new blob and the path of a file that it changed.
_CHANGE = re.compile(r"([0-9a-f]+)\0|:\d+ \d+ \w+ (\w+) \w+\0([^\0]*)\0")


class TestedCommit(NamedTuple):
    commit: str
    tree: str | None
    # The run's untracked files that the commit does not have.
    lacking: frozenset[str]


class CommitFinder:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.listing = lru_cache(maxsize=4)(self._listing)

    def tested_by(self, run: Run) -> TestedCommit | None:
        if not run.commit or run.dirty:
            return None
        overlay = {**run.untracked, **run.edits}
        later = {number for pair in overlay.items() for number in self._making.get(pair, ())}
        # Of two that fit, the newer has more of the files that were untracked.
        for _, commit in sorted(later)[:_COMMITS_COMPARED]:
            before, after = self.listing(run.tree or run.commit), self.listing(commit)
            if before is not None and after is not None and _is_source(run, before, after):
                return TestedCommit(
                    commit, self._repo.commit(commit).tree, frozenset(run.untracked.keys() - after)
                )
        if run.edits or run.modes.keys() - run.untracked.keys():
            return None
        return TestedCommit(run.commit, run.tree, frozenset(run.untracked))

    @cached_property
    def _making(self) -> dict[tuple[str, str | None], list[tuple[int, str]]]:
        """By a path and its content, the recent commits that made it so, each after its rank by age."""
        _, commits, _ = self._repo.execute(["rev-list", f"-{_COMMITS_SEARCHED}", "HEAD", "--branches", "--"])
        _, output, _ = self._repo.execute(["diff-tree", "--stdin", "-r", "-z", "--no-renames"], commits)
        found, current = defaultdict(list), (0, "")
        for commit, blob, path in _CHANGE.findall(text(output)):
            if commit:
                current = current[0] + 1, commit
            else:
                found[path, blob if blob.strip("0") else None].append(current)
        return found

    def _listing(self, prefix: str) -> Listing | None:
        found = self._repo.find(prefix, "tree") or self._repo.find(prefix, "commit")
        try:
            return self._repo.listing(found) if found else None
        except InputError:
            # A partial clone has commits without their trees.
            return None


def _is_source(run: Run, before: Listing, after: Listing) -> bool:
    overlay = dict(run.edits) | {path: blob for path, blob in run.untracked.items() if path in after}
    return not differences(before, after, overlay) and all(
        after[path][:6] == run.modes.get(path, assumed_mode(before, path))
        for path in {*overlay, *run.modes} & after.keys()
    )
