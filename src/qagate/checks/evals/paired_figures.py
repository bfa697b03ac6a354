"""The figures that hold an arm against its baseline: in passes and in tokens, as a whole and task by task."""

from collections.abc import Mapping, Sequence

from qagate.checks.evals.grouping import Grouping
from qagate.checks.evals.pairing import Pairing
from qagate.checks.shared.numbers import rounded, statistic
from qagate.model.evals import (
    ArmFigures,
    ChangedTask,
    DifferenceFigures,
    PairedFigures,
    TokenDifferences,
    TokenFigures,
)


def paired_figures(
    pairing: Pairing,
    arms: Mapping[str, ArmFigures],
    groupings: Sequence[Grouping],
    confidence: float,
    most_listed: int | None,
) -> PairedFigures:
    """Each list of tasks is cut at `most_listed`. The counts still say how many there were."""
    new, old = arms[pairing.arm.name], arms[pairing.baseline.name]
    same_work = not pairing.unpaired and (new["trials"], new["prefix_trials"]) == (
        old["trials"],
        old["prefix_trials"],
    )
    totals = _totals(new["tokens"], old["tokens"]) if same_work else None
    gained, lost = (tasks[:most_listed] for tasks in pairing.changed_tasks())
    slices = groupings[0]
    return {
        "arm": pairing.arm.name,
        "baseline": pairing.baseline.name,
        **pairing.overall.figures(confidence),
        "gained_tasks": gained,
        "lost_tasks": lost,
        "unpaired": pairing.unpaired,
        "token_increase": rounded(totals[0] / totals[1] - 1) if totals else None,
        "slices": _groups(pairing, slices, confidence),
        "labels": {one.label: _groups(pairing, one, confidence) for one in groupings if one.label},
        "changed": _changed(pairing, slices, lost, "lost") + _changed(pairing, slices, gained, "gained"),
        "tokens": _token_differences(pairing, totals[0] - totals[1] if totals else None, most_listed),
    }


def _groups(pairing: Pairing, grouping: Grouping, confidence: float) -> dict[str, DifferenceFigures]:
    groups = {name: part.figures(confidence) for name, part in pairing.divided(grouping).items()}
    for figures in groups.values():
        figures["gated"] = grouping.is_gated
    return groups


def _totals(new: TokenFigures, old: TokenFigures) -> tuple[int, int] | None:
    unknown = any(tokens["unknown_trials"] or tokens["unknown_usage"] for tokens in (new, old))
    return (new["total"], old["total"]) if new["total"] and old["total"] and not unknown else None


def _changed(pairing: Pairing, slices: Grouping, tasks: Sequence[str], change: str) -> list[ChangedTask]:
    setbacks = pairing.arm.setbacks
    return [
        {
            "task": task,
            "change": change,
            "slice": slices.of.get(task),
            "arm": [*pairing.arm.scores[task]],
            "baseline": [*pairing.baseline.scores[task]],
            "failures": sorted({one.failure for one in setbacks.get(task, ()) if one.failure}),
            "owners": sorted({one.owner for one in setbacks.get(task, ()) if one.owner}),
        }
        for task in tasks
    ]


def _token_differences(pairing: Pairing, total: int | None, most_listed: int | None) -> TokenDifferences:
    new, old = pairing.arm.accounts.tokens_by_task, pairing.baseline.accounts.tokens_by_task
    by_task = {
        task: new[task] - old[task] for task in sorted(pairing.even_tasks()) if task in new and task in old
    }
    differences = sorted(by_task.values())
    largest = sorted(by_task, key=lambda task: -abs(by_task[task]))[:most_listed]
    return {
        "tasks": len(differences),
        "mean": rounded(sum(differences) / len(differences)) if differences else None,
        "median": statistic("median", differences) if differences else None,
        "by_task": [
            {"task": task, "arm": new[task], "baseline": old[task], "difference": by_task[task]}
            for task in largest
        ],
        "total": total,
    }
