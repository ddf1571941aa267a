"""Reads exams/NAME.toml. Each mistake is reported with its line."""

import contextlib
import difflib
import math
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...disk import files
from ...model.course import Course
from ...model.errors import CourseError
from ...model.master import exam_file, holds_lessons

LARGEST_KB, LARGEST_TOTAL = 100, 1000
_EXAMPLES = {
    "title": '"Partiel de mars"',
    "header": '"Faculté des sciences, 1 h 30"',
    "total": "20",
    "reminders": "false",
    "parts": '["seance5/ex4:a,b,c", "mais/m3"]',
}
_ENTRY = re.compile(r"(?:source/)?([^/:]+?)\s*/\s*([^/:]+?)(?:\.ipynb)?\s*(?::(.*))?")
_STRING_OR_COMMENT = re.compile(r'''"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*''')


@dataclass(frozen=True)
class FileLine:
    file: str
    line: int

    def error(self, problem: str) -> CourseError:
        return CourseError(f"{self.file}, line {self.line}: {problem}")


class Mistakes:
    """Gathers them, so that they are all told at once."""

    def __init__(self) -> None:
        self._found: list[str] = []

    @contextlib.contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except CourseError as error:
            self._found.append(str(error))

    def refuse_if_any(self) -> None:
        if self._found:
            raise CourseError("\n".join(self._found))


@dataclass(frozen=True)
class ListedExercise:
    """One item of `parts`."""

    path: Path  # of the source notebook
    letters: list[str]  # Empty for all that can be asked on paper.
    place: FileLine

    @property
    def assignment(self) -> str:
        return self.path.parent.name

    @property
    def address(self) -> str:
        return f"{self.assignment}/{self.path.stem}"


@dataclass(frozen=True)
class Exam:
    name: str
    title: str
    header: str
    total: float | None  # None keeps the exercises' own points.
    has_reminders: bool
    entries: list[ListedExercise]
    place_of_total: FileLine


class _Text:
    """tomllib tells the line of bad syntax, but not that of a key or a value."""

    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text

    def _at(self, position: int) -> FileLine:
        return FileLine(self.file, self.text.count("\n", 0, position) + 1)

    def _start_of(self, key: str) -> int:
        found = re.search(rf"""^[ \t\[]*["']?{re.escape(key)}["']?[ \t]*[=\].]""", self.text, re.MULTILINE)
        return found.start() if found else len(self.text.rstrip())

    def key(self, key: str) -> FileLine:
        return self._at(self._start_of(key))

    def item(self, rank: int) -> FileLine:
        """Of `parts`."""
        found = _STRING_OR_COMMENT.finditer(self.text, self.text.find("[", self._start_of("parts")))
        return self._at([each.start() for each in found if each[0][0] != "#"][rank])

    def parsed(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause, _, where = str(error).partition(" (at ")
            lines, number = self.text.rstrip().split("\n"), re.match(r"line (\d+)", where)
            line = min(int(number[1]), len(lines)) if number else len(lines)
            advice = 'Text goes between straight quotes ("), a list has commas between its items, '
            problem = f"{cause}, in `{lines[line - 1].strip()[:80]}`. {advice}and a number has a point."
            raise FileLine(self.file, line).error(problem) from error


def _notebook(course: Course, assignment: str, name: str, place: FileLine) -> Path:
    try:
        paths = course.source_notebooks(assignment)
    except CourseError as error:
        raise place.error(str(error)) from error
    if holds_lessons(course, assignment):
        raise place.error(f"{assignment} holds lessons, which carry no points.")
    found = [path for path in paths if path.stem == name]
    found = found or [path for path in paths if path.stem.casefold().startswith(f"{name.casefold()}_")]
    if len(found) != 1:
        problem = "could be any of" if found else f"is not in {assignment}, which has"
        raise place.error(f"{name} {problem}: {', '.join(path.stem for path in found or paths)}.")
    return found[0]


def _entry(course: Course, item: str, place: FileLine) -> ListedExercise:
    written = _ENTRY.fullmatch(item.strip().replace("\\", "/"))
    letters = re.findall(r"[^\s,;)]+", (written[3] or "").casefold()) if written else []
    if not written or (written[3] is not None and not letters):
        raise place.error(f'write {item!r} like "seance5/ex4", or like "seance5/ex4:a,b" for some parts.')
    if twice := [letter for letter in letters if letters.count(letter) > 1]:
        raise place.error(f"{item!r} lists {twice[0]} twice.")
    return ListedExercise(_notebook(course, written[1], written[2], place), letters, place)


def _is_valid(key: str, value: object) -> bool:
    match key, value:
        case ("header", str()) | ("reminders", bool()):
            return True
        case "title", str(title):
            return bool(title.strip())
        case "total", int(total) | float(total) if not isinstance(total, bool):
            return 0 < total <= LARGEST_TOTAL and math.isclose(total, round(total, 2))
        case "parts", list(items):
            return bool(items) and all(isinstance(item, str) for item in items)
    return False


def _check(key: str, settings: dict[str, Any], place: FileLine) -> None:
    if key not in _EXAMPLES:
        near = difflib.get_close_matches(key.casefold(), _EXAMPLES, 1)
        advice = f"Did you mean {near[0]}?" if near else f"The settings are: {', '.join(_EXAMPLES)}."
        raise place.error(f"{key} is no setting of an exam. {advice}")
    if key not in settings:
        raise place.error(f"the file ends with no {key}. Add a line like {key} = {_EXAMPLES[key]}")
    if not _is_valid(key, settings[key]):
        raise place.error(f"{key} cannot be {settings[key]!r}. Write it like {key} = {_EXAMPLES[key]}")


def _find(course: Course, typed: str) -> Path:
    name = Path(typed).name.removesuffix(".toml")
    exams = sorted(path.stem for path in (course.root / "exams").glob("[!.]*.toml"))
    if name not in exams:  # By its exact letters, which a Mac or Windows would not mind.
        sample = "".join(f"\n    {key} = {_EXAMPLES[key]}" for key in ("title", "header", "total", "parts"))
        advice = f"The exams are: {', '.join(exams)}." if exams else f"Write it like this:{sample}"
        raise CourseError(f"There is no exams/{name}.toml. {advice}")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,60}", name):
        raise CourseError(f"Rename exams/{name}.toml: use letters without accents, digits, _ and -.")
    if name.casefold() in map(str.casefold, course.assignments()):
        raise CourseError(f"Rename exams/{name}.toml: a folder of source/ has that name.")
    return exam_file(course, name)


def read(course: Course, name: str) -> Exam:
    path = _find(course, name)
    if path.stat().st_size > LARGEST_KB * 1024:
        raise CourseError(f"exams/{path.name} is larger than {LARGEST_KB} KB, the limit for an exam's file.")
    content = files.to_text(path.read_bytes()).replace("\u00a0=", " =").replace("=\u00a0", "= ")
    text = _Text(f"exams/{path.name}", "\n".join(content.splitlines()))
    settings, entries = text.parsed(), list[ListedExercise]()
    mistakes = Mistakes()
    for key in dict.fromkeys([*settings, "title", "parts"]):
        with mistakes.noting():
            _check(key, settings, text.key(key))
    for rank, item in enumerate(settings["parts"] if _is_valid("parts", settings.get("parts")) else []):
        with mistakes.noting():
            entry = _entry(course, item, text.item(rank))
            if any(other.path == entry.path for other in entries):
                raise entry.place.error(f"{entry.address} is there twice. List all its parts in one item.")
            entries.append(entry)
    mistakes.refuse_if_any()
    title, header = " ".join(settings["title"].split()), settings.get("header", "").strip()
    has_reminders = settings.get("reminders", True)
    return Exam(path.stem, title, header, settings.get("total"), has_reminders, entries, text.key("total"))
