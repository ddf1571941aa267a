"""What a hidden test says about one answer, and what marking concludes."""

import enum
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np

from regression_language import N_, phrases, students
from regression_tutor.forms import Form, Reading

Status = Literal[
    "right", "carried", "unsupported", "rounded", "slip", "wrong", "doubtful", "unreadable", "missing"
]
FormT = TypeVar("FormT", bound=Form)
Rule = Callable[..., Any]
Earlier = Mapping[str, "JudgedAnswer"]  # The answers marked so far, by name.

# By status: a message to translate when it is shown, and a colour.
HEADLINES: dict[str, tuple[str, str]] = {
    "right": (N_("Right."), "#2a8a5b"),
    "carried": (N_("Right, given your earlier answer."), "#2a8a5b"),
    "unsupported": (N_("Consistent, but look at it again."), "#b36b00"),
    "rounded": (N_("Not precise enough."), "#b36b00"),
    "slip": (N_("A common mistake."), "#c0392b"),
    "wrong": (N_("Not right."), "#c0392b"),
    "doubtful": (N_("To be looked at: this answer could not be read with certainty."), "#b36b00"),
    "unreadable": (N_("Unreadable answer."), "#b36b00"),
    "missing": (N_("No answer."), "#777777"),
}
_UNSUPPORTED = N_(
    "This result follows from an earlier value that is too far off: work that one out again first."
)


def headline(status: str, has_points: bool) -> str:
    if status == "wrong" and has_points:
        return students.gettext("Partly right.")
    return students.gettext(HEADLINES[status][0])


class Effort(enum.IntEnum):
    """What a wrong value shows, and so what may follow from it."""

    NONE = 0  # The data copied, or a filler: nothing follows.
    UNSURE = 1  # Invented, or a large mistake: only a person can tell.
    WORK = 2


_INPUTS: dict[object, list[str]] = {}


def inputs_of(rule: Rule) -> list[str]:
    """A rule's parameters are the names of earlier answers."""
    code = rule.__code__ if inspect.isfunction(rule) and not vars(rule) else None
    if code not in _INPUTS:  # A signature is slow to make, and each copy makes the same rules anew.
        inputs = list(inspect.signature(rule).parameters)
        return _INPUTS.setdefault(code, inputs) if code else inputs
    return _INPUTS[code]


class BaseKind(Generic[FormT]):
    """What a question asks of its kind of answer. `kinds.Kind` adds the judging, which needs carrying."""

    needs_cases: ClassVar[bool] = False
    malformed: ClassVar[Sequence[object]] = (None,)  # Samples of what is no answer of this kind.

    def __init__(self, form: FormT) -> None:
        self.form = form

    def expected(self, value: Any) -> Any:
        """The teacher's right answer, in the shape that reading gives. Raises ValueError if it is none."""
        return value

    def judge(self, question: "Question", value: Any, earlier: Earlier) -> "Verdict":
        raise NotImplementedError

    def slips(self, question: "Question", earlier: Earlier) -> Iterator[tuple[Any, str]]:
        raise NotImplementedError

    def worked_on(self, marked: "JudgedAnswer") -> list[Any]:
        """What the student may have gone on with, if not the right value."""
        return [marked.reading.value]

    def is_no_attempt(self, question: "Question", value: Any) -> bool:
        """Whether a wrong value takes no work at all."""
        return False

    def effort(self, marked: "JudgedAnswer") -> Effort:
        """What a value that is not right shows."""
        return Effort.UNSURE if marked.verdict.status == "unsupported" else Effort.WORK

    def is_plainly_wrong(self, question: "Question", given: Any) -> bool:
        """Whether what is not of the right form holds nothing of the right answer either."""
        return False

    def near_miss(self, marked: "JudgedAnswer", shows_working: bool) -> str:
        """Why a wrong value may deserve marks: "near", "reversed", "percentage" or "other_unit"."""
        return ""

    def values_in(self, text: str, question: "Question") -> list[Any]:
        """What a remark or an output may offer as this answer."""
        return []

    @property
    def searches_text(self) -> bool:
        """If not, nothing shows that a remark does not hold the right answer."""
        return type(self).values_in is not BaseKind.values_in

    def other_readings(self, line: str) -> list[Any] | None:
        """What else an answer line may mean than what was read. None if that cannot be listed."""
        return []

    def numbers(self, value: Any) -> list[float]:
        """The numbers in an answer, by which a classmate's data set is recognised."""
        return []

    def write_expected(self, question: "Question") -> str:
        """The right answer for a key or for feedback, or "" if only a worked solution can show it."""
        return self.form.write(question.expected)

    def sample(self, value: Any) -> Reading:
        """What is read from a student who means this value."""
        return Reading("recorded", value)

    def wrong_samples(self, question: "Question") -> list[Any]:
        return []

    def filler_samples(self, question: "Question") -> list[Any]:
        """What a student might write without working."""
        return []

    def typed(self, value: Any) -> str | None:
        """The value as Python, to type after `name =`, or None if nobody would type it."""
        return None

    def as_on_paper(self, value: Any) -> list[str]:
        """Ways to type the same that are not Python."""
        return []


@dataclass(frozen=True)
class Question:
    name: str
    kind: BaseKind[Any]
    expected: Any
    points: float
    follows: Sequence[Rule]
    slips: Mapping[str, Any]
    cases: Sequence[Sequence[Any]]
    hints: Sequence[str]
    worked: str
    from_rounded: Sequence[Rule] = ()
    data: Sequence[Any] = ()  # The statement's own numbers and rows.
    least_effort: Effort = Effort.WORK  # Of the values from which it may follow.

    @property
    def form(self) -> Form:
        form: Form = self.kind.form
        return form

    @functools.cached_property
    def expected_results(self) -> list[Any]:
        """Of a function, on each case. The build judges many samples against them."""
        return [self.expected(*case) for case in self.cases]

    @functools.cached_property
    def inputs(self) -> list[str]:
        """The earlier answers that it may follow from."""
        return list(dict.fromkeys(name for rule in self.follows for name in inputs_of(rule)))

    @property
    def pointer(self) -> str:
        """What a wrong value is told when no slip explains it."""
        return self.hints[0] if self.hints else phrases.gettext("Check your method.")

    def judge(self, reading: Reading, earlier: Earlier) -> "JudgedAnswer":
        # A test that is run again finds later answers there too.
        earlier = dict(itertools.takewhile(lambda pair: pair[0] != self.name, earlier.items()))
        if reading.state == "missing":
            verdict = Verdict("missing")
        elif reading.state == "unreadable":
            verdict = Verdict(
                "doubtful" if reading.doubtful else "unreadable", 0, phrases.sentence(reading.note)
            )
        else:
            with np.errstate(all="ignore"):  # A warning in a test cell would make plain nbgrader give zero.
                verdict = self._verdict(reading.value, earlier)
        return JudgedAnswer(self, reading, verdict, earlier)

    def _verdict(self, value: Any, earlier: Earlier) -> "Verdict":
        verdict: Verdict = self.kind.judge(self, value, earlier)
        mistaken = [each for each in earlier.values() if each.verdict.status not in ("right", "missing")]
        if verdict.share == 1 or not mistaken:
            return verdict
        same = (each for each in mistaken if each.slip and each.slip == verdict.message and each.effort)
        if (first := next(same, None)) and not self.form.blank().options:
            message = phrases.gettext(
                "This is the same mistake as in {name}: it counts only once.", name=first.question.name
            )
            if not self.kind.is_no_attempt(self, value):
                return Verdict(
                    "carried", 1, phrases.joined(" ", [message, verdict.message]), repeats=verdict.message
                )
            if first.effort is Effort.UNSURE:
                return Verdict("unsupported", verdict.share, verdict.message)
        if self.follows:
            trusting = self.kind.judge(replace(self, least_effort=Effort.UNSURE), value, earlier)
            if trusting.share > verdict.share:
                return Verdict("unsupported", verdict.share, phrases.gettext(_UNSUPPORTED))
        return verdict

    def judge_sample(self, value: Any, earlier: Earlier) -> "JudgedAnswer":
        """What becomes of a student who means this value."""
        return self.judge(self.kind.sample(value), earlier)


@dataclass(frozen=True)
class Verdict:
    status: Status
    share: float = 0.0
    message: str = ""
    repeats: str = ""  # A slip that has already cost points.


@dataclass(frozen=True)
class JudgedAnswer:
    question: Question
    reading: Reading
    verdict: Verdict
    earlier: Earlier = field(default_factory=dict, repr=False, compare=False)

    @property
    def slip(self) -> str:
        """The teacher's name for it, if it is one."""
        return self.verdict.message if self.verdict.status == "slip" else self.verdict.repeats

    @functools.cached_property
    def effort(self) -> Effort:
        if self.reading.state != "recorded" or self.verdict.status in ("right", "rounded"):
            return Effort.WORK
        with np.errstate(all="ignore"):
            return self.question.kind.effort(self)

    @functools.cached_property
    def worked_on(self) -> list[Any]:
        with np.errstate(all="ignore"):
            return self.question.kind.worked_on(self)

    @property
    def points(self) -> float:
        return round(self.question.points * self.verdict.share, 4)

    @property
    def explanation(self) -> str:
        """The verdict's message, with the note on how the answer was typed."""
        note = self.reading.note if self.reading.state == "recorded" else ""
        return phrases.joined(" ", [self.verdict.message, note])
