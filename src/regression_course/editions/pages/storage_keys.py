"""Where browsers keep each page's answers. A notebook keeps its key when it is renamed."""

import itertools
from pathlib import Path

import msgspec

from ...model import formats, renaming
from ...model.course import Course
from ..site.folders import SiteFolder


class _Published(msgspec.Struct):
    key: str
    cells: list[str]  # their digests


class _Record(formats.Versioned):
    """Of one folder. Like the students' answers, it outlives site/ and any notebook that is taken off."""

    notebooks: dict[str, _Published]


def _path(course: Course, folder: SiteFolder) -> Path:
    return course.root / "personal" / "pages" / f"{folder.name}.json"


def _read(course: Course, folder: SiteFolder) -> dict[str, _Published]:
    path = _path(course, folder)
    return formats.read(path, _Record).notebooks if path.is_file() else {}


def of(course: Course, folder: SiteFolder) -> dict[str, str]:
    """By the notebook's name."""
    return {name: published.key for name, published in _read(course, folder).items()}


def update(course: Course, folder: SiteFolder) -> None:
    before, now = _read(course, folder), renaming.contents_of(course.source_notebooks(folder.assignment))
    former = renaming.former_names({name: set(each.cells) for name, each in before.items()}, now)
    notebooks = {name: each for name, each in before.items() if name not in former.values()}
    taken = {each.key for each in before.values()}
    for name, cells in now.items():
        unused = (
            key for rank in itertools.count() if (key := f"{folder.name}/{name}{'~' * rank}") not in taken
        )
        notebooks[name] = _Published(
            before[former[name]].key if name in former else next(unused), sorted(cells)
        )
    formats.write(_path(course, folder), _Record(notebooks))
