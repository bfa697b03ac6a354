"""`eval-cost`: unknown usage is not zero, and work done in the background is not free."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from qagate.checks.evals.accounts import Payer
from qagate.checks.evals.arm import Arm
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.rules.scope import TaskScope
from qagate.checks.shared.arms import Objection
from qagate.checks.shared.numbers import exact
from qagate.model.values import plural

CODE = "eval-cost"
_RECORD = (
    "record `tokens`, with `input` and `output`, on every trial and `usage` record; "
    "`usage` supplies a trial's tokens only if it is of this code and was captured as the gate asks"
)
_MATCH = "leave those records out, or correct their `task` and `trial`; usage outside any trial has neither"


def _is_over(spent: int, before: int, limit: float) -> bool:
    return spent > before * (1 + exact(limit))


def _unmatched(arm: Arm) -> int:
    return sum(record.tokens.total for record in arm.unmatched_usage if record.tokens)


class Costs:
    def __init__(self, case: EvalCase) -> None:
        self._case = case

    def objections(self, scope: TaskScope, limit: float | None) -> Iterator[Objection]:
        arm, baseline = self._case.arm, self._case.baseline
        if limit is None or not baseline or not baseline.attempts or not arm.attempts or len(scope.rates) < 2:
            return
        spent, before = (rates["tokens"]["total"] or 0 for rates in scope.rates)
        is_over, unknown = _is_over(spent, before, limit), self._unknown_in(scope, arm)
        # What is unknown of the baseline could only raise the allowance, so it matters only past it.
        unknown_before = self._unknown_in(scope, baseline) if is_over else []
        if is_over and before and not unknown_before:
            message = (
                f"`{arm.name}`{scope.where} used {'at least ' if unknown else ''}{spent:,} tokens against "
                f"{before:,} for `{baseline.name}`: {spent / before - 1:+.1%}, "
                f"and the limit is {limit * 100:+g}%"
            )
            yield Objection(CODE, message, "spend fewer tokens, in trials or outside them", arm.usage)
        elif unknown or unknown_before:
            name, records = (arm.name, unknown) if unknown else (baseline.name, unknown_before)
            whose = f"{plural(len(records), 'record')} of `{name}`{scope.where}"
            yield Objection(
                CODE, f"the tokens of {whose} are unknown, so the increase is too", _RECORD, records
            )
        elif not scope.grouping and _is_over(spent - _unmatched(arm), before - _unmatched(baseline), limit):
            # A gateway's file may cover more of the baseline's tasks than were graded.
            message = (
                f"`{arm.name}` is within the limit only by {_unmatched(baseline):,} tokens "
                f"that `usage` gives to trials that `{baseline.name}` does not have"
            )
            yield Objection(CODE, message, _MATCH, baseline.unmatched_usage)

    def _unknown_in(self, scope: TaskScope, arm: Arm) -> list[Payer]:
        by_task = self._unknown if arm is self._case.arm else self._unknown_before
        return [
            record
            for task in (scope.tasks if scope.grouping else by_task)
            for record in by_task.get(task, ())
        ]

    @cached_property
    def _unknown(self) -> dict[str | None, list[Payer]]:
        return self._find_unknown(self._case.arm)

    @cached_property
    def _unknown_before(self) -> dict[str | None, list[Payer]]:
        return self._find_unknown(self._case.arms[-1])

    def _find_unknown(self, arm: Arm) -> dict[str | None, list[Payer]]:
        """By task. A side that the baseline never reports is left out of both totals alike."""
        old = self._case.figures["arms"][self._case.arms[-1].name]["tokens"]
        needs_input, needs_output = old["input"] is not None, old["output"] is not None
        by_task = defaultdict(list)
        for records in (*(stage.accounts.payers for stage in arm.stages), arm.usage):
            for record in records:
                if (
                    not (spent := record.tokens)
                    or not (spent.input or spent.output)
                    or (needs_input and spent.input is None)
                    or (needs_output and spent.output is None)
                ):
                    by_task[record.task].append(record)
        return by_task
