"""What a cell is worth: what its marks or its rubric add up to, or else its share of its heading."""

import itertools
import re

from ...model import cells
from ...model.cells import SAME_POINTS
from ...model.errors import CellError
from .. import rubric
from ..clearing import Clearing
from ..rehearsal import Rehearsal
from .roles import CellToLabel

_MARKS = re.compile(r"\bmark\(")


def awaits_a_run(entry: CellToLabel) -> bool:
    """Its `mark` calls may stand in a loop, or compute their points."""
    return entry.is_new and entry.role is cells.TestCell and bool(_MARKS.search(entry.stored.source))


def from_marks(entries: list[CellToLabel], solved: Rehearsal) -> None:
    for entry in filter(awaits_a_run, entries):
        result = solved.results[entry.id]
        if result.error:
            failures = [error for cell in solved.notebook.cells if (error := solved.error(cell))]
            problem = f"its points are read by running it, and the notebook fails with {failures[0]}"
            raise entry.refusal(solved.notebook.name, problem)
        if result.answers:
            entry.points = round(sum(marked.question.points for marked in result.answers), 4)


def from_rubrics(name: str, entries: list[CellToLabel], clearing: Clearing) -> None:
    for entry in entries:
        if entry.is_new and entry.role in (cells.WrittenAnswer, cells.Task):
            try:
                _, lines, _ = rubric.split(
                    clearing.for_the_marker(entry.stored.source, entry.role is cells.Task)
                )
            except ValueError as error:
                raise entry.refusal(name, str(error)) from error
            entry.points = round(sum(line.points for line in lines), 4) if lines else None


def from_headings(name: str, entries: list[CellToLabel]) -> None:
    for part, below in itertools.groupby(entries, lambda entry: entry.part):
        graded = [entry for entry in below if entry.role.graded]
        unknown = [entry for entry in graded if entry.is_new and entry.points is None]
        if part.points_shown is None:
            for entry in unknown:
                entry.points = 1
                entry.remarks.append("by default: give the points in its heading")
            continue
        left = part.points_shown - sum(entry.points or 0 for entry in graded)
        is_wrong = left < -SAME_POINTS or (left > SAME_POINTS and not unknown)
        if is_wrong and any(entry.is_new for entry in entries):
            given = ", ".join(f"{entry.id} has {entry.points:g}" for entry in graded if entry.points)
            problem = f"by its tests and rubrics, the part is worth {part.points_shown - left:g}"
            problem += f" ({given})." if given else "."
            if left > 0:
                problem += (
                    " If a solution lacks the lines `### BEGIN SOLUTION` and `### END SOLUTION`, add them, "
                    "or students would read it."
                )
            raise CellError(name, repr(f"## {part.heading}"), problem)
        for rank, entry in enumerate(unknown):
            entry.points = round(max(left, 0) / (len(unknown) - rank), 2)
            entry.remarks.append("from its heading")
            left -= entry.points
