"""Every file received, kept once under its digest; and the names that files get in a folder."""

import hashlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from ..disk import files, windows
from ..disk.archives import Damaged, Entry
from ..model.course import Course
from ..model.errors import CourseError
from ..model.received import DOUBTS_FILE, Listing
from ..store.final.lateness import TIMESTAMP_FILE

LONGEST_NAME = 150  # In bytes. File systems take 255, and a rank may be added.
DEEPEST_PATH = 8  # Deeper than any package that a student writes, and within a path's length.
SECRET_FILE = "submission_secret.txt"  # By which nbgrader's exchange addresses feedback.
_RESERVED = (TIMESTAMP_FILE, SECRET_FILE, DOUBTS_FILE)  # A student must not date their own work.


def content_of(entry: Entry) -> bytes:
    try:
        return entry.read()
    except Damaged:
        return b""  # Its name is kept, so that grading reports it.


def _file_name(part: str) -> str:
    plain = "".join(char if char.isprintable() and char not in '<>"|?*' else "_" for char in part)
    short = plain.encode()[-LONGEST_NAME:].decode(errors="ignore")
    return windows.allowed_name(short) if windows.IS_HERE else short  # Elsewhere, `import aux` works.


class Names:
    """Paths that replace nothing, even where letter case does not count."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        for name in taken:
            self._take(PurePosixPath(name))

    def _take(self, path: PurePosixPath) -> str:
        self._files.add(str(path).casefold())
        self._folders.update(str(folder).casefold() for folder in path.parents)
        return str(path)

    def free(self, parts: Iterable[str]) -> str:
        *parents, name = map(_file_name, list(parts)[-DEEPEST_PATH:])
        folder = PurePosixPath()
        for parent in parents:
            while (
                str(folder / parent).casefold() in self._files or str(folder / parent).casefold() in _RESERVED
            ):
                parent += "_"
            folder /= parent
        path = wanted = folder / (f"student-{name}" if not parents and name.casefold() in _RESERVED else name)
        rank = 1
        while str(path).casefold() in self._files or str(path).casefold() in self._folders:
            path = folder / f"{wanted.stem} ({(rank := rank + 1)}){wanted.suffix}"
        return self._take(path)


class Storage:
    def __init__(self, course: Course, assignment: str) -> None:
        self.folder: Path = course.root / "received" / assignment

    def keep(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        if not (self.folder / digest).is_file():
            if not self.folder.exists():  # Students' work never goes into git.
                files.write(self.folder / ".gitignore", "*\n")
            files.write(self.folder / digest, content)
        return digest

    def keep_all(self, entries: Iterable[Entry]) -> Listing:
        """The same content under the same path, as when two of a group send it, is one file."""
        names = Names()
        found = dict.fromkeys((entry.parts, self.keep(content_of(entry))) for entry in entries)
        return {names.free(parts): digest for parts, digest in sorted(found)}

    def holds(self, listing: Listing) -> bool:
        return all((self.folder / digest).is_file() for digest in listing.values())

    def refuse_if_lost(self, listing: Listing) -> None:
        if not self.holds(listing):
            raise CourseError(
                f"{self.folder} has lost some files. Restore it from a backup, or collect each "
                "earlier download again."
            )

    def entries(self, listing: Listing) -> list[Entry]:
        self.refuse_if_lost(listing)
        paths = {name: self.folder / digest for name, digest in listing.items()}
        return [
            Entry(tuple(name.split("/")), path.stat().st_size, path.read_bytes)
            for name, path in paths.items()
        ]

    def write(self, folder: Path, listing: Listing) -> None:
        files.replace_folder(folder, {entry.name: entry.read() for entry in self.entries(listing)})
