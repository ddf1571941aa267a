"""The words around an answer: a subject before it, a reason after it, or none that answer."""

import re
from collections.abc import Sequence

from regression_language import phrases

from ..text import simplified
from ..values import Doubt
from . import words
from .tokens import Token, tokenize


def words_in(text: str) -> list[str]:
    return [simplified(token.text) for token in tokenize(re.sub("[#'\"]", " ", text)) if token.kind == "name"]


def gives_up(text: str) -> bool:
    """As in « je n'ai pas compris »."""
    said = set(words_in(text))
    return said <= words.IDLE and bool(said & words.GIVING_UP) and not any(map(str.isdigit, text))


def split_reason(text: str) -> tuple[str, str]:
    """The answer, and the reason that « car » brings in."""
    for token in tokenize(text)[1:]:
        if token.kind == "name" and simplified(token.text) in words.BECAUSE:
            return text[: token.start].rstrip(" ,("), text[token.start :]
    return text, ""


def without_reason(text: str, doubtful: frozenset[str] = words.SECOND_THOUGHTS) -> str:
    answer, reason = split_reason(text)
    if doubtful.intersection(words_in(reason)):
        raise Doubt(phrases.gettext("the explanation after the answer seems to offer another one"))
    return answer


def without_subject(tokens: Sequence[Token]) -> list[Token]:
    """What follows « la durée prédite est de ». A line that is no such sentence stays whole."""
    after_verb = 0
    for place, token in enumerate(tokens):
        word = simplified(token.text) if token.kind == "name" else ""
        links = word in words.VERB_LINKS or token.text == "'"
        changes_the_sense = word in words.HEDGES | words.OPERATIONS and token.text != "maïs"
        if word in words.VERBS or (links and place == after_verb > 0):
            after_verb = place + 1
        elif changes_the_sense or not (word or links or token.kind == "exponent"):
            break
    return list(tokens[after_verb:] or tokens)
