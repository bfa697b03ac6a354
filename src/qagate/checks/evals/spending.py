"""Tokens, cost and time. What was not reported is unknown, never zero, and no price is assumed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Self

from qagate.checks.evals.accounts import SomeTokens
from qagate.checks.evals.records import Trial, Usage
from qagate.checks.shared.numbers import rounded, statistic
from qagate.model.evals import CostFigures, RequestFigures, TimeFigures, TokenFigures


@dataclass(slots=True)
class Spending:
    """What some records spent. An arm's is the sum of its slices', so each trial is looked at once."""

    records: int = 0
    with_tokens: int = 0
    # Only the kinds of token that some record reports.
    tokens: Counter[str] = field(default_factory=Counter)
    costs: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    requests: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, records: Sequence[Trial] | Sequence[Usage]) -> Self:
        known, spent = [], cls(len(records))
        for record in records:
            tokens, cost = record.tokens, record.cost_usd
            # All zeros is what a tool writes when the provider told it nothing.
            if tokens and (tokens.input or tokens.output):
                known.append(tokens)
            elif not cost:
                # A cost of zero is believed only beside real tokens, as with a local model.
                cost = None
            if cost is not None:
                spent.costs.append(cost)
            if record.duration is not None:
                spent.seconds.append(record.duration)
            if record.requests is not None:
                spent.requests.append(record.requests)
        spent.with_tokens = len(known) - [*map(type, known)].count(SomeTokens)
        for kind in ("input", "output", "cached", "reasoning"):
            if counts := [count for count in map(attrgetter(kind), known) if count is not None]:
                spent.tokens[kind] = sum(counts)
        return spent

    @classmethod
    def together(cls, parts: Iterable[Self]) -> Self:
        whole = cls()
        for part in parts:
            whole.records += part.records
            whole.with_tokens += part.with_tokens
            whole.tokens.update(part.tokens)
            whole.costs += part.costs
            whole.seconds += part.seconds
            whole.requests += part.requests
        return whole

    @property
    def all_tokens(self) -> int | None:
        return self.tokens["input"] + self.tokens["output"] or None


def by_phase(usage: Iterable[Usage]) -> dict[str, Spending]:
    phases = defaultdict(list)
    for record in usage:
        phases[record.phase].append(record)
    return {phase: Spending.of(phases[phase]) for phase in sorted(phases)}


def token_figures(trials: Spending, phases: Mapping[str, Spending], tasks: int, passes: int) -> TokenFigures:
    usage = Spending.together(phases.values())
    both = Spending.together([trials, usage])
    return {
        "total": both.all_tokens,
        "trials": trials.all_tokens,
        "usage": usage.all_tokens,
        "phases": {phase: spent.all_tokens for phase, spent in phases.items() if spent.all_tokens},
        "input": both.tokens.get("input"),
        "output": both.tokens.get("output"),
        "cached": both.tokens.get("cached"),
        "reasoning": both.tokens.get("reasoning"),
        "known_trials": trials.with_tokens,
        "unknown_trials": trials.records - trials.with_tokens,
        "unknown_usage": usage.records - usage.with_tokens,
        "per_task": _per(both.all_tokens, tasks),
        "per_success": _per(both.all_tokens, passes),
        "usage_per_task": _per(usage.all_tokens, tasks),
    }


def cost_figures(trials: Spending, phases: Mapping[str, Spending], tasks: int, passes: int) -> CostFigures:
    usage = Spending.together(phases.values())
    total = _total(trials.costs + usage.costs)
    return {
        "total": total,
        "trials": _total(trials.costs),
        "usage": _total(usage.costs),
        "known_trials": len(trials.costs),
        "unknown_trials": trials.records - len(trials.costs),
        "unknown_usage": usage.records - len(usage.costs),
        "per_task": _per(total, tasks),
        "per_success": _per(total, passes),
    }


def request_figures(trials: Spending, phases: Mapping[str, Spending]) -> RequestFigures:
    usage = Spending.together(phases.values())
    return {
        "total": _count(trials.requests + usage.requests),
        "trials": _count(trials.requests),
        "usage": _count(usage.requests),
        "unknown_trials": trials.records - len(trials.requests),
        "unknown_usage": usage.records - len(usage.requests),
    }


def time_figures(trials: Spending, phases: Mapping[str, Spending]) -> TimeFigures:
    # In place, since sorted slices make the whole quick to sort.
    trials.seconds.sort()
    total = _total(trials.seconds)
    return {
        "total": total,
        "mean": _per(total, len(trials.seconds)),
        "median": statistic("median", trials.seconds) if trials.seconds else None,
        "unknown_trials": trials.records - len(trials.seconds),
        "usage": _total(Spending.together(phases.values()).seconds),
    }


def _count(counts: Sequence[int]) -> int | None:
    return sum(counts) if counts else None


def _total(amounts: Sequence[float]) -> float | None:
    # Unlike sum, fsum does not depend on the order.
    return rounded(math.fsum(amounts)) if amounts else None


def _per(total: float | None, count: int) -> float | None:
    return rounded(total / count) if total is not None and count else None
