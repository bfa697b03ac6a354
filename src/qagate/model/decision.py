"""The decision: the one verdict that every report, hook and agent reads.

Saved decisions must open in every later version, so a new field always has a default.
"""

from collections.abc import Mapping
from dataclasses import field
from typing import Literal, get_args

import orjson

from qagate.model.comparison import ComparisonFigures
from qagate.model.coverage import CoverageFigures
from qagate.model.deferred import dataclass
from qagate.model.evals import EvalFigures
from qagate.model.finding import Effect, Finding
from qagate.model.location import Location
from qagate.model.logs import LogFigures
from qagate.model.measures import MeasureFigures
from qagate.model.options import Options
from qagate.model.records import Artifact
from qagate.model.scans import ScanFigures
from qagate.model.ships import ShippedFile
from qagate.model.values import Status

# Marks the reports that qagate writes. Read back, its own verdict would count as evidence.
MARKER = "qagate:decision"
# Raised by a release whose rules find something new in evidence that an earlier one could have sealed.
RULES_REVISION = 2

State = Literal["failed", "stale", "unverified", "skipped", "flaky", "passed", "not_applicable", "missing"]
# An obligation takes the first of these that any of its tests has.
STATES: tuple[State, ...] = get_args(State)


@dataclass(frozen=True)
class Candidate:
    commit: str | None = None
    dirty: bool = False
    committed_at: str | None = None

    def text(self, most: int | None = None) -> str:
        """Its commit, cut to `most` characters, and whether it has been edited."""
        commit = self.commit[:most] if self.commit else "no commit"
        return f"{commit} with uncommitted edits" if self.dirty else commit


@dataclass(frozen=True)
class FileRecord:
    """A configuration file that was read."""

    path: str
    sha256: str
    role: str = "policy"


@dataclass(frozen=True)
class InputRecord:
    path: str
    format: str | None
    sha256: str | None


@dataclass(frozen=True)
class Counts:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    flaky: int = 0


@dataclass(frozen=True, slots=True)
class Execution:
    """What many results share: where, on what and by whom they were produced."""

    path: str
    run: str | None
    suite: str | None
    commit: str | None
    level: str | None
    env: Mapping[str, str]
    by: str | None
    reviewer: str | None


# Not frozen: a large decision holds tens of thousands, and freezing triples the cost of making one.
@dataclass(slots=True)
class Evidence:
    """One test of an obligation, and the result that decided its state."""

    test: str
    state: State
    status: Status
    # An index among the decision's executions, which holds the path that `line` is in.
    execution: int
    line: int | None
    time: str | None
    # Why the state is not simply the status.
    note: str | None = None
    message: str | None = None
    artifacts: tuple[Artifact, ...] = ()
    defects: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ManualRecord:
    """All that a person recorded in one result, and what became of it."""

    scenario: str
    # The ids of those that it counts towards. There are none if no such level or cell is in the catalog.
    obligations: tuple[str, ...]
    level: str | None
    env: Mapping[str, str]
    status: Status
    state: State | Literal["corrected"]
    # Why the state is not simply the status.
    why: str | None
    by: str
    reviewer: str | None
    time: str | None
    commit: str | None
    expected: str | None
    actual: str | None
    note: str | None
    reason: str | None
    facts: Mapping[str, str]
    artifacts: tuple[Artifact, ...]
    defects: tuple[str, ...]
    source: Location


@dataclass(frozen=True, slots=True)
class Obligation:
    id: str
    scenario: str
    required: bool
    state: State
    # Several levels mean that any one is enough, and none that any level is.
    levels: tuple[str, ...] = ()
    cell: Mapping[str, str] = field(default_factory=dict)
    manual: bool = False
    tests: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    tests_left_out: int = 0
    # The policy's suites that have held its tests or, failing that, that run at its level.
    suites: tuple[str, ...] = ()
    # The indexes, among the decision's rules, of those that select it.
    rules: tuple[int, ...] = ()


@dataclass(frozen=True)
class RuleRecord:
    """One of the policy's rules over the catalog, with what it asks and gives as text, by key."""

    source: Location
    keys: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Reason:
    """Why a scenario is required. `name` is the priority, or the id of what requires it."""

    kind: Literal["priority", "criterion", "risk", "change", "signal"]
    name: str
    source: Location | None = None


@dataclass(frozen=True, slots=True)
class ScenarioRecord:
    id: str
    priority: str
    title: str
    assertion: str
    owner: str
    source: Location
    required_by: tuple[Reason, ...] = ()
    proven: bool = False
    # Its globs on test ids.
    tests: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    related: tuple[str, ...] = ()


@dataclass(frozen=True)
class CriterionRecord:
    id: str
    text: str
    source: Location
    scenarios: tuple[str, ...]
    verified: bool


@dataclass(frozen=True)
class RequirementRecord:
    id: str
    title: str
    source: Location
    criteria: tuple[CriterionRecord, ...]
    verified: bool


@dataclass(frozen=True)
class RiskRecord:
    id: str
    level: str
    title: str
    source: Location
    scenarios: tuple[str, ...]
    verified: bool


@dataclass(frozen=True, slots=True)
class ChangeRecord:
    """A file's path, a catalog entry's id, a closed defect's id or a signal's id, and what it touches."""

    kind: Literal["file", "entry", "defect", "signal"]
    name: str
    scenarios: tuple[str, ...]
    source: Location | None = None


@dataclass(frozen=True)
class DefectRecord:
    id: str
    severity: str
    status: str
    closed: bool
    title: str
    scenarios: tuple[str, ...]
    source: Location


@dataclass(frozen=True)
class WaiverRecord:
    code: str
    subject: str
    reason: str
    owner: str
    expires: str
    follow_up: str | None
    state: Literal["used", "unused", "expired", "refused"]
    source: Location
    approver: str | None = None


@dataclass(frozen=True)
class Basis:
    """What it takes to decide again. `folder` leads from the project's root to where paths start."""

    qagate: str
    folder: str = "."
    options: Options = field(default_factory=Options)
    files: tuple[FileRecord, ...] = ()
    # The revision of the rules that judged it. A bundle is replayed by the same one.
    rules: int = 1


@dataclass(frozen=True, kw_only=True)
class Decision:
    version: Literal[1] = 1
    verdict: Literal["PASS", "BLOCK"]
    gate: str
    slice: str | None = None
    evaluated_at: str
    candidate: Candidate = field(default_factory=Candidate)
    since: str | None = None
    policy: FileRecord | None = None
    inputs: tuple[InputRecord, ...] = ()
    passed_over: tuple[str, ...] = ()
    counts: Counts = field(default_factory=Counts)
    # Each test once, where `counts` has each of its results. Null in a decision from before 0.2.
    test_counts: Counts | None = None
    # Those of the counts that are only a command's exit status, from a run in which no tests were seen.
    commands: Counts = field(default_factory=Counts)
    # The suites whose runs `other_suites: ignore` left out.
    suites_left_out: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    # By effect, then by code.
    left_out: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    # The first of those that `left_out` counts, with no timeline or test message.
    left_out_briefs: tuple[Finding, ...] = ()
    priorities: tuple[str, ...] = ()
    scenarios: tuple[ScenarioRecord, ...] = ()
    obligations: tuple[Obligation, ...] = ()
    rules: tuple[RuleRecord, ...] = ()
    executions: tuple[Execution, ...] = ()
    manual_results: tuple[ManualRecord, ...] = ()
    requirements: tuple[RequirementRecord, ...] = ()
    risks: tuple[RiskRecord, ...] = ()
    changes: tuple[ChangeRecord, ...] = ()
    defects: tuple[DefectRecord, ...] = ()
    waivers: tuple[WaiverRecord, ...] = ()
    comparison: ComparisonFigures | None = None
    evals: Mapping[str, EvalFigures] = field(default_factory=dict)
    coverage: Mapping[str, CoverageFigures] = field(default_factory=dict)
    measures: tuple[MeasureFigures, ...] = ()
    scans: Mapping[str, ScanFigures] = field(default_factory=dict)
    logs: Mapping[str, LogFigures] = field(default_factory=dict)
    ships: tuple[ShippedFile, ...] = ()
    basis: Basis

    @property
    def passed(self) -> bool:
        return self.verdict == "PASS"

    def having(self, effect: Effect) -> list[Finding]:
        return [finding for finding in self.findings if finding.effect == effect]

    def count(self, effect: Effect) -> int:
        """How many findings have this effect, those left out included."""
        return len(self.having(effect)) + sum(self.left_out.get(effect, {}).values())

    def source_of(self, evidence: Evidence) -> Location:
        return Location(self.executions[evidence.execution].path, evidence.line)

    def to_json(self) -> bytes:
        return orjson.dumps(self)


@dataclass(frozen=True)
class Validation:
    """What `qagate validate` found."""

    checked: tuple[str, ...]
    scenarios: int
    findings: tuple[Finding, ...]

    @property
    def valid(self) -> bool:
        return not any(finding.effect == "block" for finding in self.findings)
