"""Where an exam's marks sheet is, and the titles of its columns in the staff's language."""

from pathlib import Path

from regression_language import N_, staff

from ..model.course import Course
from ..model.master import Master
from ..model.staff_words import figure

ABSENCE = "ABS"
STUDENT, NAME, NUMBER = N_("Student"), N_("Name"), N_("Student number")


def sheet_path(course: Course, exam: str) -> Path:
    return course.root / "paper" / exam / "notes.xlsx"


def exercise_titles(master: Master) -> list[str]:
    return [
        staff.gettext(
            "Exercise {number} · {title} (out of {points})",
            number=number,
            title=each.title,
            points=figure(each.points),
        )
        for number, each in enumerate(master.notebooks, 1)
    ]


def total_title(master: Master) -> str:
    return staff.gettext("Total (out of {points})", points=figure(master.points))
