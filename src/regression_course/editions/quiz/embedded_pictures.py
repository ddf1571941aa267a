"""The pictures of a quiz, which travel inside the questions that show them."""

import base64
import re
from collections.abc import Iterable, Iterator
from html import escape

from regression_language import students

from ...disk.files import NotebookJson
from ...model.cells import Cell
from ...model.course import Course
from .. import pictures
from ..picture_store import PictureStore
from . import markup

_LINK_TO_A_FILE = re.compile(r'<a href="(?![a-z]+:)[^"]*"[^>]*>(.*?)</a>')


def _image(address: str) -> str:
    description = students.gettext("Figure")
    return f'<img src="{escape(address)}" alt="{description}" class="img-fluid">'


class EmbeddedPictures:
    def __init__(self, course: Course, assignment: str) -> None:
        self._store = PictureStore(course, assignment)

    def _picture(self, address: str, notebook: str, cell: Cell | None) -> str:
        if re.match("https?:|data:", address):
            return _image(address)
        name = self._store.find(address, notebook, cell)
        missing = students.gettext("(see this picture in the notebook)")
        return _image(f"@@PLUGINFILE@@/{name}") if name else f"<em>{missing}</em>"

    def text(self, html: str, notebook: str, cell: Cell | None = None) -> str:
        html = pictures.replaced(html, lambda address: self._picture(address, notebook, cell))
        return _LINK_TO_A_FILE.sub(r"\1", html)

    def shown(self, outputs: Iterable[NotebookJson], notebook: str) -> Iterator[str]:
        for output in outputs:
            data = output.get("data", {})
            if "text/markdown" in data:
                yield self.text(markup.block(data["text/markdown"]), notebook)
            elif "image/png" in data:
                name = self._store.keep(base64.b64decode(data["image/png"]), ".png")
                yield f"<p>{_image(f'@@PLUGINFILE@@/{name}')}</p>"
            elif printed := output.get("text") or data.get("text/plain"):
                yield f"<pre>{markup.plain(printed)}</pre>"

    def files_in(self, html: str) -> dict[str, bytes]:
        return {name: content for name, content in self._store.kept.items() if name in html}
