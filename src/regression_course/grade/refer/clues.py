"""What the grader looks for in the text of a passage. The student's check needs none of it."""

import re

from regression_marking import thousands
from regression_tutor.reader import commas
from regression_tutor.reader.passages import Passage
from regression_tutor.reader.sentences import words_in

_SHOWS = re.compile(r"\b(print|display)\(|^(plt|ax|axes|fig)\.")
_TIGHT_COMMA = re.compile(r"(?<![\w.])\d+,\d+(?![\w.])")
_LOOSE_SEPARATOR = re.compile(r"\d, +-?\d|\d [-+*/] \d")
_DIVISOR_BELOW = re.compile(r"\n\s*([/:÷—]|--|__)")


def shows_its_result(passage: Passage) -> bool:
    return bool(_SHOWS.search(passage.text))


def has_two_readings(passage: Passage) -> bool:
    """Python reads a comma or a line break in one way, and a person may have meant another."""
    code = re.sub("#.*", "", passage.text)
    if passage.kind == "code":
        return code.startswith(("+", "-")) or bool(_TIGHT_COMMA.search(code))
    if commas.comma_marks_thousands():  # The grader tries both readings of these.
        code = thousands.as_thousands(code)
    is_mixed = passage.is_python and _TIGHT_COMMA.search(code) and _LOOSE_SEPARATOR.search(code)
    return bool(is_mixed or _DIVISOR_BELOW.search(code))


def ignores_its_arguments(passage: Passage) -> bool:
    """Of a function, even a faulty one. With an import, it may be the library that is missing."""
    head = re.match(r"def \w+\((.+)\) *:((?s:.*))", re.sub(r'""".*"""|#.*', "", passage.text))
    return bool(head and {*words_in(head[1]), "import"}.isdisjoint(words_in(head[2])))


def mentions(passage: Passage, name: str) -> bool:
    """`s_xy` may be written `Sxy` or `S_{xy}`. A name of a letter or two is also a word."""
    spelt = r"[_{ ]{0,2}".join(map(re.escape, name.split("_")))
    follows = r"\b" if name[2:] else r"[`$*\s]*[=≈]"
    return bool(re.search(rf"(?<!\w){spelt}{follows}", passage.text, re.IGNORECASE))
