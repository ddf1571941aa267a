"""The subcommands for the rest of a term: exceptions, corrections and the final sheet."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..model.course import Course
from ..model.master import Master
from ..model.notices import plural
from .common import Assignment, Unconfined, here, say, say_states

if TYPE_CHECKING:
    from ..store.final.standing import Standing
    from ..store.judgements.history import Change

MOST_STUDENTS_NAMED = 3  # Beside a change that was made to many.
MOST_BLANK_ROWS_NAMED = 10

_STUDENT = "Their id, number, e-mail or full name."
Reason = Annotated[str, typer.Option(help="Kept in the history. Students do not see it.", show_default=False)]


def _say_changes(course: Course, changes: "list[Change]") -> None:
    from ..review.wording import describe

    for change in changes:
        say("  ".join(filter(None, [change.slot.student, describe(course, change)])))


def _conclude(course: Course, master: Master, changes: "list[Change]") -> "list[Standing]":
    """Returns where everyone now stands."""
    from ..store.final.copies import NOTHING
    from ..store.final.standing import standings
    from ..store.findings import record_penalties
    from ..store.gradebook import Gradebook
    from ..store.judgements import history as past

    everyone, gradebook = standings(course, master), Gradebook(course)
    if not changes:
        say("Nothing changes.")
        return everyone
    record_penalties(gradebook, everyone)
    # An exam's first marks are hundreds, and replace nothing.
    others = [
        each for each in changes if not (master.is_exam and each.slot.is_on_a_copy and each.old == NOTHING)
    ]
    if len(others) < len(changes):
        say(f"Cells that were empty, and now have a mark or ABS: {len(changes) - len(others)}.")
    _say_changes(course, others)
    with gradebook.transaction() as transaction:
        number = past.number_of(transaction, master.assignment, changes[0])
    say(f"Saved. To take it back: regcourse undo {master.assignment} {number}")
    if others:
        say("Write feedback and exports again, if they have gone out.")
    return everyone


def cancel(
    assignment: Assignment,
    question: Annotated[
        str,
        typer.Argument(help="Its column in the export, such as ex2/c-redaction, or a whole exercise: ex2."),
    ],
    drop: Annotated[bool, typer.Option("--drop", help="Take it out of the total instead.")] = False,
    reason: Reason = "",
) -> None:
    """Cancel a question or an exercise: all who handed in get its points, or it leaves the total.

    Example: regcourse cancel seance5 ex2/c-redaction --drop
    """
    from ..review import cancel_and_extend

    course = here()
    master = Master.load(course, assignment)
    say_states(_conclude(course, master, cancel_and_extend.cancel(course, master, question, drop, reason)))


def extend(
    assignment: Assignment,
    student: Annotated[str, typer.Argument(help=_STUDENT)],
    until: Annotated[str, typer.Option(metavar="DATE", help="A day, to its end, or a day and a time.")],
    reason: Reason = "",
) -> None:
    """Give a student more time, before or after they hand in.

    Example: regcourse extend seance5 awa@example.org --until "2027-01-20 18:00"
    """
    from ..review import cancel_and_extend
    from ..review.student_lookup import find_student
    from ..review.wording import lateness_of, when

    course = here()
    master, student = Master.load(course, assignment), find_student(course, assignment, student)
    everyone = _conclude(course, master, cancel_and_extend.extend(course, master, student, until, reason))
    standing = next(each for each in everyone if each.person.id == student)
    if standing.timing is None:
        say(f"! {assignment} has no due date for {standing.name}, who is therefore not late.")
    elif not standing.timing.is_extended:
        say(f"! That is no later than the due date, {when(course, standing.timing.due)}, which still holds.")
    else:
        say(f"{standing.name}: {lateness_of(course, standing)}.")


def import_(
    assignment: Assignment,
    file: Annotated[
        Path | None,
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="An export, as CSV or xlsx. For an exam, its notes.xlsx by default.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the changes, and save none.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="In a conflict, take what the file has.")
    ] = False,
    reason: Reason = "",
) -> None:
    """Read back an export that holds marks, comments and ticks. All of it is taken, or none.

    Examples: regcourse import seance5 marks.xlsx; regcourse import partiel
    """
    from ..publish.importing.command import import_marks

    course = here()
    imported = import_marks(course, assignment, file, replace, dry_run, reason)
    if imported.superseded_marks:
        say(f"Passed over {plural(imported.superseded_marks, 'mark')} changed here since the export.")
    if imported.superseded_remarks:
        say(f"Comments or ticks passed over, as they no longer hold here: {imported.superseded_remarks}.")
    if dry_run:
        _say_changes(course, imported.changes)
        marks = sum(change.old.score != change.new.score for change in imported.changes)
        others = len(imported.changes) - marks
        also = f", and the comment or ticks alone of {plural(others, 'answer')}" if others else ""
        say(f"{plural(marks, 'mark')} would change{also}. Nothing was saved.")
        return
    everyone = _conclude(course, Master.load(course, assignment), imported.changes)
    for standing in (each for each in everyone if each.is_on_paper and each.score is None):
        say(
            f"! {standing.person.id} ({standing.name}): {standing.notes[0]}. Type 0 where nothing was earned."
        )
    blank = [
        each
        for each in everyone
        if each.is_exam and each.copies and not (each.is_on_paper or each.was_absent)
    ]
    if blank:
        named = ", ".join(f"{each.person.id} ({each.name})" for each in blank[:MOST_BLANK_ROWS_NAMED])
        more = "…" if blank[MOST_BLANK_ROWS_NAMED:] else ""
        say(f"! Neither a mark nor ABS for {plural(len(blank), 'student')}: {named}{more}")
    say_states(everyone)


def history(
    assignment: Assignment, student: Annotated[str | None, typer.Argument(help=_STUDENT)] = None
) -> None:
    """List every change made by hand, with its time, old value and reason.

    Example: regcourse history seance5 awa@example.org
    """
    from ..review.student_lookup import find_student
    from ..review.wording import in_words
    from ..store.gradebook import Gradebook
    from ..store.judgements.history import acts

    course = here()
    Master.load(course, assignment)
    chosen = student and find_student(course, assignment, student)
    with Gradebook(course).transaction() as transaction:
        found = in_words(course, acts(transaction, assignment, chosen))
    for act in found:
        many = len(act.students) > MOST_STUDENTS_NAMED
        who = f"{len(act.students)} students" if many else ", ".join(act.students) or "everyone"
        facts = [act.at, who, f"undoes {act.undoes}" if act.undoes else act.origin, act.reason]
        say(f"{act.number}  {'  '.join(filter(None, facts))}{'  (undone)' if act.is_undone else ''}")
        for line in act.lines:
            say(f"    {line}")
    if not found:
        say("Nothing has been changed by hand.")


def undo(
    assignment: Assignment,
    number: Annotated[int, typer.Argument(min=1, max=10**9, help="From `regcourse history`.")],
    student: Annotated[str | None, typer.Option(help=f"For this student alone. {_STUDENT}")] = None,
    reason: Reason = "",
    unconfined: Unconfined = False,
) -> None:
    """Take back a change made by hand. The history keeps both.

    Example: regcourse undo seance5 12
    """
    from ..review.desk import Desk
    from ..review.student_lookup import find_student

    course = here()
    desk = Desk(course, assignment, unconfined)
    changes = desk.take_back(number, student and find_student(course, assignment, student), reason)
    _conclude(course, desk.master, changes)


def term(
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="A .csv or .xlsx file to write.")
    ],
) -> None:
    """Write the final sheet: each assignment out of 20, and the mean.

    Example: regcourse term -o term.xlsx
    """
    from ..publish.term import write_term

    here().refuse_if_handed_out(output)
    sheet = write_term(here(), output)
    say(f"Wrote {output}: {plural(sheet.means, 'mean')}, {sheet.empty} left empty. Its last column says why.")
    say(f"Weights: {', '.join(f'{name} {weight:g}' for name, weight in sheet.weights.items())}.")
    say(f"Work not handed in {'counts as 0' if sheet.absent == 'zero' else 'is left out of the mean'}.")
    for exam, students in sheet.unlisted.items():
        say(f"! Not on the list of {exam}, which is left out of their mean: {', '.join(students)}.")
    if left_out := [name for name in sheet.unused if name not in sheet.weights]:
        say(f"Left out, since nobody has handed them in: {', '.join(left_out)}.")
