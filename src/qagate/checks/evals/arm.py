"""One arm's trials, sorted into what counts in a rate and what does not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from qagate.checks.evals.records import Trial, Usage

T = TypeVar("T")
TrialKey = tuple[str, int]
trial_key = attrgetter("task", "trial")

# Of several attempts at one trial, the first in this order counts, so that a retry never helps.
_STANDS = ("failed", "passed", "error")
_STANDS_IN_BASELINE = ("passed", "failed", "error")


class Arm:
    """`unverified` trials lack provenance: they can make the arm invalid, but never count.

    With `tasks` or `most_trials`, what lies beyond them is set aside as `strays`.
    """

    def __init__(
        self,
        name: str,
        trials: Sequence[Trial],
        usage: Sequence[Usage] = (),
        *,
        unverified: Collection[Trial] = (),
        tasks: Collection[str] | None = None,
        most_trials: int | None = None,
        is_baseline: bool = False,
    ) -> None:
        self.name, self.usage, self.unverified = name, usage, unverified
        real = [trial for trial in trials if trial.origin == "real" and not trial.control]
        self.excluded = _without(trials, real)
        self.attempts = real if tasks is None else [trial for trial in real if trial.task in tasks]
        if most_trials is not None:
            self.attempts = [trial for trial in self.attempts if trial.trial <= most_trials]
        self.strays = _without(real, self.attempts)
        self.errors = [trial for trial in self.attempts if trial.status == "error"]
        # The attempts that are not errors, wherever there is more than one.
        self.repeated: dict[TrialKey, list[Trial]] = {}
        self.counted = self._counted(_STANDS_IN_BASELINE if is_baseline else _STANDS)

    def _counted(self, order: Sequence[str]) -> list[Trial]:
        by_key = dict(zip(map(trial_key, self.attempts), self.attempts, strict=True))
        contested: dict[TrialKey, list[Trial]] = {}
        if len(by_key) < len(self.attempts):
            for trial in self.attempts:
                if (last := by_key[key := trial_key(trial)]) is not trial:
                    contested.setdefault(key, [last]).append(trial)
        for key, attempts in contested.items():
            by_key[key] = min(
                attempts, key=lambda trial: (order.index(trial.status), trial in self.unverified)
            )
            if len(graded := [trial for trial in attempts if trial.status != "error"]) > 1:
                self.repeated[key] = graded
        return [trial for trial in by_key.values() if trial not in self.unverified]

    @cached_property
    def scores(self) -> dict[str, tuple[int, int]]:
        """Each task's passes and trials."""
        passes = Counter([trial.task for trial in self.counted if trial.status == "passed"]).get
        trials = Counter([trial.task for trial in self.counted])
        return {task: (passes(task, 0), count) for task, count in trials.items()}


def _without(trials: Sequence[Trial], kept: Sequence[Trial]) -> list[Trial]:
    if len(kept) == len(trials):
        return []
    others = set(kept)
    return [trial for trial in trials if trial not in others]


class Slices:
    """Which slice each task is in, by the word of any arm, so that arms are cut alike."""

    UNNAMED = "(no slice)"

    def __init__(self, arms: Iterable[Arm]) -> None:
        self._of: dict[str, str] = {}
        # Tasks that are given two slices. Each is put in the first by name.
        self.disputed: set[str] = set()
        for arm in arms:
            for trial in arm.attempts:
                if trial.slice and (known := self._of.setdefault(trial.task, trial.slice)) != trial.slice:
                    self.disputed.add(trial.task)
                    self._of[trial.task] = min(known, trial.slice)

    def __bool__(self) -> bool:
        return bool(self._of)

    def divide(self, tasks: Iterable[str], items: Iterable[T]) -> dict[str, list[T]]:
        """`items` by the slice of the task beside each; nothing if no task has a slice."""
        if not self._of:
            return {}
        parts: defaultdict[str, list[T]] = defaultdict(list)
        slice_of, unnamed = self._of.get, self.UNNAMED
        for task, item in zip(tasks, items, strict=True):
            parts[slice_of(task, unnamed)].append(item)
        return dict(sorted(parts.items()))
