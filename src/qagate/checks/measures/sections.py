"""Measurements in a report: a table for the terminal, and where the page draws each gauge's marks."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from qagate.checks.measures.series import group_text
from qagate.checks.shared.axis import Axis
from qagate.model.measures import MeasureFigures, SampleFigures
from qagate.text.lines import Line, table
from qagate.text.tables import Row, TitledTable


def figure_lines(measures: Sequence[MeasureFigures]) -> list[Line]:
    found = limits_table(measures)
    rows = ([f"  {name}", *cells] for name, *cells in found.rows)
    return table([[(head, "dim") for head in found.heads], *rows])


def limits_table(measures: Sequence[MeasureFigures]) -> TitledTable:
    return TitledTable(
        "Measures", ("measure", "stat", "value", "samples", "baseline", "limit"), [*map(_row, measures)]
    )


def name_text(measure: MeasureFigures) -> str:
    return measure["name"] + "".join(f" ({group_text(*pair)})" for pair in measure.get("by", {}).items())


def _changes(measure: MeasureFigures) -> list[float]:
    """Its limits against the baseline, each as a signed fraction."""
    fall = measure.get("max_decrease")
    return [
        limit for limit in (None if fall is None else 0 - fall, measure["max_increase"]) if limit is not None
    ]


def _row(measure: MeasureFigures) -> Row:
    amount = partial(amount_text, measure, absent="-")
    limits = [
        f"{word} {amount(limit)}"
        for word, limit in (("min", measure["min"]), ("max", measure["max"]))
        if limit is not None
    ]
    limits += [f"{change:+.1%}" for change in _changes(measure)]
    increase = "" if measure["increase"] is None else f" ({measure['increase']:+.1%})"
    value = amount(measure["value"]) + increase
    return [
        name_text(measure),
        measure["stat"],
        (value, "green") if measure["passed"] else (f"{value} ✗", "red"),
        f"{measure['samples']:,}",
        amount(measure["baseline"]["value"] if measure["baseline"] else None),
        ", ".join(limits),
    ]


class Bar(NamedTuple):
    x: str
    y: str
    width: str
    height: str


class Gauge(NamedTuple):
    """A measure and its baseline on one axis, with the values that its limits come to."""

    axis: Axis
    limits: list[tuple[str, float]]
    rows: list[tuple[SampleFigures, list[Bar]]]


def gauge(measure: MeasureFigures) -> Gauge:
    limits = list(_limits(measure))
    series: list[SampleFigures] = [measure, *filter(None, [measure["baseline"]])]
    values = [one["value"] for one in series if one["value"] is not None]
    ends = [end for one in series if (bins := one["histogram"]) for end in (bins["low"], bins["high"])]
    axis = Axis([*values, *ends, *(value for _, value in limits)] or [0])
    return Gauge(axis, limits, [(one, list(_bars(one, axis))) for one in series])


def amount_text(measure: MeasureFigures, value: float | None, absent: str = "no value") -> str:
    return absent if value is None else f"{value:,.10g} {measure['unit'] or ''}".strip()


def _limits(measure: MeasureFigures) -> Iterator[tuple[str, float]]:
    for word, limit in (("min", measure["min"]), ("max", measure["max"])):
        if limit is not None:
            yield f"{word} {amount_text(measure, limit)}", limit
    before = measure["baseline"]["value"] if measure["baseline"] else None
    if before is not None and before > 0:
        for change in _changes(measure):
            limit = before * (1 + change)
            yield f"baseline {change:+.1%}, which is {amount_text(measure, limit)}", limit


def _bars(series: SampleFigures, axis: Axis) -> Iterator[Bar]:
    if not (bins := series["histogram"]):
        return
    step, tallest = (bins["high"] - bins["low"]) / len(bins["counts"]), max(bins["counts"])
    for index, count in enumerate(bins["counts"]):
        if count:
            height = max(80 * count / tallest, 4)
            x = axis.at(bins["low"] + index * step)
            yield Bar(x, f"{100 - height:.1f}%", axis.length(step), f"{height:.1f}%")
