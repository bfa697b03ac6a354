"""A plot's scale. Positions are percentages, so a plot fits any width while its text keeps its size."""

import math
from collections.abc import Iterable

_STEPS = 4
_MARGIN = 0.04
# Numbers this close, for their size, are drawn as one.
_SAME = 1e-9


class Axis:
    """Spans the values given, with a margin and round ticks."""

    def __init__(self, values: Iterable[float]) -> None:
        numbers = list(values)
        low, high = min(numbers), max(numbers)
        span = high - low
        margin = span * _MARGIN if span > _SAME * max(abs(low), abs(high), _SAME) else max(abs(low), 1) / 2
        self._low, self._high = low - margin, high + margin
        rough = (self._high - self._low) / _STEPS
        power = 10.0 ** math.floor(math.log10(rough))
        step = min((power * factor for factor in (1, 2, 5, 10)), key=lambda one: abs(one - rough))
        first, last = math.ceil(self._low / step), math.floor(self._high / step)
        self.ticks = [index * step for index in range(first, last + 1)]

    def at(self, value: float) -> str:
        return self.length(value - self._low)

    def length(self, span: float) -> str:
        return f"{100 * span / (self._high - self._low):.2f}%"
