"""`eval-invalid`: the evaluation was not run as planned, so its score means nothing."""

from collections.abc import Iterable, Iterator

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.records import Trial
from qagate.checks.shared.arms import Objection
from qagate.model.values import plural, some_of

CODE = "eval-invalid"
_RIGHT_WAY = {"positive": "passed", "negative": "failed"}
# To run the same code again beside the old trials would only add second attempts.
_AFRESH = "move the file with these trials out of the evidence, and run the whole arm afresh"


def invalid(case: EvalCase) -> Iterator[Objection]:
    for arm in case.arms:
        yield from _strays(case, arm)
        for stage in arm.stages:
            yield from _retries(stage)
        yield from _errors(case, arm)
    for rule in (_overlap, _controls, _list_changed, _groups):
        yield from rule(case)


def _tasks(trials: Iterable[Trial]) -> str:
    return some_of(sorted({trial.task for trial in trials}))


def _strays(case: EvalCase, arm: Arm) -> Iterator[Objection]:
    listed = case.tasks | case.prefix
    if unlisted := [trial for trial in arm.strays if trial.task not in listed]:
        message = (
            f"`{arm.name}` has trials of tasks that {case.check.tasks} does not list: {_tasks(unlisted)}"
        )
        yield Objection(CODE, message, "run only the listed tasks; give others another `eval` name", unlisted)
    if extra := [trial for trial in arm.strays if trial.task in listed]:
        message = f"`{arm.name}` has trials numbered beyond `trials: {case.check.trials}`: {_tasks(extra)}"
        yield Objection(CODE, message, "set `trials` before the run, and number them from 1", extra)


def _retries(arm: Arm) -> Iterator[Objection]:
    if attempts := [trial for graded in arm.repeated.values() for trial in graded]:
        by_key = some_of([f"{task} (trial {number})" for task, number in sorted(arm.repeated)])
        message = f"`{arm.name}` has more than one graded attempt at {by_key}; only an error may be retried"
        yield Objection(CODE, message, _way_out(arm), attempts)


def _way_out(arm: Arm) -> str:
    if all(len({trial.run for trial in graded}) == 1 for graded in arm.repeated.values()):
        return (
            "give planned repeats their own `trial` numbers, and check that no run is in the evidence twice"
        )
    return (
        "if the earlier run was interrupted before any trial failed, `qagate prune --damaged` moves it out; "
        f"otherwise waive this finding, which leaves the less favourable attempt standing, or {_AFRESH}"
    )


def _errors(case: EvalCase, arm: Arm) -> Iterator[Objection]:
    # A baseline's errors lower the bar, so they are held to the limit too.
    errors = [trial for stage in arm.stages for trial in stage.errors]
    if len(errors) > (most := case.check.max_errors):
        count = plural(len(errors), "infrastructure error")
        message = f"`{arm.name}` has {count}, and `max_errors` is {most}: {_tasks(errors)}"
        yield Objection(CODE, message, f"repair the infrastructure, {_AFRESH}", errors)


def _overlap(case: EvalCase) -> Iterator[Objection]:
    for path, tasks in case.other_lists.items():
        if shared := sorted(case.tasks & tasks):
            message = (
                f"{case.check.tasks} shares {plural(len(shared), 'task')} with {path}: {some_of(shared)}"
            )
            yield Objection(CODE, message, "evaluate only on tasks that were not used for tuning")
    if shared := sorted(case.tasks & case.prefix):
        message = (
            f"{case.check.tasks} shares {plural(len(shared), 'task')} with its prefix: {some_of(shared)}"
        )
        yield Objection(CODE, message, f"evaluate only on tasks that {case.check.prefix} does not list")


def _controls(case: EvalCase) -> Iterator[Objection]:
    if not case.check.controls:
        return
    for kind, right in _RIGHT_WAY.items():
        controls = [trial for arm in case.arms for trial in arm.excluded if trial.control == kind]
        own = [trial for trial in controls if trial.arm == case.arm.name and trial not in case.arm.unverified]
        if wrong := [trial for trial in controls if trial.status not in (right, "error")]:
            message = f"a {kind} control {wrong[0].status}, so the grader cannot be trusted: {_tasks(wrong)}"
            yield Objection(CODE, message, f"repair the grader, {_AFRESH}", wrong)
        elif case.arm.counted and not any(trial.status == right for trial in own):
            answer = "right" if kind == "positive" else "wrong"
            fix = f"grade an answer known to be {answer}, and record it with `control: {kind}`"
            yield Objection(CODE, f"`{case.arm.name}` has no {kind} control that {right} and counts", fix)


def _list_changed(case: EvalCase) -> Iterator[Objection]:
    if case.before_list:
        commits = some_of(sorted({(trial.commit or "")[:7] for trial in case.before_list}))
        message = f"{case.check.tasks} has changed since `{case.arm.name}` ran at {commits}"
        yield Objection(CODE, message, "commit the task list first, then run the arm", case.before_list)


def _groups(case: EvalCase) -> Iterator[Objection]:
    if not case.arm.counted:
        return
    for grouping in case.groupings:
        label = grouping.label
        field = f"labels.{label}" if label else "slice"
        if grouping.is_gated and not grouping:
            key, lack = ("by", f"has the label `{label}`") if label else ("by_slice", "names a slice")
            fix = f"give each trial a `{field}`, or remove `{key}`"
            yield Objection(CODE, f"the check is `{key}`, but no trial {lack}", fix)
        if (label or grouping.is_gated) and (disputed := grouping.disputed):
            trials = [trial for arm in case.arms for trial in arm.attempts if trial.task in disputed]
            both = f"give one task two values of `{label}`" if label else "put one task in two slices"
            fix = f"give a task the same `{field}` in every trial of both arms"
            yield Objection(CODE, f"trials {both}: {_tasks(trials)}", fix, trials)
