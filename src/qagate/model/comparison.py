"""What changed in the tests since the base. It is a kind of check that needs no setting."""

from typing_extensions import TypedDict

from qagate.model.finding import Code

CODES = (
    Code("tests-removed", "Tests that ran at the base have no result now."),
    Code("tests-skipped", "Tests that ran at the base are skipped now."),
    Code("base-missing", "There is no run at the base to compare a suite with."),
)


class BaseFigures(TypedDict):
    # The ref or tag, as it was named.
    name: str
    commit: str


class ComparedRuns(TypedDict):
    suite: str
    level: str | None
    env: dict[str, str]
    # The commit that the base runs tested: the base, or the ancestor that stands in for it.
    commit: str
    base_runs: list[str]
    runs: list[str]


class SomeTests(TypedDict):
    count: int
    tests: list[str]


class ComparisonFigures(TypedDict):
    base: BaseFigures
    suites: list[ComparedRuns]
    added: SomeTests
    removed: SomeTests
    # Moved or renamed, by the ids that they had.
    moved: SomeTests
    skipped: SomeTests
    newly_failing: SomeTests
    already_failing: SomeTests
    fixed: SomeTests
