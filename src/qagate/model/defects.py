"""Known defects."""

from typing import Annotated

from qagate.model.deferred import dataclass
from qagate.model.fields import Name, Names, Section, one_of

SEVERITIES = ("blocker", "critical", "major", "minor")
# `fixed` is absent on purpose: a fix that nobody has verified is still open.
_CLOSED = frozenset({"closed", "done", "verified", "resolved", "duplicate", "rejected"})

# What teams that work in Chinese write, with the words that they stand for.
SEVERITY_TWINS = {
    "致命": "blocker",
    "阻塞": "blocker",
    "严重": "critical",
    "主要": "major",
    "一般": "major",
    "次要": "minor",
    "轻微": "minor",
}
STATUS_TWINS = {"已关闭": "closed", "已修复": "fixed"}

Severity = Annotated[str, one_of(*SEVERITIES)]


@dataclass(frozen=True)
class Defect(Section):
    id: Name
    severity: Annotated[str, one_of(*SEVERITIES, twins=SEVERITY_TWINS)]
    status: Name
    title: str = ""
    scenarios: Names = ()

    @property
    def closed(self) -> bool:
        return self.status.casefold() in _CLOSED
