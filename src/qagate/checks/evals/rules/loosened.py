"""`eval-loosened`: a check that is eased once the results are in says nothing about them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.records import Trial
from qagate.checks.evals.rules.settings import setting_text
from qagate.checks.evals.wording import limit_text, limits_in, set_text
from qagate.checks.shared.arms import Objection
from qagate.model.evals import SUCCESSES, EvalCheck, ThresholdSet
from qagate.model.values import some_of

CODE = "eval-loosened"
_FIX = (
    "put it back, or waive this finding with the reason; "
    "to be judged by the new one, move these trials out of the evidence and run the arm afresh"
)
_Limits = Mapping[str, float]


def loosened(case: EvalCase) -> Iterator[Objection]:
    by_changes: defaultdict[str, list[Trial]] = defaultdict(list)
    unknown: list[Trial] = []
    for old, successors, trials in case.earlier:
        if old is None:
            unknown += trials
            continue
        # Of several checks of one eval and arm, it is enough that one still asks as much.
        nearest = min(successors, key=lambda new: len([*_changes(old, new)]))
        if nearest is case.check and (changes := "; ".join(_changes(old, nearest))):
            by_changes[changes] += trials
    for changes, own in sorted(by_changes.items()):
        yield Objection(CODE, f"since `{case.arm.name}` ran{_at(own)}: {changes}", _FIX, own)
    if unknown:
        message = f"the policy cannot be read as it was when `{case.arm.name}` ran{_at(unknown)}"
        fix = "check that no threshold is looser than it was; next time, commit a valid policy before the run"
        yield Objection(CODE, message, fix, unknown, "warn")


def _at(trials: list[Trial]) -> str:
    commits = sorted({trial.commit[:7] for trial in trials if trial.commit})
    return f" at {some_of(commits)}" if commits else ""


def _changes(old: EvalCheck, new: EvalCheck) -> Iterator[str]:
    yield from _thresholds(old, new)
    yield from _protocol(old, new)
    yield from _settings(old, new)
    if (new.confidence or 0) < (old.confidence or 0):
        yield f"`confidence` was {old.confidence} and is {new.confidence or 'none'}"
    if new.max_errors > old.max_errors:
        yield f"`max_errors` was {old.max_errors} and is {new.max_errors}"
    if not set(old.by) <= set(new.by):
        yield _lists_text("by", old.by, new.by)
    sets = (old.thresholds, *(old.any_of or ()))
    # A rate is no easier to reach with more trials, but a count of successes is.
    has_more_trials = old.trials is not None and (new.trials is None or new.trials > old.trials)
    # Whoever may stop early can stop at a good rate.
    has_fewer_trials = (new.trials or 0) < (old.trials or 0)
    has_rate = any(one.compared or one.min.keys() - {SUCCESSES} for one in sets)
    if (has_more_trials and any(SUCCESSES in one.min for one in sets)) or (has_fewer_trials and has_rate):
        yield f"`trials` was {old.trials} and is {new.trials or 'any'}"
    is_compared = any(one.compared for one in sets)
    if is_compared and new.baseline not in (None, old.baseline):
        yield f"`baseline` was `{old.baseline}` and is `{new.baseline}`"


def _protocol(old: EvalCheck, new: EvalCheck) -> Iterator[str]:
    for key in ("by_slice", "controls", "classify"):
        if getattr(old, key) and not getattr(new, key):
            yield f"`{key}` was true and is false"
    for label, wanted in old.quota.items():
        for value, least in wanted.items():
            if (now := new.quota.get(label, {}).get(value, 0)) < least:
                yield f"`quota.{label}.{value}` was {least} and is {now or 'gone'}"


def _settings(old: EvalCheck, new: EvalCheck) -> Iterator[str]:
    if not set(old.same_config) <= set(new.same_config):
        yield _lists_text("same_config", old.same_config, new.same_config)
    # What is the same in all trials is constant within each arm.
    if not set(old.constant) <= {*new.constant, *new.same_config}:
        yield _lists_text("constant", old.constant, new.constant)
    for then, arm in ((old.arm, new.arm), (old.baseline, new.baseline)):
        if then is None or arm is None:
            continue
        expected = new.expect_config.get(arm, {})
        for key, wanted in old.expect_config.get(then, {}).items():
            if expected.get(key) != wanted:
                now = setting_text(expected[key]) if key in expected else "gone"
                yield f"`expect_config.{then}.{key}` was {setting_text(wanted)} and is {now}"


def _lists_text(key: str, before: Sequence[str], now: Sequence[str]) -> str:
    return f"`{key}` was [{', '.join(before)}] and is [{', '.join(now)}]"


def _thresholds(old: EvalCheck, new: EvalCheck) -> Iterator[str]:
    own = _limits(new.thresholds)
    # Each way in which the check can pass now: its own thresholds, with one set of `any_of`.
    ways = [(own, _limits(one)) for one in new.any_of or [ThresholdSet()]]
    for name, before in _limits(old.thresholds).items():
        if not all(_asks_as_much(way, {name: before}) for way in ways):
            now = limit_text(name, own[name]) if name in own else "gone"
            yield f"`{name}` was {limit_text(name, before)} and is {now}"
    if not old.any_of:
        return
    is_kept = all(any(_asks_as_much(way, _limits(one)) for one in old.any_of) for way in ways)
    if not is_kept or len(ways) > len(old.any_of):
        yield f"`any_of` was {_sets(old)} and is {_sets(new) or 'gone'}"


def _limits(thresholds: ThresholdSet) -> _Limits:
    return limits_in(asdict(thresholds))


def _asks_as_much(way: tuple[_Limits, ...], before: _Limits) -> bool:
    def is_met(name: str, limit: float) -> bool:
        now = [limits[name] for limits in way if name in limits]
        return any(one <= limit if name.startswith("max") else one >= limit for one in now)

    return all(is_met(name, limit) for name, limit in before.items())


def _sets(check: EvalCheck) -> str:
    return " or ".join(f"({set_text(asdict(one))})" for one in check.any_of or ())
