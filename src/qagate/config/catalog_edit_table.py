"""Adds to a Markdown or CSV catalog, and leaves every other cell as it was typed."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from qagate.config.markdown import is_markdown, scenario_tables
from qagate.config.scenario_rows import COLUMNS
from qagate.config.sheet import read_sheet
from qagate.config.table import Table
from qagate.model.errors import InputError
from qagate.model.location import Location

_LINES = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class _Markdown:
    """Rows as lists of raw cells, between whatever opens and closes the line."""

    def tables(self, text: str, path: str) -> list[Table]:
        return scenario_tables(text, path)

    def split(self, row: str) -> tuple[str, list[str], str]:
        opening = re.split(r"(?<=\|)|(?=[^> \t|])", row, maxsplit=1)[0]
        match = re.search(r"(?<!\\)\|\s*$", row)
        closing = match[0] if match else ""
        return opening, re.split(r"(?<!\\)\|", row[len(opening) : len(row) - len(closing)]), closing

    def join(self, opening: str, cells: list[str], closing: str) -> str:
        # With no closing pipe, an empty last cell would be taken for one.
        return opening + "|".join(cells) + (closing or ("" if cells[-1].strip() else "|"))

    def cell(self, text: str, like: str = "") -> str:
        return (" " + text.replace("|", "\\|") + " ").ljust(len(like))

    def item(self, pattern: str) -> str:
        # Outside backticks, the asterisks of a pattern would show as emphasis.
        return f"`{pattern}`"


class _Sheet:
    def __init__(self) -> None:
        self._separator = ","

    def tables(self, text: str, path: str) -> list[Table]:
        table = read_sheet(text, path, lambda headings: "id" in headings)
        if table is None:
            return []
        header = text.split("\n")[table.header.line - 1]
        width = len(table.header.cells)
        self._separator = min(",;\t|", key=lambda one: abs(len(self._cells(header, one)) - width))
        return [table]

    def split(self, row: str) -> tuple[str, list[str], str]:
        return "", self._cells(row, self._separator), ""

    def join(self, opening: str, cells: list[str], closing: str) -> str:
        return self._separator.join(cells)

    def cell(self, text: str, like: str = "") -> str:
        if like.startswith('"') or self._separator in text or re.search(r'["\r\n]', text):
            return '"' + text.replace('"', '""') + '"'
        return text

    def item(self, pattern: str) -> str:
        return pattern

    @staticmethod
    def _cells(row: str, separator: str) -> list[str]:
        mark = re.escape(separator)
        return re.findall(rf'( *"(?:[^"]|"")*"|[^{mark}]*){mark}', row + separator)


class TableEditor:
    def __init__(self, text: str, newline: str, path: str) -> None:
        self._path, self._newline = path, newline
        self._is_markdown = is_markdown(path)
        self._syntax = _Markdown() if self._is_markdown else _Sheet()
        self._lines: list[str] = _LINES.findall(text)
        self._tables = self._syntax.tables(re.sub(r"\r\n?", "\n", text), path)
        # Each scenario's table, by its index, and its line.
        self._rows = [
            (index, row.line) for index, table in enumerate(self._tables) for row, _ in table.records(COLUMNS)
        ]
        self._covers: dict[int, dict[int, tuple[bool, Sequence[str]]]] = defaultdict(dict)
        self._entries: list[Mapping[str, Any]] = []

    def add_covers(self, index: int, old: Sequence[str], new: Sequence[str]) -> None:
        table, line = self._rows[index]
        self._covers[table][line] = bool(old), new

    def add_entries(self, key: str | None, entries: Sequence[Mapping[str, Any]]) -> None:
        """Scenarios, which go below the file's last."""
        self._entries += entries

    def result(self) -> str:
        lines = list(self._lines)
        for index, table in enumerate(self._tables):
            entries = self._entries if index == self._rows[-1][0] else []
            if entries or self._covers[index]:
                self._edit(table, self._covers[index], entries, lines)
        return "".join(lines)

    def _edit(
        self,
        table: Table,
        covers: Mapping[int, tuple[bool, Sequence[str]]],
        entries: Sequence[Mapping[str, Any]],
        lines: list[str],
    ) -> None:
        syntax, columns, width = self._syntax, table.columns(COLUMNS), len(table.header.cells)
        wanted = dict.fromkeys([*(["covers"] if covers else []), *(key for one in entries for key in one)])
        added = [key for key in wanted if key not in columns]
        columns |= {key: width + index for index, key in enumerate(added)}
        headings = [syntax.cell(key.title() if table.header.cells[0][:1].isupper() else key) for key in added]
        fillers = {
            row.line: headings for row in (table.header, *table.rows) if row.cells == table.header.cells
        }
        if self._is_markdown:
            fillers[table.header.line + 1] = ["-" * len(heading) for heading in headings]
        blanks = [syntax.cell("", heading) for heading in headings]
        for start, end in self._spans(table):
            raw = "".join(lines[start - 1 : end])
            body = raw.rstrip("\r\n")
            opening, typed, closing = syntax.split(body)
            cells = [*typed, *[syntax.cell("")] * width][:width] + fillers.get(start, blanks)
            new_rows = [self._row(one, columns, cells) for one in entries if start == self._rows[-1][1]]
            if start in covers:
                cells[columns["covers"]] = self._with_patterns(cells[columns["covers"]], *covers[start])
            # A blank line, or a short rule such as `|---|`, does as well for a wider table.
            is_widened = added and body and (len(typed) >= width or start not in fillers)
            own = syntax.join(opening, cells, closing) if is_widened or start in covers else body
            rows = [own, *(syntax.join(opening, row, closing) for row in new_rows)]
            lines[start - 1 : end] = [self._newline.join(rows) + raw[len(body) :], *[""] * (end - start)]

    def _spans(self, table: Table) -> list[tuple[int, int]]:
        """The first and last line of each row, the header's included. A quoted cell may hold line ends."""
        starts = [table.header.line, *(row.line for row in table.rows)]
        if self._is_markdown:
            return [(line, line) for line in sorted({*starts, starts[0] + 1})]
        return list(zip(starts, [*(line - 1 for line in starts[1:]), len(self._lines)], strict=True))

    def _with_patterns(self, raw: str, has_some: bool, new: Sequence[str]) -> str:
        text = raw.strip()
        if self._is_markdown:
            text = text.replace("\\|", "|")
        elif text.startswith('"'):
            text = text[1:-1].replace('""', '"')
        items = self._items("covers", new)
        if has_some:
            items = f"{text[:-1]}, {items}]" if re.fullmatch(r"\[.*\]", text) else f"{text}, {items}"
        return self._cell(items, raw)

    def _row(self, entry: Mapping[str, Any], columns: Mapping[str, int], above: list[str]) -> list[str]:
        texts = {columns[key]: self._items(key, value) for key, value in entry.items()}
        return [self._cell(texts.get(index, ""), like) for index, like in enumerate(above)]

    def _items(self, key: str, value: str | Sequence[str]) -> str:
        if isinstance(value, str):
            return value
        return ", ".join(map(self._syntax.item, value) if key in ("covers", "tests") else value)

    def _cell(self, text: str, like: str) -> str:
        if (
            not self._is_markdown
            and text.startswith(("=", "+", "-", "@"))
            and text[:1] != like.strip(' "')[:1]
        ):
            cause = f"a spreadsheet would run `{text}` as a formula"
            raise InputError(cause, fix="start it with a letter, in the draft", at=Location(self._path))
        return self._syntax.cell(text, like)
