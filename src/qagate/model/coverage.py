"""The `coverage` kind: its check, its record, its figures and its codes."""

from typing import Annotated, Any, Literal, cast

from typing_extensions import TypedDict

from qagate.model.check import Check
from qagate.model.deferred import dataclass
from qagate.model.fields import Name, Names, Parsed
from qagate.model.finding import Code
from qagate.model.records import CheckRecord, PastRecord


def _parse_percentage(value: object) -> float:
    try:
        number = float(str(value).strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise ValueError(f"`{value}` is not a percentage from 0 to 100")
    return number


Percentage = Annotated[
    float, Parsed(_parse_percentage, {"type": ["number", "string"], "minimum": 0, "maximum": 100})
]
# How many tracked files a path was found to mean.
Match = Literal["one", "none", "several"]


@dataclass(frozen=True, kw_only=True)
class CoverageCheck(Check):
    name: Name
    files: Names = ()
    min: Percentage | None = None
    min_changed: Percentage | None = None
    max_drop: Percentage | None = None
    scenario: Name | None = None
    level: Name | None = None

    @property
    def needs_base(self) -> bool:
        return self.min_changed is not None

    def source_patterns(self) -> dict[str, tuple[str, ...]]:
        return {"files": self.files}


@dataclass(slots=True, kw_only=True, eq=False)
class Coverage(CheckRecord):
    """What one report says of one file. Lines stay text, which costs little in a run that is stale."""

    is_testing = False
    lapses = True

    path: str
    # Such as "1-4,7".
    hit: str = ""
    missed: str = ""
    # In place of lines, Go's blocks: each is "LINE.COLUMN,LINE.COLUMN:STATEMENTS", with spaces between.
    hit_blocks: str = ""
    missed_blocks: str = ""
    # The report's source roots, until `path` has been looked for among the files that were tested.
    roots: tuple[str, ...] = ()
    # With "one", `path` is that file, from the repository's root. With "several", `candidates` are those.
    match: Match | None = None
    candidates: tuple[str, ...] = ()

    @classmethod
    def from_past(cls, record: PastRecord) -> "Coverage":
        path, match, hit, missed, hit_blocks, missed_blocks, *roots = cast(tuple[Any, ...], record)
        return cls(
            path=path,
            match=match,
            hit=hit,
            missed=missed,
            hit_blocks=hit_blocks,
            missed_blocks=missed_blocks,
            roots=tuple(roots),
        )

    def as_past(self) -> PastRecord:
        return self.path, self.match, self.hit, self.missed, self.hit_blocks, self.missed_blocks, *self.roots


class ChangedFigures(TypedDict):
    hit: int
    total: int
    missed: dict[str, list[int]]


class FileFigures(TypedDict):
    path: str
    hit: int
    total: int
    # Such as "1-4,7".
    missed: str


class BaseCoverage(TypedDict):
    commit: str
    hit: int
    total: int


class CoverageFigures(TypedDict):
    hit: int
    total: int
    # The paths that warn.
    unmeasured: list[str]
    # How many paths in the reports mean no tracked file.
    unmatched: int
    # Null with no base.
    changed: ChangedFigures | None
    # Null unless `max_drop` had something to compare with.
    base: BaseCoverage | None
    # Of the `file_count` measured files, the thousand that missed most lines, the worst first.
    files: list[FileFigures]
    file_count: int
    min: float | None
    min_changed: float | None
    max_drop: float | None
    # Null if no check judges it.
    passed: bool | None


CODES = (
    Code("coverage-missing", "A check has no fresh coverage of its files.", "test", closed_by_running=True),
    Code("coverage-low", "Too few of the lines ran.", "test"),
    Code("coverage-changed", "Too few of the lines that changed since the base ran.", "test"),
    Code("coverage-dropped", "Coverage has fallen too far below the base's.", "test"),
    Code("coverage-unmeasured", "A source file is in no coverage report.", "test"),
    Code("coverage-ambiguous", "A path in a coverage report could mean several files.", "test"),
)
