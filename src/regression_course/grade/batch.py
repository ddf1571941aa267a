"""Finds who is to be graded, and stores their marks. No worker writes to the gradebook."""

import contextlib
import datetime
from collections.abc import Callable
from pathlib import Path

import msgspec

from ..disk import files
from ..model.course import Course
from ..model.engine import code_digest
from ..model.errors import CourseError
from ..model.hooks import Hooks
from ..model.master import Master
from ..store.final.lateness import handed_in_at
from ..store.final.standing import Standing, standings
from ..store.findings import writing
from ..store.gradebook import Gradebook
from ..store.students import ledgers, people
from ..views.progress import track
from . import worker
from .figure_cache import FigureCache
from .workers import Workers


def _engine_digest(course: Course) -> str:
    """Other code or other settings may give other marks."""
    chosen = [course.ignore, course.config.Autograde.get("exclude_overwriting")]
    return files.digest(code_digest(), msgspec.to_builtins(course.limits), repr(chosen))


def _to_grade(standing: Standing, autograded: Path, engine: str) -> list[str]:
    """Outdated notebooks, and those whose trouble may have been this machine's, such as a missing module."""
    return standing.outdated + [
        name
        for name, copy in standing.copies.items()
        if name not in standing.outdated
        and (
            copy.engine != engine
            or copy.record.worth_retrying
            or (copy.record.handed_in and not (autograded / f"{name}.ipynb").exists())
        )
    ]


def _refuse_strangers(course: Course, jobs: list[worker.Job]) -> None:
    with Gradebook(course).transaction() as transaction:
        known = people.everyone(transaction)
    if strangers := [job.student for job in jobs if job.student not in known]:
        raise CourseError(f"Autograde.create_student is off, and the gradebook lacks {', '.join(strangers)}.")


def _share_decisions(
    gradebook: Gradebook, assignment: str, everyone: list[Standing], teammates: dict[str, list[str]]
) -> set[str]:
    """A decision just made, or taken back, holds for the whole group. Returns whom that changes."""
    by_id = {standing.person.id: standing for standing in everyone}
    shared = [
        (notebook, student, other)
        for student, standing in by_id.items()
        for other in teammates.get(student, [])
        for notebook in standing.outdated
        if other in by_id
        and notebook not in by_id[other].outdated
        and standing.decisions.get(notebook) != by_id[other].decisions.get(notebook)
    ]
    if shared:
        with gradebook.transaction(writing=True) as transaction:
            for notebook, student, other in shared:
                ledgers.copy_decision(transaction, assignment, notebook, student, other)
    return {other for _, _, other in shared}


def _jobs(
    course: Course,
    assignment: str,
    everyone: list[Standing],
    engine: str,
    force: bool,
    partners: dict[str, list[str]],
) -> list[worker.Job]:
    """`partners` are the identifiers of each student's group, which works on one member's numbers."""
    jobs = []
    for standing in everyone:
        student = standing.person.id
        submitted, autograded = (
            course.of_student(step, student, assignment) for step in ("submitted", "autograded")
        )
        names = list(standing.inputs) if force else _to_grade(standing, autograded, engine)
        notebooks = {name: standing.decisions.get(name) for name in names if course.wants_notebook(name)}
        if notebooks:
            identifiers = standing.person.identifiers + partners.get(student, [])
            jobs.append(worker.Job(student, submitted, autograded, identifiers, notebooks))
    return jobs


def _time(course: Course, job: worker.Job) -> datetime.datetime | None:
    """An unreadable time stays unknown, which needs attention if there is a due date."""
    with contextlib.suppress(ValueError, OverflowError):
        return handed_in_at(course, job.submitted)
    return None


def grade_class(
    course: Course, master: Master, pool: Workers, force: bool, wanted: Callable[[str], bool]
) -> tuple[int, list[Standing]]:
    assignment = master.assignment
    engine, gradebook = _engine_digest(course), Gradebook(course)
    with gradebook.transaction() as transaction:
        teammates, known = ledgers.load(transaction, assignment).teammates(), people.everyone(transaction)
    partners = {
        student: [key for other in others if other in known for key in known[other].identifiers]
        for student, others in teammates.items()
    }
    decided = (
        _share_decisions(gradebook, assignment, standings(course, master), teammates)
        if any(teammates.values())
        else set()
    )

    def current() -> list[Standing]:
        chosen = (
            each for each in standings(course, master) if wanted(each.person.id) or each.person.id in decided
        )
        return [each for each in chosen if course.wants_student(each.person.id)]

    everyone = current()
    if jobs := _jobs(course, assignment, everyone, engine, force, partners):
        if not course.config.Autograde.get("create_student", True):
            _refuse_strangers(course, jobs)
        hooks = Hooks(course, "Autograde", assignment)
        for job in jobs:
            hooks.before(job.student, job.submitted.glob("*.ipynb"))
        if hooks.are_set:  # They may have changed the work.
            everyone = current()
        by_id = {standing.person.id: standing for standing in everyone}
        with gradebook.transaction() as transaction:
            writer = writing.MarkWriter(transaction, assignment, engine)
        figures = FigureCache.open(course, assignment, engine, afresh=force and len(jobs) > 1)
        for job, done in track(pool.results(jobs, figures), f"Grading {assignment}", len(jobs)):
            with gradebook.transaction(writing=True) as transaction:
                writer.write(transaction, by_id[job.student], _time(course, job), done.records)
            hooks.after(job.student, job.submitted.glob("*.ipynb"))
        everyone = current()
    writing.record_penalties(gradebook, everyone)
    return sum(len(job.notebooks) for job in jobs), everyone
