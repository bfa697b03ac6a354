"""The shape of an `event` row, in a ledger or in a log of its own."""

from typing import Annotated, Any, Literal, Required

from pydantic import Field, StrictInt
from typing_extensions import TypedDict

from qagate.adapters.ledger.rows import Label, RecordRow
from qagate.adapters.ledger.types import RowType
from qagate.checks.logs.events import EventRecord
from qagate.model.logs import EventKind

Count = Annotated[StrictInt, Field(ge=0)]


class EventTokens(TypedDict, total=False):
    input: Count | None
    output: Count | None


class EventMessage(TypedDict, total=False):
    role: str
    content: Any


class EventRow(RecordRow, total=False):
    type: Required[Literal["event"]]
    kind: Required[EventKind]
    stream: Label
    seq: StrictInt
    turn: Label
    call: Label
    tool: Label
    status: Label
    decision: str
    key: Label
    role: str
    content: Any
    request: Label
    messages: list[EventMessage]
    tokens: EventTokens
    name: Label
    sha256: str
    scope: Any
    version: Any


def _event(**fields: Any) -> EventRecord:
    return EventRecord(**{name: fields[name] for name in EventRecord.__dataclass_fields__ if name in fields})


EVENT = RowType(EventRow, _event)
