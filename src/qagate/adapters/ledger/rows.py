"""The shape of each ledger row, which is also what `qagate schema ledger` prints."""

import json
import shlex
from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import BeforeValidator, Field, StrictBool, StrictFloat, StrictInt
from typing_extensions import TypedDict

from qagate.adapters.ledger.types import RowType
from qagate.model.check import FixedChecks
from qagate.model.fields import SCALAR, Many, Parsed, one_of
from qagate.model.limits import LARGEST
from qagate.model.records import SIGNAL_KINDS, Artifact, End, PruneNote, Result, Run, Signal, Void
from qagate.model.values import (
    SPELLINGS,
    Scalar,
    Status,
    parse_object_id,
    parse_shard,
    parse_status,
    parse_time,
    scalar_text,
)


def _parse_label(value: object) -> str:
    """Text that names something. Tools write a numeric id as a number."""
    if isinstance(value, str | int) and not isinstance(value, bool) and (text := str(value).strip()):
        return text
    raise ValueError("expected text that is not empty")


def _parse_scalar(value: object) -> Scalar:
    if isinstance(value, str | int | float):
        return value
    raise ValueError("expected text, a number, true or false")


def _parse_sha256(value: object) -> str:
    if isinstance(value, str) and len(value) == 64:
        return parse_object_id(value)
    raise ValueError("expected 64 hex digits")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_command_line(value: object) -> object:

    return shlex.join(map(str, value)) if isinstance(value, list) else value


Label = Annotated[str, Parsed(_parse_label, {"type": ["string", "integer"], "minLength": 1})]
ObjectId = Annotated[str, Parsed(parse_object_id, {"type": "string", "pattern": "^[0-9a-fA-F]{7,64}$"})]
Time = Annotated[float, Parsed(parse_time, {"type": "string", "description": "ISO 8601; UTC if no zone"})]
EnvValue = Annotated[str, Parsed(lambda value: scalar_text(_parse_scalar(value)), SCALAR)]
Fact = Annotated[Scalar, Parsed(_parse_scalar, SCALAR)]
# Ledgers are free to have fields of their own with these names, so no value is refused.
Remark = Annotated[str, Parsed(_as_text, {"description": "Any value but text is read as its JSON"})]
_STATUS = {"type": "string", "examples": [word for words in SPELLINGS.values() for word in words]}


class ArtifactRow(TypedDict):
    path: Label
    sha256: Annotated[str, Parsed(_parse_sha256, {"type": "string", "pattern": "^[0-9a-fA-F]{64}$"})]


class Inherited(TypedDict, total=False):
    """What any row may carry, and otherwise takes from its run."""

    commit: ObjectId
    dirty: StrictBool
    level: Label
    env: dict[str, EnvValue]
    facts: dict[str, Fact]
    version: Literal[1]


class RecordRow(Inherited, total=False):
    run: Label
    time: Time


class RunRow(Inherited, total=False):
    type: Required[Literal["run"]]
    id: Required[Label]
    time: Time
    suite: Label
    command: Annotated[str, BeforeValidator(_as_command_line, json_schema_input_type=str | list[str])]
    shard: Annotated[tuple[int, int], Parsed(parse_shard, {"type": "string", "pattern": r"^\d+/\d+$"})]
    retries: Label
    provenance: Literal["observed", "declared"]
    tree: ObjectId
    edits: dict[str, ObjectId | None]
    untracked: dict[str, ObjectId | None]
    absent: Many[str]
    modes: dict[str, Label]
    folder: Label
    suite_command: str
    env_flags: Many[str]
    fixed_checks: FixedChecks
    used: list[ArtifactRow]


class ResultRow(RecordRow, total=False):
    type: Literal["result"]
    status: Required[Annotated[Status, Parsed(parse_status, _STATUS)]]
    test: str
    former_id: str
    scenario: Many[Label]
    tags: Many[str]
    titles: Many[str]
    message: str
    reason: str
    duration: StrictFloat
    artifacts: list[ArtifactRow]
    by: Label
    reviewer: str
    defects: Many[Label]
    expected: Remark
    actual: Remark
    note: Remark
    tree: ObjectId


class EndRow(Inherited, total=False):
    type: Required[Literal["end"]]
    run: Required[Label]
    time: Time
    exit_code: StrictInt
    records: Annotated[StrictInt, Field(ge=0)]
    error: str
    logs: list[ArtifactRow]
    produced: list[ArtifactRow]
    tested_nothing: StrictBool
    stopped_early: StrictBool
    other_cause: str
    loaded: Many[str]
    installed: dict[str, str]
    cached: str


class VoidRow(TypedDict):
    type: Literal["void"]
    run: Label
    reason: Label
    by: Label
    time: Time


class PrunedRow(TypedDict):
    type: Literal["pruned"]
    archive: Label


class SignalRow(Inherited):
    type: Literal["signal"]
    id: Label
    kind: Annotated[str, one_of(*SIGNAL_KINDS)]
    scenario: NotRequired[Many[Label]]
    run: NotRequired[Label]
    time: NotRequired[Time]


class FirstSignalRow(Inherited):
    """A signal by the first revision of the rules, by which its bundles are replayed."""

    type: Literal["signal"]
    id: Label
    kind: Annotated[str, one_of("incident", "dependency", "config", "requirement", "manual")]
    scenario: Many[Label]
    run: NotRequired[Label]
    time: NotRequired[Time]


def _artifacts(rows: list[ArtifactRow] | None) -> tuple[Artifact, ...]:
    return tuple(Artifact(**row) for row in rows or ())


def _result(scenario: tuple[str, ...] = (), artifacts: Any = None, **fields: Any) -> Result:
    result = Result(scenarios=scenario, artifacts=_artifacts(artifacts), **fields)
    if not result.test and not result.scenarios:
        raise ValueError("a result needs a `test` or a `scenario`")
    if result.status == "not_applicable" and not (result.reason or "").strip():
        raise ValueError("a result that is not applicable needs a `reason`")
    if result.by and (result.time is None or len(result.scenarios) != 1):
        raise ValueError("a manual result (one with `by`) needs a `time` and exactly one `scenario`")
    return result


def _run(used: Any = None, **fields: Any) -> Run:
    return Run(used=_artifacts(used), **fields)


def _end(logs: Any = None, produced: Any = None, **fields: Any) -> End:
    return End(logs=_artifacts(logs), produced=_artifacts(produced), **fields)


def _signal(scenario: tuple[str, ...] = (), **fields: Any) -> Signal:
    signal = Signal(scenarios=scenario, **fields)
    if signal.time is None:
        raise ValueError("a signal needs a `time`")
    return signal


def _first_signal(scenario: tuple[str, ...], **fields: Any) -> Signal:
    signal = Signal(scenarios=scenario, **fields)
    if signal.time is None or not signal.scenarios:
        raise ValueError("a signal needs a `time` and at least one `scenario`")
    return signal


RUN = RowType(RunRow, _run)
RESULT = RowType(ResultRow, _result)
END = RowType(EndRow, _end)
VOID = RowType(VoidRow, lambda run, **fields: Void(run_id=run, **fields))
PRUNED = RowType(PrunedRow, PruneNote)
SIGNAL = RowType(SignalRow, _signal)
FIRST_SIGNAL = RowType(FirstSignalRow, _first_signal)


def whole_from(minimum: int) -> Parsed:
    def parse(value: Any) -> int:
        # A data frame with a gap in a column writes its integers as 3.0.
        if type(value) in (int, float) and minimum <= value <= LARGEST and value == int(value):
            return int(value)
        raise ValueError(f"`{value}` is not a whole number from {minimum} to {LARGEST:,}")

    return Parsed(parse, {"type": "integer", "minimum": minimum, "maximum": LARGEST})
