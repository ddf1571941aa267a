"""One option, or several."""

import itertools
import json
import math
from collections.abc import Collection, Sequence
from typing import Any

from regression_language import students
from regression_tutor.forms import Choice, Reading, Several
from regression_tutor.reader.phrases import mentioned_options

from ..question import Earlier, Question, Verdict
from ..tolerance import FLOAT_NOISE
from .base import Kind
from .fields import OptionsField, QuizField

MOST_BOXES = 12  # Every way to tick them is tried, and each more doubles the ways.


class ChoiceKind(Kind[Choice]):
    judges = Choice
    malformed = (None, True, 0.5)

    def expected(self, value: Any) -> Any:
        if value not in self.form.options:
            raise ValueError(f"{value!r} is not one of its options")
        return value

    def values_in(self, text: str, question: Question) -> list[Any]:
        return sorted(mentioned_options(text, self.form.spellings))

    def wrong_samples(self, question: Question) -> list[str]:
        return [option for option in self.form.options if option != question.expected]

    def typed(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=False)

    def as_on_paper(self, value: str) -> list[str]:
        sentence = students.gettext("it is {option}", option=value)
        return [f"« {value} »", f"“{value.capitalize()}”", f'"{sentence}"']

    def fields(self, question: Question, earlier: Earlier) -> Sequence[QuizField]:
        verdicts = {option: question.judge_sample(option, earlier).verdict for option in self.form.options}
        return [OptionsField(verdicts)]


class SeveralKind(Kind[Several]):
    judges = Several
    malformed = (None, True, 0.5)

    def expected(self, value: Collection[str] | str) -> tuple[str, ...]:
        chosen = {value} if isinstance(value, str) else set(value)
        if not chosen or not chosen < set(self.form.options):
            raise ValueError(f"{value!r} must be some of its options, but not all")
        return self._in_order(chosen)

    def _in_order(self, chosen: Collection[str] | str) -> tuple[str, ...]:
        chosen = [chosen] if isinstance(chosen, str) else chosen
        return tuple(option for option in self.form.options if option in chosen)

    def matches(self, value: Collection[str], target: Collection[str]) -> bool:
        return self._in_order(value) == self._in_order(target)

    def judge(self, question: Question, value: Collection[str], earlier: Earlier) -> Verdict:
        """The share of right options ticked, less the share of wrong ones: ticking all earns nothing."""
        verdict = super().judge(question, value, earlier)
        if verdict.share:
            return verdict
        right, ticked = set(question.expected), set(value)
        share = len(ticked & right) / len(right) - len(ticked - right) / (len(self.form.options) - len(right))
        return Verdict(verdict.status, max(share, 0.0), verdict.message)

    def values_in(self, text: str, question: Question) -> list[Any]:
        return [self._in_order(found) for found in [mentioned_options(text, self.form.spellings)] if found]

    def sample(self, value: Collection[str]) -> Reading:
        return Reading("recorded", self._in_order(value))

    def wrong_samples(self, question: Question) -> list[tuple[str, ...]]:
        return [self._in_order(set(self.form.options) - set(question.expected)), self.form.options]

    def filler_samples(self, question: Question) -> list[tuple[str, ...]]:
        return [self.form.options]

    def typed(self, value: Collection[str]) -> str:
        return json.dumps(self._in_order(value), ensure_ascii=False)

    def fields(self, question: Question, earlier: Earlier) -> Sequence[QuizField]:
        """A right option is worth what it earns alone, and a wrong one what it takes from a right answer."""
        options = self.form.options
        slips = [self._in_order(slip) for slip, _ in self.slips(question, earlier)]

        def judged(ticked: Collection[str]) -> Verdict:
            return question.judge_sample(ticked, earlier).verdict

        def worth(option: str) -> Verdict:
            if option in question.expected:
                return Verdict("right", judged([option]).share)
            added = judged([*question.expected, option])
            told = next((judged(slip) for slip in slips if option in slip), added)
            return Verdict(told.status, added.share - 1, told.message)

        verdicts = {option: worth(option) for option in options}
        adds_up = len(options) <= MOST_BOXES and all(
            math.isclose(
                judged(ticked).share, max(sum(verdicts[box].share for box in ticked), 0), abs_tol=FLOAT_NOISE
            )
            for count in range(1, len(options) + 1)
            for ticked in itertools.combinations(options, count)
        )
        return [OptionsField(verdicts, several=True)] if adds_up else []
