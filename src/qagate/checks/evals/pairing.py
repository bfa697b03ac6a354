"""Two arms, task by task."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from qagate.checks.evals.arm import Arm
from qagate.checks.evals.grouping import Grouping
from qagate.checks.evals.stats import Changes, mcnemar
from qagate.checks.shared.numbers import exact, rounded
from qagate.model.evals import DifferenceFigures, IntervalOutcome

Score = tuple[int, int]


class PairedScores:
    """Some tasks, each as the arm's score and the baseline's."""

    def __init__(self, scores: Sequence[tuple[Score, Score]]) -> None:
        self._differences: Counter[Fraction] = Counter()
        alike = Counter(scores)
        for (new, old), count in alike.items():
            self._differences[Fraction(*new) - Fraction(*old)] += count
        self._one_trial_each = all(new[1] == old[1] == 1 for new, old in alike)
        self.changes = Changes.of(self._differences)

    def figures(self, confidence: float) -> DifferenceFigures:
        gained = sum(count for change, count in self._differences.items() if change > 0)
        lost = sum(count for change, count in self._differences.items() if change < 0)
        return {
            "tasks": self.changes.tasks,
            "gained": gained,
            "lost": lost,
            "difference": rounded(float(self.changes.difference)),
            "interval": [*map(rounded, self.changes.interval(confidence))],
            "p": float(f"{mcnemar(gained, lost):.9g}") if self._one_trial_each else None,
        }

    def outcome(self, threshold: float, confidence: float | None) -> IntervalOutcome:
        if confidence is None:
            return "holds" if self.changes.difference >= exact(threshold) else "regressed"
        low, high = self.changes.interval(confidence)
        return "holds" if low > threshold else "regressed" if high < threshold else "inconclusive"


class Pairing:
    """An arm and its baseline on the tasks that both have."""

    def __init__(self, arm: Arm, baseline: Arm) -> None:
        self.arm, self.baseline = arm, baseline
        old = baseline.scores
        self._scores = {task: (new, old[task]) for task, new in arm.scores.items() if task in old}
        self.unpaired = len(arm.scores) + len(old) - 2 * len(self._scores)
        self.overall = PairedScores([*self._scores.values()])
        self._divided: dict[Grouping, dict[str, PairedScores]] = {}

    def __bool__(self) -> bool:
        return bool(self._scores)

    def changed_tasks(self) -> tuple[list[str], list[str]]:
        """Those gained, and those lost."""
        gained, lost = [], []
        for task, ((passes, trials), (old_passes, old_trials)) in self._scores.items():
            if passes * old_trials > old_passes * trials:
                gained.append(task)
            elif passes * old_trials < old_passes * trials:
                lost.append(task)
        return sorted(gained), sorted(lost)

    def divided(self, grouping: Grouping) -> dict[str, PairedScores]:
        if grouping not in self._divided:
            parts = grouping.divide(self._scores, self._scores.values())
            self._divided[grouping] = {name: PairedScores(scores) for name, scores in parts.items()}
        return self._divided[grouping]

    def even_tasks(self) -> list[str]:
        """Those with as many trials in one arm as in the other."""
        return [task for task, (new, old) in self._scores.items() if new[1] == old[1]]
