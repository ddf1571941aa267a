"""An exam's marks sheet: a row for each student and a column for each exercise."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from regression_language import N_, staff
from regression_tutor.text import simplified

from ..disk import files
from ..model import formats
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import Master
from ..model.notices import plural
from ..model.staff_words import figure
from ..store.final.standing import Standing, standings
from .exam_columns import ABSENCE, NAME, NUMBER, STUDENT, exercise_titles, sheet_path, total_title
from .importing.rows import Students, read_rows
from .question_columns import QuestionColumn, question_columns
from .tables import Value, write_cell

_HEADER_ROW = 3

SurnamesAndGroups = dict[str, tuple[str, str]]  # By id, in the order of the class list.


class _Written(formats.Versioned):
    digest: str  # of the workbook as we left it
    listed: SurnamesAndGroups


def _mark(standing: Standing, column: QuestionColumn) -> Value:
    if standing.was_absent:
        return ABSENCE
    return column.value(standing) if column.is_by_hand(standing) else None


def _columns(master: Master, candidates: list[Standing], listed: SurnamesAndGroups) -> dict[str, list[Value]]:
    everyone = [standing.person for standing in candidates]
    surnames, groups = zip(*(listed.get(each.id, ("", "")) for each in everyone), strict=True)
    # A paper bears the student's number, and their id may be an e-mail.
    are_ids = all(each.number in ("", each.id) for each in everyone)
    numbers = [] if are_ids else [each.number for each in everyone]
    columns: dict[str, list[Value]] = {
        staff.gettext(STUDENT): [each.id for each in everyone],
        staff.gettext(NAME): [each.name for each in everyone],
    }
    optional = {NUMBER: numbers, N_("Surname"): surnames, N_("Group"): groups}
    columns |= {staff.gettext(title): [*values] for title, values in optional.items() if any(values)}
    for title, column in zip(exercise_titles(master), question_columns(master), strict=True):
        columns[title] = [_mark(standing, column) for standing in candidates]
    return columns


def _guard(sheet: Worksheet, column: int, points: float) -> None:
    """A slip of the finger is caught while the paper is still in hand."""
    first = f"{get_column_letter(column)}{_HEADER_ROW + 1}"
    rule = DataValidation(
        type="custom",
        formula1=f'OR(LEFT({first},3)="{ABSENCE}",AND(ISNUMBER({first}),{first}>=0,{first}<={points:g}))',
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning",
        error=staff.gettext(
            "Type a mark from 0 to {points}, or {absent}.", points=figure(points), absent=ABSENCE
        ),
    )
    rule.add(f"{first}:{get_column_letter(column)}{sheet.max_row}")
    sheet.add_data_validation(rule)


def _workbook(master: Master, title: str, columns: dict[str, list[Value]]) -> bytes:
    advice = staff.gettext(
        "Type 0 where nothing was earned, and {absent} for an absent student. An empty cell is not a 0.",
        absent=ABSENCE,
    )
    top = [[f"{title} [{master.assignment}]"], [advice], [*columns, total_title(master)]]
    rows: list[Sequence[Value]] = [*top, *zip(*columns.values(), strict=True)]
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    sheet, last = workbook.worksheets[0], len(rows[_HEADER_ROW - 1])
    sheet.title, exercises = staff.gettext("Marks"), len(master.notebooks)
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            write_cell(sheet, row, column, value)
        if row > _HEADER_ROW:
            marks = f"{get_column_letter(last - exercises)}{row}:{get_column_letter(last - 1)}{row}"
            sheet.cell(row, last, f'=IF(COUNT({marks})={exercises},SUM({marks}),"")')
    for column, cell in enumerate(sheet[_HEADER_ROW], 1):
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="EEF4F9")
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        sheet.column_dimensions[get_column_letter(column)].width = 30 if column == 2 else 22
    sheet["A1"].font, sheet.row_dimensions[_HEADER_ROW].height = Font(bold=True, size=14), 62
    for column, exercise in enumerate(master.notebooks, last - exercises):
        _guard(sheet, column, exercise.points)
    sheet.auto_filter.ref = f"A{_HEADER_ROW}:{get_column_letter(last)}{len(rows)}"
    sheet.freeze_panes = f"C{_HEADER_ROW + 1}"
    workbook.save(content)
    return content.getvalue()


def _what_it_lacks(path: Path, master: Master, candidates: list[Standing]) -> str:
    advice = f"For a new sheet, rename this one and run `regcourse exam {master.assignment}` again."
    try:
        rows = read_rows(path, master, question_columns(master), [])
    except CourseError as error:
        return f"! {error} {advice}"
    known = Students(candidates)
    listed = {standing.person.id for _, row in rows for standing in known.matching(row)}
    missing = [each.person.id for each in candidates if each.person.id not in listed]
    return f"! It has no row for {', '.join(missing)}. {advice}" if missing else ""


def write_marks_sheet(course: Course, master: Master, title: str, listed: SurnamesAndGroups) -> list[str]:
    """A sheet that anyone has saved since we wrote it is never replaced. Returns what to tell the teacher."""
    name, path = master.assignment, sheet_path(course, master.assignment)
    shown, record_path = path.relative_to(course.root), course.root / ".regcourse" / f"{name}.sheet"
    candidates = [standing for standing in standings(course, master) if standing.copies]
    if not candidates:
        return [f"No marks sheet yet. For one, give the class list: regcourse exam {name} --roster FILE"]
    last = formats.read(record_path, _Written) if record_path.is_file() else _Written("", {})
    listed = listed | last.listed | listed  # The new list's order and details come first.
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != last.digest:
        formats.write(record_path, _Written(last.digest, listed))
        kept = f"Kept {shown}, which may hold marks."
        return [kept, *filter(None, [_what_it_lacks(path, master, candidates)])]
    ranks = {student: rank for rank, student in enumerate(listed)}
    candidates.sort(key=lambda each: (ranks.get(each.person.id, len(ranks)), simplified(each.name)))
    content = _workbook(master, title, _columns(master, candidates, listed))
    files.write(path, content)
    formats.write(record_path, _Written(hashlib.sha256(content).hexdigest(), listed))
    return [
        f"Wrote {shown}: {plural(len(candidates), 'student')}. Type the marks, then: regcourse import {name}"
    ]
