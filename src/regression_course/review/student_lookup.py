"""Which student a command's argument names."""

from regression_tutor.text import simplified

from ..model.course import Course
from ..model.errors import CourseError
from ..store.gradebook import Gradebook
from ..store.students import people
from ..store.students.people import Person


def find_student(course: Course, assignment: str, typed: str) -> str:
    """By id, or else by number, e-mail or full name."""
    with Gradebook(course).transaction() as transaction:
        known = {name: Person(name) for name in course.students_with_work(assignment)}
        known |= people.everyone(transaction)
    if typed in known:
        return typed

    def words(name: str) -> list[str]:
        return sorted(map(simplified, name.split()))

    found = [
        person.id
        for person in known.values()
        if typed.strip().casefold() in map(str.casefold, person.identifiers)
        or (person.name and words(typed) == words(person.name))
    ]
    if len(found) > 1:
        raise CourseError(f"{typed!r} could be {' or '.join(sorted(found))}. Give one of these ids.")
    if not found:
        raise CourseError(f"No student has the id, number, e-mail or full name {typed!r}.")
    return found[0]
