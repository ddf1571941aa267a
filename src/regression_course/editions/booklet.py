"""A folder of lessons as one A4 booklet, with the answers to their questions at the end."""

from collections.abc import Iterator
from pathlib import Path

from regression_language import students
from regression_marking.question import Question

from ..disk import files
from ..model.cells import AnyCell, Provided, TestCell, TextCell, is_folded
from ..model.course import Course
from ..views.progress import track
from .clearing import Clearing
from .lessons import Lesson
from .rehearsal import rehearsing
from .typesetting import (
    CellWriter,
    blanks,
    block,
    call,
    credits_of,
    is_footer,
    left_out,
    pdf,
    quoted,
    right_answer,
)


def _questions(lesson: Lesson, cell: AnyCell) -> list[Question]:
    names = cell.names if isinstance(cell, TestCell) else []
    return [lesson.solved.marked[name].question for name in names if name in lesson.solved.marked]


def _example(lesson: Lesson, cell: Provided, writer: CellWriter) -> Iterator[str]:
    """The code, unless it is collapsed, then what it prints and shows."""
    if not is_folded(cell.metadata):
        yield f"````python\n{cell.source}\n````"
    yield from writer.shown(lesson.untouched.shown(cell))


def _chapter(lesson: Lesson, writer: CellWriter) -> Iterator[str]:
    for cell in lesson.notebook.cells:
        if cell.screen_only or is_footer(cell):
            continue
        if isinstance(cell, TextCell):
            yield writer.text(cell.released, lesson.notebook.name, cell)
        elif isinstance(cell, Provided):
            yield from _example(lesson, cell, writer)
        questions = _questions(lesson, cell)
        yield from blanks([question for question in questions if question.form.on_paper], room=0)
        for form in (question.form for question in questions if not question.form.on_paper):
            yield left_out(form.label)


def _laid_out(lesson: Lesson, writer: CellWriter) -> list[str]:
    """A page with no code is for looking things up, and its short lines would leave half the paper blank."""
    blocks = list(_chapter(lesson, writer))
    return blocks if lesson.notebook.has_code else [block("#reference["), *blocks, block("]")]


def _answers(lesson: Lesson) -> Iterator[str]:
    questions = [question for cell in lesson.notebook.cells for question in _questions(lesson, cell)]
    if on_paper := [question for question in questions if question.form.on_paper]:
        yield f"## {lesson.notebook.title}"
        yield from (call("worked", right_answer(question), "", question.worked) for question in on_paper)


def print_booklet(course: Course, assignment: str) -> Path:
    with rehearsing(course, assignment) as rehearser:
        clearing, paths = Clearing(course), course.source_notebooks(assignment)
        lessons = [Lesson(path, clearing, rehearser, draws=True) for path in track(paths, "Typesetting")]
    writer = CellWriter(course, assignment)
    blocks = [each for lesson in lessons for each in [*_laid_out(lesson, writer), block("#new-page")]]
    if answers := [each for lesson in lessons for each in _answers(lesson)]:
        blocks += ["# " + students.gettext("Answers to the questions"), *map(writer.text, answers)]
    else:
        blocks.pop()
    blocks += credits_of(cell for lesson in lessons for cell in lesson.notebook.cells)
    opening = block(f"#booklet({quoted(assignment)})[#contents")
    path = course.root / "paper" / f"{assignment}.pdf"
    files.write(path, pdf(assignment, [opening, *blocks, block("]")], [writer]))
    return path
