"""Totals of the assignments that plain nbgrader built and marked."""

import itertools
from dataclasses import dataclass
from operator import itemgetter

from ..gradebook import Transaction


@dataclass(frozen=True)
class ForeignTotal:
    score: float | None  # None while a mark is missing
    penalty: float


def assignment_names(transaction: Transaction) -> list[str]:
    return [name for (name,) in transaction.rows("SELECT name FROM assignment ORDER BY name")]


def worth(transaction: Transaction, assignment: str) -> float:
    ((points,),) = transaction.rows(
        """SELECT SUM(COALESCE(g.max_score, t.max_score)) FROM assignment a
        JOIN notebook n ON n.assignment_id = a.id JOIN base_cell c ON c.notebook_id = n.id
        LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id WHERE a.name = :name""",
        name=assignment,
    )
    return float(points or 0)


def totals(transaction: Transaction, assignment: str) -> dict[str, ForeignTotal]:
    """By student, for those who handed in."""
    rows = transaction.rows(
        """SELECT s.student_id, MAX(sn.late_submission_penalty) AS penalty,
        COUNT(g.id) - COUNT(COALESCE(g.manual_score, g.auto_score)) AS unknown,
        SUM(COALESCE(g.manual_score, g.auto_score, 0) + COALESCE(g.extra_credit, 0)) AS points
        FROM assignment a JOIN submitted_assignment s ON s.assignment_id = a.id
        JOIN submitted_notebook sn ON sn.assignment_id = s.id LEFT JOIN grade g ON g.notebook_id = sn.id
        WHERE a.name = :name GROUP BY s.student_id, sn.id""",
        name=assignment,
    )
    found = {}
    for student, group in itertools.groupby(sorted(rows, key=itemgetter(0)), itemgetter(0)):
        copies = list(group)
        penalty = sum(copy.penalty or 0 for copy in copies)
        score = max(0.0, round(sum(copy.points for copy in copies) - penalty, 4))
        found[student] = ForeignTotal(None if any(copy.unknown for copy in copies) else score, penalty)
    return found
