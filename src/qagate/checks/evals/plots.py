"""Where the marks of each plot go. `section.html` draws them."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from qagate.checks.evals.tables import paired_groups
from qagate.checks.shared.axis import Axis
from qagate.model.evals import DifferenceFigures, EvalFigures

_KS_LABELLED = 8
_KS_DRAWN = 64

Point = tuple[str, str]


class Forest(NamedTuple):
    """Differences from the baseline: overall, then by group."""

    axis: Axis
    threshold: float | None
    rows: list[tuple[str, DifferenceFigures]]


class Curve(NamedTuple):
    arm: str
    # By k, the rate and where it is drawn.
    points: list[tuple[int, float, Point]]
    segments: list[tuple[Point, Point]]
    # What the gate asks of this arm.
    minimums: list[tuple[int, float, Point]]


class Curves(NamedTuple):
    name: str
    ticks: list[tuple[int, str]]
    curves: list[Curve]


def forest(figures: EvalFigures) -> Forest:
    paired, check = figures["paired"], figures.get("check")
    threshold = check["min_difference"] if check else None
    rows: list[tuple[str, DifferenceFigures]] = [("All tasks", paired), *paired_groups(paired)]
    ends = [end for _, row in rows for end in (*row["interval"], row["difference"])]
    return Forest(Axis([0, threshold or 0, *ends]), threshold, rows)


def curves(figures: EvalFigures) -> list[Curves]:
    """None with one trial a task, where each would be a single point."""
    arms, check = figures["arms"], figures.get("check")
    most = max((len(arm["pass_at"]) for arm in arms.values()), default=0)
    if most < 2:
        return []
    axis = Axis([1, most])
    ticks = [(k, axis.at(k)) for k in _spread(most, _KS_LABELLED)]

    def plot(sign: str, rates: Mapping[str, Mapping[str, float]]) -> Curves:
        asked = check["min"] if check else {}
        minimums = {int(key[5:]): value for key, value in asked.items() if key.startswith(f"pass{sign}")}
        drawn = [
            _curve(arm, axis, own, minimums if check and arm == check["arm"] else {})
            for arm, own in rates.items()
        ]
        return Curves(f"pass{sign}k", ticks, drawn)

    return [
        plot("@", {name: arm["pass_at"] for name, arm in arms.items()}),
        plot("^", {name: arm["pass_hat"] for name, arm in arms.items()}),
    ]


def _curve(arm: str, axis: Axis, rates: Mapping[str, float], minimums: Mapping[int, float]) -> Curve:
    def placed(k: int, value: float) -> tuple[int, float, Point]:
        return k, value, (axis.at(k), f"{100 * (1 - value):.2f}%")

    points = [placed(k, rates[str(k)]) for k in _spread(len(rates), _KS_DRAWN)]
    asked = [placed(k, value) for k, value in minimums.items() if k <= len(rates)]
    return Curve(arm, points, list(pairwise(point for _, _, point in points)), asked)


def _spread(last: int, most: int) -> list[int]:
    """Up to `most` numbers from 1 to `last`, both ends among them."""
    count = min(last, most)
    return [1 + round(index * (last - 1) / max(count - 1, 1)) for index in range(count)]
