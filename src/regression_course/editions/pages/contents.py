"""The order of study, read from the notebooks that the site holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ...model.course import Course
from ..site.folders import FILES, SiteFolder
from ..study_order import last_lesson_named
from . import storage_keys
from .statement import NUMBERED, notebook_address


@dataclass(frozen=True)
class ListedPage:
    """One notebook of the site."""

    folder: SiteFolder
    path: str  # under `FILES`
    title: str
    has_page: bool
    key: str  # of its answers in a browser

    @property
    def address(self) -> str:
        page = quote(self.path.removesuffix(".ipynb"))
        return f"{page}.html" if self.has_page else notebook_address(self.path)

    @property
    def number_and_name(self) -> tuple[str, str]:
        """`Leçon 1 · Le modèle` in two."""
        found = re.fullmatch(f"{NUMBERED}(.+)", self.title)
        return (found[1], found[2]) if found else ("", self.title)


@dataclass
class StudyStep:
    lesson: ListedPage | None  # None for the exercises that name no lesson
    exercises: list[ListedPage] = field(default_factory=list)


def entries(course: Course, site: Path, folder: SiteFolder) -> list[ListedPage]:
    keys, listed = storage_keys.of(course, folder), []
    for path, title in folder.titles.items():
        page = PurePosixPath(path).with_suffix(".html")
        key = keys.get(page.stem, path.removesuffix(".ipynb"))
        listed.append(ListedPage(folder, path, title, (site / page).is_file(), key))
    return listed


def steps(course: Course, site: Path, folders: Sequence[SiteFolder]) -> list[StudyStep]:
    everything = [entry for folder in folders for entry in entries(course, site, folder)]
    found = {
        site / FILES / entry.path: StudyStep(entry) for entry in everything if entry.folder.holds_lessons
    }
    others = StudyStep(None)
    for entry in (entry for entry in everything if not entry.folder.holds_lessons):
        lesson = last_lesson_named(site / FILES / entry.path, list(found))
        (found[lesson] if lesson else others).exercises.append(entry)
    return [*found.values(), *([others] if others.exercises else [])]
