"""The practice edition. It holds solutions, so it has its own folder and never touches the graded one."""

from pathlib import Path

from regression_language import N_

from ..disk import files
from ..model.course import Course
from ..model.extras import sort_out
from ..model.master import holds_lessons
from ..model.packages import FOR_PRACTICE
from . import handout, instant, lessons, pool, statement_values
from .clearing import Clearing
from .each_notebook import each_notebook
from .guided import INSTRUCTIONS_ID, instructions_for
from .prepare import prepare
from .rehearsal import Rehearser

INSTRUCTIONS = N_(
    "> **Practice (not marked).** Run the cells in order with **Shift + Enter**, the folded ones too, and "
    "replace each `...` by a result or a calculation. The `{check}` cell says at once whether it is right. "
    "If you are stuck, write `hint()` under your answer: hints come one at a time. `solution()` gives the "
    "worked answer."
)


def _exercise(path: Path, clearing: Clearing, rehearser: Rehearser) -> dict[str, bytes]:
    source, sheet = prepare(path, clearing, rehearser)
    data_sets = statement_values.with_texts(pool.draw(source, rehearser, sheet, "practice"))
    for cell in source.notebook.cells:
        if cell.id == INSTRUCTIONS_ID:
            cell.released = instructions_for(source.notebook, INSTRUCTIONS)
    return instant.files_of(source.notebook, source, data_sets, {}, rehearser.extras)


def build_practice(course: Course, assignment: str, unconfined: bool = False) -> Path:
    """Lessons come as they are, so that practice/ holds the whole course."""
    paths, content = course.source_notebooks(assignment), sort_out(course, assignment).included
    if holds_lessons(course, assignment):
        content |= lessons.common_files()
        for lesson in each_notebook(course, dict.fromkeys(paths, lessons.checked), unconfined).values():
            content |= lesson.files
    else:
        content |= handout.common_files(FOR_PRACTICE)
        for exercise in each_notebook(course, dict.fromkeys(paths, _exercise), unconfined).values():
            content |= exercise
    folder = course.root / "practice" / assignment
    files.replace_folder(folder, content)
    return handout.pack(folder)
