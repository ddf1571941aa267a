"""The pictures of a PDF or a quiz: found in the source, then kept under names made from their content."""

import base64
import re

from ..disk import files
from ..disk.files import NotebookJson
from ..model.cells import Cell
from ..model.course import Course
from ..model.master import read_source
from .pictures import ATTACHED

_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/svg+xml": ".svg"}
_SHOWN = {*_SUFFIXES.values(), ".jpeg"}


class PictureStore:
    """It reads the source, since the model and the handout leave out what only a solution shows."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.kept: dict[str, bytes] = {}
        self._folder = (course.folder("source") / assignment).resolve()
        self._attached: dict[tuple[str, str], NotebookJson] = {
            (path.stem, cell["source"]): cell.get("attachments", {})
            for path in course.source_notebooks(assignment)
            for cell in read_source(path)["cells"]
        }

    def keep(self, content: bytes, suffix: str) -> str:
        name = f"{files.digest(content.hex())}{suffix}"
        self.kept[name] = content
        return name

    def find(self, address: str, notebook: str = "", cell: Cell | None = None) -> str | None:
        """Keeps the picture that a cell shows at this address, and gives its name."""
        attachments = {**self._attached.get((notebook, cell.source), {}), **cell.attachments} if cell else {}
        bundle = attachments.get(address.removeprefix(ATTACHED), {})
        if embedded := re.fullmatch(r"data:(.+?);base64,(.+)", address):
            bundle = {embedded[1]: embedded[2]}
        for kind, suffix in _SUFFIXES.items():
            if data := "".join(bundle.get(kind, "")):
                return self.keep(data.encode() if "<svg" in data else base64.b64decode(data), suffix)
        path = (self._folder / address).resolve()
        if path.suffix.lower() in _SHOWN and path.is_relative_to(self._folder) and path.is_file():
            return self.keep(path.read_bytes(), path.suffix.lower())
        return None
