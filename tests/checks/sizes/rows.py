"""The ledger's `size` rows."""

from dataclasses import dataclass
from typing import Literal

from qagate.adapters.ledger.rows import RecordRow
from qagate.adapters.ledger.types import RowType
from qagate.model.records import CheckRecord


@dataclass(slots=True, kw_only=True, eq=False)
class Size(CheckRecord):
    file: str
    release: str
    bytes: int


class SizeRow(RecordRow):
    type: Literal["size"]
    file: str
    release: str
    bytes: int


SIZE = RowType(SizeRow, Size)
