"""A notebook whose checks give their verdict at once, as practice and lessons both have it."""

import json
import re
from collections.abc import Mapping

from msgspec.structs import replace

from regression_language import N_, students
from regression_practice.exercise import KEY_FOLDER, Key
from regression_tutor.names import CHECKS

from ..disk import files
from ..disk.files import NotebookJson
from ..model.cells import FOLDED, CellType, Editable, HandMarked, Provided, TestCell, TextCell
from ..model.extras import Extras
from ..model.notebook import DataSet, Notebook
from . import slides
from .guided import INSTRUCTIONS_ID
from .source import Source

_OTHER_NUMBERS = N_(
    "To start again with other data, remove the `#` from the first cell below and run it. "
    "The second brings back the original data."
)
_TUTORS_CHECK = re.compile(rf"^from regression_tutor import ({'|'.join(CHECKS)})\n", re.MULTILINE)
_KEPT = {"deletable": False}  # A deleted cell takes its text or its check with it.


def _names() -> tuple[str, dict[str, str]]:
    """What a notebook calls the package, and each command by its English name.

    These are code, which the package defines in two languages. Any other takes the English.
    """
    commands = {
        "summary": "bilan",
        "hint": "indice",
        "original_numbers": "nombres_de_depart",
        "new_numbers": "nouveaux_nombres",
        "solution": "solution",
        "check": "verifier",
    }
    if students.language == "fr":
        return "entrainement", commands
    return "practice", {name: name for name in commands}


def _starting(text: str, notebook: str) -> str:
    """The first cell, with the check that judges in place of the one that does not, under either name."""
    module, commands = _names()
    imported = ", ".join(sorted({*commands.values(), *_TUTORS_CHECK.findall(text)}))
    imports = f"import regression_practice as {module}\nfrom regression_practice import {imported}"
    return f'{_TUTORS_CHECK.sub("", text)}\n\n{imports}\n\n{module}.start("{notebook}")'


def _plain(name: str, cell_type: CellType, source: str, hidden: bool = False) -> NotebookJson:
    metadata = FOLDED if hidden else {}
    cell = Editable(id=name, cell_type=cell_type, source=source, released=source, metadata=metadata | _KEPT)
    return cell.as_json(source)


def _folded_hint(rank: int, hint: str) -> str:
    title = students.gettext("Hint {rank}", rank=rank)
    return f"<details><summary>{title}</summary>\n\n{hint}\n\n</details>"


def _ending(has_pool: bool) -> list[NotebookJson]:
    commands = _names()[1]
    cells = [
        _plain("bilan-titre", "markdown", students.gettext("## Your progress")),
        _plain("bilan", "code", f"{commands['summary']}()"),
    ]
    if has_pool:
        cells += [
            _plain("autres-nombres", "markdown", students.gettext(_OTHER_NUMBERS)),
            # Alone in its cell, a call runs even with the space that the # leaves behind.
            _plain("nouveaux-nombres", "code", f"# {commands['new_numbers']}()"),
            _plain("nombres-de-depart", "code", f"# {commands['original_numbers']}()"),
        ]
    return cells


def _cells(
    notebook: Notebook,
    source: Source,
    has_pool: bool,
    outputs: Mapping[str, list[NotebookJson]],
    is_lesson: bool,
) -> list[NotebookJson]:
    cells = []
    for cell in notebook.cells:
        text = cell.released
        if cell.is_code and "tutor.expect(" in text:
            text = _starting(text, notebook.name)
        metadata = {key: value for key, value in cell.metadata.items() if key == "jupyter"} | _KEPT
        # Validate passes a notebook in which no cell is a test. A lesson is nothing to validate.
        if isinstance(cell, TestCell) and not is_lesson:
            flags = {"grade": True, "solution": False, "locked": False, "task": False, "points": 0}
            metadata["nbgrader"] = flags | {"grade_id": f"entrainement-{cell.id}", "schema_version": 3}
        cells.append(replace(cell, metadata=metadata).as_json(text, outputs.get(cell.id)))
        if isinstance(cell, HandMarked) and cell.hints:
            hints = [_folded_hint(rank, hint) for rank, hint in enumerate(cell.hints, 1)]
            cells.append(_plain(f"{cell.id}-indices", "markdown", "\n".join(hints)))
        cells += [
            _plain(extra.id, "code", extra.released, hidden=True)
            for extra in source.practice_cells.get(cell.id, [])
        ]
    if notebook.labels:
        ends_with_credits = isinstance(notebook.cells[-1], TextCell)
        place = len(cells) - 1 if ends_with_credits else len(cells)
        cells[place:place] = _ending(has_pool)
    if is_lesson:
        checks = (cell.id for cell in notebook.every(TestCell))
        skipped = {INSTRUCTIONS_ID, *checks, *(cell["id"] for cell in _ending(has_pool))}
        return slides.one_for_each_heading(cells, skipped)
    return cells


def _key(notebook: Notebook, data_sets: list[DataSet]) -> Key:
    kept = [
        cell
        for cell in notebook.cells
        if isinstance(cell, Provided) or (isinstance(cell, TestCell) and cell.names)
    ]
    return {
        "title": notebook.title,
        "cells": [{"source": cell.source, "is_data": cell is notebook.data_cell} for cell in kept],
        "pool": data_sets,
        "code": {name: notebook.solution(name) for name in notebook.labels},
    }


def files_of(
    notebook: Notebook,
    source: Source,
    data_sets: list[DataSet],
    outputs: Mapping[str, list[NotebookJson]],
    extras: Extras,
    is_lesson: bool = False,
) -> dict[str, bytes]:
    """The notebook, with these `outputs` by cell id, and the hidden tests that it runs, with their files."""
    key = _key(notebook, data_sets)
    code = [cell["source"] for cell in key["cells"]]
    code += (cell.source for cells in source.practice_cells.values() for cell in cells)
    if data_sets:
        notebook = notebook.reading_data_from(f"{_names()[0]}.current_data()", list(data_sets[0]), [])
    cells = _cells(notebook, source, bool(data_sets), outputs, is_lesson)
    return {
        **extras.needed_by("\n".join(code)),
        f"{KEY_FOLDER}/{notebook.name}.json": json.dumps(key, indent=1).encode(),
        f"{notebook.name}.ipynb": files.notebook_json(cells, notebook.metadata),
    }
