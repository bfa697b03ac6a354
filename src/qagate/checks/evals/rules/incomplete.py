"""`eval-incomplete`: leaving out a hard task is the easiest way to raise a score."""

from collections.abc import Iterator

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.records import Trial
from qagate.checks.shared.arms import Objection
from qagate.model.errors import nearest
from qagate.model.values import plural, some_of

CODE = "eval-incomplete"


def incomplete(case: EvalCase) -> Iterator[Objection]:
    for arm in case.arms:
        needed = case.check.trials or 1
        short = case.tasks.difference([task for task, score in arm.scores.items() if score[1] >= needed])
        if short:
            yield _objection(case, arm, short)


def _objection(case: EvalCase, arm: Arm, short: frozenset[str]) -> Objection:
    name, arms = case.check.name, case.on_record.get(case.check.name, ())
    if arm.name not in arms:
        fix = "run it, and give its trials these names (`qagate import` takes --eval and --arm)"
        if case.on_record:
            fix += "; or " + (nearest(arm.name, arms) if arms else nearest(name, case.on_record))
        return Objection(CODE, f"there is no trial of `{name}` in the arm `{arm.name}`", fix)

    needed = case.check.trials or 1
    lack = "no trial" if needed == 1 else f"fewer than {needed} trials"
    message = (
        f"`{arm.name}` has {lack} for {len(short):,} of {plural(len(case.tasks), 'listed task')}: "
        + some_of(sorted(short))
    )
    staged = [trial for trial in arm.excluded if not trial.control]
    reasons = {"its `origin` is not real": staged, **(case.discounted if arm is case.arm else {})}
    uncounted: list[Trial] = []
    for reason, trials in sorted(reasons.items()):
        if found := [trial for trial in trials if trial.task in short]:
            message += f"; {plural(len(found), 'trial')} did not count ({reason})"
            uncounted += found
    where = " on this code" if arm is case.arm else ""
    return Objection(CODE, message, f"run `{arm.name}`{where} for the trials that are missing", uncounted)
