"""A function, tried on unseen cases. Its slips are faulty functions, not rules."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from regression_language import phrases
from regression_tutor.forms import Function

from ..carrying import carried
from ..question import Earlier, JudgedAnswer, Question, Verdict
from ..tolerance import Flags, close
from .base import Kind

MOST_EXTRA_DECIMALS = 2  # A function that rounds finer than this changes nothing further on.


class FunctionKind(Kind[Function]):
    judges = Function
    needs_cases = True
    malformed = (None, 1.0, lambda *arguments: None)

    def judge(self, question: Question, value: Callable[..., Any], earlier: Earlier) -> Verdict:
        returns, results = self.form.returns, []
        for case in question.cases:
            reading = self.form.read_result(value(*case))
            if reading.state != "recorded":
                reason = reading.note or phrases.gettext("the function returns no value")
                return Verdict(
                    "doubtful" if reading.doubtful else "unreadable",
                    0,
                    phrases.gettext("On data other than the question's, {reason}.", reason=reason),
                )
            results.append(np.ravel(reading.value))

        def agreement(targets: Iterable[Any]) -> Iterator[Flags]:
            """For each case, which of the values returned are the target's."""
            for result, target in zip(results, targets, strict=True):
                yield close(result, target, returns.decimals_for(target))

        def behaves_as(reference: Callable[..., Any]) -> bool:
            return all(map(np.all, agreement(reference(*case) for case in question.cases)))

        right = np.all(list(agreement(question.expected_results)), axis=0)
        if right.all():
            return Verdict("right", 1)
        for target, message in carried(question, earlier):
            if behaves_as(target):
                return Verdict("carried", 1, message)
        for slip, message in self.slips(question, earlier):
            if behaves_as(slip):
                return Verdict("slip", float(right.mean()), message)
        if all(np.array_equal(result, results[0]) for result in results):
            return Verdict(
                "wrong",
                0,
                phrases.gettext("The result does not change with the arguments: work it out from them."),
            )
        wrong = phrases.gettext("On data other than the question's, the result is wrong.")
        return Verdict("wrong", float(right.mean()), phrases.joined(" ", [wrong, question.pointer]))

    def is_plainly_wrong(self, question: Question, given: Any) -> bool:
        """An array where one number is due, with that number nowhere in it."""
        if not callable(given) or self.form.returns.is_list or self.form.on_paper:
            return False
        for case, target in zip(question.cases, question.expected_results, strict=True):
            result = given(*case)
            if not isinstance(result, np.ndarray) or np.size(target) > 1:
                return False
            if close(np.ravel(result), target, self.form.returns.decimals).any():
                return False
        return True

    def slips(self, question: Question, earlier: Earlier) -> Iterator[tuple[Any, str]]:
        return ((slip, message) for message, slip in question.slips.items())

    def worked_on(self, marked: JudgedAnswer) -> list[Any]:
        """Only a known slip or a rounding stands in: an arbitrary wrong function would justify any value."""
        question, function = marked.question, marked.reading.value
        if marked.slip:
            return [question.slips[marked.slip]]
        if marked.verdict.status != "right" or function is question.expected:
            return []
        result = self.form.read_result(function(*question.cases[0])).value
        asked = self.form.returns.decimals
        for decimals in range(asked, asked + MOST_EXTRA_DECIMALS + 1) if result is not None else ():
            if np.array_equal(result, np.round(result, decimals)):
                return [lambda *arguments: np.round(question.expected(*arguments), decimals)]  # noqa: B023
        return []

    def write_expected(self, question: Question) -> str:
        return ""
