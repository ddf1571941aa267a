"""Finds the options that a short phrase names. A word that could change its sense is never passed over."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..text import simplified
from . import words
from .sentences import without_reason
from .tokens import tokenize

LONGEST_PHRASE = 400  # Characters. What is longer is for a person to read.
_SILENT = frozenset("\"',;:.!()[]{}")
_DIGITS = re.compile(r"(\d+)")
_ENDING = re.compile(r"(?<=..)e*s?$")
_INFLECTION = re.compile(r"(?<=....)(le|e)?s?$")
_SUFFIX = re.compile(r"(?<=....)(ation|enc|ent|er|(at)?(ed|ing)|at)$")


class _Mention(NamedTuple):
    option: str
    start: int
    end: int


def _terms(text: str) -> list[str]:
    """Words without case or accents, and the signs that mean something. Any way to write a square is "2"."""
    tokens = tokenize(re.sub("[\"'_#]", " ", unicodedata.normalize("NFC", text)))
    terms: list[str] = []
    for place, token in enumerate(tokens):
        before, after = tokens[max(place - 1, 0)], tokens[min(place + 1, len(tokens) - 1)]
        stuck = not (token.spaced or after.spaced)
        if token.kind == "name":
            terms += filter(None, _DIGITS.split(simplified(token.text)))
        elif token.text == "," and stuck and before.kind == after.kind == "number":
            terms.append(".")
        elif token.kind == "number":
            terms.append(token.text.rstrip("."))
        elif token.text == "!" and after.start > token.start and not after.spaced and after.text != "!":
            terms.append("!")
        elif not (
            token.text in _SILENT
            or token.kind == "dots"
            or (token.text == "-" and stuck and before.kind == after.kind == "name" and len(before.text) > 1)
            or (token.text in ("^", "**") and after.kind == "number")
        ):
            terms.append(token.text)
    terms = [term for term in terms if term not in ("statistically", "statistiquement")]
    phrase = re.sub(r"\b(d[eu]|en) mais\b", r"\1", " ".join(terms))  # Maize, and not « but ».
    return re.sub(r"(?<=\w) ((au )?carre?e?s?|squared)\b", " 2", phrase).split()


def _stem(word: str) -> str:
    """The same for « surestimée », « surestimer » and « surestimation »."""
    return _SUFFIX.sub("", _ENDING.sub("", word))


def _keys(terms: Sequence[str]) -> set[str]:
    return {_stem("".join(terms)), "".join(map(_stem, terms))}


def _mentions(terms: Sequence[str], spellings: Mapping[str, str]) -> list[_Mention]:
    """Where options are named. « jours² » is not also a mention of « jours »."""
    known = [(_terms(spelling), option) for spelling, option in spellings.items()]
    keys = [(_keys(spelt), option) for spelt, option in known]
    longest = max(len(spelt) for spelt, _ in known) + 1
    found = set()
    for start in range(len(terms)):
        for end in range(start + 1, min(start + longest, len(terms)) + 1):
            if end - start > 1 and len(terms[end - 1]) == 1 and "".join(terms[end : end + 1]).isdigit():
                continue  # In « bp, s5 », the s is no plural of bp.
            span = _keys(terms[start:end])
            found |= {_Mention(option, start, end) for key, option in keys if key & span}

    def within(inner: _Mention, outer: _Mention) -> bool:
        return outer.start <= inner.start and inner.end <= outer.end and inner[1:] != outer[1:]

    return sorted(
        (one for one in found if not any(within(one, other) for other in found)), key=lambda one: one[1:]
    )


def _in_order(terms: Sequence[str], label: Sequence[str]) -> bool:
    """« la moyenne fait mieux » has the words of « mieux que la moyenne », and the opposite sense."""
    ranks = [label.index(term) for term in terms if term in label]
    return ranks == sorted(ranks)


def _complements(spellings: Iterable[str]) -> set[str]:
    """If an option is « somme des poids », any option may be said to be « des poids »."""
    return {
        word for spelling in spellings for word in re.findall(r"\bdes (\w\w+)", " ".join(_terms(spelling)))
    }


def _harmless(terms: Sequence[str], mentions: Sequence[_Mention], label: str, more: set[str]) -> bool:
    """With the label « Par rapport à la MAE, la RMSE est », the MAE may only follow « que »."""
    *context, subject = ({*_terms(clause)} - words.HEDGES for clause in label.split(","))
    allowed = words.FILLERS | more | {term for term in subject if term.isalpha()}
    if not _in_order([term for term in terms if term not in words.FILLERS], _terms(label.split(",")[-1])):
        return False
    if len(mentions) > 1:
        allowed |= {"et", "and", "+", "&"}
    elif terms[mentions[0].start] not in words.UNITS:
        allowed |= words.UNITS.keys() - {"c"}
    else:  # Before any other option, it may be a prefix that denies it.
        allowed |= {"in"}
    for place, term in enumerate(terms):
        if any(mention.start <= place < mention.end for mention in mentions):
            continue
        if place >= mentions[-1].end and context and term in ("que", "qu", "a", "than", "to"):
            allowed = words.FILLERS.union(*context)
        if not allowed & {term, _INFLECTION.sub("", term), term.removesuffix("s")} or term in words.HEDGES:
            return False
    return True


def _without_yes_or_no(terms: list[str]) -> list[str]:
    """In "No, it is not significant", the first word only says the same as the sentence after it."""
    denies = not words.NEGATIONS.isdisjoint(terms[1:])
    return terms[1:] if terms[:2] == ["no" if denies else "yes", "it"] else terms


def named_options(text: str, spellings: Mapping[str, str], label: str) -> list[str]:
    """The options named, or none if the phrase may say something else. `spellings` lead to their options."""
    if len(text) > LONGEST_PHRASE:
        return []
    for same in (str, str.casefold):
        exact = {option for spelling, option in spellings.items() if same(spelling) == same(text.strip())}
        if len(exact) == 1:
            return [*exact]
    # A negation in the reason for « oui » may take it back.
    is_yes_or_no = not words.NO.isdisjoint(map(simplified, spellings))
    terms = _terms(without_reason(text, words.HEDGES) if is_yes_or_no else without_reason(text))
    if not is_yes_or_no:
        terms = _without_yes_or_no(terms)
    mentions = _mentions(terms, spellings)
    overlap = any(first.end > second.start for first, second in zip(mentions, mentions[1:], strict=False))
    if not mentions or overlap:
        return []
    is_harmless = _harmless(terms, mentions, label, _complements(spellings))
    return [mention.option for mention in mentions] if is_harmless else []


def mentioned_options(text: str, spellings: Mapping[str, str]) -> set[str]:
    """Wherever they stand in any text. The words « a » and « à » are not the option A."""
    terms = _terms(re.sub(r"\b[aà]\b", " ", text))
    return {mention.option for mention in _mentions(terms, spellings)}
