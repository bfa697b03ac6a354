"""What is left to prove, one obligation at a time."""

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from qagate.model.decision import State
from qagate.model.deferred import dataclass

# The columns of the sheet that testers fill in. Programs may go by position, so new ones come last.
COLUMNS = (
    *("obligation", "title", "commit", "status", "by", "date", "reviewer", "reason", "artifact", "facts"),
    *("steps", "related", "pass_needs", "expected", "actual", "note", "defects", "tree"),
)
# Stands for the tester of a row that was left empty, since only a result with `by` is manual.
NOBODY = "nobody"


class BlankSheet(NamedTuple):
    """Rows to fill in. Each of `facts` has a column of its own."""

    facts: tuple[str, ...]
    rows: list[Mapping[str, str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChecklistItem:
    obligation: str
    scenario: str
    title: str = ""
    assertion: str = ""
    steps: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    priority: str
    # Several levels mean that any one is enough.
    levels: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    manual: bool
    required: bool
    state: State
    # Whether it stands in the way of the release. A waived obligation does not.
    open: bool
    why: str
    # What closes it: a command where one can, or else a sentence. Empty if it is not open.
    command: str

    @property
    def numbered_steps(self) -> list[str]:
        return [f"{number}. {step}" for number, step in enumerate(self.steps, 1)]
