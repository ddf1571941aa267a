"""Which parts of an exercise an exam asks, and whether they stand without the others."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass

from regression_marking.question import inputs_of

from ...model.cells import AnswerCell, AnyCell, HandMarked, Provided, Task, TextCell
from ...running.syntax import names_bound_in
from ..unshown_data import names_in_values, names_read, shown_by
from ..versions import Variant
from .exam_file import ListedExercise

# As in « a) La pente », « 2. La pente » or "Part B".
LETTER = re.compile(r"^((?:Part|Partie|Question)\s+)?([A-Za-z]|\d\d?)(?(1)\b(?!['’])|(?=[).]))")
# « la question a » is also the start of « la question a un sens ».
CITED_PART = re.compile(
    r"\b((?:[Qq]uestion|[Pp]artie|[Pp]art)\s\(?)([b-z]\b(?!['’])|a(?=[).,;:]|$))", re.MULTILINE
)


@dataclass(frozen=True)
class Selection:
    """Parts are known by their rank among the notebook's."""

    asked: dict[int, str]  # with the letter that each has in the notebook
    shared: list[int]  # those with no question, such as the data

    @property
    def new_letters(self) -> dict[str, str]:
        """Parts run a, b, c with no gap, as exercises run from 1."""
        letters = list(self.asked.values())
        is_numbered = all(map(str.isdigit, letters))
        new = map(str, range(1, len(letters) + 1)) if is_numbered else string.ascii_lowercase
        return dict(zip(letters, new, strict=False))


def _letters(version: Variant) -> dict[int, str]:
    """Of the parts with questions: from their headings, or else in order."""
    parts = version.solved.notebook.parts
    graded = {rank: part for rank, (part, cells) in enumerate(parts) if any(cell.graded for cell in cells)}
    written = {
        rank: found[2].casefold() for rank, part in graded.items() if (found := LETTER.match(part.title))
    }
    if len(set(written.values())) == len(graded):
        return written
    return dict(zip(graded, string.ascii_lowercase, strict=False))


def _needs(cell: AnyCell, version: Variant) -> Iterator[list[set[str]]]:
    """For each thing that the cell asks, the names that each way to it goes through."""
    if isinstance(cell, AnswerCell):
        forms = version.solved.session.forms
        if any(forms[name].on_paper for name in cell.names if name in forms):
            yield [names_read(cell.solution)]
    elif isinstance(cell, HandMarked):
        yield [names_in_values(cell.model)]
    for question in version.questions(cell):
        if question.follows:
            yield [set(inputs_of(rule)) for rule in question.follows]


def _lacking(
    cell: AnyCell, version: Variant, absent: dict[str, int], left_out: dict[int, str]
) -> Iterator[tuple[int, str]]:
    """Each part left out that the cell needs, and why. `absent` has the names that only such parts give."""
    for ways in _needs(cell, version):
        if all(way & absent.keys() for way in ways):
            yield from ((absent[name], f"it uses {name}") for name in sorted(ways[0] & absent.keys()))
    cited = [each for _, each in CITED_PART.findall(cell.released) if isinstance(cell, TextCell | Task)]
    yield from ((rank, "it cites it") for rank, letter in left_out.items() if letter in cited)


def _refuse_if_incomplete(
    entry: ListedExercise, version: Variant, letters: dict[int, str], kept: set[int]
) -> None:
    left_out = {rank: letter for rank, letter in letters.items() if rank not in kept}
    sections, parts = list(version.sections()), version.solved.notebook.parts
    printed = (cell for rank, each in enumerate(sections) if rank not in left_out for cell in each.cells)
    on_paper, defined, absent = set[str]().union(*map(shown_by, printed)), set[str](), dict[str, int]()
    for rank, cell in ((rank, cell) for rank, (_, cells) in enumerate(parts) for cell in cells):
        is_asked = rank in kept and not cell.screen_only
        for other, why in _lacking(cell, version, absent, left_out) if is_asked else ():
            advice = "Add it, or leave out both." if sections[other].worth else "That is not on paper."
            raise entry.place.error(
                f"part {letters[rank]} of {entry.address} needs part {letters[other]}, "
                f"which is left out: {why}. {advice}"
            )
        bound = names_bound_in(cell.source) if isinstance(cell, AnswerCell | Provided) else ()
        defined.update(bound)
        if rank not in left_out:
            absent = {name: where for name, where in absent.items() if name not in bound}
            continue
        # Data may be defined at the top, and shown only in the part that first needs them.
        shown = (
            (shown_by(cell) & defined) - on_paper if sections[rank].worth and not cell.screen_only else set()
        )
        absent |= dict.fromkeys([*bound, *shown], rank)


def select(entry: ListedExercise, version: Variant) -> Selection:
    letters, sections = _letters(version), list(version.sections())
    on_paper = {rank: letter for rank, letter in letters.items() if sections[rank].worth}
    if not on_paper:
        raise entry.place.error(f"{entry.address} has no question that can be answered on paper.")
    for letter in (letter for letter in entry.letters if letter not in on_paper.values()):
        problem = "needs a computer" if letter in letters.values() else "does not exist"
        known = ", ".join(on_paper.values())
        raise entry.place.error(f"part {letter} of {entry.address} {problem}. On paper, it has {known}.")
    asked = {
        rank: letter for rank, letter in on_paper.items() if letter in entry.letters or not entry.letters
    }
    _refuse_if_incomplete(entry, version, letters, set(asked))
    return Selection(asked, [rank for rank in range(max(asked)) if rank not in letters])
