"""Figures already drawn, shared by the workers and kept for the next run. Deleting them loses nothing."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from regression_language import students

from ..disk import files
from ..model.course import Course


@dataclass(frozen=True)
class FigureCache:
    folder: Path

    @classmethod
    def open(cls, course: Course, assignment: str, engine: str, afresh: bool) -> "FigureCache":
        """Other code may draw other figures, so each engine starts with an empty figures."""
        folder = course.root / ".regcourse" / "figures" / assignment / engine[:16]
        if afresh or not folder.is_dir():
            files.remove_folder(folder.parent)
        return cls(folder)

    def picture(self, description: str, render: Callable[[], bytes]) -> bytes:
        path = self.folder / f"{files.digest(description, students.language)[:32]}.png"
        with contextlib.suppress(OSError):
            return path.read_bytes()
        png = render()
        with contextlib.suppress(OSError):  # On Windows, another worker may be reading it.
            files.write(path, png)
        return png
