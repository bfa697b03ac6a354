"""`eval-cost`: unknown usage is not zero, and work done in the background is not free."""

from collections.abc import Iterator

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.records import Trial, Usage
from qagate.checks.shared.arms import Objection
from qagate.checks.shared.numbers import exact
from qagate.model.values import plural

CODE = "eval-cost"
_RECORD = "record `tokens`, with `input` and `output`, on every trial and `usage` record"


def cost(case: EvalCase) -> Iterator[Objection]:
    limit, baseline = case.check.max_token_increase, case.baseline
    if limit is None or not baseline or not baseline.attempts or not case.arm.attempts:
        return
    new, old = (case.figures["arms"][arm.name]["tokens"] for arm in case.arms)
    spent, allowed = new["total"] or 0, (old["total"] or 0) * (1 + exact(limit))
    # A side that neither arm reports is left out of both totals alike.
    sides = old["input"] is not None, old["output"] is not None
    unknown = _unknown(case.arm, *sides)
    # What is unknown of the baseline could only raise the allowance, so it matters only past it.
    unknown_before = _unknown(baseline, *sides) if spent > allowed else []
    if spent > allowed and old["total"] and not unknown_before:
        used = f"{'at least ' if unknown else ''}{spent:,} tokens"
        message = (
            f"`{case.arm.name}` used {used} against {old['total']:,} for `{baseline.name}`: "
            f"{spent / old['total'] - 1:+.1%}, and the limit is {limit * 100:+g}%"
        )
        yield Objection(CODE, message, "spend fewer tokens, in trials or outside them", case.arm.usage)
    elif unknown or unknown_before:
        name, records = (case.arm.name, unknown) if unknown else (baseline.name, unknown_before)
        message = (
            f"the tokens of {plural(len(records), 'record')} of `{name}` are unknown, so the increase is too"
        )
        yield Objection(CODE, message, _RECORD, records)


def _unknown(arm: Arm, needs_input: bool, needs_output: bool) -> list[Trial | Usage]:
    records: list[Trial | Usage] = [*arm.attempts, *arm.usage]
    return [
        record
        for record in records
        if not (spent := record.tokens)
        or not (spent.input or spent.output)
        or (needs_input and spent.input is None)
        or (needs_output and spent.output is None)
    ]
