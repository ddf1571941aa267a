"""A folder of lessons as one A4 booklet, with the answers to their questions at the end."""

from collections.abc import Iterator
from pathlib import Path

from regression_marking.question import Question

from ..disk import files
from ..model.cells import AnyCell, Provided, TestCell, TextCell
from ..model.course import Course
from ..views.progress import track
from .clearing import Clearing
from .lessons import Lesson
from .rehearsal import rehearsing
from .typesetting import Document, blanks, block, call, is_footer, right_answer


def _questions(lesson: Lesson, cell: AnyCell) -> list[Question]:
    names = cell.names if isinstance(cell, TestCell) else []
    return [lesson.solved.marked[name].question for name in names if name in lesson.solved.marked]


def _example(lesson: Lesson, cell: Provided, document: Document) -> Iterator[str]:
    """The code, unless it is collapsed, then what it prints and shows."""
    outputs = lesson.untouched.shown(cell)
    if not cell.metadata.get("jupyter", {}).get("source_hidden"):
        yield f"````python\n{cell.source}\n````"
    for output in outputs:
        if output["output_type"] in ("stream", "execute_result"):
            yield f"````text\n{(output.get('text') or output['data']['text/plain']).rstrip()}\n````"
    yield from document.shown(outputs)


def _chapter(lesson: Lesson, document: Document) -> Iterator[str]:
    for cell in lesson.notebook.cells:
        if cell.screen_only or is_footer(cell):
            continue
        if isinstance(cell, TextCell):
            yield document.text(cell.released, lesson.notebook.name, cell)
        elif isinstance(cell, Provided):
            yield from _example(lesson, cell, document)
        questions = _questions(lesson, cell)
        yield from blanks([question for question in questions if question.form.on_paper], room=False)
        for form in (question.form for question in questions if not question.form.on_paper):
            yield call("omitted", f"{form.label}\u00a0: à faire sur ordinateur, dans le notebook.")


def _laid_out(lesson: Lesson, document: Document) -> list[str]:
    """A page with no code is for looking things up, and its short lines would leave half the paper blank."""
    blocks = list(_chapter(lesson, document))
    return blocks if lesson.notebook.guided else [block("#reference["), *blocks, block("]")]


def _answers(lesson: Lesson) -> Iterator[str]:
    questions = [question for cell in lesson.notebook.cells for question in _questions(lesson, cell)]
    if on_paper := [question for question in questions if question.form.on_paper]:
        yield f"## {lesson.notebook.title}"
        yield from (call("worked", right_answer(question), "", question.worked) for question in on_paper)


def print_booklet(course: Course, assignment: str) -> Path:
    with rehearsing(course, assignment) as rehearser:
        clearing, paths = Clearing(course), course.source_notebooks(assignment)
        lessons = [Lesson(path, clearing, rehearser, draws=True) for path in track(paths, "Typesetting")]
    document = Document(course, assignment)
    blocks = [each for lesson in lessons for each in _laid_out(lesson, document)]
    if answers := [each for lesson in lessons for each in _answers(lesson)]:
        blocks += ["# Réponses aux questions", *answers]
    cells = (cell for lesson in lessons for cell in lesson.notebook.cells)
    path = course.root / "paper" / f"{assignment}.pdf"
    files.write(path, document.pdf(f'booklet.with("{assignment}")', [block("#contents"), *blocks], cells))
    return path
