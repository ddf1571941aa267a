"""Working that is spelt out, as in `14 divided by 4, which gives 3.5`, in the signs that it means."""

import re
from collections.abc import Sequence

from . import words
from .tokens import CLOSING, Token, tokenize

_PRECISION = r"d\.? ?p|decimals?( places?)?|s\.? ?f|sig\.? figs?|significant (figures?|digits?)"
# It says how the number before it is to be taken, and changes nothing of it.
_FINAL_REMARK = re.compile(
    rf"""(?<=\S) (,?\ |\ ?\()
         ( (rounded\ |correct\ )? (to\ )? (\d|one|two|three|four)\ ? ({_PRECISION.replace(" ", "[ ]")})
         | rounded | on\ average | in\ total | exactly | of\ the\ (variance|variation) ) \.?\)?\.?$""",
    re.VERBOSE | re.IGNORECASE,
)


def without_final_remark(text: str) -> str:
    remark = _FINAL_REMARK.search(text)
    return text[: remark.start()] if remark and remark[0].count("(") == remark[0].count(")") else text


def _spellings(signs: dict[str, str]) -> list[tuple[list[str], Token]]:
    """The longest first."""
    found = [
        ([token.text for token in tokenize(spelling)], tokenize(sign)[0])
        for sign, spellings in signs.items()
        for spelling in spellings.split(", ")
    ]
    return sorted(found, key=lambda pair: -len(pair[0]))


_ANYWHERE = _spellings(words.SIGNS)
_AFTER_A_VALUE = _spellings(words.SIGNS_AFTER_A_VALUE) + _ANYWHERE
_FIRST_WORDS = {spelling[0] for spelling, _ in _AFTER_A_VALUE}


def _ends_a_value(tokens: Sequence[Token]) -> bool:
    """A word before a sign may be a variable, but only once the line has shown that it is no sentence."""
    *earlier, last = tokens[:-1] if len(tokens) > 1 and tokens[-1].text == "," else tokens
    if last.kind == "name":
        is_a_word = last.text.lower() in words.UNIT_LINKS | words.VERBS | words.HEDGES
        return not is_a_word and (not earlier or any(token.kind != "name" for token in earlier))
    return last.kind in ("number", "fraction", "exponent") or last.text in (*CLOSING, "%", *words.UNIT_SIGNS)


def with_signs(tokens: Sequence[Token]) -> list[Token]:
    texts, done, place = [token.text.lower() for token in tokens], list[Token](), 0
    while place < len(tokens):
        token, length = tokens[place], 1
        if texts[place] in _FIRST_WORDS:
            for spelling, sign in _AFTER_A_VALUE if done and _ends_a_value(done) else _ANYWHERE:
                if texts[place : place + len(spelling)] == spelling:
                    token, length = token._replace(kind=sign.kind, text=sign.text), len(spelling)
                    break
        done.append(token)
        place += length
    return done
