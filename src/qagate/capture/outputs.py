"""Tells evidence from source, where one pattern or folder reaches both."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from posixpath import splitext

from qagate.project.evidence import gather, members
from qagate.text.folders import with_folders
from qagate.world.workspace import Workspace


class Outputs:
    """`places` are files and folders that may hold evidence. The files of `named` are known to be that."""

    def __init__(self, workspace: Workspace, places: Iterable[Path], named: Iterable[Path]) -> None:
        self._workspace = workspace
        self._named = repo_paths(workspace, named)
        self._places = {name: path for path in places if (name := workspace.repo_path(path))}
        self._recognised = cache(self._recognise)

    def is_evidence(self, path: str) -> bool:
        """To leave out the edit of any other file would credit the run to code that it did not test."""
        return path in self._named or any(path in self._recognised(place) for place in self._around(path))

    def without_evidence(self, untracked: Iterable[str], tracked: Iterable[str]) -> list[str]:
        """Among the evidence, a new file may be source only if one like it is tracked there."""

        @cache
        def source_suffixes() -> set[str]:
            return {splitext(path)[1] for path in tracked if self._around(path)}

        def is_output(path: str) -> bool:
            if not self._named.isdisjoint(with_folders(path)):
                return True
            if self._around(path) and splitext(path)[1] not in source_suffixes():
                return True
            return self.is_evidence(path)

        return [path for path in untracked if not is_output(path)]

    def _around(self, path: str) -> list[str]:
        return [place for place in (*with_folders(path), ".") if place in self._places]

    def _recognise(self, place: str) -> frozenset[str]:
        with ExitStack() as cleanup:
            files = gather([str(self._places[place])], self._workspace.cwd, self._workspace, cleanup).files
        known = [path for file in files if file.adapter for path in members(file)]
        return repo_paths(self._workspace, known)


def repo_paths(workspace: Workspace, paths: Iterable[Path]) -> frozenset[str]:
    return frozenset(filter(None, map(workspace.repo_path, paths)))
