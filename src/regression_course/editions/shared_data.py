"""Data that several notebooks share stand once, in a module beside them that their data cells import.

Students get the values themselves. A copy then shows which numbers it was worked on, and needs no file.
"""

import re
import runpy
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from regression_tutor.values import encode

from ..model.errors import CourseError
from ..model.notebook import as_code

_IMPORT = re.compile(r"^from (\w+) import (\w+(?:, *\w+)*) *$", re.MULTILINE)
_ENDS_WITH_IMPORT = re.compile(r"^(import|from) .*\n\Z", re.MULTILINE)


def _values(module: Path) -> dict[str, Any]:
    try:
        return runpy.run_path(str(module))
    except Exception as error:
        raise CourseError(f"{module} fails: {error!r}") from error


def write_out(stored: NotebookNode, folder: Path) -> None:
    """Replace each import from such a module by the assignments that it stands for."""
    code = [cell for cell in stored.cells if cell.cell_type == "code"]
    data = "\n".join(cell.source for cell in code if "parameters" in cell.metadata.get("tags", []))
    paths = (folder / f"{module}.py" for module, _ in _IMPORT.findall(data))
    modules = {path.stem: _values(path) for path in paths if path.is_file()}

    def assignments(found: re.Match[str]) -> str:
        values, names = modules.get(found[1], {}), re.findall(r"\w+", found[2])
        if any(name not in values or callable(values[name]) for name in names):
            return found[0]
        gap = "\n" if _ENDS_WITH_IMPORT.search(found.string[: found.start()]) else ""
        try:
            return gap + "\n".join(f"{name} = {as_code(encode(values[name]))}" for name in names)
        except ValueError:  # Such as a DataFrame: it stays an import.
            return found[0]

    for cell in code:
        cell.source = _IMPORT.sub(assignments, cell.source)
