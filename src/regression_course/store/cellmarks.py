"""Reads and writes marks by hand, comments, ticks and rulings, for many copies in a few statements."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .final.copies import kept
from .final.standing import COPIES
from .findings.records import WHOLE, Answer, Record, Ruling
from .gradebook import Transaction
from .judgements.history import Given, Slot

_ROWS_OF_CELLS = """FROM base_cell c JOIN {} e ON e.cell_id = c.id
    WHERE c.notebook_id = :notebook AND c.name IN :cells AND e.notebook_id IN :copies"""


@dataclass
class _GradeRow:
    id: str
    automatic: float | None
    by_hand: float | None
    extra_credit: float | None


@dataclass
class _CommentRow:
    id: str
    text: str | None


@dataclass
class _StoredCopy:
    id: str
    record: Record
    grades: dict[str, _GradeRow] = field(default_factory=dict)
    comments: dict[str, _CommentRow] = field(default_factory=dict)

    def doubtful(self, slot: Slot) -> Answer | None:
        answers = (answer for answer in self.record.answers if answer.is_doubtful)
        return next((answer for answer in answers if answer.fingerprint == slot.basis), None)

    def read(self, slot: Slot) -> Given | None:
        record, cell = self.record, slot.cell
        if slot.kind == "ruling":
            answer = self.doubtful(slot)
            return Given(record.points(answer), record.ruling(answer).comment) if answer else None
        text = (self.comments[cell].text if cell in self.comments else record.remarks.get(cell)) or ""
        if cell == WHOLE:
            return Given(comment=text)
        if cell not in self.grades or record.fingerprints.get(cell) != slot.basis:
            return None
        grade = self.grades[cell]
        return Given(kept(grade.by_hand), text, record.ticks.get(cell, ()), kept(grade.extra_credit))

    def write(self, slot: Slot, given: Given) -> None:
        record, cell = self.record, slot.cell
        if slot.kind == "ruling" and (answer := self.doubtful(slot)):
            record.rulings[slot.basis] = Ruling(given.score and given.score / answer.out_of, given.comment)
            self.grades[cell].automatic = record.automatic_score(cell)
            return
        if cell in self.comments:
            self.comments[cell].text = given.comment or None
        else:
            record.remarks[cell] = given.comment
        if cell != WHOLE:
            self.grades[cell].by_hand, self.grades[cell].extra_credit = given.score, given.extra_credit
            record.ticks[cell] = given.ticks


class CellMarks:
    """The part of the gradebook that some slots are in."""

    def __init__(self, transaction: Transaction, assignment: str, slots: Iterable[Slot]) -> None:
        self._transaction, self._assignment = transaction, assignment
        self._copies: dict[tuple[str, str], _StoredCopy] = {}
        by_notebook: dict[str, list[Slot]] = {}
        for slot in slots:
            by_notebook.setdefault(slot.notebook, []).append(slot)
        for notebook, own in by_notebook.items():
            self._load(notebook, list({slot.student for slot in own}), list({slot.cell for slot in own}))

    def _load(self, notebook: str, students: list[str], cells: list[str]) -> None:
        rows = self._transaction.rows(
            f"""SELECT s.student_id, sn.id, r.record, sn.notebook_id FROM {COPIES}
            JOIN regcourse_record r ON r.copy_id = sn.id
            WHERE a.name = :assignment AND n.name = :notebook AND s.student_id IN :students""",
            assignment=self._assignment,
            notebook=notebook,
            students=students,
        )
        if not rows:
            return
        by_id = {}
        for student, copy, record, _ in rows:
            self._copies[student, notebook] = by_id[copy] = _StoredCopy(copy, Record.from_json(record))
        wanted = {"notebook": rows[0].notebook_id, "cells": cells, "copies": list(by_id)}
        columns = "e.notebook_id, c.name, e.id"
        query = f"SELECT {columns}, auto_score, manual_score, extra_credit {_ROWS_OF_CELLS.format('grade')}"
        for copy, cell, *grade in self._transaction.rows(query, **wanted):
            by_id[copy].grades[cell] = _GradeRow(*grade)
        query = f"SELECT {columns}, manual_comment {_ROWS_OF_CELLS.format('comment')}"
        for copy, cell, *comment in self._transaction.rows(query, **wanted):
            by_id[copy].comments[cell] = _CommentRow(*comment)

    def has_copy(self, slot: Slot) -> bool:
        return (slot.student, slot.notebook) in self._copies

    def read(self, slot: Slot) -> Given | None:
        """None if the answer is no longer the one that the slot is for."""
        return self._copies[slot.student, slot.notebook].read(slot) if self.has_copy(slot) else None

    def answers_worth(self, slot: Slot) -> float:
        answer = self._copies[slot.student, slot.notebook].doubtful(slot)
        return answer.out_of if answer else 0

    def write(self, values: dict[Slot, Given]) -> None:
        touched = {}
        for slot, given in values.items():
            copy = self._copies[slot.student, slot.notebook]
            copy.write(slot, given)
            touched[copy.id] = copy
        copies, run = list(touched.values()), self._transaction.run_for_each
        run(
            """UPDATE grade SET auto_score = :automatic, manual_score = :by_hand,
            extra_credit = :extra_credit, needs_manual_grade = :waits WHERE id = :id""",
            [
                vars(grade) | {"waits": grade.automatic is None and grade.by_hand is None}
                for copy in copies
                for grade in copy.grades.values()
            ],
        )
        run(
            "UPDATE comment SET manual_comment = :text WHERE id = :id",
            [vars(comment) for copy in copies for comment in copy.comments.values()],
        )
        run(
            "UPDATE regcourse_record SET record = :record WHERE copy_id = :id",
            [{"id": copy.id, "record": copy.record.to_json()} for copy in copies],
        )
