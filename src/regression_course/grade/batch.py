"""Finds who is to be graded, and stores their marks. No worker writes to the gradebook."""

import contextlib
import datetime
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..model.course import Course
from ..model.engine import Engine, code_digest
from ..model.errors import CourseError
from ..model.findings import Decision
from ..model.hooks import Hooks
from ..model.master import Master
from ..store import findings
from ..store.final.copies import MarkedCopy
from ..store.final.lateness import handed_in_at
from ..store.final.standing import Standing, standings
from ..store.gradebook import Gradebook
from ..store.students import ledgers, people
from ..views.progress import track
from . import worker
from .figure_cache import FigureCache
from .workers import Workers

MOST_ROUNDS = 3  # For files that change while they are graded. After that they wait for the next run.


@dataclass
class GradingRun:
    count: int  # of notebooks
    everyone: list[Standing]
    changed: list[tuple[Standing, float]]  # each with the total that it had
    kept: int  # students whose marks are by another version

    @property
    def changes(self) -> list[str]:
        return [
            f"{each.person.id}: {total:g} → {each.state if each.score is None else format(each.score, 'g')}"
            for each, total in self.changed
        ]


def _may_have_gone_out(course: Course, assignment: str, standing: Standing) -> bool:
    """A final mark may be in any export, and an export leaves no trace."""
    return (
        standing.score is not None or course.of_student("feedback", standing.person.id, assignment).is_dir()
    )


def _to_grade(course: Course, assignment: str, standing: Standing, engine: Engine) -> list[str]:
    """Outdated notebooks, and those whose trouble may have been this machine's, such as a missing module."""
    autograded = course.of_student("autograded", standing.person.id, assignment)

    def is_due(name: str, copy: MarkedCopy) -> bool:
        was = Engine.stored(copy.engine)
        if was.settings != engine.settings or (copy.record.worth_retrying and not copy.complete):
            return True
        if was.code != engine.code:
            return not _may_have_gone_out(course, assignment, standing)
        return copy.record.handed_in and not (autograded / f"{name}.ipynb").exists()

    current = (pair for pair in standing.copies.items() if pair[0] not in standing.outdated)
    return standing.outdated + [name for name, copy in current if is_due(name, copy)]


def _decision(standing: Standing, name: str) -> Decision | None:
    last = standing.copies[name].record if standing.has_same_work(name) else None
    return Decision(*standing.decisions[name], last) if name in standing.decisions else None


def _refuse_unknown_students(course: Course, jobs: list[worker.Job]) -> None:
    with Gradebook(course).transaction() as transaction:
        known = people.everyone(transaction)
    if unknown := [job.student for job in jobs if job.student not in known]:
        raise CourseError(f"Autograde.create_student is off, and the gradebook lacks {', '.join(unknown)}.")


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


def _job(
    course: Course, assignment: str, standing: Standing, names: list[str], partners: list[str]
) -> worker.Job:
    """`partners` are the identifiers of the student's group, which works on one member's numbers."""
    student = standing.person.id
    submitted, autograded = (
        course.of_student(step, student, assignment) for step in ("submitted", "autograded")
    )
    notebooks = {name: _decision(standing, name) for name in names if course.wants_notebook(name)}
    return worker.Job(
        student, submitted, autograded, standing.work, standing.person.identifiers + partners, notebooks
    )


def _time(course: Course, job: worker.Job) -> datetime.datetime | None:
    """An unreadable time stays unknown, which needs attention if there is a due date."""
    with contextlib.suppress(ValueError, OverflowError):
        return handed_in_at(course, job.submitted)
    return None


def grade_class(
    course: Course, master: Master, workers: Workers, force: bool, wanted: Callable[[str], bool]
) -> GradingRun:
    assignment = master.assignment
    engine, gradebook = Engine.of(course, code_digest()), Gradebook(course)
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

    def jobs_for(chosen: Iterable[Standing]) -> list[worker.Job]:
        due = (
            (each, list(each.notebooks) if force else _to_grade(course, assignment, each, engine))
            for each in chosen
        )
        jobs = (
            _job(course, assignment, each, names, partners.get(each.person.id, [])) for each, names in due
        )
        return [job for job in jobs if job.notebooks]

    everyone, count = current(), 0
    totals = {standing.person.id: standing.last_score for standing in everyone}
    if jobs := jobs_for(everyone):
        if not course.config.Autograde.get("create_student", True):
            _refuse_unknown_students(course, jobs)
        hooks = Hooks(course, "Autograde", assignment)
        for job in jobs:
            hooks.before(job.student, job.submitted.glob("*.ipynb"))
        if hooks.are_set:  # They may have changed the work.
            everyone, students = current(), {job.student for job in jobs}
            jobs = jobs_for(each for each in everyone if each.person.id in students)
        with gradebook.transaction() as transaction:
            writer = findings.FindingsWriter(transaction, assignment, str(engine))
        figures = FigureCache.open(course, assignment, engine.code, afresh=force and len(jobs) > 1)
        for _ in range(MOST_ROUNDS):
            by_id, stale = {standing.person.id: standing for standing in everyone}, set()
            for job, done in track(workers.results(jobs, figures), f"Grading {assignment}", len(jobs)):
                if done.is_stale:
                    stale.add(job.student)
                    continue
                with gradebook.transaction(writing=True) as transaction:
                    writer.write(transaction, by_id[job.student], _time(course, job), done.records)
                hooks.after(job.student, job.submitted.glob("*.ipynb"))
                count += len(job.notebooks)
            everyone = current()
            if not (jobs := jobs_for(each for each in everyone if each.person.id in stale)):
                break
        course.grading_stamp(assignment).touch()
    findings.record_penalties(gradebook, everyone)
    changed = [
        (each, total)
        for each in everyone
        if (total := totals.get(each.person.id)) is not None and total != each.score
    ]
    kept = sum(
        any(Engine.stored(copy.engine).code != engine.code for copy in each.copies.values())
        for each in everyone
        if each.has_files
    )
    return GradingRun(count, everyone, changed, kept)
