"""A figure, marked by the points that it draws."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regression_language import phrases
from regression_tutor.forms import Chart, Reading
from regression_tutor.values import Plot

from ..question import Earlier, JudgedAnswer, Question, Verdict
from ..tolerance import SLACK, half_unit
from .base import Kind

Points = tuple[ArrayLike, ArrayLike]

SHARE_WITHOUT_LABELS = 0.75


class ChartKind(Kind[Chart]):
    judges = Chart

    def judge(self, question: Question, value: Plot, earlier: Earlier) -> Verdict:
        verdict = super().judge(question, value, earlier)
        if verdict.share and not value.labelled:
            message = phrases.gettext("The points are the right ones, but each axis needs a label.")
            return Verdict("slip", SHARE_WITHOUT_LABELS, message)
        return verdict

    def matches(self, value: Plot, target: Points) -> bool:
        """The points may be split among several series. A series that holds any other point is left out."""
        wanted = np.column_stack(target)
        drawn = np.zeros(len(wanted), dtype=bool)
        for series in value.series:
            points = series[np.isfinite(series).all(axis=1)]
            if len(points) <= len(wanted):
                gaps = np.abs(points[:, np.newaxis] - wanted).max(axis=2)
                near = gaps <= half_unit(self.form.decimals) + SLACK
                if near.any(axis=1).all():
                    drawn |= near.any(axis=0)
        return bool(drawn.all())

    def worked_on(self, marked: JudgedAnswer) -> list[Any]:
        return []

    def write_expected(self, question: Question) -> str:
        return ""

    def sample(self, value: Points) -> Reading:
        return Reading("recorded", Plot([np.column_stack(value)], True))

    def wrong_samples(self, question: Question) -> list[Points]:
        x, y = question.expected
        return [(x, np.asarray(y) + 1)]
