"""`eval-regressed` and `eval-inconclusive`. No significant drop is not evidence of no drop."""

from collections.abc import Iterator, Sequence

from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.pairing import PairedScores
from qagate.checks.evals.records import Trial
from qagate.checks.evals.rules.scope import TaskScope
from qagate.checks.shared.arms import Objection
from qagate.checks.shared.numbers import exact
from qagate.model.values import plural, some_of


def difference(scope: TaskScope, threshold: float | None) -> Iterator[Objection]:
    case, paired = scope.case, scope.paired
    if paired is None or threshold is None:
        return
    outcome = paired.outcome(threshold, case.check.confidence)
    if outcome == "holds":
        return
    seen, tasks = f"{_arms(scope)}: {_seen(case, paired)}", scope.lost_tasks()
    if outcome == "regressed":
        yield _regressed(case, f"{seen}, below the {threshold:+g} required", tasks)
    else:
        message = f"{seen}, which includes the {threshold:+g} required; {_prospect(case, paired, threshold)}"
        fix = "fix a longer task list in advance, and run both arms on it"
        yield Objection("eval-inconclusive", message, fix, _setbacks(case, tasks))


def lost(scope: TaskScope, most: int | None) -> Iterator[Objection]:
    if scope.paired is not None and most is not None and len(tasks := scope.lost_tasks()) > most:
        message = f"{_arms(scope)}: {plural(len(tasks), 'task')} lost, and `max_lost` is {most:,}"
        yield _regressed(scope.case, message, tasks)


def _arms(scope: TaskScope) -> str:
    return f"`{scope.case.check.arm}` against `{scope.case.check.baseline}`{scope.where}"


def _regressed(case: EvalCase, message: str, tasks: Sequence[str]) -> Objection:
    fix = (
        f"look into the tasks lost: {some_of(tasks)}" if tasks else "improve the agent, and run the arm again"
    )
    return Objection("eval-regressed", message, fix, _setbacks(case, tasks))


def _setbacks(case: EvalCase, tasks: Sequence[str]) -> list[Trial]:
    return [trial for task in tasks for trial in case.arm.setbacks[task]]


def _seen(case: EvalCase, paired: PairedScores) -> str:
    figures = paired.figures(case.figures["confidence"])
    seen = (
        f"pass@1 differs by {figures['difference']:+.3f} over {plural(figures['tasks'], 'task')} "
        f"({figures['gained']:,} gained, {figures['lost']:,} lost)"
    )
    if case.check.confidence is None:
        return seen
    low, high = figures["interval"]
    return f"{seen}, with a {case.check.confidence * 100:g}% interval of {low:+.3f} to {high:+.3f}"


def _prospect(case: EvalCase, paired: PairedScores, threshold: float) -> str:
    tasks = paired.changes.tasks_to_settle(threshold, case.figures["confidence"])
    if tasks is None:
        return "the difference is so near it that no number of tasks like these would settle it"
    outcome = "holds" if paired.changes.difference > exact(threshold) else "does not hold"
    return f"at these rates, about {tasks:,} tasks would show that it {outcome}"
