"""Reads our own export back, with marks typed into it or given on another laptop. All or nothing."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from regression_tutor.text import simplified

from ..disk.sheets import UnreadableSheet, read_sheets
from ..model.course import Course
from ..model.errors import CourseError
from ..model.findings import SAME_MARK
from ..model.master import Master
from ..store.final.copies import parse_mark
from ..store.final.standing import Standing, standings
from ..store.gradebook import Gradebook
from ..store.judgements import editing, history
from ..store.judgements.history import Change
from ..store.judgements.slots import Slot, kept
from .columns import KEY_COLUMN, QuestionColumn, as_shown, question_columns, seal, totals_of

MOST_PROBLEMS_LISTED = 50
MOST_ROWS_OF_TITLES = 50  # The header is among these.
# The header again, or a line of sums below the class.
_NO_STUDENT = {"studentid", "total", "somme", "moyenne", "mean", "average"}
_AGAIN = "Export again, and type the mark there."

SheetRow = dict[str, str]  # By column title, in lower case.


@dataclass
class Imported:
    changes: list[Change] = field(default_factory=list)
    superseded: int = 0  # marks in the file that have been changed here since


class _BadRow(Exception):
    """Says why a row, or one of its marks, cannot be taken."""


def _plain(text: str) -> str:
    """Without the apostrophe by which a cell is kept as text."""
    return text.strip().removeprefix("'")


def _rows(path: Path, master: Master, columns: list[QuestionColumn]) -> list[tuple[int, SheetRow]]:
    """Each with its number in the spreadsheet."""
    try:
        sheets = read_sheets(path)
    except UnreadableSheet as error:
        raise CourseError(str(error)) from error
    ours = {column.title.casefold() for column in columns}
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
    if not headers:
        raise CourseError(
            f"{path} is not an export of {master.assignment}: it needs the column student_id, and one such "
            f"as {columns[0].title}. Start from `regcourse export {master.assignment} -o marks.xlsx`."
        )
    if any(sheet is not headers[0][0] for sheet, _, _ in headers):
        raise CourseError(f"{path} has marks on several sheets. Keep only one.")
    sheet, start, titles = headers[0]
    for title in titles:
        if "/" in title and " " not in title and title not in ours:
            raise CourseError(f"{path}: the column {title} is no question of {master.assignment}.")
        if title in ours and titles.count(title) > 1:
            raise CourseError(f"{path}: the column {title} is there twice.")
    rows = []
    for number, row in enumerate(sheet[start:], start + 1):
        cells = list(map(_plain, row))
        # An unquoted 0,5 in a file of commas shifts every cell after it.
        if any(cells[len(titles) :]):
            raise CourseError(f'{path}, row {number}: it has too many cells. Write 0.5 or "0,5".')
        by_title = dict(zip(titles, cells, strict=False))
        if simplified(by_title.get("student_id", "")) not in _NO_STUDENT:
            rows.append((number, by_title))
    return rows


class _Reader:
    def __init__(self, course: Course, master: Master, replacing: bool, any_key: str) -> None:
        """`any_key` is one of the file's. It tells the points of the questions for rows added by hand."""
        self.replacing, self.columns, self.any_key = replacing, question_columns(master), any_key
        self.by_id = {standing.person.id: standing for standing in standings(course, master)}
        # A spreadsheet drops the zeros in front of a number.
        self.by_spelling: dict[str, list[Standing]] = defaultdict(list)
        for student, standing in self.by_id.items():
            self.by_spelling[student.casefold().lstrip("0")].append(standing)
        with Gradebook(course).transaction() as transaction:
            acts = history.acts(transaction, master.assignment)
        # By student, notebook and cell: the marks that were given here, and have been changed since.
        self.once_held: dict[tuple[str, str, str], set[float]] = defaultdict(set)
        for change in (change for act in acts if act.origin != "import" for change in act.changes):
            if (points := self._points_before(change)) is not None:
                slot = change.slot
                self.once_held[slot.student, slot.notebook, slot.cell].add(points)
        self.wanted: dict[Slot, tuple[float | None, float]] = {}  # the mark by hand there now, and the new
        self.superseded = 0

    def _points_before(self, change: Change) -> float | None:
        """Of its cell, in today's points."""
        slot = change.slot
        copy = self.by_id[slot.student].copies.get(slot.notebook) if slot.student in self.by_id else None
        if copy is None or change.old.score is None or slot.cell not in copy.marks:
            return None
        if slot.kind == "mark":
            old = change.on_scale_of(copy.marks[slot.cell].worth).old
            return (old.score or 0) + (old.extra_credit or 0)
        return sum(
            (change.on_scale_of(each.out_of).old.score if each.name == slot.answer else copy.points_of(each))
            or 0
            for each in copy.record.answers
            if each.cell == slot.cell
        )

    def _points_then(self, standing: Standing, column: QuestionColumn, row: SheetRow) -> float:
        """What the question was worth when the row was exported."""
        if (points := column.points_in(row.get(KEY_COLUMN) or self.any_key)) is not None:
            return points
        try:
            total = parse_mark(row.get("max_score", ""), math.inf)
        except ValueError:
            total = None
        if total is not None and as_shown(total) != as_shown(standing.out_of):
            raise _BadRow(
                f"the file is out of {total:g}, and the assignment of {standing.out_of:g}. {_AGAIN}"
            )
        return column.points

    def student(self, row: SheetRow) -> Standing:
        typed = row.get("student_id", "")
        found = [self.by_id[typed]] if typed in self.by_id else self.by_spelling[typed.casefold().lstrip("0")]
        if not typed or len(found) != 1:
            raise _BadRow(f"no student has the id {typed!r}" if typed else "it has marks and no student_id")
        return found[0]

    def read_mark(self, standing: Standing, column: QuestionColumn, row: SheetRow, key: set[str]) -> bool:
        """Returns whether someone typed it into the sheet."""
        text = row[column.title.casefold()]
        try:
            points = parse_mark(text, math.inf) or 0.0
        except ValueError:
            raise _BadRow(f"{text[:40]!r} is not a mark from 0 to {column.points:g}") from None
        if column.value_seal(standing, points, by_hand=False) in key:
            return False  # The grader's own, as it was exported. It may have been graded again since.
        is_typed = column.value_seal(standing, points, by_hand=True) not in key
        here, slot = column.value(standing), editing.slot_of(standing, column.notebook, column.cell)
        then, factor = self._points_then(standing, column, row), 1.0
        if as_shown(then) != as_shown(column.points):
            if is_typed:  # Nothing tells which of the two scales the person had in mind.
                raise _BadRow(
                    f"it was exported out of {then:g}, and is now out of {column.points:g}. {_AGAIN}"
                )
            if not (then and column.points):  # There is no share to keep.
                self.superseded += 1
                return False
            factor = column.points / then
        # Marks are compared on the file's scale, on which a spreadsheet may have rounded them.
        if here is not None and as_shown(here / factor) == as_shown(points):
            return is_typed
        earlier = self.once_held[slot.student, slot.notebook, slot.cell]
        if not is_typed and any(as_shown(old / factor) == as_shown(points) for old in earlier):
            self.superseded += 1
            return False
        points *= factor
        if (column.notebook, column.cell) in standing.cancelled:
            if is_typed:
                raise _BadRow("this question is cancelled")
            return False
        if standing.outdated:
            raise _BadRow("this student's work is not graded as it now is: run `regcourse grade`")
        copy = standing.copies.get(column.notebook)
        by_hand, extra = (
            (copy.marks[column.cell].by_hand, copy.marks[column.cell].extra_credit) if copy else (None, 0)
        )
        score = points - (extra or 0)
        if not 0 <= score <= column.points + SAME_MARK:
            raise _BadRow(f"{text!r} is not a mark from {extra or 0:g} to {column.points + (extra or 0):g}")
        if not self.replacing:
            if key and column.answer_seal(standing) not in key:
                raise _BadRow("conflict: the answer is not what was exported")
            if here is not None and column.is_by_hand(standing):
                raise _BadRow(f"conflict: {points:g} in the file, and {here:g} given by hand here")
        self.wanted[slot] = by_hand, score
        return is_typed

    def _refuse_typed_total(self, standing: Standing, row: SheetRow, key: set[str]) -> None:
        for title, total in totals_of(standing).items():
            try:
                typed = as_shown(parse_mark(row.get(title, ""), math.inf))
            except ValueError:
                typed = row[title]
            if typed not in ("", as_shown(total)) and seal(standing, title, typed) not in key:
                raise _BadRow(f"{title} is computed, and is not read back: type the marks by question")

    def read_row(self, standing: Standing, row: SheetRow) -> list[str]:
        """Returns what is wrong with it."""
        key, problems, is_edited = set(row.get(KEY_COLUMN, "").split(".")[1:]), [], False
        before = len(self.wanted)
        for column in self.columns:
            if row.get(column.title.casefold()):
                try:
                    is_edited |= self.read_mark(standing, column, row, key) and bool(key)
                except _BadRow as problem:
                    problems.append(f"{column.title}: {problem}")
        if not problems and not is_edited and len(self.wanted) == before:
            self._refuse_typed_total(standing, row, key)
        return problems


def import_marks(
    course: Course,
    assignment: str,
    path: Path,
    replacing: bool = False,
    dry_run: bool = False,
    reason: str = "",
) -> Imported:
    master = Master.load(course, assignment)
    if not (columns := question_columns(master)):
        raise CourseError(f"{assignment} has no marked question.")
    rows = _rows(path, master, columns)
    any_key = next((row[KEY_COLUMN] for _, row in rows if row.get(KEY_COLUMN)), "")
    reader = _Reader(course, master, replacing, any_key)
    titles, problems = [column.title.casefold() for column in columns], []
    first_row: dict[str, tuple[int, list[str]]] = {}
    for number, row in rows:
        marks = [row.get(title, "") for title in titles]
        if not any(marks) and row.get("student_id") not in reader.by_id:
            continue
        try:
            standing = reader.student(row)
            first, same = first_row.setdefault(standing.person.id, (number, marks))
            if same != marks:
                raise _BadRow(f"{standing.person.id} is also on row {first}, with other marks")
            problems += [
                f"row {number}, {standing.person.id}, {each}" for each in reader.read_row(standing, row)
            ]
        except _BadRow as problem:
            problems.append(f"row {number}: {problem}")
    if problems:
        more = len(problems) - MOST_PROBLEMS_LISTED
        lines = [f"Nothing was imported from {path}.", *problems[:MOST_PROBLEMS_LISTED]]
        lines += [f"… and {more} more."] if more > 0 else []
        if any("conflict: " in problem for problem in problems):
            lines.append("Empty a cell to keep the mark here, or add --replace to take the file's.")
        raise CourseError("\n".join(lines))
    with editing.writing(course, master, dry_run) as editor:
        held = editor.read(reader.wanted)
        values = {
            slot: replace(held[slot], score=editing.merged(seen, kept(score), held[slot].score), ticks=())
            for slot, (seen, score) in reader.wanted.items()
        }
        return Imported(editor.write(values, "import", reason or path.name), reader.superseded)
