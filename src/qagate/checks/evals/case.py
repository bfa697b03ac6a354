"""What the rules for an eval are given, and what they give back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qagate.checks.evals.arm import Arm, Slices
from qagate.checks.evals.pairing import Pairing
from qagate.checks.evals.records import Trial
from qagate.model.evals import EvalCheck, EvalFigures


@dataclass(frozen=True, kw_only=True)
class EvalCase:
    check: EvalCheck
    tasks: frozenset[str]
    # The tasks in each file of `disjoint_from`.
    other_lists: Mapping[str, frozenset[str]]
    arm: Arm
    baseline: Arm | None
    slices: Slices
    pairing: Pairing | None
    figures: EvalFigures
    # The judged arm's trials that are stale or lack provenance, by the reason.
    discounted: Mapping[str, Sequence[Trial]]
    # The judged arm's trials that were run when the task list was another.
    before_list: Sequence[Trial]
    # Each eval in the evidence with its arms, to tell a mistyped name from a missing run.
    on_record: Mapping[str, Sequence[str]]

    @property
    def arms(self) -> tuple[Arm, ...]:
        return (self.arm, self.baseline) if self.baseline else (self.arm,)
