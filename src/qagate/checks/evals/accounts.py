"""What each trial spent, once the `usage` records that name it have taken the place of its own tokens."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields, replace
from functools import cached_property

from qagate.checks.evals.records import Tokens, Trial, TrialKey, Usage, trial_key

Payer = Trial | Usage


class SomeTokens(Tokens):
    """A sum that lacks some of its records, and so is a lower bound."""

    __slots__ = ()


class Accounts:
    """Usage that names only an `excluded` trial counts in nothing, as that trial does."""

    def __init__(
        self,
        attempts: Sequence[Trial],
        usage: Sequence[Usage],
        unverified: Collection[Payer],
        excluded: Sequence[Trial],
    ) -> None:
        # Each attempt, with one sum in place of the attempts at a trial that usage names.
        self.bills: Sequence[Trial] = attempts
        # The records whose tokens are in those bills.
        self.payers: Sequence[Payer] = attempts
        # The usage that names none of these trials.
        self.rest = list(usage)
        if any(record.task for record in usage):
            self._settle(attempts, usage, unverified, set(map(trial_key, excluded)))

    def _settle(
        self,
        attempts: Sequence[Trial],
        usage: Sequence[Usage],
        unverified: Collection[Payer],
        excluded: Collection[TrialKey],
    ) -> None:
        tried: defaultdict[TrialKey, list[Trial]] = defaultdict(list)
        for attempt in attempts:
            tried[trial_key(attempt)].append(attempt)
        named: defaultdict[TrialKey, list[Usage]] = defaultdict(list)
        self.rest = []
        for record in usage:
            if (key := trial_key(record)) in tried:
                named[key].append(record)
            elif key not in excluded:
                self.rest.append(record)
        bills: list[Trial] = []
        payers: list[Payer] = []
        for key, own in tried.items():
            supplied = named.get(key, [])
            paying = supplied if _supplies(supplied, own, unverified) else own
            payers += paying
            bills += [_bill(own, supplied, paying)] if supplied else own
        self.bills, self.payers = bills, payers

    @cached_property
    def tokens_by_task(self) -> dict[str, int]:
        """Of the tasks whose tokens are all known."""
        totals: defaultdict[str, int] = defaultdict(int)
        unknown = set()
        for bill in self.bills:
            spent = bill.tokens
            if type(spent) is Tokens and (total := (spent.input or 0) + (spent.output or 0)):
                totals[bill.task] += total
            else:
                unknown.add(bill.task)
        return {task: total for task, total in totals.items() if task not in unknown}


def _supplies(usage: Sequence[Usage], own: Sequence[Trial], unverified: Collection[Payer]) -> bool:
    """Usage that lacks provenance can raise a trial's tokens. It cannot lower them, or make them known."""
    if any(record not in unverified and _known([record]) for record in usage):
        return True
    totals = [sum(spent.total for spent in _known(records)) for records in (usage, own)]
    return len(_known(own)) == len(own) and totals[0] > totals[1]


def _known(records: Iterable[Payer]) -> list[Tokens]:
    return [record.tokens for record in records if record.tokens and record.tokens.total]


def _bill(own: Sequence[Trial], usage: Sequence[Usage], paying: Sequence[Payer]) -> Trial:
    requests = _sum("requests", usage, own)
    return replace(
        own[0],
        tokens=_tokens(paying),
        cost_usd=_sum("cost_usd", usage, own),
        # A gateway sees only the time that the model took.
        duration=_sum("duration", own, usage),
        requests=None if requests is None else int(requests),
    )


def _tokens(records: Sequence[Payer]) -> Tokens | None:
    known, sums = _known(records), {}
    for kind in fields(Tokens):
        counts = [count for spent in known if (count := getattr(spent, kind.name)) is not None]
        sums[kind.name] = sum(counts) if counts else None
    if not known:
        return None
    return Tokens(**sums) if len(known) == len(records) else SomeTokens(**sums)


def _sum(field: str, *choices: Sequence[Payer]) -> float | None:
    """From the first choice whose records all state it."""
    for records in choices:
        amounts = [getattr(record, field) for record in records]
        if None not in amounts:
            return math.fsum(amounts)
    return None
