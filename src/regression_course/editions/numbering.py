"""Whether an assignment's exercises and parts are numbered in order, and cite only what is there."""

import itertools
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from ..model.cells import Cell, TextCell
from ..model.errors import CellError
from ..model.notebook import Notebook

_NUMBERED_TITLE = re.compile(r"([^\W\d][^\d·:]{0,30}?)\s*(\d{1,3})(?=\s*$|\s*[·:–—-]|\.\s)")
# « l'exercice 3 de la séance 2 » is another sheet's.
_NUMBERS = r"s?\s+(\d+(?:(?:,\s+|\s+(?:et|and|ou|or)\s+)\d+)*)(?!\d|[.,]\d|\s+(?:de|du|of)\s)"
_LINK_BESIDE = re.compile(r"\]\((?:\./)?([^/:)\s]+)\.ipynb[#)]")


def _series(notebooks: Sequence[Notebook]) -> dict[str, list[int]]:
    """By the word of their titles, such as « exercice », the numbers in the order of the sheet."""
    series: dict[str, list[int]] = {}
    for title in filter(None, (_NUMBERED_TITLE.match(notebook.title) for notebook in notebooks)):
        series.setdefault(title[1].lower(), []).append(int(title[2]))
    return series


def _prose(notebooks: Sequence[Notebook]) -> Iterator[tuple[Notebook, Cell, str]]:
    """Hints and worked solutions cite too. Titles and credits do not."""
    for notebook in notebooks:
        for cell in notebook.cells:
            if not (isinstance(cell, TextCell) and cell.is_footer):
                yield notebook, cell, cell.source.replace(f"# {notebook.title}", "")


def _citations(notebooks: Sequence[Notebook], word: str) -> list[tuple[Notebook, Cell, int]]:
    return [
        (notebook, cell, int(number))
        for notebook, cell, text in _prose(notebooks)
        for listed in re.findall(rf"\b{re.escape(word)}{_NUMBERS}", text, re.IGNORECASE)
        for number in re.findall(r"\d+", listed)
    ]


def _follow_on(numbers: Sequence[int]) -> bool:
    return all(later == earlier + 1 for earlier, later in itertools.pairwise(numbers))


def _faults(assignment: str, notebooks: Sequence[Notebook]) -> Iterator[object]:
    for word, numbers in _series(notebooks).items():
        citations = _citations(notebooks, word)
        if not _follow_on(numbers):
            places = dict.fromkeys(f"{notebook.name}, cell {cell.id}" for notebook, cell, _ in citations)
            also = f", and what cites them in {'; '.join(places)}" if places else ""
            yield (
                f"{assignment}: by their files' names, the exercises run {', '.join(map(str, numbers))}. "
                f"Renumber their titles{also}."
            )
        for notebook, cell, number in citations:
            if number not in numbers:
                yield CellError(
                    notebook.name, cell.id, f"it cites {word} {number}, which {assignment} lacks."
                )
    for first, second in itertools.pairwise(notebooks):
        if first.short_name == second.short_name:
            yield f"{assignment}: {first.name} and {second.name} share a prefix. Rename or delete one."
    names = {notebook.name for notebook in notebooks}
    for notebook, cell, text in _prose(notebooks):
        for name in sorted(set(map(unquote, _LINK_BESIDE.findall(text))) - names):
            yield CellError(notebook.name, cell.id, f"it links to {name}.ipynb, which {assignment} lacks.")
    for notebook in notebooks:
        letters = [part.title[0] for part, _ in notebook.parts if re.match(r"[a-z]\) ", part.title)]
        if not _follow_on([ord(letter) for letter in letters]):
            yield f"{notebook.name}: its parts run {', '.join(letters)}. Letter their headings again."


def warnings(assignment: str, notebooks: Sequence[Notebook]) -> list[str]:
    return list(dict.fromkeys(map(str, _faults(assignment, notebooks))))
