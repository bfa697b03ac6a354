"""Exceptions that someone has granted, for a reason and until a date."""

import re
from datetime import date
from typing import Annotated

from qagate.model.deferred import dataclass
from qagate.model.fields import Name, Parsed, Section
from qagate.model.values import DAY, parse_object_id, parse_time

# The one waiver that is not named after a finding: it excuses the failures and flakes of some tests.
QUARANTINE = "quarantine"


def _parse_date(value: object) -> str:
    """Only with the year first, since 03/04/2026 is a different day in different countries."""
    match = re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", str(value).strip())
    try:
        if match:
            return date(int(match[1]), int(match[2]), int(match[3])).isoformat()
    except ValueError:
        pass
    raise ValueError(f"`{value}` is not a date with the year first, such as 2026-12-31")


@dataclass(frozen=True)
class Waiver(Section):
    code: Name
    subject: Name
    reason: Name
    owner: Name
    expires: Annotated[str, Parsed(_parse_date, {"type": "string", "format": "date"})]
    follow_up: Name | None = None
    approver: Name | None = None

    def __post_init__(self) -> None:
        if self.code == "source-changed":
            self.change()

    def change(self) -> tuple[str, str]:
        """The two commits of a `source-changed` waiver."""
        start, dots, end = self.subject.partition("..")
        if not dots:
            raise ValueError("the subject of a source-changed waiver is FROM..TO, two commit ids")
        return parse_object_id(start.strip()), parse_object_id(end.strip())

    def expired(self, now: float) -> bool:
        return now >= parse_time(self.expires) + DAY

    def days_left(self, now: float) -> int:
        """How many UTC dates ahead it expires."""
        return int(parse_time(self.expires) // DAY - now // DAY)
