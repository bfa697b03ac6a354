"""The tasks that thresholds are held against: all of them, and then each group that the check gates."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.grouping import Grouping
from qagate.checks.evals.pairing import PairedScores
from qagate.checks.evals.records import Trial
from qagate.model.evals import RateFigures


class TaskScope(NamedTuple):
    case: EvalCase
    tasks: Collection[str]
    paired: PairedScores | None
    # Of the arm, and of its baseline if that has any of these tasks.
    rates: Sequence[RateFigures]
    # None for all the tasks, whose costs include the prefix and what was spent outside trials.
    grouping: Grouping | None = None
    # The words that narrow a message to it.
    where: str = ""

    def setbacks(self) -> list[Trial]:
        """The arm's trials that did not pass."""
        return [trial for task in self.tasks for trial in self.case.arm.setbacks.get(task, ())]

    def lost_tasks(self) -> list[str]:
        new, old = (arm.scores for arm in self.case.arms)
        both = ((task, new[task], old[task]) for task in self.tasks if task in old)
        return sorted(task for task, now, then in both if now[0] * then[1] < then[0] * now[1])


def whole_scope(case: EvalCase) -> TaskScope:
    rates = [case.figures["arms"][arm.name] for arm in case.arms]
    return TaskScope(case, case.arm.scores, case.pairing.overall if case.pairing else None, rates)


def gated_scopes(case: EvalCase) -> Iterator[TaskScope]:
    arms = [case.figures["arms"][arm.name] for arm in case.arms]
    for grouping in case.groupings:
        if not grouping.is_gated:
            continue
        paired = case.pairing.divided(grouping) if case.pairing else {}
        groups = [arm["labels"][grouping.label] if grouping.label else arm["slices"] for arm in arms]
        for name, tasks in grouping.divide(case.arm.scores, case.arm.scores).items():
            rates = [own[name] for own in groups if name in own]
            yield TaskScope(case, tasks, paired.get(name), rates, grouping, grouping.where(name))
