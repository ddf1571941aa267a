"""An exam's marks sheet: a row for each student and a column for each exercise."""

import hashlib
import io
from pathlib import Path

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from regression_language import staff
from regression_tutor.text import simplified

from ..disk import files
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import Master
from ..model.notices import plural
from ..store.final.standing import Standing, standings
from .columns import question_columns
from .exam_columns import ABSENCE, NAME, NUMBER, STUDENT, exercise_titles, sheet_path, total_title
from .importing.rows import Students, read_rows
from .tables import without_controls

_HEADER_ROW = 3


def _rows(master: Master, title: str, candidates: list[Standing]) -> list[list[str | float | None]]:
    # A paper bears the student's number, and their id may be an e-mail.
    has_numbers = any(each.person.number not in ("", each.person.id) for each in candidates)
    who = [STUDENT, NAME, NUMBER] if has_numbers else [STUDENT, NAME]
    advice = staff.gettext(
        "Type 0 where nothing was earned, and {absent} for an absent student. An empty cell is not a 0.",
        absent=ABSENCE,
    )
    rows: list[list[str | float | None]] = [
        [f"{title} [{master.assignment}]"],
        [advice],
        [*map(staff.gettext, who), *exercise_titles(master), total_title(master)],
    ]
    for standing in candidates:
        person = standing.person
        marks = (
            ABSENCE
            if standing.was_absent
            else column.value(standing)
            if column.is_by_hand(standing)
            else None
            for column in question_columns(master)
        )
        rows.append([*[person.id, person.name, person.number][: len(who)], *marks])
    return rows


def _workbook(rows: list[list[str | float | None]], exercises: int) -> bytes:
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    sheet, last = workbook.worksheets[0], len(rows[_HEADER_ROW - 1])
    sheet.title = staff.gettext("Marks")
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, str):
                sheet.cell(row, column, without_controls(value)).data_type = "s"
            else:
                sheet.cell(row, column, value)
        if row > _HEADER_ROW:
            marks = f"{get_column_letter(last - exercises)}{row}:{get_column_letter(last - 1)}{row}"
            sheet.cell(row, last, f'=IF(COUNT({marks})={exercises},SUM({marks}),"")')
    for column, cell in enumerate(sheet[_HEADER_ROW], 1):
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="EEF4F9")
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        sheet.column_dimensions[get_column_letter(column)].width = 30 if column == 2 else 22
    sheet["A1"].font, sheet.row_dimensions[_HEADER_ROW].height = Font(bold=True, size=14), 62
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


def write_marks_sheet(course: Course, master: Master, title: str, order: list[str]) -> list[str]:
    """A sheet that anyone has saved since we wrote it is never replaced. Returns what to tell the teacher."""
    name, path = master.assignment, sheet_path(course, master.assignment)
    shown, seal = path.relative_to(course.root), course.root / ".regcourse" / f"{name}.sheet"
    candidates = [standing for standing in standings(course, master) if standing.copies]
    if not candidates:
        return [f"No marks sheet yet. For one, give the class list: regcourse exam {name} --roster FILE"]
    digest, *earlier = seal.read_text("utf-8").split("\n") if seal.is_file() else [""]
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != digest:
        kept = f"Kept {shown}, which may hold marks."
        return [kept, *filter(None, [_what_it_lacks(path, master, candidates)])]
    ranks = {student: rank for rank, student in enumerate(dict.fromkeys([*order, *earlier]))}
    candidates.sort(key=lambda each: (ranks.get(each.person.id, len(ranks)), simplified(each.name)))
    content = _workbook(_rows(master, title, candidates), len(master.notebooks))
    files.write(path, content)
    files.write(
        seal, "\n".join([hashlib.sha256(content).hexdigest(), *(each.person.id for each in candidates)])
    )
    return [
        f"Wrote {shown}: {plural(len(candidates), 'student')}. Type the marks, then: regcourse import {name}"
    ]
