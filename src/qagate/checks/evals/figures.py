"""The figures of an eval. `qagate evals` and a decision both take theirs from here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from qagate.checks.evals.arm import Arm, Slices
from qagate.checks.evals.pairing import Pairing, Score
from qagate.checks.evals.records import Trial
from qagate.checks.evals.spending import Spending, by_phase, cost_figures, time_figures, token_figures
from qagate.checks.evals.stats import rate_curves, wilson
from qagate.checks.shared.numbers import rounded
from qagate.model.evals import ArmFigures, EvalFigures, PairedFigures, RateFigures, TokenFigures

# pass@k and pass^k are listed no further than this, though a check may name any k.
MOST_K = 1000


def eval_figures(
    arms: Iterable[Arm], slices: Slices, pairing: Pairing | None, confidence: float, tasks: int | None = None
) -> EvalFigures:
    """`tasks` is the length of a list fixed in advance, over which spending is then spread."""
    by_name = {arm.name: _arm_figures(arm, slices, confidence, tasks) for arm in arms}
    figures: EvalFigures = {"confidence": confidence, "arms": dict(sorted(by_name.items()))}
    if pairing:
        figures["paired"] = _paired_figures(pairing, by_name, confidence)
    return figures


def _arm_figures(arm: Arm, slices: Slices, confidence: float, tasks: int | None) -> ArmFigures:
    scores = slices.divide(arm.scores, arm.scores.values())
    attempts = slices.divide([trial.task for trial in arm.attempts], arm.attempts)
    # Every attempt was paid for, whether or not it stands.
    spent = {name: Spending.of(part) for name, part in attempts.items()}
    parts = {
        name: _rate_figures(part, attempts[name], spent[name], {}, confidence)
        for name, part in scores.items()
    }
    whole = Spending.together(spent.values()) if spent else Spending.of(arm.attempts)
    return {
        **_rate_figures(arm.scores.values(), arm.attempts, whole, by_phase(arm.usage), confidence, tasks),
        "excluded": len(arm.excluded) + len(arm.strays),
        "repeated": sum(len(graded) - 1 for graded in arm.repeated.values()),
        "slices": parts,
    }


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
        "time": time_figures(spent),
        "tokens": token_figures(spent, phases, fixed_tasks or tasks, passed),
        "cost_usd": cost_figures(spent, phases, fixed_tasks or tasks, passed),
    }


def _by_k(rates: list[float]) -> dict[str, float]:
    return {str(k): rounded(rate) for k, rate in enumerate(rates, 1)}


def _paired_figures(pairing: Pairing, arms: dict[str, ArmFigures], confidence: float) -> PairedFigures:
    new, old = arms[pairing.arm.name], arms[pairing.baseline.name]
    same_work = not pairing.unpaired and new["trials"] == old["trials"]
    gained, lost = pairing.changed_tasks()
    return {
        "arm": pairing.arm.name,
        "baseline": pairing.baseline.name,
        **pairing.overall.figures(confidence),
        "gained_tasks": gained,
        "lost_tasks": lost,
        "unpaired": pairing.unpaired,
        "token_increase": _increase(new["tokens"], old["tokens"]) if same_work else None,
        "slices": {name: part.figures(confidence) for name, part in pairing.by_slice.items()},
    }


def _increase(new: TokenFigures, old: TokenFigures) -> float | None:
    unknown = any(tokens["unknown_trials"] or tokens["unknown_usage"] for tokens in (new, old))
    return (
        None if unknown or not new["total"] or not old["total"] else rounded(new["total"] / old["total"] - 1)
    )
