"""Copies that the grader could not mark alone, and how a person settles them."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from regression_language import N_, ORIGINAL, staff

from ..model.errors import CourseError
from ..model.findings import WHOLE
from ..model.master import Master
from ..model.notebook import Notebook
from ..model.staff_words import detailed
from ..store.final.standing import Standing
from ..store.judgements.editing import Editor, Overtaken, merged, slot_of
from ..store.judgements.slots import Given, Slot, kept


class CaseOutcome(msgspec.Struct):
    """How a copy stands: on one of the grader's options, with a mark for the whole, or still open."""

    option: int | None = None
    score: float | None = None
    comment: str = ""


class Case(msgspec.Struct):
    student: str
    name: str
    problem: str
    notebook: str = ""  # none if it cannot be settled on the page
    copy: str = ""
    evidence: str = ""
    options: list[tuple[str, float]] = []
    differences: str = ""
    points: float = 0
    has_cancelled: bool = False  # questions, which `points` leaves out
    outcome: CaseOutcome = msgspec.field(default_factory=CaseOutcome)
    chosen: str = ""  # the words of the option taken
    is_settled: bool = False


def _counted(standing: Standing, notebook: Notebook) -> dict[str, float]:
    """The points of the questions that a mark for the whole is shared among."""
    cells = (cell for cell in notebook.graded_cells if (notebook.name, cell.id) not in standing.cancelled)
    return {cell.id: cell.points for cell in cells}


def _total(scores: list[float | None]) -> float | None:
    return None if None in scores else round(sum(filter(None, scores)), 4)


def cases(master: Master, standing: Standing) -> Iterator[Case]:
    who = standing.person.id, standing.name
    for cause in standing.causes if standing.outdated else standing.faults:
        yield Case(*who, cause)
    for notebook in () if standing.outdated else master.notebooks:
        copy = standing.current_copies.get(notebook.name)
        if copy is None or not copy.record.problems:
            continue
        record, counted = copy.record, _counted(standing, notebook)
        options = [(str(option), option.points) for option in record.options]
        case = Case(*who, record.cause, notebook.name, copy.id, record.evidence, options, record.differences)
        case.points, case.outcome.comment = sum(counted.values()), copy.comment(WHOLE)
        case.has_cancelled = len(counted) < len(notebook.graded_cells)
        if record.chosen is None:
            case.outcome.score = _total([copy.marks[cell].by_hand for cell in counted])
            yield replace(case, is_settled=copy.complete)
        else:
            case.outcome.option = standing.decisions[notebook.name][1]
            yield replace(case, chosen=str(record.chosen), is_settled=True)


def settle(
    editor: Editor,
    standing: Standing,
    notebook: Notebook,
    case: Case,
    seen: CaseOutcome,
    wanted: CaseOutcome,
    reason: str,
) -> bool:
    """Returns whether the copy must now be graded again."""
    decision = Slot("decision", case.student, notebook.name, basis=case.evidence)
    whole, counted = slot_of(standing, notebook.name, WHOLE), _counted(standing, notebook)
    # Once an option is taken, the marks of the cells are those of an ordinary copy.
    cells = [] if case.chosen else [slot_of(standing, notebook.name, cell) for cell in counted]
    left_out = (cell.id for cell in notebook.graded_cells if cell.id not in counted and not case.chosen)
    cancelled = [slot_of(standing, notebook.name, cell) for cell in left_out]
    held = editor.read([decision, whole, *cells, *cancelled])
    option = int(held[decision].choice) if held[decision].choice else None
    now = option, _total([held[slot].score for slot in cells]) if option is None else None
    option, score = merged((seen.option, seen.score), (wanted.option, wanted.score), now)
    values = {
        decision: Given(choice="" if option is None else str(option)),
        whole: Given(comment=merged(seen.comment, wanted.comment, held[whole].comment)),
    }
    if now[0] is not None and score is not None:
        raise Overtaken(N_("Not saved: an option is already taken for this copy. Undo it first."))
    if option is not None and option != now[0]:
        if option not in range(len(case.options)):
            raise CourseError(staff.gettext("Not saved: there is no such option."))
        with staff.speaking(ORIGINAL):  # The history is the same whoever writes it.
            reason = detailed(str(standing.copies[notebook.name].record.options[option]), reason)
    elif score != now[1]:
        for slot in cells:
            share = counted[slot.cell] / (case.points or 1)
            values[slot] = replace(held[slot], score=kept(score and score * share), ticks=())
        # Their share of the earlier mark would count again if the cancellation were undone.
        values |= {slot: replace(held[slot], score=None, ticks=()) for slot in cancelled}
    editor.write(values, "review", reason)
    return option != now[0]
