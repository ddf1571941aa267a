"""Runs source notebooks as grading will run students' copies, with their solutions or untouched."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from regression_marking.question import JudgedAnswer, Question
from regression_tutor.forms import Reading

from ..disk.files import NotebookJson
from ..disk.modules import importable
from ..model.cells import AnyCell, Cell
from ..model.course import Course
from ..model.errors import CourseError
from ..model.extras import Extras, sort_out
from ..model.master import read_source
from ..model.notebook import DataSet, Notebook
from ..running.steps import Step
from ..sandbox import launchers
from ..sandbox.libraries import are_heavy, worth_preloading
from ..sandbox.process import Abandoned, StudentProcess
from . import free_of_data, stray_notebooks
from .statement_values import FillingRun


class Rehearsal(FillingRun):
    @functools.cached_property
    def right(self) -> dict[str, JudgedAnswer]:
        """The answers of a student who has nothing of their own to carry."""
        return {
            name: JudgedAnswer(marked.question, Reading("missing"), marked.verdict)
            for name, marked in self.marked.items()
        }

    @property
    def questions_tried(self) -> list[Question]:
        """Those that it marked itself, and did not take over."""
        return [marked.question for name, marked in self.marked.items() if name in self.checked_at]

    @functools.cached_property
    def cells_free_of_data(self) -> list[AnyCell]:
        return free_of_data.last_cells(self)

    def take_over(self, cells: list[AnyCell], sheet: "Rehearsal") -> None:
        """What these cells, which it left out, gave on the sheet's own numbers."""
        for cell in cells:
            self.outputs[self.position(cell)] = sheet.shown(cell)
            if result := sheet.results.get(cell.id):
                self.results[cell.id] = result
                self.marked.update((answer.question.name, answer) for answer in result.answers)
        self.namespace.update(sheet.namespace | self.namespace)

    def position(self, cell: Cell) -> int:
        return next(place for place, step in enumerate(self.steps) if step.cell and step.cell.id == cell.id)

    def shown(self, cell: Cell) -> list[NotebookJson]:
        return self.outputs.get(self.position(cell), [])

    def error(self, cell: Cell) -> str:
        if cell.id in self.results:
            return self.results[cell.id].error
        errors = [output["evalue"].strip() for output in self.shown(cell) if "evalue" in output]
        return errors[-1] if errors else self.errors.get(cell.id, "")


@dataclass
class Rehearser:
    """Where one assignment's notebooks are rehearsed. Each has a process of its own."""

    course: Course
    folder: Path
    extras: Extras
    new_process: "functools.partial[StudentProcess]"
    process: StudentProcess | None = None
    playing: str = ""

    def close(self) -> None:
        if self.process:
            self.process.close()

    def with_data(self, notebook: Notebook, data: DataSet, sheet: Rehearsal) -> Rehearsal:
        """The solved notebook on other numbers. It is the sheet's, or a part of it."""
        present = {cell.id for cell in notebook.cells}
        known = [cell for cell in sheet.cells_free_of_data if cell.id in present]
        rehearsal = self.rehearse(notebook.with_data(data), without=known)
        rehearsal.take_over(known, sheet)
        return rehearsal

    def rehearse(
        self, notebook: Notebook, solved: bool = True, draws: bool = False, without: Sequence[Cell] = ()
    ) -> Rehearsal:
        # Ours are rehearsed on hundreds of data sets. An ordinary one may leave files or modules behind.
        if self.process is None or self.playing != notebook.name or not notebook.guided:
            self.close()
            self.process, self.playing = self.new_process(), notebook.name
        # Grading skips a cell that is as it was handed out. The audit must see what such a cell gives.
        left_out = {cell.id for cell in without}
        steps = [
            Step(
                cell,
                cell.source if solved else f"{cell.released}\npass",
                cell.is_code and cell.id not in left_out,
            )
            for cell in notebook.cells
        ]
        rehearsal = Rehearsal(notebook, steps, self.process, draws)
        try:
            with contextlib.chdir(self.folder), importable(self.folder):
                self.process.reset()
                rehearsal.run()
        except Abandoned as cause:
            raise CourseError(f"{notebook.name} cannot be graded: {cause}.") from cause
        return rehearsal


@contextlib.contextmanager
def rehearsing(course: Course, assignment: str, unconfined: bool = False) -> Iterator[Rehearser]:
    """The teacher's own code is confined wherever students' can be, since their tests will be."""
    stray_notebooks.refuse(course, assignment)
    extras = sort_out(course, assignment, is_building=True)
    if extras.unsaved:
        raise CourseError(
            f"In {assignment}, a hidden test reads {', '.join(extras.unsaved)}, which only a solution "
            "writes. Name it in the statement if students are to write it, or save it beside the notebook."
        )
    imports = [
        worth_preloading((cell["source"] for cell in cells if cell["cell_type"] == "code"), extras.names)
        for cells in (read_source(path)["cells"] for path in course.source_notebooks(assignment))
    ]
    if any(map(are_heavy, imports)) or any(name.endswith(".py") for name in extras.names):
        import matplotlib  # Slow to load, and only such notebooks can reach pyplot.

        matplotlib.use("agg")  # Not MPLBACKEND: kernels started later would inherit it, and show no figure.
    confined = not unconfined and launchers.why_not_confined() is None
    with contextlib.closing(launchers.Launcher(course.root, course.limits, imports, confined)) as launcher:
        new_process = functools.partial(
            StudentProcess, launcher, course.limits, extras.included, extras.needed_by
        )
        folder = course.folder("source") / assignment
        with contextlib.closing(Rehearser(course, folder, extras, new_process)) as rehearser:
            try:
                yield rehearser
            except CourseError as refusal:  # A file that was not there may well be the cause.
                notes = (f"{assignment}: {note}" for note in extras.withheld)
                raise CourseError("\n".join([str(refusal), *notes])) from refusal
