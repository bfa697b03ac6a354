"""A toy kind, `sizes`: no file of the release may grow past its size in an earlier release."""

from dataclasses import dataclass

from qagate.model.check import Check
from qagate.model.fields import Name
from qagate.model.finding import Code

CODES = (
    Code("size-missing", "A file's size was not recorded.", about="test", closed_by_running=True),
    Code("size-grew", "A file is larger than in the release before.", about="test"),
)


@dataclass(frozen=True, kw_only=True)
class SizeCheck(Check):
    name: Name
    since: Name
    scenario: Name | None = None
    level: Name | None = None
