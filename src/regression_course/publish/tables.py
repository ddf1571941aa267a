"""Writes a table as CSV or xlsx. Students' text stays text."""

import csv
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..disk import files
from ..model.errors import CourseError

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

Value = str | float | None
Table = list[list[Value]]

_MAY_BE_NO_TEXT = re.compile(r"'*\s*[=+@\d-]")


class Prose(str):
    """A person's words, which must come back as they were: `1/2` is no date, and `-1` no number."""


def without_controls(text: str) -> str:
    """A workbook can hold none but tabs and line feeds."""
    return re.sub(r"[\0-\x08\x0b-\x1f]", "", re.sub(r"\r\n?", "\n", text))


def prose_in(cell: str) -> str:
    """Without the apostrophe that kept it as text."""
    text = without_controls(cell).strip()
    return text.removeprefix("'") if _MAY_BE_NO_TEXT.match(text) else text


def _as_text(cell: str) -> str:
    """A spreadsheet that opens a CSV file runs a cell that starts like a formula."""
    if isinstance(cell, Prose):
        text = without_controls(cell)
        return f"'{text}" if _MAY_BE_NO_TEXT.match(text) else text
    return f"'{cell}" if re.match(r"\s*[=+@-]", cell) and not re.fullmatch(r"-|[-+]?[\d.,]+", cell) else cell


def write_cell(sheet: "Worksheet", row: int, column: int, value: Value) -> None:
    """Text stays text, even if it starts like a formula."""
    if isinstance(value, str):
        sheet.cell(row, column, without_controls(value)).data_type = "s"
    else:
        sheet.cell(row, column, value)


def write_table(path: Path, table: Table) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise CourseError(f"{path} must end in .csv or .xlsx.")
    if path.suffix.lower() == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows(
            [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in table
        )
        files.write(path, text.getvalue())
        return
    import openpyxl
    from openpyxl.utils import get_column_letter

    workbook, content = openpyxl.Workbook(), io.BytesIO()
    sheet = workbook.worksheets[0]
    for row, values in enumerate(table, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, Prose):
                sheet.cell(row, column).number_format = "@"  # What is typed there stays text too.
                value = _as_text(value) if value.startswith("'") else value
            write_cell(sheet, row, column, value)
    for column, title in enumerate(table[0], 1):
        sheet.column_dimensions[get_column_letter(column)].width = 26 if column <= 4 else len(str(title)) + 2
    sheet.freeze_panes = "C2"
    workbook.save(content)
    files.write(path, content.getvalue())
