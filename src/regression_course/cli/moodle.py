"""The subcommands that take work in from Moodle, and hand marks and feedback back."""

import enum
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..model.errors import CourseError
from ..model.notices import plural
from .common import NEEDS_ATTENTION, Assignment, here, say, shown

if TYPE_CHECKING:
    from ..publish.moodle_feedback import FeedbackZips


Identify = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LINE=STUDENT", help="Say who a doubtful line of the roster is: a student, or `new`."
    ),
]


class GroupMeaning(enum.StrEnum):
    TEAMS = "teams"
    CLASSES = "classes"


def identities(identify: list[str] | None) -> dict[int, str]:
    matches = [re.fullmatch(r"(\d{1,9})=(.+)", answer) for answer in identify or []]
    if not all(matches):
        raise CourseError("--identify takes a roster's line and a student, such as 12=awa@example.org.")
    return {int(match[1]): match[2].strip() for match in matches if match}


def _say_ledger(assignment: str) -> None:
    from ..collect.filing import label
    from ..store.gradebook import Gradebook
    from ..store.students import ledgers

    course = here()
    course.source_notebooks(assignment)
    with Gradebook(course).transaction() as transaction:
        collections = [each for each in ledgers.load(transaction, assignment).collections if each.versions]
    for collection in collections:
        undone = " (undone)" if collection.is_undone else ""
        say(f"{collection.at:%Y-%m-%d %H:%M} UTC  {collection.source}{undone}")
        for version in collection.versions:
            date = f"{version.date:%Y-%m-%d %H:%M} UTC" if version.date else "undated"
            content = f"version-{label(version)}  {', '.join(version.files)}" if version.files else "no file"
            say(f"    {version.student}  {date}  {content}{f'  ({version.doubt})' if version.doubt else ''}")
    if not collections:
        say(f"Nothing was collected for {assignment} yet.")


def collect(
    assignment: Assignment,
    path: Annotated[
        Path | None,
        typer.Argument(
            exists=True,
            help="Moodle's zip, or a folder of files and zips. Without it, submitted/ is restored.",
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Moodle's worksheet, or a class list (CSV, xlsx)."),
    ] = None,
    identify: Identify = None,
    groups: Annotated[
        GroupMeaning | None,
        typer.Option(help="For work by e-mail: the roster's groups share one work (teams), or do not."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the last collection back.")] = False,
    history: Annotated[bool, typer.Option("--history", help="List every version received.")] = False,
) -> None:
    """File students' work under submitted/. Exits with 3 if some files match no student.

    Example: regcourse collect seance5 moodle.zip --roster worksheet.csv
    """
    from ..collect import collect as collecting

    if sum([bool(path), undo, history]) > 1 or ((roster or identify or groups) and not path):
        raise CourseError(
            "Give a zip or folder, with its --roster if any; or --undo alone; or --history alone."
        )
    if history:
        _say_ledger(assignment)
        return
    if path:
        are_teams = None if groups is None else groups is GroupMeaning.TEAMS
        result = collecting.collect(here(), assignment, path, roster, identities(identify), are_teams)
    else:
        result = (collecting.undo if undo else collecting.restore)(here(), assignment)
    removed = f"; removed: {len(result.removed)}" if result.removed else ""
    say(
        f"Students with new work: {len(result.new)}; updated: {len(result.updated)}; unchanged: "
        f"{len(result.unchanged)}{removed}."
    )
    if result.updated or result.removed:
        say("Any version that was replaced is kept in earlier/.")
    for note in result.notes:
        say(note)
    for student, doubt in result.doubts:
        say(f"! {student}: {doubt}. Settle it in `regcourse review`, after grading.")
    for student, date in result.undated:
        say(
            f"! {student}: the date {date!r} is unreadable or ambiguous. "
            "Write it in their timestamp.txt if it is late."
        )
    for file, reason in result.unmatched:
        say(f"! {file}: {reason}")
    if result.unmatched:
        say(
            f"{len(result.unmatched)} files match no student, and are kept in unmatched/{assignment}. "
            "Give a --roster, "
            "or put them in folders named by student number or e-mail, and collect again."
        )
    if result.unmatched or result.undated:
        raise typer.Exit(NEEDS_ATTENTION)


def say_zips(zips: "FeedbackZips") -> None:
    for archive, download in zip(zips.paths, zips.downloads, strict=True):
        activity = f", in the activity of {download}" if len(zips.paths) > 1 else ""
        say(f"Upload to Moodle{activity}: {shown(archive)}")
    for reason, students in zips.left_out.items():
        say(f"Not in the zip, {reason}: {', '.join(students)}")


def export(
    assignment: Assignment,
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="A .csv or .xlsx file to write.")
    ],
    worksheet: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Moodle's worksheet, to fill in.")
    ] = None,
) -> None:
    """Write the marks as a spreadsheet, or into Moodle's worksheet.

    Example: regcourse export seance5 -o filled.csv --worksheet worksheet.csv
    """
    from ..publish.export import export as export_marks
    from ..publish.worksheet import fill_worksheet

    here().refuse_if_handed_out(output)
    if worksheet:
        filled = fill_worksheet(here(), assignment, worksheet, output)
        result, notes = filled.exported, filled.notes
    else:
        result, notes = export_marks(here(), assignment, output), []
    summary = f"Wrote {output}: {plural(result.marks, 'mark')}, {result.empty.total()} left empty"
    reasons = "; ".join(f"{reason}: {count}" for reason, count in result.empty.items())
    say(f"{summary} ({reasons})." if reasons else f"{summary}.")
    if result.not_in_worksheet:
        say(f"! Handed in work, but not in this worksheet: {', '.join(result.not_in_worksheet)}")
    for note in notes:
        say(note)
