"""How any kind of answer is judged. By default an answer is right when it equals the expected one."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from regression_tutor.forms import Form

from ..carrying import carried, outcomes
from ..question import BaseKind, Earlier, Effort, FormT, Question, Verdict
from .fields import QuizField, TextField


class Kind(BaseKind[FormT]):
    """A subclass names in `judges` the form that it is for. That form's own subclasses inherit it."""

    judges: ClassVar[type[Form]] = Form

    def __init_subclass__(cls) -> None:
        if "judges" in vars(cls):
            cls.judges.kind = cls

    def judge(self, question: Question, value: Any, earlier: Earlier) -> Verdict:
        if self.matches(value, question.expected):
            return Verdict("right", 1)
        for target, message in carried(question, earlier):
            if self.matches(value, target):
                return Verdict("carried", 1, message)
        for slip, message in self.slips(question, earlier):
            if self.matches(value, slip):
                return Verdict("slip", 0, message)
        return Verdict("wrong", 0, question.pointer)

    def matches(self, value: Any, target: Any) -> bool:
        return bool(value == target)

    def slips(self, question: Question, earlier: Earlier) -> Iterator[tuple[Any, str]]:
        """Each value that a known slip leads to, with its message."""
        for message, slip in question.slips.items():
            if callable(slip):
                found = outcomes(slip, earlier)
                yield from ((each.value, message) for each in found if each.effort is Effort.WORK)
            elif slip is not None:
                yield slip, message

    def fields(self, question: Question, earlier: Earlier) -> Sequence[QuizField]:
        """The fields of a quiz, which share the points equally. None, if a quiz cannot mark the answer."""
        if not isinstance(question.expected, str):
            return []
        spellings = [question.expected, *(str(slip) for slip, _ in self.slips(question, earlier))]
        verdicts = {text: self.verdict_on(text, question, earlier) for text in spellings}
        other_case = self.verdict_on(question.expected.swapcase(), question, earlier)
        return [TextField(verdicts, other_case.share == 1, question.pointer)]

    def verdict_on(self, given: object, question: Question, earlier: Earlier) -> Verdict:
        """What becomes of a student who types this."""
        return question.judge(self.form.read(given), earlier).verdict


def kind_of(form: Form) -> Kind[Any]:
    kind: Kind[Any] = (form.kind or Kind)(form)
    return kind
