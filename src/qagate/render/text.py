"""A decision for the terminal: the verdict first, then what blocks, why, and what to do."""

from collections.abc import Iterator

from qagate.checks.kind import figures_in, load_kind
from qagate.model.decision import Decision
from qagate.model.finding import Effect, Finding
from qagate.model.values import plural
from qagate.render.proven import proven_lines
from qagate.text.lines import BLANK, Line, Span, aside, labelled, line, plain
from qagate.views.causes import Cause, cause_count, causes
from qagate.views.paths import MESSAGE, FindingPath, Paths
from qagate.views.phrases import consequences_text, judged, left_out_notes, summary

MARKS: dict[str, Span] = {
    "block": ("✗ ", "bold red"),
    "warn": ("! ", "bold yellow"),
    "waived": ("~ ", "cyan"),
    "passed": ("✓ ", "bold green"),
    "open": ("· ", "dim"),
}
_STYLES = {"cause": "bold", "advice": "cyan", "minor": "dim", None: ""}
_PATHS_SHOWN = 4
_LINES_SHOWN = 10
_NOUNS = {"block": "more blocker", "warn": "more warning", "waived": "more waived finding"}


def render(decision: Decision) -> str:
    return plain(report(decision))


def report(decision: Decision) -> Iterator[Line]:
    yield headline(decision)
    yield from (labelled(label, text) for label, text in judged(decision))
    paths = Paths(decision, most=2)
    for cause in causes(decision, "block")[:_PATHS_SHOWN]:
        yield BLANK
        yield from path_lines(paths.cause(cause))
    sections = [_brief(decision, "block", _PATHS_SHOWN), _brief(decision, "warn"), _brief(decision, "waived")]
    for section in (*sections, *_details(decision), proven_lines(decision), _footer(decision)):
        if section:
            yield BLANK
            yield from section


def brief(decision: Decision) -> list[Line]:
    """The verdict and its warnings."""
    return [headline(decision), *_brief(decision, "warn")]


def headline(decision: Decision) -> Line:
    style = "bold green" if decision.passed else "bold red"
    return line((decision.verdict, style), "  ", " · ".join(summary(decision)))


def path_lines(path: FindingPath) -> Iterator[Line]:
    title = path.title and f"  {path.title}"
    yield Line((MARKS[path.mark],), ((path.subject, "bold"), (title, ""), aside(path.tag)))
    for step in path.steps:
        first, *rest = step.text.split("\n") if step.label == MESSAGE else [step.text]
        yield labelled(step.label, (first, _STYLES[step.stress]), aside(step.aside))
        yield from (labelled("", text) for text in rest)


def one_line(finding: Finding) -> Line:
    place = finding.sources[0] if finding.sources else ""
    place = "" if str(place) == finding.subject else place
    body = (finding.subject, "bold"), (f"  {finding.message}", ""), aside(finding.code), aside(place)
    return Line((MARKS[finding.effect],), body)


def _cause_line(cause: Cause) -> Line:
    lead, body = one_line(cause.lead)
    also = consequences_text(cause)
    return Line(lead, (*body, aside(also and f"also {also}")))


def _brief(decision: Decision, effect: Effect, skipped: int = 0) -> list[Line]:
    shown = causes(decision, effect)[skipped : skipped + _LINES_SHOWN]
    lines = list(map(_cause_line, shown))
    if (rest := cause_count(decision, effect) - skipped - len(shown)) > 0:
        lines.append(line((f"  and {plural(rest, _NOUNS[effect])}", "dim")))
    return lines


def _details(decision: Decision) -> Iterator[list[Line]]:
    """The section of each kind that has more to say than its lines under the verdict."""
    for registration, figures in figures_in(decision):
        kind = load_kind(registration)
        if len(lines := kind.lines(figures)) > len(kind.summary(figures)):
            yield lines


def _footer(decision: Decision) -> list[Line]:
    return [line((f"{why}: {names}", "dim")) for why, names in left_out_notes(decision)]
