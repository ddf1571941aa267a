"""Fills the marks into Moodle's own worksheet. An unknown mark is left empty."""

import codecs
import datetime
import re
import zoneinfo
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from regression_tutor.text import simplified

from ..collect import moodle
from ..collect import roster as rosters
from ..collect.identity import Directory, NoMatch, name_key
from ..collect.roster import Roster, RosterLine
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import Master
from ..model.received import Ledger
from ..store.final.standing import scaled, standings
from ..store.gradebook import Gradebook
from ..store.students import ledgers, people
from .export import Exported
from .tables import Table, write_table

# Moodle's import finds these columns by their exact spelling.
_MARKED, _MARKED_IN_FRENCH = "Last modified (grade)", "Dernière modification (note)"
_EXACT_HEADERS = ("Identifier", "Grade", _MARKED, "Identifiant", "Note", _MARKED_IN_FRENCH)
# The world's clocks run from 12 hours behind UTC to 14 ahead.
_FURTHEST_WEST, _FURTHEST_EAST = datetime.timedelta(hours=12), datetime.timedelta(hours=14)


@dataclass
class Filled:
    exported: Exported = field(default_factory=Exported)
    notes: list[str] = field(default_factory=list)


class _Dates:
    """Moodle skips a row whose mark is newer than its date cell, and cannot read its own French dates.

    So each cell gets a time in ISO 8601 that is no earlier than the row's dates, and no later than the
    download. That is when the file was saved, unless it has been saved again since.
    """

    def __init__(self, course: Course, worksheet: Roster) -> None:
        self.worksheet = worksheet
        self.saved = datetime.datetime.fromtimestamp(worksheet.path.stat().st_mtime, datetime.UTC)
        self.zone = moodle.zone_of(course) if "timezone" in course.config.Exchange else None
        content = worksheet.path.read_bytes()
        self.is_untouched = (
            content.startswith(codecs.BOM_UTF8 + b"Identifi")
            and content.endswith(b"\n")
            and not content.endswith(b"\r\n")
        )

    def cell(self, row: RosterLine) -> str:
        written = (self.worksheet.date(row, column, self.zone or "UTC") for column in ("submitted", "marked"))
        latest = max(filter(None, written), default=None)
        if latest is None:
            return self.saved.isoformat(timespec="seconds")
        on_the_clock = latest.astimezone(zoneinfo.ZoneInfo(self.zone or "UTC")).replace(tzinfo=datetime.UTC)
        if self.is_untouched and self.saved >= on_the_clock - _FURTHEST_EAST:
            # This holds whatever the teacher's zone. The row's date bounds a file that was copied later.
            return min(self.saved, on_the_clock + _FURTHEST_WEST).isoformat(timespec="seconds")
        has_zone = self.zone or "+" in self.worksheet.value(row.cells, "marked")
        # Moodle reads a time without a zone in the site's own.
        return (latest if has_zone else latest.replace(tzinfo=None)).isoformat(timespec="seconds")


def _refuse_if_unfit(worksheet: Roster, output: Path) -> None:
    if worksheet.is_worksheet and "scale" in worksheet.columns:
        raise CourseError(
            f"{worksheet.path} is graded on a scale, and our marks are points. Set the activity's grade type "
            "to Point in Moodle and download it again, or export without --worksheet."
        )
    if not worksheet.is_worksheet or not {"grade", "maximum"} <= set(worksheet.columns):
        raise CourseError(
            f"{worksheet.path} is not Moodle's grading worksheet: it needs Identifier, "
            "Grade and Maximum Grade."
        )
    if output.resolve() == worksheet.path.resolve():
        raise CourseError(f"{output} is Moodle's download, which is still needed: write to another file.")
    if output.suffix.lower() != ".csv":
        raise CourseError(f"Moodle takes a worksheet only as CSV, so {output} must end in .csv.")


def _elsewhere(ledger: Ledger, assignment: str, worksheet: Roster, other_assignment: str) -> set[str]:
    """Those whose marks go to another activity. Refuses the worksheet of one that was not collected."""
    numbers = worksheet.participants
    answered = [(activity.seats, students) for activity, students in ledger.answered_in() if activity.seats]
    here = [students for seats, students in answered if seats.keys() & numbers]
    if other_assignment:
        raise CourseError(f"{worksheet.path} is the worksheet of {other_assignment}, not of {assignment}.")
    if answered and not here:
        raise CourseError(
            f"{worksheet.path} is the worksheet of another activity: none of its participant numbers was "
            f"collected for {assignment}. If it is a make-up, collect its zip with it first."
        )
    return {student for _, students in answered for student in students}.difference(*here)


def _student(
    directory: Directory,
    worksheet: Roster,
    row: RosterLine,
    names: Counter[tuple[str, ...]],
    seated: set[str],
) -> str:
    try:
        person = directory.find(row, names[name_key(row.person.name)] == 1, seated)
    except NoMatch as cause:
        raise CourseError(
            f"{worksheet.path}, line {row.line}: {cause}. "
            "Collect again, or print the exam again, with this worksheet as the roster."
        ) from cause
    return person.id if person else ""


def _maximum(worksheet: Roster, row: RosterLine) -> Decimal:
    maximum = worksheet.value(row.cells, "maximum").replace(",", ".")
    if not re.fullmatch(r"\d+(\.\d+)?", maximum) or not float(maximum):
        raise CourseError(
            f"{worksheet.path}, line {row.line}: its maximum grade, {maximum!r}, is not a number of points."
        )
    return Decimal(maximum)


def _for_moodle(worksheet: Roster, rows: list[list[str]], dates: list[str]) -> Table:
    """Without the feedback columns: Moodle would replace each comment by its flattened text."""
    exact = {simplified(title): title for title in _EXACT_HEADERS}
    header = [exact.get(simplified(title), title) for title in worksheet.header]
    dropped = [worksheet.columns.get(column) for column in ("marked", "comments")]
    # Feedback plug-ins add their columns after Moodle's own.
    end = 1 + max(position for position in worksheet.columns.values() if position != dropped[1])
    last = [_MARKED_IN_FRENCH if worksheet.is_french else _MARKED, *dates]
    return [
        [*(cell for position, cell in enumerate(cells[:end]) if position not in dropped), date]
        for cells, date in zip([header, *rows], last, strict=True)
    ]


def fill_worksheet(course: Course, assignment: str, worksheet_path: Path, output: Path) -> Filled:
    master, worksheet, filled = Master.load(course, assignment), rosters.read(worksheet_path), Filled()
    _refuse_if_unfit(worksheet, output)
    numbers = worksheet.participants
    with Gradebook(course).transaction() as transaction:
        directory = Directory(people.everyone(transaction), people.participants(transaction, assignment))
        other = people.other_assignment_of(transaction, assignment, numbers)
        elsewhere = _elsewhere(ledgers.load(transaction, assignment), assignment, worksheet, other)
    everyone = {standing.person.id: standing for standing in standings(course, master)}
    seated = {student for number, student in directory.participants.items() if number in numbers}
    names = Counter(
        name_key(row.person.name) for row in worksheet.rows if row.participant not in directory.participants
    )
    exported, rows, listed, replaced, unsubmitted, zeros = filled.exported, [], set(), [], [], []
    for row in worksheet.rows:
        student, maximum = _student(directory, worksheet, row, names, seated), _maximum(worksheet, row)
        standing, before, mark = everyone.get(student), worksheet.value(row.cells, "grade"), ""
        has_submitted = worksheet.has_submitted(row)
        if simplified(worksheet.value(row.cells, "changeable")) in ("no", "non"):
            exported.count("locked in Moodle")
            mark = before
        elif standing is None or standing.score is None:
            exported.count(standing.state if standing else "not known here")
        elif student in elsewhere and not has_submitted:
            exported.count("handed in to another activity")
        else:
            exported.count(None)
            mark = str(min(scaled(standing.score, standing.out_of, float(maximum)), maximum))
            if not Decimal(mark):
                zeros.append(f"{standing.name} ({student})")
            mark = mark.replace(".", ",") if worksheet.is_french else mark
            if before and before != mark:
                replaced.append(f"{student} ({before})")
            if "submitted" in worksheet.columns and not (has_submitted or before or master.is_exam):
                unsubmitted.append(student)
        listed.add(student)
        rows.append(
            [
                mark if position == worksheet.columns["grade"] else cell
                for position, cell in enumerate(row.cells)
            ]
        )
    exported.not_in_worksheet = [
        student
        for student, standing in everyone.items()
        if standing.copies
        and (standing.current_copies or not master.is_exam)
        and student not in listed | elsewhere
    ]
    dates = _Dates(course, worksheet)
    write_table(output, _for_moodle(worksheet, rows, [dates.cell(row) for row in worksheet.rows]))
    if exported.marks:
        filled.notes.append("Moodle keeps marks changed since the download. To upload again, download again.")
    if replaced:
        filled.notes.append(f"It replaces marks that Moodle had at the download: {', '.join(replaced)}.")
    if zeros:
        filled.notes.append(
            "! Moodle after 5.1 may skip an uploaded 0. After the upload, check the mark of "
            f"{', '.join(zeros)}."
        )
    if unsubmitted:
        filled.notes.append(
            f"! No submission in Moodle for {', '.join(unsubmitted)}: upload this worksheet before the "
            "feedback zip, or download it again after, or else Moodle skips their marks."
        )
    return filled
