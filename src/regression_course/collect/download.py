"""What `collect` is given: its files, whether they are this assignment's, and their dates."""

import datetime
import zoneinfo
from collections import Counter
from pathlib import Path

from ..disk.archives import Damaged, Entry, TooLarge, Unpacker
from ..grade.recognise.inventory import Recogniser
from ..grade.recognise.notebook_file import read_cells
from ..model.course import Course
from ..model.errors import CourseError
from . import moodle

SAMPLE = 25  # Senders enough to tell whose zip it is, and quick to read.


def entries_of(course: Course, path: Path) -> list[Entry]:
    unpacker = Unpacker(course.limits.collection_mb)
    try:
        if path.is_dir():
            if course.root.is_relative_to(path.resolve()):
                raise CourseError(
                    f"{path} holds the course itself. Put the students' files in a folder of their own."
                )
            entries = unpacker.folder(path)
        elif path.suffix.lower() == ".ipynb":
            entries = [Entry((path.name,), path.stat().st_size, path.read_bytes)]
        else:
            entries = unpacker.archive(path, (path.stem,))
        entries = list(unpacker.expand(entries))
    except (TooLarge, Damaged) as cause:
        raise CourseError(f"{path} was not collected: {cause}.") from cause
    if not entries:
        raise CourseError(f"{path} holds no files.")
    return entries


def downloaded_at(entries: list[Entry], zone: str) -> datetime.datetime | None:
    """Moodle dates the members of its zip by the download, not by their submission."""
    times = [entry.packed_at for entry in entries if moodle.origin(entry.parts)]
    if not times or None in times:
        return None
    middle = sorted(filter(None, times))[len(times) // 2]
    return middle.replace(tzinfo=zoneinfo.ZoneInfo(zone)).astimezone(datetime.UTC)


def _owner(course: Course, recogniser: Recogniser, entries: list[Entry]) -> str:
    """The assignment that one sender's notebooks are of: this one if any is, and "" if nothing shows."""
    owner = ""
    for entry in (entry for entry in entries if ".ipynb" in entry.name.lower()):
        try:
            cells = read_cells(entry, course.limits)
        except Damaged:
            continue
        if recogniser.notebooks(entry.name, cells):
            return recogniser.master.assignment
        owner = owner or recogniser.other_assignment(cells)
    return owner


def refuse_if_foreign(course: Course, recogniser: Recogniser, path: Path, entries: list[Entry]) -> None:
    """A few students hand in the wrong file. When most do, it is the wrong zip."""
    by_sender: dict[object, list[Entry]] = {}
    for entry in entries:
        origin = moodle.origin(entry.parts)
        by_sender.setdefault(
            (origin.name, origin.number) if origin else entry.parts[:-1] or entry.name, []
        ).append(entry)
    sample = list(by_sender.values())[:: 1 + len(by_sender) // SAMPLE]
    owners = Counter(filter(None, (_owner(course, recogniser, own) for own in sample)))
    assignment = recogniser.master.assignment
    if owners.pop(assignment, 0) < owners.total():
        raise CourseError(
            f"{path} holds the notebooks of {owners.most_common(1)[0][0]}, not of {assignment}. "
            "Nothing was collected."
        )
