"""An Excel workbook as tables of text: each cell as the person who saved it would read it."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

from qagate.config.table import Table, TableRow, heading
from qagate.model.errors import InputError, lacking_excel
from qagate.model.limits import MIB, WORKBOOK_BYTES, WORKBOOK_CELLS
from qagate.model.location import Location

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_SAVE_AGAIN = "open it in a spreadsheet, and save it as an .xlsx workbook with no password"
# openpyxl tells of merged cells only if it makes an object for each, which one range can make billions.
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)""")
_IGNORE = re.compile(r"qagate:\s*ignore", re.IGNORECASE)


def read_workbook(data: bytes, path: str, is_header: Callable[[set[str]], bool]) -> list[Table]:
    """A table for each worksheet that has the header. Hidden sheets and rows are read like any other."""
    if data.startswith(_COMPOUND_FILE):
        raise _refusal("the workbook is encrypted, or in the old .xls format", path)
    with _as_damage(path), warnings.catch_warnings():
        # openpyxl warns of each feature that it would lose if it saved the file.
        warnings.simplefilter("ignore")
        _check_archive(data, path)
        sheets = list(_Workbook(data, path).sheets())
    tables = []
    for name, rows in sheets:
        for index, row in enumerate(rows):
            if any(map(_IGNORE.fullmatch, row.cells)):
                break
            if is_header(set(map(heading, row.cells))):
                # A cell beyond the last heading is in a column with no name, and has not slipped there.
                blanks = [""] * (max(len(one.cells) for one in rows) - len(row.cells))
                tables.append(Table(path, row._replace(cells=row.cells + blanks), rows[index + 1 :], name))
                break
    return tables


def _check_archive(data: bytes, path: str) -> None:
    """By the sizes that it declares, past which zipfile expands nothing."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members, names = archive.infolist(), archive.namelist()
    if "content.xml" in names or "xl/workbook.bin" in names:
        raise _refusal("the spreadsheet is not in the .xlsx format", path)
    # Pasted screenshots are large, hardly compressed, and never opened.
    parts = (one for one in members if "/media/" not in one.filename or one.file_size > 4 * one.compress_size)
    if sum(one.file_size for one in parts) > WORKBOOK_BYTES:
        raise _too_large(f"it expands past the limit of {WORKBOOK_BYTES // MIB} MiB", path)


class _Workbook:
    def __init__(self, data: bytes, path: str) -> None:
        self._path, self._cells_left = path, WORKBOOK_CELLS
        # A formula and its saved value can only be read apart.
        self._written, self._saved = (self._open(data, data_only=flag) for flag in (False, True))

    def sheets(self) -> Iterator[tuple[str, list[TableRow]]]:
        from openpyxl.utils import range_boundaries

        for sheet, part in self._written.parser.find_sheets():
            if "chartsheet" in part.Type:
                continue
            # Before the rows, since openpyxl passes over a worksheet whose part is lost.
            merged = _MERGED.findall(self._written.archive.read(part.target))
            rows = self._rows(sheet.name)
            for cells in merged:
                self._merge(rows, range_boundaries(cells.decode()))
            yield sheet.name, list(rows.values())

    def _open(self, data: bytes, *, data_only: bool) -> Any:
        try:
            from openpyxl.reader.excel import ExcelReader
        except ImportError:
            raise lacking_excel(Location(self._path)) from None

        reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False)
        reader.read()
        return reader

    def _rows(self, name: str) -> dict[int, TableRow]:
        """Those that are not empty, by their numbers."""
        rows = {}
        for number, cells in _numbered(self._written.wb[name]):
            self._spend(len(cells) or 1)
            if any(cell.value is not None for cell in cells):
                texts = list(map(_text, cells))
                while texts and not texts[-1]:
                    texts.pop()
                formulas = frozenset(index for index, cell in enumerate(cells) if cell.data_type == "f")
                rows[number] = TableRow(number, texts, formulas)
        if any(row.formulas for row in rows.values()):
            for number, cells in _numbered(self._saved.wb[name]):
                if row := rows.get(number):
                    _put_saved_values(row, cells)
        return {number: row for number, row in rows.items() if any(row.cells)}

    def _merge(self, rows: dict[int, TableRow], bounds: tuple[Any, ...]) -> None:
        """A cell that spans rows holds for each that has something of its own, in its first column alone."""
        left, top, right, bottom = bounds
        first = rows.get(top, TableRow(top, []))
        text = "".join(first.cells[left - 1 : left])
        is_alone = list(filter(None, first.cells)) == [text]
        if is_alone and right > left and not _IGNORE.fullmatch(text):
            # A title or a section's heading, set across the table.
            del rows[top]
            return
        self._spend(abs(bottom - top) + 1)
        for number in range(top, bottom + 1):
            if row := rows.get(number):
                self._spend(right)
                row.cells.extend([""] * (left - len(row.cells)))
                # LibreOffice can keep what a merge has covered, which nobody sees.
                row.cells[left - 1 : right] = [text] + [""] * (min(right, len(row.cells)) - left)
                if left - 1 in first.formulas:
                    rows[number] = row._replace(formulas=row.formulas | {left - 1})

    def _spend(self, cells: int) -> None:
        self._cells_left -= cells
        if self._cells_left < 0:
            raise _too_large(f"it is past the limit of {WORKBOOK_CELLS:,} cells", self._path)


def _numbered(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    # Some programs declare a size that is too small, and the rows past it would be lost.
    sheet.reset_dimensions()
    return enumerate(sheet.iter_rows(), 1)


def _put_saved_values(row: TableRow, saved: tuple[Any, ...]) -> None:
    """A formula that no spreadsheet has worked out stays as it was written."""
    for index in row.formulas:
        if saved[index].value is not None or saved[index].data_type == "str":
            row.cells[index] = _text(saved[index])


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number_text(value, cell.number_format)
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds") if value.time() != time() else value.date().isoformat()
    if cell.data_type == "f" and not isinstance(value, str):
        return "{=array formula}"
    return str(value).replace("_x000D_", "").replace("\xa0", " ").strip()


def _number_text(value: float, shown_as: str) -> str:
    """With the zeros that its format adds, as in 007 and 1.10, but never rounded."""
    if zeros := re.fullmatch(r"0{1,20}(?:\.(0{1,20}))?", shown_as):
        padded = f"{value:0{len(shown_as)}.{len(zeros[1] or '')}f}"
        if float(padded) == value and abs(value) < 1e15:
            return padded
    # A spreadsheet keeps 15 digits, so a longer number is not what was typed, and should not look it.
    return f"{value:.15G}"


@contextmanager
def _as_damage(path: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 - zipfile, XML parsers and openpyxl raise nearly every type.
        cause = str(error.__cause__ or error)[:200]
        raise _refusal(f"the workbook is damaged, cut off or not an .xlsx file: {cause}", path) from None


def _refusal(cause: str, path: str) -> InputError:
    return InputError(cause, fix=_SAVE_AGAIN, at=Location(path))


def _too_large(cause: str, path: str) -> InputError:
    fix = "delete the worksheets, rows and columns that qagate need not read, or save the sheet as CSV UTF-8"
    return InputError(f"the workbook is too large: {cause}", fix=fix, at=Location(path))
