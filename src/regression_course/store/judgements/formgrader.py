"""Puts what is saved in Formgrader into the history, in a server that also serves the review page."""

import sqlalchemy as sa
from msgspec.structs import replace
from nbgrader import api

from ..cellmarks import CellMarks
from ..final.standing import COPIES
from ..findings.records import Record
from ..gradebook import Transaction
from ..tables import HISTORY
from . import history
from .history import Change, Slot


def _note(mapper: object, connection: sa.Connection, saved: api.Grade | api.Comment) -> None:
    if not sa.inspect(connection).has_table(HISTORY.name):
        return
    transaction = Transaction(connection)
    rows = transaction.rows(
        f"""SELECT a.name, s.student_id, n.name, c.name, r.record, COALESCE(g.max_score, t.max_score, 0)
        FROM {COPIES} JOIN regcourse_record r ON r.copy_id = sn.id
        JOIN base_cell own ON own.id = :cell JOIN base_cell c ON c.notebook_id = n.id AND c.name = own.name
        LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id
        WHERE sn.id = :copy AND c.type <> 'SolutionCell'""",
        cell=saved.cell_id,
        copy=saved.notebook_id,
    )
    for assignment, student, notebook, cell, record, worth in rows:
        slot = Slot(
            "mark", student, notebook, cell, basis=Record.from_json(record).fingerprints.get(cell, "")
        )
        # Two saves must not take the same number, and a write makes the second wait for the first.
        transaction.run("UPDATE regcourse_format SET version = version")
        if (old := CellMarks(transaction, assignment, [slot]).read(slot)) is None:
            continue
        if isinstance(saved, api.Comment):
            new = replace(old, comment=saved.manual_comment or "")
        else:  # The page sends numbers as text.
            typed = saved.manual_score, saved.extra_credit
            score, extra = (None if value is None else float(value) for value in typed)
            new = replace(old, score=score, extra_credit=extra)
        if new != old:
            history.add(transaction, assignment, [Change(slot, old, new, worth)], "Formgrader")


def keep_history() -> None:
    for table in (api.Grade, api.Comment):
        sa.event.listen(table, "before_update", _note)
