"""The ledger's rows for trials and usage."""

from dataclasses import fields
from typing import Annotated, Any, Literal, Required, get_args

from pydantic import AfterValidator, Field, StrictBool
from typing_extensions import TypedDict

from qagate.adapters.contract import is_a, is_amount, is_mapping, optional
from qagate.adapters.ledger.rows import Label, RecordRow, whole_from
from qagate.adapters.ledger.types import RowType
from qagate.checks.evals.quick_rows import TrialShapes
from qagate.checks.evals.records import Control, Origin, Tokens, Trial, TrialStatus, Usage
from qagate.model.fields import Parsed, one_of
from qagate.model.limits import LARGEST, NESTING
from qagate.model.values import SPELLINGS

_STATUSES: dict[str, TrialStatus] = {
    **dict.fromkeys(SPELLINGS["passed"], "passed"),
    **dict.fromkeys(SPELLINGS["failed"], "failed"),
    # For a test this is one more word for failure; for a trial it blames the infrastructure.
    "error": "error",
}


def _parse_status(value: object) -> TrialStatus:
    if isinstance(value, str) and (status := _STATUSES.get(value.strip().casefold())):
        return status
    raise ValueError(f"`{value}` is not a trial's status: use passed, failed or error")


Count = Annotated[int, whole_from(0)]
Amount = Annotated[float, Field(strict=True, ge=0, le=LARGEST)]


class TokensRow(TypedDict, total=False):
    input: Count | None
    output: Count | None
    cached: Count | None
    reasoning: Count | None


def _tokens(row: TokensRow) -> Tokens:
    tokens = Tokens(**row)
    if not tokens.add_up:
        raise ValueError("`cached` is a part of `input`, and `reasoning` of `output`, so neither can be more")
    return tokens


def _shallow(config: dict[str, Any]) -> dict[str, Any]:
    level: list[Any] = [config]
    for _ in range(NESTING):
        nested = (node.values() if isinstance(node, dict) else node for node in level)
        level = [item for items in nested for item in items if isinstance(item, dict | list)]
        if not level:
            return config
    raise ValueError(f"it is nested past the limit of {NESTING}")


class SpendingRow(RecordRow, total=False):
    eval: Required[Label]
    arm: Required[Label]
    tokens: Annotated[TokensRow, AfterValidator(_tokens)]
    cost_usd: Amount


class TrialRow(SpendingRow, total=False):
    type: Required[Literal["trial"]]
    task: Required[Label]
    status: Required[
        Annotated[TrialStatus, Parsed(_parse_status, {"type": "string", "examples": [*_STATUSES]})]
    ]
    trial: Annotated[int, whole_from(1)]
    slice: Label
    origin: Annotated[str, one_of("real", "oracle", "manual", "fixture")]
    control: Annotated[str, one_of("positive", "negative")]
    config: Annotated[dict[str, Any], AfterValidator(_shallow)]
    duration: Amount
    truncated: StrictBool


class UsageRow(SpendingRow):
    type: Literal["usage"]
    phase: Label


def _are_tokens(value: object) -> bool:
    return isinstance(value, Tokens) and all(
        isinstance(getattr(value, each.name), int | None) for each in fields(value)
    )


_FIELD_TESTS = {
    **dict.fromkeys(("eval", "arm", "task", "phase"), is_a(str)),
    "status": get_args(TrialStatus).__contains__,
    "trial": is_a(int),
    "slice": is_a(str | None),
    "origin": get_args(Origin).__contains__,
    "control": optional(get_args(Control).__contains__),
    "config": is_mapping(object),
    "tokens": optional(_are_tokens),
    "cost_usd": optional(is_amount),
}
TRIAL = RowType(TrialRow, Trial, lambda runs: TrialShapes(runs).read, _FIELD_TESTS)
USAGE = RowType(UsageRow, Usage, field_tests=_FIELD_TESTS)
