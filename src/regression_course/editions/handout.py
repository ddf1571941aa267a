"""The files of a handout: notebooks, the guide, and the packages that they import."""

import copy
import importlib.resources
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from regression_language import CATALOGUES, LANGUAGE_FILE, students
from regression_tutor.personal import DATA_FOLDER

from ..disk import files
from ..model.cells import Provided
from ..model.course import by_number
from ..model.notebook import Notebook
from ..running.syntax import only_displays
from . import guide, toolbox
from .prepare import stamp
from .rehearsal import Rehearsal


class Checked(NamedTuple):
    """A notebook that the build accepts, and its own files in the handout."""

    notebook: Notebook
    files: dict[str, bytes]
    warnings: list[str]


def common_files(packages: Iterable[str]) -> dict[str, bytes]:
    found = guide.files()
    for package in packages:
        folder = Path(str(importlib.resources.files(package)))
        catalogues = folder.glob(f"{CATALOGUES.name}/{students.language}.mo")
        for module in sorted([*folder.rglob("*.py"), *catalogues]):
            found[module.relative_to(folder.parent).as_posix()] = module.read_bytes()
    return found | {f"regression_language/{LANGUAGE_FILE}": students.language.encode()}


def _released(notebook: Notebook, sheet: Rehearsal | None) -> bytes:
    """With `sheet`, data tables are shown before anything is run."""
    cells = []
    for cell in map(copy.copy, notebook.cells):
        shows_data = isinstance(cell, Provided) and not re.search(r"tutor\.answer|figures", cell.source)
        outputs = sheet.shown(cell) if sheet and shows_data and only_displays(cell.source) else []
        only_tables = all("text/markdown" in output.get("data", {}) for output in outputs)
        stamp(cell, cell.released)
        cells.append(cell.as_json(cell.released, outputs if only_tables else []))
    # It decides whether a copy's 1,234 is a thousand, whatever the setting has since become.
    language = {"regcourse": {"language": students.language}} if notebook.labels else {}
    return files.notebook_json(cells, notebook.metadata | language)


def graded_files(notebook: Notebook, sheet: Rehearsal, personal: bool) -> dict[str, bytes]:
    if not (personal and notebook.pool):
        return {f"{notebook.name}.ipynb": _released(notebook, sheet)}
    return {
        f"{notebook.name}.ipynb": _released(notebook.personal_edition(), None),
        f"{DATA_FOLDER}/{notebook.name}.json": json.dumps(notebook.handed_out_pool).encode(),
    }


def pack(folder: Path) -> Path:
    """Write the handout's zip beside its folder, and return it. There, each notebook can run alone."""
    archive = folder.with_name(f"{folder.name}.zip")
    paths = sorted((path for path in folder.rglob("*") if path.is_file()), key=by_number)
    content = toolbox.fold({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})
    files.write_zip(archive, {f"{folder.name}/{name}": data for name, data in content.items()})
    return archive
