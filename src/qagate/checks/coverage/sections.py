"""Coverage as the reports show it."""

from collections.abc import Iterator, Mapping

from qagate.checks.coverage import spans
from qagate.checks.coverage.merging import Covered
from qagate.checks.kind import Annotation
from qagate.model.coverage import CoverageFigures
from qagate.model.values import plural, some_of
from qagate.text.lines import Line, aside, labelled, line

_FILES_SHOWN = 10


def figure_lines(figures: Mapping[str, CoverageFigures]) -> Iterator[Line]:
    for name, own in figures.items():
        title = "Coverage" if own["passed"] is None else f"Coverage of {name}"
        yield line((title, "bold"), f"  {share_text(own['hit'], own['total'])}", _floor(own["min"]))
        if own["total"]:
            yield from _details(own)


def summary_text(own: CoverageFigures, name: str) -> str:
    text = (name and f"{name}: ") + share_text(own["hit"], own["total"])
    text += f", at least {own['min']:g}%" if own["min"] else ""
    if own["changed"] and own["changed"]["total"]:
        text += f"; of the changed lines, {changed_text(own)}"
    return text


def _details(own: CoverageFigures) -> Iterator[Line]:
    if changed := own["changed"]:
        yield labelled("changed", changed_text(own), _floor(own["min_changed"]))
        missed = list(changed["missed"].items())
        for index, (path, lines) in enumerate(missed[:_FILES_SHOWN]):
            yield labelled("" if index else "missed", f"{path}: {lines_text(lines, 12)}")
        if len(missed) > _FILES_SHOWN:
            yield labelled("", (f"and in {plural(len(missed) - _FILES_SHOWN, 'more file')}", "dim"))
    if base := own["base"]:
        limit = aside(f"may drop by {own['max_drop']:g}")
        yield labelled("at the base", share_text(base["hit"], base["total"]), limit)
    if own["unmeasured"]:
        yield labelled("unmeasured", some_of(own["unmeasured"]))
    if own["unmatched"]:
        yield labelled("left out", f"{plural(own['unmatched'], 'path')} that git does not track")


def annotations(figures: Mapping[str, CoverageFigures]) -> Iterator[Annotation]:
    """One for each stretch of changed lines that did not run, however many checks have it."""
    missed: dict[str, set[int]] = {}
    for changed in filter(None, (own["changed"] for own in figures.values())):
        for path, lines in changed["missed"].items():
            missed.setdefault(path, set()).update(lines)
    for path in sorted(missed):
        for first, last in spans.of_lines(missed[path]):
            which = f"line {first}" if first == last else f"lines {first} to {last}"
            yield Annotation(path, first, last, "Not covered", f"No test ran {which}.")


def share_text(hit: int, total: int) -> str:
    return f"{Covered(hit, total)} ({hit:,} of {total:,})" if total else "nothing was measured"


def changed_text(own: CoverageFigures) -> str:
    changed = own["changed"]
    return (
        share_text(changed["hit"], changed["total"])
        if changed and changed["total"]
        else "no measured line changed"
    )


def lines_text(lines: list[int] | str, most: int) -> str:
    found = spans.parsed([lines]) if isinstance(lines, str) else spans.of_lines(lines)
    rest = spans.count(found[most:])
    return spans.written(found[:most]).replace(",", ", ") + (f" and {rest:,} more" if rest else "")


def _floor(least: float | None) -> tuple[str, str]:
    return aside(least and f"at least {least:g}%")
