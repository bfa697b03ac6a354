"""From the evidence to the case that an `evals` check's rules look at."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from qagate.checks.evals.advance import Advance
from qagate.checks.evals.arm import Arm
from qagate.checks.evals.case import EvalCase
from qagate.checks.evals.figures import eval_figures
from qagate.checks.evals.grouping import Grouping
from qagate.checks.evals.pairing import Pairing
from qagate.checks.evals.records import Trial, Usage, trial_key
from qagate.checks.shared.arms import ArmRecords, RecordSet, records_in
from qagate.engine.request import Request
from qagate.model.evals import CONFIDENCE, EvalCheck, EvalFigures
from qagate.model.limits import LIKE_FINDINGS


def case_of(
    check: EvalCheck, parts: Sequence[RecordSet], evidence: ArmRecords, advance: Advance, request: Request
) -> EvalCase:
    """`parts` are the judged arm's trials, with their validity."""
    lists = {
        file.name: frozenset(request.setup.named_files[file.name].content) for file in check.named_files()
    }
    tasks, prefix = lists[check.tasks], lists.get(check.prefix or "", frozenset())
    new_arm = partial(
        Arm, tasks=tasks, prefix=prefix, most_trials=check.trials, usage_names_trials=request.rules >= 2
    )
    discounted = _discounted(parts)
    current = [part for part in parts if not part.validity.stale]
    spending = [part for part in advance.parts(evidence, Usage) if not part.validity.stale]
    unverified = {trial for trials in discounted.values() for trial in trials}
    doubtful = records_in(part for part in spending if part.validity.unverified)
    arm = new_arm(
        check.arm, _unreplaced(current), records_in(spending), unverified=unverified.union(doubtful)
    )
    baseline = None
    if check.baseline:
        trials, usage = (
            records_in(evidence.parts(kind, check.name, check.baseline)) for kind in (Trial, Usage)
        )
        baseline = new_arm(check.baseline, trials, usage, is_baseline=True)
    arms = [arm, baseline] if baseline else [arm]
    groupings = _groupings(check, arms)
    pairing = Pairing(arm, baseline) if baseline else None
    figures = eval_figures(
        arms, groupings, pairing, check.confidence or CONFIDENCE, len(tasks), LIKE_FINDINGS
    )
    figures["arms"][arm.name]["dropped"] = len(unverified)
    _add_thresholds(figures, check, pairing, groupings)
    outdated = (part for part in current or parts if advance.has_changed(check.tasks, part.records[0]))
    return EvalCase(
        check=check,
        tasks=tasks,
        prefix=prefix,
        other_lists={name: lists[name] for name in check.disjoint_from},
        arm=arm,
        baseline=baseline,
        groupings=groupings,
        pairing=pairing,
        figures=figures,
        discounted=discounted,
        before_list=records_in(outdated) if request.rules < 2 else [],
        earlier=list(advance.earlier_checks(current)),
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


def _groupings(check: EvalCheck, arms: Sequence[Arm]) -> list[Grouping]:
    labels = dict.fromkeys((*check.by, *check.quota))
    by_label = [Grouping(arms, label, is_gated=label in check.by) for label in labels]
    return [Grouping(arms, is_gated=check.by_slice), *by_label]


def _add_thresholds(
    figures: EvalFigures, check: EvalCheck, pairing: Pairing | None, groupings: Sequence[Grouping]
) -> None:
    figures["check"] = {
        "arm": check.arm,
        "min": check.min,
        "min_difference": check.min_difference,
        "uses_interval": check.confidence is not None,
        "max_token_increase": check.max_token_increase,
        "max_lost": check.max_lost,
    }
    if not pairing or check.min_difference is None:
        return
    paired = figures["paired"]
    paired["outcome"] = pairing.overall.outcome(check.min_difference, check.confidence)
    for grouping in groupings:
        if grouping.is_gated:
            groups = paired["labels"][grouping.label] if grouping.label else paired["slices"]
            for name, part in pairing.divided(grouping).items():
                groups[name]["outcome"] = part.outcome(check.min_difference, check.confidence)
