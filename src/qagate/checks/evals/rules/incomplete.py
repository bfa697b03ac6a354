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
        if arm.name not in case.on_record.get(case.check.name, ()):
            yield _never_run(case, arm)
            continue
        yield from _missing(case, arm, arm, case.tasks, "listed task")
        if arm.prefix:
            yield from _missing(case, arm, arm.prefix, case.prefix - case.tasks, "prefix task")
    yield from _quota(case)
    yield from _unclassified(case)


def _never_run(case: EvalCase, arm: Arm) -> Objection:
    name, arms = case.check.name, case.on_record.get(case.check.name, ())
    fix = "run it, and give its trials these names (`qagate import` takes --eval and --arm)"
    if case.on_record:
        fix += "; or " + (nearest(arm.name, arms) if arms else nearest(name, case.on_record))
    return Objection(CODE, f"there is no trial of `{name}` in the arm `{arm.name}`", fix)


def _missing(case: EvalCase, arm: Arm, stage: Arm, tasks: frozenset[str], noun: str) -> Iterator[Objection]:
    needed = case.check.trials or 1
    short = tasks.difference([task for task, score in stage.scores.items() if score[1] >= needed])
    if not short:
        return
    lack = "no trial" if needed == 1 else f"fewer than {needed} trials"
    message = f"`{arm.name}` has {lack} for {len(short):,} of {plural(len(tasks), noun)}: " + some_of(
        sorted(short)
    )
    staged = [trial for trial in arm.excluded if not trial.control]
    reasons = {"its `origin` is not real": staged, **(case.discounted if arm is case.arm else {})}
    uncounted: list[Trial] = []
    for reason, trials in sorted(reasons.items()):
        if found := [trial for trial in trials if trial.task in short]:
            message += f"; {plural(len(found), 'trial')} did not count ({reason})"
            uncounted += found
    where = " on this code" if arm is case.arm else ""
    yield Objection(CODE, message, f"run `{arm.name}`{where} for the trials that are missing", uncounted)


def _quota(case: EvalCase) -> Iterator[Objection]:
    scores = case.arm.scores
    if not scores:
        return
    for grouping in case.groupings:
        wanted, groups = case.check.quota.get(grouping.label or "", {}), grouping.divide(scores, scores)
        for value, least in wanted.items():
            if (found := len(groups.get(value, ()))) < least:
                message = (
                    f"`{case.arm.name}` has {plural(found, 'task')}{grouping.where(value)}, "
                    f"and the quota is {least:,}"
                )
                if not found:
                    message += f"; the values on record are {some_of([*groups], 5) or 'none'}"
                fix = f"list more such tasks before the run, and give their trials `labels.{grouping.label}`"
                yield Objection(CODE, message, fix)


def _unclassified(case: EvalCase) -> Iterator[Objection]:
    if not case.check.classify:
        return
    setbacks = (trial for stage in case.arm.stages for own in stage.setbacks.values() for trial in own)
    if lacking := [trial for trial in setbacks if not (trial.failure and trial.owner)]:
        message = (
            f"`{case.arm.name}` has {plural(len(lacking), 'trial')} that did not pass, "
            f"with no `failure` or no `owner`: {some_of(sorted({trial.task for trial in lacking}))}"
        )
        fix = "add both to each one's row in the ledger; the arm need not run again"
        yield Objection(CODE, message, fix, lacking)
