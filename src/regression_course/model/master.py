"""An assignment as the build checked it. Every later stage works from this, not from source/."""

import contextlib
import json
from pathlib import Path

import msgspec

from ..disk import files
from ..disk.files import NotebookJson
from . import conflicts, formats, version1
from .course import Course
from .errors import CourseError
from .extras import sort_out
from .notebook import DataSet, Notebook

LESSON_TAG = "lesson"


class Master(formats.Versioned):
    assignment: str
    notebooks: list[Notebook]
    personal: bool
    data_digest: str  # of the files beside the notebooks, for students or for tests
    is_exam: bool = False  # It is sat on paper. Each "notebook" is an exercise, with one mark by hand.

    @property
    def points(self) -> float:
        return sum(notebook.points for notebook in self.notebooks)

    @property
    def personal_pools(self) -> dict[str, list[DataSet]]:
        """By notebook, the data sets that students get. Empty if they all get the sheet's."""
        return {notebook.name: notebook.pool for notebook in self.notebooks if self.personal}

    @staticmethod
    def path(course: Course, assignment: str) -> Path:
        return course.root / ".regcourse" / f"{assignment}.json"

    def save(self, course: Course) -> None:
        formats.write(self.path(course, self.assignment), self)

    @classmethod
    def load(cls, course: Course, assignment: str) -> "Master":
        master = cls.last_built(course, assignment)
        if master is None:
            if exam_file(course, assignment).is_file():
                raise CourseError(
                    f"{assignment} has not been printed here. Run `regcourse exam {assignment}`."
                )
            if holds_lessons(course, assignment):
                raise CourseError(f"{assignment} holds lessons, which carry no mark: nothing is handed in.")
            raise CourseError(f"{assignment} has not been built here. Run `regcourse build {assignment}`.")
        return master

    @classmethod
    def last_built(cls, course: Course, assignment: str) -> "Master | None":
        path = cls.path(course, assignment)
        if not path.is_file():
            return None
        return formats.read(path, Master, lambda content: _from_version_1(course, content))

    def refuse_if_exam(self) -> None:
        """For what works on files that students hand in."""
        if self.is_exam:
            raise CourseError(
                f"{self.assignment} is an exam on paper, with no file to hand in. Type its marks into "
                f"paper/{self.assignment}/notes.xlsx, then run `regcourse import {self.assignment}`."
            )

    def renamed_since(self, last: "Master | None") -> dict[str, str]:
        """The former name of each new notebook that has most of the cells of one that is gone."""

        def cells(notebook: Notebook) -> set[tuple[str, str]]:
            return {(cell.id, cell.source) for cell in notebook.cells}

        names, before = {each.name for each in self.notebooks}, last.notebooks if last else []
        gone, renamed = [old for old in before if old.name not in names], {}
        for new in (each for each in self.notebooks if each.name not in {old.name for old in before}):
            for old in [old for old in gone if len(cells(old) & cells(new)) > len(old.cells) / 2][:1]:
                renamed[new.name] = old.name
                gone.remove(old)
        return renamed

    def is_current(self, course: Course) -> bool:
        """Whether the notebooks that are wanted were built from source/ as it now is."""
        self.refuse_if_exam()
        built = {notebook.name: notebook.source_digest for notebook in self.notebooks}
        now = {path.stem: source_digest(path) for path in course.source_notebooks(self.assignment)}
        same = all(built.get(name) == now.get(name) for name in built | now if course.wants_notebook(name))
        return same and self.data_digest == sort_out(course, self.assignment).digest


class HandedOutPools(formats.Versioned):
    """The personal data sets that students have, by notebook. They outlive any build."""

    pools: dict[str, list[DataSet]]

    @staticmethod
    def path(course: Course, assignment: str) -> Path:
        return course.root / "personal" / f"{assignment}.json"

    @classmethod
    def load(cls, course: Course, assignment: str) -> "HandedOutPools":
        def migrated(content: bytes) -> HandedOutPools:
            return cls(msgspec.json.decode(content, type=dict[str, list[DataSet]]))

        path = cls.path(course, assignment)
        return formats.read(path, cls, migrated) if path.is_file() else cls({})


def exam_file(course: Course, name: str) -> Path:
    return course.root / "exams" / f"{name}.toml"


def read_source(path: Path) -> NotebookJson:
    """A source notebook, each cell's source as one string."""
    try:
        notebook: NotebookJson = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
            cell.setdefault("metadata", {})
    except (ValueError, KeyError, TypeError) as error:
        if line := conflicts.conflict_line(path.read_bytes()):
            raise CourseError(
                f"{path}, line {line}: it holds a merge conflict. {conflicts.ADVICE}"
            ) from error
        raise CourseError(f"{path} is not a readable notebook: {error!r}") from error
    return notebook


def holds_lessons(course: Course, assignment: str) -> bool:
    """Whether the folder's notebooks are lessons, which a cell tagged `lesson` makes them."""
    tagged = {
        path.name: any(LESSON_TAG in cell["metadata"].get("tags", []) for cell in read_source(path)["cells"])
        for path in course.source_notebooks(assignment)
    }
    if any(tagged.values()) and not all(tagged.values()):
        lesson, other = (next(name for name in tagged if tagged[name] is kind) for kind in (True, False))
        raise CourseError(
            f"In {assignment}, {lesson} has a cell tagged `{LESSON_TAG}` and {other} has none. "
            "Lessons carry no mark, so they need a folder of their own."
        )
    return all(tagged.values())


def _content(path: Path) -> list[tuple[str, object]]:
    return [(cell["source"], cell["metadata"].get("nbgrader")) for cell in read_source(path)["cells"]]


def source_digest(path: Path) -> str:
    """Changes with a notebook's content, and not when it is merely run and saved."""
    return files.digest(_content(path))


def _from_version_1(course: Course, content: bytes) -> Master:
    """It had one digest for all the sources. If that still holds, so does each of today's."""
    old = msgspec.json.decode(content, type=version1.MasterV1)
    notebooks, data = [notebook.migrated() for notebook in old.notebooks], ""
    paths = [course.folder("source") / old.assignment / f"{notebook.name}.ipynb" for notebook in notebooks]
    with contextlib.suppress(OSError, CourseError):
        data = sort_out(course, old.assignment).digest
        if files.digest({path.name: _content(path) for path in paths}, data) == old.source_digest:
            for notebook, path in zip(notebooks, paths, strict=True):
                notebook.source_digest = source_digest(path)
    return Master(old.assignment, notebooks, old.personal, data)
