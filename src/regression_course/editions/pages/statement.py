"""What a page shows of the cells that take no answer: text, code, outputs and figures."""

import base64
import io
import re
from collections.abc import Collection
from html import escape
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from PIL import Image

from regression_language import students

from ...disk import files
from ...disk.files import NotebookJson
from ...model.cells import AnyCell, Provided, is_folded
from .. import pictures
from ..picture_store import PictureStore
from ..rehearsal import Rehearsal
from ..site.folders import FILES
from . import figures, markup

NAME_LENGTH = 12  # Of a file that is named after its content.
FEWEST_LINES_OF_A_TABLE = 4  # A printed table scrolls, and anything shorter wraps.
NUMBERED = r"([^<>]{1,30}?) · "  # How a title starts: `Leçon 1 · `.
_LOCAL_LINK = re.compile(r'(<a\b[^>]*\bhref=")(?![a-z]+:|[#/])([^"#]+)(?:#[^"]*)?"')
_SCORE = re.compile(r"<h2>(.*?)\s*[(\[]([^()\[\]<>]*\d[^()\[\]<>]*(?:point|pt|mark)s?\.?)[)\]]</h2>")


def notebook_address(path: str) -> str:
    """From the site's root."""
    return f"notebooks/index.html?path={quote(path)}"


def without_dead_links(html: str, notebooks: Collection[str]) -> str:
    """A link to a notebook that is not among the site's becomes plain text."""
    link = r'<a\b[^>]* data-notebook="([^"]*)"[^>]*>(.*?)</a>'
    return re.sub(link, lambda found: found[0] if unquote(found[1]) in notebooks else found[2], html)


def draws_answers(cell: AnyCell) -> bool:
    return isinstance(cell, Provided) and "tutor.answer" in cell.source


class StatementWriter:
    """The HTML of one notebook's cells. `files` gathers what it refers to, by address from the page."""

    def __init__(self, folder: str, name: str, lessons: Collection[str], store: PictureStore) -> None:
        self.folder, self.name, self._lessons, self._store = folder, name, lessons, store
        self.files: dict[str, bytes] = {}

    def keep(self, content: bytes, suffix: str) -> str:
        path = f"{self.name}/{files.digest(content.hex())[:NAME_LENGTH]}{suffix}"
        self.files[path] = content
        return quote(path)

    def _address(self, picture: figures.Picture) -> str:
        return self.keep(picture.svg, ".svg")

    def _link(self, link: re.Match[str]) -> str:
        target = PurePosixPath(unquote(link[2]))
        folder = target.parts[1] if len(target.parts) == 3 and target.parts[0] == ".." else self.folder
        if target.suffix != ".ipynb":
            return f'{link[1]}../{FILES}/{quote(self.folder)}/{link[2]}"'
        path = f"{folder}/{target.name}"
        address = quote(f"{folder}/{target.stem}.html") if folder in self._lessons else notebook_address(path)
        return f'{link[1]}../{address}" data-notebook="{quote(path)}"'

    def _picture(self, tag: re.Match[str], cell: AnyCell) -> str:
        def kept(address: str) -> str:
            name = None if re.match("https?:", address) else self._store.find(address, self.name, cell)
            return self.keep(self._store.kept[name], PurePosixPath(name).suffix) if name else escape(address)

        described = re.search(r'\balt="([^"]+)"', tag[0])
        words = described[1] if described else students.gettext("Figure")
        return f'<img src="{pictures.replaced(tag[0], kept)}" alt="{words}" loading="lazy">'

    def text(self, markdown: str, cell: AnyCell) -> str:
        html = re.sub(r"<img\b[^>]*\bsrc[^>]*>", lambda tag: self._picture(tag, cell), markup.block(markdown))
        html = re.sub(rf"<h1>{NUMBERED}", r"<h1><small>\1</small> ", _LOCAL_LINK.sub(self._link, html))
        return _SCORE.sub(r"<h2>\1 <small>\2</small></h2>", html)

    def _output(self, output: NotebookJson, cell: AnyCell) -> str:
        data = output.get("data", {})
        if figure := data.get(figures.OUTPUT):
            template = "still.html" if isinstance(figure, figures.Still) else "sliders.html"
            return markup.render(template, figure=figure, address=self._address, words=markup.words)
        if "text/markdown" in data:
            return self.text(data["text/markdown"], cell)
        if "image/png" in data:
            png, words = base64.b64decode(data["image/png"]), students.gettext("Figure")
            width, height = (side // figures.PIXELS_A_DOT for side in Image.open(io.BytesIO(png)).size)
            size = f'width="{width}" height="{height}"'
            return (
                f'<figure><img src="{self.keep(png, ".png")}" alt="{words}" {size} loading="lazy"></figure>'
            )
        printed = (output.get("text") or data.get("text/plain") or "").strip("\n")
        shape = "lines" if printed.count("\n") < FEWEST_LINES_OF_A_TABLE - 1 else "columns"
        return f'<pre class="printed {shape}" tabindex="0">{escape(printed)}</pre>' if printed else ""

    def provided(self, cell: Provided, run: Rehearsal, folds_code: bool) -> str:
        """An exercise is worked by hand, so its code is there only for those who ask."""
        if draws_answers(cell):
            words = students.gettext(
                "The figure of your answers is drawn only in the notebook, whose link is at the foot of this "
                "page. You can answer without it."
            )
            return f'<p class="note">{words}</p>'
        code = ""
        if not is_folded(cell.metadata):
            code = f'<pre class="code"><code>{markup.code(cell.source)}</code></pre>'
        if code and folds_code:
            summary = students.gettext("See the Python code")
            code = f'<details class="aside"><summary>{summary}</summary>{code}</details>'
        return code + "".join(self._output(output, cell) for output in run.shown(cell))
