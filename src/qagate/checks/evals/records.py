"""The records of evaluations. Their fields are named as in the ledger."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from qagate.model.records import CheckRecord

# `error` means that the infrastructure failed, not the agent.
TrialStatus = Literal["passed", "failed", "error"]
Origin = Literal["real", "oracle", "manual", "fixture"]
Control = Literal["positive", "negative"]


@dataclass(slots=True)
class Tokens:
    """`cached` is a part of `input` and `reasoning` of `output`. None means that it was not reported."""

    input: int | None = None
    output: int | None = None
    cached: int | None = None
    reasoning: int | None = None

    @property
    def add_up(self) -> bool:
        """False where a tool has counted a part beside its whole, which makes the total too low."""
        if self.input and (self.cached or 0) > self.input:
            return False
        return not (self.output and (self.reasoning or 0) > self.output)


@dataclass(slots=True, kw_only=True, eq=False)
class Trial(CheckRecord):
    """One attempt at one task."""

    labels = ("eval", "arm")

    eval: str
    arm: str
    task: str
    status: TrialStatus
    trial: int = 1
    slice: str | None = None
    origin: Origin = "real"
    control: Control | None = None
    config: Mapping[str, object] = field(default_factory=dict)
    tokens: Tokens | None = None
    cost_usd: float | None = None
    duration: float | None = None
    truncated: bool = False

    @property
    def is_failure(self) -> bool:
        return self.status == "failed"

    @property
    def can_be_voided(self) -> bool:
        # Voiding a graded attempt would be a retry until it passes.
        return self.status == "error"

    @property
    def explains_exit(self) -> bool:
        return self.status != "passed"


@dataclass(slots=True, kw_only=True, eq=False)
class Usage(CheckRecord):
    """What an arm spent outside its trials."""

    labels = ("eval", "arm")

    eval: str
    arm: str
    phase: str
    tokens: Tokens | None = None
    cost_usd: float | None = None
