"""Puts what is saved in Formgrader into the history, in a server that also serves the review page."""

import sqlalchemy as sa
from msgspec.structs import replace
from nbgrader import api

from ..gradebook import Transaction
from ..tables import JUDGEMENTS
from . import history
from .history import Change
from .saving import Copies


def _note(mapper: object, connection: sa.Connection, saved: api.Grade | api.Comment) -> None:
    if not sa.inspect(connection).has_table(JUDGEMENTS.name):
        return
    transaction = Transaction(connection)
    # Two saves must not take the same number, and a write makes the second wait for the first.
    transaction.run("UPDATE regcourse_format SET version = version")
    ((assignment, student, notebook, cell),) = transaction.rows(
        """SELECT a.name, s.student_id, n.name, c.name FROM submitted_notebook sn
        JOIN submitted_assignment s ON s.id = sn.assignment_id JOIN assignment a ON a.id = s.assignment_id
        JOIN notebook n ON n.id = sn.notebook_id JOIN base_cell c ON c.id = :cell WHERE sn.id = :copy""",
        cell=saved.cell_id,
        copy=saved.notebook_id,
    )
    copy = Copies(transaction, assignment).load(transaction, [student], [notebook]).get((student, notebook))
    if copy is None or cell not in copy.worths:
        return
    old = copy.given(cell)
    if isinstance(saved, api.Comment):
        new = replace(old, comment=saved.manual_comment or "")
    else:  # The page sends numbers as text.
        typed = saved.manual_score, saved.extra_credit
        score, extra = (None if value is None else float(value) for value in typed)
        new = replace(old, score=score, extra_credit=extra)
    if new != old:
        history.add(
            transaction, assignment, [Change(copy.slot(cell), old, new, copy.worth(cell))], "Formgrader"
        )


def keep_history() -> None:
    for table in (api.Grade, api.Comment):
        sa.event.listen(table, "before_update", _note)
