"""A workbook, or CSV as a spreadsheet saves it: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import islice

from qagate.config.table import Table, TableRow, heading, is_workbook
from qagate.config.text import Fetched
from qagate.model.errors import InputError
from qagate.model.location import Location

_ROWS_ABOVE_HEADER = 50


def is_sheet(name: str) -> bool:
    return name.lower().endswith((".csv", ".tsv")) or is_workbook(name)


def read_tables(file: Fetched, is_header: Callable[[set[str]], bool]) -> list[Table]:
    if is_workbook(file.path):
        # Few projects need this module, and it brings zipfile with it.
        workbook = import_module("qagate.config.workbook")
        tables: list[Table] = workbook.read_workbook(file.data, file.path, is_header)
        return tables
    table = read_sheet(file.text(), file.path, is_header)
    return [table] if table else []


def read_sheet(text: str, path: str, is_header: Callable[[set[str]], bool]) -> Table | None:
    """The table under the first row whose headings satisfy `is_header`, or None if there is no such row."""
    for separator in ",;\t|":
        rows = _rows(text, path, separator)
        try:
            headers = (
                row for row in islice(rows, _ROWS_ABOVE_HEADER) if is_header(set(map(heading, row.cells)))
            )
            header = next(headers, None)
        except InputError:
            # Quotes that are right for one separator are wrong for another.
            continue
        if header:
            return Table(path, header, list(rows))
    return None


def _rows(text: str, path: str, separator: str) -> Iterator[TableRow]:
    # Strict, or a quote that is never closed would swallow the rows after it in silence.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=True
    )
    line = 1
    try:
        for cells in reader:
            # A table that was pasted from a page or a chat brings no-break spaces, or its code fence.
            is_fence = len(cells) == 1 and re.fullmatch(r"```\w*", cells[0])
            yield TableRow(line, [] if is_fence else [cell.replace("\xa0", " ").strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        fix = 'close the quote; write a quote inside a quoted cell as ""'
        raise InputError(f"the row is not valid CSV: {error}", fix=fix, at=Location(path, line)) from None
