"""The figures of `qagate evals`, which judges nothing and so drops nothing as stale."""

from collections import defaultdict
from collections.abc import Iterable

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.figures import eval_figures
from qagate.checks.evals.grouping import Grouping
from qagate.checks.evals.pairing import Pairing
from qagate.checks.evals.records import Trial, Usage
from qagate.model.errors import InputError, nearest
from qagate.model.evals import CONFIDENCE, EvalFigures

_Arms = dict[str, list[Trial | Usage]]


def report(
    records: Iterable[Trial | Usage], name: str | None, arm: str | None, baseline: str | None
) -> dict[str, EvalFigures]:
    """Each eval that has the name and the arms asked for."""
    evals: defaultdict[str, _Arms] = defaultdict(lambda: defaultdict(list))
    for record in records:
        evals[record.eval][record.arm].append(record)
    if arm is not None and arm == baseline:
        raise InputError("`--arm` and `--baseline` are the same", fix="name two different arms")
    chosen = dict(sorted(evals.items()))
    if name is not None:
        if name not in chosen:
            raise InputError(f"the inputs hold no eval `{name}`", fix=nearest(name, chosen))
        chosen = {name: chosen[name]}
    for wanted in filter(None, (arm, baseline)):
        known = sorted({label for arms in chosen.values() for label in arms})
        if wanted not in known:
            raise InputError(f"no eval chosen has an arm `{wanted}`", fix=nearest(wanted, known))
        chosen = {title: arms for title, arms in chosen.items() if wanted in arms}
    return {title: _figures(title, arms, arm, baseline) for title, arms in chosen.items()}


def _figures(title: str, records: _Arms, arm: str | None, baseline: str | None) -> EvalFigures:
    if baseline and not arm:
        others = sorted(records.keys() - {baseline})
        if len(others) != 1:
            fix = "add `--arm` with one of " + ", ".join(others) if others else "add the other arm's trials"
            raise InputError(f"`{title}` has {len(others)} arms to hold against `{baseline}`", fix=fix)
        (arm,) = others
    labels = [*filter(None, (arm, baseline))] or [*records]
    arms = [_arm(label, records[label], is_baseline=label == baseline) for label in labels]
    pairing = Pairing(arms[0], arms[1]) if baseline else None
    if pairing is not None and not pairing:
        fix = "give a task the same id in both arms"
        raise InputError(f"`{arm}` and `{baseline}` have no task of `{title}` in common", fix=fix)
    return eval_figures(arms, [Grouping(arms)], pairing, CONFIDENCE)


def _arm(name: str, records: list[Trial | Usage], *, is_baseline: bool) -> Arm:
    trials = [record for record in records if isinstance(record, Trial)]
    usage = [record for record in records if isinstance(record, Usage)]
    return Arm(name, trials, usage, is_baseline=is_baseline)
