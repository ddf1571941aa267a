"""The page on which JupyterLab opens: each lesson, then the exercises that name it."""

import re
from pathlib import Path
from urllib.parse import quote

from regression_language import N_, students

from ..model.course import Course
from ..model.master import holds_lessons, read_source

_OPENING = N_(
    "Click on a title to open its notebook, then run its cells with **Shift + Enter**. "
    "Read each lesson before you do its exercises."
)
_PRACTICE = N_(
    "Nothing is marked here. Under an answer, write `hint()` for a nudge, or `solution()` for the worked "
    "answer. At the end of each notebook, `summary()` says where you stand."
)


def page_name() -> str:
    return students.gettext("START.md")


def _opening_text(path: Path) -> str:
    texts = (cell["source"] for cell in read_source(path)["cells"] if cell["cell_type"] == "markdown")
    return next(texts, "")


def _link(path: Path) -> str:
    heading = re.match(r"# (.+)", _opening_text(path))
    title = re.sub(r"([\[\]])", r"\\\1", heading[1] if heading else path.stem)
    return f"[{title}]({quote(path.parent.name)}/{quote(path.name)})"


def last_lesson_named(exercise: Path, lessons: list[Path]) -> Path | None:
    """An exercise stands beside the last of the lessons that its first cell links to."""
    text = _opening_text(exercise)
    return next((lesson for lesson in reversed(lessons) if f"/{lesson.name}" in text), None)


def page(course: Course, practice: bool) -> str:
    lessons, exercises = list[Path](), list[Path]()
    for assignment in course.assignments():
        (lessons if holds_lessons(course, assignment) else exercises).extend(
            course.source_notebooks(assignment)
        )
    after: dict[Path | None, list[str]] = {lesson: [] for lesson in [*lessons, None]}
    for exercise in exercises:
        after[last_lesson_named(exercise, lessons)].append(_link(exercise))
    lines = [students.gettext("# Where to start"), "", students.gettext(_OPENING), ""]
    lines += [students.gettext(_PRACTICE) if practice else "", ""]
    if lessons:
        lines += [students.gettext("| Read | Then do |"), "|:--|:--|"]
        lines += [f"| **{_link(lesson)}** | {'<br>'.join(after[lesson])} |" for lesson in lessons]
    return "\n".join([*lines, "", *(f"- {link}" for link in after[None]), ""])
