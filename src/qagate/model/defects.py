"""Known defects."""

from dataclasses import dataclass
from typing import Annotated

from qagate.model.fields import Name, Names, Section, one_of

SEVERITIES = ("blocker", "critical", "major", "minor")
# `fixed` is absent on purpose: a fix that nobody has verified is still open.
_CLOSED = frozenset({"closed", "done", "verified", "resolved", "duplicate", "rejected"})

Severity = Annotated[str, one_of(*SEVERITIES)]


@dataclass(frozen=True)
class Defect(Section):
    id: Name
    severity: Severity
    status: Name
    title: str = ""
    scenarios: Names = ()

    @property
    def closed(self) -> bool:
        return self.status.casefold() in _CLOSED
