"""Tasks in groups: by their slice, or by the value of one label."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from qagate.checks.evals.arm import Arm

T = TypeVar("T")


class Grouping:
    """Which group each task is in, by the word of any arm, so that arms are cut alike.

    With no `label` the groups are the slices. It `is_gated` if the thresholds must hold in each group.
    """

    def __init__(self, arms: Iterable[Arm], label: str | None = None, *, is_gated: bool = False) -> None:
        self.label, self.is_gated = label, is_gated
        self.of: dict[str, str] = {}
        # Tasks that are put in two groups. Each is in the first by name.
        self.disputed: set[str] = set()
        for arm in arms:
            for trial in arm.attempts:
                value = trial.labels.get(label) if label else trial.slice
                if value and (known := self.of.setdefault(trial.task, value)) != value:
                    self.disputed.add(trial.task)
                    self.of[trial.task] = min(known, value)

    def __bool__(self) -> bool:
        return bool(self.of)

    def divide(self, tasks: Iterable[str], items: Iterable[T]) -> dict[str, list[T]]:
        """`items` by the group of the task beside each; nothing if no task is in one."""
        if not self.of:
            return {}
        parts: defaultdict[str, list[T]] = defaultdict(list)
        group_of, unnamed = self.of.get, f"(no {self.label or 'slice'})"
        for task, item in zip(tasks, items, strict=True):
            parts[group_of(task, unnamed)].append(item)
        return dict(sorted(parts.items()))

    def where(self, group: str) -> str:
        """The words that narrow a message to one group."""
        return f" with `{self.label}` `{group}`" if self.label else f" in the slice `{group}`"
