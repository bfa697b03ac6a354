"""The `evals` kind: its check, its codes, and the figures of a decision and of `qagate evals`.

No figure is ever NaN. Rates and differences are fractions, so 0.05 is five points. A difference is the arm
minus its baseline.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, NotRequired

from typing_extensions import TypedDict

from qagate.model.arms import FRACTION, Increase, check_baseline, parse_fraction
from qagate.model.check import Check, NamedFile
from qagate.model.errors import InputError
from qagate.model.fields import Name, Names, Parsed, at_least, parse_name
from qagate.model.finding import Code
from qagate.model.location import Location

CONFIDENCE = 0.95
SUCCESSES = "successes"
_RATE = re.compile(r"pass([@^])([1-9]\d{0,5})")


def rate_named(figure: str) -> tuple[str, int] | None:
    """`pass^3` is ("^", 3)."""
    match = _RATE.fullmatch(figure)
    return (match[1], int(match[2])) if match else None


def _parse_difference(value: object) -> float:
    if not -1 < (difference := parse_fraction(value)) < 1:
        raise ValueError(f"`{value}` is not between -1 and 1: for ten points down, write -0.10 or -10%")
    return difference


def _parse_confidence(value: object) -> float | None:
    if str(value).strip().casefold() == "none":
        return None
    if not 0.5 <= (confidence := parse_fraction(value)) <= 0.999999:
        raise ValueError(f"`{value}` is not a confidence: write from 0.5 to 0.999999, such as 0.95, or none")
    return confidence


def _parse_trials(value: object) -> object:
    return None if str(value).strip().casefold() == "any" else at_least(1).parse(value)


def _parse_minimums(value: object) -> dict[str, float]:
    if not isinstance(value, dict):
        raise ValueError("name each figure, such as {pass@1: 0.4, pass^3: 0.2} or {successes: 1}")
    minimums = {}
    for key, written in value.items():
        figure = parse_name(key).casefold()
        if figure in minimums:
            raise ValueError(f"`{figure}` is given twice")
        if figure != SUCCESSES and not rate_named(figure):
            raise ValueError(f"`{key}` is not a figure: use pass@K, pass^K or successes")
        minimum = minimums[figure] = parse_fraction(written)
        if figure == SUCCESSES:
            at_least(1).parse(written)
        elif not 0 <= minimum <= 1:
            raise ValueError(f"`{key}: {written}` is not a rate: write from 0 to 1, or a percentage")
    return minimums


def _parse_tasks(text: str, path: str) -> tuple[str, ...]:
    """One id a line."""
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        task = line.strip()
        if task in lines:
            cause = f"`{task}` is already listed on line {lines[task]}"
            raise InputError(cause, fix="list each task once", at=Location(path, number))
        if task and not task.startswith("# "):
            lines[task] = number
    if not lines:
        raise InputError("it lists no tasks", fix="list their ids, one a line", at=Location(path))
    return tuple(lines)


_MINIMUMS = {
    "type": "object",
    "propertyNames": {"pattern": r"^(successes|pass[@^][1-9]\d*)$"},
    "additionalProperties": FRACTION,
}
_TRIALS = {"anyOf": [{"type": "integer", "minimum": 1}, {"const": "any"}]}
_CONFIDENCE = {"type": ["number", "string"], "examples": [0.95, "none"]}


@dataclass(frozen=True, kw_only=True)
class EvalCheck(Check):
    name: Name
    arm: Name
    baseline: Name | None = None
    tasks: Name
    # None stands for `any`.
    trials: Annotated[int | None, Parsed(_parse_trials, _TRIALS)] = 1
    disjoint_from: Names = ()
    same_config: Names = ()
    controls: bool = False
    max_errors: Annotated[int, at_least(0)] = 0
    min: Annotated[dict[str, float], Parsed(_parse_minimums, _MINIMUMS)] = field(default_factory=dict)
    min_difference: Annotated[float, Parsed(_parse_difference, FRACTION)] | None = None
    confidence: Annotated[float | None, Parsed(_parse_confidence, _CONFIDENCE)] = CONFIDENCE
    by_slice: bool = False
    max_token_increase: Increase | None = None
    scenario: Name | None = None
    level: Name | None = None

    def __post_init__(self) -> None:
        comparisons = {"min_difference": self.min_difference, "max_token_increase": self.max_token_increase}
        compared = [key for key, limit in comparisons.items() if limit is not None]
        if not self.min and not compared:
            raise ValueError(
                "the check has no threshold: add `min`, `min_difference` or `max_token_increase`"
            )
        check_baseline(self.arm, self.baseline, compared)
        if self.trials is None and (compared or set(self.min) != {SUCCESSES}):
            # Whoever may stop at a good moment can reach any rate.
            raise ValueError("`trials: any` is for a pilot: its only threshold is `min: {successes: N}`")
        for figure in self.min:
            if (rate := rate_named(figure)) and rate[1] > (self.trials or 0):
                raise ValueError(f"`{figure}` needs `trials: {rate[1]}` or more")

    def named_files(self) -> Iterator[NamedFile]:
        return (NamedFile(name, "tasks", _parse_tasks) for name in (self.tasks, *self.disjoint_from))


# Where an interval lies against `min_difference`: wholly above, wholly below, or around it.
IntervalOutcome = Literal["holds", "regressed", "inconclusive"]


class TokenFigures(TypedDict):
    """Sums are of what is known, and null where nothing is. With anything unknown they are lower bounds."""

    # Trials and `usage` records together, then apart; `phases` divides `usage`.
    total: int | None
    trials: int | None
    usage: int | None
    phases: dict[str, int]
    input: int | None
    output: int | None
    cached: int | None
    reasoning: int | None
    known_trials: int
    unknown_trials: int
    unknown_usage: int
    per_task: float | None
    per_success: float | None


class CostFigures(TypedDict):
    """US dollars as the records state them, on the same terms as tokens."""

    total: float | None
    trials: float | None
    usage: float | None
    known_trials: int
    unknown_trials: int
    unknown_usage: int
    per_task: float | None
    per_success: float | None


class TimeFigures(TypedDict):
    """Seconds."""

    total: float | None
    mean: float | None
    median: float | None
    unknown_trials: int


class RateFigures(TypedDict):
    """An arm, or one slice of it."""

    tasks: int
    trials: int
    passed: int
    # Every attempt that was an error, even one that was then made again.
    errors: int
    truncated: int
    # By k, from "1" up to the fewest trials of any task. Empty with no trials.
    pass_at: dict[str, float]
    pass_hat: dict[str, float]
    # [low, high] for pass@1.
    interval: list[float] | None
    time: TimeFigures
    tokens: TokenFigures
    cost_usd: CostFigures


class ArmFigures(RateFigures):
    # Records that count in no rate: controls, and trials that are not real.
    excluded: int
    # Attempts beyond the first that is not an error, at one task and trial number. The worst one stands.
    repeated: int
    slices: dict[str, RateFigures]


class DifferenceFigures(TypedDict):
    """Two arms on the tasks that both have, or on one slice of those."""

    tasks: int
    # Tasks on which the arm passed more often than the baseline, and less often.
    gained: int
    lost: int
    difference: float
    # [low, high], at the eval's `confidence`.
    interval: list[float]
    # McNemar's exact test, which applies only with one trial a task.
    p: float | None
    # Only where a gate holds this difference against its `min_difference`.
    outcome: NotRequired[IntervalOutcome]


class PairedFigures(DifferenceFigures):
    arm: str
    baseline: str
    gained_tasks: list[str]
    lost_tasks: list[str]
    # Tasks that only one of the two has.
    unpaired: int
    # Tokens of trials and usage over the baseline's, minus 1; null if any usage is unknown.
    token_increase: float | None
    slices: dict[str, DifferenceFigures]


class Thresholds(TypedDict):
    """What a gate's check asks for."""

    arm: str
    # By figure, such as "pass@1" or "pass^3".
    min: dict[str, float]
    min_difference: float | None
    # False under `confidence: none`, which holds the bare difference against `min_difference`.
    uses_interval: bool
    max_token_increase: float | None


class EvalFigures(TypedDict):
    # Of every interval here; two-sided.
    confidence: float
    arms: dict[str, ArmFigures]
    paired: NotRequired[PairedFigures]
    # Only in a decision.
    check: NotRequired[Thresholds]


CODES = (
    Code("eval-incomplete", "A listed task lacks a trial that counts.", about="test", closed_by_running=True),
    Code("eval-invalid", "The trials break the rules that were fixed in advance.", about="test"),
    Code("eval-below-minimum", "An evaluation's figure is under its minimum.", about="test"),
    Code("eval-regressed", "An evaluation is worse than its baseline by more than is allowed.", about="test"),
    Code(
        "eval-inconclusive", "There are too few tasks to tell an evaluation from its baseline.", about="test"
    ),
    Code("eval-cost", "An evaluation used too many tokens, or its usage is unknown.", about="test"),
)
