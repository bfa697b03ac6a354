"""What the rules for an eval are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qagate.checks.evals.advance import EarlierCheck
from qagate.checks.evals.arm import Arm
from qagate.checks.evals.grouping import Grouping
from qagate.checks.evals.pairing import Pairing
from qagate.checks.evals.records import Trial
from qagate.model.evals import EvalCheck, EvalFigures


@dataclass(frozen=True, kw_only=True)
class EvalCase:
    check: EvalCheck
    tasks: frozenset[str]
    prefix: frozenset[str]
    # The tasks in each file of `disjoint_from`.
    other_lists: Mapping[str, frozenset[str]]
    arm: Arm
    baseline: Arm | None
    # By slice, and by each label that the check names.
    groupings: Sequence[Grouping]
    pairing: Pairing | None
    figures: EvalFigures
    # The judged arm's trials that are stale or lack provenance, by the reason.
    discounted: Mapping[str, Sequence[Trial]]
    # Under the first revision of the rules, the trials that were run when the task list was another.
    before_list: Sequence[Trial]
    # The same check as it was when some of the judged arm's trials were run.
    earlier: Sequence[EarlierCheck]
    # Each eval in the evidence with its arms, to tell a mistyped name from a missing run.
    on_record: Mapping[str, Sequence[str]]

    @property
    def arms(self) -> tuple[Arm, ...]:
        return (self.arm, self.baseline) if self.baseline else (self.arm,)
