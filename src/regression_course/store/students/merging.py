"""Makes one student of two, when a name or an e-mail shows whose work was collected without it."""

import sqlalchemy as sa

from ..findings.records import HandMark, Record
from ..gradebook import Transaction
from ..tables import NAMES, OUR_TABLES
from . import people

_COPIES = """SELECT sn.id, sn.notebook_id, r.record FROM submitted_notebook sn
    LEFT JOIN regcourse_record r ON r.copy_id = sn.id WHERE sn.assignment_id = :submission"""
_BY_HAND = """SELECT c.name, g.manual_score, g.extra_credit, m.manual_comment FROM grade g
    JOIN base_cell c ON c.id = g.cell_id
    LEFT JOIN comment m ON m.notebook_id = g.notebook_id
        AND m.cell_id IN (SELECT id FROM base_cell WHERE notebook_id = c.notebook_id AND name = c.name)
    WHERE g.notebook_id = :copy"""


def _set_aside(transaction: Transaction, copy: str, record: Record, in_record: Record) -> None:
    """Grading brings each mark back if its answer is the one that counts."""
    for cell, score, extra_credit, comment in transaction.rows(_BY_HAND, copy=copy):
        aside, comment = list(record.set_aside.get(cell, [])), comment or record.remarks.get(cell)
        if (score, extra_credit, comment) != (None, None, None) and cell in record.fingerprints:
            aside.append(
                HandMark(record.fingerprints[cell], score, extra_credit, comment, record.ticks.get(cell, ()))
            )
        in_record.set_aside[cell] = in_record.set_aside.get(cell, []) + aside
    in_record.rulings = record.rulings | in_record.rulings


def _absorb(transaction: Transaction, submission: str, into: str) -> None:
    kept = {copy.notebook_id: copy for copy in transaction.rows(_COPIES, submission=into)}
    for copy in transaction.rows(_COPIES, submission=submission):
        if (other := kept.get(copy.notebook_id)) is None:
            statement = "UPDATE submitted_notebook SET assignment_id = :into WHERE id = :copy"
            transaction.run(statement, into=into, copy=copy.id)
            continue
        if copy.record and other.record:
            both = Record.from_json(other.record)
            _set_aside(transaction, copy.id, Record.from_json(copy.record), both)
            statement = "UPDATE regcourse_record SET record = :record WHERE copy_id = :copy"
            transaction.run(statement, record=both.to_json(), copy=other.id)
        for table, column in (
            ("grade", "notebook_id"),
            ("comment", "notebook_id"),
            ("regcourse_record", "copy_id"),
            ("submitted_notebook", "id"),
        ):
            transaction.run(f"DELETE FROM {table} WHERE {column} = :copy", copy=copy.id)
    transaction.run("DELETE FROM submitted_assignment WHERE id = :id", id=submission)


def merge(transaction: Transaction, old: str, new: str) -> None:
    """Marks, comments and decisions go to `new`, and `old` is no longer a student."""
    query = "SELECT assignment_id, id FROM submitted_assignment WHERE student_id = :student"
    theirs = dict(transaction.rows(query, student=new))
    for assignment, submission in transaction.rows(query, student=old):
        if assignment in theirs:
            _absorb(transaction, submission, theirs[assignment])
    transaction.run(
        "UPDATE submitted_assignment SET student_id = :new WHERE student_id = :old", new=new, old=old
    )
    for table in OUR_TABLES.tables.values():
        if "student_id" in table.c and table is not NAMES:
            own = table.c.student_id == old
            rows = transaction.connection.execute(sa.select(table).where(own)).all()
            transaction.connection.execute(table.delete().where(own))
            for row in rows:
                transaction.put(table, **{**row._asdict(), "student_id": new})
    people.remove_if_unused(transaction, old)
