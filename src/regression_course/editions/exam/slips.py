"""For the marker: the value that each known slip gives, and the later answers that follow from it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from regression_marking.carrying import outcomes
from regression_marking.question import JudgedAnswer, Question, Rule, inputs_of
from regression_tutor.values import Refused

from ..rehearsal import Rehearsal


@dataclass(frozen=True)
class Slip:
    message: str
    value: str  # Empty if only words can describe it.
    share: float  # of the answer's points, that it still earns
    carried: list[tuple[Question, str]]  # the later answers that are then right, with their values


def as_asked(question: Question, value: Any) -> str:
    """As a student writes it, with the decimals that the statement asks for."""
    return question.kind.write_expected(replace(question, expected=question.kind.sample(value).value))


def _carried(
    question: Question, rule: Rule, answers: dict[str, JudgedAnswer]
) -> tuple[Any, JudgedAnswer] | None:
    """The grader's verdict decides, so that the key pays what it would pay."""
    results = [each.value for each in outcomes(rule, answers, guess_rounding=False) if each.own]
    # The last rests on all of the student's own values, before any rounding.
    with contextlib.suppress(ValueError, Refused):
        if results and (marked := question.judge_sample(results[-1], answers)).verdict.status == "carried":
            return results[-1], marked
    return None


def _following(
    slip: JudgedAnswer, later: list[Question], solved: Rehearsal
) -> Iterator[tuple[Question, str]]:
    """The student goes on by each answer's first rule. What another rule gives is listed too."""
    answers, wrong = {**solved.right, slip.question.name: slip}, {slip.question.name}
    for question in later:
        for rank, rule in enumerate(question.follows if question.kind.write_expected(question) else ()):
            if wrong.intersection(inputs_of(rule)) and (found := _carried(question, rule, answers)):
                yield question, as_asked(question, found[0])
                if rank == 0:
                    answers[question.name] = found[1]
                    wrong.add(question.name)
                break


def known_slips(question: Question, later: list[Question], solved: Rehearsal) -> Iterator[Slip]:
    values = {message: value for value, message in question.kind.slips(question, solved.right)}
    for message, value in values.items():
        marked = question.judge_sample(value, solved.right)
        if marked.verdict.status == "slip":  # One that was added since may be right on these numbers.
            carried = list(_following(marked, later, solved))
            yield Slip(message, as_asked(question, value), marked.verdict.share, carried)
