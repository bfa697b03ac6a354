"""The ledger's rows for trials and usage."""

from dataclasses import fields
from typing import Annotated, Any, Literal, Required, get_args

from pydantic import AfterValidator, Field, StrictBool
from typing_extensions import TypedDict

from qagate.adapters.contract import is_a, is_amount, is_mapping, optional
from qagate.adapters.ledger.rows import Label, RecordRow, whole_from
from qagate.adapters.ledger.types import RowType, number_in
from qagate.checks.evals.formats.common import amount, label, labels_in
from qagate.checks.evals.quick_rows import TrialShapes
from qagate.checks.evals.records import Control, Origin, Tokens, Trial, TrialStatus, Usage
from qagate.model.fields import SCALAR, Parsed, one_of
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


def _text(value: object) -> str | None:
    return None if isinstance(value, bool) else label(value)


def _whole(value: object) -> int | None:
    number = _amount(value)
    return int(number) if number is not None and number.is_integer() else None


def _amount(value: object) -> float | None:
    return amount(number_in(value) if isinstance(value, str) else value)


def _labels(value: object) -> dict[str, str]:
    return labels_in(value) if isinstance(value, dict) else {}


# A ledger could always hold fields of its writer's own under these names. So where one has another shape it
# is absent, which any check that needs it then says, and the row is still valid.
Text = Annotated[str | None, Parsed(_text, {"type": ["string", "integer"]})]
Requests = Annotated[int | None, Parsed(_whole, {"type": "integer", "minimum": 0})]
Seconds = Annotated[float | None, Parsed(_amount, {"type": "number", "minimum": 0})]
Labels = Annotated[dict[str, str], Parsed(_labels, {"type": "object", "additionalProperties": SCALAR})]
# No trial has the number 0.
Number = Annotated[int, Parsed(lambda value: _whole(value) or 0, {"type": "integer", "minimum": 1})]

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
    requests: Requests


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
    labels: Labels
    failure: Text
    owner: Text


class UsageRow(SpendingRow, total=False):
    type: Required[Literal["usage"]]
    phase: Required[Label]
    task: Text
    trial: Number
    duration: Seconds


def _are_tokens(value: object) -> bool:
    return isinstance(value, Tokens) and all(
        isinstance(getattr(value, each.name), int | None) for each in fields(value)
    )


_FIELD_TESTS = {
    **dict.fromkeys(("eval", "arm", "task", "phase"), is_a(str)),
    "status": get_args(TrialStatus).__contains__,
    "trial": is_a(int),
    **dict.fromkeys(("slice", "failure", "owner"), is_a(str | None)),
    "labels": is_mapping(str),
    "requests": is_a(int | None),
    "origin": get_args(Origin).__contains__,
    "control": optional(get_args(Control).__contains__),
    "config": is_mapping(object),
    "tokens": optional(_are_tokens),
    "cost_usd": optional(is_amount),
}
TRIAL = RowType(TrialRow, Trial, lambda runs: TrialShapes(runs).read, _FIELD_TESTS)
USAGE = RowType(UsageRow, Usage, field_tests=_FIELD_TESTS | {"task": is_a(str | None)})
