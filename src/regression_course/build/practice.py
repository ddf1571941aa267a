"""The practice edition. It holds solutions, so it has its own folder and never touches the graded one."""

from pathlib import Path

from regression_language import N_, students

from ..disk import files
from ..model.course import Course
from ..model.master import holds_lessons
from ..model.packages import FOR_PRACTICE
from ..views.progress import track
from . import handout, instant, lessons, pool
from .clearing import Clearing
from .prepare import INSTRUCTIONS_ID, prepare
from .rehearsal import Rehearser, rehearsing

INSTRUCTIONS = N_(
    "> **Practice, with no mark.** Run the cells in order with **Shift + Enter**, the folded ones too, and "
    "replace each `...` by a result or a calculation. The `check` cell says at once whether it is right. If"
    " you are stuck, write `hint()` under your answer: hints come one at a time. `solution()` gives the "
    "worked answer."
)


def _exercise(path: Path, clearing: Clearing, rehearser: Rehearser) -> dict[str, bytes]:
    source, sheet = prepare(path, clearing, rehearser)
    data_sets = [data for data, _ in pool.draw(source, rehearser, sheet, "practice")]
    for cell in source.notebook.cells:
        if cell.id == INSTRUCTIONS_ID:
            cell.released = students.gettext(INSTRUCTIONS)
    return instant.files_of(source.notebook, source, data_sets, {}, rehearser.extras)


def build_practice(course: Course, assignment: str, unconfined: bool = False) -> Path:
    """Lessons come as they are, so that practice/ holds the whole course."""
    if holds_lessons(course, assignment):
        content = lessons.content(course, assignment, unconfined)[1]
    else:
        content = handout.common_files(FOR_PRACTICE)
        with rehearsing(course, assignment, unconfined) as rehearser:
            clearing, content = Clearing(course), rehearser.extras.included | content
            for path in track(course.source_notebooks(assignment), f"Building {assignment} for practice"):
                content |= _exercise(path, clearing, rehearser)
    folder = course.root / "practice" / assignment
    files.replace_folder(folder, content)
    return handout.pack(folder)
