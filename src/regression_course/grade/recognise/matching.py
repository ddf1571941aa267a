"""Which of the course's cells a submitted one is, and what the student added to it."""

import ast
import functools
from collections import defaultdict

from regression_tutor.identifier import IDENTIFIERS
from regression_tutor.reader.passages import comments_in
from regression_tutor.variables import defined_names

from ...model.cells import AnswerCell, AnyCell, Identity, Provided, WrittenAnswer
from ...model.notebook import Notebook
from ...running.steps import squeezed
from ...running.syntax import assigned, names_bound_in, statements
from .notebook_file import SubmittedCell


def _lines(text: str) -> set[str]:
    return {squeezed(line) for line in text.splitlines()} - {""}


def _holds(cell: SubmittedCell, candidate: AnyCell) -> bool:
    """Whether a cell that lost its id is the candidate, filled in or edited."""
    if isinstance(candidate, AnswerCell):
        return bool(assigned(cell.source) & set(candidate.names))
    if isinstance(candidate, Identity):
        return not assigned(cell.source).isdisjoint(IDENTIFIERS)
    if isinstance(candidate, Provided) and candidate.is_data:
        return assigned(cell.source) == assigned(candidate.released)
    expected = _lines(candidate.released)
    return (
        not isinstance(candidate, WrittenAnswer) and len(_lines(cell.source) & expected) > len(expected) / 2
    )


def identify(submitted: list[SubmittedCell], notebook: Notebook) -> list[AnyCell | None]:
    """The course's cell for each submitted one: by its text, by its id, or by what it holds."""
    by_id = {cell.id: cell for cell in notebook.cells}
    by_text: dict[str, list[AnyCell]] = defaultdict(list)
    for known in notebook.cells:
        if not isinstance(known, WrittenAnswer) and (text := squeezed(known.released)):
            by_text[text].append(known)
    found: list[AnyCell | None] = []
    absent = dict(by_id)
    for cell in submitted:
        match, alike = by_id.get(cell.label), by_text.get(squeezed(cell.source), [])
        # An ordinary notebook repeats itself too much for a text to outweigh an id.
        if alike and (match is None or (notebook.guided and match not in alike)):
            match = next((candidate for candidate in alike if candidate.id in absent), alike[-1])
        found.append(match)
        absent.pop(match.id if match else "", None)
    for position, cell in enumerate(submitted):
        if found[position] is None:
            match = found[position] = next((other for other in absent.values() if _holds(cell, other)), None)
            absent.pop(match.id if match else "", None)
    return found


def added_text(source: str, known: AnyCell) -> str:
    """The lines that the student typed into a cell of the course."""
    given = _lines(known.released)
    lines = source.replace(known.released, "").splitlines()
    return "\n".join(line for line in lines if squeezed(line) not in given).strip()


@functools.lru_cache(maxsize=256)  # After a teacher's edit, every copy of the earlier handout differs alike.
def _new_statements(source: str, released: str) -> list[tuple[str, frozenset[str]]]:
    """Each as it was typed, with the names that it sets."""
    given = {ast.dump(statement) for statement in statements(released)}
    new = [statement for statement in ast.parse(source).body if ast.dump(statement) not in given]
    return [(_typed(statement, source), frozenset(defined_names(statement))) for statement in new]


def added_code(source: str, known: AnyCell, earlier_lines: set[str], notebook: Notebook) -> str:
    """The statements that the student added to a locked cell, less any that change what it gives."""
    locked_names = set(names_bound_in(known.released))

    answers = {name for cell in notebook.every(AnswerCell) for name in cell.names}
    runs_anything = notebook.guided and (isinstance(known, Provided) or bool(known.names))

    def is_theirs(code: str, names: frozenset[str]) -> bool:
        # What differs in a plain test, or an ordinary notebook, may be the teacher's own earlier version.
        if not runs_anything:
            return (
                code.startswith(("import ", "from "))
                or bool(names & answers - locked_names)
                and not known.graded
            )
        is_ours = code.startswith("tutor.") or _lines(code) <= earlier_lines
        return not is_ours and not names & locked_names

    try:
        remarks = (each for each in comments_in(source) if each not in known.released and runs_anything)
        pieces = [*_new_statements(source, known.released), *((each, frozenset[str]()) for each in remarks)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # A magic, or an answer as on paper.
        pieces = [(line, assigned(line)) for line in added_text(source, known).splitlines()]
    return "\n".join(code for code, names in pieces if is_theirs(code, names))


def _typed(statement: ast.stmt, source: str) -> str:
    """As it was typed, since `0,5` and `0, 5` differ on an answer line. That leaves decorators out."""
    if getattr(statement, "decorator_list", None):
        return ast.unparse(statement)
    return ast.get_source_segment(source, statement) or ""
