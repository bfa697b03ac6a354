"""Rows under a header, whether from Markdown or from a spreadsheet."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from qagate.model.errors import InputError
from qagate.model.location import Location

WORKBOOKS = (".xlsx", ".xlsm")
# These are not read, but they are told so.
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods")
_WRAPPED = re.compile(r"(`+|\*{1,3}|_{1,3})(.+?)\1|()\[(.+)\]\([^\s\]]*\)")


class TableRow(NamedTuple):
    line: int
    cells: list[str]
    # The indexes of the cells that a workbook works out by a formula.
    formulas: frozenset[int] = frozenset()


class Table(NamedTuple):
    path: str
    header: TableRow
    rows: list[TableRow]
    worksheet: str | None = None

    def columns(self, names: Mapping[str, str]) -> dict[str, int]:
        """The index of each known column. `names` maps a heading, as `heading` spells it, to a key."""
        found: dict[str, int] = {}
        for index, cell in enumerate(self.header.cells):
            if key := names.get(heading(cell)):
                if key in found:
                    cause = f"the columns `{self.header.cells[found[key]]}` and `{cell}` both mean `{key}`"
                    raise InputError(self.placed(cause), fix="rename one of them", at=self.at(self.header))
                found[key] = index
        return found

    def records(self, names: Mapping[str, str]) -> Iterator[tuple[TableRow, dict[str, str]]]:
        """Each row that is not blank, with its known cells that are not empty."""
        columns, width = self.columns(names), len(self.header.cells)
        headings = list(filter(None, self.header.cells))
        for row in self.rows:
            if any(row.cells[width:]):
                cause = f"the row has {len(row.cells)} cells, and its header has {width}"
                fix = "quote a CSV cell that holds the separator; in Markdown, write a pipe as \\|"
                raise InputError(cause, fix=fix, at=self.at(row))
            if any(row.cells) and list(filter(None, row.cells)) != headings:
                cells = {key: row.cells[index] for key, index in columns.items() if index < len(row.cells)}
                yield row, {key: cell for key, cell in cells.items() if cell}

    def placed(self, cause: str) -> str:
        """A location has only a row's number, which each worksheet of a workbook has."""
        return f"in the worksheet `{self.worksheet}`, {cause}" if self.worksheet else cause

    def at(self, row: TableRow) -> Location:
        return Location(self.path, row.line)


def heading(cell: str) -> str:
    """A column's name in lower case, with `_` between its words."""
    return re.sub(r"[\s_-]+", "_", unwrapped(cell).casefold())


def unwrapped(cell: str) -> str:
    """Without the backticks, emphasis or link around the whole of it."""
    for _ in range(3):
        match = _WRAPPED.fullmatch(cell)
        inner = match and (match[2] or match[4])
        if not match or not inner or (match[1] and match[1] in inner and match[1] != "_"):
            break
        cell = inner.strip()
    return cell


def is_workbook(name: str) -> bool:
    return name.lower().endswith(WORKBOOKS + OTHER_WORKBOOKS)
