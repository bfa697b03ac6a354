"""The `logs` kind: its check, the policy's `log_formats`, its figures and its codes."""

import re
from collections.abc import Iterator
from dataclasses import field
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, NotRequired, get_args

from typing_extensions import TypedDict

from qagate.model.check import Check, Mistake
from qagate.model.deferred import dataclass
from qagate.model.errors import nearest
from qagate.model.fields import (
    SCALAR,
    Duration,
    Many,
    Name,
    Names,
    Parsed,
    Section,
    as_list,
    at_least,
    parse_name,
)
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
    "compaction",
    "other",
]
EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)
FIELDS = (
    *("kind", "stream", "seq", "time", "turn", "call", "tool", "status", "decision", "key"),
    *("role", "content", "request", "messages", "tokens", "name", "sha256", "commit"),
)

# A dotted path, the values that it may have, and whether it must have none of them instead.
Condition = tuple[str, tuple[str, ...], bool]
# An event matches if it meets every one.
Conditions = tuple[Condition, ...]

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
# Fields whose name says that they hold a number. In any other, `> 5s` may be the very text that is logged.
_QUANTITY = (
    r"tokens\.\w+|status|(.*[._])?(seq|ms|seconds|bytes|count|tokens)"
    r"|.*[a-z](Ms|Seconds|Bytes|Count|Tokens)"
)


def is_number(text: str) -> bool:
    return bool(re.fullmatch(_NUMBER, text))


def is_comparison(value: str) -> bool:
    return bool(re.fullmatch(rf"(?:[<>=!]=|[<>])\s*{_NUMBER}", value))


def is_malformed_comparison(value: str) -> bool:
    """Such as `> 5s` or `=> 5`, but not a glob such as `> *`, or a tag such as `<none>`."""
    return bool(re.fullmatch(r"(?!<\w.*>)(?:[<>=]|!=)[^*?]*", value)) and not is_comparison(value)


def kinds_of(conditions: Conditions) -> frozenset[str]:
    """The kinds of event that can meet them."""
    for path, globs, negated in conditions:
        if path == "kind":
            named = {kind for kind in EVENT_KINDS if any(fnmatchcase(kind, glob) for glob in globs)}
            return frozenset(kind for kind in EVENT_KINDS if (kind in named) != negated)
    return frozenset(EVENT_KINDS)


def _parse_condition(path: str, value: Any) -> Condition:
    negated = isinstance(value, dict)
    if negated and list(value) != ["not"]:
        raise ValueError(f'`{path}` takes a value, a list, a comparison such as "> 5", or {{not: …}} alone')
    globs = tuple(map(parse_name, as_list(value["not"] if negated else value)))
    if not globs:
        raise ValueError(f"`{path}` lists no value")
    for glob in globs:
        if path == "kind" and not any(fnmatchcase(kind, glob) for kind in EVENT_KINDS):
            raise ValueError(f"`{glob}` is not a kind of event; {nearest(glob, EVENT_KINDS)}")
    return path, globs, negated


def _malformed_comparisons(conditions: Conditions) -> Iterator[str]:
    for path, globs, _ in conditions:
        for glob in filter(is_malformed_comparison, globs):
            if re.fullmatch(_QUANTITY, path):
                hint = "; to leave out a word, write {not: WORD}" if glob.startswith("!=") else ""
                yield f'`{path}: {glob}` must compare with a plain number, such as "> 5000"{hint}'


def _parse_conditions(value: Any) -> Conditions:
    if not isinstance(value, dict) or not value:
        raise ValueError("write the fields that an event must have, such as {kind: tool_call, tool: shell}")
    conditions = tuple(_parse_condition(str(path), wanted) for path, wanted in value.items())
    if not kinds_of(conditions):
        raise ValueError("`kind` leaves out every kind of event, so nothing could match")
    return conditions


_GLOBS = {"anyOf": [SCALAR, {"type": "array", "items": SCALAR, "minItems": 1}]}
_NOT = {"type": "object", "properties": {"not": _GLOBS}, "required": ["not"], "additionalProperties": False}
_CONDITIONS = {
    "type": "object",
    "additionalProperties": {"anyOf": [*_GLOBS["anyOf"], _NOT]},
    "minProperties": 1,
}
Match = Annotated[Conditions, Parsed(_parse_conditions, _CONDITIONS)]
Count = Annotated[int, at_least(0)]
Positive = Annotated[int, at_least(1)]

# Each form of pattern: the keys that it needs, and those that it may also have.
_FORMS = (
    (("never",), ()),
    (("match", "exactly"), ("per",)),
    (("match", "at_least"), ("at_most", "per")),
    (("match", "at_most"), ("per",)),
    (("match", "preceded_by"), ("same",)),
    (("after", "expect"), ("same", "within")),
    (("after", "never"), ("same", "until")),
)


@dataclass(frozen=True, kw_only=True)
class Pattern(Section):
    """`never` alone; `match` with a count or with `preceded_by`; or `after` with `expect` or with `never`."""

    never: Match | None = None
    match: Match | None = None
    at_least: Positive | None = None
    at_most: Count | None = None
    exactly: Count | None = None
    per: Names = ()
    preceded_by: Match | None = None
    after: Match | None = None
    expect: Match | None = None
    until: Match | None = None
    same: Names = ()
    within: Duration | None = None

    def __post_init__(self) -> None:
        given = [key for key, value in vars(self).items() if value not in (None, ())]
        if not any({*needed} <= {*given} <= {*needed, *optional} for needed, optional in _FORMS):
            raise ValueError(_why_no_form(given))
        if self.at_most is not None and self.at_most < self.least:
            raise ValueError("`at_most` is less than `at_least`")
        if self.until and self.until == self.never:
            raise ValueError("`until` lifts the ban at the very event that `never` bans")

    @property
    def least(self) -> int:
        return self.exactly or self.at_least or 0

    @property
    def most(self) -> int | None:
        return self.at_most if self.exactly is None else self.exactly

    @property
    def matches_by_key(self) -> dict[str, Conditions]:
        keys = "never", "match", "preceded_by", "after", "expect", "until"
        return {key: conditions for key in keys if (conditions := getattr(self, key))}

    @property
    def matches(self) -> list[Conditions]:
        return list(self.matches_by_key.values())


def _why_no_form(given: list[str]) -> str:
    def listed(keys: list[str]) -> str:
        return " and ".join(f"`{key}`" for key in keys)

    roomy = [needed for needed, optional in _FORMS if {*given} <= {*needed, *optional}]
    if given and roomy:
        lacking = (listed([key for key in needed if key not in given]) for needed in roomy)
        return f"with {listed(given)}, a pattern needs {', or '.join(lacking)}"
    forms = (
        "a pattern is one of `never`; `match` with a count or `preceded_by`; `after` with `expect` or `never`"
    )
    return f"{listed(given)} do not go together: {forms}" if given else forms


@dataclass(frozen=True, kw_only=True)
class RequiredAssets(Section):
    """Every asset whose name matches, where a plain name or glob is met by one."""

    name: Name
    scope: Names | None = None
    next_request: bool = False

    def __post_init__(self) -> None:
        if self.scope == ():
            raise ValueError("`scope` lists no value")


class _NameOrMapping:
    """Pydantic's own union would report each mistake twice, once for each side, and at no line."""

    def __get_pydantic_core_schema__(self, _source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        def parse(value: object, as_mapping: Any) -> object:
            return as_mapping(value) if isinstance(value, dict) else parse_name(value)

        return core_schema.no_info_wrap_validator_function(parse, handler.generate_schema(RequiredAssets))

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return {"anyOf": [SCALAR, handler(schema)]}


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
    assets: Many[Annotated[str | RequiredAssets, _NameOrMapping()]] = ()
    replay: bool = False
    patterns: tuple[Pattern, ...] = ()
    stream_by: Name | None = None
    scenario: Name | None = None
    level: Name | None = None

    def __post_init__(self) -> None:
        if not self.files:
            raise ValueError("`files` must name at least one log")

    def secrets(self) -> tuple[str, ...]:
        return self.canaries

    def mistakes_since_2(self) -> Iterator[Mistake]:
        for index, pattern in enumerate(self.patterns):
            for key, conditions in pattern.matches_by_key.items():
                for cause in _malformed_comparisons(conditions):
                    yield Mistake(("patterns", index, key), cause)


# A format maps the two halves of `tokens` apart, since no two tools nest them alike.
MAPPED_FIELDS = (
    *(name for name in FIELDS if name != "tokens"),
    "tokens.input",
    "tokens.output",
    "scope",
    "version",
)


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


class LogAsset(TypedDict):
    """One version of an asset, as one stream loaded it."""

    name: str
    scope: str | None
    version: str | None
    sha256: str | None
    line: int
    # The request that carried it whole and succeeded. Null if the log shows none.
    request_line: int | None
    # Only where `stream_by` found that request in another log.
    request_log: NotRequired[str]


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
    # Only in a log that loads any.
    assets: NotRequired[list[LogAsset]]
    assets_left_out: NotRequired[int]


CODES = (
    Code("log-sequence", "A log's sequence numbers repeat, skip or go backwards.", about="test"),
    Code("log-terminal", "A turn has no end, or two.", about="test"),
    Code("log-after-terminal", "Work went on after its turn ended.", about="test"),
    Code(
        "log-call-unpaired",
        "A call and its result, or a response and its request, do not pair.",
        about="test",
    ),
    Code("log-effect-repeated", "Something that must happen once happened twice.", about="test"),
    Code("log-approval", "A tool ran after a denial or a cancel, or without its approval.", about="test"),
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
