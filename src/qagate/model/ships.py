"""The files that ship: each must have been built from the candidate, and be the one that was tested."""

from typing import Annotated

from qagate.model.check import Check
from qagate.model.deferred import dataclass
from qagate.model.fields import SCALAR, Parsed, parse_name
from qagate.model.finding import Code

CODES = (
    Code("build-missing", "A `ships` pattern matches no file.", closed_by_running=True),
    Code("build-unknown", "No build of this code produced a file that ships.", closed_by_running=True),
    Code("build-untested", "A file that ships is not the one that a suite tested.", closed_by_running=True),
)


@dataclass(frozen=True)
class ShipCheck(Check):
    """A gate states only its pattern, which is its name."""

    name: str
    scenario: str | None = None
    level: str | None = None


ShipPattern = Annotated[ShipCheck, Parsed(lambda value: ShipCheck(parse_name(value)), SCALAR)]


@dataclass(frozen=True, slots=True)
class ShippedFile:
    # From the policy's folder.
    path: str
    sha256: str
    # The suites with a run that counts, and that produced or used exactly these bytes.
    built_by: tuple[str, ...] = ()
    used_by: tuple[str, ...] = ()
