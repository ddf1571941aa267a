"""Marks as a spreadsheet. An unknown mark is left empty."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import Master
from ..store.final import plain_nbgrader
from ..store.final.standing import ABSENT, GRADED, WAITING, Standing, scaled, standings
from ..store.gradebook import Gradebook
from ..store.students import people
from ..store.students.people import Person
from .question_columns import KEY_COLUMN, import_key, question_columns
from .remarks import exported_remarks
from .tables import Prose, Table, write_table


@dataclass
class Exported:
    marks: int = 0
    empty: Counter[str] = field(default_factory=Counter)  # by reason
    not_in_worksheet: list[str] = field(default_factory=list)

    def count(self, reason_for_none: str | None) -> None:
        if reason_for_none:
            self.empty[reason_for_none] += 1
        else:
            self.marks += 1


@dataclass
class Total:
    """One student's result in one assignment."""

    person: Person
    state: str
    score: float | None
    out_of: float
    penalty: float = 0
    cause: str = ""
    is_exam: bool = False
    has_marks: bool = True  # An exam that is yet to be marked has none, though its students are waiting.

    @classmethod
    def of(cls, standing: Standing) -> "Total":
        cause = "; ".join(standing.causes)
        has_marks = not standing.is_exam or bool(standing.current_copies)
        mark = standing.score, standing.out_of, standing.penalty
        return cls(standing.person, standing.state, *mark, cause, standing.is_exam, has_marks)

    @property
    def why_no_mark(self) -> str:
        """The state, in words that fit an exam too."""
        for_an_exam = {ABSENT: "absent", WAITING: "marks are missing"}
        return for_an_exam.get(self.state, self.state) if self.is_exam else self.state

    @property
    def out_of_20(self) -> float | None:
        return None if self.score is None else float(scaled(self.score, self.out_of, 20))

    @property
    def row(self) -> list[str | float | None]:
        return [value(self) for value in _TOTAL_COLUMNS.values()]


# The first columns of every export, by title. docs/term.md lists them.
_TOTAL_COLUMNS: dict[str, Callable[[Total], str | float | None]] = {
    "student_id": lambda total: total.person.id,
    "name": lambda total: total.person.name,
    "email": lambda total: total.person.email,
    "status": lambda total: total.state,
    "score": lambda total: total.score,
    "max_score": lambda total: total.out_of,
    "out_of_20": lambda total: total.out_of_20,
    "late_penalty": lambda total: total.penalty or None,
    "cause": lambda total: total.cause,
}


def export(course: Course, assignment: str, output: Path) -> Exported:
    master, exported = Master.load(course, assignment), Exported()
    everyone = standings(course, master)
    columns, remarks = question_columns(master), exported_remarks(master, everyone)
    table: Table = [
        [*_TOTAL_COLUMNS, *(each.title for each in columns), *(each.title for each in remarks), KEY_COLUMN]
    ]
    for standing in everyone:
        exported.count(standing.state if standing.score is None else None)
        by_question = [column.value(standing) for column in columns]
        said = [Prose(column.value(standing.current_copies.get(column.notebook))) for column in remarks]
        key = import_key(standing, columns, [seal for column in remarks for seal in column.seals(standing)])
        table.append([*Total.of(standing).row, *by_question, *said, key])
    write_table(output, table)
    return exported


def totals(course: Course, assignment: str) -> list[Total]:
    """Also of an assignment that plain nbgrader built and marked."""
    if master := Master.last_built(course, assignment):
        return [Total.of(standing) for standing in standings(course, master)]
    with Gradebook(course).transaction() as transaction:
        known, worth = people.everyone(transaction), plain_nbgrader.worth(transaction, assignment)
        theirs = plain_nbgrader.totals(transaction, assignment)
    return [
        Total(person, WAITING if total.score is None else GRADED, total.score, worth, total.penalty)
        if (total := theirs.get(student))
        else Total(person, ABSENT, None, worth)
        for student, person in sorted(known.items())
    ]


def export_totals(course: Course, assignments: list[str], students: list[str], output: Path) -> None:
    """A row per assignment and student. An empty list means all of them."""
    with Gradebook(course).transaction() as transaction:
        known = plain_nbgrader.assignment_names(transaction)
    if unknown := [name for name in assignments if name not in known]:
        raise CourseError(f"The gradebook has no assignment {unknown[0]!r}.")
    table: Table = [["assignment", *_TOTAL_COLUMNS]]
    for assignment in assignments or known:
        wanted = (each for each in totals(course, assignment) if not students or each.person.id in students)
        table += [[assignment, *total.row] for total in wanted]
    write_table(output, table)
