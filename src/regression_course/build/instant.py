"""A notebook whose checks give their verdict at once, as practice and lessons both have it."""

import json
from collections.abc import Mapping

from msgspec.structs import replace

from regression_practice.exercise import KEY_FOLDER, Key

from ..disk import files
from ..disk.files import NotebookJson
from ..model.cells import CellType, Editable, HandMarked, Provided, TestCell, TextCell
from ..model.extras import Extras
from ..model.notebook import DataSet, Notebook
from .source import Source

_IMPORTS = """\
import regression_practice as entrainement
from regression_practice import bilan, indice, nombres_de_depart, nouveaux_nombres, solution, verifier"""
_OTHER_NUMBERS = """\
Pour recommencer avec d'autres données, retirez le `#` de la première cellule ci-dessous et exécutez-la. \
La seconde ramène aux données de départ."""


def _plain(name: str, cell_type: CellType, source: str, hidden: bool = False) -> NotebookJson:
    metadata = {"jupyter": {"source_hidden": True}} if hidden else {}
    cell = Editable(id=name, cell_type=cell_type, source=source, released=source, metadata=metadata)
    return cell.as_json(source)


def _ending(has_pool: bool) -> list[NotebookJson]:
    cells = [
        _plain("bilan-titre", "markdown", "## Où en êtes-vous\u00a0?"),
        _plain("bilan", "code", "bilan()"),
    ]
    if has_pool:
        cells += [
            _plain("autres-nombres", "markdown", _OTHER_NUMBERS),
            # Alone in its cell, a call runs even with the space that the # leaves behind.
            _plain("nouveaux-nombres", "code", "# nouveaux_nombres()"),
            _plain("nombres-de-depart", "code", "# nombres_de_depart()"),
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
            text = text.replace("from regression_tutor import verifier\n", "")
            text += f'\n\n{_IMPORTS}\n\nentrainement.start("{notebook.name}")'
        metadata = {key: value for key, value in cell.metadata.items() if key == "jupyter"}
        # Validate passes a notebook in which no cell is a test. A lesson is nothing to validate.
        if isinstance(cell, TestCell) and not is_lesson:
            flags = {"grade": True, "solution": False, "locked": False, "task": False, "points": 0}
            metadata["nbgrader"] = flags | {"grade_id": f"entrainement-{cell.id}", "schema_version": 3}
        cells.append(replace(cell, metadata=metadata).as_json(text, outputs.get(cell.id)))
        if isinstance(cell, HandMarked) and cell.hints:
            hints = [
                f"<details><summary>Indice {rank}</summary>\n\n{hint}\n\n</details>"
                for rank, hint in enumerate(cell.hints, 1)
            ]
            cells.append(_plain(f"{cell.id}-indices", "markdown", "\n".join(hints)))
        cells += [
            _plain(extra.id, "code", extra.released, hidden=True)
            for extra in source.practice_cells.get(cell.id, [])
        ]
    if notebook.labels:
        ends_with_credits = isinstance(notebook.cells[-1], TextCell)
        place = len(cells) - 1 if ends_with_credits else len(cells)
        cells[place:place] = _ending(has_pool)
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
        notebook = notebook.reading_data_from("entrainement.current_data()", list(data_sets[0]), [])
    cells = _cells(notebook, source, bool(data_sets), outputs, is_lesson)
    return {
        **extras.needed_by("\n".join(code)),
        f"{KEY_FOLDER}/{notebook.name}.json": json.dumps(key, indent=1).encode(),
        f"{notebook.name}.ipynb": files.notebook_json(cells, notebook.metadata),
    }
