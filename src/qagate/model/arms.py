"""What the checks that hold one arm against another have in common."""

import math
from typing import Annotated

from qagate.model.fields import Parsed


def parse_fraction(value: object) -> float:
    """`0.2` or `20%`."""
    text = str(value).strip().replace("−", "-")
    try:
        # With an exponent, 7% is the very number that 0.07 is; dividing by 100 would not be.
        number = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"`{value}` is not a number: write a fraction such as 0.2, or 20%")
    return number


def _parse_increase(value: object) -> float:
    increase = parse_fraction(value)
    if abs(increase) >= 1 and "%" not in str(value):
        raise ValueError(f"`{value}` could mean {value}% or {increase:.0%}: write it with a % sign")
    return increase


FRACTION = {"type": ["number", "string"], "examples": [0.2, "20%"]}


Increase = Annotated[float, Parsed(_parse_increase, FRACTION)]


def check_baseline(arm: str | None, baseline: str | None, compared: list[str]) -> None:
    if compared and baseline is None:
        raise ValueError(f"`{compared[0]}` needs a `baseline`")
    if baseline is not None and baseline == arm:
        raise ValueError("`arm` and `baseline` are the same, so the comparison could show nothing")
