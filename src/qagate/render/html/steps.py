"""A path's steps as the page shows them, in a finding's card or in the panel behind a cell."""

from collections.abc import Iterable

from qagate.text.lines import clean, error_line
from qagate.views.paths import MESSAGE, Step


def shown_steps(steps: Iterable[Step]) -> list[Step]:
    """What to do comes first, since the rest may be longer than a screen."""
    return sorted(map(_shown, steps), key=lambda step: step.stress != "advice")


def _shown(step: Step) -> Step:
    if step.label != MESSAGE:
        return Step(step.label, clean(step.text), clean(step.aside), step.stress)
    lines = [clean(one.expandtabs()) for one in step.text.splitlines()]
    # A message of several lines folds under its error.
    return Step(MESSAGE, "\n".join(lines), clean(error_line(step.text)) if len(lines) > 1 else "")
