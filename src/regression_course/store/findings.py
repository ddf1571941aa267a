"""Writes what grading finds. The judgements that count are then those on the work that it read."""

import datetime
import uuid
from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from ..model.errors import CourseError
from ..model.findings import NO_WORK, Record
from .final.copies import MarkedCopy, is_migrated
from .final.standing import Standing
from .gradebook import Gradebook, Transaction
from .judgements import saving
from .judgements.slots import Slot
from .students import people
from .tables import DECISIONS, RECORDS


def _is_unchanged(copy: MarkedCopy, cell: str, name: str, record: Record) -> bool:
    """Whether a judgement holds for a resubmitted answer, although its fingerprint is another."""
    if not name:  # A mark for work on paper outlasts a notebook that earns nothing for that question.
        is_on_paper = copy.record.basis(cell) == NO_WORK and copy.given(cell).score is not None
        return is_on_paper and record.scores.get(cell) == 0
    # Format version 2 ruled on the lines that it showed.
    old, new = copy.record.answer(name), record.answer(name)
    if not (is_migrated(copy.record) and old and new and new.typed):
        return False
    before, now = ([answer.given for answer in each.answers] for each in (copy.record, record))
    return before == now and new.typed in old.typed


class FindingsWriter:
    def __init__(self, transaction: Transaction, assignment: str, engine: str) -> None:
        self._engine, self._store = engine, saving.CopyStore(transaction, assignment)
        if not self._store.cells:
            raise CourseError(f"{assignment} is not in the gradebook. Run `regcourse build {assignment}`.")
        self._notebook_ids = {cell.notebook: cell.notebook_id for cell in self._store.cells}

    def _submission_id(self, transaction: Transaction, student: str) -> str:
        """The row is made if need be."""
        key = {"assignment_id": self._store.cells[0].assignment_id, "student_id": student}
        where = "assignment_id = :assignment_id AND student_id = :student_id"
        if found := transaction.rows(f"SELECT id FROM submitted_assignment WHERE {where}", **key):
            return str(found[0].id)
        transaction.insert("submitted_assignment", {"id": (new := uuid.uuid4().hex), **key})
        return new

    def _copy_ids(
        self, transaction: Transaction, submission: str, notebooks: Iterable[str]
    ) -> dict[str, str]:
        """By notebook. The rows are made if need be."""
        names = {self._notebook_ids[name]: name for name in notebooks}
        found = transaction.rows(
            """SELECT notebook_id, id FROM submitted_notebook
            WHERE notebook_id IN :wanted AND assignment_id = :submission""",
            wanted=list(names),
            submission=submission,
        )
        ids = {row.notebook_id: row.id for row in found}
        new = {notebook: uuid.uuid4().hex for notebook in names if notebook not in ids}
        rows = (
            {"id": id, "notebook_id": notebook, "assignment_id": submission} for notebook, id in new.items()
        )
        transaction.insert("submitted_notebook", *rows)
        return {names[notebook]: id for notebook, id in (ids | new).items()}

    def _add_entries(self, transaction: Transaction, copies: list[MarkedCopy]) -> None:
        for table in ("grade", "comment"):
            there = set(map(tuple, self._store.entries(transaction, table, "", [copy.id for copy in copies])))
            wanted = (
                (copy.id, cell) for copy in copies for cell in self._store.ids[table, copy.notebook].values()
            )
            blank = {"needs_manual_grade": True} if table == "grade" else {}
            rows = (
                {"id": uuid.uuid4().hex, "notebook_id": copy, "cell_id": cell, **blank}
                for copy, cell in wanted
                if (copy, cell) not in there
            )
            transaction.insert(table, *rows)

    def _follow(self, transaction: Transaction, standing: Standing, copy: MarkedCopy, record: Record) -> None:
        """On the same files, another fingerprint only means that we now read them differently."""
        same_work, moves, assignment = standing.has_same_work(copy.notebook), {}, self._store.assignment
        for cell, name in copy.judgements:
            old, new = copy.slot(cell, name), record.basis(cell, name)
            is_judged = old.basis in copy.judgements[cell, name]
            if (
                is_judged
                and new
                and new != old.basis
                and (same_work or _is_unchanged(copy, cell, name, record))
            ):
                moves[old] = new
        if record.chosen and (evidence := standing.decisions[copy.notebook][0]) != record.evidence:
            moves[Slot("decision", copy.student, copy.notebook, basis=evidence)] = record.evidence
            choice = record.options.index(record.chosen)
            key = {"assignment": assignment, "student_id": copy.student, "notebook": copy.notebook}
            transaction.put(DECISIONS, **key, evidence=record.evidence, choice=choice)
            standing.decisions[copy.notebook] = record.evidence, choice
        if moves:
            self._store.save(transaction, [copy])
            saving.move(transaction, assignment, copy.student, saving.rebased(moves))
        for old, new in moves.items():
            if judged := copy.judgements.get((old.cell, old.answer)) if old.is_on_a_copy else None:
                judged[new] = judged.pop(old.basis)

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
        submission = self._submission_id(transaction, student)
        update = sa.text("UPDATE submitted_assignment SET timestamp = :at WHERE id = :id")
        transaction.connection.execute(
            update.bindparams(sa.bindparam("at", type_=sa.DateTime)), {"at": handed_in_at, "id": submission}
        )
        before = self._store.load(transaction, [student], list(records))
        copy_ids, flags, rows = self._copy_ids(transaction, submission, records), [], []
        for notebook, record in records.items():
            old = before.get((student, notebook))
            if old:
                self._follow(transaction, standing, old, record)
            if not old or record.is_unsettled != old.record.is_unsettled:
                flags.append({"flag": record.is_unsettled, "id": copy_ids[notebook]})
            row = {"inputs": standing.inputs_of(notebook), "engine": self._engine, "record": record.to_json()}
            rows.append({"copy_id": copy_ids[notebook], **row})
        transaction.run_for_each("UPDATE submitted_notebook SET flagged = :flag WHERE id = :id", flags)
        transaction.run_for_each(f"DELETE FROM {RECORDS.name} WHERE copy_id = :copy_id", rows)
        transaction.insert(RECORDS.name, *rows)
        # Those of a first grading take in any marks that plain nbgrader holds.
        new = [notebook for notebook in records if (student, notebook) not in before]
        copies = [*before.values(), *(self._store.load(transaction, [student], new).values() if new else ())]
        for copy in copies:
            copy.record = records[copy.notebook]
        self._add_entries(transaction, copies)
        self._store.save(transaction, copies)


def record_penalties(gradebook: Gradebook, everyone: list[Standing]) -> None:
    """For Formgrader and nbgrader's plug-ins. We never read them back."""
    copies = [copy for standing in everyone for copy in standing.copies.values()]
    if changed := [copy for copy in copies if copy.penalty != copy.recorded_penalty]:
        with gradebook.transaction(writing=True) as transaction:
            for copy in changed:
                statement = "UPDATE submitted_notebook SET late_submission_penalty = :penalty WHERE id = :id"
                transaction.run(statement, penalty=copy.penalty or None, id=copy.id)
