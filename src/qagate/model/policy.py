"""The policy, as `qagate.yaml` states it."""

from dataclasses import field
from typing import TYPE_CHECKING, Annotated, Any, Literal

from qagate.checks.registry import KINDS, RECORD_TYPES, Registration
from qagate.model.catalog import RISK_LEVELS
from qagate.model.check import Check
from qagate.model.coverage import CoverageCheck
from qagate.model.defects import Severity
from qagate.model.deferred import dataclass
from qagate.model.evals import EvalCheck
from qagate.model.fields import Duration, Many, Name, Names, Parsed, Rare, Section, Version, at_least, one_of
from qagate.model.logs import LogCheck, LogFormat
from qagate.model.matrix import NO_MATRIX, MatrixField
from qagate.model.measures import MeasureCheck
from qagate.model.rules import CatalogRule
from qagate.model.scans import ScanCheck
from qagate.model.ships import ShipPattern

if TYPE_CHECKING:
    RecordType = str
else:
    RecordType = Literal[RECORD_TYPES]


def _parse_command(value: Any) -> str | tuple[str, ...]:
    if isinstance(value, str) and value.strip():
        return value.strip()
    if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
        return tuple(value)
    raise ValueError("write a command as one line, or as a list of words")


_COMMAND = {"type": ["string", "array"], "items": {"type": "string"}}


@dataclass(frozen=True)
class Suite(Section):
    command: Annotated[str | tuple[str, ...] | None, Parsed(_parse_command, _COMMAND)] = None
    report: Names = ()
    log: Names = ()
    coverage: Names = ()
    produces: Names = ()
    uses: Names = ()
    paths: Names = ()
    level: Name | None = None
    env: dict[str, Name] = field(default_factory=dict)
    matrix: MatrixField = NO_MATRIX
    min_tests: Annotated[int, at_least(1)] = 1
    tolerate_exit: Many[int] = ()
    timeout: Duration | None = None
    needs: Names = ()
    approval: bool = False
    cost: float = 1

    def __post_init__(self) -> None:
        if self.cost < 0:
            raise ValueError("`cost` cannot be negative")

    @property
    def outputs(self) -> tuple[str, ...]:
        """The globs of the evidence that it writes."""
        return *self.report, *self.log, *self.coverage


@dataclass(frozen=True)
class Signoff(Section):
    reviewer: bool = False
    artifact: bool = False
    facts: Names = ()


@dataclass(frozen=True)
class WaiverRules(Section):
    approver: bool = False
    max_days: Annotated[int, at_least(0)] | None = None


@dataclass(frozen=True)
class Gate(Section):
    require: Names | None = None
    suites: Names = ()
    matrix: MatrixField = NO_MATRIX
    each: dict[str, Names] = field(default_factory=dict)
    provenance: Literal["optional", "required", "observed"] = "required"
    max_age: Duration | None = None
    flaky: Literal["warn", "block"] = "warn"
    reruns: Literal["block", "allow"] = "block"
    block: Names = ()
    other_suites: Literal["judge", "ignore"] = "judge"
    drops_tests: Literal["allow", "ignore"] | None = None
    max_quarantined: Annotated[int, at_least(0)] = 10
    defects: Many[Severity] = ("blocker", "critical", "major")
    waivable: Names | None = None
    waiver_rules: WaiverRules | None = None
    signoff: Signoff = field(default_factory=Signoff)
    requirements: bool = False
    risks: Many[Annotated[str, one_of(*RISK_LEVELS)]] = ()
    regression: bool = False
    since: Name = "v*"
    evals: Rare[tuple[EvalCheck, ...]] = ()
    coverage: Rare[tuple[CoverageCheck, ...]] = ()
    measures: Rare[tuple[MeasureCheck, ...]] = ()
    scans: Rare[tuple[ScanCheck, ...]] = ()
    logs: Rare[tuple[LogCheck, ...]] = ()
    ships: Many[ShipPattern] = ()

    @property
    def checks_by_kind(self) -> list[tuple[Registration, tuple[Check, ...]]]:
        """Only the kinds of which it has a check."""
        return [(kind, checks) for kind in KINDS if (checks := getattr(self, kind.key, ()))]


@dataclass(frozen=True)
class FreshnessRules(Section):
    scope: Literal["tree", "covers"] = "tree"
    ignore: Names = ()


@dataclass(frozen=True)
class Bounds(Section):
    """How far `qagate auto` may go."""

    max_steps: Annotated[int, at_least(0)] = 20
    max_retries: Annotated[int, at_least(0)] = 1
    timeout: Duration = 3600.0
    budget: float = 100
    no_progress: Annotated[int, at_least(1)] = 3


@dataclass(frozen=True)
class Policy(Section):
    version: Version
    catalog: Names = ()
    evidence: Names = ()
    waivers: Name | None = None
    defects: Name | None = None
    priorities: Names = ("P0", "P1", "P2", "P3")
    levels: Names = ()
    # Even an empty list has a table's columns `facts`, `artifacts`, `equal` and `per` read.
    rules: Rare[tuple[CatalogRule, ...] | None] = None
    schemas: dict[RecordType, Name] = field(default_factory=dict)
    freshness: FreshnessRules = field(default_factory=FreshnessRules)
    suites: dict[str, Suite] = field(default_factory=dict)
    gates: dict[str, Gate] = field(default_factory=dict)
    log_formats: Rare[dict[str, LogFormat]] = field(default_factory=dict)
    auto: Bounds = field(default_factory=Bounds)

    @property
    def all_gates(self) -> dict[str, Gate]:
        return self.gates or {"default": Gate()}

    @property
    def kinds(self) -> frozenset[str]:
        """The keys of the kinds of which some gate has a check."""
        return frozenset(kind.key for gate in self.gates.values() for kind, _ in gate.checks_by_kind)

    @property
    def canaries(self) -> tuple[str, ...]:
        """Those of every gate: a secret is one whichever gate is asked."""
        kinds = (checks for gate in self.gates.values() for _, checks in gate.checks_by_kind)
        return tuple(dict.fromkeys(text for checks in kinds for check in checks for text in check.secrets()))

    def required_priorities(self, gate: Gate) -> frozenset[str]:
        return _folded(self.priorities[:1] if gate.require is None else gate.require)

    def waivable_priorities(self, gate: Gate) -> frozenset[str]:
        return _folded(self.priorities[1:] if gate.waivable is None else gate.waivable)


def _folded(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(str.casefold, names))


# With no policy file, a report is useful as it is.
BUILT_IN = Policy(version=1, gates={"default": Gate(provenance="optional")})
