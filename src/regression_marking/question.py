"""What a hidden test says about one answer, and what marking concludes."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from regression_tutor.forms import Form, Reading

if TYPE_CHECKING:
    from .kinds import Kind

Status = Literal["right", "carried", "rounded", "slip", "wrong", "doubtful", "unreadable", "missing"]
Rule = Callable[..., Any]
Earlier = Mapping[str, "Marked"]  # The answers marked so far, by name.

HEADLINES: dict[str, tuple[str, str]] = {
    "right": ("Juste.", "#2a8a5b"),
    "carried": ("Juste, compte tenu de votre réponse précédente.", "#2a8a5b"),
    "rounded": ("Trop arrondi.", "#b36b00"),
    "slip": ("Erreur classique.", "#c0392b"),
    "wrong": ("À revoir.", "#c0392b"),
    "doubtful": ("Réponse à relire : elle n'a pas pu être lue avec certitude.", "#b36b00"),
    "unreadable": ("Réponse illisible.", "#b36b00"),
    "missing": ("Pas de réponse.", "#777777"),
}


def inputs_of(rule: Rule) -> list[str]:
    """A rule's parameters are the names of earlier answers."""
    return list(inspect.signature(rule).parameters)


@dataclass(frozen=True)
class Question:
    name: str
    kind: "Kind[Any]"
    expected: Any
    points: float
    follows: Sequence[Rule]
    slips: Mapping[str, Any]
    cases: Sequence[Sequence[Any]]
    hints: Sequence[str]
    worked: str
    from_rounded: Sequence[Rule] = ()

    @property
    def form(self) -> Form:
        form: Form = self.kind.form
        return form

    @functools.cached_property
    def expected_results(self) -> list[Any]:
        """Of a function, on each case. The build judges many samples against them."""
        return [self.expected(*case) for case in self.cases]

    @property
    def pointer(self) -> str:
        """What a wrong value is told when no slip explains it."""
        return self.hints[0] if self.hints else "Reprenez la méthode rappelée dans l'énoncé."

    def judge(self, reading: Reading, earlier: Earlier) -> "Marked":
        if reading.state == "missing":
            verdict = Verdict("missing")
        elif reading.state == "unreadable":
            verdict = Verdict(
                "doubtful" if reading.doubtful else "unreadable",
                0,
                f"{reading.note[:1].upper()}{reading.note[1:]}.",
            )
        else:
            with np.errstate(all="ignore"):  # A warning in a test cell would make plain nbgrader give zero.
                verdict = self.kind.judge(self, reading.value, earlier)
        return Marked(self, reading, verdict)

    def judge_sample(self, value: Any, earlier: Earlier) -> "Marked":
        """What becomes of a student who means this value."""
        return self.judge(self.kind.sample(value), earlier)


@dataclass(frozen=True)
class Verdict:
    status: Status
    share: float = 0.0
    message: str = ""


@dataclass(frozen=True)
class Marked:
    question: Question
    reading: Reading
    verdict: Verdict

    @property
    def points(self) -> float:
        return round(self.question.points * self.verdict.share, 4)

    @property
    def explanation(self) -> str:
        """The verdict's message, with the note on how the answer was typed."""
        note = self.reading.note if self.reading.state == "recorded" else ""
        return f"{self.verdict.message} {note}".strip()
