"""Text that is kept, such as a verdict's message: it is stored in no language, and worded when it is read.

A stored text names each message by its key in the catalogue, with its values. It marks them, and the
punctuation of numbers, with characters that Unicode keeps out of any text.
"""

import functools
import re
from collections.abc import Iterable

from . import N_, catalogue, students

_OPEN, _NEXT, _CLOSE, _CAPITAL, POINT, POINT_IN_MATHS, COMMA, COMMA_IN_MATHS = map(chr, range(0xFDD0, 0xFDD8))
_ANY_MARK = re.compile("[\ufdd0-\ufdd7]")
# Where decimals take a comma, it cannot also separate values.
_WITH_A_POINT = str.maketrans({POINT: ".", POINT_IN_MATHS: ".", COMMA: ", ", COMMA_IN_MATHS: r",\ "})
_WITH_A_COMMA = str.maketrans({POINT: ",", POINT_IN_MATHS: "{,}", COMMA: " ; ", COMMA_IN_MATHS: r"\ ;\ "})


class Phrase(str):
    """Its words in the students' language. It stays a phrase only through the functions of this module."""

    stored: str

    def __new__(cls, stored: str) -> "Phrase":
        phrase = super().__new__(cls, worded(stored))
        phrase.stored = stored
        return phrase

    def __str__(self) -> str:
        return self

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Phrase, (self.stored,)


def stored(text: object) -> str:
    return text.stored if isinstance(text := str(text), Phrase) else _ANY_MARK.sub("\ufffd", text)


def restored(text: str) -> str:
    """The inverse of `stored`, for any text."""
    return Phrase(text) if _ANY_MARK.search(text) else text


def worded(text: str) -> str:
    """A stored text in the students' language. Any other stays as it is."""
    return _worded(text, students.language) if _ANY_MARK.search(text) else text


def as_a_key(text: str) -> str:
    """The same in every language. Numbers take a comma, as in the keys that earlier releases stored."""
    return stored(text).translate(_WITH_A_COMMA)


def gettext(message: str, /, **values: object) -> Phrase:
    """The message names each of its values once."""
    pairs = "".join(f"{_NEXT}{name}{_NEXT}{stored(value)}" for name, value in values.items())
    return Phrase(f"{_OPEN}{message}{pairs}{_CLOSE}")


def ngettext(one: str, many: str, count: int, /, **values: object) -> Phrase:
    return gettext(one, plural=many, count=count, **values)


def joined(separator: str, texts: Iterable[object]) -> Phrase:
    """Empty texts are left out."""
    return Phrase(separator.join(filter(None, map(stored, texts))))


def sentence(clause: str) -> Phrase:
    """With a capital and a full stop."""
    return Phrase(f"{_CAPITAL}{stored(clause)}.")


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest]


@functools.cache
def decimal_mark(language: str) -> str:
    """A catalogue says how its language writes numbers, by translating this one."""
    return catalogue(language).gettext(N_("0.5"))[1]


def _message(fields: list[str], language: str) -> str:
    key, values = fields[0], dict(zip(fields[1::2], fields[2::2], strict=False))
    if not key:  # gettext would give the catalogue's header.
        return ""
    if "plural" in values and re.fullmatch("[0-9]{1,9}", values.get("count", "")):
        message = catalogue(language).ngettext(key, values["plural"], int(values["count"]))
    else:
        message = catalogue(language).gettext(key)
    # Not `format`: a student can forge a stored text. With each value used once, it cannot swell.
    return re.sub(r"\{(\w+)\}", lambda name: values.pop(name[1], ""), message)


@functools.lru_cache(maxsize=8192)  # A class is told the same few things.
def _worded(text: str, language: str) -> str:
    text = text.translate(_WITH_A_COMMA if decimal_mark(language) == "," else _WITH_A_POINT)
    unclosed = [[""]]  # The fields of each message, the innermost last.
    for piece in re.split(f"([{_OPEN}{_NEXT}{_CLOSE}])", text):
        if piece == _OPEN:
            unclosed.append([""])
        elif piece == _NEXT:
            unclosed[-1].append("")
        elif piece != _CLOSE:
            unclosed[-1][-1] += piece
        elif len(unclosed) > 1:
            message = _message(unclosed.pop(), language)
            unclosed[-1][-1] += message
    text = "".join(field for fields in unclosed for field in fields)
    return re.sub(f"{_CAPITAL}+(.?)", lambda letter: letter[1].upper(), text)
