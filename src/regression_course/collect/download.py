"""What `collect` is given: its files, whether they are this assignment's, and their dates."""

import datetime
import math
import zoneinfo
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..disk.archives import Damaged, Entry, TooLarge, Unpacker
from ..disk.files import MEGABYTE
from ..grade.recognise.inventory import Recogniser
from ..grade.recognise.notebook_file import read_cells
from ..model.course import Course
from ..model.errors import CourseError
from ..model.settings import Limits
from . import moodle

SAMPLE = 25  # Senders enough to tell whose zip it is, and quick to read.
MOST_FILES_OF_ONE_ZIP = 5000  # A student's. More is a whole library, which is slow to file.


def _unlimited() -> Unpacker:
    """For listing files, which reads none of them."""
    return Unpacker(math.inf, math.inf)


def _unpacked(entries: list[Entry], whole: Unpacker, limits: Limits, depth: int = 0) -> Iterator[Entry]:
    """Each zip has limits of its own. One that is over them stays packed, and leaves the others room."""
    for entry in entries:
        try:
            inner = list(whole.share(limits.submission_mb, MOST_FILES_OF_ONE_ZIP).expand([entry], depth))
        except TooLarge as cause:
            inner = [] if moodle.origin(entry.parts) else _unlimited().opened(entry, depth) or []
            if any(moodle.origin(each.parts) for each in inner):  # It is Moodle's own, with the whole class.
                yield from _unpacked(whole.counted(inner), whole, limits, depth + 1)
            else:
                yield replace(entry, left_packed=str(cause))
        else:
            yield from inner if inner == [entry] else whole.counted(inner)


def _sender(entry: Entry) -> tuple[str, int | None]:
    """As far as the path tells, before any student is known."""
    origin = moodle.origin(entry.parts)
    return (origin.name, origin.number) if origin else ("/".join(entry.parts[:-1]) or entry.name, None)


def _by_sender(entries: list[Entry]) -> dict[tuple[str, int | None], list[Entry]]:
    found: dict[tuple[str, int | None], list[Entry]] = {}
    for entry in entries:
        found.setdefault(_sender(entry), []).append(entry)
    return found


def _heaviest(entries: list[Entry]) -> str:
    (name, _), own = max(_by_sender(entries).items(), key=lambda pair: sum(each.size for each in pair[1]))
    return f"The most comes from {name}: {sum(each.size for each in own) / MEGABYTE:.0f} MB."


def entries_of(course: Course, path: Path) -> list[Entry]:
    whole = Unpacker(course.limits.collection_mb)
    try:
        if path.is_dir():
            if course.root.is_relative_to(path.resolve()):
                raise CourseError(
                    f"{path} holds the course itself. Put the students' files in a folder of their own."
                )
            entries = _unlimited().folder(path)
        elif path.suffix.lower() == ".ipynb":
            entries = [Entry((path.name,), path.stat().st_size, path.read_bytes)]
        else:
            entries = _unlimited().archive(path, (path.stem,))
        entries = list(_unpacked(whole.counted(entries), whole, course.limits))
    except TooLarge as cause:
        raise CourseError(f"{path} was not collected: {cause}. {_heaviest(entries)}") from cause
    except Damaged as cause:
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
    by_sender = _by_sender(entries)
    sample = list(by_sender.values())[:: 1 + len(by_sender) // SAMPLE]
    owners = Counter(filter(None, (_owner(course, recogniser, own) for own in sample)))
    assignment = recogniser.master.assignment
    if owners.pop(assignment, 0) < owners.total():
        raise CourseError(
            f"{path} holds the notebooks of {owners.most_common(1)[0][0]}, not of {assignment}. "
            "Nothing was collected."
        )
