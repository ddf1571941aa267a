"""Loads copies with their judgements, and saves those. nbgrader's own columns are kept in step.

Formgrader writes to those columns alone, so a difference there is a person's judgement too.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from ...model.findings import Record
from ..final.copies import MarkedCopy
from ..gradebook import Transaction
from ..tables import JUDGEMENTS
from . import history
from .slots import Judgement, Slot, kept

_TABLES_OF = {"GradeCell": ["grade"], "SolutionCell": ["comment"], "TaskCell": ["grade", "comment"]}
_KEY = " AND ".join(f"{column.name} = :{column.name}" for column in JUDGEMENTS.primary_key)
_RECORD, _JUDGEMENT = msgspec.json.Decoder(Record), msgspec.json.Decoder(Judgement)


def put(transaction: Transaction, assignment: str, judgements: dict[Slot, Judgement]) -> None:
    rows = [
        {"assignment": assignment, "student_id": slot.student, "notebook": slot.notebook, "cell": slot.cell}
        | {"answer": slot.answer, "basis": slot.basis, "saved": time.time() + rank / 1e6}
        | {"judgement": msgspec.json.encode(judgement).decode()}
        for rank, (slot, judgement) in enumerate(judgements.items())
    ]
    transaction.run_for_each(f"DELETE FROM {JUDGEMENTS.name} WHERE {_KEY}", rows)
    transaction.insert(JUDGEMENTS.name, *rows)


class CopyStore:
    """Loads and saves the copies of one assignment."""

    def __init__(self, transaction: Transaction, assignment: str) -> None:
        self.assignment = assignment
        self.cells = transaction.rows(
            """SELECT a.id AS assignment_id, n.id AS notebook_id, n.name AS notebook, c.id, c.name, c.type,
            COALESCE(g.max_score, t.max_score) AS worth FROM assignment a
            JOIN notebook n ON n.assignment_id = a.id LEFT JOIN base_cell c ON c.notebook_id = n.id
            LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id
            WHERE a.name = :assignment""",
            assignment=assignment,
        )
        self.worths: dict[str, dict[str, float]] = defaultdict(dict)
        # By nbgrader's table and notebook: the id of each cell that has a row there.
        self.ids: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for cell in self.cells:
            for table in _TABLES_OF.get(cell.type, ()):
                self.ids[table, cell.notebook][cell.name] = cell.id
            if cell.worth is not None:
                self.worths[cell.notebook][cell.name] = cell.worth

    def entries(
        self,
        transaction: Transaction,
        table: str,
        columns: str,
        copies: list[str] | None,
        where: str = "",
        notebooks: list[str] | None = None,
    ) -> list[Any]:
        """nbgrader's index starts with the cell: a search by copy alone would read the whole class."""
        chosen = list(
            {cell.notebook_id for cell in self.cells if not notebooks or cell.notebook in notebooks}
        )
        if not chosen or copies == []:
            return []
        query = f"""SELECT notebook_id, cell_id {columns} FROM {table}
            WHERE cell_id IN (SELECT c.id FROM base_cell c WHERE c.notebook_id IN :chosen) {where}"""
        if copies is None:
            return transaction.rows(query, chosen=chosen)
        return transaction.rows(f"{query} AND notebook_id IN :copies", chosen=chosen, copies=copies)

    def load(
        self, transaction: Transaction, students: list[str] | None = None, notebooks: list[str] | None = None
    ) -> dict[tuple[str, str], MarkedCopy]:
        """By student and notebook: all of them, or only these."""
        chosen = {"assignment": self.assignment, "students": students, "notebooks": notebooks}
        where = " AND student_id IN :students" * bool(students) + " AND {} IN :notebooks" * bool(notebooks)
        chosen = {name: value for name, value in chosen.items() if value}
        found = {
            (student, name): MarkedCopy(
                id, student, name, inputs, engine, _RECORD.decode(record), self.worths[name], penalty or 0
            )
            for student, name, id, inputs, engine, record, penalty in transaction.rows(
                f"""SELECT student_id, n.name, sn.id, r.inputs, r.engine, r.record, sn.late_submission_penalty
                FROM assignment a JOIN submitted_assignment s ON s.assignment_id = a.id
                JOIN submitted_notebook sn ON sn.assignment_id = s.id JOIN notebook n ON n.id = sn.notebook_id
                JOIN regcourse_record r ON r.copy_id = sn.id
                WHERE a.name = :assignment {where.format("n.name")}""",
                **chosen,
            )
        }
        found = dict(sorted(found.items()))  # The database would sort the records themselves.
        for student, notebook, cell, answer, basis, judgement in transaction.rows(
            f"""SELECT student_id, notebook, cell, answer, basis, judgement FROM {JUDGEMENTS.name}
            WHERE assignment = :assignment {where.format("notebook")} ORDER BY saved""",
            **chosen,
        ):
            if copy := found.get((student, notebook)):
                copy.judgements.setdefault((cell, answer), {})[basis] = _JUDGEMENT.decode(judgement)
        self._take_formgraders(transaction, {copy.id: copy for copy in found.values()}, bool(students))
        return found

    def _take_formgraders(
        self, transaction: Transaction, copies: dict[str, MarkedCopy], are_few: bool
    ) -> None:
        names, only = {cell.id: cell.name for cell in self.cells}, list(copies) if are_few else None
        notebooks = list({copy.notebook for copy in copies.values()})
        for copy_id, cell_id, text in self.entries(
            transaction, "comment", ", manual_comment", only, "AND manual_comment <> ''", notebooks
        ):
            if copy_id in copies:
                copies[copy_id].comments[names[cell_id]] = text
        for copy_id, cell_id, score, extra in self.entries(
            transaction, "grade", ", manual_score, extra_credit", only, notebooks=notebooks
        ):
            copy = copies.get(copy_id)
            if copy and (copy.judgements or copy.comments or score is not None or extra is not None):
                given = copy.given(cell := names[cell_id])
                comment = (
                    copy.comments.pop(cell, "")
                    if cell in self.ids["comment", copy.notebook]
                    else given.comment
                )
                if (kept(score), kept(extra), comment) != (given.score, given.extra_credit, given.comment):
                    theirs = replace(given, score=kept(score), extra_credit=kept(extra), comment=comment)
                    copy.judge(copy.slot(cell), theirs)

    def save(self, transaction: Transaction, copies: Iterable[MarkedCopy], is_regraded: bool = True) -> None:
        """Unless the grader's findings may be new, only the cells that were judged are written."""
        judgements, grades, comments = dict[Slot, Judgement](), [], []
        for copy in copies:
            judgements |= {slot: copy.judgements[slot.cell, slot.answer][slot.basis] for slot in copy.unsaved}
            cells = self.ids["grade", copy.notebook]
            if not is_regraded:
                cells = {slot.cell: cells[slot.cell] for slot in copy.unsaved if slot.cell in cells}
            copy.unsaved.clear()
            for cell, cell_id in cells.items():
                given, automatic = copy.given(cell), copy.automatic(cell)
                grades.append(
                    {"copy": copy.id, "cell": cell_id, "automatic": automatic, "by_hand": given.score}
                    | {"extra": given.extra_credit, "waits": automatic is None and given.score is None}
                )
                if comment_id := self.ids["comment", copy.notebook].get(cell):
                    comments.append({"copy": copy.id, "cell": comment_id, "text": given.comment or None})
        put(transaction, self.assignment, judgements)
        own = "WHERE cell_id = :cell AND notebook_id = :copy"
        columns = "auto_score = :automatic, manual_score = :by_hand, extra_credit = :extra"
        transaction.run_for_each(f"UPDATE grade SET {columns}, needs_manual_grade = :waits {own}", grades)
        transaction.run_for_each(f"UPDATE comment SET manual_comment = :text {own}", comments)


def rebased(bases: Mapping[Slot, str]) -> Callable[[Slot], Slot]:
    return lambda slot: replace(slot, basis=bases.get(slot, slot.basis))


def move(
    transaction: Transaction, assignment: str, student: str | None, moved: Callable[[Slot], Slot]
) -> None:
    """Judgements follow their work when its notebook is renamed, or it gets another fingerprint."""
    own = [JUDGEMENTS.c.assignment == assignment, *([JUDGEMENTS.c.student_id == student] if student else [])]
    for row in transaction.connection.execute(JUDGEMENTS.select().where(*own)).all():
        slot = Slot(
            "ruling" if row.answer else "mark", row.student_id, row.notebook, row.cell, row.answer, row.basis
        )
        if (new := moved(slot)) != slot:
            transaction.run(f"DELETE FROM {JUDGEMENTS.name} WHERE {_KEY}", **row._asdict())
            transaction.put(JUDGEMENTS, **{**row._asdict(), "notebook": new.notebook, "basis": new.basis})
    history.move(transaction, assignment, student, moved)
