"""Brings a gradebook to format version 3, in which judgements have left the grader's records."""

from typing import Any

import msgspec
from msgspec.structs import replace

from ..model import version2
from ..model.findings import WHOLE, Record
from .gradebook import Transaction
from .judgements import history, saving
from .judgements.slots import Given, Judgement, Slot


def _judgements(
    old: dict[str, Any], record: Record, worths: dict[str, float], ruled: list[Slot]
) -> dict[Slot, Judgement]:
    """The marks that count stand in nbgrader's columns, and are taken from there."""
    found = {}
    for cell, marks in old.get("set_aside", {}).items():
        for mark in marks:
            ticks = tuple(map(tuple, mark.get("ticks", ())))
            given = Given(mark["score"], mark["comment"] or "", ticks, mark["extra_credit"])
            found[Slot("mark", cell=cell, basis=mark["fingerprint"])] = Judgement(given, worths.get(cell, 0))
    remarks, all_ticks = old.get("remarks", {}), old.get("ticks", {})
    for cell in {*remarks, *all_ticks}:
        given = Given(comment=remarks.get(cell, ""), ticks=tuple(map(tuple, all_ticks.get(cell, ()))))
        found[Slot("mark", cell=cell, basis=record.basis(cell) or "")] = Judgement(given, worths.get(cell, 0))
    current = (
        Slot("ruling", cell=each.cell, answer=each.name, basis=each.fingerprint) for each in record.answers
    )
    for slot in (*ruled, *current):
        if ruling := old.get("rulings", {}).get(slot.basis):
            found[slot] = Judgement(Given(ruling["share"], ruling["comment"]), 1)
    return found


def migrate(transaction: Transaction, engine: str) -> None:
    for (assignment,) in transaction.rows("SELECT name FROM assignment"):
        worths = saving.CopyStore(transaction, assignment).worths
        rulings: dict[tuple[str, str], list[Slot]] = {}
        for change in (change for act in history.acts(transaction, assignment) for change in act.changes):
            if change.slot.kind == "ruling":
                rulings.setdefault((change.slot.student, change.slot.notebook), []).append(change.slot)
        evidence_of = {}
        for student, notebook, copy, stored, decided in transaction.rows(
            """SELECT s.student_id, n.name, sn.id, r.record, d.evidence FROM assignment a
            JOIN submitted_assignment s ON s.assignment_id = a.id
            JOIN submitted_notebook sn ON sn.assignment_id = s.id JOIN notebook n ON n.id = sn.notebook_id
            JOIN regcourse_record r ON r.copy_id = sn.id LEFT JOIN regcourse_decision d
            ON d.assignment = a.name AND d.student_id = s.student_id AND d.notebook = n.name
            WHERE a.name = :assignment""",
            assignment=assignment,
        ):
            old = msgspec.json.decode(stored)
            record = version2.findings(old, decided or "")
            update = "UPDATE regcourse_record SET record = :record, engine = :engine WHERE copy_id = :copy"
            transaction.run(update, record=record.to_json(), engine=engine, copy=copy)
            found = _judgements(old, record, worths[notebook], rulings.get((student, notebook), []))
            own = {replace(slot, student=student, notebook=notebook): each for slot, each in found.items()}
            saving.put(transaction, assignment, own)
            evidence_of[Slot("mark", student, notebook, WHOLE)] = record.evidence
        history.move(transaction, assignment, None, saving.rebased(evidence_of))
