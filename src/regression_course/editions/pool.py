"""Other numbers for an exercise: drawn by its own rule, and each set checked like the sheet's."""

import itertools
import zlib
from collections.abc import Iterator, Set
from dataclasses import replace

import numpy as np

from regression_marking.cells import execute
from regression_marking.tolerance import ZeroWouldPass
from regression_tutor.values import encode

from ..model.errors import CellError, CourseError
from ..model.notebook import DataSet, Notebook, as_code
from ..running.syntax import names_bound_in
from . import audit, issued, statement_values
from .rehearsal import Rehearsal, Rehearser
from .source import Source

POOL_SIZE = 120  # Few in a class share one exercise's numbers, and hardly any two share them all.
MOST_ATTEMPTS = 20_000  # A rule may return None far more often than not.
# Rehearsing a set is slow, so a rule whose sets are nearly all refused is given up early.
REFUSALS_AT_FIRST, REFUSALS_PER_SET = 100, 20

Pool = list[tuple[DataSet, Rehearsal]]


def _fillers_that_pay(rehearsal: Rehearsal) -> set[tuple[str, int]]:
    paid = set()
    for question in rehearsal.questions_tried:
        without_slips = replace(question, slips={})  # Quicker to judge, and a slip never adds a point.
        for rank, filler in enumerate(question.kind.filler_samples(question)):
            verdicts = (
                each.judge_sample(filler, rehearsal.marked).verdict for each in (without_slips, question)
            )
            if all(verdict.share for verdict in verdicts):
                paid.add((question.name, rank))
    return paid


def candidates(source: Source, sheet: Rehearsal, edition: str) -> Iterator[DataSet]:
    """The sheet's own numbers, then those that the rule draws."""
    notebook = source.notebook
    if notebook.data_cell is None:
        raise CourseError(f"{notebook.name} has a cell tagged `draw` but none tagged `parameters`.")
    names, scope = names_bound_in(notebook.data_cell.source), dict(sheet.namespace)
    rng = np.random.default_rng(zlib.crc32(f"{edition} {notebook.name}".encode()))
    try:
        execute(source.draw_rule or "", scope)
        rule, drawn = scope["draw"], dict(scope)
        assert callable(rule)
        for _ in range(MOST_ATTEMPTS):
            if drawn:
                data = {name: encode(drawn[name]) for name in names}
                for value in data.values():
                    as_code(value)
                yield data
            drawn = rule(rng)
    except Exception as error:
        problem = f"`draw(rng)` must return None, or a dict of {', '.join(names)}: {error!r}"
        raise CellError(notebook.name, "tagged draw", problem) from error


def _checked(source: Source, rehearsal: Rehearsal, data: DataSet, origin: str) -> Rehearsal:
    try:
        audit.check_solutions(source, rehearsal)
    except CellError as error:
        raise CourseError(f"{error} The numbers, {origin}, were {data}.") from error
    return rehearsal


def _bad_luck(
    source: Source, rehearsal: Rehearsal, data: DataSet, sheet_fillers: set[tuple[str, int]]
) -> str:
    """Why a set will not do, if so. A solution that fails is no bad luck, but a fault in the notebook."""
    for result in rehearsal.results.values():
        if isinstance(result.exception, ZeroWouldPass):
            return str(result.exception)
    _checked(source, rehearsal, data, "as drawn")
    try:
        audit.check_slips(rehearsal)
    except CellError as coincidence:
        return str(coincidence)
    return "" if _fillers_that_pay(rehearsal) <= sheet_fillers else "0 or 1 would be a right answer"


def usable(
    source: Source,
    rehearser: Rehearser,
    sheet: Rehearsal,
    edition: str,
    avoided: Set[str],
    refusals: list[str] | None = None,
) -> Iterator[tuple[DataSet, Rehearsal]]:
    """The edition's sets that pass the checks, until the rule is given up. `avoided` holds fingerprints."""
    drawn, refusals = candidates(source, sheet, edition), [] if refusals is None else refusals
    accepted, allowed_fillers = {issued.fingerprint(next(drawn))}, _fillers_that_pay(sheet)
    for data in drawn:
        if (fingerprint := issued.fingerprint(data)) in accepted or fingerprint in avoided:
            continue
        rehearsal = rehearser.with_data(source.notebook, data, sheet)
        if reason := _bad_luck(source, rehearsal, data, allowed_fillers):
            refusals.append(reason)
        else:
            accepted.add(fingerprint)
            yield data, rehearsal
        if len(refusals) > REFUSALS_AT_FIRST + REFUSALS_PER_SET * len(accepted):
            return


def draw(source: Source, rehearser: Rehearser, sheet: Rehearsal, edition: str, size: int = POOL_SIZE) -> Pool:
    """The sheet's numbers, then `size` other sets that no exam has. Empty if the notebook has no rule."""
    if source.draw_rule is None:
        return []
    name, refusals = source.notebook.name, list[str]()
    others = usable(source, rehearser, sheet, edition, issued.in_exams(rehearser.course), refusals)
    pool = [(next(candidates(source, sheet, edition)), sheet), *itertools.islice(others, size)]
    if len(pool) <= size:
        last = refusals[-1] if refusals else "it repeats itself or returns None"
        problem = f"it gave {len(pool) - 1} usable data sets of the {size} needed. The last refusal: {last}"
        raise CellError(name, "tagged draw", problem)
    issued.note(rehearser.course, f"{rehearser.folder.name}.{name}.{edition}", (data for data, _ in pool))
    return pool


def check_handed_out(
    source: Source, rehearser: Rehearser, sheet: Rehearsal, data_sets: list[DataSet]
) -> Pool:
    rehearsals = ((data, rehearser.with_data(source.notebook, data, sheet)) for data in data_sets)
    return [
        (data, _checked(source, rehearsal, data, "recorded in personal/")) for data, rehearsal in rehearsals
    ]


def keep(notebook: Notebook, pool: Pool) -> None:
    """With each set go its numeric answers, by which the grader recognises a classmate's numbers."""
    for data, rehearsal in pool:
        questions = (marked.question for marked in rehearsal.marked.values())
        answers = {question.name: question.kind.numbers(question.expected) for question in questions}
        notebook.pool.append(data)
        notebook.pool_answers.append({name: numbers for name, numbers in answers.items() if numbers})
    statement_values.keep_texts(notebook, pool)
