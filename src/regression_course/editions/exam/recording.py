"""An exam in the gradebook: an assignment whose exercises each have one mark, given by hand."""

import itertools
from collections.abc import Iterable

from ...disk import files
from ...model import formats
from ...model.cells import Part, Task
from ...model.course import Course
from ...model.errors import CourseError
from ...model.findings import NO_WORK
from ...model.master import Master
from ...model.notebook import Notebook
from ...store import structure
from ...store.final.standing import standings
from ...store.judgements import editing
from ...store.judgements.slots import Slot
from ...store.students import people
from ...store.students.people import Person
from ..issued import ExamNumbers
from ..prepare import stamp
from .composing import ComposedExam
from .writing import ExamExercise

MARK = "mark"  # The id of an exercise's one cell.


def _notebook(exercise: ExamExercise) -> Notebook:
    asked = f"{exercise.entry.address}:{','.join(exercise.selection.asked.values())}"
    settings = {"grade_id": MARK, "points": exercise.worth(), "schema_version": 3, "cell_type": "markdown"}
    flags = {"task": True, "locked": True, "grade": False, "solution": False}
    task = Task(
        id=MARK,
        cell_type="markdown",
        source=asked,
        released=asked,
        metadata={"nbgrader": settings | flags},
        part=Part(title=exercise.title),
        points=exercise.worth(),
    )
    stamp(task, asked)
    name = f"exercise{exercise.number}"
    # No edit of the source makes a mark on paper out of date, so the digest does not follow it.
    return Notebook(name=name, title=exercise.title, cells=[task], digest=files.digest(name))


def _asked(master: Master) -> list[str]:
    return [f"{each.cells[0].source} (out of {each.points:g})" for each in master.notebooks]


def master_of(course: Course, composed: ComposedExam) -> Master:
    """Refuses one under which a mark would count for other questions or points than it was given for."""
    name = composed.exam.name
    master = Master(name, list(map(_notebook, composed.exercises)), False, "", is_exam=True)
    last = Master.last_built(course, name)
    if course.students_with_work(name) or (last and not last.is_exam):
        raise CourseError(f"Rename exams/{name}.toml: an assignment of this course has had that name.")
    before = standings(course, last) if last and _asked(last) != _asked(master) else []
    if last and any(each.current_copies or each.cancelled for each in before):
        raise composed.exam.entries[0].place.error(
            f"{name} has marks, given for {' and '.join(_asked(last))}. Put those parts and that total back, "
            f"or set another exam. `regcourse cancel {name}` takes an exercise out, "
            "and c.Term.weights gives the exam its weight."
        )
    return master


def record(
    course: Course, master: Master, numbers: ExamNumbers, changed: Iterable[Person], candidates: list[str]
) -> None:
    """`candidates` join those who are to sit it."""
    structure.update(course, [master])
    formats.write(ExamNumbers.path(course, master.assignment), numbers)
    master.save(course)
    enrolled = [standing.person.id for standing in standings(course, master) if standing.copies]
    with editing.writing(course, master) as editor:
        for person in changed:
            people.save(editor.transaction, person)
        # That gives each a blank copy, which waits for its marks.
        pairs = itertools.product({*enrolled, *candidates}, master.notebooks)
        editor.load([Slot("mark", student, each.name, MARK, basis=NO_WORK) for student, each in pairs])
