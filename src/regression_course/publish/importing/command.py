"""`regcourse import`: all of a file, or nothing."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ...model.course import Course
from ...model.errors import CourseError
from ...model.master import Master
from ...store.final.standing import standings
from ...store.gradebook import Gradebook
from ...store.judgements import editing, history
from ...store.judgements.editing import merged
from ...store.judgements.history import Change
from ...store.judgements.slots import Given, Slot, kept
from ..exam_columns import sheet_path
from ..question_columns import question_columns
from ..remarks import remark_columns
from .exam_marks import ExamMarkReader
from .marks import MarkReader
from .remarks import RemarkReader
from .rows import BadRow, SheetRow, Students, read_rows

MOST_PROBLEMS_LISTED = 50


@dataclass
class Imported:
    changes: list[Change]
    # What the file holds, and has been changed here since.
    superseded_marks: int
    superseded_remarks: int


def _past(course: Course, assignment: str) -> list[Change]:
    """What an old file must not take back. An import that was undone may be made again."""
    with Gradebook(course).transaction() as transaction:
        acts = history.acts(transaction, assignment)
    undone = {(act.undoes, change.slot) for act in acts for change in act.changes}
    return [
        change
        for act in acts
        for change in act.changes
        if act.origin != "import" or (act.undoes is None and (act.number, change.slot) not in undone)
    ]


def _read(
    rows: list[tuple[int, SheetRow]], students: Students, marks: MarkReader, remarks: RemarkReader
) -> list[str]:
    """Returns what is wrong with them."""
    titles = [column.title.casefold() for columns in (marks.columns, remarks.columns) for column in columns]
    first_row: dict[str, tuple[int, list[str]]] = {}
    problems = []
    for number, row in rows:
        cells = [row.get(title, "") for title in titles]
        if not (any(cells) or row.get("total")) and row.get("student_id") not in students.by_id:
            continue
        try:
            standing = students.of_row(row)
            first, same = first_row.setdefault(standing.person.id, (number, cells))
            if same != cells:
                raise BadRow(f"{standing.person.id} is also on row {first}, with other marks or comments")
            own = marks.read_row(standing, row)
            own += remarks.read_row(standing, row, has_bad_marks=bool(own))
            problems += [f"row {number}, {standing.person.id}, {each}" for each in own]
        except BadRow as problem:
            problems.append(f"row {number}: {problem}")
    return problems


def _refusal(path: Path, problems: list[str]) -> str:
    more = len(problems) - MOST_PROBLEMS_LISTED
    lines = [f"Nothing was imported from {path}.", *problems[:MOST_PROBLEMS_LISTED]]
    lines += [f"… and {more} more."] if more > 0 else []
    if any("conflict: " in problem for problem in problems):
        lines.append("Empty a cell to keep what is here, or add --replace to take the file's.")
    return "\n".join(lines)


def _new_value(slot: Slot, held: Given, marks: MarkReader, remarks: RemarkReader) -> Given:
    """Raises Overtaken if one of its fields was saved elsewhere while the file was read."""
    new = held
    if slot in marks.wanted:
        seen, score = marks.wanted[slot]
        new = replace(new, score=merged(seen, kept(score), held.score), ticks=(), choice="")
    if slot in marks.absences:
        new = replace(new, score=None, extra_credit=None, choice="absent")
    if slot in remarks.ticks:
        new = replace(new, ticks=merged(*remarks.ticks[slot], held.ticks))
    if slot in remarks.comments:
        new = replace(new, comment=merged(*remarks.comments[slot], held.comment))
    return new


def import_marks(
    course: Course,
    assignment: str,
    path: Path | None,
    replacing: bool = False,
    dry_run: bool = False,
    reason: str = "",
) -> Imported:
    """An exam's file is by default its marks sheet."""
    master = Master.load(course, assignment)
    if path is None and not master.is_exam:
        raise CourseError(f"Name the file to read, as in: regcourse import {assignment} marks.xlsx")
    if not (path := path or sheet_path(course, assignment)).is_file():
        raise CourseError(
            f"There is no {path}. Run `regcourse exam {assignment} --roster FILE`, or name a file."
        )
    if not (columns := question_columns(master)):
        raise CourseError(f"{assignment} has no marked question.")
    possible = remark_columns(master)
    numbered = read_rows(path, master, columns, possible)
    rows, students = [row for _, row in numbered], Students(standings(course, master))
    past, present = _past(course, assignment), set[str]().union(*rows)
    marks = (ExamMarkReader if master.is_exam else MarkReader)(columns, rows, students.by_id, past, replacing)
    remarks = RemarkReader([each for each in possible if each.title.casefold() in present], rows, marks, past)
    if problems := _read(numbered, students, marks, remarks):
        raise CourseError(_refusal(path, problems))
    with editing.writing(course, master, dry_run) as editor:
        held = editor.read(dict.fromkeys([*marks.wanted, *marks.absences, *remarks.ticks, *remarks.comments]))
        values = {slot: _new_value(slot, given, marks, remarks) for slot, given in held.items()}
        changes = editor.write(values, "import", reason or path.name)
    return Imported(changes, marks.superseded, remarks.superseded)
