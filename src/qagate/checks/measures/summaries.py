"""Measurements for a report that judges nothing: the usual statistics of each name, arm and unit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from qagate.checks.measures.series import HUGE
from qagate.checks.shared.numbers import statistic
from qagate.model.measures import Measure, MeasureSummary
from qagate.text.tables import TitledTable

_STATS = ("min", "median", "mean", "p95", "max")


def summaries(records: Iterable[Measure]) -> list[MeasureSummary]:
    alike = defaultdict(list)
    for record in records:
        alike[record.name, record.arm or "", record.unit or ""].append(record)
    return [summary for key in sorted(alike) for summary in _summaries(alike[key])]


def _summaries(records: Sequence[Measure]) -> Iterator[MeasureSummary]:
    """Of the samples together, and of each figure that a report gave, since percentiles cannot be merged."""
    first = records[0]
    given = sorted((one.stat, one.value, one.count or 1) for one in records if one.stat)
    found = [(count, {stat: value}) for stat, value, count in given]
    # Held to a size at which their mean is still finite.
    if samples := sorted(max(-HUGE, min(one.value, HUGE)) for one in records if not one.stat):
        found.insert(0, (len(samples), {stat: statistic(stat, samples) for stat in _STATS}))
    for count, stats in found:
        yield {"name": first.name, "arm": first.arm, "unit": first.unit, "samples": count, "stats": stats}


def summary_table(found: Sequence[MeasureSummary], baseline: str | None) -> TitledTable:
    stats = dict.fromkeys(stat for one in found for stat in one["stats"])
    medians = {
        (one["name"], one["unit"]): one["stats"].get("median")
        for one in reversed(found)
        if one["arm"] == baseline
    }
    rows = []
    for one in found:
        cells = [f"{one['stats'][stat]:,.10g}" if stat in one["stats"] else "-" for stat in stats]
        if baseline:
            before = None if one["arm"] == baseline else medians.get((one["name"], one["unit"]))
            cells.append(_change(one["stats"].get("median"), before))
        rows.append([one["name"], one["arm"] or "-", one["unit"] or "-", f"{one['samples']:,}", *cells])
    heads = [
        "measure",
        "arm",
        "unit",
        "samples",
        *stats,
        *([f"median against {baseline}"] if baseline else []),
    ]
    return TitledTable("Measures", heads, rows)


def _change(now: float | None, before: float | None) -> str:
    return f"{now / before - 1:+.1%}" if now is not None and before is not None and before > 0 else "-"
