"""The words around an answer: a subject before it, a reason after it, or none that answer."""

import re
from collections.abc import Sequence

from regression_language import phrases

from ..text import simplified
from ..values import Doubt
from . import words
from .tokens import Token, tokenize


def uncontracted(text: str) -> str:
    """With its negations in full, where they can be seen."""
    return re.sub(r"(?i)(?<=\w)n['’]t\b", " not", text)


def words_in(text: str) -> list[str]:
    text = uncontracted(text)
    return [simplified(token.text) for token in tokenize(re.sub("[#'\"]", " ", text)) if token.kind == "name"]


def gives_up(text: str) -> bool:
    """As in « je n'ai pas compris »."""
    said = set(words_in(text))
    return said <= words.IDLE and bool(said & words.GIVING_UP) and not any(map(str.isdigit, text))


def split_reason(text: str) -> tuple[str, str]:
    """The answer, and the reason that « car » or "because" brings in."""
    tokens = tokenize(text)[1:]
    said = [simplified(token.text) if token.kind == "name" else "" for token in tokens]
    for token, word, following in zip(tokens, said, [*said[1:], ""], strict=False):
        if word in words.BECAUSE or (word == "as" and following in words.AFTER_AS):
            return text[: token.start].rstrip(" ,("), text[token.start :]
    return text, ""


def without_reason(text: str, doubtful: frozenset[str] = words.SECOND_THOUGHTS) -> str:
    answer, reason = split_reason(uncontracted(text))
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
        is_contracted = word == "s" and place > 1 and tokens[place - 1].text == "'"  # "it's"
        goes_up = word == "up" and tokens[place - 1].text in ("goes", "go", "went")
        if word in words.VERBS or is_contracted or goes_up or (links and place == after_verb > 0):
            after_verb = place + 1
        elif changes_the_sense or not (word or links or token.kind == "exponent"):
            break
    return list(tokens[after_verb:] or tokens)
