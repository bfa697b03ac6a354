"""The figures of an eval. `qagate evals` and a decision both take theirs from here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.grouping import Grouping
from qagate.checks.evals.paired_figures import paired_figures
from qagate.checks.evals.pairing import Pairing, Score
from qagate.checks.evals.records import Trial
from qagate.checks.evals.spending import (
    Spending,
    by_phase,
    cost_figures,
    request_figures,
    time_figures,
    token_figures,
)
from qagate.checks.evals.stats import rate_curves, wilson
from qagate.checks.shared.numbers import rounded
from qagate.model.evals import ArmFigures, EvalFigures, FailureFigures, RateFigures

# pass@k and pass^k are listed no further than this, though a check may name any k.
MOST_K = 1000


def eval_figures(
    arms: Iterable[Arm],
    groupings: Sequence[Grouping],
    pairing: Pairing | None,
    confidence: float,
    tasks: int | None = None,
    most_listed: int | None = None,
) -> EvalFigures:
    """The first grouping is by slice.

    `tasks` is the length of a list fixed in advance, over which spending is then spread.
    """
    by_name = {arm.name: _arm_figures(arm, groupings, confidence, tasks) for arm in arms}
    figures: EvalFigures = {"confidence": confidence, "arms": dict(sorted(by_name.items()))}
    if pairing:
        figures["paired"] = paired_figures(pairing, by_name, groupings, confidence, most_listed)
    return figures


def _arm_figures(arm: Arm, groupings: Sequence[Grouping], confidence: float, tasks: int | None) -> ArmFigures:
    slices, spent = _group_figures(arm, groupings[0], confidence)
    prefix = Spending.of(arm.prefix.accounts.bills if arm.prefix else ())
    whole = Spending.together([*(spent or [Spending.of(arm.accounts.bills)]), prefix])
    rates = _rate_figures(arm.scores.values(), arm.attempts, whole, by_phase(arm.usage), confidence, tasks)
    rates["tokens"]["prefix"] = prefix.all_tokens
    return {
        **rates,
        "excluded": len(arm.excluded) + len(arm.strays),
        "repeated": sum(len(graded) - 1 for graded in arm.repeated.values()),
        "slices": slices,
        "labels": {one.label: _group_figures(arm, one, confidence)[0] for one in groupings if one.label},
        "failures": _failures(arm),
        "prefix_trials": len(arm.prefix.counted) if arm.prefix else 0,
        "dropped": 0,
    }


def _group_figures(
    arm: Arm, grouping: Grouping, confidence: float
) -> tuple[dict[str, RateFigures], list[Spending]]:
    """With what each group spent, so that the arm's whole needs no second look at every trial."""
    bills = arm.accounts.bills
    attempts = grouping.divide([trial.task for trial in arm.attempts], arm.attempts)
    # Every attempt was paid for, whether or not it stands.
    paid = attempts if bills is arm.attempts else grouping.divide([bill.task for bill in bills], bills)
    spent = {name: Spending.of(part) for name, part in paid.items()}
    groups = {}
    for name, scores in grouping.divide(arm.scores, arm.scores.values()).items():
        groups[name] = _rate_figures(scores, attempts[name], spent[name], {}, confidence)
        groups[name]["gated"] = grouping.is_gated
    return groups, [*spent.values()]


def _rate_figures(
    scores: Iterable[Score],
    attempts: Sequence[Trial],
    spent: Spending,
    phases: Mapping[str, Spending],
    confidence: float,
    fixed_tasks: int | None = None,
) -> RateFigures:
    alike = Counter(scores)
    tasks = alike.total()
    passed = sum(passes * count for (passes, _), count in alike.items())
    pass_at, pass_hat = rate_curves(alike, MOST_K)
    return {
        "tasks": tasks,
        "trials": sum(trials * count for (_, trials), count in alike.items()),
        "passed": passed,
        "errors": [trial.status for trial in attempts].count("error"),
        "truncated": sum([trial.truncated for trial in attempts]),
        "pass_at": _by_k(pass_at),
        "pass_hat": _by_k(pass_hat),
        "interval": [*map(rounded, wilson(pass_hat[0], tasks, confidence))] if tasks else None,
        "time": time_figures(spent, phases),
        "tokens": token_figures(spent, phases, fixed_tasks or tasks, passed),
        "cost_usd": cost_figures(spent, phases, fixed_tasks or tasks, passed),
        "requests": request_figures(spent, phases),
    }


def _by_k(rates: list[float]) -> dict[str, float]:
    return {str(k): rounded(rate) for k, rate in enumerate(rates, 1)}


def _failures(arm: Arm) -> list[FailureFigures]:
    """The commonest first."""
    later, earlier = _classes(arm), _classes(arm.prefix) if arm.prefix else Counter()
    both = later + earlier
    return [
        {"failure": key[0], "owner": key[1], "trials": later[key], "prefix": earlier[key]}
        for key in sorted(both, key=lambda key: (-both[key], key[0] or "", key[1] or ""))
    ]


def _classes(arm: Arm) -> Counter[tuple[str | None, str | None]]:
    return Counter([(trial.failure, trial.owner) for trial in arm.counted if trial.status != "passed"])
