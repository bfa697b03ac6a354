"""Proposed additions to the catalog and the waivers. They have no effect until a person confirms them."""

from dataclasses import fields
from typing import Annotated, Any

from qagate.model.catalog import RISK_LEVELS
from qagate.model.deferred import dataclass
from qagate.model.fields import Name, Names, Section, Version, one_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal(Section):
    """Why something is proposed. `confidence`, from 0 to 1, orders proposals and does nothing else."""

    reason: Name
    references: Names = ()
    confidence: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.confidence <= 1:
            raise ValueError("`confidence` is a number from 0 to 1")

    def entry(self) -> dict[str, Any]:
        """What it adds, as a catalog would state it."""
        notes = Proposal.__dataclass_fields__
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name not in notes}
        return {key: value for key, value in values.items() if value}


@dataclass(frozen=True, slots=True, kw_only=True)
class ProposedLink(Proposal):
    scenario: Name
    covers: Names


@dataclass(frozen=True, slots=True, kw_only=True)
class ProposedScenario(Proposal):
    id: Name
    priority: Name
    title: str = ""
    assertion: str = ""
    owner: str = ""
    levels: Names = ()
    covers: Names = ()
    tests: Names = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ProposedRisk(Proposal):
    id: Name
    level: Annotated[str, one_of(*RISK_LEVELS)]
    title: str = ""
    scenarios: Names = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ProposedWaiver(Proposal):
    """Its `reason` becomes the waiver's."""

    code: Name
    subject: Name
    owner: Name
    expires: Name
    follow_up: Name | None = None

    def entry(self) -> dict[str, Any]:
        return {"code": self.code, "subject": self.subject, "reason": self.reason} | Proposal.entry(self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft(Section):
    """`basis` is the digest of the revision and the catalog that it was derived from."""

    version: Version = 1
    basis: Name
    links: tuple[ProposedLink, ...] = ()
    scenarios: tuple[ProposedScenario, ...] = ()
    risks: tuple[ProposedRisk, ...] = ()
    waivers: tuple[ProposedWaiver, ...] = ()


@dataclass(frozen=True, slots=True)
class Confirmation:
    """What a draft added, and the files that were changed."""

    files: tuple[str, ...]
    links: tuple[ProposedLink, ...]
    scenarios: tuple[ProposedScenario, ...]
    risks: tuple[ProposedRisk, ...]
    waivers: tuple[ProposedWaiver, ...]
