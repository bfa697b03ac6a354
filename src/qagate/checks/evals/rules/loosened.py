"""`eval-loosened`: a threshold that is moved once the results are in says nothing about them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.records import Trial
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
    if (new.confidence or 0) < (old.confidence or 0):
        yield f"`confidence` was {old.confidence} and is {new.confidence or 'none'}"
    if new.max_errors > old.max_errors:
        yield f"`max_errors` was {old.max_errors} and is {new.max_errors}"
    if not set(old.by) <= set(new.by):
        yield f"`by` was [{', '.join(old.by)}] and is [{', '.join(new.by)}]"
    if old.by_slice and not new.by_slice:
        yield "`by_slice` was true and is false"
    sets = (old.thresholds, *(old.any_of or ()))
    # A rate is no easier to reach with more trials, but a count of successes is.
    has_more_trials = old.trials is not None and (new.trials is None or new.trials > old.trials)
    if has_more_trials and any(SUCCESSES in one.min for one in sets):
        yield f"`trials` was {old.trials} and is {new.trials or 'any'}"
    is_compared = any(one.compared for one in sets)
    if is_compared and new.baseline not in (None, old.baseline):
        yield f"`baseline` was `{old.baseline}` and is `{new.baseline}`"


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
