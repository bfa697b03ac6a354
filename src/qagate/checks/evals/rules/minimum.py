"""`eval-below-minimum`."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from qagate.checks.evals.rules.scope import TaskScope
from qagate.checks.evals.stats import Scores, rate
from qagate.checks.shared.arms import Objection
from qagate.checks.shared.numbers import exact
from qagate.model.evals import rate_named
from qagate.model.values import plural


def minimum(scope: TaskScope, minimums: Mapping[str, float]) -> Iterator[Objection]:
    if not scope.tasks or not minimums:
        return
    arm = scope.case.arm
    alike = Counter(map(arm.scores.__getitem__, scope.tasks))
    for figure, least in minimums.items():
        if (found := _if_below(figure, least, alike)) is not None:
            yield Objection(
                "eval-below-minimum",
                f"{figure} of `{arm.name}`{scope.where} is {found} over {plural(alike.total(), 'task')}, "
                f"below the minimum of {least:g}",
                "look into the trials that did not pass, improve the agent, and run the arm again",
                scope.setbacks(),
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
