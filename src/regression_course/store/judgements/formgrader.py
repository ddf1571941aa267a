"""Formgrader's saves, in a server that also serves the review page: checked, and kept in the history."""

import sqlalchemy as sa
from msgspec.structs import replace
from nbgrader import api
from sqlalchemy.orm import Session

from ...model.course import Course
from ...model.errors import CourseError
from ..gradebook import Gradebook, Transaction
from ..tables import JUDGEMENTS
from . import history
from .history import Change
from .saving import CopyStore

Typed = float | str | None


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
    copy = (
        CopyStore(transaction, assignment).load(transaction, [student], [notebook]).get((student, notebook))
    )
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


def _stored(field: str, value: Typed) -> Typed:
    """The page sends numbers as text, and an empty box as it likes."""
    if value is None or value == "":
        return None
    return str(value) if field == "manual_comment" else round(float(value), 6)


def save(course: Course, row_id: str, changes: dict[str, Typed], seen: dict[str, Typed]) -> dict[str, object]:
    """Only the fields changed, and none if one has moved since it was shown. Returns what is then stored."""
    with (
        Gradebook(course).transaction(writing=True) as transaction,
        Session(transaction.connection) as session,
    ):
        row = session.get(api.Grade, row_id) or session.get(api.Comment, row_id)
        if row is None or not all(hasattr(row, field) for field in changes):
            raise CourseError("Not saved: this question is gone. Reload the page.")
        try:
            wanted = {field: _stored(field, value) for field, value in changes.items()}
            allowed = {field: (wanted[field], _stored(field, seen.get(field))) for field in wanted}
        except ValueError as error:
            raise CourseError("Not saved: type a number, such as 1,5.") from error
        is_refused = any(_stored(field, getattr(row, field)) not in allowed[field] for field in wanted)
        for field, value in () if is_refused else wanted.items():
            setattr(row, field, value)
        if isinstance(row, api.Grade):
            row.needs_manual_grade = row.manual_score is None and row.auto_score is None
        session.flush()
        return {"row": row.to_dict(), "is_refused": is_refused}


def keep_history() -> None:
    for table in (api.Grade, api.Comment):
        sa.event.listen(table, "before_update", _note)
