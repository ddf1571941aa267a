"""Every message of the code has its translation in each catalogue, with the same named values."""

import ast
import functools
import gettext
import re
import string
import tomllib

import pytest
from babel.messages import Catalog, extract, pofile
from support import ROOT

from regression_language import CATALOGUES

each_catalogue = pytest.mark.parametrize("path", sorted(CATALOGUES.glob("*.po")), ids=lambda path: path.name)


@functools.cache
def messages_in_the_code():
    """As `make messages` finds them."""
    mappings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["babel"]["mappings"]
    methods = [(mapping["pattern"], mapping["method"]) for mapping in mappings]
    options = {mapping["pattern"]: mapping for mapping in mappings}
    found = Catalog()
    for _, _, message, _, context in extract.extract_from_dir(ROOT / "src", methods, options):
        found.add(message, context=context)
    return [message for message in found if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def named_values(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}


def faults(catalogue, messages):
    for message in messages:
        english = forms(message.id)
        known = catalogue.get(english[0], message.context)
        if not known or known.fuzzy or not all(forms(known.string)) or forms(known.id) != english:
            yield f"no translation: {english[0]}"
            continue
        # A language may say "one" in a word.
        optional = {"count"} if message.pluralizable else set()
        allowed = [named_values(text) - optional for text in english]
        if any(named_values(text) - optional not in allowed for text in forms(known.string)):
            yield f"other named values: {english[0]}"


def read(path):
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def test_a_missing_translation_and_another_placeholder_are_seen():
    code, catalogue = Catalog(), Catalog("fr")
    messages = [code.add(text) for text in ("Saved.", "Undo", "Hello {name}.", "Mark {name}.")]
    for text, translation in [
        ("Undo", ""),
        ("Hello {name}.", "Bonjour {nom}."),
        ("Mark {name}.", "Notez {name}."),
    ]:
        catalogue.add(text, translation)
    assert list(faults(catalogue, messages)) == [
        "no translation: Saved.",
        "no translation: Undo",
        "other named values: Hello {name}.",
    ]


def test_no_message_stands_inside_an_f_string():
    """Babel does not see it there, so it would never reach a catalogue."""
    hidden = [
        f"{path.name}: {ast.unparse(text)}"
        for path in ROOT.glob("src/**/*.py")
        for text in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(text, ast.FormattedValue) and re.search(r"(gettext|N_)\(['\"]", ast.unparse(text))
    ]
    assert hidden == []


@each_catalogue
def test_every_message_is_translated(path):
    assert len(messages_in_the_code()) > 100
    assert list(faults(read(path), messages_in_the_code())) == []


@each_catalogue
def test_make_messages_has_been_run(path):
    catalogue = read(path)
    assert {each.id for each in catalogue if each.id} == {each.id for each in messages_in_the_code()}
    with path.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for message in filter(lambda each: each.id, catalogue):
        if message.pluralizable:
            assert {compiled.ngettext(*message.id, count) for count in range(120)} == set(message.string)
        else:
            assert compiled.gettext(message.id) == message.string
