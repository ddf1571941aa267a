"""`regcourse cancel` and `regcourse extend`, each as one change of the history."""

import datetime

from ..collect.moodle import zone_of
from ..model.course import Course
from ..model.dates import parse_deadline
from ..model.errors import CourseError
from ..model.master import Master
from ..store.final.copies import DROPPED, POINTS_FOR_ALL
from ..store.final.standing import cancelled_questions, worth
from ..store.judgements import editing
from ..store.judgements.history import Change
from ..store.judgements.slots import Given, Slot
from ..store.students import people


def _deadline(course: Course, text: str) -> datetime.datetime:
    """In UTC."""
    try:
        until = parse_deadline(text, french=False, zone=zone_of(course))
    except (ValueError, OverflowError) as error:
        raise CourseError(
            f"--until {text!r}: {error}. Write it as 2027-01-20 or '2027-01-20 18:00'."
        ) from error
    return until.replace(tzinfo=None)


def _set(editor: editing.Editor, slots: list[Slot], choice: str, reason: str) -> list[Change]:
    """In one act, so that one undo takes it back."""
    return editor.write(dict.fromkeys(editor.read(slots), Given(choice=choice)), "command", reason)


def extend(course: Course, master: Master, student: str, until: str, reason: str = "") -> list[Change]:
    deadline = _deadline(course, until)
    with editing.writing(course, master) as editor:
        people.enrol(editor.transaction, student)
        return _set(editor, [Slot("extension", student)], str(deadline), reason)


def _find_question(master: Master, typed: str) -> Slot:
    """By the title of its column in the export. The notebook may be shortened, or left out."""
    where, _, name = typed.rpartition("/")
    everything = [(notebook, cell) for notebook in master.notebooks for cell in notebook.graded_cells]
    found = [
        (notebook, cell)
        for notebook, cell in everything
        if where in ("", notebook.name, notebook.short_name) and name in (cell.id, *cell.names)
    ]
    if len(found) != 1:
        listed = "".join(
            f"\n  {notebook.short_name}/{cell.id}  {', '.join(cell.names)}".rstrip()
            for notebook, cell in found or everything
        )
        problem = "could be any of these" if found else "is no question or exercise. The questions are"
        raise CourseError(f"{typed!r} {problem}:{listed}")
    notebook, cell = found[0]
    if name != cell.id and len(cell.names) > 1:
        raise CourseError(
            f"{', '.join(cell.names)} have one mark in the gradebook. To cancel them together, name "
            f"{notebook.short_name}/{cell.id}."
        )
    return Slot("cancellation", notebook=notebook.name, cell=cell.id)


def _find_questions(master: Master, typed: str) -> list[Slot]:
    """A question, or all those of an exercise."""
    name = typed.removesuffix(".ipynb").rstrip("/")
    named = [each for each in master.notebooks if name in (each.name, each.short_name)]
    if len(named) > 1:
        raise CourseError(f"{typed!r} could be {' or '.join(each.name for each in named)}.")
    if not named:
        return [_find_question(master, typed)]
    return [Slot("cancellation", notebook=named[0].name, cell=cell.id) for cell in named[0].graded_cells]


def cancel(course: Course, master: Master, question: str, drop: bool, reason: str = "") -> list[Change]:
    slots = _find_questions(master, question)
    with editing.writing(course, master) as editor:
        changes = _set(editor, slots, DROPPED if drop else POINTS_FOR_ALL, reason)
        cancelled = cancelled_questions(editor.transaction, master)
        if not any(worth(notebook, cancelled) for notebook in master.notebooks):
            raise CourseError("That would leave no points. Give the assignment a weight of 0 instead.")
    return changes
