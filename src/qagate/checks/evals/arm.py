"""One arm's trials, sorted into what counts in a rate and what does not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from qagate.checks.evals.accounts import Accounts
from qagate.checks.evals.records import Trial, TrialKey, Usage, trial_key

# Of several attempts at one trial, the first in this order counts, so that a retry never helps.
_STANDS = ("failed", "passed", "error")
_STANDS_IN_BASELINE = ("passed", "failed", "error")


class Arm:
    """`unverified` trials lack provenance: they can make the arm invalid, but never count.

    With `tasks` or `most_trials`, what lies beyond them is set aside as `strays`. The trials of the tasks in
    `prefix` are an arm of their own, which counts in this one's costs and in none of its rates.
    """

    def __init__(
        self,
        name: str,
        trials: Sequence[Trial],
        usage: Sequence[Usage] = (),
        *,
        unverified: Collection[Trial | Usage] = (),
        tasks: Collection[str] | None = None,
        prefix: Collection[str] = (),
        most_trials: int | None = None,
        is_baseline: bool = False,
        usage_names_trials: bool = True,
    ) -> None:
        self.name, self.unverified = name, unverified
        real = [trial for trial in trials if trial.origin == "real" and not trial.control]
        self.excluded = _without(trials, real)
        self.attempts = real if tasks is None else [trial for trial in real if trial.task in tasks]
        if most_trials is not None:
            self.attempts = [trial for trial in self.attempts if trial.trial <= most_trials]
        self.strays: list[Trial] = _without(real, self.attempts)
        self.errors = [trial for trial in self.attempts if trial.status == "error"]
        # The attempts that are not errors, wherever there is more than one.
        self.repeated: dict[TrialKey, list[Trial]] = {}
        self.counted = self._counted(_STANDS_IN_BASELINE if is_baseline else _STANDS)
        self.accounts = Accounts(
            self.attempts, usage if usage_names_trials else (), unverified, self.excluded
        )
        # What was spent in no trial.
        self.usage: Sequence[Usage] = self.accounts.rest if usage_names_trials else usage
        self.prefix: Arm | None = None
        if prefix:
            self.prefix = Arm(
                name,
                self.strays,
                self.usage,
                unverified=unverified,
                tasks=prefix,
                most_trials=most_trials,
                is_baseline=is_baseline,
            )
            self.strays, self.usage = self.prefix.strays, self.prefix.usage
        # The part of that which names a trial, though the arm has no such trial.
        self.unmatched_usage = [record for record in self.usage if usage_names_trials and record.task]

    @property
    def stages(self) -> "tuple[Arm, ...]":
        """Its prefix, if it has one, and itself."""
        return (self.prefix, self) if self.prefix else (self,)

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

    @cached_property
    def by_config(self) -> list[list[Trial]]:
        """Its graded attempts and its prefix's. Those of one shape share the very mapping, so there are few.

        An attempt that was an error may have ended before it had its settings.
        """
        alike = defaultdict(list)
        for stage in self.stages:
            for trial in stage.attempts:
                if trial.status != "error":
                    alike[id(trial.config)].append(trial)
        return [*alike.values()]

    @cached_property
    def setbacks(self) -> dict[str, list[Trial]]:
        """By task, the trials that count and did not pass."""
        by_task = defaultdict(list)
        for trial in self.counted:
            if trial.status != "passed":
                by_task[trial.task].append(trial)
        return dict(by_task)


def _without(trials: Sequence[Trial], kept: Sequence[Trial]) -> list[Trial]:
    if len(kept) == len(trials):
        return []
    others = set(kept)
    return [trial for trial in trials if trial not in others]
