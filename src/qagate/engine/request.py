"""What the engine is given to judge."""

from collections.abc import Iterable, Mapping
from dataclasses import field
from typing import Any, Generic, NamedTuple, TypeVar

from qagate.engine.world import run_of
from qagate.model.decision import Basis, Candidate
from qagate.model.deferred import dataclass
from qagate.model.finding import Finding
from qagate.model.policy import Gate
from qagate.model.records import FoldedItem, Record, Run
from qagate.model.setup import Setup

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class Input:
    """One file of evidence. `suite`, `level`, `env` and `commit` fill in what its records leave out."""

    path: str
    format: str | None = None
    sha256: str | None = None
    repo_path: str | None = None
    is_report: bool = True
    suite: str | None = None
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    commit: str | None = None
    items: Iterable[FoldedItem] = ()
    # The folder of the policy that judges it.
    folder: str | None = None
    # Whether even the passes that are linked to nothing are to be held by name.
    keeps_names: bool = False

    def fill(self, record: Record) -> None:
        record.commit = record.commit or self.commit
        record.level = record.level or self.level
        if self.env:
            record.env = {**self.env, **record.env}

    def suite_of(self, record: Record) -> str | None:
        run = run_of(record)
        if run and (package := self.package_of(run)):
            return f"{package}:{run.suite}"
        return (run and run.suite) or self.suite

    def package_of(self, run: Run | None) -> str | None:
        """The folder of another policy under which the run was made. Its suites and tests are its own."""
        return run.folder if run and self.folder and run.folder != self.folder else None


class CheckFiles(NamedTuple, Generic[T]):
    """The files of one check, each with whatever its kind reads it through."""

    files: tuple[tuple[Input, T], ...]
    # The names that lead to no file, and the files in its folders that are not for this kind.
    missing: tuple[str, ...]
    passed_over: tuple[str, ...] = ()


class Since(NamedTuple):
    """The revision from which the change is measured, and the defects that were closed by then."""

    name: str
    commit: str
    closed_defects: frozenset[str] = frozenset()


class Base(NamedTuple):
    """The revision to compare with. It has no commit if a shallow clone hides that."""

    name: str
    commit: str | None
    # What has happened to the catalog's scenarios since.
    catalog_findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    setup: Setup
    gate_name: str
    now: float
    candidate: Candidate
    basis: Basis
    since: Since | None = None
    base: Base | None = None
    inputs: tuple[Input, ...] = ()
    # Inputs that named nothing, and files in a folder that no adapter claimed.
    missing: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    # Every file read as evidence, those of checks included, from the repository's root.
    evidence_paths: frozenset[str] = frozenset()
    # By the key of each kind that reads files of its own, the files of each of its checks.
    check_files: Mapping[str, tuple[CheckFiles[Any], ...]] = field(default_factory=dict)

    @property
    def gate(self) -> Gate:
        return self.setup.policy.all_gates[self.gate_name]

    @property
    def rules(self) -> int:
        return self.basis.rules

    @property
    def suites_left_out(self) -> frozenset[str]:
        if self.gate.other_suites != "ignore":
            return frozenset()
        return frozenset(self.setup.policy.suites).difference(self.gate.suites)

    @property
    def check_inputs(self) -> list[Input]:
        return inputs_of(self.check_files)


def inputs_of(check_files: Mapping[str, tuple[CheckFiles[Any], ...]]) -> list[Input]:
    return [source for checks in check_files.values() for check in checks for source, _ in check.files]
