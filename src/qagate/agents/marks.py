"""Cheap marks of all that a decision is made from, to tell whether any of it has changed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qagate.capture.destination import default_ledger, files_at
from qagate.checks.kind import file_kinds
from qagate.project.opening import Project
from qagate.text.command_line import any_filling
from qagate.world.built import BuiltFiles
from qagate.world.candidate import CandidateFiles
from qagate.world.discovery import expand_all
from qagate.world.repo import Listing


class Marks(NamedTuple):
    commit: str | None
    # The tracked files as they are on disk, without those that runs write.
    source: Listing
    # The size and time of each file of configuration and evidence, and of each built file that is judged.
    files: dict[Path, tuple[int, int]]


def marks_of(project: Project) -> Marks:
    workspace, ledger = project.workspace, default_ledger(project)
    of_checks = [
        name
        for _, kind, checks in file_kinds(project.gate)
        for check in checks
        for name in kind.file_names(check)
    ]
    names = [*project.evidence, *of_checks]
    candidate = CandidateFiles(workspace)
    source = dict(candidate.listing)
    # Files only: a folder that holds evidence may hold source as well.
    for path in (ledger, *expand_all([*names, *project.outputs], project.folder)):
        source.pop(workspace.repo_path(path) or "", None)
    evidence = (file for name in names for file in files_at(project.folder, name))
    config = (workspace.cwd / file.path for file in project.setup.files)
    return Marks(candidate.id, source, stamps([ledger, *evidence, *config, *_built(project)]))


def _built(project: Project) -> list[Path]:
    uses = (any_filling(name) for suite in project.setup.policy.suites.values() for name in suite.uses)
    patterns = {*uses, *(check.name for check in project.gate.ships)}
    return [path for pattern in patterns for path in BuiltFiles(project.folder).paths(pattern)]


def stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    found = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            found[path] = status.st_size, status.st_mtime_ns
    return found
