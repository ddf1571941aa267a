"""The assistant's subcommands."""

from typing import Annotated

import typer

from ..model.errors import CourseError
from ..model.master import Master
from ..model.notices import plural
from . import jupyter
from .common import NEEDS_ATTENTION, Assignment, Unconfined, here, say, say_states, say_students, shown
from .moodle import say_zips


def grade(
    assignment: Assignment,
    unconfined: Unconfined = False,
    force: Annotated[bool, typer.Option("--force", help="Also grade what has not changed.")] = False,
) -> None:
    """Grade what is new or changed in submitted/. Exits with 3 if some copies need attention.

    Example: regcourse grade seance5
    """
    from ..grade.command import grade as run

    course = here()
    done = run(course, assignment, unconfined, force)
    everyone = done.everyone
    if not any(standing.work for standing in everyone):
        raise CourseError(f"Nothing is in submitted/<student>/{assignment}/. Run `regcourse collect` first.")
    say(
        f"Graded {plural(done.count, 'notebook')}."
        if done.count
        else "Nothing has changed since the last run."
    )
    if done.changes:
        say(
            "\n  ".join(
                ["Totals that changed, for which feedback and exports are out of date:", *done.changes]
            )
        )
    if done.kept:
        say(
            f"Marks by another version were kept for {plural(done.kept, 'student')}, "
            "since they may have gone out. `--force` marks them again."
        )
    causes = [(each.person.id, cause) for each in everyone for cause in each.causes_in(course.wants_notebook)]
    for student, cause in causes:
        say(f"! {student}: {cause}")
    say_states(everyone)
    if repaired := sum(bool(standing.notes) for standing in everyone):
        say(f"Students with repaired or missing notebooks: {repaired}. See `regcourse status {assignment}`.")
    if causes:
        raise typer.Exit(NEEDS_ATTENTION)


def status(assignment: Assignment) -> None:
    """Show each student's state, mark, lateness, shared work and repairs.

    Example: regcourse status seance5
    """
    from ..review.wording import lateness_of, sharing_of
    from ..store.final.standing import standings
    from ..store.gradebook import Gradebook
    from ..store.students import ledgers

    course = here()
    master = Master.load(course, assignment)
    everyone = standings(course, master)
    with Gradebook(course).transaction() as transaction:
        shared = ledgers.shared_work(transaction, assignment)
    remarks = {
        each.person.id: [lateness_of(course, each), *sharing_of(each.person.id, shared)] for each in everyone
    }
    say_students(everyone, master.points, repairs=True, remarks=remarks)


def review(context: typer.Context, assignment: Assignment, unconfined: Unconfined = False) -> None:
    """Mark written answers and settle doubtful copies in the browser. Other options go to Jupyter.

    Example: regcourse review seance5
    """
    course = here()
    Master.load(course, assignment).refuse_if_exam()
    raise typer.Exit(jupyter.review(course, assignment, unconfined, context.args))


def feedback(
    assignment: Assignment,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add right values and worked solutions.")
    ] = False,
    student: Annotated[str | None, typer.Option(help="Write only this student's page again.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Hold nothing back, even if someone may still hand in.")
    ] = False,
) -> None:
    """Write one page per student, and the zip for Moodle.

    Example: regcourse feedback seance5 --solutions
    """
    from ..publish.feedback import write_feedback

    course = here()
    Master.load(course, assignment).refuse_if_exam()
    if student:
        from ..review.student_lookup import find_student

        student = find_student(course, assignment, student)
    written = write_feedback(course, assignment, solutions, student, force)
    if student and not written.pages:
        raise CourseError(f"{student} has no graded work in {assignment}, and so no feedback page.")
    if not written.pages:
        raise CourseError(f"No copy of {assignment} is graded yet. Run `regcourse grade {assignment}`.")
    first = shown(next(iter(written.pages.values())))
    say(f"Wrote {first}" if len(written.pages) == 1 else f"Wrote {len(written.pages)} pages, such as {first}")
    if written.provisional:
        say(f"Pages with no total yet, because marking is unfinished: {written.provisional}.")
    if written.warnings:
        say("\n".join([*written.warnings, "Write feedback again after the last deadline, or add --force."]))
    say_zips(written.for_moodle)


def report(
    assignment: Assignment,
    slides: Annotated[
        bool,
        typer.Option("--slides", help="Also write the commonest slips as slides, with their corrections."),
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Write the slides even if someone may still hand in.")
    ] = False,
) -> None:
    """Write the teacher's page: marks, questions, slips, and what to teach again.

    Example: regcourse report seance5 --slides
    """
    from ..publish.report import write_report

    course = here()
    say(f"Wrote {shown(write_report(course, assignment))}")
    if slides:
        from ..publish.slides import write_slides

        say(f"Wrote {shown(write_slides(course, assignment, force))}")
