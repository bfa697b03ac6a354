"""A line for each thing that was judged: the tests, and then each kind of check."""

from qagate.checks.kind import figures_in, load_kind
from qagate.checks.registry import COMPARISON
from qagate.model.decision import Counts, Decision
from qagate.views.phrases import counts_text


def judged(decision: Decision) -> list[tuple[str, str]]:
    """Each with its label, such as `coverage`."""
    shown = figures_in(decision)
    checks = [(kind.key, text) for kind, figures in shown for text in load_kind(kind).summary(figures)]
    # A gate of checks alone has no tests to speak of.
    if checks and decision.test_counts == decision.commands == Counts():
        return checks
    compared = [(key, text) for key, text in checks if key == COMPARISON.key]
    tests = "; ".join([counts_text(decision), *(text for _, text in compared)])
    return [("tests", tests), *(one for one in checks if one not in compared)]
