"""Sampled answers, looked up by a page's own scripts and marked by `mark`'s judge."""

import html
import re

import msgspec
import numpy as np
from support import prepared

from regression_course.editions.pages.answers import work_in
from regression_course.editions.pages.tables import tables
from regression_course.editions.quiz.marking import rounding_at_each_step
from regression_marking.kinds import kind_of

LOOK_UP = """async ([answers, tables, cases]) => {
    const { readings } = await import("../pages/notebook.js");
    const { lookUp } = await import("../pages/verdicts.js");
    const read = (typed) => readings({ answers }, { answers: typed });
    return cases.map(([name, typed]) => lookUp(tables[name], name, read(typed)));
}"""


def _typed(answer, value):
    if answer.kind == "options":
        return [value] if isinstance(value, str) else list(value)
    numbers = np.round(np.ravel(value) * (100 if answer.is_percent else 1), 12)
    return [
        np.format_float_positional(each, trim="-").replace(".", ",").replace("-", "−") for each in numbers
    ]


def _samples(answer, question, earlier, rng):
    known = [question.expected, *(slip for slip, _ in question.kind.slips(question, earlier))]
    if answer.kind == "options":
        ticks = [[each for each in answer.options if rng.random() < 0.5] for _ in range(10)]
        yield from filter(None, [*known, *(ticks if answer.is_list else answer.options)])
        return
    shape, decimals = np.shape(question.expected), min(question.form.decimals_for(question.expected), 6)
    for value in [*known, *question.kind.wrong_samples(question)]:
        value = np.broadcast_to(np.ravel(value), answer.size).reshape(shape)
        if np.isfinite(value).all():
            yield from (np.round(value, decimals), np.trunc(value * 10.0**decimals) / 10.0**decimals)
            for _ in range(4):
                near = np.round(
                    value + rng.uniform(-1, 1, shape) * 10.0**-decimals, decimals + rng.integers(-1, 3)
                )
                yield np.where(rng.random(shape) < 1 / answer.size, near, np.round(value, decimals))


def _plain(text):
    return "".join(html.unescape(re.sub("<.*?>", "", text)).split())


def assert_same_verdicts(page, path):
    """After right answers, and after each known slip that was carried on."""
    source, solved = prepared(path)
    fields = [answer for own, _ in work_in(source.notebook, solved.session.forms).values() for answer in own]
    answers = {each.name: each for each in fields if each.kind in ("numbers", "options")}
    right, rng, cases = rounding_at_each_step(solved), np.random.default_rng(0), []

    def add(name, value, earlier):
        given = {other: each.reading.value for other, each in earlier.items() if other in answers}
        given = {
            other: right[other].question.expected if each is None else each for other, each in given.items()
        }
        question = earlier[name].question
        verdict = kind_of(question.form).verdict_on(
            value.tolist() if hasattr(value, "shape") else value, question, earlier
        )
        typed = {other: _typed(answers[other], each) for other, each in (given | {name: value}).items()}
        cases.append((name, typed, verdict))

    for name, answer in answers.items():
        question = right[name].question
        for value in _samples(answer, question, right, rng):
            add(name, value, right)
        for slip, _ in question.kind.slips(question, right):
            if (mistake := question.judge_sample(slip, right)).slip:
                carrying = rounding_at_each_step(solved, mistake)
                for later in (each for each in answers if carrying[each].reading.value is not None):
                    add(later, carrying[later].reading.value, carrying)
    known = msgspec.to_builtins([fields, tables(solved, fields)])
    shown = page.evaluate(LOOK_UP, [*known, [case[:2] for case in cases]])
    assert {verdict.status for *_, verdict in cases} >= {"right", "wrong"}
    for (name, typed, verdict), found in zip(cases, shown, strict=True):
        assert found["status"] == verdict.status, (name, typed[name], verdict)
        if verdict.status in ("slip", "rounded") and "$" not in verdict.message:
            assert _plain(found["message"]) == _plain(html.escape(verdict.message)), (name, typed[name])
