"""The `measures` kind: its check, its record, its figures and its codes."""

import re
from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from qagate.model.arms import Increase, check_baseline
from qagate.model.check import Check
from qagate.model.deferred import dataclass
from qagate.model.fields import Name, Names, Parsed, at_least
from qagate.model.finding import Code
from qagate.model.records import CheckRecord


def parse_stat(value: object) -> str:
    """One spelling for each statistic, so that a check's `P95` finds a report's `p95.0`."""
    word = str(value).strip().casefold()
    if word in ("median", "mean", "min", "max"):
        return word
    if re.fullmatch(r"p\d{1,3}(\.\d{1,4})?", word, re.ASCII) and 0 < float(word[1:]) <= 100:
        return f"p{float(word[1:]):g}"
    raise ValueError(f"`{value}` is not a statistic: use median, mean, min, max or a percentile such as p95")


Stat = Annotated[str, Parsed(parse_stat, {"type": "string", "examples": ["median", "mean", "max", "p95"]})]


@dataclass(frozen=True, kw_only=True)
class MeasureCheck(Check):
    name: Name
    stat: Stat
    arm: Name | None = None
    baseline: Name | None = None
    max: float | None = None
    min: float | None = None
    max_increase: Increase | None = None
    max_decrease: Increase | None = None
    by: Names = ()
    min_samples: Annotated[int, at_least(1)] = 10
    scenario: Name | None = None
    level: Name | None = None

    def __post_init__(self) -> None:
        if self.max is None and self.min is None and not self.compared:
            raise ValueError("the check has no threshold: add `max`, `min`, `max_increase` or `max_decrease`")
        check_baseline(self.arm, self.baseline, self.compared)
        if self.baseline is not None and self.arm is None:
            raise ValueError("a `baseline` needs an `arm` to hold against it")
        if self.max is not None and self.min is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass")
        rise, fall = self.max_increase, self.max_decrease
        if rise is not None and fall is not None and rise < -fall:
            raise ValueError("`max_increase` and `max_decrease` leave no value between them")

    @property
    def compared(self) -> list[str]:
        """The limits that it sets and that need a baseline."""
        return [key for key in ("max_increase", "max_decrease") if getattr(self, key) is not None]


@dataclass(slots=True, kw_only=True, eq=False)
class Measure(CheckRecord):
    set_by_flags = ("arm",)

    name: str
    value: float
    unit: str | None = None
    arm: str | None = None
    # None for a sample. Where a report gives only a summary, which one: median, mean, min, max or pNN.
    # It is then used as that statistic and never as a sample.
    stat: str | None = None
    # How many samples are behind a summary, if the report says.
    count: int | None = None


class Histogram(TypedDict):
    """Bins of equal width from `low` to `high`."""

    low: float
    high: float
    counts: list[int]


class SampleFigures(TypedDict):
    arm: str | None
    samples: int
    # The statistic; null with too few samples.
    value: float | None
    # Null with no samples, as when a report gave only the summary.
    histogram: Histogram | None


class MeasureFigures(SampleFigures):
    name: str
    stat: str
    unit: str | None
    min: float | None
    max: float | None
    max_increase: float | None
    baseline: SampleFigures | None
    # `value` over the baseline's, minus 1.
    increase: float | None
    passed: bool
    max_decrease: NotRequired[float | None]
    # With `by`: the env key and the value that these samples have, which is null for those without the key.
    by: NotRequired[dict[str, str | None]]


class MeasureSummary(TypedDict):
    """The samples of one name, arm and unit, with no limit to hold them against."""

    name: str
    arm: str | None
    unit: str | None
    samples: int
    # By statistic. Where a report gave only a summary, that one alone.
    stats: dict[str, float]


CODES = (
    Code(
        "measure-missing",
        "A measurement has too few samples, or no baseline.",
        about="test",
        closed_by_running=True,
    ),
    Code("measure-exceeded", "A measurement is past its limit.", about="test"),
)
