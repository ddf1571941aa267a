"""Lessons: notebooks that teach, with a verdict at once and no mark. They can go out on the first day."""

import re
from pathlib import Path

from regression_language import N_
from regression_practice.exercise import KEY_FOLDER

from ..disk.files import NotebookJson
from ..model.cells import HandMarked, Provided
from ..model.errors import CellError, CourseError
from ..model.master import read_source
from ..model.packages import FOR_LESSONS
from . import handout, instant
from .clearing import Clearing
from .guided import INSTRUCTIONS_ID, instructions_for
from .prepare import prepare
from .rehearsal import Rehearser
from .source import Source

INSTRUCTIONS = N_(
    "> **Instructions.** This lesson is not marked, and there is nothing to hand in. Read it by running "
    "each cell with **Shift + Enter**, the folded ones too: they draw the figures, and you need not read "
    "their code. In a question, replace `...` by your answer: `{check}` says whether it is right. For help,"
    " write `hint()` or `solution()` under your answer."
)
_WIDGET = "application/vnd.jupyter.widget-view+json"  # It died with the teacher's kernel.
# What works out graded answers stays behind.
_WITHHELD = "regression_practice/explore.py"
_NEEDS_WITHHELD = re.compile(r"regression_helpers|regression_practice\b.*\bexplore")


class Lesson:
    """A checked lesson, with the numbers of its prose filled in and what its cells show before any answer."""

    def __init__(self, path: Path, clearing: Clearing, rehearser: Rehearser, draws: bool = False) -> None:
        self.source, self.solved = prepare(path, clearing, rehearser)
        self.notebook = self.source.notebook
        _check(self.source)
        self.untouched = rehearser.rehearse(self.notebook, solved=False, draws=draws)
        for cell in self.notebook.cells:
            if cell.id == INSTRUCTIONS_ID:
                cell.released = instructions_for(self.notebook, INSTRUCTIONS)


def _check(source: Source) -> None:
    name = source.notebook.name
    if source.notebook.has_code and not source.notebook.guided:
        raise CourseError(f"{name} is a lesson: its first code cell must import regression_tutor as tutor.")
    for cell in [
        *source.notebook.cells,
        *(each for cells in source.practice_cells.values() for each in cells),
    ]:
        if cell.is_code and (found := _NEEDS_WITHHELD.search(cell.source)):
            problem = f"lessons go out without {found[0]!r}, which holds answers. See docs/editions.md."
            raise CellError(name, cell.id, problem)
        if isinstance(cell, HandMarked):
            raise CellError(
                name, cell.id, "nobody marks a lesson, so it cannot hold a question marked by hand."
            )


def _saved_outputs(path: Path, lesson: Lesson) -> dict[str, list[NotebookJson]]:
    """By cell id, so that a lesson can be read before it is run.

    Figures are those saved in the source: drawing is slow, and differs from one machine to the next.
    """
    saved = {cell["source"]: cell.get("outputs", []) for cell in read_source(path)["cells"]}
    outputs: dict[str, list[NotebookJson]] = {}
    for cell in lesson.notebook.every(Provided):
        if "tutor.answer" in cell.source:  # It was saved with the solutions in place.
            continue
        fresh, outputs[cell.id] = list(lesson.untouched.shown(cell)), []
        for output in saved.get(cell.source, []):
            if output["output_type"] == "display_data" and "text/markdown" not in output["data"]:
                data = {kind: value for kind, value in output["data"].items() if kind != _WIDGET}
                outputs[cell.id].append(output | {"data": data, "metadata": {}})
            elif fresh:
                outputs[cell.id].append(fresh.pop(0))
        outputs[cell.id] += fresh
    return outputs


def common_files() -> dict[str, bytes]:
    return {name: content for name, content in handout.common_files(FOR_LESSONS).items() if name != _WITHHELD}


def checked(path: Path, clearing: Clearing, rehearser: Rehearser) -> handout.Checked:
    lesson = Lesson(path, clearing, rehearser)
    outputs = _saved_outputs(path, lesson)
    found = instant.files_of(lesson.notebook, lesson.source, [], outputs, rehearser.extras, is_lesson=True)
    if not lesson.notebook.has_code:  # A page of text has nothing to check.
        del found[f"{KEY_FOLDER}/{lesson.notebook.name}.json"]
    return handout.Checked(lesson.notebook, found, [])
