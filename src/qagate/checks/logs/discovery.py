"""Finds the logs that some names lead to, and gives each its format."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from qagate.adapters import unclaimed
from qagate.adapters.document import Document
from qagate.checks.logs.events import Log
from qagate.checks.logs.formats import mapped, registry
from qagate.checks.logs.formats.base import LogAdapter
from qagate.engine.request import CheckFiles, Input
from qagate.model.errors import InputError, Unreadable, nearest
from qagate.project.opening import Project
from qagate.project.own_schemas import own_schemas
from qagate.world.artifacts import sha256_of
from qagate.world.discovery import expand, expand_all, files_in
from qagate.world.workspace import real_path


class LogFinder:
    def __init__(self, project: Project, input_format: str | None = None) -> None:
        self._workspace, self._opener = project.workspace, project.opener
        self._check_row = own_schemas(project.setup)
        self.passed_over: set[str] = set()
        self._mapped: dict[Path, LogAdapter] = {}
        adapters = {adapter.manifest.name: adapter for adapter in registry.ADAPTERS}
        for name, mapping in project.setup.policy.log_formats.items():
            adapters[name] = mapped.adapter_for(name, mapping)
            for path in expand_all(mapping.files, project.folder):
                for file in files_in(path):
                    self._mapped.setdefault(real_path(file), adapters[name])
        if input_format is not None and input_format not in adapters:
            raise InputError(f"there is no log format `{input_format}`", fix=nearest(input_format, adapters))
        self._forced = adapters.get(input_format or "")

    def find(self, names: Iterable[str], folder: Path) -> CheckFiles[Log]:
        """Sorted, and with a file that is reached twice read once."""
        paths: dict[str, Path] = {}
        missing = []
        for name in sorted(set(names)):
            reached = [file for path in expand(name, folder) for file in self._files(path)]
            if not reached:
                missing.append(self._workspace.shown(folder / name))
            for path in reached:
                paths.setdefault(os.path.realpath(path), path)
        shown = sorted((self._workspace.shown(path), path) for path in paths.values())
        files = tuple(self.open(path, name) for name, path in shown)
        return CheckFiles(files, tuple(missing), tuple(self.passed_over))

    def open(self, path: Path, shown: str) -> tuple[Input, Log]:
        source = Input(shown, repo_path=self._workspace.repo_path(path))
        if not path.is_file():
            # Opening a pipe that nobody writes to would wait for ever.
            return source, registry.unreadable_log(shown, Unreadable("it is not a file that can be read"))
        log = registry.open_log(Document(path, self._opener, self._check_row), shown, self._adapter(path))
        source.format = log.format if log.shows else None
        with suppress(OSError):
            source.sha256 = sha256_of(path)
        return source, log

    def _adapter(self, path: Path) -> LogAdapter | None:
        return self._forced or self._mapped.get(real_path(path))

    def _files(self, top: Path) -> Iterator[Path]:
        for path in files_in(top):
            if path == top or self._may_be_log(path):
                yield path
            else:
                self.passed_over.add(self._workspace.shown(path))

    def _may_be_log(self, path: Path) -> bool:
        """In a folder, other tools' files are passed over; a damaged one might have been a log."""
        if self._adapter(path) or not path.is_file():
            return True
        document = Document(path)
        try:
            if registry.recognise(document):
                return True
            if unclaimed.suffix_of(path.name) == ".json":
                unclaimed.check_whole(document)
        except Unreadable:
            return True
        return unclaimed.may_be_ledger(path.name)
