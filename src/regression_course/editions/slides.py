"""Cuts a lesson into the slides that nbconvert shows: one for each heading."""

import math
import re
from collections.abc import Iterator

from ..disk.files import NotebookJson
from ..model.cells import LONGEST_JUPYTER_ID, is_folded

LINE_LENGTH, SLIDE_HEIGHT, PICTURE_HEIGHT = 70, 22, 13  # in letters, then in lines
_HEADING_OR_CODE = re.compile(r"^```.*?^```|^(#{1,3} )", re.MULTILINE | re.DOTALL)


def _cut_at_headings(cell: NotebookJson) -> Iterator[NotebookJson]:
    text = cell["source"]
    starts = [found.start() for found in _HEADING_OR_CODE.finditer(text) if found[1] and found.start()]
    for rank, (start, end) in enumerate(zip([0, *starts], [*starts, None], strict=True)):
        name = f"{cell['id']}-slide{rank + 1}"[-LONGEST_JUPYTER_ID:] if rank else cell["id"]
        yield cell | {"id": name, "source": text[start:end].rstrip("\n")}


def _height(cell: NotebookJson, shows_source: bool) -> float:
    """In lines of text, roughly."""
    texts, pictures = [cell["source"]] * shows_source, 0
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        pictures += "image/png" in data
        texts.append("".join(output.get("text") or data.get("text/markdown", "")))
    lines = (line for text in texts for line in text.splitlines())
    heights = (2 if line.startswith("$$") else math.ceil(len(line) / LINE_LENGTH) or 0.5 for line in lines)
    return PICTURE_HEIGHT * pictures + sum(heights) + 1


def one_for_each_heading(cells: list[NotebookJson], skipped: set[str]) -> list[NotebookJson]:
    """`skipped` holds the ids of the cells that only someone at the keyboard has a use for."""
    marked, filled = [], 0.0
    for whole in cells:
        for cell in _cut_at_headings(whole) if whole["cell_type"] == "markdown" else [whole]:
            folded = is_folded(cell["metadata"])
            height, kind = _height(cell, shows_source=not folded), "-"
            if whole["id"] in skipped or (folded and not cell.get("outputs")):
                kind, height = "skip", 0
            elif cell["cell_type"] == "markdown" and re.match(r"#{1,3} ", cell["source"]):
                kind, filled = "slide", 1
            elif filled + height > SLIDE_HEIGHT:  # It goes on below, under the same heading.
                kind, filled = "subslide", 0
            filled += height
            marks: NotebookJson = {"slideshow": {"slide_type": kind}}
            if folded:
                marks["transient"] = {"remove_source": True}  # nbconvert then shows its figure alone.
            marked.append(cell | {"metadata": cell["metadata"] | marks})
    return marked
