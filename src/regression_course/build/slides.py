"""Cuts a lesson into the slides that nbconvert shows: one for each heading."""

import re
from collections.abc import Iterator

from ..disk.files import NotebookJson
from ..model.cells import LONGEST_JUPYTER_ID

_HEADING_OR_CODE = re.compile(r"^```.*?^```|^(#{1,3} )", re.MULTILINE | re.DOTALL)


def _cut_at_headings(cell: NotebookJson) -> Iterator[NotebookJson]:
    text = cell["source"]
    starts = [found.start() for found in _HEADING_OR_CODE.finditer(text) if found[1] and found.start()]
    for rank, (start, end) in enumerate(zip([0, *starts], [*starts, None], strict=True)):
        name = f"{cell['id']}-slide{rank + 1}"[-LONGEST_JUPYTER_ID:] if rank else cell["id"]
        yield cell | {"id": name, "source": text[start:end].rstrip("\n")}


def _marked(cell: NotebookJson, is_for_the_reader: bool) -> NotebookJson:
    is_folded = cell["metadata"].get("jupyter", {}).get("source_hidden")
    marks: NotebookJson = {}
    if is_for_the_reader or (is_folded and not cell.get("outputs")):
        marks["slideshow"] = {"slide_type": "skip"}
    elif is_folded:
        marks["transient"] = {"remove_source": True}  # nbconvert then shows its figure alone.
    elif cell["cell_type"] == "markdown" and re.match(r"#{1,3} ", cell["source"]):
        marks["slideshow"] = {"slide_type": "slide"}
    return cell | {"metadata": cell["metadata"] | marks}


def one_for_each_heading(cells: list[NotebookJson], skipped: set[str]) -> list[NotebookJson]:
    """`skipped` holds the ids of the cells that only someone at the keyboard has a use for."""
    return [
        _marked(piece, cell["id"] in skipped)
        for cell in cells
        for piece in (_cut_at_headings(cell) if cell["cell_type"] == "markdown" else [cell])
    ]
