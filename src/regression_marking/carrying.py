"""A mistake is paid once: what follows from the student's own earlier answers."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from regression_language import phrases
from regression_tutor.forms import Reading
from regression_tutor.values import Refused

from .question import Earlier, Effort, JudgedAnswer, Question, Rule, Verdict, inputs_of
from .tolerance import FLOAT_NOISE

MOST_VERSIONS = 8  # Of one answer. Each more is one more value that could earn a later mark by luck.
_ROUNDED = object()  # Stands, among the student's own values, for the right one rounded as asked.

Own = dict[str, Any]  # The student's own values that went into a result, by name.


class _Version(NamedTuple):
    value: Any
    own: Own


class Consequence(NamedTuple):
    """A rule's result, with the student's own values that went into it, and the least that they show."""

    value: Any
    own: Own
    effort: Effort


def _as_if_given(question: Question, value: Any) -> list[Any]:
    """What a student who had found this value might go on with."""
    return question.kind.worked_on(JudgedAnswer(question, Reading("recorded", value), Verdict("right", 1)))


def _implied(name: str, earlier: Earlier, reach: float) -> Iterator[_Version]:
    """What a step that was left blank would have been, from the student's answers before it."""
    question = earlier[name].question
    for rule in question.follows:
        for result, own, effort in outcomes(rule, earlier, guess_rounding=False, reach=reach - 1):
            if own and effort == _least_effort(own, earlier):
                with contextlib.suppress(ValueError, Refused):
                    for value in _as_if_given(question, question.kind.expected(result)):
                        yield _Version(value, own)


def _versions(name: str, earlier: Earlier, guess_rounding: bool, reach: float) -> list[_Version]:
    """The values that the student may have worked on with: the right one, then their own."""
    marked = earlier[name]
    question, candidates = marked.question, list[_Version]()
    if marked.reading.state == "recorded":
        candidates += [_Version(own, {name: own}) for own in marked.worked_on]
    if guess_rounding and marked.verdict.status != "right":
        candidates += [
            _Version(value, {name: _ROUNDED}) for value in _as_if_given(question, question.expected)
        ]
    if reach and marked.reading.state != "recorded" and marked.verdict.status != "right":
        candidates += _implied(name, earlier, reach)
    versions = [_Version(question.expected, {})]
    for candidate in candidates:
        if not any(np.array_equal(candidate.value, version.value) for version in versions):
            versions.append(candidate)
    return versions[:MOST_VERSIONS]


def outcomes(
    rule: Rule, earlier: Earlier, guess_rounding: bool = True, reach: float = math.inf
) -> Iterator[Consequence]:
    """Each result of the rule.

    `reach` is how many steps in a row may have been left blank.
    """
    names = inputs_of(rule)
    if unknown := [name for name in names if name not in earlier]:
        raise ValueError(f"a rule takes {unknown[0]!r}, which is not an answer marked earlier")
    for versions in itertools.product(*(_versions(name, earlier, guess_rounding, reach) for name in names)):
        own = {name: value for version in versions for name, value in version.own.items()}
        try:
            # Nothing follows from the root of a negative number, though NaN would compare as false.
            with np.errstate(all="ignore", invalid="raise" if own else "ignore"):
                result = rule(
                    *(np.float64(value) if isinstance(value, float) else value for value, _ in versions)
                )
        except (ArithmeticError, ValueError):
            if not own:
                raise
            continue
        if result is not None:
            effort = _least_effort(own, earlier)
            if _is_trivial(result, [value for value, _ in versions], own, earlier):
                effort = Effort(max(effort - 1, Effort.NONE))
            yield Consequence(result, own, effort)


def _least_effort(own: Own, earlier: Earlier) -> Effort:
    return min((earlier[name].effort for name in own if own[name] is not _ROUNDED), default=Effort.WORK)


def _is_trivial(result: Any, inputs: list[Any], own: Own, earlier: Earlier) -> bool:
    """Wrong values that cancel out, as in 6 − 6, 2/2 or √1, leave nothing to work out."""
    mistaken = (name for name in own if own[name] is not _ROUNDED and earlier[name].verdict.status != "right")
    if not any(mistaken) or not isinstance(result, float | int | np.number | np.ndarray):
        return False
    are_equal = all(isinstance(each, float) and math.isclose(each, inputs[0]) for each in inputs)
    cancels = are_equal and (len(inputs) > 1 or math.isclose(abs(inputs[0]), 1))
    return np.allclose(result, 0, atol=FLOAT_NOISE) or (cancels and np.allclose(np.abs(result), 1))


def _reach(question: Question, earlier: Earlier) -> float:
    """Some chain of unwritten steps leads to any option, so a choice rests on what is written, or nearly."""
    if not question.form.blank().options:
        return math.inf
    given = {name for name, marked in earlier.items() if marked.reading.state == "recorded"}
    return 0 if any(given >= set(inputs_of(rule)) for rule in question.follows) else 1


def consequences(question: Question, earlier: Earlier) -> Iterator[Consequence]:
    """All that follows from the student's own answers, whatever those are worth."""
    for rule in [*question.follows, *question.from_rounded]:
        for each in outcomes(rule, earlier, reach=_reach(question, earlier)):
            if each.own or rule in question.from_rounded:
                yield each


def carried(question: Question, earlier: Earlier) -> Iterator[tuple[Any, str]]:
    """Each value that follows from the student's own work, with the message that says so."""
    for value, own, effort in consequences(question, earlier):
        if effort >= question.least_effort:
            yield value, _message([name for name in own if own[name] is not _ROUNDED])


def _message(names: list[str]) -> str:
    if not names:
        return phrases.gettext("This follows from values rounded as asked: you lose nothing here.")
    *others, last = names
    if not others:
        return phrases.gettext("This follows from your answer for {name}: you lose nothing here.", name=last)
    return phrases.gettext(
        "This follows from your answers for {others} and {last}: you lose nothing here.",
        others=", ".join(others),
        last=last,
    )
