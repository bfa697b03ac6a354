"""From the evidence to the case that an `evals` check's rules look at."""

from collections import defaultdict
from collections.abc import Sequence

from qagate.checks.evals.arm import Arm, Slices, trial_key
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.figures import eval_figures
from qagate.checks.evals.pairing import Pairing
from qagate.checks.evals.records import Trial, Usage
from qagate.checks.shared.arms import ArmRecords, RecordSet, records_in
from qagate.model.evals import CONFIDENCE, EvalCheck, EvalFigures
from qagate.model.setup import Setup


def case_of(check: EvalCheck, parts: Sequence[RecordSet], evidence: ArmRecords, setup: Setup) -> EvalCase:
    """`parts` are the judged arm's trials, with their validity."""
    task_list = setup.named_files[check.tasks]
    tasks = frozenset(task_list.content)
    discounted = _discounted(parts)
    current = [part for part in parts if not part.validity.stale]
    # Usage can only count against an arm, so it needs no provenance.
    spending = evidence.with_validity(Usage, check.name, check.arm, check.scenario)
    usage = records_in(part for part in spending if not part.validity.stale)
    unverified = {trial for trials in discounted.values() for trial in trials}
    arm = Arm(
        check.arm, _unreplaced(current), usage, unverified=unverified, tasks=tasks, most_trials=check.trials
    )
    baseline = _baseline(check, tasks, evidence)
    arms = [arm, baseline] if baseline else [arm]
    slices = Slices(arms)
    pairing = Pairing(arm, baseline, slices) if baseline else None
    figures = eval_figures(arms, slices, pairing, check.confidence or CONFIDENCE, len(tasks))
    _add_thresholds(figures, check, pairing)
    return EvalCase(
        check=check,
        tasks=tasks,
        other_lists={name: frozenset(setup.named_files[name].content) for name in check.disjoint_from},
        arm=arm,
        baseline=baseline,
        slices=slices,
        pairing=pairing,
        figures=figures,
        discounted=discounted,
        before_list=records_in(
            part for part in current or parts if _differs(task_list.file.repo_path, part, evidence)
        ),
        on_record=evidence.arms(Trial),
    )


def _discounted(parts: Sequence[RecordSet]) -> dict[str, list[Trial]]:
    discounted: defaultdict[str, list[Trial]] = defaultdict(list)
    for part in parts:
        if part.validity.stale or part.validity.unverified:
            discounted[part.reason] += part.records
        elif part.validity.aged:
            # A negative control proves something by failing.
            discounted[part.reason] += [one for one in part.records if one.status == "passed" or one.control]
    return discounted


def _baseline(check: EvalCheck, tasks: frozenset[str], evidence: ArmRecords) -> Arm | None:
    if check.baseline is None:
        return None
    trials, usage = (records_in(evidence.parts(kind, check.name, check.baseline)) for kind in (Trial, Usage))
    return Arm(check.baseline, trials, usage, tasks=tasks, most_trials=check.trials, is_baseline=True)


def _unreplaced(parts: Sequence[RecordSet]) -> list[Trial]:
    """A pass that time has run out on gives way to a new attempt. A failure never does."""
    recent: list[Trial] = records_in(part for part in parts if not part.validity.aged)
    old: list[Trial] = records_in(part for part in parts if part.validity.aged)
    if not old:
        return recent
    renewed = {trial_key(trial) for trial in recent if trial.origin == "real" and not trial.control}
    return recent + [
        one for one in old if one.status != "passed" or one.control or trial_key(one) not in renewed
    ]


def _differs(path: str | None, part: RecordSet, evidence: ArmRecords) -> bool:
    """Whether a file has changed since these trials, even one that freshness ignores."""
    comparison = evidence.validity_rules.comparison(part.records[0])
    changes = comparison.changes if comparison else ()
    return any(change.path == path and change.before != change.after for change in changes)


def _add_thresholds(figures: EvalFigures, check: EvalCheck, pairing: Pairing | None) -> None:
    figures["check"] = {
        "arm": check.arm,
        "min": check.min,
        "min_difference": check.min_difference,
        "uses_interval": check.confidence is not None,
        "max_token_increase": check.max_token_increase,
    }
    if pairing and check.min_difference is not None:
        paired = figures["paired"]
        paired["outcome"] = pairing.overall.outcome(check.min_difference, check.confidence)
        if check.by_slice:
            for name, part in pairing.by_slice.items():
                paired["slices"][name]["outcome"] = part.outcome(check.min_difference, check.confidence)
