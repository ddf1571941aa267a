"""From an exam's file to its exercises, each with its parts, points and numbers."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...model import formats
from ...model.cells import TestCell
from ...model.course import Course
from ...model.errors import CourseError
from ...model.master import Master
from ...model.notebook import DataSet, Notebook
from ...running.syntax import only_displays
from ...views.progress import track
from .. import text_sources
from ..clearing import Clearing
from ..issued import ExamNumbers, fingerprint
from ..prepare import prepare
from ..rehearsal import Rehearsal, Rehearser, rehearsing
from ..source import Source
from ..typesetting import CellWriter, credits_of
from ..versions import Variant
from . import scaling
from .exam_file import Exam, ListedExercise, Mistakes
from .numbers import NumberDrawing, data_names
from .selection import Selection, select
from .writing import ExamExercise


@dataclass
class ComposedExam:
    exam: Exam
    numbers: ExamNumbers
    exercises: list[ExamExercise] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the teacher


def _as_far_as_asked(notebook: Notebook, selection: Selection) -> Notebook:
    """Code questions and the screen's figures take most of the time of a run."""
    parts = notebook.parts[: max(selection.asked) + 1]
    cells = (cell for _, own in parts for cell in own)
    return replace(
        notebook, cells=[each for each in cells if not (each.screen_only and only_displays(each.source))]
    )


def _version(number: int, solved: Rehearsal, rehearser: Rehearser) -> Variant:
    cells = [cell for cell in solved.notebook.cells if not isinstance(cell, TestCell)]
    return Variant.of(number, solved, rehearser, replace(solved.notebook, cells=cells))


def _printed(course: Course, numbers: ExamNumbers, entry: ListedExercise, source: Source) -> list[DataSet]:
    """A notebook that was renamed or moved is known by the names of its data."""
    names = data_names(source.notebook)
    for address, sets in list(numbers.sets.items()) if entry.address not in numbers.sets else []:
        if not (course.folder("source") / f"{address}.ipynb").exists() and sets[0].keys() == names:
            numbers.sets[entry.address] = numbers.sets.pop(address)
            break
    return numbers.sets.get(entry.address, [])


def _answers(version: Variant, exercise: ExamExercise) -> list[str]:
    cells = (cell for rank in exercise.selection.asked for cell in version.solved.notebook.parts[rank][1])
    return [each.kind.write_expected(each) for cell in cells for each in version.questions(cell)]


def _on_numbers(
    exercise: ExamExercise, sheet: Variant, sets: list[DataSet], is_narrow: bool
) -> Iterator[str]:
    if not sets:
        yield "has no fresh numbers: it has no rule to draw them, so it keeps those of the handout."
    elif all(_answers(each, exercise) == _answers(sheet, exercise) for each in exercise.versions):
        yield "has no fresh numbers in its answers, which are those of the handout whatever the data."
    elif (distinct := len(set(map(fingerprint, sets)))) < len(sets):
        yield f"has fresh numbers for only {distinct} of the {len(sets)} versions, so some share theirs."
    if is_narrow:
        yield (
            "has a rule with few sets. No edition made in this folder has had those of the exam, "
            "but one made elsewhere, or by an earlier regcourse, may have."
        )


def _exercise(exam: Exam, entry: ListedExercise, rehearser: Rehearser) -> tuple[ExamExercise, Source]:
    """On the sheet's numbers."""
    course = rehearser.course
    try:
        text_sources.refuse_if_behind(course, entry.path)
    except CourseError as error:
        raise entry.place.error(str(error)) from error
    source, solved = prepare(entry.path, Clearing(course), rehearser)
    sheet, writer = Variant(0, solved, solved), CellWriter(course, entry.assignment)
    number, credits = exam.entries.index(entry) + 1, credits_of(source.notebook.cells)
    exercise = ExamExercise(number, entry, select(entry, sheet), writer, [sheet], credits)
    if exercise.has_data_in_reminders and not exam.has_reminders:
        raise entry.place.error(
            f"the data of {entry.address} stand among its reminders, which are left out. "
            "Give them a heading of their own."
        )
    return exercise, source


def _draw(result: ComposedExam, exercise: ExamExercise, source: Source, rehearser: Rehearser) -> None:
    numbers, entry, (sheet,) = result.numbers, exercise.entry, exercise.versions
    asked = _as_far_as_asked(source.notebook, exercise.selection)
    drawing = NumberDrawing(source, rehearser, result.exam.name, asked)
    printed = _printed(rehearser.course, numbers, entry, source)
    drawn = drawing.versions(printed, numbers.versions)
    if source.draw_rule is not None and not drawn:
        raise entry.place.error(
            f"all the numbers that {entry.address} can draw have gone out already. Widen its rule."
        )
    if sets := [data for data, _ in drawn]:
        numbers.sets[entry.address] = [*sets, *printed[len(sets) :]]
    runs = [run for _, run in drawn] or [rehearser.rehearse(asked)]
    exercise.versions = [_version(number, run, rehearser) for number, run in enumerate(runs, 1)]
    remarks = _on_numbers(exercise, sheet, sets, drawing.is_narrow)
    result.notes += [f"Exercise {exercise.number} ({entry.address}) {remark}" for remark in remarks]


def _scale(result: ComposedExam) -> None:
    own = {(each.number, *item): worth for each in result.exercises for item, worth in each.own_points()}
    try:
        scaled = scaling.scaled(own, result.exam.total)
    except ValueError as error:
        raise result.exam.place_of_total.error(str(error)) from error
    for exercise in result.exercises:
        exercise.points = {item[1:]: worth for item, worth in scaled.items() if item[0] == exercise.number}


def compose(course: Course, exam: Exam, versions: int | None) -> ComposedExam:
    """Writes nothing. With `versions` None, there are as many as last time."""
    path = ExamNumbers.path(course, exam.name)
    numbers = formats.read(path, ExamNumbers) if path.is_file() else ExamNumbers(1, {})
    numbers.versions = versions or numbers.versions
    result = ComposedExam(exam, numbers)
    if not path.is_file() and Master.last_built(course, exam.name):
        result.notes.append(
            f"personal/exams/{path.name} was gone, so the numbers are drawn again: "
            "they may differ from those of papers already printed."
        )
    with contextlib.ExitStack() as stack:
        folders = dict.fromkeys(entry.assignment for entry in exam.entries)
        rehearsers = {folder: stack.enter_context(rehearsing(course, folder)) for folder in folders}
        mistakes, prepared = Mistakes(), []
        for entry in exam.entries:
            with mistakes.noting():
                prepared.append(_exercise(exam, entry, rehearsers[entry.assignment]))
        mistakes.refuse_if_any()
        result.exercises = [exercise for exercise, _ in prepared]
        _scale(result)
        for exercise, source in track(prepared, f"Drawing the numbers of {exam.name}"):
            _draw(result, exercise, source, rehearsers[exercise.entry.assignment])
    return result
