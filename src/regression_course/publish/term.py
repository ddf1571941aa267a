"""The final sheet: each assignment out of 20, and their weighted mean."""

from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from ..model.course import Course
from ..model.errors import CourseError
from ..model.settings import TermSettings, section
from ..store.final import plain_nbgrader
from ..store.final.standing import ABSENT, UNLISTED
from ..store.gradebook import Gradebook
from .export import Total, totals
from .tables import Table, write_table


@dataclass
class TermSheet:
    weights: dict[str, float] = field(default_factory=dict)  # of the assignments in it
    unused: list[str] = field(default_factory=list)  # those that nobody has handed in
    unlisted: dict[str, list[str]] = field(default_factory=dict)  # by exam, who was not to sit it
    absent: str = ""
    means: int = 0
    empty: int = 0


def _mean(weighted: list[tuple[float, float]]) -> float | None:
    """Of the marks as the sheet shows them, so that anyone can check it."""
    exact = [(Decimal(str(mark)), Decimal(str(weight))) for mark, weight in weighted]
    if not (whole := sum(weight for _, weight in exact)):
        return None
    mean = sum((mark * weight for mark, weight in exact), Decimal()) / whole
    return float(mean.quantize(Decimal("0.01"), ROUND_HALF_UP))


def _marks(sheet: TermSheet, own: dict[str, Total | None]) -> list[str | float | None]:
    """One student's mark in each assignment, their mean, and what explains a zero or a gap."""
    marks, weighted, notes, is_finished = [], [], [], True
    for assignment, weight in sheet.weights.items():
        total = own[assignment]
        mark, state = (total.out_of_20, total.state) if total else (None, ABSENT)
        why = total.why_no_mark if total else state
        if assignment in sheet.unused:
            state = why = "nobody has handed it in"
        if mark is None:
            notes.append(f"{assignment}: {why}")
            is_finished &= state in (ABSENT, UNLISTED) or not weight
            mark = 0.0 if state == ABSENT and sheet.absent == "zero" else None
        marks.append(mark)
        if mark is not None:
            weighted.append((mark, weight))
    mean = _mean(weighted) if is_finished else None
    sheet.means += mean is not None
    sheet.empty += mean is None
    return [*marks, mean, "; ".join(notes)]


def write_term(course: Course, output: Path) -> TermSheet:
    settings = section(course.config, "Term", TermSettings)
    with Gradebook(course).transaction() as transaction:
        known = plain_nbgrader.assignment_names(transaction)
        marked = [name for name in known if plain_nbgrader.worth(transaction, name)]
    if unknown := [name for name, weight in settings.weights.items() if weight and name not in marked]:
        raise CourseError(
            f"c.Term.weights names {unknown[0]!r}, but the assignments built with points are: "
            f"{', '.join(marked) or 'none'}."
        )
    sheet, results = TermSheet(absent=settings.absent), {}
    for name in (name for name in marked if settings.weights.get(name, 1)):
        everyone = {
            each.person.id: each for each in totals(course, name) if course.wants_student(each.person.id)
        }
        if all(total.state == ABSENT or not total.has_marks for total in everyone.values()):
            sheet.unused.append(name)
        if name in settings.weights or name not in sheet.unused:
            sheet.weights[name], results[name] = settings.weights.get(name, 1), everyone
            if unlisted := [student for student, total in everyone.items() if total.state == UNLISTED]:
                sheet.unlisted[name] = unlisted
    if not results:
        raise CourseError("No assignment that counts has been handed in yet.")
    people = {student: total.person for everyone in results.values() for student, total in everyone.items()}
    table: Table = [["student_id", "name", "email", *sheet.weights, "mean", "notes"]]
    for student, person in sorted(people.items()):
        own = {name: everyone.get(student) for name, everyone in results.items()}
        table.append([student, person.name, person.email, *_marks(sheet, own)])
    write_table(output, table)
    return sheet
