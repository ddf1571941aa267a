"""The export's column for each question, and the key by which `import` knows what a row held."""

import base64
import hashlib
import re
from dataclasses import dataclass

from ..model.master import Master
from ..store.final.copies import DROPPED
from ..store.final.standing import Standing, scaled
from ..store.judgements.editing import slot_of

KEY_COLUMN = "import_key"
SEAL_LENGTH = 6  # 30 bits: two of a row's seals do not meet by chance.


def as_shown(points: float | None) -> str:
    """A spreadsheet may save a mark with only the two decimals that it shows."""
    return "" if points is None else str(scaled(points, 1, 1))


def short_digest(*fact: object) -> str:
    digest = hashlib.sha256(repr(fact).encode()).digest()
    return base64.b32encode(digest[:5]).decode()[:SEAL_LENGTH].lower()


def seal(standing: Standing, *fact: object) -> str:
    return short_digest(standing.person.id, *fact)


@dataclass(frozen=True)
class QuestionColumn:
    notebook: str
    cell: str
    points: float

    @property
    def title(self) -> str:
        return f"{self.notebook}/{self.cell}"

    def value(self, standing: Standing) -> float | None:
        copy = standing.current_copies.get(self.notebook)
        mark = copy.marks[self.cell] if copy else None
        return (
            None
            if mark is None or mark.points is None or mark.cancelled == DROPPED
            else round(mark.points, 4)
        )

    def is_by_hand(self, standing: Standing) -> bool:
        """A ruling on an answer that could not be read is a mark by hand too."""
        copy = standing.current_copies.get(self.notebook)
        if copy is None or copy.marks[self.cell].cancelled:
            return False
        answers = copy.answers_in(self.cell)
        is_ruled = any(copy.given(self.cell, answer.name).score is not None for answer in answers)
        return copy.marks[self.cell].is_touched or is_ruled

    def answer_seal(self, standing: Standing) -> str:
        """Of what a mark in this column is given for."""
        return seal(standing, self.title, slot_of(standing, self.notebook, self.cell).basis)

    @property
    def points_note(self) -> str:
        """For the key, whose parts are separated by dots: 1.5 points are written 1p5."""
        return f"{short_digest(self.title)}_{self.points:g}".replace(".", "p")

    def points_in(self, key: str) -> float | None:
        """What the question was worth when that key was exported."""
        note = re.search(rf"\.{short_digest(self.title)}_(\d+(?:p\d+)?)(?:\.|$)", key)
        return float(note[1].replace("p", ".")) if note else None

    def value_seal(self, standing: Standing, points: float | None, by_hand: bool) -> str:
        return seal(standing, self.title, as_shown(points), by_hand)


def question_columns(master: Master) -> list[QuestionColumn]:
    return [
        QuestionColumn(notebook.name, cell.id, float(cell.points))
        for notebook in master.notebooks
        for cell in notebook.graded_cells
    ]


def totals_of(standing: Standing) -> dict[str, float | None]:
    """The computed columns in which someone might type a mark."""
    return {"score": standing.score, "out_of_20": standing.out_of_20}


def import_key(standing: Standing, columns: list[QuestionColumn], of_remarks: list[str]) -> str:
    """With it, an edited cell is told from one that is merely out of date, here or on another laptop."""
    seals = [seal(standing, title, as_shown(total)) for title, total in totals_of(standing).items()]
    for column in columns:
        seals += [column.points_note, column.answer_seal(standing)]
        seals.append(column.value_seal(standing, column.value(standing), column.is_by_hand(standing)))
    return ".".join(dict.fromkeys(["key", *seals, *of_remarks]))
