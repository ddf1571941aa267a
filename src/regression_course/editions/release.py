"""The graded edition, and lessons. Nothing is written until every notebook has passed its checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from ..disk import files
from ..model import formats, renaming
from ..model.cells import TestCell
from ..model.course import Course, by_number
from ..model.errors import CourseError
from ..model.extras import Extras, sort_out
from ..model.hooks import NO_STUDENT, Hooks
from ..model.master import HandedOutPools, Master, holds_lessons, source_digest
from ..model.notebook import DataSet, Notebook
from ..model.packages import FOR_HANDOUTS
from ..store import structure
from ..store.gradebook import Gradebook
from . import handout, lessons, links, numbering, pictures, pool
from .clearing import Clearing
from .each_notebook import Maker, each_notebook
from .guided import INSTRUCTIONS_ID
from .prepare import prepare
from .rehearsal import Rehearser


@dataclass
class Built:
    master: Master
    pools: HandedOutPools
    hooks: Hooks
    content: dict[str, bytes]
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what it did, that the teacher should know
    changes: list[str] = field(default_factory=list)  # what it did to marks
    is_graded: bool = True  # Lessons are not: the gradebook never hears of them.
    archive: Path = Path()  # the zip to hand out


def _lines(notebook: Notebook) -> set[str]:
    """Those that a student's copy holds without having written them."""
    texts = (cell.released for cell in notebook.cells if not isinstance(cell, TestCell))
    return {line for text in texts for line in text.splitlines() if line.strip()}


def _teachers_own(notebook: Notebook) -> object:
    cells = [(cell.id, cell.source, cell.points) for cell in notebook.cells if cell.id != INSTRUCTIONS_ID]
    return notebook.name, notebook.source_digest, notebook.pool, cells


def _remember(old: Notebook, new: Notebook, same_files: bool) -> None:
    """Copies of an earlier handout may still come in, and marks of an earlier build are in the gradebook."""
    if same_files and _teachers_own(old) == _teachers_own(new):
        new.digest = old.digest  # Our own wording is no reason to mark a copy again.
    new.earlier_text = sorted({*new.earlier_text, *old.earlier_text, *_lines(old)} - _lines(new))
    if old.data_cell and new.data_cell:
        new.earlier_data = sorted({*old.earlier_data, old.data_cell.released} - {new.data_cell.released})
    new.earlier_digests = sorted({*old.earlier_digests, old.digest} - {new.digest})


def _keep_others(course: Course, built: Built, last: Master | None, paths: list[Path]) -> None:
    """With nbgrader's `--notebook`, the other notebooks stay as they were last built."""
    master = built.master
    others = [path for path in course.source_notebooks(master.assignment) if path not in paths]
    kept = [old for old in (last.notebooks if last else []) if old.name in {path.stem for path in others}]
    master.notebooks = sorted(
        [*master.notebooks, *kept], key=lambda one: by_number(Path(f"{one.name}.ipynb"))
    )
    if last and kept:
        master.personal |= last.personal
        if last.data_digest != master.data_digest:  # They were checked, and marked, with other files.
            for notebook in kept:
                notebook.source_digest = ""
        folder = course.folder("release") / master.assignment
        released = (path for notebook in kept for path in folder.glob(f"**/{notebook.name}.*"))
        built.content |= {path.relative_to(folder).as_posix(): path.read_bytes() for path in released}


def _graded(
    handed_out: list[DataSet], personal: bool, path: Path, clearing: Clearing, rehearser: Rehearser
) -> handout.Checked:
    source, sheet = prepare(path, clearing, rehearser)
    notebook = source.notebook
    if handed_out:
        pool.keep(notebook, pool.check_handed_out(source, rehearser, sheet, handed_out))
    elif personal:
        pool.keep(notebook, pool.draw(source, rehearser, sheet, "personal"))
    notebook.source_digest = source_digest(path)
    is_personal = personal and bool(notebook.pool)
    notebook.digest = files.digest(msgspec.to_builtins(notebook), is_personal, rehearser.extras.digest)
    notebook.earlier_text += links.lines_in_the_zip(notebook)
    return handout.Checked(notebook, handout.graded_files(notebook, sheet, personal), source.warnings)


@dataclass
class _Plan:
    built: Built
    last: Master | None
    extras: Extras
    personal: bool
    makers: dict[Path, Maker[handout.Checked]]


def _refuse_renamed_personal(course: Course, last: Master, pools: HandedOutPools) -> None:
    """Copies that are out would be marked on other numbers than their own."""
    for name, old in renaming.as_last_built(last, course.source_notebooks(last.assignment)).items():
        if name != old.name and old.name in pools.pools:
            raise CourseError(
                f"{name} went out as {old.name}, and that name picks each student's personal numbers. "
                f"Name it {old.name} again or, if nobody has begun, delete personal/{last.assignment}.json."
            )


def _plan(course: Course, assignment: str, personal: bool | None) -> _Plan:
    paths = [path for path in course.source_notebooks(assignment) if course.wants_notebook(path.stem)]
    if not paths:
        raise CourseError(f"No notebook of {assignment} matches CourseDirectory.notebook_id (--notebook).")
    last, hooks = Master.last_built(course, assignment), Hooks(course, "GenerateAssignment", assignment)
    if personal is None:  # Mending a test must not change the numbers under students who have begun.
        personal = bool(last and last.personal)
    hooks.before(NO_STUDENT, paths)
    extras = sort_out(course, assignment)
    master = Master(assignment, [], False, extras.digest)
    built = Built(master, HandedOutPools.load(course, assignment), hooks, dict(extras.included))
    if holds_lessons(course, assignment):
        built.is_graded = False
        every_lesson = dict.fromkeys(course.source_notebooks(assignment), lessons.checked)
        return _Plan(built, last, extras, False, {**every_lesson})
    if last and built.pools.pools:
        _refuse_renamed_personal(course, last, built.pools)
    has_copies = bool(course.students_with_work(assignment))  # Their numbers stay, even if personal/ is lost.
    earlier = {notebook.name: notebook.pool for notebook in last.notebooks} if last and has_copies else {}
    handed_out = {path: built.pools.pools.get(path.stem) or earlier.get(path.stem, []) for path in paths}
    return _Plan(
        built, last, extras, personal, {path: partial(_graded, handed_out[path], personal) for path in paths}
    )


def _assemble(course: Course, plan: _Plan, checked: Mapping[Path, handout.Checked]) -> Built:
    built, master, last, extras, paths = plan.built, plan.built.master, plan.last, plan.extras, [*plan.makers]
    for notebook, content, warnings in (checked[path] for path in paths):
        if notebook.pool:
            built.pools.pools[notebook.name] = notebook.pool
            master.personal |= plan.personal
        master.notebooks.append(notebook)
        built.content |= content
        built.warnings += warnings
    if not built.is_graded:
        built.content |= lessons.common_files()
        return built
    before = {notebook.name: notebook for notebook in last.notebooks} if last else {}
    fresh = list(master.notebooks)
    _keep_others(course, built, last, paths)
    renamed = master.renamed_since(last)
    for notebook in fresh:
        if last and (old := before.get(renamed.get(notebook.name, notebook.name))):
            same_files = (last.data_digest, last.personal) == (master.data_digest, master.personal)
            _remember(old, notebook, same_files)
    for name in sorted(pictures.only_in_solutions(master.notebooks) & extras.included.keys()):
        del built.content[name]
        extras.left_out[name] = "only a solution or a model answer shows it"
    built.notes += [f"Included {name}" for name in extras.included if name in built.content]
    built.notes += extras.withheld
    if any(notebook.guided for notebook in master.notebooks):
        built.content |= handout.common_files(FOR_HANDOUTS)
    return built


def _refuse_later_gradebook(course: Course) -> None:
    """Before anything is kept of the notebooks. It makes no gradebook where there is none."""
    gradebook = Gradebook(course)
    if not gradebook.sqlite or Path(gradebook.engine.url.database or "").is_file():
        gradebook.tables()


def build(
    course: Course, assignments: Sequence[str], personal: bool | None = None, unconfined: bool = False
) -> list[Built]:
    """With `personal` None, each assignment keeps the edition of its last build."""
    has_database = not course.config.GenerateAssignment.get("no_database")
    if has_database:
        _refuse_later_gradebook(course)
    plans = [_plan(course, assignment, personal) for assignment in assignments]
    makers = {path: maker for plan in plans for path, maker in plan.makers.items()}
    checked = each_notebook(course, makers, unconfined)
    everything = [_assemble(course, plan, checked) for plan in plans]
    if for_grading := [built for built in everything if built.is_graded and has_database]:
        changes = structure.update(course, [built.master for built in for_grading])
        for built in for_grading:
            built.changes = changes[built.master.assignment]
    for built in everything:
        assignment = built.master.assignment
        built.warnings += numbering.warnings(assignment, built.master.notebooks)
        if built.pools.pools:
            formats.write(HandedOutPools.path(course, assignment), built.pools)
        if built.is_graded and has_database:
            built.master.save(course)
        folder = course.folder("release") / assignment
        files.replace_folder(folder, built.content)
        built.hooks.after(NO_STUDENT, course.source_notebooks(assignment))
        built.archive = handout.pack(folder)
    return everything
