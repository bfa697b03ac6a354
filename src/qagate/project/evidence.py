"""Finds evidence files and recognises their formats."""

import fnmatch
import os
import shutil
import sys
import tempfile
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from qagate.adapters import registry, unclaimed
from qagate.adapters.base import Adapter
from qagate.adapters.document import Document
from qagate.checks.registry import KINDS
from qagate.model.deferred import dataclass
from qagate.model.errors import Unreadable
from qagate.model.limits import MIB
from qagate.world.discovery import expand, plain_files, walk_by_folder
from qagate.world.workspace import Workspace, name_text

STDIN = "-"
# So much of small files is held between recognising and judging them. The rest is read again.
_HELD_BYTES = 16 * MIB


class EvidenceFile(NamedTuple):
    """A file, or a folder that is read as one report. It has an adapter or else a fault."""

    path: Path
    shown: str
    adapter: Adapter | None = None
    fault: Unreadable | None = None
    # For an optional file that was only found in a folder, the key of the kind of check that reads it.
    found_for: str | None = None
    # What finding it in a folder has already shown, so that thousands of reports are opened once each:
    # its path with links followed, and all of its content if it is small.
    real: str | None = None
    content: bytes | None = None

    @property
    def is_ledger(self) -> bool:
        return self.adapter is not None and self.adapter.manifest.name == "ledger"

    def matters_to(self, kinds: Container[str]) -> bool:
        """An optional file does only where there is a check of its kind."""
        return self.found_for is None or self.found_for in kinds


@dataclass(slots=True)
class Gathered:
    files: list[EvidenceFile] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


def gather(
    names: Iterable[str],
    folder: Path,
    workspace: Workspace,
    cleanup: ExitStack,
    input_format: str | None = None,
) -> Gathered:
    """`names` start from `folder`. The result is sorted, so their order changes nothing."""
    finder = _Finder(workspace, cleanup, registry.named(input_format) if input_format else None)
    found: dict[str, EvidenceFile] = {}
    gathered = Gathered()
    for name in sorted(set(names)):
        files = list(finder.files(name, folder))
        if not files:
            gathered.missing.append(workspace.shown(folder / name) if name else '""')
        for file in files:
            real = file.real or os.path.realpath(file.path)
            # To name a file counts, though a folder that holds it is named too.
            if real not in found or (found[real].found_for and not file.found_for):
                found[real] = file
    gathered.files = sorted(found.values(), key=lambda file: file.shown)
    for summary in [file for file in gathered.files if _only_repeats(file, gathered.files)]:
        gathered.files.remove(summary)
        finder.passed_over.add(summary.shown)
    gathered.passed_over = sorted(finder.passed_over - {file.shown for file in gathered.files})
    return gathered


def members(file: EvidenceFile) -> list[Path]:
    """The files that make it up."""
    if file.content is not None or not file.path.is_dir():
        return [file.path]
    if tree := registry.recognise_tree(file.path):
        return sorted(
            path for glob in tree.manifest.members for path in file.path.glob(glob) if path.is_file()
        )
    return sorted(path for path in file.path.iterdir() if path.is_file() and _is_member(path.name))


def spooled(pipe: Path | None, cleanup: ExitStack) -> Path:
    """A copy of a pipe, or of standard input, which could otherwise be read only once."""

    copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="qagate-"))) / "input"
    with pipe.open("rb") if pipe else nullcontext(sys.stdin.buffer) as source, copy.open("wb") as file:
        shutil.copyfileobj(source, file)
    return copy


def _only_repeats(file: EvidenceFile, files: list[EvidenceFile]) -> bool:
    """Whether it is a summary that says no more than the reports given from its folder."""
    only_repeats = getattr(file.adapter, "only_repeats", None)
    if only_repeats is None:
        return False
    beside = (
        item
        for other in files
        if other.adapter and other.adapter.manifest.name == "junit" and other.path.parent == file.path.parent
        for item in other.adapter.read(Document(other.path))
    )
    try:
        return bool(only_repeats(Document(file.path), beside))
    except Unreadable:
        return False


def _refuse_file_of_a_check(document: Document) -> None:
    for kind in KINDS:
        if kind.reads_files:
            kind.module("kind").KIND.refuse_as_evidence(document)


def _is_by_product(adapter: Adapter, document: Document) -> bool:
    """Whether a tool leaves it beside its report. Its adapter knows it only to refuse it when it is named."""
    is_by_product = getattr(adapter, "is_by_product", None)
    return bool(is_by_product and is_by_product(document.head))


def _workbook_of_results(document: Document, shown: str) -> EvidenceFile | None:
    """A folder may hold workbooks of any kind. One that cannot be opened may hold a failure."""
    adapter: Any = registry.named("checklist")
    try:
        return EvidenceFile(document.path, shown, adapter) if adapter.has_results(document) else None
    except Unreadable as fault:
        return EvidenceFile(document.path, shown, fault=fault)


def _kind_by_suffix(name: str) -> str | None:
    return next((kind.key for kind in KINDS if unclaimed.suffix_of(name) in kind.suffixes), None)


def _is_member(name: str) -> bool:
    # What a results folder holds beside its results; any other file there is an input of its own.
    return name.endswith(("-result.json", "-container.json", "-globals.json")) or "-attachment" in name


class _Finder:
    def __init__(self, workspace: Workspace, cleanup: ExitStack, forced: Adapter | None) -> None:
        self._workspace, self._cleanup, self._forced = workspace, cleanup, forced
        self._folders: dict[Path, Adapter | None] = {}
        self._tree_at = cache(self._find_tree)
        self.passed_over: set[str] = set()
        self._room = _HELD_BYTES

    def files(self, name: str, folder: Path) -> Iterator[EvidenceFile]:
        if name == STDIN and sys.stdin:
            yield self._named(spooled(None, self._cleanup), STDIN)
            return
        for path in expand(name, folder):
            if path.is_dir():
                yield from self._under(path)
            elif path.exists() and not path.is_file():
                yield self._named(spooled(path, self._cleanup), self._workspace.shown(path))
            else:
                whole = self._tree_of_member(path) or self._whole_folder(path)
                yield whole or self._named(path, self._workspace.shown(path))

    def _under(self, top: Path) -> Iterator[EvidenceFile]:
        # One folder of a tree stands for all of it, since that one alone could be the part that passed.
        is_part = self._tree_at(top.parent) and any(map(self._tree_of_member, top.glob("*")))
        outermost = top.parent if is_part else top
        for folder, paths in walk_by_folder(top):
            around = [one for one in (folder, *folder.parents) if one.is_relative_to(outermost)]
            if tree := next(filter(None, map(self._tree_at, reversed(around))), None):
                yield tree
            else:
                yield from filter(None, map(self._in_folder, paths, self._listed(folder, paths)))

    def _listed(self, folder: Path, paths: list[Path]) -> Iterator[tuple[str, str | None]]:
        """The shown name of each, and the real one of those that are plain files."""
        shown, plain = self._workspace.shown(folder), plain_files(folder)
        start = "" if shown == "." else f"{shown.rstrip('/')}/"
        for path in paths:
            real = plain.get(name := path.name)
            yield start + name_text(name) if real else self._workspace.shown(path), real

    def _tree_of_member(self, path: Path) -> EvidenceFile | None:
        for tree in filter(None, map(self._tree_at, path.parents[:2])):
            inside = path.relative_to(tree.path)
            globs = tree.adapter.manifest.members if tree.adapter else ()
            if any(inside.match(glob) for glob in globs):
                return tree
        return None

    def _find_tree(self, folder: Path) -> EvidenceFile | None:
        adapter = registry.recognise_tree(folder)
        return EvidenceFile(folder, self._workspace.shown(folder), adapter) if adapter else None

    def _named(self, path: Path, shown: str) -> EvidenceFile:
        document = Document(path)
        try:
            adapter = self._adapter(document)
            if adapter is None:
                _refuse_file_of_a_check(document)
            if adapter is None and unclaimed.may_be_ledger(shown) and document.head.strip():
                # Read as a ledger, each of its lines is told what it lacks.
                adapter = registry.named("ledger")
            if adapter is None and unclaimed.may_be_workbook(document):
                adapter = registry.named("checklist")
            return EvidenceFile(path, shown, adapter, None if adapter else unclaimed.why_unclaimed(document))
        except Unreadable as fault:
            return EvidenceFile(path, shown, fault=fault)

    def _in_folder(self, path: Path, names: tuple[str, str | None]) -> EvidenceFile | None:
        (shown, real), document = names, Document(path)
        if whole := self._whole_folder(path):
            return whole
        is_file = real is not None or path.is_file()
        if not is_file and path.is_dir():
            return EvidenceFile(path, shown, fault=Unreadable("the folder cannot be listed"))
        if unclaimed.is_saved_workbook(path.name) and (found := _workbook_of_results(document, shown)):
            return found
        forced = self._forced and not self._forced.manifest.folder and unclaimed.looks_like_report(shown)
        try:
            if is_file or not path.exists():
                adapter = self._adapter(document) if forced else self._recognised(document)
                if adapter and not _is_by_product(adapter, document):
                    kind = None if forced else registry.optional_kind_of(adapter)
                    return EvidenceFile(path, shown, adapter, None, kind, real, self._held(document))
                unclaimed.check_whole(document)
                if (kind := _kind_by_suffix(shown)) and not unclaimed.is_own_report(document):
                    return EvidenceFile(path, shown, fault=unclaimed.why_unclaimed(document), found_for=kind)
                if unknown := unclaimed.unknown_report(document):
                    return EvidenceFile(path, shown, fault=unknown)
        except Unreadable as fault:
            if unclaimed.looks_like_report(shown):
                return EvidenceFile(path, shown, fault=fault)
            if kind := _kind_by_suffix(shown):
                return EvidenceFile(path, shown, fault=fault, found_for=kind)
        self.passed_over.add(shown)
        return None

    def _held(self, document: Document) -> bytes | None:
        content = document.small_content()
        self._room -= len(content or b"")
        return content if self._room >= 0 else None

    def _adapter(self, document: Document) -> Adapter | None:
        return (
            self._forced
            if self._forced and unclaimed.may_be_evidence(document)
            else self._recognised(document)
        )

    def _recognised(self, document: Document) -> Adapter | None:
        if not unclaimed.may_be_evidence(document):
            return None
        adapter = registry.recognise(document.head)
        return adapter or (registry.named("ledger") if unclaimed.starts_as_ledger(document) else None)

    def _whole_folder(self, path: Path) -> EvidenceFile | None:
        """The folder around a file, if the file is part of a format that is a folder."""
        if not _is_member(path.name):
            return None
        folder = path.parent
        if folder not in self._folders:
            claims = (one for one in self._folder_adapters if self._claims(one, folder))
            self._folders[folder] = next(claims, None)
        adapter = self._folders[folder]
        return EvidenceFile(folder, self._workspace.shown(folder), adapter) if adapter else None

    def _claims(self, adapter: Adapter, folder: Path) -> bool:
        """A name alone is not enough: `jest-result.json` is named like one of Allure's files."""
        names = fnmatch.filter(os.listdir(folder), adapter.manifest.folder or "")
        try:
            return any(not self._recognised(Document(folder / name)) for name in sorted(names))
        except Unreadable:
            return True

    @cached_property
    def _folder_adapters(self) -> list[Adapter]:
        return [one for one in registry.built_in() if one.manifest.folder and not one.manifest.members]
