"""One thing that a rule found, and what is known of every finding with its code."""

from typing import Literal, NamedTuple

from qagate.model.deferred import dataclass
from qagate.model.location import Location

Effect = Literal["block", "warn", "waived"]
# The worst first.
EFFECTS: tuple[Effect, ...] = ("block", "warn", "waived")
# What a finding's subject names. A check counts as a test, since it ends as one result.
Subject = Literal[
    "input", "run", "test", "obligation", "scenario", "defect", "risk", "requirement", "change", "waiver"
]


class Code(NamedTuple):
    name: str
    meaning: str
    about: Subject | None = None
    # A waiver accepts a known shortfall. Where the evidence itself cannot be trusted, none applies.
    waivable: bool = True
    # It says that evidence is lacking. Any other code says what the evidence showed, and needs a person.
    closed_by_running: bool = False


@dataclass(frozen=True, slots=True)
class Moment:
    """One event of a log, in the few around a finding."""

    line: int | None
    time: str | None
    summary: str
    at_fault: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    code: str
    effect: Effect = "block"
    subject: str
    message: str
    fix: str
    sources: tuple[Location, ...] = ()
    # The scenarios that it is about; their priorities decide whether it can be waived.
    scenarios: tuple[str, ...] = ()
    # The suites whose runs it is about, or that could close it.
    suites: tuple[str, ...] = ()
    # Source files that it is about, from the repository's root.
    files: tuple[str, ...] = ()
    timeline: tuple[Moment, ...] = ()
    # For a waived finding, the index of its waiver among the decision's.
    waiver: int | None = None
    # All that a test said, where no obligation's evidence holds it. `message` has only its headline.
    test_message: str | None = None
