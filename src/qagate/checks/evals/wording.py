"""How the figures and thresholds of an eval are written, alike in every report and finding."""

from collections.abc import Iterator, Mapping
from typing import Any

from qagate.model.evals import ArmFigures, EvalFigures, PairedFigures
from qagate.model.values import plural


def limits_in(thresholds: Mapping[str, Any]) -> dict[str, float]:
    """Each threshold of a set by its name, such as `min.pass@1` or `max_lost`."""
    limits = {f"min.{figure}": least for figure, least in thresholds["min"].items()}
    others = {key: thresholds.get(key) for key in ("min_difference", "max_lost", "max_token_increase")}
    return limits | {key: limit for key, limit in others.items() if limit is not None}


def limit_text(name: str, limit: float) -> str:
    if name == "max_token_increase":
        return f"{limit * 100:+.10g}%"
    return f"{limit:+.10g}" if name == "min_difference" else f"{limit:.10g}"


def set_text(thresholds: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {limit_text(name, limit)}" for name, limit in limits_in(thresholds).items())


def arms_in(figures: EvalFigures) -> dict[str, ArmFigures]:
    """In the order of a table's columns: an arm before its baseline."""
    paired = figures.get("paired")
    names = (paired["arm"], paired["baseline"]) if paired else figures["arms"]
    return {name: figures["arms"][name] for name in names}


def eval_notes(figures: EvalFigures) -> Iterator[str]:
    for label, arm in figures["arms"].items():
        if arm["tokens"]["total"] is None:
            yield f"{label}: tokens are unknown"
        if prefix := arm.get("prefix_trials"):
            yield f"{label}: {plural(prefix, 'trial')} of the prefix, in every cost and in no rate"
        if arm["truncated"]:
            yield f"{label}: {plural(arm['truncated'], 'trial')} truncated"
        if arm["excluded"]:
            yield f"{label}: {plural(arm['excluded'], 'trial')} left out, as controls, not real or not listed"
        if dropped := arm.get("dropped"):
            yield f"{label}: {plural(dropped, 'trial')} dropped, as stale, too old or of no known commit"
        if arm["repeated"]:
            yield f"{label}: {plural(arm['repeated'], 'trial')} graded again; the least favourable counts"
    if (paired := figures.get("paired")) and paired["unpaired"]:
        yield f"{plural(paired['unpaired'], 'task')} in only one arm, and so not compared"


def by_task_text(paired: PairedFigures) -> str | None:
    """The difference in tokens of one task, if any is known."""
    tokens = paired.get("tokens")
    if not tokens or tokens["mean"] is None or tokens["median"] is None:
        return None
    averages = f"mean {signed_text(tokens['mean'])}, median {signed_text(tokens['median'])}"
    return f"{averages}, over {plural(tokens['tasks'], 'task')}"


def number_text(value: float) -> str:
    if value >= 100 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.3g}" if value >= 0.001 else f"{value:.6f}"


def signed_text(value: float, unit: str = "") -> str:
    return ("-" if value < 0 else "+") + unit + number_text(abs(value))


def confidence_text(figures: EvalFigures) -> str:
    return f"{figures['confidence'] * 100:g}% interval"


def rate_text(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.3f}"


def interval_text(limits: list[float] | None, sign: str) -> str:
    return " to ".join(f"{limit:{sign}.3f}" for limit in limits) if limits else "-"
