"""Reads an exam's marks sheet, in any language, as if it were an export."""

import re
from pathlib import Path

from regression_language import languages, staff
from regression_tutor.text import simplified

from ...collect.identity import words
from ...disk.sheets import Sheet
from ...model.errors import CourseError
from ...model.master import Master
from ..exam_columns import NAME, NUMBER, STUDENT, exercise_titles, total_title
from ..question_columns import question_columns

_WHO = {STUDENT: "student_id", NAME: "name", NUMBER: "number"}


def _gist(title: str) -> tuple[str, ...]:
    """Without what a spreadsheet may change, but with 2,5 apart from 25."""
    return simplified(title), *re.findall(r"\d+", title)


def _first_word(title: str) -> str:
    return re.sub(r"\d.*", "", "".join(words(title)[:1]))


class _Titles:
    def __init__(self, master: Master) -> None:
        self.ours: dict[tuple[str, ...], str] = {}
        self.for_exercises, self.for_totals = set[str](), set[str]()  # by their first word
        for language in languages():
            with staff.speaking(language):
                self.ours |= {_gist(staff.gettext(title)): column for title, column in _WHO.items()}
                exercises = zip(exercise_titles(master), question_columns(master), strict=True)
                self.ours |= {_gist(title): column.title for title, column in exercises}
                self.for_exercises.add(_first_word(exercise_titles(master)[0]))
                self.for_totals.add(_first_word(total_title(master)))

    def in_export(self, title: str) -> str:
        return self.ours.get(_gist(title), "total" if _first_word(title) in self.for_totals else title)


def _why_unfit(typed: str, master: Master) -> str:
    """A new title may be copied over the old one only where that leaves the marks on their own scale."""
    numbers, titles = re.findall(r"\d+(?:[.,]\d+)?", typed.replace(",", ".")), exercise_titles(master)
    for number, (title, exercise) in enumerate(zip(titles, master.notebooks, strict=True), 1):
        if numbers[1:] and [numbers[0], numbers[-1]] == [str(number), f"{exercise.points:g}"]:
            return f"the column “{typed}” is now “{title}”. If that is the same exercise, give it that title."
    return (
        f"the column “{typed}” is for other exercises or points than the exam now has: "
        f"“{'”, “'.join(titles)}”. If the papers were marked so, "
        f"put exams/{master.assignment}.toml back as it was, and print it again."
    )


def as_export(path: Path, sheet: Sheet, master: Master) -> Sheet:
    """Refuses a sheet that was made for another exam, or for other exercises or points."""
    titles, made_for = _Titles(master), master.assignment
    for number, row in enumerate(sheet):
        header = [titles.in_export(cell) for cell in row]
        if "student_id" not in header or "student_id" in row:
            named = (found[1] for cell in row if (found := re.search(r"\[([\w-]+)\]\s*$", cell)))
            made_for = next(named, made_for)
            continue
        if made_for != master.assignment:
            raise CourseError(f"{path} is the marks sheet of {made_for}, and not of {master.assignment}.")
        for typed, ours in zip(row, header, strict=True):
            if typed == ours and _first_word(typed) in titles.for_exercises:
                raise CourseError(f"{path}: {_why_unfit(typed, master)}")
        return [*sheet[:number], header, *sheet[number + 1 :]]
    return sheet
