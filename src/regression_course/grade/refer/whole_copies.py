"""From what a student handed in for one notebook to its marks, or to a question for the assistant."""

import difflib
import re
from collections.abc import Callable, Sequence
from functools import partial

from regression_tutor.reader import commas

from ...disk import files
from ...model.cells import Identity, TestCell
from ...model.findings import NO_WORK, Decision, Option, Record
from ...model.notebook import Notebook
from ...model.notices import Notice, notice
from ...running.runner import Run
from ...running.steps import squeezed
from ...sandbox.process import Abandoned, Disturbed, StudentProcess
from ..recognise.inventory import FoundCopy, Inventory
from ..recognise.repair import repair
from ..record.findings import Graded, conclude
from ..record.handwork import LONGEST_TEXT_KEPT
from ..run import answers, data_sets, personal_numbers
from .parts import open_parts

MOST_COPIES_MARKED = 5  # Of one notebook. Each is an option that the assistant must read.
_PRACTICE = re.compile(r"\b(entrainement|practice)\.start\(")

NewProcess = Callable[[dict[str, bytes]], StudentProcess]  # Given the files that came with the notebook.


def _nothing(notebook: Notebook) -> Graded:
    graded, notes = [cell.id for cell in notebook.graded_cells], [notice("not_handed_in")]
    return Graded(
        Record(dict.fromkeys(graded, 0.0), dict.fromkeys(graded, NO_WORK), notes=notes, handed_in=False)
    )


def unknown(notebook: Notebook, evidence: str, problems: list[Notice]) -> Record:
    """No mark is known. It is never written as a zero."""
    graded = [cell.id for cell in notebook.graded_cells]
    return Record(
        dict.fromkeys(graded), dict.fromkeys(graded, evidence), problems=problems, evidence=evidence
    )


def _mark(copy: FoundCopy, notebook: Notebook, process: StudentProcess) -> Graded:
    with process, commas.handout.speaking(answers.handout_language(copy.cells)):
        run = Run(notebook, copy.repaired.steps, process, draws=True).run()
        settled = answers.settle(run, answers.saved_answers(copy.cells))
        for cell, result in run.results.items():
            if result.error and run.cells[cell].names:
                raise Abandoned(f"hidden test {cell} failed on it with {result.error}")
        return conclude(run, open_parts(run, settled), copy.repaired.notes + answers.notes(run, settled))


def _lost_points(graded: Graded, notebook: Notebook) -> bool:
    """Answers that are all right were worked on the right numbers, whatever else the copy shows."""
    return any(graded.record.scores[test.id] != test.points for test in notebook.every(TestCell))


def _on_their_data(
    copy: FoundCopy, identifiers: Sequence[str], process: Callable[[], StudentProcess]
) -> tuple[Notice | None, dict[Notice, Graded]]:
    """Marks the copy once, or once for each data set that it may have been worked on."""
    repaired, notebook = copy.repaired, copy.repaired.notebook

    def run(data: Notebook) -> Graded:
        return _mark(copy, data, process())

    if not notebook.every(Identity):
        earlier = next(
            (old for old in notebook.earlier_data if squeezed(old) == squeezed(repaired.data_seen)), None
        )
        options = {notice("on_current_data"): (graded := run(notebook))}
        if not repaired.work or notebook.data_cell is None:
            return None, options
        if earlier is not None and not data_sets.only_lost_names(earlier, notebook.data_cell.released):
            options[notice("on_copys_data")] = run(notebook.with_data_cell(earlier))
            return notice("earlier_data"), options
        if "tutor.personal_data(" in "".join(cell.source for cell in copy.cells):
            return notice("numbers_gone"), options
        if _lost_points(graded, notebook) and data_sets.holds_other_data(
            repaired.data_seen, notebook.data_cell.released
        ):
            return notice("unknown_data"), options
        return None, options

    problem, sets = personal_numbers.data_sets(
        personal_numbers.typed_identifier(repaired), identifiers, notebook
    )
    if not repaired.work:
        problem, sets = None, dict([next(iter(sets.items()))])
    options = {label: run(notebook.with_data(notebook.pool[number])) for label, number in sets.items()}
    if not problem:
        ((label, own),) = sets.items()
        other = personal_numbers.better_fitting_set(options[label].marked, notebook, own)
        if other is not None:
            problem = notice("other_numbers")
            options[notice("on_fitting_numbers")] = run(notebook.with_data(notebook.pool[other]))
        elif (
            repaired.work
            and _lost_points(options[label], notebook)
            and data_sets.shows_other_data(copy, options[label].cells or [], notebook)
        ):
            problem = notice("other_table")
    return problem, options


def _copies_to_mark(copies: list[FoundCopy]) -> list[FoundCopy]:
    worked = {tuple(copy.repaired.work): copy for copy in reversed(copies) if copy.repaired.work}
    chosen = list(reversed(worked.values())) or copies[:1]
    if len(chosen) == 1:
        others = [copy.file for copy in copies if copy is not chosen[0]]
        chosen[0].repaired.notes += [notice("passed_over", file) for file in others]
    return chosen


def _fuller_checkpoints(checkpoints: list[FoundCopy], copies: list[FoundCopy]) -> list[FoundCopy]:
    """Jupyter may have kept answers that the notebook has lost, or never had."""
    most = max(
        ((len(copy.repaired.answered), bool(copy.repaired.work)) for copy in copies), default=(0, False)
    )
    return [copy for copy in checkpoints if (len(copy.repaired.answered), bool(copy.repaired.work)) > most]


def _problems(notebook: Notebook, inventory: Inventory, copies: list[FoundCopy]) -> list[Notice]:
    """What is in doubt before anything is run."""
    unreadable = list(inventory.unreadable.get(notebook.name, []))
    has_work = any(copy.repaired.work for copy in copies)
    unreadable += [
        pair for pair in inventory.unreadable.get("", []) if not has_work or pair[0] in inventory.archives
    ]
    problems = [notice("unreadable", file, cause) for file, cause in unreadable]
    if copies or not inventory.copies:
        problems += (notice("collected", doubt) for doubt in inventory.doubts if doubt)
    if len(copies) > 1:
        problems.append(notice("differing_copies", len(copies), ", ".join(copy.file for copy in copies)))
    if any(copy.repaired.shares_its_file for copy in copies):
        problems.append(notice("shared_file"))
    texts = [cell.source for copy in copies for cell in copy.cells]
    if any(".start(" in text and _PRACTICE.search(text) for text in texts):
        problems.append(notice("practice_edition"))
    hidden = {squeezed(test.source) for test in notebook.every(TestCell) if test.is_hidden}
    if any("BEGIN HIDDEN TESTS" in text or squeezed(text) in hidden for text in texts):
        problems.append(notice("teachers_notebook"))
    return problems if notebook.graded_cells else []


def _evidence(
    problems: list[Notice], options: list[Option], copies: list[FoundCopy], inventory: Inventory
) -> str:
    """What the student handed in, and the kinds of trouble with it. No wording goes into it."""
    kinds = [
        (each.code, each.values[:1] if each.code in ("unreadable", "other_identifier") else ())
        for each in problems
    ]
    sizes = [inventory.sizes.get(each.values[0]) for each in problems if each.code == "unreadable"]
    return files.digest(
        kinds, sizes, [option.key for option in options], [copy.repaired.work for copy in copies]
    )


def _differences(copies: list[FoundCopy]) -> str:
    work = [(copy.file, "\n".join(copy.repaired.work)[:LONGEST_TEXT_KEPT].splitlines()) for copy in copies]
    diffs = (
        difflib.unified_diff(work[0][1], lines, work[0][0], file, n=1, lineterm="")
        for file, lines in work[1:]
    )
    return "\n".join(line for diff in diffs for line in diff if not line.startswith("@@"))


def decide(
    notebook: Notebook,
    inventory: Inventory,
    identifiers: Sequence[str],
    decision: Decision | None,
    new_process: NewProcess,
) -> Graded:
    copies = _copies_to_mark(inventory.copies.get(notebook.name, []))
    problems, disturbed, options = _problems(notebook, inventory, copies), False, dict[Option, Graded]()
    if notebook.graded_cells:
        fuller = _fuller_checkpoints(inventory.checkpoints.get(notebook.name, []), copies)
        problems += [notice("fuller_checkpoint", copy.file) for copy in fuller]
        copies = copies + fuller
    for copy in copies[:MOST_COPIES_MARKED]:
        try:
            problem, marked = _on_their_data(copy, identifiers, partial(new_process, inventory.beside(copy)))
        except Abandoned as cause:
            problems.append(notice("abandoned", copy.file, cause))
            disturbed |= isinstance(cause, Disturbed)
            continue
        problems += filter(
            None, [problem, *(each for graded in marked.values() for each in graded.record.problems)]
        )
        for data, graded in marked.items():
            points = sum(filter(None, graded.record.scores.values()))
            options[Option(copy.file, data if problem else None, points)] = graded
    if not inventory.copies.get(notebook.name) or inventory.doubts:
        options[Option()] = _nothing(notebook)
    if not problems:
        return next(iter(options.values()))

    problems = list(dict.fromkeys(problems))
    record = unknown(notebook, _evidence(problems, list(options), copies, inventory), problems)
    record.options, record.differences = list(options), _differences(copies[:MOST_COPIES_MARKED])
    if decision and (chosen := decision.option_in(record)):
        own = options[chosen].record
        own.problems, own.evidence, own.options, own.chosen = (
            problems,
            record.evidence,
            record.options,
            chosen,
        )
        return options[chosen]
    record.worth_retrying = disturbed or record.has_problem("missing_module")
    # Formgrader needs a notebook to show its boxes in.
    shown = next((graded.cells for graded in options.values() if graded.cells), None)
    steps = (copies[0].repaired if copies else repair([], notebook)).steps
    cells = shown or [step.as_json(position, []) for position, step in enumerate(steps)]
    return Graded(record, cells, disturbed=disturbed)
