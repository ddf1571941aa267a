"""`regcourse demo`: an assistant's whole evening, on a simulated class."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from regression_tutor.text import simplified

from ..collect.collect import collect
from ..disk import files
from ..editions import scaffold
from ..editions.release import build
from ..grade.command import grade
from ..model.cells import HandMarked, RubricPoint
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import Master
from ..publish.export import export
from ..publish.feedback import write_feedback
from ..publish.report import write_report
from ..publish.worksheet import fill_worksheet
from ..sandbox.launchers import why_not_confined
from ..store.final.standing import Standing, standings
from ..store.judgements import editing
from ..store.judgements.slots import Given
from . import classroom, downloads

ASSIGNMENT, MARKER = "seance5", ".regcourse/demo"
COMMONEST_MARKED = 2


@dataclass
class Demo:
    master: Master
    everyone: list[Standing]
    report: Path
    feedback_page: Path
    worksheet: Path


def _simulated_mark(cell: HandMarked, model: str, text: str) -> Given:
    wanted, used = (set(re.findall(r"\w{5,}", words)) for words in (model, text))
    rubric = cell.rubric or [RubricPoint(cell.points, "")]
    met = round(len(rubric) * len(wanted & used) / (len(wanted) or 1) + 0.2)
    comment = "" if met == len(rubric) else "Commentaire simulé : il manque une partie de l'explication."
    ticks = tuple((point.text, rank < met) for rank, point in enumerate(cell.rubric))
    return Given(sum(point.points for point in rubric[:met]), comment, ticks)


def _left_to_mark(everyone: list[Standing], notebook: str, cell: str) -> set[str]:
    """All but the commonest answers. Those who wrote the same are left together, as a person would."""
    copies = filter(None, (standing.current_copies.get(notebook) for standing in everyone))
    texts = Counter(simplified(text) for copy in copies if (text := copy.record.texts.get(cell)))
    return {text for text, _ in texts.most_common()[COMMONEST_MARKED:]}


def mark_written_answers(course: Course, master: Master, everyone: list[Standing]) -> None:
    """A simulated assistant, who ticks by the share of the model answer's words that were used.

    A screen of the first question is left for `review`.
    """
    cells = {
        (notebook.name, cell.id): cell for notebook in master.notebooks for cell in notebook.every(HandMarked)
    }
    left = {first: _left_to_mark(everyone, *first) for first in list(cells)[:1]}
    with editing.writing(course, master) as editor:
        for standing in everyone:
            values = {}
            for name, copy in standing.current_copies.items():
                for cell, model in copy.record.models.items():
                    text = copy.record.texts[cell]
                    if text and simplified(text) not in left.get((name, cell), ()):
                        values[copy.slot(cell)] = _simulated_mark(cells[name, cell], model, text)
            editor.read(values)
            editor.write(values, "command", "simulated assistant")


def _fresh_course(folder: Path, replace: bool) -> Course:
    if replace and (folder / MARKER).exists():
        shutil.rmtree(folder)
    if folder.exists() and any(folder.iterdir()):
        advice = (
            "Add --replace to start that demo again" if (folder / MARKER).exists() else "Name a new folder"
        )
        raise CourseError(f"{folder} is not empty. {advice}.")
    scaffold.init(folder)
    files.write(folder / MARKER, "")
    return Course.open(folder)


def run(folder: Path, size: int, replace: bool) -> Demo:
    course = _fresh_course(folder, replace)
    master = build(course, [ASSIGNMENT])[0].master
    archive, worksheet = downloads.write_moodle_files(
        classroom.simulate(course, master, size), course.root / "moodle", damaged=True
    )
    collect(course, ASSIGNMENT, archive, worksheet)
    # The only code that runs here is the course's own, so it is safe where nothing can be confined.
    everyone = grade(course, ASSIGNMENT, unconfined=why_not_confined() is not None).everyone
    mark_written_answers(course, master, everyone)
    pages = write_feedback(course, ASSIGNMENT).pages
    export(course, ASSIGNMENT, course.root / "marks.xlsx")
    fill_worksheet(course, ASSIGNMENT, worksheet, filled := course.root / "moodle" / "worksheet-filled.csv")
    return Demo(
        master,
        standings(course, master),
        write_report(course, ASSIGNMENT),
        next(iter(pages.values())),
        filled,
    )
