"""A scan's figures in words, for the terminal and the page."""

from collections.abc import Mapping

from qagate.model.scans import SEVERITIES, ScanFigures
from qagate.text.lines import Line, aside, labelled, line


def figure_lines(figures: Mapping[str, ScanFigures]) -> list[Line]:
    lines = []
    for name, one in figures.items():
        tools = "" if one["tools"] == [name] else ", ".join(one["tools"])
        lines.append(line((f"Scan {name}", "bold"), aside(tools), aside(limit_text(one))))
        lines.append(labelled("findings", counts_text(one)))
        if change := change_text(one):
            lines.append(labelled("since base", change))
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
