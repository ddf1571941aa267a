"""A third language, whose messages are the English ones in wide letters. Ordinary letters then stand out."""

import json
import re
import shutil
import string
from html.parser import HTMLParser
from pathlib import Path

import pytest
from babel.messages import Catalog, mofile, pofile

import regression_language

PSEUDO = "eo"  # Babel and browsers must know the code.
_WIDE = {ord(letter): ord(letter) + 0xFEE0 for letter in string.ascii_letters}
_MARKUP = re.compile(r"(\{[^{}]*\}|</?\w[^<>]*>|&\w+;|\\\w+)")
_WORD = r"[A-Za-zÀ-ÖØ-öø-ÿŒœ]{2,}"


def widened(message):
    pieces = _MARKUP.split(message)
    return "".join(piece if rank % 2 else piece.translate(_WIDE) for rank, piece in enumerate(pieces))


def write_catalogues(folder):
    """Returns the environment under which a server reads them."""
    shutil.copytree(regression_language.CATALOGUES, folder)
    catalogue = Catalog(PSEUDO, fuzzy=False)
    with (folder / "fr.po").open("rb") as file:
        for message in filter(lambda each: each.id, pofile.read_po(file)):
            wide = tuple(map(widened, message.id)) if message.pluralizable else widened(message.id)
            catalogue.add(message.id, wide, context=message.context)
    with (folder / f"{PSEUDO}.mo").open("wb") as file:
        mofile.write_mo(file, catalogue)
    (folder / "sitecustomize.py").write_text(
        "import os, pathlib, regression_language\n"
        "if 'NBGRADER_EXECUTION' not in os.environ:  # A confined process cannot read this folder.\n"
        "    regression_language.CATALOGUES = pathlib.Path(__file__).parent"
    )
    return {"PYTHONPATH": str(folder)}


@pytest.fixture
def pseudo_language(tmp_path, monkeypatch):
    """Lets `c.Language` take PSEUDO. Gives the environment under which a server takes it too."""
    environment = write_catalogues(folder := tmp_path / "catalogues")
    monkeypatch.setattr(regression_language, "CATALOGUES", folder)
    return environment


class _Texts(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found, self.skipped = [], 0

    def handle_starttag(self, tag, attributes):
        self.skipped += tag in ("script", "style", "math")
        read_out = ("title", "alt", "placeholder", "aria-label")
        self.found += [value for name, value in attributes if name in read_out and value]

    def handle_endtag(self, tag):
        self.skipped -= tag in ("script", "style", "math")

    def handle_data(self, data):
        self.found += [] if self.skipped else [data]


def _text_of(content):
    if not isinstance(content, Path):
        return content
    cells = json.loads(content.read_bytes())["cells"]
    return " ".join([content.name, *(f"{cell.get('id')} {''.join(cell['source'])}" for cell in cells)])


def escaped(html, *contents):
    """The phrases of a page, hidden ones too, that came from no catalogue and are in none of `contents`.

    These are what is not ours: the paths of notebooks, and texts such as students' names.
    """
    known = f" {' '.join(re.findall(_WORD, ' '.join(map(_text_of, contents))))} ".casefold()
    (texts := _Texts()).feed(html)
    phrases = (phrase for text in texts.found for phrase in re.findall(rf"{_WORD}(?: {_WORD})*", text))
    return sorted({phrase for phrase in phrases if f" {phrase.casefold()} " not in known})
