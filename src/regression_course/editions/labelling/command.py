"""Labels an assignment's notebooks. None is written until all could be labelled."""

import copy
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode, from_dict

from ...disk import files
from ...model import cells, renaming
from ...model.cells import LONGEST_JUPYTER_ID, AnyCell
from ...model.course import Course
from ...model.errors import CourseError
from ...model.master import Master, holds_lessons, read_source
from ...model.notebook import Notebook
from ...model.notices import plural
from ...model.packages import code_of, imports_ours
from ...running.syntax import names_bound_in
from .. import source, text_sources
from ..clearing import Clearing
from ..prepare import label_for, parse
from ..rehearsal import rehearsing
from . import ids, points, roles
from .roles import CellToLabel

_FIRST_WITH_CELL_IDS = 5  # of nbformat's minor versions
_TYPES: dict[type[AnyCell], str] = {  # As nbgrader's panel names them.
    cells.TextCell: "read-only",
    cells.Provided: "read-only",
    cells.AnswerCell: "autograded answer",
    cells.TestCell: "autograder tests",
    cells.WrittenAnswer: "manually graded answer",
    cells.CodeAnswer: "manually graded answer",
    cells.Task: "manually graded task",
}


@dataclass
class Labelled:
    path: Path
    stored: NotebookNode
    entries: list[CellToLabel]
    other_changes: list[str]

    @property
    def changes(self) -> list[str]:
        return [*self.other_changes, *self._labels()]

    def _labels(self) -> Iterator[str]:
        new = [entry for entry in self.entries if entry.is_new]
        width = max((len(entry.id) for entry in new), default=0)
        for entry in new:
            worth = [f"{entry.points:g} point{'s' * (entry.points != 1)}"] if entry.role.graded else []
            yield f"{entry.id:{width}}  {', '.join([_TYPES[entry.role], *worth, *entry.remarks])}"

    def write_labels(self) -> None:
        for entry in (entry for entry in self.entries if entry.is_new):
            entry.stored.metadata.nbgrader = label_for(entry.role, entry.id, entry.points or 0)
            if self.stored.get("nbformat_minor", 0) >= _FIRST_WITH_CELL_IDS:
                entry.stored.id = entry.id[-LONGEST_JUPYTER_ID:]

    def save(self) -> None:
        """As Jupyter writes it."""
        in_lines = [cell | {"source": cell.source.splitlines(keepends=True)} for cell in self.stored.cells]
        text = json.dumps(self.stored | {"cells": in_lines}, indent=1, sort_keys=True, ensure_ascii=False)
        files.write(self.path, f"{text}\n")


def _tag_the_rule(stored: NotebookNode) -> list[str]:
    for cell in stored.cells:
        is_plain = cell.cell_type == "code" and not roles.has_label(cell) and not cell.metadata.get("tags")
        if is_plain and "def draw(rng" in cell.source and "draw" in names_bound_in(cell.source):
            cell.metadata.tags = ["draw"]
            return ["tagged `draw` the cell that defines draw(rng)"]
    return []


def _from_the_text(path: Path, clearing: Clearing, is_lesson: bool, built: Notebook | None) -> Labelled:
    stored = from_dict(read_source(path))
    stored.setdefault("metadata", {})
    source.refuse_conflicts(path, stored)
    is_exercise, changes = imports_ours(code_of(stored)) and not is_lesson, []
    if text_sources.note_origin(path, stored):
        changes.append(f"noted that it is made from {path.stem}.md")
    roles.join_cut_answers(stored, clearing)
    if is_exercise:
        changes += _tag_the_rule(stored)
        if added := roles.cut_apart(stored, clearing):
            changes.append(f"cut the text at its parts and model answers: {plural(added, 'more cell')}")
    entries = roles.entries_of(path.stem, stored, clearing, labels_all=is_exercise)
    ids.give_ids(entries, built)
    points.from_rubrics(path.stem, entries, clearing)
    return Labelled(path, stored, entries, changes)


def label(course: Course, assignment: str) -> list[Labelled]:
    with text_sources.watching(course, assignment):
        if problems := text_sources.not_converted(course, assignment):
            raise CourseError("\n".join(problems))
        for path in course.source_notebooks(assignment):
            text_sources.refuse_if_behind(course, path)
        return _label(course, assignment)


def _label(course: Course, assignment: str) -> list[Labelled]:
    is_lesson, clearing = holds_lessons(course, assignment), Clearing(course)
    paths = course.source_notebooks(assignment)
    built = renaming.as_last_built(Master.last_built(course, assignment), paths)
    notebooks = [_from_the_text(path, clearing, is_lesson, built.get(path.stem)) for path in paths]
    if to_run := [each for each in notebooks if any(map(points.awaits_a_run, each.entries))]:
        with rehearsing(course, assignment) as rehearser:
            for each in to_run:
                each.write_labels()
                expanded = clearing.expand(each.path, copy.deepcopy(each.stored))
                notebook = parse(each.path, expanded, clearing).notebook
                points.from_marks(each.entries, rehearser.rehearse(notebook))
    for each in notebooks:
        points.from_headings(each.path.stem, each.entries)
        each.write_labels()
    for each in (each for each in notebooks if each.changes):
        each.save()
    return notebooks
