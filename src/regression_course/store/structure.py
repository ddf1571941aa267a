"""Keeps the gradebook's notebooks and cells in step with a build, also once copies have been graded."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace
from nbgrader import api, dbutil
from sqlalchemy.orm import Session

from ..model.cells import Task
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import Master
from ..model.notebook import Notebook
from ..model.notices import plural
from .final.copies import MarkedCopy
from .gradebook import Gradebook, Transaction
from .judgements import saving
from .tables import CANCELLATIONS, DECISIONS


def _create(gradebook: Gradebook) -> None:
    """As nbgrader does, but without running `alembic`, which is slow to start and may not be on the PATH."""
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    with gradebook.engine.begin() as connection:
        api.Base.metadata.create_all(connection)
        MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")


def _remove_cell(session: Session, stored: Any) -> None:
    entries = [*(stored.grades or []), *(stored.comments or [])]
    if any(
        getattr(entry, "manual_score", None) is not None or getattr(entry, "manual_comment", None)
        for entry in entries
    ):
        raise CourseError(
            f"{stored.notebook.name}, cell {stored.name}: it is gone from source/, "
            "but it holds marks or comments "
            "given by hand. Put it back under the same id, or clear them in Formgrader."
        )
    for entry in [*entries, stored]:
        session.delete(entry)


def _copies(session: Session, notebook: Any) -> Iterable[MarkedCopy]:
    transaction = Transaction(session.connection())
    return (
        saving.CopyStore(transaction, notebook.assignment.name)
        .load(transaction, None, [notebook.name])
        .values()
    )


def _rescale(session: Session, stored: Any, points: float) -> Iterator[str]:
    """Marks by hand keep their share of a question whose points change. This keeps nbgrader's in step."""
    if points == stored.max_score:
        return
    question = f"{stored.notebook.name}, cell {stored.name}"
    change = f"from {stored.max_score:g} to {points:g} points"
    marked = [grade for grade in stored.grades if grade.manual_score is not None]
    if not stored.max_score:
        for grade in marked:
            grade.manual_score, grade.needs_manual_grade = None, grade.auto_score is None
        if marked:
            yield (
                f"Cleared {plural(len(marked), 'mark')} by hand of {question}, "
                f"which goes {change}: mark it again"
            )
        return
    if marked and not points:
        raise CourseError(
            f"{question}: at 0 points its marks by hand would be lost. Give it back its points, "
            "and take it out of the total with `regcourse cancel --drop`."
        )
    factor = points / stored.max_score
    credited = [grade for grade in stored.grades if grade.extra_credit]
    for grade in marked:
        grade.manual_score *= factor
    for grade in credited:
        grade.extra_credit *= factor
    aside = sum(copy.set_aside(stored.name) is not None for copy in _copies(session, stored.notebook))
    counts = {
        f"{plural(len(marked), 'mark')} by hand": len(marked),
        plural(len(credited), "extra credit"): len(credited),
        f"{plural(aside, 'mark')} set aside": aside,
    }
    if rescaled := ", ".join(words for words, count in counts.items() if count):
        yield f"Rescaled {rescaled} of {question}, {change}"


def _update_cells(session: Session, stored: Any, notebook: Notebook) -> list[str]:
    wanted: dict[tuple[Any, str], dict[str, Any]] = {}
    for cell in notebook.cells:
        if not (settings := cell.metadata.get("nbgrader")):
            continue
        wanted[api.SourceCell, cell.id] = {
            "cell_type": cell.cell_type,
            "locked": settings["locked"],
            "source": cell.stored_source,
            "checksum": settings["checksum"],
        }
        if cell.graded:
            table = api.TaskCell if isinstance(cell, Task) else api.GradeCell
            wanted[table, cell.id] = {"cell_type": cell.cell_type, "max_score": cell.points}
        if settings["solution"]:
            wanted[api.SolutionCell, cell.id] = {}
    existing = {(type(row), row.name): row for row in [*stored.source_cells, *stored._base_cells]}
    for key, row in existing.items():
        if key not in wanted:
            if key[0] is api.SourceCell:
                session.delete(row)
            else:
                _remove_cell(session, row)
    changes: list[str] = []
    for (kind, name), columns in wanted.items():
        if (kind, name) in existing and "max_score" in columns:
            changes += _rescale(session, existing[kind, name], columns["max_score"])
        row = existing.get((kind, name)) or kind(name=name, notebook=stored)
        for column, value in columns.items():
            setattr(row, column, value)
        session.add(row)
    return changes


def _rename(session: Session, row: Any, name: str) -> str:
    transaction, assignment, old = Transaction(session.connection()), row.assignment.name, row.name
    saving.move(
        transaction,
        assignment,
        None,
        lambda slot: replace(slot, notebook=name) if slot.notebook == old else slot,
    )
    for table in (DECISIONS, CANCELLATIONS):
        transaction.connection.execute(table.delete().filter_by(assignment=assignment, notebook=name))
        transaction.connection.execute(
            table.update().filter_by(assignment=assignment, notebook=old).values(notebook=name)
        )
    row.name = name
    session.flush()
    return f"{old} is now {name}, with its marks"


def _update_assignment(session: Session, course: Course, master: Master) -> list[str]:
    last = Master.last_built(course, master.assignment)
    if last and last.is_exam != master.is_exam:
        raise CourseError(
            f"An exam and a folder of source/ cannot both be called {master.assignment}, "
            "since their marks would be mixed. Rename the newer one."
        )
    renamed = master.renamed_since(last)
    assignment = session.query(api.Assignment).filter_by(name=master.assignment).one_or_none()
    if assignment is None and not course.config.GenerateAssignment.get("create_assignment", True):
        raise CourseError(
            f"GenerateAssignment.create_assignment is off, and the gradebook lacks {master.assignment}."
        )
    if session.get(api.Course, course.course_id) is None:
        session.add(api.Course(id=course.course_id))
    assignment = assignment or api.Assignment(master.assignment, course_id=course.course_id)
    session.add(assignment)
    rows = {row.name: row for row in assignment.notebooks}
    changes = [
        _rename(session, rows[old], name) for name, old in renamed.items() if old in rows and name not in rows
    ]
    stored = {notebook.name: notebook for notebook in assignment.notebooks}
    for notebook in master.notebooks:
        row = stored.pop(notebook.name, None) or api.Notebook(name=notebook.name, assignment=assignment)
        row.kernelspec = json.dumps(notebook.metadata.get("kernelspec", {}))
        session.add(row)
        changes += _update_cells(session, row, notebook)
    for gone in stored.values():
        _update_cells(session, gone, Notebook(name=gone.name, title="", cells=[]))
        for entry in [*gone.submissions, gone]:
            session.delete(entry)
    session.flush()
    return changes


def update(course: Course, masters: list[Master]) -> dict[str, list[str]]:
    """All of them or none. Returns what that did to marks, by assignment."""
    gradebook = Gradebook(course)
    if "assignment" not in gradebook.tables():
        _create(gradebook)
    with (
        gradebook.transaction(writing=True) as transaction,
        Session(transaction.connection, autoflush=False) as session,
    ):
        return {master.assignment: _update_assignment(session, course, master) for master in masters}
