"""What the loop did and what it left, as data for a program and as lines for a person."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from qagate.agents.bounds import LoopStatus
from qagate.agents.jobs import PlannedJob
from qagate.model.decision import Decision
from qagate.model.values import pairs, plural, some_of
from qagate.render.checklist import checklist_lines
from qagate.render.text import headline, one_line
from qagate.text.lines import BLANK, Line, aside, line
from qagate.views.checklist import checklist, other_causes

_SHOWN = 20


@dataclass(frozen=True, slots=True)
class AutoStep:
    """A run that was made or, with no `run`, is planned."""

    suite: str
    env: dict[str, str]
    cost: float
    # The subjects of the findings that it was chosen for; none for another step's need.
    closes: tuple[str, ...]
    run: str | None = None
    exit_code: int | None = None
    error: str | None = None

    @property
    def name(self) -> str:
        return str(PlannedJob(self.suite, pairs(self.env)))


@dataclass(frozen=True, slots=True)
class Held:
    suite: str
    env: dict[str, str]
    status: LoopStatus
    why: str


@dataclass(frozen=True, slots=True)
class AutoOutcome:
    status: LoopStatus | Literal["planned"]
    steps: tuple[AutoStep, ...]
    held: tuple[Held, ...]
    decision: Decision
    log: str | None = None

    def data(self) -> dict[str, object]:
        return {
            "version": 1,
            "status": self.status,
            "verdict": self.decision.verdict,
            "steps": self.steps,
            "held": self.held,
            "checklist": checklist(self.decision),
            "blockers": self.decision.having("block"),
            "log": self.log,
        }


def report(outcome: AutoOutcome) -> Iterator[Line]:
    yield from summary(outcome)
    yield from (BLANK, headline(outcome.decision))
    if outcome.status != "planned":
        yield from _left(outcome.decision)
    if outcome.log:
        yield from (BLANK, line((f"Log: {outcome.log}", "dim")))


def summary(outcome: AutoOutcome) -> Iterator[Line]:
    style = {"satisfied": "bold green", "planned": "bold"}.get(outcome.status, "bold red")
    cost = sum(step.cost for step in outcome.steps)
    count = f"{plural(len(outcome.steps), 'run')}, cost {cost:g}" if outcome.steps else "no runs"
    yield line((outcome.status, style), f"  {count}")
    yield from map(_step_line, outcome.steps)
    for held in outcome.held:
        name = str(PlannedJob(held.suite, pairs(held.env)))
        yield Line((("  - ", "yellow"),), ((name, "bold"), (f"  held: {held.why}", "")))


def _step_line(step: AutoStep) -> Line:
    purpose = aside(f"for {some_of(step.closes)}" if step.closes else "needed by another suite")
    if step.run is None:
        return Line((("  → ", ""),), ((step.name, "bold"), (f"  cost {step.cost:g}", ""), purpose))
    trouble = step.error or (step.exit_code and f"it exited with {step.exit_code}")
    mark = ("  ✗ ", "red") if trouble else ("  · ", "dim")
    return Line((mark,), ((step.name, "bold"), (f"  {trouble or 'ran'}", ""), purpose))


def _left(decision: Decision) -> Iterator[Line]:
    items = checklist(decision)
    others = other_causes(decision)
    if items or others:
        yield from (BLANK, line(("Left for a person", "bold")))
        yield from checklist_lines(items[:_SHOWN])
        yield from map(one_line, others[:_SHOWN])
    if max(len(items), len(others)) > _SHOWN:
        yield line(("and more; see `qagate checklist` and `qagate explain`", "dim"))
