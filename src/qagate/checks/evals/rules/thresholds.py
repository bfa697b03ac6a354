"""Holds a check's thresholds, and one set of `any_of`, against all the tasks and each gated group."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import cast

from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.rules.cost import Costs
from qagate.checks.evals.rules.difference import difference, lost
from qagate.checks.evals.rules.minimum import minimum
from qagate.checks.evals.rules.scope import TaskScope, gated_scopes, whole_scope
from qagate.checks.shared.arms import Objection
from qagate.model.evals import SetFigures, ThresholdSet


def thresholds(case: EvalCase) -> Iterator[Objection]:
    costs = Costs(case)
    for scope in (whole_scope(case), *gated_scopes(case)):
        yield from _shortfalls(scope, _own_thresholds(scope), costs)
        yield from _any_of(scope, costs)


def set_figures(case: EvalCase) -> list[SetFigures]:
    scope, costs = whole_scope(case), Costs(case)
    return [
        cast(
            SetFigures, asdict(one) | {"holds": _can_judge(scope, one) and not _shortfalls(scope, one, costs)}
        )
        for one in case.check.any_of or ()
    ]


def _own_thresholds(scope: TaskScope) -> ThresholdSet:
    own = scope.case.check.thresholds
    if scope.grouping is None:
        return own
    # No group loses more tasks than the whole does. `by_slice` leaves the limit on tokens to the whole.
    return replace(
        own, max_lost=None, max_token_increase=own.max_token_increase if scope.grouping.label else None
    )


def _shortfalls(scope: TaskScope, limits: ThresholdSet, costs: Costs) -> list[Objection]:
    return [
        *minimum(scope, limits.min),
        *difference(scope, limits.min_difference),
        *lost(scope, limits.max_lost),
        *costs.objections(scope, limits.max_token_increase),
    ]


def _can_judge(scope: TaskScope, limits: ThresholdSet) -> bool:
    """If not, an arm is incomplete. That may be waived, and a set must not then hold for want of trials."""
    return bool(scope.tasks) and (scope.paired is not None or not limits.compared)


def _any_of(scope: TaskScope, costs: Costs) -> Iterator[Objection]:
    sets = enumerate(scope.case.check.any_of or (), 1)
    short = {number: _shortfalls(scope, one, costs) for number, one in sets if _can_judge(scope, one)}
    if not short or not all(short.values()):
        return
    told = [f"Set {number}: {'; '.join(one.message for one in own)}" for number, own in short.items()]
    first = next(iter(short.values()))[0]
    yield first._replace(message=". ".join([f"no set of `any_of` holds{scope.where}", *told]))
