"""The question put to the gate."""

from collections.abc import Mapping
from dataclasses import field

from qagate.model.deferred import dataclass


@dataclass(frozen=True, kw_only=True)
class Options:
    """The inputs and flags of `qagate verify` that bear on its verdict, the clock aside."""

    inputs: tuple[str, ...] = ()
    policy: str | None = None
    policy_from: str | None = None
    gate: str | None = None
    commit: str | None = None
    produced_at: str | None = None
    since: str | None = None
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    slice: str | None = None
    input_format: str | None = None
    no_git: bool = False
    base: str | None = None
    no_past: bool = False
