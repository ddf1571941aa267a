"""The files that only hidden tests use. They stand in a student's folder only while such a test runs."""

import contextlib
import importlib
import importlib.util
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath
from types import ModuleType

from ..disk import files
from ..model.mentions import module_names


def _move(name: str, origin: Path, target: Path) -> None:
    if (origin / name).exists():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (origin / name).replace(target / name)


def _rivals(name: str) -> list[str]:
    """What Python would import in place of this module."""
    if not name.endswith(".py"):
        return []
    compiled = PurePosixPath(name).parent / "__pycache__" / Path(importlib.util.cache_from_source(name)).name
    return [str(compiled), f"{name.removesuffix('.py')}/__init__.py"]


@contextlib.contextmanager
def lending(lent: Mapping[str, bytes], folder: Path, store: Path) -> Iterator[None]:
    """The grader's side. `store` is out of the student's reach, and holds their namesakes meanwhile."""
    tests, students = store / "tests", store / "student"
    places = {place for name in lent for place in (name, *_rivals(name))}
    parents = {folder / parent for place in places for parent in PurePosixPath(place).parents}
    new_folders = sorted((parent for parent in parents if not parent.exists()), reverse=True)
    for name, content in lent.items():
        if not (tests / name).exists():  # Otherwise it is as the last test left it.
            files.write(tests / name, content)
    for place in places:
        _move(place, folder, students)
        _move(place, tests, folder)
    try:
        yield
    finally:
        for place in places:
            with contextlib.suppress(OSError):  # Windows moves nothing that a test left open.
                _move(place, folder, tests)
                _move(place, students, folder)
        for parent in new_folders:
            with contextlib.suppress(OSError):
                parent.rmdir()


class LentModules:
    """The student's side. Python remembers a module by its name, whoever's file it came from."""

    def __init__(self, folder: str) -> None:
        self._folder, self._of_tests = folder, dict[str, ModuleType]()

    def _unload(self, lent: Collection[str]) -> dict[str, ModuleType]:
        unloaded, folder = {}, Path(self._folder).resolve()
        for path in map(PurePosixPath, lent):
            for depth, name in enumerate(module_names(path)):
                origin = getattr(sys.modules.get(name), "__file__", None)
                place = folder / path if depth else folder
                if origin and Path(origin).resolve().is_relative_to(place):
                    unloaded[name] = sys.modules.pop(name)
                    package, _, child = name.rpartition(".")
                    getattr(sys.modules.get(package), "__dict__", {}).pop(child, None)
        return unloaded

    @staticmethod
    def _load(modules: Mapping[str, ModuleType]) -> None:
        sys.modules.update(modules)
        for name, module in modules.items():
            package, _, child = name.rpartition(".")
            if package in sys.modules:
                setattr(sys.modules[package], child, module)
        importlib.invalidate_caches()

    @contextlib.contextmanager
    def in_place(self, lent: Collection[str]) -> Iterator[None]:
        students = self._unload(lent)
        self._load(self._of_tests)
        try:
            yield
        finally:
            self._of_tests = self._unload(lent)
            self._load(students)
