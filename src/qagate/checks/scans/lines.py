"""A scan's figures in words, for the terminal and the page."""

from collections.abc import Iterator, Mapping

from qagate.checks.kind import Annotation
from qagate.model.location import Location
from qagate.model.scans import SEVERITIES, NewFinding, ScanFigures
from qagate.text.lines import Line, aside, labelled, line

_NEW_SHOWN = 10


def figure_lines(figures: Mapping[str, ScanFigures]) -> list[Line]:
    lines = []
    for name, one in figures.items():
        tools = "" if one["tools"] == [name] else ", ".join(one["tools"])
        lines.append(line((f"Scan {name}", "bold"), aside(tools), aside(limit_text(one))))
        lines.append(labelled("findings", counts_text(one)))
        if change := change_text(one):
            lines.append(labelled("since base", change))
        lines += (
            labelled("" if index else "new, allowed", text) for index, text in enumerate(new_texts(one))
        )
        if one["commonest"]:
            lines.append(labelled("commonest", commonest_text(one)))
    return lines


def summary_text(name: str, figures: ScanFigures) -> str:
    found = counts_text(figures).replace("none", "no findings")
    change = change_text(figures)
    return f"{name}: {found}" + (change and f"; {change}")


def counts_text(figures: ScanFigures) -> str:
    if not figures["tools"]:
        return "unknown: there is no fresh scan"
    counts = [f"{figures['findings'][one]:,} {one}" for one in SEVERITIES if figures["findings"][one]]
    suppressed = f"; {figures['suppressed']:,} suppressed" if figures["suppressed"] else ""
    return (", ".join(counts) or "none") + suppressed


def limit_text(figures: ScanFigures) -> str:
    if figures["block"] is None:
        return "no check judges it"
    new = "new " if figures["only"] == "new" else ""
    return f"blocks on {new}findings from {figures['block']} up"


def change_text(figures: ScanFigures) -> str:
    return "" if figures["new"] is None else f"{figures['new']:,} new, {figures['fixed']:,} fixed"


def commonest_text(figures: ScanFigures) -> str:
    return ", ".join(f"{one['rule']} ({one['count']:,})" for one in figures["commonest"])


def new_texts(figures: ScanFigures) -> list[str]:
    """The new findings that do not block. Each one that does is a finding of qagate's."""
    found = figures.get("new_allowed", [])
    texts = [
        (f"{Location(one['path'], one['line'] or None)}  " if one["path"] else "") + _new_text(one)
        for one in found[:_NEW_SHOWN]
    ]
    rest = len(found[_NEW_SHOWN:]) + figures.get("new_allowed_left_out", 0)
    return [*texts, f"and {rest:,} more"] if rest else texts


def annotations(figures: Mapping[str, ScanFigures]) -> Iterator[Annotation]:
    for own in figures.values():
        for one in own.get("new_allowed", ()):
            if one["path"]:
                at = one["line"] or 1
                yield Annotation(one["path"], at, at, "New in a scan", _new_text(one))


def _new_text(one: NewFinding) -> str:
    return f"{one['rule']} ({one['severity']}) {one['message']}".rstrip()
