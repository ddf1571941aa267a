"""Where each student stands in an assignment. `standings` alone gives the final mark, and writes nothing."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from ...disk.files import MEGABYTE
from ...model.course import Course
from ...model.master import Master
from ...model.notebook import Notebook
from ..findings.inputs import folder_digest, remembered_digest
from ..findings.records import SAME_MARK
from ..gradebook import Gradebook, Transaction
from ..students import ledgers, people
from ..students.people import Person
from . import lateness
from .copies import DROPPED, Mark, MarkedCopy, kept
from .lateness import Timing

GRADED, WAITING, ATTENTION, ABSENT = "graded", "waiting for written marks", "needs attention", "not handed in"

Cancelled = dict[tuple[str, str], str]  # What became of a question, by notebook and cell.

COPIES = """assignment a JOIN submitted_assignment s ON s.assignment_id = a.id
    JOIN submitted_notebook sn ON sn.assignment_id = s.id JOIN notebook n ON n.id = sn.notebook_id"""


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
    # By notebook: a digest of all that its marks depend on, and what that was under earlier builds.
    inputs: dict[str, str] = field(default_factory=dict)
    earlier_inputs: dict[str, list[str]] = field(default_factory=dict)
    copies: dict[str, MarkedCopy] = field(default_factory=dict)
    decisions: dict[str, tuple[str, int]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.person.name or self.person.id

    def read_inputs(self, course: Course, master: Master) -> None:
        folder = course.of_student("submitted", self.person.id, master.assignment)
        work = folder_digest(folder, course.limits.submission_mb * MEGABYTE)
        for notebook in master.notebooks:
            identifiers = tuple(self.person.identifiers) if notebook.pool else None
            self.inputs[notebook.name], *self.earlier_inputs[notebook.name] = (
                remembered_digest(work, build, identifiers, self.decisions.get(notebook.name))
                for build in (notebook.digest, *notebook.earlier_digests)
            )

    def has_same_work(self, notebook: str) -> bool:
        """Whether the files, and any decision on them, are still those that the copy was marked on."""
        copy = self.copies.get(notebook)
        return copy is not None and copy.inputs in (self.inputs[notebook], *self.earlier_inputs[notebook])

    @functools.cached_property
    def outdated(self) -> list[str]:
        return [
            name
            for name, now in self.inputs.items()
            if name not in self.copies or self.copies[name].inputs != now
        ]

    @functools.cached_property
    def _has_work(self) -> bool:
        """Files that a person counted as not handed in earn zero, which is a mark."""
        return any(
            copy.record.handed_in or copy.is_touched or copy.record.settlement
            for copy in self.copies.values()
        )

    @property
    def is_on_paper(self) -> bool:
        """There are marks by hand, and no file."""
        return not self.has_files and self._has_work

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
                "their folder is gone from submitted/: `regcourse collect` brings it back; "
                "if its collection was undone, run `regcourse grade`"
            ]
        if any(map(wanted, self.outdated)):
            return ["not graded since the work or the assignment changed: run `regcourse grade`"]
        unsettled = [
            f"{name}: {copy.record.problem}"
            for name, copy in self.copies.items()
            if wanted(name) and copy.record.problem and not copy.complete
        ]
        return unsettled + self.faults

    @property
    def causes(self) -> list[str]:
        return self.causes_in(lambda notebook: True)

    @functools.cached_property
    def state(self) -> str:
        if self.causes:
            return ATTENTION
        if not self._has_work:
            return ABSENT
        return GRADED if all(copy.complete for copy in self.copies.values()) else WAITING

    @property
    def penalty(self) -> float:
        return round(sum(copy.penalty for copy in self.current_copies.values()), 4)

    @property
    def points_so_far(self) -> float:
        return round(sum((copy.points for copy in self.copies.values()), 0.0), 4)

    @property
    def score(self) -> float | None:
        """The final mark, if it is known."""
        return round(self.points_so_far - self.penalty, 4) if self.state == GRADED else None

    @property
    def out_of_20(self) -> float | None:
        score = self.score
        return None if score is None else float(scaled(score, self.out_of, 20))

    @property
    def answers_to_read(self) -> int:
        """Automatic answers that wait for a person."""
        return sum(
            copy.record.points(answer) is None and copy.marks[answer.cell].points is None
            for copy in self.current_copies.values()
            if not copy.complete
            for answer in copy.record.answers
        )

    @property
    def notes(self) -> list[str]:
        marks = [
            (name, cell, copy.record, mark)
            for name, copy in self.copies.items()
            for cell, mark in copy.marks.items()
        ]
        if self.is_on_paper:
            blank = ", ".join(f"{name}/{cell}" for name, cell, _, mark in marks if mark.points is None)
            return [f"marked without a file; no mark yet for {blank}" if blank else "marked without a file"]
        return [f"{name}: {note}" for name, copy in self.copies.items() for note in copy.record.notes] + [
            f"{name}: {cell} changed since it was given {aside.score:g} by hand: that mark is set aside"
            for name, cell, record, mark in marks
            for aside in record.set_aside.get(cell, [])[-1:]
            if aside.score is not None and mark.by_hand is None
        ]


def cancelled_questions(transaction: Transaction, master: Master) -> Cancelled:
    query = "SELECT notebook, cell, outcome FROM regcourse_cancellation WHERE assignment = :assignment"
    rows = transaction.rows(query, assignment=master.assignment)
    built = {(notebook.name, cell.id) for notebook in master.notebooks for cell in notebook.graded_cells}
    return {(notebook, cell): outcome for notebook, cell, outcome in rows if (notebook, cell) in built}


def _read_copies(
    transaction: Transaction, master: Master, only: str | None, cancelled: Cancelled
) -> list[tuple[str, str, MarkedCopy]]:
    """Each with its student and notebook."""
    chosen: dict[str, object] = {"assignment": master.assignment, "only": only}
    where = "WHERE a.name = :assignment" + ("" if only is None else " AND s.student_id = :only")
    rows = transaction.rows(
        f"""SELECT s.student_id, n.name, sn.id, r.inputs, r.engine, r.record, sn.late_submission_penalty
        FROM {COPIES} JOIN regcourse_record r ON r.copy_id = sn.id {where}""",
        **chosen,
    )
    copies = {
        copy: (student, notebook, MarkedCopy(copy, inputs, engine, record, penalty or 0.0))
        for student, notebook, copy, inputs, engine, record, penalty in rows
    }
    points = {(each.name, cell.id): cell.points for each in master.notebooks for cell in each.cells}
    entries = """assignment a JOIN notebook n ON n.assignment_id = a.id
        JOIN base_cell c ON c.notebook_id = n.id JOIN {} e ON e.cell_id = c.id WHERE a.name = :assignment"""
    place = "e.notebook_id, c.name"
    if only is not None:
        entries += " AND e.notebook_id IN :copies"
        chosen["copies"] = list(copies) or [""]
    query = f"SELECT {place}, auto_score, manual_score, extra_credit FROM {entries.format('grade')}"
    for copy_id, cell, automatic, by_hand, extra in transaction.rows(query, **chosen):
        if copy_id in copies:
            _, notebook, copy = copies[copy_id]
            key = notebook, cell
            copy.marks[cell] = Mark(
                points.get(key, 0), automatic, kept(by_hand), kept(extra), cancelled.get(key, "")
            )
    query = f"SELECT {place}, manual_comment FROM {entries.format('comment')} AND manual_comment <> ''"
    for copy_id, cell, text in transaction.rows(query, **chosen):
        if copy_id in copies:
            copies[copy_id][2].comments[cell] = text
    return sorted(copies.values(), key=lambda entry: entry[1])


def standings(course: Course, master: Master, only: str | None = None) -> list[Standing]:
    """One for every known student, or for `only` that one."""
    with Gradebook(course).transaction() as transaction:
        ledgers.refuse_if_cut_short(transaction, master.assignment)
        known, timings = people.everyone(transaction), lateness.timings(transaction, master.assignment)
        cancelled = cancelled_questions(transaction, master)
        copies = _read_copies(transaction, master, only, cancelled)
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
        )
        for student in sorted({*known, *with_files})
        if only in (None, student)
    }
    for student, notebook, copy in copies:
        result[student].copies[notebook] = copy
    for row in (row for row in decisions if row.student_id in result):
        result[row.student_id].decisions[row.notebook] = (row.evidence, row.choice)
    everyone = list(result.values())
    for standing in everyone:
        if standing.has_files or standing.copies:
            standing.read_inputs(course, master)
        _check_marks(standing)
    _apply_lateness(course, master, everyone)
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
                standing.faults.append(
                    f"{name}: the mark given by hand for {cell}, {mark.by_hand:g}, is out of range"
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
            except (ValueError, OverflowError):
                standing.faults.append(
                    f"its {lateness.TIMESTAMP_FILE} does not hold a date such as 2027-01-15 23:59:00 UTC"
                )
        elif rule and timing.seconds_late:
            for copy in standing.copies.values():
                copy.penalty = rule(student, copy.points, timing.seconds_late)
