"""The export's columns of comments and ticks."""

import re
import unicodedata
from dataclasses import dataclass

from regression_tutor.text import simplified

from ..model.cells import HandMarked, RubricPoint
from ..model.findings import WHOLE
from ..model.master import Master
from ..store.final.copies import MarkedCopy
from ..store.final.standing import Standing
from ..store.judgements.editing import slot_of
from ..store.judgements.slots import Given, Slot, points_met
from .question_columns import seal, short_digest
from .tables import without_controls

_IS_MET = dict.fromkeys(("yes", "oui"), True) | dict.fromkeys(("no", "non"), False)
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


def gist(text: str) -> str:
    """Less what a spreadsheet may change by itself."""
    return " ".join(unicodedata.normalize("NFKC", without_controls(text)).translate(_STRAIGHT).split())


def ticks_in_words(met: list[bool]) -> str:
    """A spreadsheet would take the lines' numbers, `1-3` or `1,3`, for a date or a decimal."""
    return " ".join("yes" if is_met else "no" for is_met in met)


@dataclass(frozen=True)
class RemarkColumn:
    notebook: str
    cell: str = WHOLE
    answer: str = ""  # of a ruling

    @property
    def question(self) -> str:
        return "/".join(filter(None, [self.notebook, self.cell, self.answer]))

    @property
    def title(self) -> str:
        raise NotImplementedError

    def text_of(self, given: Given) -> str:
        raise NotImplementedError

    def value(self, copy: MarkedCopy | None) -> str:
        return self.text_of(copy.given(self.cell, self.answer)) if copy else ""

    def slot(self, standing: Standing) -> Slot | None:
        """None if the student has nothing that this could be said of."""
        if self.cell != WHOLE and not self.answer:
            return slot_of(standing, self.notebook, self.cell)
        copy = standing.copies.get(self.notebook)
        is_there = copy and copy.record.basis(self.cell, self.answer) is not None
        return copy.slot(self.cell, self.answer) if copy and is_there else None

    def answer_seal(self, standing: Standing) -> str:
        """Of what it is said of. For a cell, that of its mark."""
        slot = self.slot(standing)
        return seal(standing, self.question, slot.basis if slot else None)

    def text_seal(self, text: str) -> str:
        """The same for every student, so that a text that has moved to another's row is recognised."""
        return short_digest(self.title, gist(text))

    def seals(self, standing: Standing) -> list[str]:
        text = self.value(standing.current_copies.get(self.notebook))
        return [self.answer_seal(standing), *([self.text_seal(text)] if text else [])]


class CommentColumn(RemarkColumn):
    @property
    def title(self) -> str:
        return f"comment: {self.question}"

    def text_of(self, given: Given) -> str:
        return given.comment


@dataclass(frozen=True)
class TicksColumn(RemarkColumn):
    rubric: tuple[RubricPoint, ...] = ()

    @property
    def title(self) -> str:
        return f"ticks: {self.question}"

    @property
    def rubric_seal(self) -> str:
        return short_digest(self.title, [point.text for point in self.rubric])

    def text_of(self, given: Given) -> str:
        met = points_met(self.rubric, given.ticks, given.score) if given.ticks else None
        return ticks_in_words(met or [])

    def seals(self, standing: Standing) -> list[str]:
        return [*super().seals(standing), self.rubric_seal]

    def read(self, text: str) -> list[bool]:
        """Raises ValueError unless it has a word for each line of the rubric."""
        words = [simplified(word) for word in re.split(r"[\s,;/]+", text) if word]
        if len(words) != len(self.rubric) or not set(words) <= _IS_MET.keys():
            example = ticks_in_words([rank == 0 for rank in range(len(self.rubric))])
            raise ValueError(f"{text[:40]!r} is not yes or no for each line of the rubric, as in {example!r}")
        return [_IS_MET[word] for word in words]


def remark_columns(master: Master) -> list[RemarkColumn]:
    """All that a file may have."""
    columns: list[RemarkColumn] = []
    for notebook in (each for each in master.notebooks if each.graded_cells):
        columns.append(CommentColumn(notebook.name))
        for cell in notebook.graded_cells:
            if isinstance(cell, HandMarked) and cell.rubric:
                columns.append(TicksColumn(notebook.name, cell.id, rubric=tuple(cell.rubric)))
            answers = () if cell.by_hand else cell.names
            columns += [CommentColumn(notebook.name, cell.id, name) for name in ("", *answers)]
    return columns


def exported_remarks(master: Master, everyone: list[Standing]) -> list[RemarkColumn]:
    """Those of the questions marked by hand, and any other that holds something."""
    by_hand = {(each.name, cell.id) for each in master.notebooks for cell in each.every(HandMarked)}
    return [
        column
        for column in remark_columns(master)
        if (column.notebook, column.cell) in by_hand
        or any(column.value(standing.current_copies.get(column.notebook)) for standing in everyone)
    ]
