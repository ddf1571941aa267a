"""`mark`, the one call that a hidden test makes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regression_tutor.display import notice
from regression_tutor.session import current
from regression_tutor.text import fill, french
from regression_tutor.values import Refused

from .kinds import kind_of
from .question import HEADLINES, JudgedAnswer, Question, Rule, headline
from .tolerance import ZeroWouldPass

CASES_PER_FUNCTION = 6  # Enough that a faulty function does not pass by luck.
_DATA = int | float | np.ndarray


@dataclass(frozen=True, repr=False)
class Score:
    """A test cell's result: a plain float for nbgrader, words for whoever reads the copy."""

    answers: list[JudgedAnswer]

    def __float__(self) -> float:
        return round(float(sum(marked.points for marked in self.answers)), 4)

    def __repr__(self) -> str:
        return repr(float(self))

    def _repr_html_(self) -> str:
        lines = []
        for marked in self.answers:
            status, earned = (
                marked.verdict.status,
                f"{french(marked.points, 2)} / {french(marked.question.points)}",
            )
            words = f"{earned}. {headline(status, marked.points > 0)}"
            lines.append(notice(HEADLINES[status][1], marked.question.name, words, marked.explanation))
        return "".join(lines)


def mark(
    name: str,
    expected: Any,
    *,
    points: float = 1,
    follows: Rule | Sequence[Rule] = (),
    from_rounded: Rule | Sequence[Rule] = (),
    slips: Mapping[str, Any] | None = None,
    cases: Callable[[np.random.Generator], Sequence[Any]] | None = None,
    hints: Sequence[str] = (),
    worked: str = "",
) -> Score:
    """Mark one answer, and return the score of all those that the cell's `check` names.

    docs/teacher.md describes each argument.
    """
    session = current()
    if name not in session.last_checked:
        raise ValueError(
            f"mark({name!r}) must follow a check({name!r}) or a verifier({name!r}) in the same cell"
        )
    kind = kind_of(session.forms[name])
    if kind.needs_cases and cases is None:
        raise ValueError(f"{name!r} is a function: give `cases`, to try it on unseen data")
    try:
        expected = kind.expected(expected)
    except (ValueError, Refused) as error:
        refusal = ZeroWouldPass if isinstance(error, ZeroWouldPass) else ValueError
        raise refusal(f"the value expected of {name!r} will not do: {error}") from error
    right = {other: marked.question.expected for other, marked in session.marked.items()}
    question = Question(
        name,
        kind,
        expected,
        points,
        [follows] if callable(follows) else follows,
        slips or {},
        [cases(np.random.default_rng(seed)) for seed in range(CASES_PER_FUNCTION)] if cases else [],
        hints,
        fill(worked, {**session.namespace, **right, name: expected}),
        [from_rounded] if callable(from_rounded) else from_rounded,
        [value for value in map(session.namespace.get, session.data_names) if isinstance(value, _DATA)],
    )
    session.marked[name] = question.judge(session.read(name), session.marked)
    return Score([session.marked[checked] for checked in session.last_checked if checked in session.marked])
