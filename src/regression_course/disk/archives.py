"""Lists the files of a folder or a zip, and of the zips inside, within a stated unpacked size."""

import contextlib
import datetime
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from . import windows
from .files import MEGABYTE, to_text

DEEPEST_ZIP = 3  # Moodle's zip, a student's zip in it, and the handout's in that.
MOST_FILES = 100_000  # A hundred for each of a thousand students.
CHECKPOINTS = ".ipynb_checkpoints"
_UTF8_NAME = 0x800  # Among the flags of a zip's member.
_CLUTTER = {
    "__MACOSX",
    "__pycache__",
    "regression_language",
    "regression_tutor",
    "regression_helpers",
    "regression_marking",
    "regression_practice",
    "Thumbs.db",
}
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    OSError,
    ValueError,
)


class TooLarge(Exception):
    pass


class Damaged(Exception):
    pass


@dataclass(frozen=True)
class Entry:
    """`parts` is a relative path that cannot leave the folder it is written to."""

    parts: tuple[str, ...]
    size: int
    _read: Callable[[], bytes]
    packed_at: datetime.datetime | None = None  # by the outermost zip, which gives no zone
    left_packed: str = ""  # why, for a zip that holds too much

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self) -> bytes:
        try:
            return self._read()
        except _ZIP_ERRORS as error:
            raise Damaged(f"it cannot be read or unpacked ({error})") from error


def is_clutter(parts: tuple[str, ...]) -> bool:
    """What systems and handouts leave beside the work, such as Jupyter's checkpoints."""
    return any(
        part in _CLUTTER or part.startswith(("._", ".ipynb_", ".DS_", ".git", ".venv")) for part in parts
    )


def is_checkpoint(parts: tuple[str, ...]) -> bool:
    """Jupyter's own copy of a notebook. It is no version of the work, but may hold what that has lost."""
    is_notebook = parts[-1].endswith(".ipynb")
    return is_notebook and parts[-2:-1] == (CHECKPOINTS,) and not is_clutter((*parts[:-2], parts[-1]))


def _packed_at(member: zipfile.ZipInfo) -> datetime.datetime | None:
    with contextlib.suppress(ValueError):
        return datetime.datetime(*member.date_time)
    return None


def _parts(name: str) -> tuple[str, ...]:
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return tuple(part.replace(":", "_") for part in parts if part.strip(". "))


def _member_name(member: zipfile.ZipInfo) -> str:
    has_utf8_flag = member.flag_bits & _UTF8_NAME
    if has_utf8_flag or member.filename.isascii():
        return member.filename
    return to_text(member.filename.encode("cp437", "replace"), ("utf-8", "cp850"))


class Unpacker:
    def __init__(self, limit_mb: float, most_files: float = MOST_FILES) -> None:
        self._limit_mb, self._most_files, self._size, self._count = limit_mb, most_files, 0, 0

    def share(self, limit_mb: float, most_files: float) -> "Unpacker":
        """Another, with these limits, or with the room that is left here if that is less."""
        room_mb, room = self._limit_mb - self._size / MEGABYTE, self._most_files - self._count
        return Unpacker(min(limit_mb, room_mb), min(most_files, room))

    def counted(self, entries: list[Entry]) -> list[Entry]:
        entries = [
            entry
            for entry in entries
            if entry.parts and (is_checkpoint(entry.parts) or not is_clutter(entry.parts))
        ]
        self._size += sum(entry.size for entry in entries)
        self._count += len(entries)
        if self._size > self._limit_mb * MEGABYTE or self._count > self._most_files:
            raise TooLarge(
                f"unpacked, it is over the limit of {self._limit_mb:g} MB or {self._most_files} files"
            )
        return entries

    def folder(self, folder: Path) -> list[Entry]:
        """Links are not followed: one could point at a classmate's work, or at the solutions."""
        folder = windows.extended(folder)

        def entry(path: Path) -> Entry:
            def refuse() -> bytes:
                raise Damaged("it is a link, not a file")

            parts = _parts(path.relative_to(folder).as_posix())
            return Entry(parts, path.lstat().st_size, refuse if path.is_symlink() else path.read_bytes)

        paths = [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
        paths.sort(key=lambda path: path.parts)  # Windows would sort the paths themselves in another order.
        return self.counted([entry(path) for path in paths])

    def archive(self, file: Path | IO[bytes], prefix: tuple[str, ...] = ()) -> list[Entry]:
        try:
            archive = zipfile.ZipFile(file)
        except _ZIP_ERRORS as error:
            raise Damaged("it is not a zip file, or it is cut short") from error

        def entry(member: zipfile.ZipInfo) -> Entry:
            def read() -> bytes:
                with archive.open(member) as content:
                    return content.read(member.file_size + 1)

            return Entry(prefix + _parts(_member_name(member)), member.file_size, read, _packed_at(member))

        return self.counted([entry(member) for member in archive.infolist() if not member.is_dir()])

    def opened(self, entry: Entry, depth: int) -> list[Entry] | None:
        """The files of an entry that is a zip, if it opens."""
        if not entry.name.lower().endswith(".zip") or depth >= DEEPEST_ZIP:
            return None
        folder = (*entry.parts[:-1], entry.parts[-1][:-4].strip(". ") or "zip")
        try:
            inner = self.archive(io.BytesIO(entry.read()), folder)
        except Damaged:
            return None
        return [replace(each, packed_at=entry.packed_at or each.packed_at) for each in inner]

    def expand(self, entries: list[Entry], depth: int = 0) -> Iterator[Entry]:
        """The entries, each zip replaced by its files. One that does not open stays as it is."""
        for entry in entries:
            inner = self.opened(entry, depth)
            yield from [entry] if inner is None else self.expand(inner, depth + 1)
