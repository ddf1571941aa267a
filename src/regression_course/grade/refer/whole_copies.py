"""From what a student handed in for one notebook to its marks, or to a question for the assistant."""

from collections.abc import Callable, Sequence
from functools import partial

from ...disk import files
from ...model.cells import Identity, TestCell
from ...model.notebook import Notebook
from ...running.runner import Run
from ...running.steps import squeezed
from ...sandbox.process import Abandoned, Disturbed, StudentProcess
from ...store.findings.records import Record
from ..doubts import referrals
from ..recognise.inventory import FoundCopy, Inventory
from ..recognise.repair import repair
from ..record.findings import Graded, conclude
from ..run import answers, data_sets, personal_numbers

MOST_COPIES_MARKED = 5  # Of one notebook. Each is an option that the assistant must read.

_NOT_HANDED_IN = "Count it as not handed in"

Options = dict[str, Graded]
NewProcess = Callable[[dict[str, bytes]], StudentProcess]  # Given the files that came with the notebook.


def _nothing(notebook: Notebook, note: str) -> Graded:
    graded = [cell.id for cell in notebook.graded_cells]
    return Graded(
        Record(dict.fromkeys(graded, 0.0), dict.fromkeys(graded, "absent"), notes=[note], handed_in=False)
    )


def unknown(notebook: Notebook, evidence: str, problem: str = "") -> Record:
    """No mark is known. It is never written as a zero."""
    graded = [cell.id for cell in notebook.graded_cells]
    return Record(dict.fromkeys(graded), dict.fromkeys(graded, evidence), problem=problem, evidence=evidence)


def _mark(copy: FoundCopy, notebook: Notebook, process: StudentProcess) -> Graded:
    with process:
        run = Run(notebook, copy.repaired.steps, process, draws=True).run()
        saved = answers.saved_answers(copy.cells)
        findings = answers.settle(run, saved)
        for cell, result in run.results.items():
            if result.error and run.cells[cell].names:
                raise Abandoned(f"hidden test {cell} failed on it with {result.error}")
        return conclude(
            run, referrals(run, findings, saved), copy.repaired.notes + answers.notes(run, findings)
        )


def _lost_points(graded: Graded, notebook: Notebook) -> bool:
    """Answers that are all right were worked on the right numbers, whatever else the copy shows."""
    return any(graded.record.scores[test.id] != test.points for test in notebook.every(TestCell))


def _on_their_data(
    copy: FoundCopy, identifiers: Sequence[str], process: Callable[[], StudentProcess]
) -> tuple[str, Options]:
    """Marks the copy once, or once for each data set that it may have been worked on."""
    repaired, notebook = copy.repaired, copy.repaired.notebook

    def run(data: Notebook) -> Graded:
        return _mark(copy, data, process())

    if not notebook.every(Identity):
        earlier = next(
            (old for old in notebook.earlier_data if squeezed(old) == squeezed(repaired.data_seen)), None
        )
        options = {"the current data": (graded := run(notebook))}
        if not repaired.work or notebook.data_cell is None:
            return "", options
        if earlier is not None:
            options["the data in the copy"] = run(notebook.with_data_cell(earlier))
            return "it was worked on the data of an earlier build", options
        if "tutor.personal_data(" in "".join(cell.source for cell in copy.cells):
            return (
                "it is the personal edition, whose numbers are gone: restore personal/, and build again",
                options,
            )
        if _lost_points(graded, notebook) and data_sets.holds_other_data(
            repaired.data_seen, notebook.data_cell.released
        ):
            return "its data cell matches no build that is known here", options
        return "", options

    problem, sets = personal_numbers.data_sets(
        personal_numbers.typed_identifier(repaired), identifiers, notebook
    )
    if not repaired.work:
        problem, sets = "", dict([next(iter(sets.items()))])
    options = {label: run(notebook.with_data(notebook.pool[number])) for label, number in sets.items()}
    if not problem:
        ((label, own),) = sets.items()
        other = personal_numbers.better_fitting_set(options[label].marked, notebook, own)
        if other is not None:
            problem = "its answers fit other numbers than this student's"
            options["the numbers that its answers fit"] = run(notebook.with_data(notebook.pool[other]))
        elif (
            repaired.work
            and _lost_points(options[label], notebook)
            and data_sets.shows_other_data(copy, options[label], notebook)
        ):
            problem = "its saved table shows other numbers than this student's: was personal/ drawn again?"
    return problem, options


def _copies_to_mark(copies: list[FoundCopy]) -> list[FoundCopy]:
    worked = {tuple(copy.repaired.work): copy for copy in reversed(copies) if copy.repaired.work}
    chosen = list(reversed(worked.values())) or copies[:1]
    if len(chosen) == 1:
        others = [copy.file for copy in copies if copy is not chosen[0]]
        chosen[0].repaired.notes += [f"{file} is blank or the same, and was passed over" for file in others]
    return chosen


def _answered(copy: FoundCopy) -> set[str]:
    steps = (step for step in copy.repaired.steps if step.is_work and step.written.strip())
    return {step.cell.id for step in steps if step.cell and not isinstance(step.cell, Identity)}


def _fuller_checkpoints(checkpoints: list[FoundCopy], copies: list[FoundCopy]) -> list[FoundCopy]:
    """Jupyter may have kept answers that the notebook has lost, or never had."""
    most = max(((len(_answered(copy)), bool(copy.repaired.work)) for copy in copies), default=(0, False))
    return [copy for copy in checkpoints if (len(_answered(copy)), bool(copy.repaired.work)) > most]


def _problems(notebook: Notebook, inventory: Inventory, copies: list[FoundCopy]) -> list[str]:
    """What is in doubt before anything is run."""
    unreadable = list(inventory.unreadable.get(notebook.name, []))
    has_work = any(copy.repaired.work for copy in copies)
    unreadable += [
        pair for pair in inventory.unreadable.get("", []) if not has_work or pair[0] in inventory.archives
    ]
    problems = [f"{file} is unreadable: {cause}" for file, cause in unreadable]
    if copies or not inventory.copies:
        problems += filter(None, inventory.doubts)
    if len(copies) > 1:
        problems.append(
            f"there are {len(copies)} differing copies: {', '.join(copy.file for copy in copies)}"
        )
    if any(copy.repaired.shares_its_file for copy in copies):
        problems.append("its file holds other exercises too")
    if any("entrainement.start(" in cell.source for copy in copies for cell in copy.cells):
        problems.append("it is the practice edition, which has solutions and may have other numbers")
    hidden = {squeezed(test.source) for test in notebook.every(TestCell) if test.is_hidden}
    texts = (cell.source for copy in copies for cell in copy.cells)
    if any("BEGIN HIDDEN TESTS" in text or squeezed(text) in hidden for text in texts):
        problems.append("it is the teacher's notebook, with its hidden tests")
    return problems if notebook.graded_cells else []


def decide(
    notebook: Notebook,
    inventory: Inventory,
    identifiers: Sequence[str],
    decision: tuple[str, int] | None,
    new_process: NewProcess,
) -> Graded:
    """`decision` is the assistant's earlier choice among the options, with its evidence."""
    copies = _copies_to_mark(inventory.copies.get(notebook.name, []))
    problems, disturbed = _problems(notebook, inventory, copies), False
    options: Options = {}
    if notebook.graded_cells and (
        fuller := _fuller_checkpoints(inventory.checkpoints.get(notebook.name, []), copies)
    ):
        problems += [f"the checkpoint {copy.file} holds more answers than the notebook" for copy in fuller]
        copies = copies + fuller
    for copy in copies[:MOST_COPIES_MARKED]:
        try:
            problem, marked = _on_their_data(copy, identifiers, partial(new_process, inventory.beside(copy)))
        except Abandoned as cause:
            problems.append(f"{copy.file} could not be marked: {cause}")
            disturbed |= isinstance(cause, Disturbed)
            continue
        problems += filter(None, [problem, *(graded.record.problem for graded in marked.values())])
        for label, graded in marked.items():
            options[f"Mark {copy.file} on {label}" if problem else f"Mark {copy.file}"] = graded
    if not inventory.copies.get(notebook.name) or inventory.doubts:
        options[_NOT_HANDED_IN] = _nothing(notebook, "not handed in: it counts as zero")
    if not problems:
        return next(iter(options.values()))

    problem = "; ".join(dict.fromkeys(problems))
    evidence = files.digest(problem, list(options), [copy.repaired.work for copy in copies])
    if decision is not None and decision[0] == evidence:
        label, graded = list(options.items())[decision[1]]
        graded.record.problem = ""
        graded.record.notes.append(f"settled by the assistant ({problem}): {label}")
        return graded
    record = unknown(notebook, evidence, problem)
    record.options = [
        (label, sum(filter(None, graded.record.scores.values()))) for label, graded in options.items()
    ]
    record.worth_retrying = disturbed or any(graded.record.worth_retrying for graded in options.values())
    # Formgrader needs a notebook to show its boxes in.
    shown = next((graded.cells for graded in options.values() if graded.cells), None)
    steps = (copies[0].repaired if copies else repair([], notebook)).steps
    cells = shown or [step.as_json(position, []) for position, step in enumerate(steps)]
    return Graded(record, cells, disturbed=disturbed)
