"""The tables in a Markdown file that have an ID column.

A Markdown library is no help here: it reads a row that has come adrift from its table as prose, and
joins tables that have no blank line between them, and either would lose a scenario in silence.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from qagate.config.table import Table, TableRow, heading
from qagate.model.errors import InputError
from qagate.model.location import Location

_IGNORE = "<!-- qagate: ignore -->"
_FENCED = "```"
_FENCE = re.compile(r"(`{3,})[^`]*|(~{3,}).*")
_RULE_CELL = re.compile(r":?[-–—]+:?")


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown"))


def scenario_tables(text: str, path: str) -> list[Table]:
    tables: list[Table] = []
    # The latest table, whether it holds scenarios, and whether the last line was one of its own.
    latest: Table | None = None
    wanted = inside = ignoring = False
    for (number, line), (_, following) in pairwise([*_visible_lines(text, path), (0, "")]):
        cells = _cells(line)
        if line in (_IGNORE, _FENCED):
            # A mark above an example in a fence is not about some table further down.
            ignoring, inside = line == _IGNORE, False
        elif _is_rule(_cells(following)) and _is_header(cells, latest if inside and wanted else None):
            latest, inside = Table(path, TableRow(number, cells), []), True
            wanted, ignoring = _has_id(cells) and not ignoring, False
            tables += [latest] if wanted else []
        elif cells and inside and latest:
            latest.rows.extend([] if _is_rule(cells) else [TableRow(number, cells)])
        else:
            inside = False
            if not ignoring and _is_adrift(line, cells, latest if wanted else None):
                fix = f"put it right under its table's header and `|---|` rule, or after {_IGNORE}"
                raise InputError("this row is not part of any table", fix=fix, at=Location(path, number))
    return tables


def _is_header(cells: list[str], table: Table | None) -> bool:
    """Of a line above a rule. Within `table`, a rule may also divide rows, and the line be one of them."""
    if not cells or _is_rule(cells):
        return False
    if table is None or _has_id(cells):
        return True
    pairs = (pair for row in reversed(table.rows) for pair in zip(cells, row.cells, strict=False))
    return bool(table.rows) and not any(own and _shape(own) == _shape(other) for own, other in pairs)


def _shape(cell: str) -> str:
    """The same for any two cells that hold a digit, as ids and priorities do and headings do not."""
    return "0" if re.search(r"\d", cell) else cell.casefold()


def _is_adrift(line: str, cells: list[str], table: Table | None) -> bool:
    if line.startswith(("|", "｜")):
        return table is not None or _has_id(_cells(line.replace("｜", "|")))
    # Without its outer pipes, a row is told from prose by its width and by starting with one word.
    return table is not None and len(cells) == len(table.header.cells) and " " not in cells[0]


def _visible_lines(text: str, path: str) -> Iterator[tuple[int, str]]:
    """Lines outside code fences and comments, without their indent or blockquote marks."""
    closing: re.Pattern[str] | None = None
    opened = 0
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.lstrip("> \t").strip()
        if closing:
            closing = None if closing.fullmatch(line) else closing
        elif fence := _FENCE.fullmatch(line):
            marks = fence[1] or fence[2]
            closing, opened = re.compile(f"{marks}{marks[0]}*"), number
            yield number, _FENCED
        elif re.fullmatch(r"<!--\s*qagate:\s*ignore\s*-->", line, re.IGNORECASE):
            yield number, _IGNORE
        elif line.startswith("<!--") and "-->" not in line:
            closing, opened = re.compile(".*-->.*"), number
        elif not (line.startswith("<!--") and line.endswith("-->")):
            yield number, line
    if closing:
        cause = "this code fence or comment is never closed, and would hide every table after it"
        raise InputError(cause, fix="close it", at=Location(path, opened))


def _cells(line: str) -> list[str]:
    parts = re.split(r"(?<!\\)\|", line)
    if len(parts) == 1:
        return []
    inner = parts[line.startswith("|") : len(parts) - (parts[-1] == "")]
    return [part.strip().replace("\\|", "|") for part in inner]


def _is_rule(cells: list[str]) -> bool:
    return bool(cells) and all(map(_RULE_CELL.fullmatch, cells))


def _has_id(cells: list[str]) -> bool:
    return "id" in map(heading, cells)
