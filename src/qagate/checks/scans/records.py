"""What one tool found in one report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qagate.model.records import CheckRecord, PastRecord
from qagate.model.scans import ScanSeverity


class Alert(NamedTuple):
    """One of a scanner's findings. In this code, a `Finding` is always one of qagate's own."""

    rule: str
    severity: ScanSeverity
    # Empty, and 0, where the scanner names none.
    path: str
    line: int
    message: str
    # A hash of its line's text, or else of its message. It is empty until `path` has been resolved.
    digest: str = ""


@dataclass(slots=True, kw_only=True, eq=False)
class Scan(CheckRecord):
    lapses = True

    tool: str
    findings: Sequence[Alert] = ()
    suppressed: Sequence[Alert] = ()
    # The folders, each ending in `/`, from which the report says that its paths start.
    roots: tuple[str, ...] = ()
    # The report says itself that the tool did not do all its work.
    failed: bool = False
    # Nobody named its file, which was found in a folder.
    in_folder: bool = False
    # It holds more of the scan before it, which was too long for one line of a ledger.
    continues: bool = False

    def as_past(self) -> PastRecord:
        """Its tool, whether it continues, and then what tells each finding from others."""
        fields = (field for one in self.findings for field in (one.rule, one.severity, one.path, one.digest))
        return (self.tool, int(self.continues), *fields)
