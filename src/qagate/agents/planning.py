"""From gaps to the jobs that would close them, in the order in which to run them."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from qagate.agents.bounds import Hold
from qagate.agents.cover import fewest
from qagate.agents.gaps import Gap
from qagate.agents.jobs import PlannedJob, can_run, needs_of
from qagate.agents.observation import Observation
from qagate.model.values import some_of


class Planned(NamedTuple):
    job: PlannedJob
    cost: float
    # The subjects of the findings that it may close; none if it is only another job's need.
    closes: tuple[str, ...]
    # The planned jobs that must run before it.
    after: tuple[PlannedJob, ...]
    hold: Hold | None


class Plan(NamedTuple):
    steps: list[Planned]
    # Jobs that a gap points to, and that cannot or must not be run.
    skipped: dict[PlannedJob, Hold]


def plan(gaps: Iterable[Gap], seen: Observation, hold_of: Callable[[PlannedJob], Hold | None]) -> Plan:
    return _Planner(seen, hold_of).plan(gaps)


class _Planner:
    def __init__(self, seen: Observation, hold_of: Callable[[PlannedJob], Hold | None]) -> None:
        self._seen, self._policy = seen, seen.policy
        self._hold, self._is_fresh = cache(hold_of), cache(seen.is_fresh)
        self._has_failed, self._chain = cache(seen.has_failed), cache(self._find_chain)

    def plan(self, gaps: Iterable[Gap]) -> Plan:
        skipped: dict[PlannedJob, Hold] = {}
        choices: dict[Gap, list[PlannedJob]] = {}
        for gap in gaps:
            bars = {job: bar for job in gap.jobs if (bar := self._bar(job, gap))}
            if possible := [job for job in gap.jobs if job not in bars]:
                ready = [job for job in possible if not any(map(self._hold, self._chain(job)))]
                choices[gap] = ready or possible
            else:
                skipped = bars | skipped
        position = {name: index for index, name in enumerate(self._policy.suites)}
        chosen = fewest(choices.values(), self._cost)
        chosen.sort(key=lambda job: (self._cost(job), position[job.suite], job))
        steps = [
            Planned(
                job,
                self._policy.suites[job.suite].cost,
                tuple(dict.fromkeys(gap.subject for gap, jobs in choices.items() if job in jobs)),
                self._chain(job)[:-1],
                self._hold(job),
            )
            for job in dict.fromkeys(one for job in chosen for one in self._chain(job))
        ]
        planned = {step.job for step in steps}
        return Plan(steps, {job: bar for job, bar in skipped.items() if job not in planned})

    def _bar(self, job: PlannedJob, gap: Gap) -> Hold | None:
        """Why neither waiting nor wider bounds would let this job close this gap."""
        if self._is_fresh(job, gap.scenario) and not self._has_failed(job):
            why = "it has already run on this source"
            names = some_of([f"{{env.{key}}}" for key in gap.untold])
            return Hold("blocked", why + (f", and its command does not take {names}" if names else ""))
        for one in self._chain(job):
            if (hold := self._hold(one)) and hold.status == "blocked":
                return hold if one == job else Hold("blocked", f"it needs {one} ({hold.why})")
        return None

    def _find_chain(self, job: PlannedJob) -> tuple[PlannedJob, ...]:
        """The job, after each need that has not yet run well on this source."""
        needs = needs_of(self._policy, job)
        unmet = (need for need in needs if self._has_failed(need) or not self._is_met(need))
        return (*dict.fromkeys(one for need in unmet for one in self._chain(need)), job)

    def _is_met(self, need: PlannedJob) -> bool:
        return self._is_fresh(need) if can_run(self._policy, need) else self._seen.runs.has_pass(need.suite)

    def _cost(self, job: PlannedJob) -> float:
        return sum(self._policy.suites[one.suite].cost for one in self._chain(job))
