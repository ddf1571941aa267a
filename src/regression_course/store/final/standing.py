"""Where each student stands in an assignment. `standings` alone gives the final mark, and writes nothing."""

import datetime
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from regression_language import N_, staff

from ...disk.digests import folder_digest, remembered_digest
from ...disk.files import MEGABYTE
from ...model.course import Course
from ...model.findings import SAME_MARK
from ...model.master import Master
from ...model.notebook import Notebook
from ...model.staff_words import detailed, figure
from ...model.stored_causes import translated
from ..gradebook import Gradebook, Transaction
from ..judgements.saving import CopyStore
from ..students import ledgers, people
from ..students.people import Person
from ..tables import EXTENSIONS
from . import lateness
from .copies import DROPPED, MarkedCopy
from .lateness import Timing

# Exports give the states as they are here.
GRADED, WAITING = N_("graded"), N_("waiting for written marks")
ATTENTION, ABSENT = N_("needs attention"), N_("not handed in")
UNLISTED = N_("not on the list")  # Of an exam, which they were therefore not to sit.

Cancelled = dict[tuple[str, str], str]  # What became of a question, by notebook and cell.


def scaled(score: float, total: float, maximum: float) -> Decimal:
    """To two decimals, a half going up as it does on paper."""
    exact = Decimal(str(score)) * Decimal(str(maximum)) / Decimal(str(total or 1))
    return exact.quantize(Decimal("0.01"), ROUND_HALF_UP)


def worth(notebook: Notebook, cancelled: Cancelled) -> float:
    return sum(cell.points for cell in notebook.cells if cancelled.get((notebook.name, cell.id)) != DROPPED)


@dataclass
class Standing:
    person: Person
    out_of: float
    cancelled: Cancelled = field(default_factory=dict)
    has_files: bool = False  # in submitted/
    timing: Timing | None = None  # if there is a due date
    work: str = ""  # a digest of their files
    notebooks: dict[str, Notebook] = field(default_factory=dict)  # those to grade them on, by name
    copies: dict[str, MarkedCopy] = field(default_factory=dict)
    decisions: dict[str, tuple[str, int]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    is_exam: bool = False  # Those who are to sit it have blank copies.

    @property
    def name(self) -> str:
        return self.person.shown_name

    def read_inputs(self, course: Course, master: Master) -> None:
        folder = course.of_student("submitted", self.person.id, master.assignment)
        self.work = folder_digest(folder, course.limits.submission_mb * MEGABYTE)
        self.notebooks = {notebook.name: notebook for notebook in master.notebooks}

    def inputs_of(self, name: str, build: str = "") -> str:
        """A digest of all that a notebook's marks depend on, under today's build or another."""
        notebook = self.notebooks[name]
        identifiers = tuple(self.person.identifiers) if notebook.pool else None
        return remembered_digest(self.work, build or notebook.digest, identifiers, self.decisions.get(name))

    def has_same_work(self, name: str) -> bool:
        """Whether the files, and any decision on them, are still those that the copy was marked on."""
        builds = ("", *self.notebooks[name].earlier_digests)
        return name in self.copies and self.copies[name].inputs in (
            self.inputs_of(name, each) for each in builds
        )

    @functools.cached_property
    def outdated(self) -> list[str]:
        return [
            name
            for name in self.notebooks
            if name not in self.copies or self.copies[name].inputs != self.inputs_of(name)
        ]

    @functools.cached_property
    def _has_work(self) -> bool:
        """Files that a person counted as not handed in earn zero, which is a mark."""
        return any(
            copy.record.handed_in or copy.is_touched or copy.record.chosen for copy in self.copies.values()
        )

    @property
    def is_on_paper(self) -> bool:
        """There are marks by hand, and no file."""
        return not self.has_files and self._has_work

    @property
    def was_absent(self) -> bool:
        """From an exam. A marker has said so: having no marks does not."""
        said = (copy.given(cell).choice for copy in self.copies.values() for cell in copy.worths)
        return not self._has_work and any(said)

    @functools.cached_property
    def current_copies(self) -> dict[str, MarkedCopy]:
        """Those whose marks are for the work as it is now."""
        if not self._has_work:
            return {}
        return {name: copy for name, copy in self.copies.items() if name not in self.outdated}

    def causes_in(self, wanted: Callable[[str], bool]) -> list[str]:
        """Why the wanted notebooks need attention."""
        if any(map(wanted, self.outdated)) and not self.has_files:
            return [
                staff.gettext(
                    "their folder is gone from submitted/: `regcourse collect` brings it back; "
                    "if its collection was undone, run `regcourse grade`"
                )
            ]
        if any(map(wanted, self.outdated)):
            return [
                staff.gettext("not graded since the work or the assignment changed: run `regcourse grade`")
            ]
        unsettled = [
            detailed(name, copy.record.cause)
            for name, copy in self.copies.items()
            if wanted(name) and copy.needs_attention
        ]
        return unsettled + self.faults

    @property
    def causes(self) -> list[str]:
        return self.causes_in(lambda notebook: True)

    @functools.cached_property
    def state(self) -> str:
        if self.causes:
            return ATTENTION
        if self.is_exam and not self.copies:
            return UNLISTED
        if not self._has_work:
            return WAITING if self.is_exam and not self.was_absent else ABSENT
        return GRADED if all(copy.complete for copy in self.copies.values()) else WAITING

    @property
    def penalty(self) -> float:
        return round(sum(copy.penalty for copy in self.current_copies.values()), 4)

    @property
    def points_so_far(self) -> float:
        return round(sum((copy.points_so_far for copy in self.copies.values()), 0.0), 4)

    @property
    def score(self) -> float | None:
        """The final mark, if it is known."""
        return round(self.points_so_far - self.penalty, 4) if self.state == GRADED else None

    @property
    def last_score(self) -> float | None:
        """The final mark of the work as it was last graded, even if other work has come since."""
        copies = self.copies.values()
        if self.faults or not self._has_work or not all(copy.complete for copy in copies):
            return None
        return round(self.points_so_far - round(sum(copy.penalty for copy in copies), 4), 4)

    @property
    def out_of_20(self) -> float | None:
        score = self.score
        return None if score is None else float(scaled(score, self.out_of, 20))

    @property
    def parts_to_read(self) -> int:
        return sum(
            any(
                copy.marks[cell].points is None and copy.given(cell, name).score is None
                for cell, name in referral.questions
            )
            for copy in self.current_copies.values()
            for referral in copy.record.referrals
        )

    @property
    def notes(self) -> list[str]:
        if self.is_on_paper:
            marks = ((name, *pair) for name, copy in self.copies.items() for pair in copy.marks.items())
            blank = ", ".join(
                name if self.is_exam else f"{name}/{cell}"
                for name, cell, mark in marks
                if mark.points is None
            )
            if self.is_exam:
                return [staff.gettext("no mark yet for {questions}", questions=blank)] if blank else []
            if blank:
                return [staff.gettext("marked without a file; no mark yet for {questions}", questions=blank)]
            return [staff.gettext("marked without a file")]
        return [detailed(name, note) for name, copy in self.copies.items() for note in copy.notes]


def cancelled_questions(transaction: Transaction, master: Master) -> Cancelled:
    query = "SELECT notebook, cell, outcome FROM regcourse_cancellation WHERE assignment = :assignment"
    rows = transaction.rows(query, assignment=master.assignment)
    built = {(notebook.name, cell.id) for notebook in master.notebooks for cell in notebook.graded_cells}
    return {(notebook, cell): outcome for notebook, cell, outcome in rows if (notebook, cell) in built}


def has_due_date(course: Course, assignment: str) -> bool:
    with Gradebook(course).transaction() as transaction:
        return lateness.due_date(transaction, assignment) is not None


def open_deadlines(course: Course, assignment: str) -> list[tuple[Person, datetime.datetime]]:
    """Who may still hand in, for the first time or again, and until when in UTC."""
    with Gradebook(course).transaction() as transaction:
        known, timings = people.everyone(transaction), lateness.timings(transaction, assignment)
        granted = EXTENSIONS.select().filter_by(assignment=assignment).order_by(EXTENSIONS.c.until)
        # Without a due date there are no timings, and an extension is all that is known.
        deadlines = {row.student_id: row.until for row in transaction.connection.execute(granted)}
    deadlines |= {student: timing.deadline for student, timing in timings.items()}
    now = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    return [(known.get(student, Person(student)), at) for student, at in deadlines.items() if at > now]


def notebook_to_mark(transaction: Transaction, master: Master) -> str | None:
    """The first in which nbgrader's own flags show an answer waiting. It decides no mark."""
    rows = transaction.rows(
        """SELECT n.name FROM assignment a JOIN notebook n ON n.assignment_id = a.id
        WHERE a.name = :assignment AND EXISTS (
            SELECT 1 FROM base_cell c JOIN grade g ON g.cell_id = c.id
            JOIN submitted_notebook sn ON sn.id = g.notebook_id
            WHERE c.notebook_id = n.id AND g.needs_manual_grade AND NOT sn.flagged AND c.name NOT IN (
                SELECT cell FROM regcourse_cancellation WHERE assignment = a.name AND notebook = n.name))""",
        assignment=master.assignment,
    )
    waiting = {name for (name,) in rows}
    return next((notebook.name for notebook in master.notebooks if notebook.name in waiting), None)


def standings(
    course: Course, master: Master, only: str | None = None, notebook: str | None = None
) -> list[Standing]:
    """One for every known student, or for `only` that one.

    Reading one `notebook` is quicker. The others then count as not graded, so no total is final.
    """
    with Gradebook(course).transaction() as transaction:
        ledgers.refuse_if_cut_short(transaction, master.assignment)
        known, timings = people.everyone(transaction), lateness.timings(transaction, master.assignment)
        cancelled = cancelled_questions(transaction, master)
        copies = CopyStore(transaction, master.assignment).load(
            transaction, None if only is None else [only], [notebook] if notebook else None
        )
        decisions = transaction.rows(
            "SELECT * FROM regcourse_decision WHERE assignment = :assignment", assignment=master.assignment
        )
    with_files = set(course.students_with_work(master.assignment))
    out_of = round(sum((worth(notebook, cancelled) for notebook in master.notebooks), 0.0), 6)
    result = {
        student: Standing(
            known.get(student, Person(student)),
            out_of,
            cancelled,
            student in with_files,
            timings.get(student),
            is_exam=master.is_exam,
        )
        for student in sorted({*known, *with_files})
        if only in (None, student)
    }
    for (student, own), copy in copies.items():
        copy.cancelled = {cell: outcome for (name, cell), outcome in cancelled.items() if name == own}
        result[student].copies[own] = copy
    for row in (row for row in decisions if row.student_id in result):
        result[row.student_id].decisions[row.notebook] = (row.evidence, row.choice)
    everyone = list(result.values())
    for standing in everyone:
        if standing.has_files or standing.copies:
            standing.read_inputs(course, master)
        _check_marks(standing)
    _apply_lateness(course, master, everyone)
    _check_undated(course, master, everyone)
    return everyone


def _check_marks(standing: Standing) -> None:
    for name, copy in standing.copies.items():
        # Of work on paper we know only the marks typed, so a question without one is unknown, and not zero.
        is_unseen = not standing.has_files and not copy.record.handed_in
        for cell, mark in copy.marks.items():
            if is_unseen and mark.worth:
                mark.automatic = None
            # Formgrader lets a mark out of range through.
            if mark.by_hand and not mark.cancelled and not 0 <= mark.by_hand <= mark.worth + SAME_MARK:
                fault = N_("the mark given by hand for {cell}, {mark}, is out of range")
                standing.faults.append(
                    detailed(name, staff.gettext(fault, cell=cell, mark=figure(mark.by_hand)))
                )


def _apply_lateness(course: Course, master: Master, everyone: list[Standing]) -> None:
    """Penalties are worked out afresh, on marks that include those given by hand."""
    timed = [(standing, standing.timing) for standing in everyone if standing.timing and standing.copies]
    rule = lateness.penalty_rule(course) if any(timing.seconds_late for _, timing in timed) else None
    for standing, timing in timed:
        student = standing.person.id
        if timing.handed_in is None:
            try:
                lateness.handed_in_at(course, course.of_student("submitted", student, master.assignment))
            except (ValueError, OverflowError) as error:
                fault = N_("its {file}: {cause}. Write it as 2027-01-15 23:59:00 UTC")
                standing.faults.append(
                    staff.gettext(fault, file=lateness.TIMESTAMP_FILE, cause=translated(str(error)))
                )
        elif rule and timing.seconds_late:
            for copy in standing.copies.values():
                copy.penalty = rule(student, copy.points_so_far, timing.seconds_late)


def _check_undated(course: Course, master: Master, everyone: list[Standing]) -> None:
    """Work with no date that arrived after the deadline may be late. If that would cost, a person says."""
    undated = [
        (each, each.timing.deadline)
        for each in everyone
        if each.timing and not each.timing.handed_in and each.has_files and not (each.outdated or each.faults)
    ]
    if not undated:
        return
    with Gradebook(course).transaction() as transaction:
        arrivals = ledgers.last_arrivals(transaction, master.assignment)
    delays = [(each, (arrivals.get(each.person.id, due) - due).total_seconds()) for each, due in undated]
    after = [(standing, seconds) for standing, seconds in delays if seconds > 0]
    rule = lateness.penalty_rule(course) if after else None
    for standing, seconds in after:
        student = standing.person.id
        if rule and any(rule(student, copy.points_so_far, seconds) for copy in standing.copies.values()):
            fault = N_(
                "the work has no date, and was collected after the deadline. Write when it was sent in "
                "{file}, as 2027-01-15 23:59:00 UTC, and run `regcourse grade`"
            )
            path = (
                f"{course.folder('submitted').name}/{student}/{master.assignment}/{lateness.TIMESTAMP_FILE}"
            )
            standing.faults.append(staff.gettext(fault, file=path))
