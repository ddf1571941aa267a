"""Makes one student of two, when a name or an e-mail shows whose work was collected without it."""

import sqlalchemy as sa

from ..final.copies import NOTHING
from ..gradebook import Transaction
from ..judgements.saving import CopyStore
from ..tables import NAMES, OUR_TABLES
from . import people

_COPIES = "SELECT notebook_id, id FROM submitted_notebook WHERE assignment_id = :submission"
_OF_A_COPY = {
    "grade": "notebook_id",
    "comment": "notebook_id",
    "regcourse_record": "copy_id",
    "submitted_notebook": "id",
}


def _absorb(transaction: Transaction, submission: str, into: str) -> None:
    kept = dict(transaction.rows(_COPIES, submission=into))
    for notebook, copy in transaction.rows(_COPIES, submission=submission):
        for table, column in _OF_A_COPY.items() if notebook in kept else ():
            transaction.run(f"DELETE FROM {table} WHERE {column} = :copy", copy=copy)
    transaction.run(
        "UPDATE submitted_notebook SET assignment_id = :into WHERE assignment_id = :id",
        into=into,
        id=submission,
    )
    transaction.run("DELETE FROM submitted_assignment WHERE id = :id", id=submission)


def merge(transaction: Transaction, old: str, new: str) -> None:
    """Marks, comments and decisions go to `new`, and `old` is no longer a student."""
    query = """SELECT a.name, s.id FROM submitted_assignment s JOIN assignment a ON a.id = s.assignment_id
        WHERE s.student_id = :student"""
    theirs, doubled = dict(transaction.rows(query, student=new)), []
    for assignment, submission in transaction.rows(query, student=old):
        if assignment in theirs:
            store = CopyStore(transaction, assignment)
            copies = store.load(transaction, [old, new])
            store.save(transaction, copies.values())  # With what Formgrader holds, before its rows go.
            doubled.append((store, copies))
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
    # Where both handed in the same answer, a mark that `new` has stays, and else they get the other's.
    for store, copies in doubled:
        for (student, notebook), copy in copies.items():
            other = copies.get((old, notebook)) if student == new else None
            for question in other.judgements if other else ():
                if other and other.record.basis(*question) == copy.record.basis(*question):
                    own_mark = copy.given(*question)
                    copy.judge(
                        copy.slot(*question), other.given(*question) if own_mark == NOTHING else own_mark
                    )
        store.save(transaction, [copy for copy in copies.values() if copy.unsaved])
    people.remove_if_unused(transaction, old)
