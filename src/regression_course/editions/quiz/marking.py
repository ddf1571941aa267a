"""Which answers of an exercise a quiz can mark, with their gaps and their weights."""

import contextlib
import math
from dataclasses import dataclass
from fractions import Fraction

from regression_marking.carrying import outcomes
from regression_marking.kinds import kind_of
from regression_marking.question import Earlier, JudgedAnswer, Question

from ...model.errors import CellError
from ..rehearsal import Rehearsal
from ..versions import Variant
from .cloze import Gap, gap
from .ranges import Unmarkable

FINEST_POINTS = 1000  # Points are taken as a fraction with at most this denominator, such as 1/3.


@dataclass(frozen=True)
class Asked:
    question: Question
    gaps: list[Gap]

    @property
    def points_a_gap(self) -> Fraction:
        return Fraction(self.question.points).limit_denominator(FINEST_POINTS) / len(self.gaps)


def weight_of_a_point(answers: list[Asked]) -> int:
    """The least that makes every gap's weight a whole number, as Moodle requires."""
    return math.lcm(*(asked.points_a_gap.denominator for asked in answers))


def rounding_at_each_step(solved: Rehearsal, mistake: JudgedAnswer | None = None) -> Earlier:
    """The answers of a student who makes no other `mistake`, and goes on from each, rounded as asked.

    Moodle cannot look at earlier answers. Judging every field after these keeps that student's marks.
    """
    earlier = dict(solved.right)
    for name, right in solved.right.items():
        question = right.question
        if mistake and name == mistake.question.name:
            earlier[name] = mistake
        elif question.form.on_paper and not question.form.is_code:
            found = [each.value for rule in question.follows[:1] for each in outcomes(rule, earlier, False)]
            marked = question.judge_sample(found[-1] if found else question.expected, earlier)
            earlier[name] = marked if marked.verdict.share == 1 else right
    return earlier


def ask(version: Variant) -> dict[str, Asked]:
    """By name, in the notebook's order."""
    notebook, asked = version.solved.notebook, {}
    earlier = rounding_at_each_step(version.solved)
    for cell in (cell for section in version.sections() for cell in section.cells):
        for question in (each for each in version.questions(cell) if each.points):
            try:
                with contextlib.suppress(Unmarkable):
                    if gaps := [gap(field) for field in kind_of(question.form).fields(question, earlier)]:
                        asked[question.name] = Asked(question, gaps)
            except Exception as error:  # The judge may be the teacher's own.
                problem = f"judging {question.name} fails on a value that a student may type: {error!r}"
                raise CellError(notebook.name, cell.id, problem) from error
    return asked
