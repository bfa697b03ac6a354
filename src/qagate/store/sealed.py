"""What a bundle says was judged: all of a request that is not in the files themselves.

Bundles must open in every later version, so a new field always has a default.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import orjson

from qagate.checks.registry import KINDS
from qagate.engine.request import Base, Since
from qagate.engine.world import Answers
from qagate.model.decision import Candidate
from qagate.model.fields import type_adapter
from qagate.model.options import Options
from qagate.store.bundle import refusal
from qagate.world.recorded import WrittenAnswers, read_answers

DECISION = "decision.json"
REQUEST = "request.json"


@dataclass(frozen=True, slots=True)
class SealedConfig:
    """`name` is the policy's name for the file, and `member` the bundle's."""

    name: str
    path: str
    repo_path: str | None
    member: str


@dataclass(frozen=True, slots=True)
class SealedFault:
    cause: str
    line: int | None
    fix: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class SealedInput:
    """The labels of one input or log. It has no `member` if it could not be read at all."""

    path: str
    member: str | None
    format: str | None
    repo_path: str | None
    is_report: bool
    suite: str | None
    level: str | None
    env: Mapping[str, str]
    commit: str | None
    fault: SealedFault | None = None
    found_for: str | None = None


@dataclass(frozen=True, slots=True)
class SealedFiles:
    """The files of one check. Version 1 of the format names them `logs`, whatever their kind."""

    logs: tuple[SealedInput, ...]
    missing: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SealedArtifact:
    input: str
    path: str
    member: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SealedRequest:
    qagate: str
    gate: str
    evaluated_at: str
    candidate: Candidate
    folder: str
    options: Options
    since: Since | None
    config: tuple[SealedConfig, ...]
    inputs: tuple[SealedInput, ...]
    # Each kind's stand at the top of the file, under the kind's key.
    check_files: Mapping[str, tuple[SealedFiles, ...]]
    artifacts: tuple[SealedArtifact, ...]
    missing: tuple[str, ...]
    passed_over: tuple[str, ...]
    evidence_paths: frozenset[str]
    answers: WrittenAnswers
    rules: int = 1
    base: Base | None = None

    def to_json(self) -> bytes:
        parts = {one.name: getattr(self, one.name) for one in fields(self) if one.name != "check_files"}
        by_kind = {kind.key: self.check_files.get(kind.key, ()) for kind in KINDS if kind.reads_files}
        return orjson.dumps(parts | by_kind, default=_plain)


def parse_request(content: bytes) -> tuple[SealedRequest, Answers]:
    from pydantic import ValidationError

    try:
        parts = type_adapter(dict[str, Any]).validate_json(content)
        parts["check_files"] = {kind.key: parts[kind.key] for kind in KINDS if parts.get(kind.key)}
        request: SealedRequest = type_adapter(SealedRequest).validate_python(parts)
        return request, read_answers(request.answers)
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(": ".join(["is damaged", REQUEST, *map(str, first["loc"]), first["msg"]])) from None


def _plain(value: Any) -> object:
    """A named tuple is stored by its names, so that the order of its fields is no promise."""
    return sorted(value) if isinstance(value, frozenset) else value._asdict()
