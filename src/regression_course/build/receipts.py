"""What a build read, wrote and said, so that one which would do the same again can be skipped."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from ..disk import files
from ..disk.archives import is_clutter
from ..model.course import Course
from ..model.engine import code_digest
from ..model.hooks import Hooks
from ..model.master import HandedOutPools, Master
from ..store.gradebook import stored_cells


def _digest(places: Iterable[Path]) -> str:
    content = {}
    for place in places:
        for path in [place, *place.rglob("*")]:
            if path.is_file() and not is_clutter(path.relative_to(place).parts):
                content[str(path)] = hashlib.sha256(path.read_bytes()).hexdigest()
    return files.digest(content)


def _named_files(course: Course, settings: Mapping[str, object]) -> Iterator[Path]:
    """Such as a header, which may lie anywhere."""
    for value in settings.values():
        if isinstance(value, Mapping):
            yield from _named_files(course, value)
        elif isinstance(value, str) and value.endswith((".ipynb", ".yml", ".yaml")):
            yield course.root / value


class Receipt:
    """Take it before building into `folder`, so that a source edited meanwhile is built again."""

    def __init__(self, course: Course, folder: Path, *options: bool | None) -> None:
        self._course, self._folder, self.archive = course, folder, folder.with_name(f"{folder.name}.zip")
        self._is_release = folder.parent == course.folder("release")
        # What a graded build says is not for students, and practice writes only to its own folder.
        shelf = course.root / ".regcourse" if self._is_release else folder.parent
        self._path = shelf / f".{folder.name}.receipt"
        read = [
            course.folder("source") / folder.name,
            *course.root.glob("*.py"),
            course.root / "autotests.yml",
            *_named_files(course, course.config),
        ]
        self._inputs = files.digest(code_digest(), repr(course.config), options, _digest(read))

    def _state(self) -> str:
        course, assignment = self._course, self._folder.name
        written, cells = [self._folder, self.archive], []
        if self._is_release:
            written += [master := Master.path(course, assignment), HandedOutPools.path(course, assignment)]
            cells = stored_cells(course, assignment) if master.is_file() else []
        return files.digest(self._inputs, _digest(written), cells)

    def still_true(self) -> list[str] | None:
        """What the last build said, if nothing that it read or wrote has changed since."""
        try:
            state, said = msgspec.json.decode(self._path.read_bytes(), type=tuple[str, list[str]])
        except (OSError, msgspec.DecodeError):
            return None
        has_hooks = Hooks(self._course, "GenerateAssignment", self._folder.name).are_set
        return said if state == self._state() and not has_hooks else None

    def sign(self, said: list[str]) -> None:
        files.write(self._path, msgspec.json.encode((self._state(), said)))
