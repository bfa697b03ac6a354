"""A decision as Markdown, for a pull request's comment or a job's summary.

One screen says what the change does to the evidence, and what blocks. All else is folded.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from qagate.checks.kind import figures_in, load_kind
from qagate.model.comparison import ComparisonFigures, SomeTests
from qagate.model.decision import MARKER, Decision
from qagate.model.finding import Effect, Finding
from qagate.model.values import plural, some_of
from qagate.model.waivers import QUARANTINE
from qagate.render.markup import as_code, fenced, folded, prose
from qagate.render.proven import Share, proven_table
from qagate.render.text import MARKS
from qagate.text.lines import inert
from qagate.views.causes import Cause, cause_count, causes
from qagate.views.paths import Paths
from qagate.views.phrases import consequences_text, judged, left_out_notes, summary, waiver_text
from qagate.views.signoff import signoff_caption, signoff_rows

# A comment on GitHub holds 65,536 characters; this leaves room for a few lines around the report.
COMMENT_BYTES = 64_000

# How many of anything stand on the first screen, and how long each may be there.
_UNFOLDED = 3
_UNFOLDED_CHARS = 200
_JUDGED_SHOWN = 8
_STRETCHES_SHOWN = 6
_PATHS_SHOWN = 10
# How many of anything a fold lists: the first of these that fits.
_LISTED = (1000, 200, 50, 10, 3, 0)
_NOUNS: dict[Effect, str] = {"block": "blocker", "warn": "warning", "waived": "waived finding"}
_SIGNOFF = "### Sign-off record"


def render(decision: Decision) -> str:
    return within(decision, COMMENT_BYTES)


def within(decision: Decision, size: int) -> str:
    """As much as fits in `size` bytes, with a count of what does not. The verdict is there regardless."""
    for blocks in _layouts(decision):
        # `--format markdown` prints this into a CI log.
        text = inert("\n\n".join(blocks)) + "\n"
        if len(text.encode()) <= size:
            break
    return text


def _layouts(decision: Decision) -> Iterator[list[str]]:
    """The fullest first."""
    verdict = f"<!-- {MARKER} -->\n## {'✅' if decision.passed else '⛔'} {decision.verdict}"
    head = [verdict, "**qagate** · " + " · ".join(map(prose, summary(decision)))]
    paths, found = Paths(decision, most=2), {effect: causes(decision, effect) for effect in _NOUNS}
    screen = [*head, "\n".join(_overview(decision)), *_blockers(decision, found["block"])]
    figures, record = list(_figures(decision)), list(_signoff_record(decision))
    # Half a record must not be filed for the whole, so one that does not fit is left out.
    absent = [_SIGNOFF, "It does not fit here. The HTML report has all of it."] if record else []
    choices = [
        *((listed, figures + record) for listed in _LISTED if record and listed >= _PATHS_SHOWN),
        *((listed, figures + absent) for listed in _LISTED),
        (_PATHS_SHOWN, absent),
        (0, absent),
    ]
    for listed, rest in choices:
        folds = [block for own in found.items() for block in _findings(decision, paths, *own, listed)]
        yield [*screen, *folds, *_changed_tests(decision, listed), *rest, *_footer(decision)]
    yield head
    yield [verdict]


def _overview(decision: Decision) -> Iterator[str]:
    """A line for each thing that was judged, and then the names and places behind their numbers."""
    lines = judged(decision)
    for label, text in lines[:_JUDGED_SHOWN]:
        yield f"- **{label.capitalize()}:** {prose(text)}"
    if rest := lines[_JUDGED_SHOWN:]:
        yield f"- and {plural(len(rest), 'more check')}, under Figures"
    for label, tests in _test_changes(decision.comparison).items():
        yield f"- **{label}:** {_some(list(map(as_code, tests['tests'][:_UNFOLDED])), tests['count'])}"
    yield from _remarks(decision)
    yield from _waivers(decision)


def _test_changes(figures: ComparisonFigures | None) -> dict[str, SomeTests]:
    if figures is None:
        return {}
    changes = {
        "Newly failing": figures["newly_failing"],
        "Removed": figures["removed"],
        "Newly skipped": figures["skipped"],
        "Fixed": figures["fixed"],
        "Added": figures["added"],
        # A test that gave way to a weaker one looks the same, so a reviewer should see the names.
        "Moved or renamed": figures["moved"],
    }
    return {label: tests for label, tests in changes.items() if tests["count"]}


def _remarks(decision: Decision) -> Iterator[str]:
    """The lines of source that the checks remark on, such as changed ones that no test ran."""
    by_title: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for kind, figures in figures_in(decision):
        for path, first, last, title, _ in load_kind(kind).annotations(figures):
            by_title[title][path].append(str(first) if first == last else f"{first}-{last}")
    for title, files in by_title.items():
        shown = [as_code(f"{path}: {some_of(own, _STRETCHES_SHOWN)}") for path, own in files.items()]
        yield f"- **{prose(title)}:** {_some(shown[:_UNFOLDED], len(files))}"


def _waivers(decision: Decision) -> Iterator[str]:
    used = [one for one in decision.waivers if one.state == "used"]
    for label, is_quarantine in (("Quarantines", True), ("Waivers", False)):
        if own := [one for one in used if (one.code == QUARANTINE) == is_quarantine]:
            shown = [f"{as_code(one.subject)} until {prose(one.expires)}" for one in own[:_UNFOLDED]]
            yield f"- **{label} in use:** {_some(shown, len(own))}"


def _some(shown: Sequence[str], total: int) -> str:
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def _blockers(decision: Decision, found: Sequence[Cause]) -> Iterator[str]:
    if not found:
        return
    total, lines = cause_count(decision, "block"), []
    for cause in found[:_UNFOLDED]:
        lines.append(_item(cause.lead, prose(cause.lead.message, _UNFOLDED_CHARS)) + _place(cause.lead))
        lines.append(f"  - **next** {', '.join(map(_advice, cause.fixes))}")
    if total > len(found[:_UNFOLDED]):
        lines.append(f"- and {total - len(found[:_UNFOLDED]):,} more")
    yield f"### Blockers ({total:,})"
    yield "\n".join(lines)


def _findings(
    decision: Decision, paths: Paths, effect: Effect, found: Sequence[Cause], listed: int
) -> list[str]:
    if not (total := cause_count(decision, effect)):
        return []
    shown, told = found[:listed], _PATHS_SHOWN if effect == "block" else 0
    items = [_path(paths, one) for one in shown[:told]] + [_brief(decision, one) for one in shown[told:]]
    if rest := total - len(shown):
        items.append(f"- {rest:,} not listed here; run `qagate explain`")
    codes = list(dict.fromkeys(one.lead.code for one in found))
    return folded(f"{plural(total, _NOUNS[effect])}: {some_of(codes)}", ["\n".join(items)])


def _path(paths: Paths, cause: Cause) -> str:
    path = paths.cause(cause)
    lines = [_item(cause.lead, prose(path.title))]
    for label, text, aside, stress in path.steps:
        said = _advice(text) if stress == "advice" else prose(text)
        # Evidence never starts a line, where even `1.` is markup.
        lead = f"  - **{label}**" if label else "    ↳"
        lines.append(f"{lead} {said}" + (f" · {prose(aside)}" if aside else ""))
    # Two spaces at the end of a line keep the break before a step that goes on from it.
    return "\n".join(lines).replace("\n    ↳", "  \n    ↳")


def _brief(decision: Decision, cause: Cause) -> str:
    finding = cause.lead
    text = _item(finding, prose(finding.message)) + _place(finding)
    if also := consequences_text(cause):
        text += f"\n  - **also** {prose(also)}"
    if finding.waiver is not None:
        text += f"\n  - **waived by** {prose(waiver_text(decision.waivers[finding.waiver]))}"
    return text


def _item(finding: Finding, said: str) -> str:
    parts = MARKS[finding.effect][0].strip(), f"**{as_code(finding.subject)}**", said
    return f"- {' '.join(filter(None, parts))} · {as_code(finding.code)}"


def _place(finding: Finding) -> str:
    return "".join(f" · {as_code(str(at))}" for at in finding.sources[:1])


def _advice(fix: str) -> str:
    return as_code(fix) if fix.startswith("qagate ") else prose(fix)


def _changed_tests(decision: Decision, listed: int) -> Iterator[str]:
    """The lists that the first screen cuts short."""
    for label, tests in _test_changes(decision.comparison).items():
        if min(listed, tests["count"]) > _UNFOLDED:
            items = [f"- {as_code(test)}" for test in tests["tests"][:listed]]
            if rest := tests["count"] - len(items):
                items.append(f"- {rest:,} not listed here")
            yield from folded(f"{label} ({tests['count']:,})", ["\n".join(items)])


def _figures(decision: Decision) -> Iterator[str]:
    sections = (load_kind(kind).lines(figures) for kind, figures in figures_in(decision))
    yield from folded("Figures", map(fenced, filter(None, sections)))
    yield from folded("Proven, by priority and level", _proven(decision))


def _proven(decision: Decision) -> Iterator[str]:
    levels, rows = proven_table(decision)
    if rows:
        table = [
            ["Priority", *map(_cell, levels)],
            ["---", *("---:" for _ in levels)],
            *([_cell(name), *(_share(row.get(level)) for level in levels)] for name, row in rows.items()),
        ]
        yield "\n".join(f"| {' | '.join(row)} |" for row in table)


def _signoff_record(decision: Decision) -> Iterator[str]:
    table = [["Obligation", "Result", "Tester", "Reviewer", "Date", "Commit", "Record"], ["---"] * 7]
    for row in signoff_rows(decision):
        outcome = row.outcome if row.tone == "pass" else f"**{row.outcome}**"
        details = "<br>".join(f"**{label}** {prose(text, None)}" for label, text in row.details)
        signed = map(prose, (row.tester, row.reviewer, row.date))
        commit = row.commit and as_code(row.commit)
        table.append([f"{as_code(row.obligation)} {prose(row.title)}", outcome, *signed, commit, details])
    if table[2:]:
        yield _SIGNOFF
        yield prose(signoff_caption(decision))
        # In a table, even code ends at a pipe.
        rows = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in table)
        yield from folded(plural(len(table) - 2, "row"), ["\n".join(rows)])


def _cell(text: str) -> str:
    return prose(text.replace("|", " or "))


def _share(share: Share | None) -> str:
    if share is None:
        return "–"
    text = f"{share.proven:,}/{share.total:,}{share.aside}"
    return f"**{text}** ✗" if share.is_short else text


def _footer(decision: Decision) -> Iterator[str]:
    yield from (f"{why}: {prose(names)}" for why, names in left_out_notes(decision))
    yield f"Judged at {decision.evaluated_at}."
