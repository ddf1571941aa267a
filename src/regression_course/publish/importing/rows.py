"""The file's rows, by column, and the students whom they name."""

import re
from collections import defaultdict
from pathlib import Path

from regression_tutor.text import simplified

from ...disk.sheets import UnreadableSheet, read_sheets
from ...model.errors import CourseError
from ...model.master import Master
from ...store.final.standing import Standing
from ..question_columns import KEY_COLUMN, QuestionColumn
from ..remarks import RemarkColumn
from ..tables import prose_in
from .exam_sheet import as_export

MOST_ROWS_OF_TITLES = 50  # The header is among these.
# The header again, or a line of sums below the class.
_NO_STUDENT = {"studentid", "total", "somme", "moyenne", "mean", "average"}
CHANGED_ANSWER = "conflict: the answer is not what was exported"

SheetRow = dict[str, str]  # By column title, in lower case.


class BadRow(Exception):
    """Says why a row, or one of its cells, cannot be taken."""


def key_of(row: SheetRow) -> set[str]:
    return set(row.get(KEY_COLUMN, "").split(".")[1:])


def refuse_if_outdated(standing: Standing) -> None:
    if standing.outdated:
        raise BadRow("this student's work is not graded as it now is: run `regcourse grade`")


def _plain(text: str) -> str:
    """Without the apostrophe by which a cell is kept as text."""
    return text.strip().removeprefix("'")


def read_rows(
    path: Path, master: Master, columns: list[QuestionColumn], remarks: list[RemarkColumn]
) -> list[tuple[int, SheetRow]]:
    """Each with its number in the spreadsheet."""
    try:
        sheets = read_sheets(path)
    except UnreadableSheet as error:
        raise CourseError(str(error)) from error
    sheets = [as_export(path, sheet, master) for sheet in sheets] if master.is_exam else sheets
    of_text = {column.title.casefold() for column in remarks}
    ours = {column.title.casefold() for column in columns} | of_text
    spellings = {
        simplified(title): title
        for title in (*ours, "student_id", "score", "max_score", "out_of_20", KEY_COLUMN)
    }

    def as_titles(row: list[str]) -> list[str]:
        typed = (_plain(cell).casefold() for cell in row)
        return [title if title in ours else spellings.get(simplified(title), title) for title in typed]

    headers = [
        (sheet, number, as_titles(row))
        for sheet in sheets
        for number, row in enumerate(sheet[:MOST_ROWS_OF_TITLES], 1)
        if "student_id" in as_titles(row)
    ]
    headers = [header for header in headers if ours & set(header[2])]
    if not headers and master.is_exam:
        raise CourseError(
            f"{path} is not the marks sheet of {master.assignment}: its row of titles is missing or changed."
        )
    if not headers:
        raise CourseError(
            f"{path} is not an export of {master.assignment}: it needs the column student_id, and one such "
            f"as {columns[0].title}. Start from `regcourse export {master.assignment} -o marks.xlsx`."
        )
    if any(sheet is not headers[0][0] for sheet, _, _ in headers):
        raise CourseError(f"{path} has marks on several sheets. Keep only one.")
    sheet, start, titles = headers[0]
    for title in titles:
        looks_ours = ("/" in title and " " not in title) or re.fullmatch(r"(comment|ticks) ?: ?\S+", title)
        if looks_ours and title not in ours:
            raise CourseError(f"{path}: the column {title} is no question of {master.assignment}.")
        if title in ours and titles.count(title) > 1:
            raise CourseError(f"{path}: the column {title} is there twice.")
    rows = []
    for number, row in enumerate(sheet[start:], start + 1):
        # An unquoted 0,5 in a file of commas shifts every cell after it.
        if any(map(_plain, row[len(titles) :])):
            advice = 'Write 0.5 or "0,5", and put a comment in quotes.'
            raise CourseError(f"{path}, row {number}: it has too many cells. {advice}")
        by_title = {
            title: prose_in(cell) if title in of_text else _plain(cell)
            for title, cell in zip(titles, row, strict=False)
        }
        if simplified(by_title.get("student_id", "")) not in _NO_STUDENT:
            rows.append((number, by_title))
    return rows


class Students:
    def __init__(self, everyone: list[Standing]) -> None:
        self.by_id = {standing.person.id: standing for standing in everyone}
        # A spreadsheet drops the zeros in front of a number.
        self.by_spelling: dict[str, list[Standing]] = defaultdict(list)
        for student, standing in self.by_id.items():
            self.by_spelling[student.casefold().lstrip("0")].append(standing)

    def matching(self, row: SheetRow) -> list[Standing]:
        typed = row.get("student_id", "")
        return [self.by_id[typed]] if typed in self.by_id else self.by_spelling[typed.casefold().lstrip("0")]

    def of_row(self, row: SheetRow) -> Standing:
        typed, found = row.get("student_id", ""), self.matching(row)
        if not typed or len(found) != 1:
            raise BadRow(f"no student has the id {typed!r}" if typed else "it has marks and no student_id")
        return found[0]
