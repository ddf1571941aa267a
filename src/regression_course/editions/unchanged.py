"""What need not be built again, because nothing that it was made from has changed."""

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from regression_language import students

from ..disk import files
from ..disk.archives import is_clutter
from ..model.course import Course
from ..model.engine import code_digest
from ..model.extras import sort_out
from ..model.hooks import Hooks
from ..model.master import HandedOutPools, Master
from ..store.gradebook import stored_cells


def _digest(places: Iterable[Path], without: Iterable[Path] = ()) -> str:
    """By names within each place, so that it holds for a course folder that was moved."""
    content, left_out = [], set(without)
    for place in places:
        for path in sorted({place, *place.rglob("*")} - left_out):
            if path.is_file() and not is_clutter(path.relative_to(place).parts):
                name = path.relative_to(place.parent).as_posix()
                content.append((name, hashlib.sha256(path.read_bytes()).hexdigest()))
    return files.digest(content)


def _named_files(course: Course, settings: Mapping[str, object]) -> Iterator[Path]:
    """Such as a header, which may lie anywhere."""
    for value in settings.values():
        if isinstance(value, Mapping):
            yield from _named_files(course, value)
        elif isinstance(value, str) and value.endswith((".ipynb", ".yml", ".yaml")):
            yield course.root / value


def _common_inputs(course: Course) -> str:
    """What every notebook is built from: our code, and the teacher's settings and modules."""
    read = [*sorted(course.root.glob("*.py")), course.root / "autotests.yml"]
    read += _named_files(course, course.config)
    # Merely looking at a section of the configuration adds it, empty.
    settings = {name: repr(section) for name, section in course.config.items() if section != {}}
    return files.digest(code_digest(), settings, students.language, _digest(read))


class NotebookResults:
    """What each notebook's maker last returned. Open it first, so that a later edit is not missed."""

    def __init__(self, course: Course, makers: Mapping[Path, Callable[..., object]], option: bool) -> None:
        common, self._entries = _common_inputs(course), dict[Path, tuple[Path, bytes]]()

        @functools.cache
        def beside(folder: Path) -> list[str]:
            """Which files go out depends on all the notebooks."""
            others = _digest([folder], without=course.source_notebooks(folder.name))
            return [others, sort_out(course, folder.name).digest]

        for path, maker in makers.items():
            function = maker.func if isinstance(maker, functools.partial) else maker
            name = f"{function.__module__}.{function.__name__}".removeprefix(f"{__package__}.")
            inputs = files.digest(
                common, beside(path.parent), _digest([path]), pickle.dumps(maker).hex(), option
            )
            place = course.root / ".regcourse" / "built" / path.parent.name / f"{path.stem}.{name}"
            self._entries[path] = place, inputs.encode()

    def still_true(self) -> dict[Path, Any]:
        found = {}
        for path, (place, inputs) in self._entries.items():
            with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError), place.open("rb") as kept:
                if kept.read(len(inputs)) == inputs:
                    found[path] = pickle.load(kept)
        return found

    def keep(self, results: Mapping[Path, object]) -> None:
        for path, result in results.items():
            place, inputs = self._entries[path]
            files.write(place, inputs + pickle.dumps(result))


class LastBuild:
    """Of a whole handout. Open it before building into `folder`, so that a later edit is not missed."""

    def __init__(self, course: Course, folder: Path, *options: bool | None) -> None:
        self._course, self._folder, self.archive = course, folder, folder.with_name(f"{folder.name}.zip")
        self._is_release = folder.parent == course.folder("release")
        self._path = course.root / ".regcourse" / "built" / folder.name / folder.parent.name
        self._inputs = [_common_inputs(course), _digest([course.folder("source") / folder.name]), options]

    def _state(self) -> str:
        course, assignment = self._course, self._folder.name
        written, cells = [self._folder, self.archive], []
        if self._is_release:
            written += [master := Master.path(course, assignment), HandedOutPools.path(course, assignment)]
            cells = stored_cells(course, assignment) if master.is_file() else []
        return files.digest(self._inputs, _digest(written), cells)

    def still_true(self) -> list[str] | None:
        """What it said, if nothing that it read or wrote has changed since."""
        try:
            state, said = msgspec.json.decode(self._path.read_bytes(), type=tuple[str, list[str]])
        except (OSError, msgspec.DecodeError):
            return None
        has_hooks = Hooks(self._course, "GenerateAssignment", self._folder.name).are_set
        return said if state == self._state() and not has_hooks else None

    def keep(self, said: list[str]) -> None:
        files.write(self._path, msgspec.json.encode((self._state(), said)))
