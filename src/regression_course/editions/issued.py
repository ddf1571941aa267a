"""Which sets of numbers have gone out, so that an exam and the other editions never share one."""

import json
from collections.abc import Iterable
from pathlib import Path

from ..disk import files
from ..model import formats
from ..model.course import Course
from ..model.master import HandedOutPools
from ..model.notebook import DataSet


class ExamNumbers(formats.Versioned):
    """An exam's numbers as they were printed. They outlive any edit."""

    versions: int
    sets: dict[str, list[DataSet]]  # by `assignment/notebook`, one for each version

    @staticmethod
    def path(course: Course, exam: str) -> Path:
        return course.root / "personal" / "exams" / f"{exam}.json"


class _Drawn(formats.Versioned):
    fingerprints: list[str]


def fingerprint(data: DataSet) -> str:
    """The same for 2 and 2.0, which print alike."""
    return files.digest(json.loads(json.dumps(data), parse_int=float))[:16]


def _of_all(pools: Iterable[dict[str, list[DataSet]]]) -> set[str]:
    return {fingerprint(data) for pool in pools for sets in pool.values() for data in sets}


def _folder(course: Course) -> Path:
    return course.root / ".regcourse" / "drawn"


def note(course: Course, drawn_for: str, sets: Iterable[DataSet]) -> None:
    """Once a notebook is mended, its rule may no longer give what it gave."""
    path = _folder(course) / f"{drawn_for}.json"
    before = set(formats.read(path, _Drawn).fingerprints) if path.is_file() else set()
    if new := set(map(fingerprint, sets)) - before:
        formats.write(path, _Drawn(sorted(before | new)))


def in_exams(course: Course) -> set[str]:
    paths = ExamNumbers.path(course, "any").parent.glob("[!.]*.json")
    return _of_all(formats.read(path, ExamNumbers).sets for path in paths)


def anywhere(course: Course) -> set[str]:
    """Whatever the notebook, since one may have been renamed or copied."""
    personal = (course.root / "personal").glob("[!.]*.json")
    drawn = (formats.read(path, _Drawn) for path in _folder(course).glob("[!.]*.json"))
    handed_out = _of_all(HandedOutPools.load(course, path.stem).pools for path in personal)
    return in_exams(course).union(handed_out, *(each.fingerprints for each in drawn))
