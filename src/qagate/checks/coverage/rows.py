"""The ledger's row for one file's coverage."""

from typing import Annotated, Literal, Required

from pydantic import Field

from qagate.adapters.ledger.rows import Label, RecordRow
from qagate.adapters.ledger.types import RowType
from qagate.model.coverage import Coverage, Match
from qagate.model.fields import Many

_NUMBER = "[1-9][0-9]{0,8}"
_SPAN, _BLOCK = f"{_NUMBER}(-{_NUMBER})?", rf"{_NUMBER}\.[0-9]+,{_NUMBER}\.[0-9]+:{_NUMBER}"
_LINES, _BLOCKS = f"^({_SPAN}(,{_SPAN})*)?$", f"^({_BLOCK}( {_BLOCK})*)?$"

Lines = Annotated[str, Field(pattern=_LINES, examples=["1-4,7"])]
Blocks = Annotated[str, Field(pattern=_BLOCKS, examples=["5.37,7.27:2 7.27,8.12:1"])]


class CoverageRow(RecordRow, total=False):
    type: Required[Literal["coverage"]]
    path: Required[Label]
    hit: Lines
    missed: Lines
    hit_blocks: Blocks
    missed_blocks: Blocks
    roots: Many[str]
    match: Match
    candidates: Many[str]


COVERAGE = RowType(CoverageRow, Coverage)
