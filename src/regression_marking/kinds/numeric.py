"""A number, a row of numbers, or a table of them. Each entry earns its share."""

import ast
import functools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from regression_language import phrases
from regression_tutor.forms import Count, Form, Frame, Matrix, Number, Percent, Reading, Row
from regression_tutor.forms.numeric import Numeric
from regression_tutor.reader.sentences import words_in
from regression_tutor.reader.statements import parsed
from regression_tutor.reader.words import UNITS
from regression_tutor.text import decimal_mark

from .. import likeness, thousands
from ..carrying import carried, consequences
from ..question import Earlier, Effort, JudgedAnswer, Question, Verdict
from ..tolerance import (
    FLOAT_NOISE,
    Flags,
    Floats,
    ZeroWouldPass,
    close,
    cut_short,
    cut_short_values,
    half_unit,
)
from .base import Kind
from .fields import Around, NumberField, QuizField

NumericT = TypeVar("NumericT", bound=Numeric)

SHARE_WHEN_CUT_SHORT = 0.5
MOST_PLACES_NAMED = 10  # A longer list of wrong entries helps nobody.
# From a unit to the other that students may well use, where that is no thousand.
_NEXT_UNIT: dict[str | None, float] = {
    **{"secondes": 60, "minutes": 60, "heures": 60, "jours": 24, "semaines": 7, "mois": 12, "ans": 12},
    **{"m": 100, "cm": 100, "q": 100, "ha": 1e4},
}
_PLAIN_LIST = re.compile(r"\[[-\d.,]+\]|\(([-\d.]+,){2,}[-\d.]+\)")  # Its commas can only separate.


class _Numeric(Kind[NumericT]):
    malformed = (None, True, np.nan, "beaucoup")

    def expected(self, value: ArrayLike) -> Any:
        expected = self.form.parse(self._shaped(value))
        if np.abs(expected).max() > FLOAT_NOISE and self._close(np.zeros(np.size(expected)), expected).all():
            raise ZeroWouldPass(
                f"0 would pass for {np.abs(expected).max():.3g}: ask for more `decimals`, or for `digits`"
            )
        return expected

    def _shaped(self, value: ArrayLike) -> Any:
        return np.ravel(value)

    def _close(self, given: Floats, target: ArrayLike) -> Flags:
        return close(given, target, self.form.decimals_for(target))

    def _cut_short(self, given: Floats, target: ArrayLike) -> Flags:
        return cut_short(given, target, self.form.decimals_for(target))

    def _name_entry(self, position: int) -> str:
        return phrases.gettext("no. {rank}", rank=position + 1)

    def _to_redo(self, wrong: Flags) -> str:
        names = [self._name_entry(int(position)) for position in np.flatnonzero(wrong)]
        listed = phrases.joined(", ", names[:MOST_PLACES_NAMED])
        if len(names) > MOST_PLACES_NAMED:
            listed = phrases.joined("", [listed, "…"])
        return phrases.ngettext("Check value {places}.", "Check values {places}.", len(names), places=listed)

    def judge(self, question: Question, value: float | Floats, earlier: Earlier) -> Verdict:
        given = np.ravel(value)
        full = self._close(given, question.expected)
        if full.all():
            return Verdict("right", 1)
        half, carried_message = self._cut_short(given, question.expected), ""
        filler = given.size > 1 and likeness.is_filler(given, np.ravel(question.expected))
        for target, message in carried(question, earlier):
            follows = self._close(given, target)
            if follows.all() and not (filler and not given.any()):
                return Verdict("carried", 1, message)
            if (follows & ~full).any():
                full, carried_message = full | follows, message
            half |= self._cut_short(given, target)
        if filler:
            full = half = np.zeros_like(full)
        if full.all():
            return Verdict("carried", 1, carried_message)

        slips = self.slips(question, earlier)
        for slip, message in sorted(slips, key=lambda pair: np.abs(given - np.ravel(pair[0])).max()):
            if self._close(given, slip).all():
                return Verdict("slip", float(full.mean()), message)
        return self._partly_right(question, full, half & ~full)

    def _partly_right(self, question: Question, full: Flags, half: Flags) -> Verdict:
        share = float(full.mean() + SHARE_WHEN_CUT_SHORT * half.mean())
        if not share:
            return Verdict("wrong", 0, question.pointer)
        rounding = phrases.gettext(
            "Round, and do not truncate: give {precision}.", precision=self.form.precision()
        )
        if (full | half).all():
            return Verdict("rounded", share, rounding)
        sentences = [self._to_redo(~(full | half)), question.pointer]
        if half.any():
            sentences.append(rounding)
        return Verdict("wrong", share, phrases.joined(" ", sentences))

    def _flat(self, value: ArrayLike) -> Floats:
        return np.ravel(value).astype(float)

    def _paid(self, marked: JudgedAnswer) -> list[Any]:
        return [marked.question.expected, *(value for value, _ in carried(marked.question, marked.earlier))]

    def _slips(self, marked: JudgedAnswer) -> list[Any]:
        return [value for value, _ in self.slips(marked.question, marked.earlier)]

    def worked_on(self, marked: JudgedAnswer) -> list[Any]:
        """The value as it is written, rounded, or as it was before it was rounded."""
        given, status = marked.reading.value, marked.verdict.status
        decimals, flat = self.form.decimals_for(given), np.ravel(given)
        exact = [] if marked.reading.before_rounding is None else [marked.reading.before_rounding]
        if status not in ("right", "wrong"):
            known = [each.value for each in consequences(marked.question, marked.earlier)] + self._slips(
                marked
            )
            found = (each for each in known if (self._close(flat, each) | self._cut_short(flat, each)).all())
            exact += [self.form.parse(self._shaped(each)) for each in found if np.size(each) == flat.size]
        elif status == "wrong" and isinstance(given, float):
            exact += likeness.simple_fraction(given, decimals)
        return [given, np.round(given, decimals), *exact]

    def is_no_attempt(self, question: Question, value: float | Floats) -> bool:
        given, right = np.ravel(value), np.ravel(question.expected)
        is_copied = given.size > 1 and any(np.array_equal(given, row) for row in question.data)
        return is_copied or likeness.is_filler(given, right) or likeness.is_mostly_zeros(given, right)

    def effort(self, marked: JudgedAnswer) -> Effort:
        question, value, status = marked.question, marked.reading.value, marked.verdict.status
        given, decimals = self._flat(value), self.form.decimals_for(question.expected)
        is_idle = self.is_no_attempt(question, value)
        if status not in ("wrong", "slip") or (status == "slip" and not is_idle):
            return Effort.NONE if is_idle else super().effort(marked)
        if any(self._close(given, each.value).all() for each in consequences(question, marked.earlier)):
            return Effort.NONE  # It follows from what is no attempt, or it would have been paid.
        if is_idle:  # A known slip may give 0.
            return Effort.UNSURE if status == "slip" and given.size == 1 else Effort.NONE
        is_copied = any(np.array_equal(value, number) for number in question.data)
        paid, slips = (map(self._flat, values) for values in (self._paid(marked), self._slips(marked)))
        is_ordinary = any(
            likeness.is_within(given, target, likeness.BESIDE_A_SLIP)
            if is_copied
            else likeness.is_ordinary_mistake(given, target, decimals)
            for target in paid
        )
        is_a_slip = not is_copied and any(
            likeness.is_within(given, slip, likeness.BESIDE_A_SLIP) for slip in slips
        )
        return Effort.WORK if is_ordinary or is_a_slip else Effort.UNSURE

    def near_miss(self, marked: JudgedAnswer, shows_working: bool) -> str:
        value, given = marked.reading.value, np.ravel(marked.reading.value)
        trusting = replace(marked.question, least_effort=Effort.UNSURE)
        made = {each.slip for each in marked.earlier.values()}
        repeated = [slip for slip, message in self.slips(marked.question, marked.earlier) if message in made]
        for target in (*self._paid(replace(marked, question=trusting)), *repeated):
            if likeness.is_very_near(given, np.ravel(target), self.form.decimals_for(target), shows_working):
                return "near"
            if self._close(given[::-1], target).all():
                return "reversed"
            if isinstance(value, float) and 1 < value <= 100 and self._close(given / 100, target).all():
                return "percentage"
        return self._other_unit(marked)

    def _other_unit(self, marked: JudgedAnswer) -> str:
        """Francs for thousands of francs. A unit that was not declared may be in the statement."""
        unit, given = self.form.unit, self._flat(marked.reading.value)
        ratios = [] if unit == "" else [100] if unit == "%" else [1e3, 1e6]
        ratios += [_NEXT_UNIT[own] for word in words_in(unit or "") if (own := UNITS.get(word)) in _NEXT_UNIT]
        is_scaled = any(
            likeness.is_in_another_unit(given, self._flat(each), ratios) for each in self._paid(marked)
        )
        return "other_unit" if is_scaled else ""

    def values_in(self, text: str, question: Question) -> list[Any]:
        """Each number, or each run of as many as a row holds. There a comma may also separate them."""
        size, plain, values = np.size(question.expected), text.replace("{,}", ",").replace("−", "-"), []
        for decimal in ("[.,]", r"\.") if size > 1 else ("[.,]",):
            found = [float(each.replace(",", ".")) for each in re.findall(rf"-?\d+(?:{decimal}\d+)?", plain)]
            values += [found[start : start + size] for start in range(len(found) - size + 1)]
        if thousands.ambiguous_numbers(text):
            values += self.values_in(thousands.as_thousands(text), question)
        return values

    def other_readings(self, line: str) -> list[Any] | None:
        """`5/10` may be 5 out of 10."""
        return re.findall(r"^\w+ *= *(\d+) */ *\d+\s*(?:#|$)", line)

    def numbers(self, value: ArrayLike) -> list[float]:
        return [float(entry) for entry in np.ravel(value)]

    def wrong_samples(self, question: Question) -> list[Floats]:
        right = np.asarray(question.expected)
        return [right * 1.3 + 0.7, right * 10, right * 0.9]

    def filler_samples(self, question: Question) -> list[Floats]:
        return [np.full(np.size(question.expected), filler) for filler in (0.0, 1.0)]

    def _rounded(self, value: ArrayLike) -> Floats:
        return np.round(np.ravel(value).astype(float), self.form.decimals_for(value))

    def _digits(self, value: ArrayLike) -> list[str]:
        return [np.format_float_positional(entry + 0.0, trim="-") for entry in self._rounded(value)]

    def _candidates(self, question: Question, earlier: Earlier) -> list[list[Around]]:
        """For each entry, the numbers that may have a verdict of their own."""
        paid = [question.expected, *(target for target, _ in carried(question, earlier))]
        slips = [slip for slip, _ in self.slips(question, earlier)]
        entries: list[list[Around]] = [[] for _ in range(np.size(question.expected))]
        # A teacher's form may not mind the sign.
        for rank, target in enumerate([*paid, *slips, np.negative(question.expected)]):
            decimals = self.form.decimals_for(target)
            for around, value in zip(entries, np.broadcast_to(np.ravel(target), len(entries)), strict=True):
                if np.isfinite(value):
                    around.append(Around(float(value), half_unit(decimals)))
                    around += map(Around, cut_short_values(value, decimals) if rank < len(paid) else [])
        return entries


class NumberKind(_Numeric[Number]):
    judges: ClassVar[type[Form]] = Number

    def expected(self, value: ArrayLike) -> Any:
        if self.form.digits and not np.any(value):
            raise ValueError("0 has no significant digits")
        return super().expected(value)

    def sample(self, value: ArrayLike) -> Reading:
        return Reading("recorded", float(self._rounded(value)[0]))

    def typed(self, value: ArrayLike) -> str:
        (digits,) = self._digits(value)
        return digits

    def as_on_paper(self, value: ArrayLike) -> list[str]:
        digits = self.typed(value)
        double = np.format_float_positional(2 * float(digits), trim="-")
        ways = [
            digits,
            digits,
            f"≈ {digits.replace('-', '−')}",
            f"{double} : 2",
            f"{double} × 0.5 = {digits}",
        ]
        return [way.replace(".", decimal_mark()) for way in ways]

    def fields(self, question: Question, earlier: Earlier) -> Sequence[QuizField]:
        (candidates,) = self._candidates(question, earlier)
        decimals = self.form.decimals_for(question.expected)
        judge = functools.partial(self.verdict_on, question=question, earlier=earlier)
        return [NumberField(question.expected, decimals, candidates, judge, self.form.prompt())]


class CountKind(NumberKind):
    judges = Count

    def expected(self, value: ArrayLike) -> float:
        count = self.form.parse(np.ravel(value))
        if abs(count - round(count)) > FLOAT_NOISE:
            raise ValueError(f"{count} is not a whole number")
        return float(round(count))

    def near_miss(self, marked: JudgedAnswer, shows_working: bool) -> str:
        return self._other_unit(marked)

    def wrong_samples(self, question: Question) -> list[Floats]:
        return [question.expected + gap for gap in (1, 2, 10)]


class PercentKind(NumberKind):
    judges = Percent

    def judge(self, question: Question, value: float | Floats, earlier: Earlier) -> Verdict:
        """93 for 93 % is neither right nor plainly wrong, so a person decides."""
        verdict = super().judge(question, value, earlier)
        if (
            verdict.status == "wrong"
            and np.abs(value) > 1
            and super().judge(question, value / 100, earlier).share
        ):
            return Verdict(
                "doubtful",
                0,
                phrases.gettext("The percent sign seems to be missing: write 0.12 or 12%, but not 12."),
            )
        return verdict

    def fields(self, question: Question, earlier: Earlier) -> Sequence[QuizField]:
        """The sign % stands after the field, so 93 is in no doubt. A right proportion still counts."""

        def judge(number: float) -> Verdict:
            readings = (self.verdict_on(value, question, earlier) for value in (number / 100, number))
            return max(readings, key=lambda verdict: verdict.share)

        (proportions,) = self._candidates(question, earlier)
        percentages = [Around(100 * each.value, 100 * each.tolerance) for each in proportions]
        decimals = self.form.decimals_for(question.expected) - 2
        return [NumberField(100 * question.expected, decimals, [*percentages, *proportions], judge, "%")]


class RowKind(_Numeric[Row]):
    judges: ClassVar[type[Form]] = Row

    def _close(self, given: Floats, target: ArrayLike) -> Flags:
        if self.form.ordered:
            return super()._close(given, target)
        return np.full(given.size, super()._close(np.sort(given), np.sort(np.ravel(target))).all())

    def _flat(self, value: ArrayLike) -> Floats:
        return super()._flat(value) if self.form.ordered else np.sort(super()._flat(value))

    def _cut_short(self, given: Floats, target: ArrayLike) -> Flags:
        return super()._cut_short(given, target) & self.form.ordered

    def other_readings(self, line: str) -> list[Any] | None:
        """A colon or a bar may be no operation."""
        is_unsure = re.search(r"\d *[:|] *[-−]?\d", line) or self._may_fit_by_chance(line)
        return None if is_unsure else super().other_readings(line)

    def _may_fit_by_chance(self, line: str) -> bool:
        """Whether a decimal comma may be what gives Python a row of the right length, as in `a - 0,3`."""
        code, module, blank = re.sub("#.*", "", line), parsed(line), self.form.blank()
        if not module or ";" in code or not re.search(r"(?<![\w.])\d+,\d", _PLAIN_LIST.sub("", code)):
            return False
        rows = (node.elts for node in ast.walk(module) if isinstance(node, ast.Tuple | ast.List))
        return blank.cells // blank.lines in map(len, rows)

    def sample(self, value: ArrayLike) -> Reading:
        return Reading("recorded", self._rounded(value))

    def typed(self, value: ArrayLike) -> str | None:
        return f"[{', '.join(self._digits(value))}]" if self.form.on_paper else None

    def as_on_paper(self, value: ArrayLike) -> list[str]:
        entries = [digits.replace(".", decimal_mark()) for digits in self._digits(value)]
        return [f"({' ; '.join(entries)})", f"[{', '.join(entries)}]", " ; ".join(entries).replace("-", "−")]

    def fields(self, question: Question, earlier: Earlier) -> Sequence[QuizField]:
        """An entry is judged in a row that is otherwise right, or else otherwise one of the slips."""
        right, slips = question.expected, [slip for slip, _ in self.slips(question, earlier)]
        size, decimals = np.size(right), self.form.decimals_for(right)

        def among(others: ArrayLike, position: int, number: float) -> Verdict:
            row = np.broadcast_to(np.ravel(others), size).astype(float)
            row[position] = number
            return self.verdict_on(row.reshape(np.shape(right)), question, earlier)

        def judge(position: int, number: float) -> Verdict:
            alone = among(right, position, number)
            near = (
                slip
                for slip in slips
                if alone.share < 1 and self._close(np.full(size, number), slip)[position]
            )
            wholes = (among(slip, position, number) for slip in near)
            if messages := dict.fromkeys(whole.message for whole in wholes if whole.status == "slip"):
                first, *others = messages
                either = (phrases.gettext("Or else: {slip}", slip=other) for other in others)
                return Verdict("slip", 0, phrases.joined(" ", [first, *either]))
            return Verdict(alone.status, max(size * alone.share - (size - 1), 0), alone.message)

        one_wrong = among(right, 0, 2 * np.abs(right).max() + 10.0 ** (2 - decimals))
        if not np.isclose(one_wrong.share, 1 - 1 / size):
            return []  # Its entries do not each earn their share.
        entries = self.numbers(right)
        return [
            NumberField(entries[position], decimals, candidates, functools.partial(judge, position))
            for position, candidates in enumerate(self._candidates(question, earlier))
        ]


class FrameKind(RowKind):
    judges = Frame

    def expected(self, value: ArrayLike) -> Floats:
        return np.ravel(value).astype(float)


class MatrixKind(RowKind):
    judges = Matrix
    form: Matrix

    def _shaped(self, value: ArrayLike) -> Any:
        return np.asarray(value)

    def _name_entry(self, position: int) -> str:
        row, column = divmod(position, self.form.shape[1])
        return phrases.gettext("(row {row}, column {column})", row=row + 1, column=column + 1)

    def sample(self, value: ArrayLike) -> Reading:
        return Reading("recorded", self._rounded(value).reshape(self.form.shape))

    def typed(self, value: ArrayLike) -> str:
        lines = np.reshape(value, self.form.shape)
        return "[" + ", ".join(f"[{', '.join(self._digits(line))}]" for line in lines) + "]"

    def as_on_paper(self, value: ArrayLike) -> list[str]:
        lines = (" ".join(self._digits(line)) for line in np.reshape(value, self.form.shape))
        return [f"[{' ; '.join(lines)}]".replace(".", decimal_mark())]
