"""Grading as every interface asks for it: refuses what is not ready, then runs the batch."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..model import formats, settings
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import HandedOutPools, Master
from ..sandbox import launchers
from .worker import Setup
from .workers import Workers

if TYPE_CHECKING:
    from .batch import GradingRun


def _refuse_if_pools_are_gone(course: Course, master: Master) -> None:
    """The next build would draw other numbers. The last one still has them."""
    pools = {notebook.name: notebook.pool for notebook in master.notebooks if notebook.pool}
    path = HandedOutPools.path(course, master.assignment)
    if pools and not path.is_file():
        formats.write(path, HandedOutPools(pools))
        raise CourseError(
            f"{path}, which holds the students' personal numbers, was gone. It is written again from the "
            "last build: keep it safe, and run the command again."
        )


def _refuse_if_unready(course: Course, master: Master) -> None:
    _refuse_if_pools_are_gone(course, master)
    if not master.is_current(course):
        command = f"regcourse build {master.assignment}" + (" --personal" if master.personal else "")
        raise CourseError(
            f"source/{master.assignment} has changed since it was built. Run `{command}`, then grade."
        )
    if not any(course.wants_notebook(notebook.name) for notebook in master.notebooks):
        raise CourseError(
            f"No notebook of {master.assignment} matches CourseDirectory.notebook_id (--notebook)."
        )


def _confines(course: Course) -> bool:
    """The setting travels with the course folder, so it never turns off a confinement that can be had."""
    has_consent, reason = settings.allows_unconfined(course.config), launchers.why_not_confined()
    if reason and not has_consent:
        raise CourseError(
            f"This system cannot confine students' code: {reason}. Grade on a recent Linux, or in WSL on "
            "Windows. To run their code with your own rights anyway, add `c.Grading.unconfined = True` to "
            f"{settings.CONFIG_FILE}, or use `regcourse grade --unconfined` this once."
        )
    return not reason


def grade(
    course: Course,
    assignment: str,
    unconfined: bool = False,
    force: bool = False,
    wanted: Callable[[str], bool] = lambda student: True,
) -> "GradingRun":
    master = Master.load(course, assignment)
    _refuse_if_unready(course, master)
    confined = not unconfined and _confines(course)
    with Workers(Setup.of(course, master, confined)) as workers:
        from .batch import grade_class  # SQLAlchemy loads while the first worker starts.

        return grade_class(course, master, workers, force, wanted)
