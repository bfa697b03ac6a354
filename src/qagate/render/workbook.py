"""The sheet that testers fill in, as an Excel workbook. Every cell that it fills is text."""

import io
import re
from typing import Any

from qagate.model.checklist import COLUMNS, BlankSheet
from qagate.model.errors import lacking_excel
from qagate.text.lines import clean

_STATUSES = ("passed", "failed", "not_applicable", "skipped")
# In the order in which a tester works: what to do, what happened, and last what qagate filled in for itself.
_FIRST = ("obligation", "title", "steps", "expected", "pass_needs", "status", "actual", "by", "date")
_LAST = ("related", "commit", "tree")
_WIDTHS = {"obligation": 28, "title": 24, "steps": 44, "expected": 32, "pass_needs": 26, "actual": 32}
_WIDTH = 16


def as_workbook(sheet: BlankSheet) -> bytes:
    try:
        from openpyxl import Workbook
        from openpyxl.styles import Alignment, Font, PatternFill
        from openpyxl.worksheet.datavalidation import DataValidation
    except ImportError:
        raise lacking_excel() from None

    between = (name for name in COLUMNS if name not in _FIRST + _LAST)
    columns = (*_FIRST, *sheet.facts, *between, *_LAST)
    book = Workbook()
    page = book.worksheets[0]
    page.title, page.freeze_panes, page.print_title_rows = "Checklist", "B2", "1:1"
    statuses = DataValidation(type="list", formula1=f'"{",".join(_STATUSES)}"', allow_blank=True)
    for number, name in enumerate(columns, 1):
        head = _write(page.cell(1, number), name)
        head.font, head.fill = Font(bold=True), PatternFill("solid", fgColor="DFE3E9")
        page.column_dimensions[head.column_letter].width = _WIDTHS.get(name, _WIDTH)
        for line, row in enumerate(sheet.rows, 2):
            cell = _write(page.cell(line, number), row.get(name, ""))
            cell.alignment = Alignment(vertical="top", wrap_text=name not in ("commit", "tree"))
            # In a cell that is formatted as text, what a tester types stays as typed: 1.10 is not 1.1.
            cell.number_format = "yyyy-mm-dd" if name == "date" else "@"
        if name == "status" and sheet.rows:
            statuses.add(f"{head.column_letter}2:{head.column_letter}{len(sheet.rows) + 1}")
            page.add_data_validation(statuses)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _write(cell: Any, text: str) -> Any:
    if text:
        # XML cannot hold control characters, nor these two.
        cell.value = re.sub("[\ufffe\uffff]", "\ufffd", "\n".join(map(clean, text.split("\n"))))
        # openpyxl takes text that starts with `=` for a formula.
        cell.data_type = "s"
    return cell
