"""The one value that a line of arithmetic can mean."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from regression_language import N_, phrases

from ..values import Doubt, Refused, explain, rounded_from
from .arithmetic import Scope
from .commas import comma_marks_thousands, has_thousands_comma
from .grammar import Parser, Piece, Precision
from .sentences import without_reason, without_subject
from .spelt_out import with_signs, without_final_remark
from .tokens import CLOSING, OPENING, Token, bare, has_decimal_comma, tokenize
from .words import INFINITY

LONGEST_LINE = 10_000  # Characters: several hundred values.
MOST_TOKENS_TRIED = 30_000  # Over all the readings of one line, which keeps it under a second.
LONGEST_ECHO = 120

AMBIGUOUS_COMMAS = N_("the commas are ambiguous: keep them for separating values, as in [1250, 13.5]")
_AMBIGUOUS = N_("the line can be read in several ways: add brackets, and write numbers with no comma")


def _tidied(tokens: list[Token], several: bool) -> list[Token]:
    """Without the dots left from the handout or a final full stop, and with the brackets of a row whole."""
    if len(tokens) > 1 and tokens[0].kind == "dots" and tokens[1].text not in (",", ";"):
        tokens = tokens[1:]
    if len(tokens) > 1 and (tokens[-1].text == "." or (tokens[-1].kind == "dots" and not several)):
        tokens = tokens[:-1]
    if len(tokens) > 2 and tokens[-1].text == "!" and tokens[-2].kind == "name":
        tokens = tokens[:-1]
    if len(tokens) > 2 and tokens[0].text == tokens[-1].text == "$":
        tokens = tokens[1:-1]
    if not several:
        if (
            [token.text for token in tokens[1::2]] == [","]
            and len(tokens) == 3
            and not comma_marks_thousands()
        ):  # `1, 5`
            return [token._replace(spaced=False) for token in tokens]
        if [token.text for token in tokens[:1]] == [","]:  # `,6`
            return [Token("number", "0", 0, 0, False), *tokens]
        return tokens
    tokens = _with_plus_or_minus(tokens)
    if len(tokens) > 2 and tokens[0].text in ("[", "]") and tokens[-1].text in ("[", "]"):  # ]a ; b[
        tokens = [tokens[0]._replace(text="["), *tokens[1:-1], tokens[-1]._replace(text="]")]
    return [*tokens, *_missing_closers(tokens)]


def _with_plus_or_minus(tokens: list[Token]) -> list[Token]:
    """A keyboard has no ±."""
    for spelling in (["+", "-"], ["-", "+"], ["+", "/", "-"], ["+", "ou", "-"], ["+", "or", "-"]):
        for place, token in enumerate(tokens):
            end = place + len(spelling)
            if [each.text for each in tokens[place:end]] == spelling:
                return [*tokens[:place], token._replace(kind="symbol", text="±"), *tokens[end:]]
    return tokens


def _missing_closers(tokens: list[Token]) -> list[Token]:
    """What closes `[1, 2` or `np.array([1, 2]`. Any other bracket could have closed in several places."""
    unclosed: list[int] = []
    for place, token in enumerate(tokens):
        if token.text in OPENING:
            unclosed.append(place)
        elif token.text in CLOSING and unclosed:
            unclosed.pop()
    texts = [token.text for token in tokens]
    if not unclosed or not {*texts[: unclosed[-1]]} <= {"np", ".", "array", "("} or not {"[", ";"} & {*texts}:
        return []
    closers = (CLOSING[OPENING.index(texts[place])] for place in reversed(unclosed))
    return [Token("symbol", closer, 0, 0, False) for closer in closers]


def _readings(
    tokens: list[Token], scope: Scope, decimals: Precision, several: bool
) -> Iterator[Piece | Refused]:
    """Every way to parse the line, the likeliest first."""
    untried: list[list[bool]] = [[]]
    for _ in range(MOST_TOKENS_TRIED // (len(tokens) + 20)):
        choices = untried.pop()
        replayed = len(choices)
        try:
            yield Parser(tokens, choices, scope, decimals, several).line()
        except Refused as refusal:
            yield refusal
        except ValueError:
            yield Doubt(phrases.gettext("a number on this line is badly written"))
        untried += [[*choices[:place], True] for place in range(replayed, len(choices))]
        if not untried:
            return
    raise Doubt(phrases.gettext(AMBIGUOUS_COMMAS if several else _AMBIGUOUS))


def _worked_out(piece: Piece, fit: Callable[[Any], Any]) -> Any:
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return fit(piece.value())
    except Refused as refusal:
        return refusal
    except ArithmeticError as error:
        return Refused(explain(error))
    except Exception as error:  # The line may call any of the student's code.
        return Doubt(explain(error))


def _note(tokens: list[Token], piece: Piece) -> str:
    if comma_marks_thousands():  # Python then writes a number as the check does.
        is_plain = not any(has_thousands_comma(tokens, place) for place in range(len(tokens)))
    else:
        is_plain = len(tokens) <= 4 and has_decimal_comma(tokens, len(tokens) - 3)
    if piece.decimals is not None and is_plain:
        return ""  # A plain number, which the check shows anyway.
    echo = piece.python if len(piece.python) <= LONGEST_ECHO else f"{piece.python[:LONGEST_ECHO]}…"
    return phrases.gettext("Your line is read as: {python}", python=echo)


def calculate(
    text: str, fit: Callable[[Any], Any], scope: Scope, decimals: Precision, several: bool
) -> tuple[Any, str]:
    """The value, and a note on how it was read. `fit` refuses a value of the wrong form.

    All the readings that have the right form must give the same value: the reader never picks one.
    """
    if len(text) > LONGEST_LINE:
        raise Doubt(phrases.gettext("the line is longer than {limit} characters", limit=LONGEST_LINE))
    if INFINITY.fullmatch(bare(text)):
        raise Refused(phrases.gettext("a finite number is expected"))
    answer = tokenize(without_final_remark(without_reason(bare(text))))
    tokens = _tidied(with_signs(without_subject(answer)), several)
    found: list[tuple[Any, Piece]] = []
    refusals: list[Refused] = []
    for reading in list(_readings(tokens, scope, decimals, several)):
        outcome = _worked_out(reading, fit) if isinstance(reading, Piece) else reading
        if isinstance(outcome, Refused):
            refusals.append(outcome)
        elif isinstance(reading, Piece):
            if found and not np.allclose(outcome, found[0][0], rtol=1e-12, atol=0, equal_nan=True):
                raise Doubt(phrases.gettext(AMBIGUOUS_COMMAS if several else _AMBIGUOUS))
            found.append((outcome, reading))
    if not found:
        raise refusals[0]
    value, piece = found[0]
    if isinstance(value, float) and (working := piece.working()) is not None:
        value = rounded_from(working, value)
    return value, _note(tokens, piece)
