"""Students come from a class list alone, with no file handed in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..model.course import Course
from ..model.errors import CourseError
from ..store.gradebook import Gradebook
from ..store.students import people
from ..store.students.people import Person
from . import roster as rosters
from .identity import Directory


@dataclass
class ClassList:
    # By id, in the list's order: the surname and the group that it gives, for sorting a pile of papers.
    rows: dict[str, tuple[str, str]] = field(default_factory=dict)
    changed: list[Person] = field(default_factory=list)  # who is new, or has new details
    notes: list[str] = field(default_factory=list)


def read_roster(path: Path | None, answers: Mapping[int, str]) -> rosters.Roster | None:
    """`answers` say who some of its lines are."""
    roster = rosters.read(path) if path else None
    if strays := answers.keys() - {row.line for row in (roster.rows if roster else [])}:
        raise CourseError(f"--identify names line {min(strays)}, which is no student's line of a --roster.")
    return roster


def passed_over(roster: rosters.Roster) -> list[str]:
    return [f"Not a student, on line {line}: {text}" for line, text in roster.passed_over]


def class_list(course: Course, path: Path | None, answers: Mapping[int, str]) -> ClassList:
    """Who its lines are, among the known students or new ones. Writes nothing."""
    if (roster := read_roster(path, answers)) is None:
        return ClassList()
    gradebook, known = Gradebook(course), {}
    if "assignment" in gradebook.tables():
        with gradebook.transaction() as transaction:
            known = people.everyone(transaction)
    directory = Directory(known, {})
    by_line = directory.enrol(roster, answers)
    rows = {
        by_line[row.line].id: (roster.value(row.cells, "last_name"), roster.value(row.cells, "group"))
        for row in roster.rows
    }
    return ClassList(rows, [known[student] for student in sorted(directory.changed)], passed_over(roster))
