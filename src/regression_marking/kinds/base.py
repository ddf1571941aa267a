"""What every kind of answer can be asked. By default an answer is right when it equals the expected one."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from regression_tutor.forms import Form, Reading

from ..carrying import carried, outcomes
from ..question import Earlier, Effort, Marked, Question, Verdict
from .fields import QuizField, TextField

FormT = TypeVar("FormT", bound=Form)


class Kind(Generic[FormT]):
    """A subclass names in `judges` the form that it is for. That form's own subclasses inherit it."""

    judges: ClassVar[type[Form]] = Form
    needs_cases: ClassVar[bool] = False
    malformed: ClassVar[Sequence[object]] = (None,)  # Samples of what is no answer of this kind.

    def __init_subclass__(cls) -> None:
        if "judges" in vars(cls):
            cls.judges.kind = cls

    def __init__(self, form: FormT) -> None:
        self.form = form

    def expected(self, value: Any) -> Any:
        """The teacher's right answer, in the shape that reading gives. Raises ValueError if it is none."""
        return value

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

    def worked_on(self, marked: Marked) -> list[Any]:
        """What the student may have gone on with, if not the right value."""
        return [marked.reading.value]

    def is_no_attempt(self, question: Question, value: Any) -> bool:
        """Whether a wrong value takes no work at all."""
        return False

    def effort(self, marked: Marked) -> Effort:
        """What a value that is not right shows."""
        return Effort.UNSURE if marked.verdict.status == "unsupported" else Effort.WORK

    def is_plainly_wrong(self, question: Question, given: Any) -> bool:
        """Whether what is not of the right form holds nothing of the right answer either."""
        return False

    def near_miss(self, marked: Marked, shows_working: bool) -> str:
        """Why a wrong value may deserve marks all the same: "near", "reversed" or "percentage"."""
        return ""

    def values_in(self, text: str, question: Question) -> list[Any]:
        """What a remark or an output may offer as this answer."""
        return []

    def other_readings(self, line: str) -> list[Any] | None:
        """What else an answer line may mean than what was read. None if that cannot be listed."""
        return []

    def numbers(self, value: Any) -> list[float]:
        """The numbers in an answer, by which a classmate's data set is recognised."""
        return []

    def write_expected(self, question: Question) -> str:
        """The right answer for a key or for feedback, or "" if only a worked solution can show it."""
        return self.form.write(question.expected)

    def sample(self, value: Any) -> Reading:
        """What is read from a student who means this value."""
        return Reading("recorded", value)

    def wrong_samples(self, question: Question) -> list[Any]:
        return []

    def filler_samples(self, question: Question) -> list[Any]:
        """What a student might write without working."""
        return []

    def typed(self, value: Any) -> str | None:
        """The value as Python, to type after `name =`, or None if nobody would type it."""
        return None

    def as_on_paper(self, value: Any) -> list[str]:
        """Ways to type the same that are not Python."""
        return []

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
