"""A checklist for the terminal, for a pull request or ticket, and for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from qagate.model.checklist import COLUMNS, BlankSheet, ChecklistItem
from qagate.model.decision import Decision
from qagate.model.values import TESTED_PASSES, plural, state_text
from qagate.render.markup import as_code as code
from qagate.render.markup import prose
from qagate.text.lines import BLANK, Line, Span, aside, clean, inert, labelled, line
from qagate.views.checklist import other_causes

# Also after a semicolon, where a spreadsheet that splits at those would start a new cell.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would take for a number or a date, and so rewrite: 1234e56, 007, 1.10, DEC-01.
_NOT_TEXT = re.compile(rf"[\d./-]+(?:e\d+)?|{_MONTH}[./-]?\d+|\d+[./-]?{_MONTH}", re.IGNORECASE)


def headline(decision: Decision, items: Sequence[ChecklistItem]) -> str:
    """`3 open obligations, 2 manual · release · 4f2c9d1`."""
    left = [item for item in items if item.open]
    manual = sum(item.manual for item in left)
    count = plural(len(left), "open obligation") if left else "No open obligation"
    parts = [count + (f", {manual:,} manual" if manual else ""), decision.gate]
    if decision.candidate.commit:
        parts.append(decision.candidate.text(7))
    return " · ".join(parts)


def report(decision: Decision, items: Sequence[ChecklistItem]) -> Iterator[Line]:
    yield line((headline(decision, items), "bold"))
    if items:
        yield BLANK
        yield from checklist_lines(items)
    if note := _note_of_others(decision):
        yield BLANK
        yield line(note)


def checklist_lines(items: Iterable[ChecklistItem]) -> Iterator[Line]:
    for item in items:
        tags = [state_text(item.state), *(["manual"] if item.manual else [])]
        tags += [] if item.required else ["not required"]
        title = (f"  {item.title}" if item.title else "", "")
        yield Line((_box(item),), ((item.obligation, "bold"), title, aside(", ".join(tags))))
        if item.open or item.state != "missing":
            yield labelled("why" if item.open else "evidence", item.why)
        if item.open or item.manual:
            yield from instructions(item)
        if item.command:
            yield labelled("next", item.command)


def instructions(item: ChecklistItem) -> Iterator[Line]:
    for index, step in enumerate(item.numbered_steps):
        yield labelled("" if index else "steps", step)
    if item.related:
        yield labelled("related", ", ".join(item.related))


def as_markdown(decision: Decision, items: Sequence[ChecklistItem]) -> str:
    rows = [f"### {prose(headline(decision, items))}", ""]
    for item in items:
        title = f" {prose(item.title)}" if item.title else ""
        box = "x" if item.state in TESTED_PASSES and not item.open else " "
        row = f"- [{box}] {code(item.obligation)}{title}"
        row += f" — {prose(item.why)}"
        if item.command:
            row += f". Next: {(code if item.command.startswith('qagate ') else prose)(item.command)}"
        rows.append(row)
        if item.open or item.manual:
            rows += [
                f"  - {prose(f'Step {number}: {step}', None)}" for number, step in enumerate(item.steps, 1)
            ]
            rows += [f"  - Related: {prose(' '.join(item.related), None)}"] if item.related else []
    if note := _note_of_others(decision):
        rows += ["", note]
    return "".join(f"{inert(row)}\n" for row in rows)


def as_sheet(sheet: BlankSheet) -> str:
    """CSV with a byte-order mark, without which Excel misreads all but ASCII."""
    text = io.StringIO()
    writer = csv.writer(text)
    columns = (*COLUMNS, *sheet.facts)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column, "")) for column in columns] for row in sheet.rows)
    return "\ufeff" + text.getvalue()


def _box(item: ChecklistItem) -> Span:
    if item.open:
        return "[ ] ", "bold red"
    return ("[x] ", "green") if item.state in TESTED_PASSES else ("[-] ", "dim")


def _note_of_others(decision: Decision) -> str:
    """An empty checklist must not read as a PASS."""
    others = len(other_causes(decision))
    return f"The gate also has {plural(others, 'other blocker')}; see `qagate verify`." if others else ""


def _cell(text: str) -> str:
    """An apostrophe keeps a cell as text, and is dropped when the sheet is read."""
    shown = clean(text.replace("\n", " · "))
    return f"'{shown}" if _NOT_TEXT.fullmatch(shown) else _FORMULA.sub(r"\1'", shown)
