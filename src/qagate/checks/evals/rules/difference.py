"""`eval-regressed` and `eval-inconclusive`. No significant drop is not evidence of no drop."""

from collections.abc import Iterator

from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.pairing import PairedScores
from qagate.checks.evals.records import Trial
from qagate.checks.shared.arms import Objection
from qagate.checks.shared.numbers import exact
from qagate.model.evals import DifferenceFigures
from qagate.model.values import plural, some_of


def difference(case: EvalCase) -> Iterator[Objection]:
    threshold = case.check.min_difference
    if not case.pairing or threshold is None:
        return
    paired = case.figures["paired"]
    lost = set(paired["lost_tasks"])
    setbacks = [trial for trial in case.arm.counted if trial.task in lost and trial.status != "passed"]
    by_slice = case.slices.divide([trial.task for trial in setbacks], setbacks)
    parts: list[tuple[str, PairedScores, DifferenceFigures, list[Trial]]] = [
        ("", case.pairing.overall, paired, setbacks)
    ]
    for name, comparison in case.pairing.by_slice.items():
        parts.append((f" in the slice `{name}`", comparison, paired["slices"][name], by_slice.get(name, [])))
    for where, comparison, figures, trials in parts:
        if figures.get("outcome", "holds") == "holds":
            continue
        seen = f"`{paired['arm']}` against `{paired['baseline']}`{where}: {_seen(case, figures)}"
        if figures["outcome"] == "regressed":
            tasks = some_of(sorted({trial.task for trial in trials}))
            fix = (
                f"look into the tasks lost: {tasks}" if tasks else "improve the agent, and run the arm again"
            )
            yield Objection("eval-regressed", f"{seen}, below the {threshold:+g} required", fix, trials)
        else:
            message = f"{seen}, which includes the {threshold:+g} required; {_prospect(case, comparison)}"
            fix = "fix a longer task list in advance, and run both arms on it"
            yield Objection("eval-inconclusive", message, fix, trials)


def _seen(case: EvalCase, figures: DifferenceFigures) -> str:
    seen = (
        f"pass@1 differs by {figures['difference']:+.3f} over {plural(figures['tasks'], 'task')} "
        f"({figures['gained']:,} gained, {figures['lost']:,} lost)"
    )
    if case.check.confidence is None:
        return seen
    low, high = figures["interval"]
    return f"{seen}, with a {case.check.confidence * 100:g}% interval of {low:+.3f} to {high:+.3f}"


def _prospect(case: EvalCase, comparison: PairedScores) -> str:
    changes, threshold = comparison.changes, case.check.min_difference or 0.0
    tasks = changes.tasks_to_settle(threshold, case.figures["confidence"])
    if tasks is None:
        return "the difference is so near it that no number of tasks like these would settle it"
    outcome = "holds" if changes.difference > exact(threshold) else "does not hold"
    return f"at these rates, about {tasks:,} tasks would show that it {outcome}"
