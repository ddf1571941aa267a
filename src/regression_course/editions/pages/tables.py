"""The tables in which a lesson's page looks a verdict up. Every line of them comes from `judge`."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from regression_language import students
from regression_marking.kinds import kind_of
from regression_marking.kinds.fields import NumberField
from regression_marking.question import HEADLINES, Earlier, JudgedAnswer, Question, Status, Verdict

from ..quiz.marking import rounding_at_each_step
from ..quiz.ranges import Range, Unmarkable, ranges
from ..rehearsal import Rehearsal
from . import markup
from .answers import PageAnswer

MOST_OPTIONS = 10  # Of which several may be ticked: each more doubles the table.

Spans = list[tuple[float, float]]  # Both ends included.
Boxes = list[Spans]  # What each box must hold. Options count as one box, which holds a bit for each.
Found = Iterator[tuple[Boxes, Verdict]]


class TableLine(msgspec.Struct, omit_defaults=True):
    boxes: Boxes
    verdict: int  # its place in `Table.verdicts`
    after: dict[str, list[float]] = {}  # the earlier answers that it supposes


class Shown(msgspec.Struct, frozen=True):
    status: str
    headline: str
    message: str  # HTML


class Table(msgspec.Struct):
    """The first line that fits gives the verdict, and else the first verdict does. With none, Python must."""

    lines: list[TableLine]
    verdicts: list[Shown]
    inputs: list[str]  # the earlier answers that it may follow from
    hints: list[str]
    solution: str


def _whole(verdict: Verdict) -> Verdict:
    return verdict


def _span(found: Range[Verdict]) -> tuple[float, float]:
    return float(found.low), float(found.high)


def _bits(answer: PageAnswer, value: Any) -> float:
    chosen = [value] if isinstance(value, str) else value
    return sum(2**rank for rank, option in enumerate(answer.options) if option in chosen)


def _options(answer: PageAnswer, question: Question, earlier: Earlier) -> Found:
    if answer.is_list and len(answer.options) > MOST_OPTIONS:
        raise Unmarkable
    counts = range(1, len(answer.options) + 1) if answer.is_list else [1]
    spans: dict[Verdict, Spans] = {}
    for ticked in (each for count in counts for each in itertools.combinations(answer.options, count)):
        verdict = question.judge_sample(ticked if answer.is_list else ticked[0], earlier).verdict
        spans.setdefault(replace(verdict, share=0), []).append((_bits(answer, ticked),) * 2)
    return (([found], verdict) for verdict, found in spans.items())


def _spans(field: NumberField, fits: Callable[[float], bool], near: float) -> Spans:
    """The numbers that fit, looking only where `near` is."""
    candidates = [each for each in field.candidates if abs(each.value - near) <= each.tolerance]
    if not candidates:
        return [(near, near)]
    narrowed = replace(field, candidates=candidates, judge=lambda number: Verdict("right", fits(number)))
    return [_span(each) for each in ranges(narrowed, _whole)[0] if each.outcome.share]


class _RowJudge:
    """A row has too many combinations to list, so its boxes are tried one at a time."""

    def __init__(self, question: Question, earlier: Earlier, fields: Sequence[NumberField]) -> None:
        self.question, self.earlier, self.fields = question, earlier, fields

    def _judged(self, row: Any, position: int, number: float) -> Verdict:
        changed, question = np.array(row, dtype=float).ravel(), self.question
        changed[position] = number
        given = changed.reshape(np.shape(question.expected))
        return kind_of(question.form).verdict_on(given, question, self.earlier)

    def _keeps(self, row: Any, status: str, position: int, number: float) -> bool:
        return self._judged(row, position, number).status == status

    def around(self, targets: Iterable[Any]) -> Found:
        """For each target, how far each box may stray from it while the row keeps its verdict."""
        for target in targets:
            row = np.broadcast_to(np.ravel(target), len(self.fields)).astype(float)
            if np.isfinite(row).all() and (verdict := self._judged(row, 0, row[0])).status != "wrong":
                boxes = (
                    _spans(field, functools.partial(self._keeps, row, verdict.status, place), row[place])
                    for place, field in enumerate(self.fields)
                )
                yield list(boxes), verdict

    def everything(self) -> Found:
        """The right row, any mixture of boxes that are paid in full, the slips, then boxes cut short."""
        question = self.question
        boxes = [
            ranges(replace(field, judge=functools.partial(self._judged, question.expected, place)), _whole)[0]
            for place, field in enumerate(self.fields)
        ]
        verdicts = {each.outcome.status: each.outcome for box in boxes for each in box}

        def mixture(*statuses: Status) -> Found:
            if verdict := verdicts.get(statuses[-1]):
                yield (
                    [[_span(each) for each in box if each.outcome.status in statuses] for box in boxes],
                    verdict,
                )

        yield from mixture("right")
        yield from mixture("right", "carried")
        yield from self.around(slip for slip, _ in question.kind.slips(question, self.earlier))
        yield from mixture("right", "carried", "rounded")


def _found(
    answer: PageAnswer, question: Question, earlier: Earlier, only: JudgedAnswer | None = None
) -> Found:
    """With `only`, no more than the lines that give its verdict. Raises Unmarkable."""
    if answer.kind == "options":
        found = _options(answer, question, earlier)
    else:
        fields = [
            each for each in kind_of(question.form).fields(question, earlier) if isinstance(each, NumberField)
        ]
        if answer.kind != "numbers" or len(fields) != answer.size:
            raise Unmarkable
        if answer.is_list:
            rows = _RowJudge(question, earlier, fields)
            found = rows.around([only.reading.value]) if only else rows.everything()
        else:
            spans = ranges(fields[0], _whole)[0]
            found = (([[_span(each)]], each.outcome) for each in spans)
    return (each for each in found if not only or each[1].status == only.verdict.status)


def _shown(question: Question, verdict: Verdict) -> Shown:
    """The first hint comes only when it is asked for. What is carried from is named by the page."""
    message = verdict.message.replace(next(iter(question.hints), "\0"), "").strip()
    message = "" if verdict.status == "carried" else markup.words(message)
    return Shown(verdict.status, students.gettext(HEADLINES[verdict.status][0]), message)


def _rests_on(question: Question, solved: Rehearsal) -> list[str]:
    further = (_rests_on(solved.marked[name].question, solved) for name in question.inputs)
    return list(dict.fromkeys(itertools.chain(*further, question.inputs)))


def _typed(answer: PageAnswer, marked: JudgedAnswer) -> list[float]:
    if answer.kind == "options":
        return [_bits(answer, marked.reading.value)]
    numbers = marked.question.kind.numbers(marked.reading.value)
    return [round(100 * each, 12) for each in numbers] if answer.is_percent else numbers


class _Tables:
    def __init__(self, solved: Rehearsal, answers: Mapping[str, PageAnswer]) -> None:
        self.solved, self.answers, self.right = solved, answers, rounding_at_each_step(solved)
        self.tables = {name: self._table(marked.question) for name, marked in solved.marked.items()}
        for name in [name for name, table in self.tables.items() if table.lines]:
            question = solved.marked[name].question
            for slip, _ in question.kind.slips(question, self.right):
                if (mistake := question.judge_sample(slip, self.right)).slip:
                    self._carry(mistake)

    def _add(self, table: Table, question: Question, found: Found, after: dict[str, list[float]]) -> None:
        lines = []
        for boxes, verdict in list(found):
            if (shown := _shown(question, verdict)) not in table.verdicts:
                table.verdicts.append(shown)
            lines.append(TableLine(boxes, table.verdicts.index(shown), after))
        table.lines[:0] = [line for line in lines if line.verdict and line not in table.lines]

    def _table(self, question: Question) -> Table:
        code = f"```python\n{self.solved.notebook.solution(question.name)}\n```"
        table = Table(
            [],
            [_shown(question, Verdict("wrong", 0, question.pointer))],
            question.inputs,
            [markup.words(hint) for hint in question.hints],
            markup.block(question.worked or code),
        )
        if question.name in self.answers:
            with contextlib.suppress(Unmarkable):
                self._add(table, question, _found(self.answers[question.name], question, self.right), {})
        return table

    def _carry(self, mistake: JudgedAnswer) -> None:
        """Adds the lines for a student who goes on from a known slip step by step, or repeats it."""
        earlier, changed = rounding_at_each_step(self.solved, mistake), [mistake.question.name]
        later = list(earlier)[list(earlier).index(changed[0]) + 1 :]
        for name in (name for name in later if self.tables[name].lines):
            table, question, found = self.tables[name], earlier[name].question, list[JudgedAnswer]()
            steps = [
                each for each in changed if each in _rests_on(question, self.solved) or each == changed[0]
            ]
            after = {each: _typed(self.answers[each], earlier[each]) for each in steps}
            if not np.array_equal(earlier[name].reading.value, self.right[name].reading.value):
                found += [earlier[name]] if earlier[name].verdict.status == "carried" else []
            changed += [name] * len(found)
            if mistake.slip in question.slips:
                again = (
                    slip for slip, said in question.kind.slips(question, earlier) if said == mistake.slip
                )
                found += (question.judge_sample(slip, earlier) for slip in again)
            for marked in (each for each in found if each.verdict.status == "carried"):
                with contextlib.suppress(Unmarkable):
                    self._add(table, question, _found(self.answers[name], question, earlier, marked), after)


def tables(solved: Rehearsal, answers: Sequence[PageAnswer]) -> dict[str, Table]:
    """By the name of each answer that is marked."""
    return _Tables(solved, {answer.name: answer for answer in answers}).tables
