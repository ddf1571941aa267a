"""Whose numbers a copy of the personal edition is marked on, and whether it was worked on them."""

from collections.abc import Sequence

import numpy as np

from regression_marking.question import JudgedAnswer
from regression_marking.tolerance import close
from regression_tutor.identifier import identifier_in
from regression_tutor.personal import draw_number, normalised

from ...model.cells import Provided
from ...model.notebook import Notebook
from ...model.notices import Notice, notice
from ..recognise.repair import Repaired

LONGEST_IDENTIFIER = 200
# One answer can fit another set by chance. Copying is suspected when this many more fit it than their own,
CLEARLY_MORE = 2
SHARE_THAT_FITS = 0.6  # when those are most of the answers given,
TOO_MANY_FOR_A_SLIP = 3  # and, if each could follow from a known slip, when there are this many.


def typed_identifier(repaired: Repaired) -> str:
    """The identifier that was in force when the data cell ran."""
    typed = ""
    for step in repaired.steps:
        if isinstance(step.cell, Provided) and step.cell.is_data:
            break
        for line in step.source.splitlines() if step.is_work and step.is_code else ():
            typed = identifier_in(line) or typed
    return typed[:LONGEST_IDENTIFIER]


def data_sets(
    typed: str, identifiers: Sequence[str], notebook: Notebook
) -> tuple[Notice | None, dict[Notice, int]]:
    """What is wrong with the typed identifier, if anything, and the sets to mark the copy on."""

    def number(identifier: str) -> int:
        return draw_number(identifier, notebook.name, len(notebook.pool))

    for identifier in identifiers:
        if normalised(identifier) == normalised(typed):
            return None, {notice("on_own_numbers", identifier): number(identifier)}
    own = {notice("on_own_numbers", identifiers[0]): number(identifiers[0])}
    if not typed:
        return notice("no_identifier"), {**own, notice("on_sheets_numbers"): 0}
    return notice("other_identifier", typed), {**own, notice("on_typed_numbers", typed): number(typed)}


def better_fitting_set(marked: dict[str, JudgedAnswer], notebook: Notebook, own: int) -> int | None:
    """Another data set that explains the answers far better than the student's own."""
    given = {
        name: answer
        for name, answer in marked.items()
        if name in notebook.pool_answers[own] and answer.reading.state == "recorded"
    }
    unexplained = {
        name
        for name, answer in given.items()
        if answer.verdict.status in ("wrong", "carried", "unsupported", "slip", "rounded")
    }
    if len(unexplained) < CLEARLY_MORE:
        return None

    numbers = {
        name: np.array(answer.question.kind.numbers(answer.reading.value)) for name, answer in given.items()
    }

    def fitting(number: int) -> set[str]:
        right = notebook.pool_answers[number]
        return {
            name
            for name, answer in given.items()
            if close(numbers[name], right[name], answer.question.form.decimals_for(right[name])).all()
        }

    best = max(range(len(notebook.pool)), key=lambda number: len(fitting(number)))
    fits = fitting(best)
    # A known slip, and what follows from it, can land on another set's answers by chance.
    starts_with_error = any(given[name].verdict.status == "wrong" for name in fits & unexplained)
    enough = len(fits) >= len(fitting(own)) + CLEARLY_MORE and len(fits) >= SHARE_THAT_FITS * len(given)
    return best if enough and (starts_with_error or len(fits & unexplained) >= TOO_MANY_FOR_A_SLIP) else None
