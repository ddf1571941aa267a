"""What the build requires of a notebook before anything is handed out."""

import re
from collections.abc import Mapping

from regression_marking.carrying import outcomes
from regression_tutor.forms import Form

from ..model.cells import SAME_POINTS, AnswerCell, HandMarked, Provided, TestCell, TextCell
from ..model.errors import CellError
from ..model.extras import Extras
from ..model.notebook import Notebook
from ..running.syntax import names_bound_in, only_displays
from .rehearsal import Rehearsal
from .rubric import RUBRIC
from .source import Source
from .statement_values import VALUE

# An option in a list of them, with its article and its complement.
_AS_WORDED = (
    r"\b(?:(?:les?|la|leur|une?|the|their) |l['’])?{}(?: (?:des|du|de la|de|of the|of) \w+| d['’]\w+)?"
    r"(?=,| ou | et | or | and |\s*\?)"
)
_PRIVATE = re.compile(
    r"regression_helpers|def draw\(rng"
    r"|\b(BEGIN|END)[ _]+(SOLUTION|HIDDEN|MARK SCHEME)|(?i:#\s*(begin|end)[ _]+(solution|hidden))"
)


def check_headings(source: Source) -> None:
    for part, below in source.notebook.parts:
        worth = sum(cell.points for cell in below)
        if part.points_shown is not None and abs(part.points_shown - worth) > SAME_POINTS:
            shown = part.heading.removeprefix(part.title).strip()
            problem = f"its heading says {shown}, but its cells are worth {worth:g}."
            source.complain(below[0].id, problem)


def _check_test(rehearsal: Rehearsal, cell: TestCell, first_failure: str) -> None:
    name, result = rehearsal.notebook.name, rehearsal.results[cell.id]
    faults = [
        f"{marked.question.name} is {marked.verdict.status}"
        + f" (read {marked.reading.value!r}, expected {marked.question.expected!r})"
        * (marked.reading.state == "recorded" and not marked.question.form.is_code)
        for marked in result.answers
        if marked.verdict.status != "right"
    ]
    if result.error and (cell.points or result.checked):
        faults += [f"it fails with {result.error.strip()}", *map(str, rehearsal.problems), first_failure]
        if cell.trusted and not result.checked:
            faults.append("since it uses our packages, it gets the student's values only as plain data")
    if faults or abs(result.points - cell.points) > SAME_POINTS:
        problem = f"the solutions earn {result.points:g} of its {cell.points:g} points"
        raise CellError(name, cell.id, "; ".join(filter(None, [problem, *faults])) + ".")
    unmarked = set(result.checked) - {marked.question.name for marked in result.answers}
    if result.answers and unmarked:
        raise CellError(name, cell.id, f"it checks {', '.join(sorted(unmarked))} but does not mark it.")


def check_solutions(source: Source, rehearsal: Rehearsal) -> None:
    first_failure = ""
    for cell in rehearsal.notebook.cells:
        if isinstance(cell, TestCell):
            _check_test(rehearsal, cell, first_failure)
        elif error := rehearsal.error(cell):
            first_failure = first_failure or f"before it, cell {cell.id} fails with {error}"
            source.complain(
                cell.id, error if cell.template else f"it fails with the solutions in place: {error}"
            )
        elif isinstance(cell, HandMarked):
            try:
                rehearsal.model_answer(cell)
            except Exception as fault:
                problem = f"its model answer fails, knowing only locked cells and right answers: {fault!r}"
                raise CellError(rehearsal.notebook.name, cell.id, problem) from fault


def check_untouched(source: Source, rehearsal: Rehearsal, extras: Extras) -> None:
    name = rehearsal.notebook.name
    for cell in rehearsal.notebook.cells:
        result, error = rehearsal.results.get(cell.id), rehearsal.error(cell)
        is_ours = bool(result.checked) if result else cell.is_code and only_displays(cell.source)
        if error and is_ours:
            raise CellError(name, cell.id, f"it fails in an untouched notebook: {error}")
        if result and result.points:
            if work := sorted(extras.maybe_work & extras.needed_by(cell.source).keys()):
                problem = (
                    f"an untouched notebook passes it on your own {work[0]}. If students are to write that "
                    "file, name it in the statement and take yours out of the folder."
                )
                raise CellError(name, cell.id, problem)
            fault = CellError(name, cell.id, f"an untouched notebook earns {result.points:g} points here.")
            if is_ours:
                raise fault
            source.warnings.append(str(fault))


def check_slips(rehearsal: Rehearsal) -> None:
    """Each slip gets its own message, and each `follows` rule leads from right answers to the right one."""
    name, earlier = rehearsal.notebook.name, rehearsal.right
    for question in rehearsal.questions_tried:
        answer = question.name
        cell = next(cell for cell, result in rehearsal.results.items() if answer in result.checked)
        try:
            for slip, message in question.kind.slips(question, earlier):
                verdict = question.judge_sample(slip, earlier).verdict
                if verdict.message != message:
                    instead = (
                        f"« {verdict.message} »" if verdict.status == "slip" else f"marked {verdict.status}"
                    )
                    raise CellError(name, cell, f"the slip « {message} » of {answer} would be {instead}.")
            for rule in question.follows:
                for value in (each.value for each in outcomes(rule, earlier) if not each.own):
                    if question.judge_sample(value, earlier).verdict.status != "right":
                        raise CellError(
                            name, cell, f"a `follows` rule of {answer} does not give the right answer."
                        )
        except CellError:
            raise
        except Exception as error:
            raise CellError(name, cell, f"a slip or a `follows` rule of {answer} fails: {error!r}") from error


def check_options(source: Source, forms: Mapping[str, Form]) -> None:
    """Students answer in the statement's words: « la moyenne des durées », and not only « moyenne »."""
    for _, cells in source.notebook.parts:
        statement = re.sub(
            r"[*`]", "", " ".join(cell.released for cell in cells if isinstance(cell, TextCell))
        )
        asked = ((cell, name) for cell in cells if isinstance(cell, AnswerCell) for name in cell.names)
        for cell, name in ((cell, name) for cell, name in asked if name in forms):
            for option in forms[name].blank().options:
                worded = _AS_WORDED.format(re.escape(option))
                for phrase in re.findall(worded, statement, re.IGNORECASE) if len(option) > 1 else ():
                    if forms[name].read(phrase).text != forms[name].read(option).text:
                        advice = f'Add it to `also`, or {name} = "{phrase}" will go to a person.'
                        problem = (
                            f"its statement words an option as « {phrase} », which is not read. {advice}"
                        )
                        source.warnings.append(str(CellError(source.notebook.name, cell.id, problem)))


def check_no_raw_value(source: Source, solved: Rehearsal) -> None:
    """Hints, slips, rubrics and labels are the same on every set of numbers."""
    rule = (
        "Only a statement, a model answer, `worked` and `tutor.show` fill one in, "
        "in a notebook that imports regression_tutor."
    )
    for cell in source.notebook.cells:
        prose = "" if cell.is_code else re.sub(r"(?s)(`+).+?\1", "", cell.released)
        texts = re.findall(r"<<\w+>>", prose)  # Any other << may well be an operator.
        if isinstance(cell, HandMarked):
            texts += [*cell.hints, *(point.text for point in cell.rubric)]
        elif isinstance(cell, TestCell):
            for question in (marked.question for marked in solved.results[cell.id].answers):
                texts += [question.form.label, *question.hints, *question.slips]
        if raw := VALUE.search("\n".join(texts)):
            source.complain(cell.id, f"students would read {raw[0]} as it is written. {rule}")


def check_release(notebook: Notebook) -> None:
    for cell in notebook.cells:
        locked = names_bound_in(cell.source) if isinstance(cell, Provided) else []
        if given := [name for name in locked if name in notebook.labels]:
            raise CellError(notebook.name, cell.id, f"it is locked, yet it sets the answer {given[0]}.")
        if leak := RUBRIC.search(cell.released):
            problem = (
                f"students would see {leak[0]!r}. A rubric goes below a model answer: check the cell's "
                "nbgrader type. If they are meant to read it, give it another heading."
            )
            raise CellError(notebook.name, cell.id, problem)
        if leak := _PRIVATE.search(cell.released):
            problem = (
                f"students would see {leak[0]!r}. Check the cell's nbgrader type, tags and BEGIN/END lines."
            )
            raise CellError(notebook.name, cell.id, problem)
