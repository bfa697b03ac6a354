"""The ledger's row for a measurement."""

import re
from typing import Annotated, Literal, Required

from pydantic import Field

from qagate.adapters.contract import is_a, optional
from qagate.adapters.ledger.rows import Label, RecordRow, whole_from
from qagate.adapters.ledger.types import RowType
from qagate.model.measures import Measure, Stat


class MeasureRow(RecordRow, total=False):
    type: Required[Literal["measure"]]
    name: Required[Label]
    value: Required[Annotated[float, Field(strict=True, allow_inf_nan=False)]]
    unit: Label
    arm: Label
    stat: Stat
    count: Annotated[int, whole_from(0)]


def _is_stat(value: object) -> bool:
    return bool(re.fullmatch(r"median|mean|min|max|p\d+(\.\d+)?", str(value)))


MEASURE = RowType(
    MeasureRow,
    Measure,
    field_tests={
        **dict.fromkeys(("unit", "arm"), is_a(str | None)),
        "name": is_a(str),
        "value": is_a(int | float),
        "stat": optional(_is_stat),
        "count": is_a(int | None),
    },
)
