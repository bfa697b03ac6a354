"""The `scans` kind: its check, its figures and its codes."""

from typing import Annotated, Literal, NotRequired

from typing_extensions import TypedDict

from qagate.model.check import Check
from qagate.model.deferred import dataclass
from qagate.model.fields import Name, one_of
from qagate.model.finding import Code

ScanSeverity = Literal["critical", "high", "medium", "low"]
# The worst first.
SEVERITIES: tuple[ScanSeverity, ...] = ("critical", "high", "medium", "low")


@dataclass(frozen=True, kw_only=True)
class ScanCheck(Check):
    name: Name
    tool: Name = "*"
    block: Annotated[ScanSeverity, one_of(*SEVERITIES)] = "high"
    only: Annotated[str, one_of("all", "new")] = "all"
    scenario: Name | None = None
    level: Name | None = None


class SeverityCounts(TypedDict):
    critical: int
    high: int
    medium: int
    low: int


class RuleCount(TypedDict):
    rule: str
    count: int


class NewFinding(TypedDict):
    rule: str
    severity: ScanSeverity
    # From the repository's root, where that is certain. Empty, and 0, where the scanner names none.
    path: str
    line: int
    message: str


class ScanFigures(TypedDict):
    # Those that have a fresh scan.
    tools: list[str]
    findings: SeverityCounts
    suppressed: int
    # Null with no scan of the base to compare with.
    new: int | None
    fixed: int | None
    # The rules with the most findings.
    commonest: list[RuleCount]
    # As the check has them; null where no check judges the scan.
    block: str | None
    only: str | None
    # Before any waiver.
    blocking: int
    # The worst of the new findings that do not block, and how many more there are. Absent if there are none.
    new_allowed: NotRequired[list[NewFinding]]
    new_allowed_left_out: NotRequired[int]


CODES = (
    Code("scan-missing", "A check has no fresh scan by its tool.", about="test", closed_by_running=True),
    Code("scan-finding", "A scanner found something that is severe enough to block."),
)
