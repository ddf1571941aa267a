"""The practice edition. It holds solutions, so it has its own folder and never touches the graded one."""

from pathlib import Path

from ..disk import files
from ..model.course import Course
from ..model.master import holds_lessons
from ..views.progress import track
from . import handout, instant, lessons, pool
from .clearing import Clearing
from .prepare import INSTRUCTIONS_ID, prepare
from .rehearsal import Rehearser, rehearsing

INSTRUCTIONS = """\
> **Entraînement, non noté.** Exécutez les cellules dans l'ordre, avec **Maj + Entrée**, même celles qui \
sont repliées, et remplacez chaque `...` par un résultat ou un calcul. La cellule `verifier` vous dit \
aussitôt s'il est juste. En cas de blocage, écrivez `indice()` sous votre réponse : \
les indices viennent un par un. `solution()` donne le corrigé."""


def _exercise(path: Path, clearing: Clearing, rehearser: Rehearser) -> dict[str, bytes]:
    source, sheet = prepare(path, clearing, rehearser)
    data_sets = [data for data, _ in pool.draw(source, rehearser, sheet, "practice")]
    for cell in source.notebook.cells:
        if cell.id == INSTRUCTIONS_ID:
            cell.released = INSTRUCTIONS
    return instant.files_of(source.notebook, source, data_sets, {}, rehearser.extras)


def build_practice(course: Course, assignment: str, unconfined: bool = False) -> Path:
    """Lessons come as they are, so that practice/ holds the whole course."""
    if holds_lessons(course, assignment):
        content = lessons.content(course, assignment, unconfined)[1]
    else:
        content = handout.common_files([*instant.PACKAGES, "regression_helpers"])
        with rehearsing(course, assignment, unconfined) as rehearser:
            clearing, content = Clearing(course), rehearser.extras.included | content
            for path in track(course.source_notebooks(assignment), f"Building {assignment} for practice"):
                content |= _exercise(path, clearing, rehearser)
    folder = course.root / "practice" / assignment
    files.replace_folder(folder, content)
    return handout.pack(folder)
