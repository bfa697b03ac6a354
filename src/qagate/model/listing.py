"""The tests, as `qagate tests` lists them."""

from qagate.model.decision import State
from qagate.model.deferred import dataclass


@dataclass(frozen=True, slots=True)
class LinkedScenario:
    id: str
    # As a phrase: "its name", a tag, or the glob that matched.
    linked_by: str


@dataclass(frozen=True, slots=True)
class SourceCounts:
    """On how many of the last sources a test ran, and on how many of those it flaked, or only failed."""

    sources: int = 0
    flaked: int = 0
    failed: int = 0
    last_flaked: str | None = None


@dataclass(frozen=True, slots=True)
class ListedTest:
    id: str
    suite: str | None
    # On the candidate. It is `missing` for a test that is known only from the past.
    outcome: State
    scenarios: tuple[LinkedScenario, ...]
    history: SourceCounts
