"""What an exam's rows have besides marks: a name to check, an absence, a total."""

import math
import re

from regression_tutor.personal import normalised
from regression_tutor.text import simplified

from ...collect.identity import words
from ...store.final.copies import parse_mark
from ...store.final.standing import Standing
from ...store.judgements.editing import slot_of
from ..exam_columns import ABSENCE
from ..question_columns import KEY_COLUMN, as_shown
from .marks import MarkReader
from .rows import BadRow, SheetRow

_ABSENT = {ABSENCE.casefold(), "absent", "absente"}


def _refuse_if_anothers(standing: Standing, row: SheetRow) -> None:
    """The marker goes by the name on the paper, so it must be that of the id beside it."""
    person, name, number = standing.person, row.get("name", ""), row.get("number", "")
    legible = re.sub(r"\S*\?\S*", "", name)  # Excel's CSV has ? for a letter that its code page lacks.
    fewer, more = sorted([set(words(legible)), set(words(person.name))], key=len)
    if not fewer <= more or (number and person.number and normalised(number) != normalised(person.number)):
        written = f"{name} {number}".strip()
        raise BadRow(f"{person.id} is {person.name}, and not {written}. Sort whole rows, and not one column")


def _refuse_other_total(total: str, marks: list[str]) -> None:
    try:
        is_sum = as_shown(parse_mark(total, math.inf)) == as_shown(
            math.fsum(parse_mark(mark, math.inf) or 0 for mark in marks)
        )
    except ValueError:
        is_sum = False
    if not (is_sum and any(marks)):
        raise BadRow(f"its total, {total[:40]}, is not the sum of its marks. Type a mark for each exercise")


class ExamMarkReader(MarkReader):
    def _read_absence(self, standing: Standing, marks: list[str]) -> list[str]:
        if any(mark and simplified(mark) not in _ABSENT for mark in marks):
            return [f"it has both {ABSENCE} and marks. Type 0 for an exercise that was not done"]
        if standing.current_copies and not self.replacing:
            return [f"conflict: {ABSENCE} in the file, and marks here"]
        self.absences += [slot_of(standing, column.notebook, column.cell) for column in self.columns]
        return []

    def read_row(self, standing: Standing, row: SheetRow) -> list[str]:
        titles, total = [column.title.casefold() for column in self.columns], row.get("total", "")
        marks = [row.get(title, "") for title in titles]
        _refuse_if_anothers(standing, row)
        if _ABSENT & set(map(simplified, [*marks, total])):
            return self._read_absence(standing, marks)
        # The sheet that a marker keeps still has the marks of an exercise that was cancelled since.
        cancelled = {f"{notebook}/{cell}": "" for notebook, cell in standing.cancelled}
        problems = super().read_row(standing, row if row.get(KEY_COLUMN) else row | cancelled)
        if total and not problems:
            _refuse_other_total(total, marks)
        return problems
