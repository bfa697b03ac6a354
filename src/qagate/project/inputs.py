"""Evidence files as the engine's inputs: hashed, labelled, and ready to stream."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from qagate.adapters.document import Document, Opener, open_plainly
from qagate.adapters.unclaimed import check_whole
from qagate.engine.request import Input
from qagate.model.decision import RULES_REVISION
from qagate.model.errors import Unreadable
from qagate.model.policy import Suite
from qagate.model.records import Item, Notice
from qagate.model.setup import Setup
from qagate.project.evidence import EvidenceFile, members
from qagate.project.opening import Project
from qagate.project.own_schemas import OwnSchemas, own_schemas
from qagate.text.command_line import any_filling
from qagate.world.artifacts import sha256_of
from qagate.world.discovery import expand_all
from qagate.world.ledger_index import FoldedLedger, fold_if_long
from qagate.world.workspace import real_path

_NO_SUITE = Suite()


class InputMaker:
    def __init__(self, project: Project) -> None:
        self._project, self._options, self._commit = project, project.options, project.produced_at
        self._canaries = project.setup.policy.canaries
        # Each ledger that it has made an input of, by its shown name.
        self.ledgers: dict[str, Path | FoldedLedger] = {}
        self._suites: dict[Path, str] = {}
        for name, suite in project.setup.policy.suites.items():
            for path in expand_all(map(any_filling, (*suite.report, *suite.coverage)), project.folder):
                self._suites.setdefault(real_path(path), name)

    def make(self, file: EvidenceFile) -> Input:
        name = self._suite_of(file)
        suite = self._project.setup.policy.suites[name] if name else _NO_SUITE
        setup = self._project.setup
        folded = long_ledger(file, setup, self._project.workspace.root)
        if file.is_ledger:
            self.ledgers[file.shown] = folded or file.path
        source = Input(
            path=file.shown,
            format=file.adapter.manifest.name if file.adapter else None,
            sha256=folded.sha256 if folded else digest_of(file),
            repo_path=self._project.workspace.repo_path(file.path, file.real),
            is_report=file.adapter.manifest.is_report if file.adapter else True,
            suite=name,
            level=suite.level or self._options.level,
            env={**self._options.env, **suite.env},
            commit=self._commit,
        )
        if folded:
            source.items = folded.items(self._canaries)
        else:
            source.items = read_items(
                file, self._project.opener, own_schemas(setup, source), canaries=self._canaries
            )
        return source

    def label(self, source: Input) -> None:
        """Gives a check's own file what the flags say of every input."""
        source.commit, source.level, source.env = self._commit, self._options.level, self._options.env

    def _suite_of(self, file: EvidenceFile) -> str | None:
        if not self._suites:
            return None
        real = Path(file.real) if file.real else real_path(file.path)
        if real in self._suites:
            return self._suites[real]
        paths = (*real.parents, *(members(file)[:1] if file.adapter and real.is_dir() else ()))
        return next((self._suites[path] for path in paths if path in self._suites), None)


def long_ledger(file: EvidenceFile, setup: Setup, root: Path | None) -> FoldedLedger | None:
    """A project's own schemas may change while its ledger does not, so then every row is always read."""
    return fold_if_long(file.path, root) if file.is_ledger and not setup.schemas else None


def read_items(
    file: EvidenceFile,
    opener: Opener = open_plainly,
    check_row: OwnSchemas | None = None,
    *,
    rules: int = RULES_REVISION,
    canaries: Sequence[str] = (),
) -> Iterator[Item]:
    """A file's records, and then a notice if it is damaged. Damaged evidence never stops a judgement."""
    fault, kind = file.fault, file.found_for
    document = Document(
        file.path,
        opener,
        check_row,
        rules=rules,
        canaries=canaries,
        is_optional=bool(kind),
        content=file.content,
    )
    try:
        items = file.adapter.read(document) if file.adapter else ()
        if check_row and not file.is_ledger:
            items = check_row.warning_of(items)
        if kind:
            for item in items:
                yield replace(item, found_for=kind) if isinstance(item, Notice) else item
        else:
            yield from items
    except Unreadable as error:
        fault = error
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        fault = Unreadable(f"it does not have the shape that its format should: {error!r}")
    if fault:
        is_optional = kind and not _may_be_damaged_report(file)
        yield Notice("evidence-unreadable", fault.cause, fault.line, fault.fix, kind if is_optional else None)


def _may_be_damaged_report(file: EvidenceFile) -> bool:
    """Broken XML or JSON blocks in any folder, whatever it begins as."""
    try:
        check_whole(Document(file.path))
    except Unreadable:
        return True
    return False


def digest_of(file: EvidenceFile) -> str | None:
    """A file's SHA-256; for a folder, that of the list of its files' digests and names."""
    if file.content is not None:
        return hashlib.sha256(file.content).hexdigest()
    try:
        if not file.path.is_dir():
            return sha256_of(file.path)
        names = {path: path.relative_to(file.path).as_posix() for path in members(file)}
        listing = "".join(f"{sha256_of(path)}  {name}\n" for path, name in names.items())
    except OSError:
        return None
    return hashlib.sha256(listing.encode(errors="backslashreplace")).hexdigest()
