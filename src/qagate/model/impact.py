"""What a change touches, and what it leaves to prove."""

from typing import Literal

from qagate.model.decision import Candidate, State
from qagate.model.deferred import dataclass


@dataclass(frozen=True, slots=True)
class Change:
    """A file; or else a catalog entry, closed defect or signal, with its `id` and the file that holds it."""

    kind: Literal["file", "entry", "defect", "signal"]
    path: str
    id: str | None
    scenarios: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TouchedScenario:
    id: str
    title: str
    priority: str
    # The paths of the files, and the ids of the other changes, that touch it.
    because: tuple[str, ...]
    required: bool
    proven: bool


@dataclass(frozen=True, slots=True)
class TouchedConcern:
    """A requirement or a risk, and those of its scenarios that are touched."""

    id: str
    title: str
    scenarios: tuple[str, ...]
    verified: bool


@dataclass(frozen=True, slots=True)
class OpenObligation:
    id: str
    scenario: str
    state: State
    required: bool
    manual: bool
    suites: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Guess:
    """A scenario that may cover a file. `confidence` orders guesses, and means nothing else."""

    scenario: str
    reason: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Unmapped:
    """A changed file that no scenario covers. `suggestions` are the scenarios of its `guesses`."""

    path: str
    deleted: bool
    suggestions: tuple[str, ...]
    guesses: tuple[Guess, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Impact:
    version: Literal[1] = 1
    gate: str
    since: str
    candidate: Candidate
    changes: tuple[Change, ...]
    scenarios: tuple[TouchedScenario, ...]
    requirements: tuple[TouchedConcern, ...]
    risks: tuple[TouchedConcern, ...]
    obligations: tuple[OpenObligation, ...]
    suites: tuple[str, ...]
    needs_review: tuple[Unmapped, ...]
    # Files under some scenario's `covers` that are no part of the change until they are added to git.
    untracked: tuple[Change, ...] = ()
