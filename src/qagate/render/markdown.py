"""A decision as Markdown, for a pull request's comment or a job's summary."""

import re
from collections.abc import Iterable, Iterator

from qagate.model.decision import MARKER, Decision
from qagate.model.finding import Effect, Finding
from qagate.render.proven import Share, proven_table
from qagate.render.text import MARKS, figure_sections
from qagate.text.lines import Line, clean, inert, plain
from qagate.views.paths import Paths
from qagate.views.phrases import counts_text, left_out_notes, summary, waiver_text
from qagate.views.signoff import signoff_caption, signoff_rows

# A comment on GitHub holds 65,536 characters; this leaves room for a few lines around the report.
COMMENT_BYTES = 64_000

_PATHS_SHOWN = 10
# How many findings of each effect to list: the first of these that fits.
_LISTED = (1000, 200, 50, 10, 3, 0)
_TEXT_CHARS = 400
_HEADINGS: dict[Effect, str] = {"block": "Blockers", "warn": "Warnings", "waived": "Waived"}
_SIGNOFF = "### Sign-off record"
# A word that no flavour of Markdown takes for anything else. GH-1 is a link to an issue.
_PLAIN = re.compile(r"(?!\W*[gG][hH]-\d)[(\"']?[^\W_]+(?:(?:[-',]|\.(?=\d))[^\W_]+)*%?[)\"']?[,.:;]?|·")
_QUOTED = re.compile(r"`[^`]+`")


def render(decision: Decision) -> str:
    return within(decision, COMMENT_BYTES)


def within(decision: Decision, size: int) -> str:
    """As much as fits in `size` bytes, with a count of what does not. The verdict is there regardless."""
    head, paths = list(_head(decision)), Paths(decision, most=2)
    figures = [*(_fenced(lines) for lines in figure_sections(decision) if lines), *_coverage(decision)]
    record = list(_signoff_record(decision))
    # Half a record must not be filed for the whole, so one that does not fit is left out.
    absent = [_SIGNOFF, "It does not fit here. The HTML report has all of it."] if record else []
    layouts = [
        *((listed, figures + record) for listed in _LISTED if record and listed >= _PATHS_SHOWN),
        *((listed, figures + absent) for listed in _LISTED),
        (_PATHS_SHOWN, absent),
        (0, absent),
    ]
    for listed, rest in layouts:
        found = [block for effect in _HEADINGS for block in _section(decision, paths, effect, listed)]
        text = _joined([*head, *found, *rest, *_footer(decision)])
        if len(text.encode()) <= size:
            return text
    return _joined(head[:1])


def prose(text: str, most: int | None = _TEXT_CHARS) -> str:
    """Escaping stops neither mentions nor bare links, so any word that could be markup is set as code."""
    text = clean(text)
    cut = text if most is None or len(text) <= most else f"{text[:most]}…"
    return " ".join(map(_word, cut.split()))


def _word(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    body, stop = (word[:-1], word[-1]) if len(word) > 1 and word[-1] in ",.:;" else (word, "")
    return _code(body[1:-1] if _QUOTED.fullmatch(body) else body) + stop


def as_code(text: str) -> str:
    return _code(clean(text)[: _TEXT_CHARS + 1])


def _code(text: str) -> str:
    text = text.strip() or " "
    fence, gap = _fence(text, 1), " " if "`" in text else ""
    return f"{fence}{gap}{text}{gap}{fence}"


def _fenced(lines: Iterable[Line]) -> str:
    text = plain(lines)
    return f"{_fence(text, 3)}text\n{text}{_fence(text, 3)}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _joined(blocks: Iterable[str]) -> str:
    # `--format markdown` prints this into a CI log.
    return inert("\n\n".join(blocks)) + "\n"


def _head(decision: Decision) -> Iterator[str]:
    yield f"<!-- {MARKER} -->\n## {'✅' if decision.passed else '⛔'} {decision.verdict}"
    yield "**qagate** · " + " · ".join(map(prose, summary(decision)))


def _section(decision: Decision, paths: Paths, effect: Effect, listed: int) -> Iterator[str]:
    if not (total := decision.count(effect)):
        return
    yield f"### {_HEADINGS[effect]} ({total:,})"
    shown = decision.having(effect)[:listed]
    told = _PATHS_SHOWN if effect == "block" else 0
    items = [_path(paths, one) for one in shown[:told]] + [_brief(decision, one) for one in shown[told:]]
    if rest := total - len(shown):
        items.append(f"- {rest:,} not listed here; run `qagate explain`")
    yield "\n".join(items)


def _path(paths: Paths, finding: Finding) -> str:
    path = paths.finding(finding)
    lines = [_item(finding, path.title)]
    for label, text, aside, _ in path.steps:
        said = as_code(text) if label == "next" and text.startswith("qagate ") else prose(text)
        # Evidence never starts a line, where even `1.` is markup.
        lead = f"  - **{label}**" if label else "    ↳"
        lines.append(f"{lead} {said}" + (f" · {prose(aside)}" if aside else ""))
    # Two spaces at the end of a line keep the break before a step that goes on from it.
    return "\n".join(lines).replace("\n    ↳", "  \n    ↳")


def _brief(decision: Decision, finding: Finding) -> str:
    text = _item(finding, finding.message) + "".join(f" · {as_code(str(at))}" for at in finding.sources[:1])
    if finding.waiver is None:
        return text
    waiver = decision.waivers[finding.waiver]
    return f"{text}\n  - **waived by** {prose(waiver_text(waiver))}"


def _item(finding: Finding, text: str) -> str:
    parts = MARKS[finding.effect][0].strip(), f"**{as_code(finding.subject)}**", prose(text)
    return f"- {' '.join(filter(None, parts))} · {as_code(finding.code)}"


def _coverage(decision: Decision) -> Iterator[str]:
    levels, rows = proven_table(decision)
    if rows:
        table = [
            ["Priority", *map(_cell, levels)],
            ["---", *("---:" for _ in levels)],
            *([_cell(name), *(_share(row.get(level)) for level in levels)] for name, row in rows.items()),
        ]
        yield "### Obligations proven"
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
        yield "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in table)


def _cell(text: str) -> str:
    return prose(text.replace("|", " or "))


def _share(share: Share | None) -> str:
    if share is None:
        return "–"
    text = f"{share.proven:,}/{share.total:,}{share.aside}"
    return f"**{text}** ✗" if share.is_short else text


def _footer(decision: Decision) -> Iterator[str]:
    yield f"Results: {counts_text(decision)}. Judged at {decision.evaluated_at}."
    yield from (f"{why}: {prose(names)}" for why, names in left_out_notes(decision))
