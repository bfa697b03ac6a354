"""The list of tests, for the terminal."""

from collections import Counter
from collections.abc import Sequence

from qagate.model.listing import ListedTest, SourceCounts
from qagate.model.values import plural, state_text
from qagate.text.lines import BLANK, Line, Span, aside, line

_STYLES = {"failed": "bold red", "flaky": "yellow", "passed": "green"}


def listing_lines(tests: Sequence[ListedTest]) -> list[Line]:
    if not tests:
        return [line("No test matches.")]
    counts = Counter(state_text(test.outcome) for test in tests)
    total = f"{plural(len(tests), 'test')}: " + ", ".join(
        f"{number:,} {state}" for state, number in counts.items()
    )
    widest = max(map(len, counts))
    return [*(_test_line(test, widest) for test in tests), BLANK, line(total)]


def _test_line(test: ListedTest, widest: int) -> Line:
    outcome: Span = f"{state_text(test.outcome):<{widest}}  ", _STYLES.get(test.outcome, "dim")
    links = ", ".join(f"{one.id} (by {one.linked_by})" for one in test.scenarios)
    body = (
        (test.id, ""),
        aside(test.suite or ""),
        (links and f"  {links}", "cyan"),
        aside(_history_text(test.history)),
    )
    return Line((outcome,), body)


def _history_text(history: SourceCounts) -> str:
    parts = [
        f"{verb} on {number}"
        for verb, number in (("flaked", history.flaked), ("failed", history.failed))
        if number
    ]
    return f"{' and '.join(parts)} of its last {plural(history.sources, 'source')}" if parts else ""
