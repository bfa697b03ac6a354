"""Saved decisions over time, for the terminal."""

from collections.abc import Iterator, Sequence

from qagate.model.values import plural, some_of
from qagate.render.text import one_line
from qagate.text.lines import BLANK, Line, Span, line, section, table
from qagate.views.history import DecisionSummary, Diff, Trends

_BAR = 10


def trend_lines(trends: Trends) -> Iterator[Line]:
    if not trends.decisions:
        yield line("No decision has been saved here; `qagate verify` saves one.")
        return
    yield from table([_row(entry) for entry in trends.decisions])
    flaky = [(one.scenario, plural(one.times, "time"), (some_of(one.tests), "dim")) for one in trends.flaky]
    yield from section("Flakiest scenarios", flaky)
    renewed = [
        (
            one.subject,
            one.code,
            f"renewed {plural(len(one.expires) - 1, 'time')}, from {one.expires[0]} to {one.expires[-1]}",
            (one.owner, "dim"),
        )
        for one in trends.renewed_waivers
    ]
    yield from section("Renewed waivers", renewed)


def diff_lines(diff: Diff) -> Iterator[Line]:
    yield from table(
        [[(word, "dim"), *_row(one)] for word, one in (("from", diff.before), ("to", diff.after))]
    )
    shifts = [(one.id, f"{one.before or 'absent'} → {one.after or 'absent'}") for one in diff.obligations]
    yield from section("Obligations", shifts)
    if diff.new_findings:
        yield from (BLANK, line(("New findings", "bold")), *map(one_line, diff.new_findings))
    yield from section(
        "Findings that are gone", [(one.subject, (one.code, "dim")) for one in diff.gone_findings]
    )
    yield from section("Files that differ", [(path,) for path in diff.files])
    if not (diff.obligations or diff.new_findings or diff.gone_findings):
        yield from (BLANK, line("No state or finding has changed."))


def _row(entry: DecisionSummary) -> Sequence[Span | str]:
    candidate = entry.candidate
    found = (
        plural(entry.blocker_causes, "blocker"),
        plural(entry.warning_causes, "warning"),
        f"{entry.waived:,} waived",
    )
    bar = ("#" * (_BAR * entry.proven // entry.required)).ljust(_BAR, ".") if entry.required else ""
    return (
        entry.evaluated_at[:16].replace("T", " ") + "Z",
        (entry.verdict, "bold green" if entry.verdict == "PASS" else "bold red"),
        entry.gate + (f" ({entry.slice})" if entry.slice else ""),
        (candidate.commit or "")[:7] + ("+edits" if candidate.dirty else ""),
        f"{bar} {entry.proven:,} of {entry.required:,} proven" if bar else "",
        ", ".join(text for text in found if not text.startswith("0 ")),
    )
