"""Findings as the page lists them: each cause first, and then every other finding that the decision names."""

from collections import Counter
from typing import NamedTuple

from qagate.model.decision import Decision
from qagate.model.finding import Effect, Finding
from qagate.render.html.steps import shown_steps
from qagate.views.causes import causes
from qagate.views.paths import MESSAGE, FindingPath, Paths, Step

# The message of such a finding ends with what a test or its runner said.
_QUOTING = ("test-failed", "obligation-failed", "run-failed")


class Card(NamedTuple):
    finding: Finding
    # What names it in the page's address. It is the same in the next report that has this finding.
    link: str
    title: str
    steps: list[Step]
    # Then its heading has a test's own words, whose backticks are not qagate's.
    quotes_test: bool


class Cards(NamedTuple):
    cards: list[Card]
    # How many of the first stand for a cause.
    leading: int
    # The findings with this effect, those that are only counted included.
    total: int


def cards(decision: Decision, paths: Paths, effect: Effect) -> Cards:
    grouped = causes(decision, effect)
    found = [(cause.lead, paths.cause(cause)) for cause in grouped]
    found += [(one, paths.finding(one)) for cause in grouped for one in cause.findings[1:]]
    found += [(one, _brief(paths.finding(one))) for one in decision.left_out_briefs if one.effect == effect]
    seen: Counter[str] = Counter()
    made = []
    for finding, path in found:
        link = f"{effect}:{finding.code}:{finding.subject}"
        seen[link] += 1
        made.append(_card(finding, link if seen[link] == 1 else f"{link}~{seen[link]}", path))
    return Cards(made, len(grouped), decision.count(effect))


def _brief(path: FindingPath) -> FindingPath:
    """There may be ten thousand of these, and an obligation's whole path is behind its cell."""
    steps = [one for one in path.steps if one.label in ("where", "next", "waived by")]
    return path._replace(steps=[*steps, Step("cut", "there are too many like this to show each in full")])


def _card(finding: Finding, link: str, path: FindingPath) -> Card:
    # The heading has the finding's message, and the page draws the timeline itself.
    log = next((index for index, step in enumerate(path.steps) if step.label == "log"), 0)
    others = [*path.steps[:log], *path.steps[log + len(finding.timeline) :]] if log else path.steps
    steps = shown_steps(step for step in others if step.label != "what")
    quotes_test = finding.code in _QUOTING or any(step.label == MESSAGE for step in steps)
    return Card(finding, link, path.title, steps, quotes_test)
