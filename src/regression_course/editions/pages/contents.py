"""The order of study, read from the notebooks that the site holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ..site.folders import FILES, SiteFolder
from ..study_order import last_lesson_named
from .statement import NUMBERED, notebook_address


@dataclass(frozen=True)
class ListedPage:
    """One notebook of the site."""

    folder: SiteFolder
    path: str  # under `FILES`
    title: str
    has_page: bool

    @property
    def key(self) -> str:
        return self.path.removesuffix(".ipynb")

    @property
    def address(self) -> str:
        return f"{quote(self.key)}.html" if self.has_page else notebook_address(self.path)

    @property
    def number_and_name(self) -> tuple[str, str]:
        """`Leçon 1 · Le modèle` in two."""
        found = re.fullmatch(f"{NUMBERED}(.+)", self.title)
        return (found[1], found[2]) if found else ("", self.title)


@dataclass
class StudyStep:
    lesson: ListedPage | None  # None for the exercises that name no lesson
    exercises: list[ListedPage] = field(default_factory=list)


def entries(site: Path, folder: SiteFolder) -> list[ListedPage]:
    return [
        ListedPage(folder, path, title, (site / PurePosixPath(path).with_suffix(".html")).is_file())
        for path, title in folder.titles.items()
    ]


def steps(site: Path, folders: Sequence[SiteFolder]) -> list[StudyStep]:
    everything = [entry for folder in folders for entry in entries(site, folder)]
    found = {
        site / FILES / entry.path: StudyStep(entry) for entry in everything if entry.folder.holds_lessons
    }
    others = StudyStep(None)
    for entry in (entry for entry in everything if not entry.folder.holds_lessons):
        lesson = last_lesson_named(site / FILES / entry.path, list(found))
        (found[lesson] if lesson else others).exercises.append(entry)
    return [*found.values(), *([others] if others.exercises else [])]
