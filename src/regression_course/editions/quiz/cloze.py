"""A field in the syntax of Moodle's cloze questions: `{weight:TYPE:%share%answer#message~…}`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from regression_language import N_, students
from regression_marking.kinds.fields import NumberField, OptionsField, QuizField, TextField

from . import markup
from .ranges import EXTRA_DECIMALS, Credit, Unmarkable, ranges

COMMA_IGNORED = N_(
    "Did you type a comma? When Moodle is in English, it ignores it and reads 12,5 as 125: write 12.5."
)
MORE_DECIMALS_TYPED = 2  # than are asked for, by a student who gets the message above
MOST_TRAILING_ZEROS = 3
# Moodle makes a box as wide as its longest answer, which would tell how long the right one is.
_WIDEST_ANSWER = "-987654321.125"
_SYNTAX = str.maketrans({sign: f"&#{ord(sign)};" for sign in "&#~{}"})


@dataclass(frozen=True)
class Gap:
    """A field as Moodle is to mark it. The first of `answers` that matches wins."""

    type: str
    answers: list[tuple[str, Credit]]
    note: str = ""

    @property
    def is_number(self) -> bool:
        return self.type == "NUMERICAL"

    @property
    def is_text(self) -> bool:
        return self.type.startswith("SHORTANSWER")

    def code(self, weight: int) -> str:
        rules = (
            f"%{_digits(100 * Decimal(str(outcome.share)))}%{answer.translate(_SYNTAX)}"
            f"#{markup.plain(outcome.message).translate(_SYNTAX)}"
            for answer, outcome in self.answers
        )
        return f"{{{weight}:{self.type}:{'~'.join(rules)}}}"


def _digits(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"


def _commas_ignored(field: NumberField, otherwise: Credit) -> Iterator[tuple[str, Credit]]:
    """What Moodle reads in English, of a right answer with a decimal comma: 86 for 8,6.

    It earns nothing, since Moodle cannot tell it from a typed 86.
    """
    for decimals in range(1, field.decimals + MORE_DECIMALS_TYPED + 1):
        if (
            decimals > MOST_TRAILING_ZEROS
            and round(field.right, decimals - MOST_TRAILING_ZEROS - 1) == field.right
        ):
            return
        shifted = round(field.right * 10**decimals, EXTRA_DECIMALS)
        for read in sorted({math.floor(shifted), math.ceil(shifted)}):
            meant_well = field.judge(read / 10**decimals).share == 1
            if meant_well and not (own := Credit.of(field.judge(read))).share:
                advice = students.gettext(COMMA_IGNORED)
                message = advice if own == otherwise else f"{own.message} {advice}"
                yield f"{read}:0", Credit(0, message)


def _numerical(field: NumberField) -> Gap:
    found, otherwise = ranges(field, Credit.of)
    right = Decimal(str(round(field.right, field.decimals)))
    # Moodle shows the first right answer in its correction, so that one is written as a student would.
    answers = [(f"{_digits(right)}:0", Credit.of(field.judge(float(right))))]
    answers += _commas_ignored(field, otherwise)
    for each in found:
        middle, tolerance = (each.low + each.high) / 2, (each.high - each.low) / 2
        answers.append((f"{_digits(middle)}:{_digits(tolerance)}", each.outcome))
    if otherwise.share or answers[0][1].share < 1:
        raise Unmarkable
    return Gap("NUMERICAL", [*answers, (f"{_WIDEST_ANSWER}:0", otherwise), ("*", otherwise)], field.note)


def gap(field: QuizField) -> Gap:
    """Raises Unmarkable."""
    match field:
        case NumberField():
            return _numerical(field)
        case OptionsField():
            # A drop-down list would show no formula, and would cut a long option on a phone.
            kind = "MULTIRESPONSE" if field.several else "MULTICHOICE_V"
            answers = [(markup.inline(text), Credit.of(verdict)) for text, verdict in field.verdicts.items()]
            if len(answers) < 2:
                raise Unmarkable
        case TextField():
            kind = "SHORTANSWER" if field.ignores_case else "SHORTANSWER_C"
            answers = [(text.replace("*", r"\*"), Credit.of(each)) for text, each in field.verdicts.items()]
            answers += [(_WIDEST_ANSWER * 2, Credit(0)), ("*", Credit(0, field.pointer))]
    if kind != "MULTIRESPONSE" and not any(outcome.share == 1 for _, outcome in answers):
        raise Unmarkable
    return Gap(kind, answers)
