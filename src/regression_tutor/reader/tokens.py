"""Cuts a line into numbers, names, quoted text and symbols, whatever keyboard typed it."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")

_LOOKALIKES = {
    "-": "−–—‐‑‒―﹣－",
    "*": "×·⋅∙•✕✖⨯∗",
    "/": "÷⁄∕",
    "≈": "≃≅∼~",
    "→": "⇒⟹⟶➔⇔",
    "^": "ˆ＾",
    '"': "«»“”„‟″‹›",
    "'": "‘’‚′´`ʼ",
    " ": "\u200b\u200c\u200d\u2060\ufeff",
    **{plain: chr(ord(plain) + 0xFEE0) for plain in "+=,;%()"},  # A phone's full-width signs.
}
_PLAIN = str.maketrans({other: plain for plain, others in _LOOKALIKES.items() for other in others})
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOWERED = str.maketrans(_RAISED, "0123456789+-")
_FRACTIONS = "¼-¾⅐-⅞"

_STRING = re.compile(
    r"""(?<!\w)[rRbBfFuU]{0,2} (?: \"\"\"(?:\\.|[^\\])*?\"\"\" | '''(?:\\.|[^\\])*?'''
                                 | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' )""",
    re.VERBOSE | re.DOTALL,
)
_TOKEN = re.compile(
    rf"""(?P<space> (?: \s | \\(?=\r?\n) | \#[^\r\n]* )+ )
       | (?P<dots> \.{{2,}} | … )
       # In 5.10^-4, the point is a French multiplication sign.
       | (?P<number> (?: [0-9]+ (?: \.(?! \. | 10 (?: \^\(?- | ⁻ ) ) [0-9]* )? | (?<![0-9])\.[0-9]+ )
                     (?: [eE][-+]?[0-9]+ )? )
       | (?P<exponent> [{_RAISED}]+ )
       | (?P<fraction> [{_FRACTIONS}] )
       | (?P<name> (?: (?<=[0-9)]) | (?<=[0-9)][ ]) ) [xX](?=[0-9]) | Σ
                 | (?: [^\W{_RAISED}{_FRACTIONS}] | [\u0300-\u036f] )+ )
       | (?P<symbol> \*\* | [=-]=?> | == | ≈= | \+/- | . )""",
    re.VERBOSE | re.DOTALL,
)
_SYNONYMS = {"=>": "→", "->": "→", "==>": "→", "≈=": "≈", "+/-": "±", "∑": "Σ"}


class Token(NamedTuple):
    kind: str  # The name of a group above, or "string".
    text: str
    start: int
    end: int
    spaced: bool  # Whether a space comes before it.

    @property
    def is_whole_number(self) -> bool:
        return self.kind == "number" and self.text.isdigit()


@functools.lru_cache
def tokenize(line: str) -> tuple[Token, ...]:
    """Every character but spaces and comments is in some token, so this never fails."""
    plain, position, spaced = line.translate(_PLAIN), 0, False
    tokens: list[Token] = []
    while position < len(line):
        # Strings are Python's own, so a curly quote neither opens nor closes one.
        match = _STRING.match(line, position) or _TOKEN.match(plain, position)
        assert match is not None
        kind, text = match.lastgroup or "string", _SYNONYMS.get(match[0], match[0])
        if kind == "exponent":
            text = text.translate(_LOWERED)
        if kind != "space":
            tokens.append(Token("name" if text == "Σ" else kind, text, position, match.end(), spaced))
        position, spaced = match.end(), kind == "space"
    return tuple(tokens)


def depths(tokens: Sequence[Token]) -> Iterator[int]:
    """How many brackets are open after each token."""
    depth = 0
    for token in tokens:
        depth += (token.text in OPENING) - (token.text in CLOSING)
        yield depth


def has_decimal_comma(tokens: Sequence[Token], position: int) -> bool:
    """Whether a whole number stands here, with a comma and digits stuck to it."""
    if not 0 <= position < len(tokens) - 2:
        return False
    whole, comma, fraction = tokens[position : position + 3]
    return (
        whole.is_whole_number
        and comma.text == ","
        and fraction.kind == "number"
        and "." not in fraction.text
        and not fraction.spaced
        and not comma.spaced
    )


@functools.lru_cache
def bare(line: str) -> str:
    """The line without its comments, and without the quotes around it."""
    tokens = tokenize(line)
    text = "".join(" " * token.spaced + line[token.start : token.end] for token in tokens).strip()
    inside = text.translate(_PLAIN).removesuffix(".")
    if inside[:1] in ('"', "'"):
        start = len(inside) - len(inside.lstrip("\"' "))
        return text[start : len(inside.rstrip("\"' "))]
    return text
