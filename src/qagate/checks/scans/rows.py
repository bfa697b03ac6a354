"""The ledger's row for a scan."""

from typing import Annotated, Any, Literal, Required

from pydantic import Field, StrictBool

from qagate.adapters.ledger.rows import Label, RecordRow
from qagate.adapters.ledger.types import RowType
from qagate.checks.scans.records import Alert, Scan
from qagate.model.limits import LARGEST
from qagate.model.scans import ScanSeverity

_Alerts = Annotated[
    list[tuple[str, ScanSeverity, str, Annotated[int, Field(strict=True, ge=0, le=LARGEST)], str, str]],
    Field(description="Each has a rule, a severity, a path, a line, a message and a hash of the line."),
]


class ScanRow(RecordRow, total=False):
    type: Required[Literal["scan"]]
    tool: Required[Label]
    findings: _Alerts
    suppressed: _Alerts
    failed: StrictBool
    in_folder: StrictBool
    continues: StrictBool


def _scan(findings: Any = (), suppressed: Any = (), **fields: Any) -> Scan:
    return Scan(findings=[*map(Alert._make, findings)], suppressed=[*map(Alert._make, suppressed)], **fields)


SCAN = RowType(ScanRow, _scan)
