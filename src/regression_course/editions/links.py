"""A link into another handout holds only where both lie side by side: on the site, and under `regcourse lab`.

A zip goes out alone, and Colab takes one notebook at a time. There, words say where to find the file.
"""

import re
from urllib.parse import unquote

from regression_language import students

from ..model.cells import TextCell
from ..model.notebook import Notebook

_CODE_OR_LINK = re.compile(
    r"(`+)(?s:.+?)\1"
    r"|\[(?P<text>[^\]\n]+)\]\(\.\./(?P<folder>[^/)\s]+)/(?P<file>[^/)\s]+\.ipynb)(?:#[^)\s]*)?\)"
)


def _in_words(found: re.Match[str]) -> str:
    if not found["file"]:
        return found[0]
    names = {"text": found["text"], "file": unquote(found["file"]), "folder": unquote(found["folder"])}
    return students.gettext("{text} (file `{file}`, in `{folder}.zip`)", **names)


def spelled_out(markdown: str) -> str:
    return _CODE_OR_LINK.sub(_in_words, markdown)


def lines_in_the_zip(notebook: Notebook) -> list[str]:
    """Those that differ there. The grader must not take them for the student's."""
    texts = [cell.released for cell in notebook.every(TextCell)]
    changed = {line for text in texts for line in spelled_out(text).splitlines()}
    return sorted(changed.difference(*(text.splitlines() for text in texts)))
