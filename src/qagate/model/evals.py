"""The `evals` kind: its check, its codes, and the figures of a decision and of `qagate evals`.

No figure is ever NaN. Rates and differences are fractions, so 0.05 is five points. A difference is the arm
minus its baseline. A field that is not required may be absent from a stored decision.
"""

import re
from collections.abc import Iterator
from dataclasses import field, fields
from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from qagate.model.arms import FRACTION, Increase, check_baseline, parse_fraction
from qagate.model.check import Check, NamedFile
from qagate.model.deferred import dataclass
from qagate.model.errors import InputError
from qagate.model.fields import Name, Names, Parsed, Section, at_least, parse_name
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


def _parse_settings(value: object) -> object:
    if not isinstance(value, dict) or not value:
        raise ValueError("give the arm's settings and their values, such as {assets: none}")
    if blank := [key for key, wanted in value.items() if wanted is None]:
        raise ValueError(f"`{blank[0]}` has no value")
    return value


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
_SETTINGS = {"type": "object", "minProperties": 1}

Minimums = Annotated[dict[str, float], Parsed(_parse_minimums, _MINIMUMS)]
Difference = Annotated[float, Parsed(_parse_difference, FRACTION)]
MostTasks = Annotated[int, at_least(0)]


@dataclass(frozen=True, kw_only=True)
class ThresholdSet(Section):
    """Thresholds that must all hold: a check's own, or one entry of its `any_of`."""

    min: Minimums = field(default_factory=dict)
    min_difference: Difference | None = None
    max_token_increase: Increase | None = None
    max_lost: MostTasks | None = None

    @property
    def compared(self) -> list[str]:
        """The keys that it sets and that need a baseline."""
        keys = "min_difference", "max_token_increase", "max_lost"
        return [key for key in keys if getattr(self, key) is not None]

    def __bool__(self) -> bool:
        return bool(self.min or self.compared)


@dataclass(frozen=True, kw_only=True)
class EvalCheck(Check):
    name: Name
    arm: Name
    baseline: Name | None = None
    tasks: Name
    prefix: Name | None = None
    # None stands for `any`.
    trials: Annotated[int | None, Parsed(_parse_trials, _TRIALS)] = 1
    disjoint_from: Names = ()
    same_config: Names = ()
    constant: Names = ()
    expect_config: dict[Name, Annotated[dict[str, Any], Parsed(_parse_settings, _SETTINGS)]] = field(
        default_factory=dict
    )
    controls: bool = False
    classify: bool = False
    quota: dict[Name, dict[Name, Annotated[int, at_least(1)]]] = field(default_factory=dict)
    max_errors: Annotated[int, at_least(0)] = 0
    min: Minimums = field(default_factory=dict)
    min_difference: Difference | None = None
    confidence: Annotated[float | None, Parsed(_parse_confidence, _CONFIDENCE)] = CONFIDENCE
    by_slice: bool = False
    by: Names = ()
    max_token_increase: Increase | None = None
    max_lost: MostTasks | None = None
    any_of: tuple[ThresholdSet, ...] | None = None
    scenario: Name | None = None
    level: Name | None = None

    def __post_init__(self) -> None:
        self._check_thresholds()
        if strangers := sorted(self.expect_config.keys() - {self.arm, self.baseline}):
            raise ValueError(f"`expect_config` names `{strangers[0]}`, which is not the `arm` or `baseline`")
        if empty := [label for label, least in self.quota.items() if not least]:
            raise ValueError(f"`quota` asks nothing of `{empty[0]}`: give the least tasks for each value")

    def _check_thresholds(self) -> None:
        if self.any_of is not None and not (self.any_of and all(self.any_of)):
            raise ValueError("`any_of` needs at least one set, and a threshold in each")
        sets = (self.thresholds, *(self.any_of or ()))
        if not any(sets):
            raise ValueError(
                "the check has no threshold: "
                "add `min`, `min_difference`, `max_token_increase`, `max_lost` or `any_of`"
            )
        compared = [key for one in sets for key in one.compared]
        figures = [figure for one in sets for figure in one.min]
        check_baseline(self.arm, self.baseline, compared)
        if self.trials is None and (compared or set(figures) != {SUCCESSES}):
            # Whoever may stop at a good moment can reach any rate.
            raise ValueError("`trials: any` is for a pilot: its only threshold is `min: {successes: N}`")
        for figure in figures:
            if (rate := rate_named(figure)) and rate[1] > (self.trials or 0):
                raise ValueError(f"`{figure}` needs `trials: {rate[1]}` or more")

    @property
    def thresholds(self) -> ThresholdSet:
        """Its own, apart from `any_of`."""
        return ThresholdSet(**{one.name: getattr(self, one.name) for one in fields(ThresholdSet)})

    def named_files(self) -> Iterator[NamedFile]:
        names = filter(None, (self.tasks, self.prefix, *self.disjoint_from))
        return (NamedFile(name, "tasks", _parse_tasks) for name in names)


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
    # The part of `trials` that prefix tasks took, and `usage` spread over the tasks.
    prefix: NotRequired[int | None]
    usage_per_task: NotRequired[float | None]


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
    """Seconds, of trials; `usage` is the time outside them."""

    total: float | None
    mean: float | None
    median: float | None
    unknown_trials: int
    usage: NotRequired[float | None]


class RequestFigures(TypedDict):
    """Requests to a model, on the same terms as tokens."""

    total: int | None
    trials: int | None
    usage: int | None
    unknown_trials: int
    unknown_usage: int


class RateFigures(TypedDict):
    """An arm, or one group of its tasks."""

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
    requests: NotRequired[RequestFigures]
    # Of a group: whether a gate holds it to the thresholds.
    gated: NotRequired[bool]


class FailureFigures(TypedDict):
    """How many trials of one class and owner did not pass, on the tasks and in the prefix."""

    failure: str | None
    owner: str | None
    trials: int
    prefix: int


class ArmFigures(RateFigures):
    # Records that count in no rate: controls, and trials that are not real.
    excluded: int
    # Attempts beyond the first that is not an error, at one task and trial number. The worst one stands.
    repeated: int
    slices: dict[str, RateFigures]
    # By each label that the check names, and then by its value.
    labels: NotRequired[dict[str, dict[str, RateFigures]]]
    failures: NotRequired[list[FailureFigures]]
    prefix_trials: NotRequired[int]
    # Trials that are stale, have aged or lack provenance.
    dropped: NotRequired[int]


class DifferenceFigures(TypedDict):
    """Two arms on the tasks that both have, or on one group of those."""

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
    gated: NotRequired[bool]


class ChangedTask(TypedDict):
    task: str
    # `lost` or `gained`
    change: str
    slice: str | None
    # [passes, trials]
    arm: list[int]
    baseline: list[int]
    # Of the arm's trials that did not pass.
    failures: list[str]
    owners: list[str]


class TaskTokens(TypedDict):
    """Over all of a task's attempts."""

    task: str
    arm: int
    baseline: int
    difference: int


class TokenDifferences(TypedDict):
    # How many tasks have the same number of trials in both arms, all with known tokens.
    tasks: int
    mean: float | None
    median: float | None
    # The largest difference first.
    by_task: list[TaskTokens]
    # With the prefix and `usage`; null wherever `token_increase` is.
    total: int | None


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
    labels: NotRequired[dict[str, dict[str, DifferenceFigures]]]
    # Those lost, and then those gained.
    changed: NotRequired[list[ChangedTask]]
    tokens: NotRequired[TokenDifferences]


class SetFigures(TypedDict):
    """One entry of `any_of`, and whether it holds over all the tasks."""

    min: dict[str, float]
    min_difference: float | None
    max_token_increase: float | None
    max_lost: int | None
    holds: bool


class Thresholds(TypedDict):
    """What a gate's check asks for."""

    arm: str
    # By figure, such as "pass@1" or "pass^3".
    min: dict[str, float]
    min_difference: float | None
    # False under `confidence: none`, which holds the bare difference against `min_difference`.
    uses_interval: bool
    max_token_increase: float | None
    max_lost: NotRequired[int | None]
    any_of: NotRequired[list[SetFigures]]
    # By arm, the values, as JSON, that its graded trials have for each key of `config` that the check names.
    config: NotRequired[dict[str, dict[str, list[str]]]]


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
    Code("eval-loosened", "A threshold is looser than it was when the trials were run.", about="test"),
)
