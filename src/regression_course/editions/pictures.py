"""The pictures that a cell's Markdown shows: attached to the cell, or in files beside the notebook."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from ..model.cells import TestCell
from ..model.notebook import Notebook

ATTACHED = "attachment:"
_PICTURE = re.compile(
    r"""!\[[^\]]*\]\( *<?(?P<markdown>(?:[^()\n>]|\([^()\n]*\))+?)>?(?: +".*?")? *\)"""
    r"""|<img\b[^>]*?\bsrc *= *(?P<quote>["'])(?P<html>.+?)(?P=quote)[^>]*>""",
    re.IGNORECASE,
)


def _address(picture: re.Match[str]) -> str:
    return unquote(picture["markdown"] or picture["html"])


def replaced(text: str, replacement: Callable[[str], str]) -> str:
    """The text with, in place of each picture, what `replacement` makes of its address."""
    return _PICTURE.sub(lambda picture: replacement(_address(picture)), text)


def _files_shown(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from (PurePosixPath(_address(picture)).as_posix() for picture in _PICTURE.finditer(text))


def only_in_solutions(notebooks: Iterable[Notebook]) -> set[str]:
    """The files that a solution or a model answer shows, and that no text for students names."""
    cells = [cell for notebook in notebooks for cell in notebook.cells]
    public = [cell.released for cell in cells if not isinstance(cell, TestCell)]
    private = set(_files_shown(cell.source for cell in cells)) - set(_files_shown(public))
    return {name for name in private if not any(name in text for text in public)}
