"""Writes what grading finds. A mark given by hand stays for as long as the answer it was given for."""

import datetime
import uuid
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from ...model.errors import CourseError
from ..final.standing import Standing
from ..gradebook import Gradebook, Transaction
from ..students import people
from ..tables import RECORDS
from .records import NO_WORK, WHOLE, HandMark, Record

GradebookRow = dict[str, Any]  # Of nbgrader's `grade` or `comment`, by column.
_TABLES_OF = {"GradeCell": ["grade"], "SolutionCell": ["comment"], "TaskCell": ["grade", "comment"]}


def _new_id() -> str:
    return uuid.uuid4().hex


def _swap_hand_mark(
    record: Record, cell: str, before: str, grade: GradebookRow, comment: GradebookRow
) -> None:
    """Set aside what was given for the old answer, and bring back what was once given for the new one."""
    now, aside = record.fingerprints[cell], list(record.set_aside.get(cell, []))
    text = comment.get("manual_comment") or record.remarks.pop(cell, None)
    given = HandMark(before, grade["manual_score"], grade["extra_credit"], text, record.ticks.pop(cell, ()))
    if given != HandMark(before, None, None, None):
        aside.append(given)
    back = next(
        (mark for mark in reversed(aside) if mark.fingerprint == now), HandMark(now, None, None, None)
    )
    record.set_aside[cell] = [mark for mark in aside if mark.fingerprint != now]
    grade.update(manual_score=back.score, extra_credit=back.extra_credit)
    if comment:
        comment.update(manual_comment=back.comment)
    elif back.comment:
        record.remarks[cell] = back.comment
    if back.ticks:
        record.ticks[cell] = back.ticks


class MarkWriter:
    def __init__(self, transaction: Transaction, assignment: str, engine: str) -> None:
        self._engine = engine
        rows = transaction.rows(
            """SELECT a.id AS assignment_id, n.id AS notebook_id, n.name AS notebook, c.id, c.name, c.type
            FROM assignment a JOIN notebook n ON n.assignment_id = a.id
            LEFT JOIN base_cell c ON c.notebook_id = n.id WHERE a.name = :assignment""",
            assignment=assignment,
        )
        if not rows:
            raise CourseError(f"{assignment} is not in the gradebook. Run `regcourse build {assignment}`.")
        self._assignment_id = rows[0].assignment_id
        self._notebook_ids = {row.notebook: row.notebook_id for row in rows}
        self._cells: dict[tuple[str, str], dict[str, str]] = {}
        for row in rows:
            for table in _TABLES_OF.get(row.type, ()):
                self._cells.setdefault((row.notebook, table), {})[row.name] = row.id

    @staticmethod
    def _row(transaction: Transaction, table: str, **key: str) -> str:
        """The id of the row with this key, which is made if need be."""
        where = " AND ".join(f"{column} = :{column}" for column in key)
        if found := transaction.rows(f"SELECT id FROM {table} WHERE {where}", **key):
            return str(found[0].id)
        transaction.insert(table, {"id": (new := _new_id()), **key})
        return new

    def _entries(
        self, transaction: Transaction, table: str, notebook: str, copy: str
    ) -> dict[str, GradebookRow]:
        """The copy's grades or comments by cell name, with a blank one for each cell that has none."""
        cells = self._cells.get((notebook, table), {})
        # nbgrader's index starts with the cell: a search by copy alone would read the whole class.
        query = f"SELECT * FROM {table} WHERE cell_id IN :cells AND notebook_id = :copy"
        found = transaction.rows(query, cells=list(cells.values()), copy=copy) if cells else []
        stored = {row.cell_id: row._asdict() for row in found}
        columns = (
            ("auto_score", "manual_score", "extra_credit")
            if table == "grade"
            else ("auto_comment", "manual_comment")
        )
        return {
            name: stored.get(cell)
            or {"id": _new_id(), "cell_id": cell, "notebook_id": copy, **dict.fromkeys(columns)}
            for name, cell in cells.items()
        }

    def _write_copy(
        self, transaction: Transaction, notebook: str, copy: str, record: Record, same_work: bool
    ) -> None:
        stored = transaction.rows("SELECT record FROM regcourse_record WHERE copy_id = :copy", copy=copy)
        old = Record.from_json(stored[0].record) if stored else Record()
        record.set_aside, record.rulings = old.set_aside, old.rulings
        record.ticks, record.remarks = old.ticks, old.remarks
        if not record.problem and not record.settlement:  # That comment was on files that needed attention.
            record.remarks.pop(WHOLE, None)
        grades = self._entries(transaction, "grade", notebook, copy)
        comments = self._entries(transaction, "comment", notebook, copy)
        for cell, grade in grades.items():
            before = old.fingerprints.get(cell, record.fingerprints[cell])
            grade["auto_score"] = record.automatic_score(cell)
            # A mark for work on paper outlasts a notebook that earns nothing for that question.
            is_on_paper = before == NO_WORK and grade["auto_score"] == 0 and grade["manual_score"] is not None
            # On the same files, another fingerprint only means that we read them differently.
            if before != record.fingerprints[cell] and not same_work and not is_on_paper:
                _swap_hand_mark(record, cell, before, grade, comments.get(cell, {}))
            grade["needs_manual_grade"] = grade["auto_score"] is None and grade["manual_score"] is None
        for table, entries in (("grade", grades), ("comment", comments)):
            if entries:
                ids = [{"id": entry["id"]} for entry in entries.values()]
                transaction.run_for_each(f"DELETE FROM {table} WHERE id = :id", ids)
                transaction.insert(table, *entries.values())
        if record.problem != old.problem or not stored:
            transaction.run(
                "UPDATE submitted_notebook SET flagged = :flag WHERE id = :id",
                flag=bool(record.problem),
                id=copy,
            )

    def write(
        self,
        transaction: Transaction,
        standing: Standing,
        handed_in_at: datetime.datetime | None,
        records: Mapping[str, Record],
    ) -> None:
        """`standing` is where the student stood when their work was read."""
        student = standing.person.id
        people.enrol(transaction, student)
        submission = self._row(
            transaction, "submitted_assignment", assignment_id=self._assignment_id, student_id=student
        )
        update = sa.text("UPDATE submitted_assignment SET timestamp = :at WHERE id = :id")
        transaction.connection.execute(
            update.bindparams(sa.bindparam("at", type_=sa.DateTime)), {"at": handed_in_at, "id": submission}
        )
        for notebook, record in records.items():
            key = {"notebook_id": self._notebook_ids[notebook], "assignment_id": submission}
            copy = self._row(transaction, "submitted_notebook", **key)
            self._write_copy(transaction, notebook, copy, record, standing.has_same_work(notebook))
            row = {"inputs": standing.inputs[notebook], "engine": self._engine, "record": record.to_json()}
            transaction.put(RECORDS, copy_id=copy, **row)


def record_penalties(gradebook: Gradebook, everyone: list[Standing]) -> None:
    """For Formgrader and nbgrader's plug-ins. We never read them back."""
    copies = [copy for standing in everyone for copy in standing.copies.values()]
    if changed := [copy for copy in copies if copy.penalty != copy.recorded_penalty]:
        with gradebook.transaction(writing=True) as transaction:
            for copy in changed:
                statement = "UPDATE submitted_notebook SET late_submission_penalty = :penalty WHERE id = :id"
                transaction.run(statement, penalty=copy.penalty or None, id=copy.id)
