"""`eval-below-minimum`."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.stats import Scores, rate
from qagate.checks.shared.arms import Objection
from qagate.checks.shared.numbers import exact
from qagate.model.evals import rate_named
from qagate.model.values import plural


def minimum(case: EvalCase) -> Iterator[Objection]:
    scores = case.arm.scores
    if not scores or not case.check.min:
        return
    parts: dict[str | None, Iterable[str]] = {None: scores}
    if case.check.by_slice:
        parts.update(case.slices.divide(scores, scores).items())
    for name, tasks in parts.items():
        alike = Counter(map(scores.__getitem__, tasks))
        where = f"`{case.arm.name}`" + (f" in the slice `{name}`" if name else "")
        for figure, least in case.check.min.items():
            if (found := _if_below(figure, least, alike)) is not None:
                own = set(tasks)
                yield Objection(
                    "eval-below-minimum",
                    f"{figure} of {where} is {found} over {plural(alike.total(), 'task')}, "
                    f"below the minimum of {least:g}",
                    "look into the trials that did not pass, improve the agent, and run the arm again",
                    [trial for trial in case.arm.counted if trial.status != "passed" and trial.task in own],
                )


def _if_below(figure: str, least: float, scores: Scores) -> str | None:
    if named := rate_named(figure):
        # With no task that has k trials there is no figure, and the arm is incomplete.
        found = rate(scores, *named)
        # Rounded down, so that it never reads as the minimum that it misses.
        return (
            f"{math.floor(found * 10_000) / 10_000:g}" if found is not None and found < exact(least) else None
        )
    successes = sum(passes * count for (passes, _), count in scores.items())
    return str(successes) if successes < least else None
