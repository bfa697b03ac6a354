"""What is left of the policy's five bounds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from qagate.agents.jobs import PlannedJob
from qagate.model.policy import Bounds
from qagate.model.values import duration_text, plural

LoopStatus = Literal["satisfied", "blocked", "approval_required", "budget_exceeded"]


class Hold(NamedTuple):
    """Why a job is not started, and how the loop ends if nothing else can run."""

    status: LoopStatus
    why: str


@dataclass(slots=True)
class Spent:
    steps: int = 0
    cost: float = 0
    seconds: float = 0
    # Steps in a row that closed nothing.
    idle: int = 0
    incomplete: Counter[PlannedJob] = field(default_factory=Counter)

    def count(self, cost: float) -> None:
        self.steps, self.cost = self.steps + 1, self.cost + cost

    def hold(self, bounds: Bounds, job: PlannedJob, cost: float) -> Hold | None:
        if self.seconds >= bounds.timeout:
            return Hold("budget_exceeded", f"the `timeout` of {duration_text(bounds.timeout)} has passed")
        if (tries := self.incomplete[job]) > bounds.max_retries:
            return Hold(
                "blocked", f"it was incomplete {plural(tries, 'time')}; `max_retries` is {bounds.max_retries}"
            )
        if self.idle >= bounds.no_progress:
            return Hold("blocked", f"the last {plural(self.idle, 'run')} closed nothing (`no_progress`)")
        if self.steps >= bounds.max_steps:
            return Hold("budget_exceeded", f"`max_steps` allows {plural(bounds.max_steps, 'run')}")
        # Rounded, or three runs at 0.1 would exceed a budget of 0.3.
        if round(self.cost + cost, 9) > bounds.budget:
            left = max(bounds.budget - self.cost, 0)
            return Hold("budget_exceeded", f"it costs {cost:g}, and {left:g} of the `budget` is left")
        return None
