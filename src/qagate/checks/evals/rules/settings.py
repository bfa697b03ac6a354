"""`eval-invalid`, where `config` is not as planned: `same_config`, `constant`, `expect_config`."""

import json
from collections.abc import Iterator, Mapping, Sequence

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.records import Trial
from qagate.checks.evals.rules.invalid import CODE
from qagate.checks.shared.arms import Objection
from qagate.model.evals import EvalCheck
from qagate.model.facts import fact_is
from qagate.model.values import plural, some_of
from qagate.text.redaction import excerpt

_VALUE_CHARS = 200
_VALUES_KEPT = 4
# Trials of one arm that share a `config`.
_Alike = Sequence[list[Trial]]


def settings(case: EvalCase) -> Iterator[Objection]:
    check = case.check
    if not (check.same_config or check.constant or check.expect_config):
        return
    by_arm = {arm.name: arm.by_config for arm in case.arms}
    every = [trials for alike in by_arm.values() for trials in alike]
    for key in check.same_config:
        yield from _same(key, every)
    for key in check.constant:
        if every and key not in check.same_config and all(_setting(one[0], key) is None for one in every):
            fix = f"record `{key}` in each trial's `config`, or correct the name under `constant`"
            yield Objection(CODE, f"no trial has `config.{key}`, so it is not checked", fix, effect="warn")
    for name, alike in by_arm.items():
        for key in check.constant:
            yield from _one_value(key, alike, f"`config.{key}` changes within an arm")
        for key, wanted in check.expect_config.get(name, {}).items():
            yield from _expected(key, wanted, alike)


def setting_figures(check: EvalCheck, arm: Arm) -> dict[str, list[str]]:
    keys = (
        *check.same_config,
        *check.constant,
        *(key for own in check.expect_config.values() for key in own),
    )
    found = {key: {_setting(trials[0], key) for trials in arm.by_config} - {None} for key in keys}
    return {key: sorted(map(_shown, values))[:_VALUES_KEPT] for key, values in found.items()}


def setting_text(wanted: object) -> str:
    return _shown(json.dumps(wanted, ensure_ascii=False))


def _joined(alike: _Alike) -> list[Trial]:
    return [trial for trials in alike for trial in trials]


def _same(key: str, alike: _Alike) -> Iterator[Objection]:
    if lacking := _joined([trials for trials in alike if _setting(trials[0], key) is None]):
        arms = " and ".join(sorted({f"`{trial.arm}`" for trial in lacking}))
        message = f"`config.{key}` is missing from {plural(len(lacking), 'trial')} of {arms}"
        yield Objection(CODE, message, f"record `{key}` in the `config` of every trial", lacking)
    yield from _one_value(key, alike, f"`config.{key}` differs between trials")


def _one_value(key: str, alike: _Alike, fault: str) -> Iterator[Objection]:
    having = [trials for trials in alike if _setting(trials[0], key) is not None]
    seen = {(_setting(trials[0], key), trials[0].arm) for trials in having}
    if len({value for value, _ in seen}) > 1:
        used = sorted(f"{_shown(value)} in `{arm}`" for value, arm in seen)
        fix = f"run every trial with the same `{key}`"
        yield Objection(CODE, f"{fault}: {some_of(used, 4)}", fix, _joined(having))


def _expected(key: str, wanted: object, alike: _Alike) -> Iterator[Objection]:
    if wrong := [trials for trials in alike if not _is(trials[0].config.get(key), wanted)]:
        found = some_of(sorted({_shown(_setting(trials[0], key)) for trials in wrong}))
        trials, expected = _joined(wrong), setting_text(wanted)
        message = (
            f"`config.{key}` of `{trials[0].arm}` must be {expected}, "
            f"and is {found} in {plural(len(trials), 'trial')}"
        )
        yield Objection(CODE, message, "run the arm with that setting, and record it in `config`", trials)


def _is(value: object, wanted: object) -> bool:
    """A policy's values are text, as they were written."""
    if isinstance(wanted, Mapping):
        if not isinstance(value, Mapping) or value.keys() != wanted.keys():
            return False
        return all(_is(value[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_is, value, wanted))
    if wanted is None:
        return value is None
    return isinstance(value, str | int | float) and fact_is(value, str(wanted))


def _shown(setting: str | None) -> str:
    return "missing" if setting is None else excerpt(setting, (), _VALUE_CHARS)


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
