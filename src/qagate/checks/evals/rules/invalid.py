"""`eval-invalid`: the evaluation was not run as planned, so its score means nothing."""

import json
from collections.abc import Iterable, Iterator

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.records import Trial
from qagate.checks.shared.arms import Objection
from qagate.model.values import plural, some_of
from qagate.text.redaction import excerpt

CODE = "eval-invalid"
_VALUE_CHARS = 200
_RIGHT_WAY = {"positive": "passed", "negative": "failed"}
# To run the same code again beside the old trials would only add second attempts.
_AFRESH = "move the file with these trials out of the evidence, and run the whole arm afresh"


def invalid(case: EvalCase) -> Iterator[Objection]:
    for arm in case.arms:
        yield from _strays(case, arm)
        yield from _retries(arm)
        yield from _errors(case, arm)
    for rule in (_overlap, _config, _controls, _list_changed, _slices):
        yield from rule(case)


def _tasks(trials: Iterable[Trial]) -> str:
    return some_of(sorted({trial.task for trial in trials}))


def _strays(case: EvalCase, arm: Arm) -> Iterator[Objection]:
    if unlisted := [trial for trial in arm.strays if trial.task not in case.tasks]:
        message = (
            f"`{arm.name}` has trials of tasks that {case.check.tasks} does not list: {_tasks(unlisted)}"
        )
        yield Objection(CODE, message, "run only the listed tasks; give others another `eval` name", unlisted)
    if extra := [trial for trial in arm.strays if trial.task in case.tasks]:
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
    if len(arm.errors) > (most := case.check.max_errors):
        errors = plural(len(arm.errors), "infrastructure error")
        message = f"`{arm.name}` has {errors}, and `max_errors` is {most}: {_tasks(arm.errors)}"
        yield Objection(CODE, message, f"repair the infrastructure, {_AFRESH}", arm.errors)


def _overlap(case: EvalCase) -> Iterator[Objection]:
    for path, tasks in case.other_lists.items():
        if shared := sorted(case.tasks & tasks):
            message = (
                f"{case.check.tasks} shares {plural(len(shared), 'task')} with {path}: {some_of(shared)}"
            )
            yield Objection(CODE, message, "evaluate only on tasks that were not used for tuning")


def _config(case: EvalCase) -> Iterator[Objection]:
    if not case.check.same_config:
        return
    graded = [trial for arm in case.arms for trial in arm.attempts if trial.status != "error"]
    # Trials of one shape share one mapping, so there are few to look at.
    examples = {id(trial.config): trial for trial in graded}
    for key in case.check.same_config:
        values = {identity: _setting(trial, key) for identity, trial in examples.items()}
        if None in values.values():
            lacking = [trial for trial in graded if values[id(trial.config)] is None]
            arms = " and ".join(sorted({f"`{trial.arm}`" for trial in lacking}))
            message = f"`config.{key}` is missing from {plural(len(lacking), 'trial')} of {arms}"
            yield Objection(CODE, message, f"record `{key}` in the `config` of every trial", lacking)
        if len(set(values.values()) - {None}) > 1:
            seen = {(value, examples[identity].arm) for identity, value in values.items() if value}
            used = [f"{excerpt(value, (), _VALUE_CHARS)} in `{arm}`" for value, arm in seen]
            message = f"`config.{key}` differs between trials: {some_of(sorted(used), 4)}"
            yield Objection(CODE, message, f"run every trial with the same `{key}`", graded)


def _setting(trial: Trial, key: str) -> str | None:
    value = trial.config.get(key)
    return None if value is None else json.dumps(_canonical(value), sort_keys=True, ensure_ascii=False)


def _canonical(value: object) -> object:
    """One writer's 1.0 is another's 1."""
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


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


def _slices(case: EvalCase) -> Iterator[Objection]:
    if not case.check.by_slice or not case.arm.counted:
        return
    if not case.slices:
        fix = "give each trial a `slice`, or remove `by_slice`"
        yield Objection(CODE, "the check is `by_slice`, but no trial names a slice", fix)
    if disputed := case.slices.disputed:
        trials = [trial for arm in case.arms for trial in arm.attempts if trial.task in disputed]
        message = f"trials put one task in two slices: {_tasks(trials)}"
        yield Objection(CODE, message, "give a task the same `slice` in every trial of both arms", trials)
