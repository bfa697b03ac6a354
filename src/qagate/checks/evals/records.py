"""The records of evaluations. Their fields are named as in the ledger."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from qagate.model.records import CheckRecord

# `error` means that the infrastructure failed, not the agent.
TrialStatus = Literal["passed", "failed", "error"]
Origin = Literal["real", "oracle", "manual", "fixture"]
Control = Literal["positive", "negative"]
TrialKey = tuple[str, int]
trial_key = attrgetter("task", "trial")


@dataclass(slots=True)
class Tokens:
    """`cached` is a part of `input` and `reasoning` of `output`. None means that it was not reported."""

    input: int | None = None
    output: int | None = None
    cached: int | None = None
    reasoning: int | None = None

    @property
    def total(self) -> int:
        """Zero is what a tool writes when the provider told it nothing, so it means unknown."""
        return (self.input or 0) + (self.output or 0)

    @property
    def add_up(self) -> bool:
        """False where a tool has counted a part beside its whole, which makes the total too low."""
        if self.input and (self.cached or 0) > self.input:
            return False
        return not (self.output and (self.reasoning or 0) > self.output)


@dataclass(slots=True, kw_only=True, eq=False)
class Trial(CheckRecord):
    """One attempt at one task."""

    set_by_flags = ("eval", "arm")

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
    requests: int | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    # For one that did not pass: the class of its failure, and who answers for that.
    failure: str | None = None
    owner: str | None = None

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
    """What an arm spent outside its trials, or, if it names a task, in one of them."""

    set_by_flags = ("eval", "arm")

    eval: str
    arm: str
    phase: str
    task: str | None = None
    trial: int = 1
    tokens: Tokens | None = None
    cost_usd: float | None = None
    duration: float | None = None
    requests: int | None = None
