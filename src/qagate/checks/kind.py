"""What a kind of check does. Each kind's folder has a module `kind`, whose `KIND` is one of these."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from qagate.adapters.document import Document
from qagate.checks.registry import KINDS, Registration
from qagate.engine.checks import CheckCase, Checked, Judge
from qagate.engine.request import CheckFiles, Input
from qagate.model.check import Check
from qagate.model.decision import Decision
from qagate.model.policy import Gate
from qagate.model.records import CheckRecord
from qagate.model.setup import Setup
from qagate.project.opening import Project
from qagate.text.lines import Line
from qagate.text.report_paths import ReportPlace
from qagate.world.source_files import SourceFiles

C = TypeVar("C", bound=Check)
F = TypeVar("F")


class Capture(NamedTuple):
    """What `run` and `import` know of a report: the files that were tested, and where it was made."""

    files: SourceFiles
    # It has no roots, which only the report can give.
    place: ReportPlace
    # A kind adds the files that its records show to have run: absolute, or from the repository's root.
    loaded: set[str]
    # A kind that shortens a text hides these first.
    canaries: Sequence[str]


class Annotation(NamedTuple):
    """A remark on some lines of a source file, which is named from the repository's root."""

    path: str
    first: int
    last: int
    title: str
    message: str


class CheckKind(ABC, Generic[C, F]):
    """`C` is a check as a gate states it, and `F` the figures that a decision keeps under the kind's key.

    Its finding codes are `CODES` in its model, since a waiver may name one before the kind is loaded.
    """

    # The heading of its section in a report.
    title: ClassVar[str]
    # What its `section.html` may call. With no such template, the page shows `lines`.
    page_helpers: ClassVar[Mapping[str, object]] = {}

    @abstractmethod
    def judge(self, checks: Sequence[C], case: CheckCase) -> Checked:
        """One result for each check, and the figures. It reads no clock, and no file but those gathered."""

    @abstractmethod
    def lines(self, figures: F) -> list[Line]:
        """Its section of the terminal's and the Markdown report."""

    @abstractmethod
    def is_baseline(self, check: C, record: CheckRecord) -> bool:
        """Whether the check uses this record though it is about other code. `prune` keeps such a record."""

    def summary(self, figures: F) -> list[str]:
        """What stands under the verdict, beside the kind's key: a short line for each thing judged."""
        return []

    def figures_named(self, figures: F, name: str) -> F | None:
        """The part of its figures that `qagate explain NAME` shows. Most kinds key theirs by check."""
        return cast(F, {name: figures[name]}) if isinstance(figures, Mapping) and name in figures else None

    def annotations(self, figures: F) -> Iterable[Annotation]:
        """What a code host should show beside the source, though it is no finding."""
        return ()

    def captured(self, records: Iterable[CheckRecord], capture: Capture) -> Iterable[CheckRecord]:
        """Some records of one type from one report, as the ledger is to hold them."""
        return records


class FileCheckKind(CheckKind[C, F]):
    """A kind that is registered with `reads_files`. Its files are hashed, watched and sealed for it."""

    @abstractmethod
    def file_names(self, check: C) -> Iterable[str]:
        """The globs of a check's files, from the policy's folder."""

    @abstractmethod
    def gather(self, checks: Sequence[C], project: Project) -> tuple[CheckFiles[Any], ...]:
        """The files of each check."""

    @abstractmethod
    def reopen(self, source: Input, path: Path | None, setup: Setup, rules: int) -> object:
        """What `gather` gave beside `source`, from its copy in a bundle. An unreadable file has none."""

    @abstractmethod
    def refuse_as_evidence(self, document: Document) -> None:
        """Raises Unreadable, with what to do instead, if one of its own files was given as a report."""


def unused_name(name: str, taken: Container[str]) -> str:
    """A key for a check's figures, since two checks may have one name: `lint`, and then `lint (2)`."""
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(one for one in names if one not in taken)


def load_kind(registration: Registration) -> CheckKind[Any, Any]:
    kind: CheckKind[Any, Any] = registration.module("kind").KIND
    return kind


def judge_of(registration: Registration) -> Judge:
    return load_kind(registration).judge


def file_kinds(gate: Gate) -> list[tuple[str, FileCheckKind[Any, Any], tuple[Check, ...]]]:
    """The key, the kind and the checks of each kind in a gate that reads files of its own."""
    return [
        (one.key, one.module("kind").KIND, checks) for one, checks in gate.checks_by_kind if one.reads_files
    ]


def is_baseline(gates: Iterable[Gate], record: object) -> bool:
    """Whether any check of these gates uses the record though it is about other code."""
    return isinstance(record, CheckRecord) and any(
        load_kind(registration).is_baseline(check, record)
        for gate in gates
        for registration, checks in gate.checks_by_kind
        for check in checks
    )


def figures_in(decision: Decision) -> list[tuple[Registration, Any]]:
    """Each kind that has something to show, with its figures."""
    return [(one, figures) for one in KINDS if (figures := getattr(decision, one.key))]
