"""A `measures` check: one statistic of some samples, held against its limits."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from qagate.checks.shared.arms import Objection
from qagate.checks.shared.numbers import exact, rounded, statistic
from qagate.model.measures import Histogram, Measure, MeasureCheck, MeasureFigures, SampleFigures
from qagate.model.values import plural, some_of

MISSING, EXCEEDED = "measure-missing", "measure-exceeded"
_BINS = 20
# Beyond this, or below its inverse, a ratio of two values would not be finite.
HUGE = 1e100
_SAME_STAT = {"p50": "median", "p100": "max"}


class Series:
    """The records of one arm that bear on one statistic."""

    def __init__(self, records: Sequence[Measure], stat: str) -> None:
        wanted = (None, _SAME_STAT.get(stat, stat))
        self.records = [one for one in records if _SAME_STAT.get(one.stat or "", one.stat) in wanted]
        self.other_stats = sorted({one.stat for one in records if one.stat} - {stat})
        self.infinite = [one for one in self.records if not abs(one.value) < HUGE]
        finite = [one for one in self.records if abs(one.value) < HUGE]
        self.samples = sorted([one.value + 0.0 for one in finite if one.stat is None])
        summaries = [one for one in finite if one.stat and one.count != 0]
        # Percentiles cannot be merged, so each summary stands alone, and so do the samples behind it.
        self.values = [one.value + 0.0 for one in summaries]
        self.values += [statistic(stat, self.samples)] if self.samples else []
        self.count = max([len(self.samples), *(one.count or 1 for one in summaries)])
        self.uncounted = any(one.count is None for one in summaries)

    def figures(self, arm: str | None, value: float | None) -> SampleFigures:
        return {"arm": arm, "samples": self.count, "value": value, "histogram": _histogram(self.samples)}


class MeasureCase:
    """`records` are those that are not stale. The `unverified` ones can break a limit, but meet none."""

    def __init__(
        self,
        check: MeasureCheck,
        records: Sequence[Measure],
        unverified: Collection[Measure],
        baseline: Sequence[Measure],
        note: str,
        by: Mapping[str, str | None] | None = None,
    ) -> None:
        self.check, self._note, self._by = check, note, dict(by or {})
        self._all = Series(records, check.stat)
        self._series = (
            Series([one for one in records if one not in unverified], check.stat) if unverified else self._all
        )
        self._baseline = Series(baseline, check.stat)
        self.units = {one.unit for one in self._all.records + self._baseline.records}
        comparable = len(self.units) == 1
        # Too few samples give no statistic. Of several, the worst is judged.
        enough = comparable and self._series.count >= check.min_samples
        self._values = self._series.values + self._all.values if enough else []
        enough = comparable and self._baseline.count >= check.min_samples
        # So too of the baseline: a rise is measured from its lowest, and a fall from its highest.
        self._lowest, self._highest = (pick(self._baseline.values) if enough else None for pick in (min, max))

    def objections(self) -> list[Objection]:
        lead = "".join(f"with {group_text(key, value)}, " for key, value in self._by.items())
        return [one._replace(message=lead + one.message) for one in (*self._missing(), *self._exceeded())]

    def figures(self) -> MeasureFigures:
        check, (value, before) = self.check, self._worst()
        return {
            "name": check.name,
            "stat": check.stat,
            "unit": self._unit or None,
            **self._series.figures(check.arm, value),
            "min": check.min,
            "max": check.max,
            "max_increase": check.max_increase,
            "max_decrease": check.max_decrease,
            "baseline": self._baseline.figures(check.baseline, before) if check.baseline else None,
            "increase": rounded(value / before - 1)
            if value is not None and before and self._divisor
            else None,
            "passed": not self.objections(),
            "by": self._by,
        }

    def _worst(self) -> tuple[float | None, float | None]:
        """With the baseline's. The lowest if it is too low, or if nothing limits a rise; else the highest."""
        if not self._values:
            return None, self._lowest
        check, low = self.check, min(self._values)
        is_too_low = (check.min is not None and low < check.min) or self._has_fallen(low)
        if is_too_low or (check.max is None and check.max_increase is None):
            return low, self._lowest if check.max_decrease is None else self._highest
        return max(self._values), self._lowest

    def _has_fallen(self, value: float) -> bool:
        before, limit = self._divisor and self._highest, self.check.max_decrease
        return bool(before and limit is not None and exact(value) < exact(before) * (1 - exact(limit)))

    @property
    def _unit(self) -> str:
        return next(iter(self.units)) or "" if len(self.units) == 1 else ""

    @property
    def _divisor(self) -> float | None:
        return self._lowest if self._lowest is not None and self._lowest > 1 / HUGE else None

    def _missing(self) -> Iterator[Objection]:
        check, both = self.check, self._all.records + self._baseline.records
        if len(self.units) > 1:
            units = some_of(sorted(unit or "no unit" for unit in self.units))
            message = f"the samples are in several units ({units}), and a limit can be in only one"
            yield Objection(MISSING, message, "record every sample in the same `unit`", both)
        # To drop them would hide the very worst samples, such as a call that never returned.
        if infinite := self._all.infinite + self._baseline.infinite:
            message = f"no finite value in {plural(len(infinite), 'sample')}"
            yield Objection(MISSING, message, "record a number for each, such as the timeout", infinite)
        yield from self._too_few(self._series, f"`{check.arm}` has" if check.arm else "there are", self._note)
        if check.baseline:
            yield from self._too_few(self._baseline, f"the baseline `{check.baseline}` has", "")
        if check.compared and self._lowest is not None and not self._divisor:
            message = f"the baseline's {check.stat} is {self._text(self._lowest)}, which gives no percentage"
            fix = f"use `max` or `min` in place of `{check.compared[0]}`"
            yield Objection(MISSING, message, fix, self._baseline.records)

    def _too_few(self, series: Series, whose: str, note: str) -> Iterator[Objection]:
        if series.count >= self.check.min_samples:
            return
        message = f"{whose} {series.count:,} of the {plural(self.check.min_samples, 'sample')} needed{note}"
        fix = f"record more samples of `{self.check.name}`"
        if series.uncounted:
            message += f"; a report gives the {self.check.stat}, but not how many samples are behind it"
            fix += ", or accept the report's figure with `min_samples: 1`"
        elif series.other_stats:
            message += f"; a report gives only the {', '.join(series.other_stats)}"
            fix += ", or set `stat` to one that the report gives"
        yield Objection(MISSING, message, fix, series.records)

    def _exceeded(self) -> Iterator[Objection]:
        if not self._values:
            return
        check, low, high = self.check, min(self._values), max(self._values)
        if check.max is not None and high > check.max:
            yield self._past(high, f"above the maximum of {self._text(check.max)}", 1)
        if check.min is not None and low < check.min:
            yield self._past(low, f"below the minimum of {self._text(check.min)}", -1)
        before, limit = self._divisor, check.max_increase
        if before and limit is not None and exact(high) > exact(before) * (1 + exact(limit)):
            change = f"{high / before - 1:+.1%} on the {self._text(before)} of `{check.baseline}`"
            yield self._past(high, f"{change}, and the limit is {limit * 100:+g}%", 1)
        if self._has_fallen(low) and self._highest and check.max_decrease is not None:
            change = (
                f"{low / self._highest - 1:+.1%} on the {self._text(self._highest)} of `{check.baseline}`"
            )
            yield self._past(low, f"{change}, and the limit is {0 - check.max_decrease * 100:+g}%", -1)

    def _past(self, value: float, how: str, direction: int) -> Objection:
        worst = [one for one in self._all.records if (one.value - value) * direction >= 0]
        message = (
            f"the {self.check.stat} of {plural(self._all.count, 'sample')} is {self._text(value)}, {how}"
        )
        return Objection(EXCEEDED, message, "look into the worst samples, then measure again", worst)

    def _text(self, value: float) -> str:
        return f"{value:.10g} {self._unit}".strip()


def group_text(key: str, value: str | None) -> str:
    return f"no {key}" if value is None else f"{key}={value}"


def _histogram(ordered: Sequence[float]) -> Histogram | None:
    if not ordered:
        return None
    low, high = ordered[0], ordered[-1]
    if low == high:
        return {"low": low, "high": high, "counts": [len(ordered)]}
    bins = min(_BINS, len(ordered))
    counts = Counter(min(int((value - low) / (high - low) * bins), bins - 1) for value in ordered)
    return {"low": low, "high": high, "counts": [counts[index] for index in range(bins)]}
