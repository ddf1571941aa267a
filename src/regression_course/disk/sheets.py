"""Reads a CSV or xlsx file as rows of text, however it was saved."""

import csv
import io
import re
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from . import windows
from .files import MEGABYTE, to_text

if TYPE_CHECKING:
    from openpyxl.cell.cell import Cell, MergedCell

LARGEST_MB, MOST_ROWS = 20, 50_000  # A whole university's list is smaller.
LARGEST_UNPACKED_MB = 10 * LARGEST_MB  # A workbook's XML packs about tenfold.
SAMPLE_LINES, SAMPLE_CHARACTERS = 60, 20_000  # Enough to outweigh a title, and quick to judge.
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"\0]++|"")*+"')

Sheet = list[list[str]]


class UnreadableSheet(Exception):
    """The message names the file and the cause."""


def _cell_text(cell: "Cell | MergedCell") -> str:
    value = "" if cell.value is None else cell.value
    if isinstance(value, int | float) and value == int(value):
        # A format such as 00000 is how a spreadsheet shows leading zeros.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return str(value)


def _workbook(path: Path) -> list[Sheet]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED_MB * MEGABYTE:
            raise UnreadableSheet(f"{path} is over the limit of {LARGEST_UNPACKED_MB} MB once unpacked.")
    sheets = []
    for sheet in openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True):
        sheet.reset_dimensions()
        sheets.append([[_cell_text(cell) for cell in row] for row in sheet.iter_rows()])
    return sheets


def _separated(path: Path) -> Sheet:
    import clevercsv

    text = to_text(path.read_bytes())
    outline = _QUOTED_CELL.sub('"text"', text)  # A sample that ended inside a long cell would mislead.
    sample = "\n".join(outline[:SAMPLE_CHARACTERS].splitlines()[:SAMPLE_LINES])
    if "\0" in sample:
        raise ValueError("it is not text")
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise UnreadableSheet(
            f"{path}: its separator is not clear. Remove its title and footer, or save it as xlsx."
        )
    separator = dialect.delimiter or ","  # A single column has none.
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))


def read_sheets(path: Path) -> list[Sheet]:
    """Each sheet of a workbook, or the one of a text file. Rows may differ in length."""
    if path.stat().st_size > LARGEST_MB * MEGABYTE:
        raise UnreadableSheet(f"{path} is larger than {LARGEST_MB} MB, the limit for a spreadsheet.")
    try:
        sheets = _workbook(path) if zipfile.is_zipfile(path) else [_separated(path)]
    except (csv.Error, zipfile.BadZipFile, LookupError, ValueError, OSError, SyntaxError) as error:
        if windows.is_held(error):
            raise UnreadableSheet(windows.held_message(path)) from error
        raise UnreadableSheet(f"{path} is not a readable CSV or xlsx file: {error}") from error
    if any(len(sheet) > MOST_ROWS for sheet in sheets):
        raise UnreadableSheet(f"{path} has more than {MOST_ROWS} rows, the limit for a spreadsheet.")
    return sheets
