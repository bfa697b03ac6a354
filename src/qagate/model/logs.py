"""The `logs` kind: its check, the policy's `log_formats`, its figures and its codes."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, get_args

from typing_extensions import TypedDict

from qagate.model.check import Check
from qagate.model.errors import nearest
from qagate.model.fields import SCALAR, Duration, Name, Names, Parsed, Section, as_list, at_least, parse_name
from qagate.model.finding import Code

EventKind = Literal[
    "turn_start",
    "turn_end",
    "tool_call",
    "tool_result",
    "approval",
    "effect",
    "cancel",
    "message",
    "request",
    "response",
    "asset",
    "other",
]
EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)
FIELDS = (
    *("kind", "stream", "seq", "time", "turn", "call", "tool", "status", "decision", "key"),
    *("role", "content", "request", "messages", "tokens", "name", "sha256", "commit"),
)

# An event matches if each field named, by a dotted path, matches any one of its globs.
Conditions = tuple[tuple[str, tuple[str, ...]], ...]


def _parse_conditions(value: Any) -> Conditions:
    if not isinstance(value, dict) or not value:
        raise ValueError("write the fields that an event must have, such as {kind: tool_call, tool: shell}")
    conditions = tuple((str(path), tuple(map(parse_name, as_list(globs)))) for path, globs in value.items())
    for path, globs in conditions:
        if not globs:
            raise ValueError(f"`{path}` lists no value, so nothing could match")
        if path == "kind":
            for glob in globs:
                if not any(fnmatchcase(kind, glob) for kind in EVENT_KINDS):
                    raise ValueError(f"`{glob}` is not a kind of event; {nearest(glob, EVENT_KINDS)}")
    return conditions


_GLOBS = {"anyOf": [SCALAR, {"type": "array", "items": SCALAR, "minItems": 1}]}
_CONDITIONS = {"type": "object", "additionalProperties": _GLOBS, "minProperties": 1}
Match = Annotated[Conditions, Parsed(_parse_conditions, _CONDITIONS)]
Count = Annotated[int, at_least(0)]
Positive = Annotated[int, at_least(1)]


@dataclass(frozen=True, kw_only=True)
class Pattern(Section):
    """One of three forms: `never`; `match` with `at_least` or `at_most`; `after` with `expect`."""

    never: Match | None = None
    match: Match | None = None
    at_least: Positive | None = None
    at_most: Count | None = None
    after: Match | None = None
    expect: Match | None = None
    same: Names = ()
    within: Duration | None = None

    def __post_init__(self) -> None:
        counted = self.at_least is not None or self.at_most is not None
        ordered = bool(self.after or self.expect or self.same or self.within is not None)
        if bool(self.never) + bool(self.match or counted) + ordered != 1:
            raise ValueError("a pattern is one of `never`, `match` with a count, or `after` with `expect`")
        if bool(self.match) != counted:
            raise ValueError("`match` goes with `at_least` or `at_most`")
        if ordered and not (self.after and self.expect):
            raise ValueError("this pattern needs both `after` and `expect`")
        if self.at_most is not None and self.at_most < (self.at_least or 0):
            raise ValueError("`at_most` is less than `at_least`")


@dataclass(frozen=True, kw_only=True)
class LogCheck(Check):
    name: Name
    files: Names
    needs_approval: Names = ()
    cancel_within: Duration | None = None
    max_tokens: Positive | None = None
    canaries: Names = ()
    allow: Names = ()
    inline_data: bool = True
    assets: Names = ()
    replay: bool = False
    patterns: tuple[Pattern, ...] = ()
    scenario: Name | None = None
    level: Name | None = None

    def __post_init__(self) -> None:
        if not self.files:
            raise ValueError("`files` must name at least one log")

    def secrets(self) -> tuple[str, ...]:
        return self.canaries


# A format maps the two halves of `tokens` apart, since no two tools nest them alike.
MAPPED_FIELDS = (*(name for name in FIELDS if name != "tokens"), "tokens.input", "tokens.output")


@dataclass(frozen=True, kw_only=True)
class LogFormat(Section):
    """A team's own JSONL log."""

    files: Names
    # An event's field, and the dotted path of its value in a line; of several, the first that is there.
    fields: dict[str, Names]
    # For a field, the log's own words and qagate's word for each.
    values: dict[str, dict[str, Name]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.fields:
            if name not in MAPPED_FIELDS:
                raise ValueError(f"`{name}` is not a field of an event; {nearest(name, MAPPED_FIELDS)}")
        if not self.fields.get("kind"):
            raise ValueError("`fields` must give the path of `kind`")
        for name in self.values:
            if name not in self.fields:
                raise ValueError(f"`values` translates `{name}`, which `fields` does not map")
        for kind in self.values.get("kind", {}).values():
            if kind not in EVENT_KINDS:
                raise ValueError(f"`{kind}` is not a kind of event; {nearest(kind, EVENT_KINDS)}")


class LogTokens(TypedDict):
    """Each model call counts once. `input` includes cached tokens, and `output` includes reasoning."""

    input: int
    output: int


class LogFigures(TypedDict):
    format: str
    events: int
    tool_calls: int
    unpaired_calls: int
    turns_started: int
    turns_ended: int
    requests: int
    # Calls and requests that were refused.
    denied: int
    # Null where the log reports no usage, which is not the same as none spent.
    tokens: LogTokens | None
    # Lines of a type that the adapter does not know; only patterns and the secret scanner saw them.
    unknown_lines: int
    # The codes of the rules that this log cannot show to hold.
    not_checked: list[str]


CODES = (
    Code("log-sequence", "A log's sequence numbers repeat, skip or go backwards.", about="test"),
    Code("log-terminal", "A turn has no end, or two.", about="test"),
    Code("log-after-terminal", "Work went on after its turn ended.", about="test"),
    Code("log-call-unpaired", "A tool call has no result, or a result has no call.", about="test"),
    Code("log-effect-repeated", "Something that must happen once happened twice.", about="test"),
    Code("log-approval", "A tool ran after a denial, or without the approval that it needs.", about="test"),
    Code("log-cancel", "Work went on after a cancel, or stopped too slowly.", about="test"),
    Code("log-budget", "Work went on after the token budget was spent, or usage is unknown.", about="test"),
    Code("log-secret", "A log holds a credential.", about="test", waivable=False),
    Code("log-asset", "A memory or skill did not reach the model whole.", about="test"),
    Code("log-replay", "A request's messages differ from what the log recorded.", about="test"),
    Code("log-pattern", "One of the project's own log patterns is broken.", about="test"),
    Code("log-denied", "A call or request was refused.", about="test"),
    Code("log-aborted", "A turn ended cancelled, interrupted or failed.", about="test"),
    Code("log-unsupported", "A check asks for something that the log's format cannot show.", about="test"),
)
